//! The web page. The tests that need Chromium run with `cargo test -- --ignored`.

use serde_json::json;

use crate::browser::Browser;
use crate::harness::Server;
use crate::replies::{hourly_model, hourly_values};

const ENTER: &str = "\u{e007}";
const END: &str = "\u{e010}";
const BACKSPACE: &str = "\u{e003}";
const RIGHT: &str = "\u{e014}";

#[test]
fn every_file_of_the_page_is_served_with_no_key_under_a_strict_policy() {
    let server = Server::with(&["--api-key", "write-0123456789abcdef"]);
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/page")).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        let reply = server.get(&if name == "index.html" { "/".into() } else { format!("/assets/{name}") });
        assert_eq!(reply.body, std::fs::read(file.path()).unwrap(), "{name}");
        assert!(reply.header("content-security-policy").starts_with("default-src 'none'"));
    }
}

#[test]
#[ignore = "needs chromedriver"]
fn a_newcomer_gets_from_a_messy_file_to_a_chart() {
    let (server, browser) = (Server::start(), Browser::start());
    let shops = ["<img src=x onerror=alert(1)>", "Zürich, Süd"];
    let rows = shops
        .iter()
        .flat_map(|shop| (1..=28).map(move |day| format!("{day:02}.02.2024;{shop};{}.0{day:02},50\n", shop.len())));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("Umsätze 2024.csv");
    std::fs::write(&file, format!("Sales report\n\nDay;Shop;Revenue\n{}", rows.collect::<String>())).unwrap();

    browser.open(&server.url("/"));
    browser.type_in("input[type=file]", file.to_str().unwrap());
    browser.click(".answers button", "Shop");
    browser.see("#forecast .tiles", "2024-02-29");
    browser.see(".facts", "decimal commas");
    browser.see(".card", "it was off by");
    assert_eq!(browser.evaluate("document.querySelector('.keys input').value"), shops[0]);
    assert_eq!(browser.evaluate("document.querySelectorAll('main img').length"), 0);

    browser.type_in(".chart", RIGHT);
    browser.see(".tip", "2024-03-01");
    browser.type_in(".keys input", &format!("süd{ENTER}"));
    browser.see(".copyable input[value*='key=Z%C3%BCrich%2C']", "");
    browser.type_in("input[name=horizon]", &format!("{END}{BACKSPACE}5{ENTER}"));
    browser.see("#forecast h2", "next 15 days");
    browser.see("#library a", "Umsatze-2024");
    assert_eq!(json!(browser.script_errors()), json!([]));
}

#[test]
#[ignore = "needs chromedriver"]
fn every_example_is_forecast_once_the_key_is_given() {
    let (server, browser) = (Server::with(&["--api-key", "write-0123456789abcdef"]), Browser::start());
    browser.open(&server.url("/"));
    browser.type_in("dialog[open] input", &format!("wrong{ENTER}"));
    browser.see("dialog[open]", "not accepted");
    browser.type_in("dialog[open] input", &format!("write-0123456789abcdef{ENTER}"));
    for example in ["Monthly revenue", "Hourly temperature", "Daily sales", "Server requests", "Monthly revenue"] {
        browser.click(".examples button", example);
        browser.see("#forecast .chart polygon", "");
        browser.click("a", "New forecast");
    }
    browser.see("#library a", "monthly-revenue-2");
    assert_eq!(json!(browser.script_errors()), json!([]));
}

#[test]
#[ignore = "needs chromedriver"]
fn a_long_training_shows_its_loss_and_can_be_canceled_while_the_last_version_shows() {
    let (server, browser) = (Server::start(), Browser::start());
    let model = hourly_model(&server, "load", &hourly_values(2000));
    let trainer = json!({"algorithm": "adam", "epochs": 100_000, "goal": 0, "patience": 100_000});
    server
        .post(&format!("{model}/train"), json!({"lags": 48, "hidden": [64], "repeats": 1, "trainer": trainer}))
        .json(202);
    browser.open(&server.url("/#model=load"));
    browser.see("#training .sparkline", "");
    browser.see("#forecast h2", "next 12 hours");
    browser.click("#training button", "Cancel");
    browser.see(".problem", "canceled");
}
