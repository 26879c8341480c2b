//! The web page. The tests that need Chromium and Firefox run with `cargo test -- --ignored`.

mod browser;
mod drivers;
mod journeys;
mod served;
