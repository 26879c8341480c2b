//! Numbers and dates: each line is a cell, read as a value and as a stamp.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let cells = || input.lines().map(|cell| serde_json::Value::from(cell));
    let stamps: Vec<_> = cells().map(|cell| serde_json::json!({"date": cell, "value": 1})).collect();
    lagcast::fuzzing::read("", serde_json::Value::from_iter(cells()).to_string().as_bytes(), None);
    lagcast::fuzzing::read("time=date", serde_json::Value::from(stamps).to_string().as_bytes(), None);
});
