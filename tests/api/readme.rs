//! The README's examples, run as they are written.

use std::path::Path;
use std::process::Command;

use crate::harness::Server;

#[test]
#[ignore = "needs bash and curl"]
fn the_readmes_examples_work() {
    let server = Server::start();
    let blocks = include_str!("../../README.md").split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let examples: String = blocks.filter(|block| !block.contains("cargo ")).collect();
    let script = format!("curl() {{ command curl -sS --fail-with-body \"$@\"; }}\n{examples}");
    let programs = Path::new(env!("CARGO_BIN_EXE_lagcast")).parent().unwrap().display();
    let output = Command::new("bash")
        .args(["-ec", &script.replace("localhost:8080", server.address())])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("PATH", format!("{programs}:{}", env!("PATH")))
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{printed}\n{}", String::from_utf8_lossy(&output.stderr));
    // The last hour of the next day, and week 56.
    assert!(printed.contains("2026-05-01T23:00") && printed.contains("56,2027-01-25"), "{printed}");
}
