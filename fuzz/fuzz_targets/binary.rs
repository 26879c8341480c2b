//! Parquet, Arrow, old workbooks and archives, as they are.

#![no_main]

libfuzzer_sys::fuzz_target!(
    // The readers turn their libraries' panics into refusals, which the fuzzer's own hook would not wait for. A panic
    // that gets out still fails.
    init: drop(std::panic::take_hook()),
    |input: &[u8]| lagcast::fuzzing::read("", input, Some(input))
);
