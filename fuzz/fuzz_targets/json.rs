//! JSON in every shape, with the options in the body.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if matches!(input.first(), Some(b'{' | b'[')) {
        lagcast::fuzzing::request(&[b"\n", input].concat());
    }
});
