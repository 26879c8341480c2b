//! Excel and OpenDocument workbooks: the archive, its sheets, shared strings and number formats.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| lagcast::fuzzing::workbook(input));
