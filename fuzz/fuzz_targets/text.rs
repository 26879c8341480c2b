//! Delimited files: separators, layouts, keys, calendars and appends.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| lagcast::fuzzing::request(input));
