//! The manual's examples, run as they are written.

use std::path::Path;
use std::process::Command;

use crate::harness::Server;

/// What a page's shell blocks print, when they are run in `folder`.
fn run_examples(page: &str, folder: &Path) -> String {
    let server = Server::start();
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let examples: String = blocks.filter(|block| !block.contains("cargo ")).collect();
    let script = format!("curl() {{ command curl -sS --fail-with-body \"$@\"; }}\n{examples}");
    let programs = Path::new(env!("CARGO_BIN_EXE_lagcast")).parent().unwrap().display();
    let output = Command::new("bash")
        .args(["-ec", &script.replace("localhost:8080", server.address())])
        .current_dir(folder)
        .env("PATH", format!("{programs}:{}", env!("PATH")))
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}\n{}", String::from_utf8_lossy(&output.stderr));
    printed
}

#[test]
#[ignore = "needs bash and curl"]
fn the_readmes_examples_work() {
    let printed = run_examples(include_str!("../../README.md"), Path::new(env!("CARGO_MANIFEST_DIR")));
    // The last hour of the next day, and week 56.
    assert!(printed.contains("2026-05-01T23:00") && printed.contains("56,2027-01-25"), "{printed}");
}

#[test]
#[ignore = "needs bash, curl and python3"]
fn the_planners_walk_through_works() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("examples")).unwrap();
    std::fs::write(folder.path().join("examples/stores.py"), include_str!("../../examples/stores.py")).unwrap();
    let printed = run_examples(include_str!("../../docs/planning.md"), folder.path());
    let is_flagged = |key, flag| printed.lines().any(|line| line.starts_with(key) && line.contains(flag));
    assert!(is_flagged("south/jam  ", "stock_out") && is_flagged("west/oil  ", "new"), "{printed}");
    assert!(
        printed.contains("value,q_0.95,so_far,partial,store,sku") && printed.contains(r#""timestamp":"2026-03-31""#)
    );
    assert!(std::fs::read(folder.path().join("months.xlsx")).unwrap().starts_with(b"PK"));
}
