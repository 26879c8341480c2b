//! The page's main paths, each in both browsers.

use std::path::Path;

use serde_json::json;

use super::browser::{Browser, ENTER, RIGHT};
use super::drivers::{Chromium, Firefox};
use crate::harness::{Server, WAIT, endless, wave};
use crate::networks::xor;

macro_rules! in_both_browsers {
    ($($journey:ident),+ $(,)?) => {$(
        mod $journey {
            #[test]
            #[ignore = "needs chromedriver"]
            fn in_chromium() {
                super::Browser::run(super::Chromium::start, super::$journey);
            }

            #[test]
            #[ignore = "needs Firefox"]
            fn in_firefox() {
                super::Browser::run(super::Firefox::start, super::$journey);
            }
        }
    )+};
}

in_both_browsers! {
    a_planner_forecasts_a_workbook_tries_a_plan_and_adds_a_month,
    each_faulty_file_is_explained_with_a_way_on,
    a_read_key_looks_further_ahead_and_outlives_a_mistyped_one,
    a_training_outlasts_a_lost_connection_and_leaves_the_model_as_it_was,
    reading_a_file_another_way_warns_and_keeps_the_settings,
    series_and_networks_with_no_model_have_screens,
}

fn monthly(values: &[f64]) -> String {
    let rows = values.iter().zip(0..).map(|(value, nth)| format!("{}-{:02},{value}\n", 2023 + nth / 12, nth % 12 + 1));
    format!("month,sales\n{}", rows.collect::<String>())
}

fn look_ahead(browser: &mut Browser, steps: u32) {
    browser.fill("input[name=horizon]", &format!("{steps}{ENTER}"));
}

/// LibreOffice saved the workbook. It has 20 months of two shops, and prices for 13 more of one and 11 of the other.
fn a_planner_forecasts_a_workbook_tries_a_plan_and_adds_a_month(browser: &mut Browser) {
    let server = Server::start();
    browser.open(&server.url("/"));
    browser.choose_path(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/api/page/shops.xlsx"));
    browser.see("#create", "");
    let roles = browser.evaluate("[...document.querySelectorAll('.roles select')].map(list => list.value)");
    assert_eq!(roles, json!(["date", "key", "known_ahead", "value"]));
    assert_eq!(server.get("/v1/series").json(200)["series"], json!([]));
    browser.click("#create button", "Forecast");

    browser.see("#forecast h2", "Total for the next");
    browser.see("#verdict", "to Aug 2024");
    browser.see("#keys a", "<img src=x");
    assert_eq!(browser.count("main img"), 0);
    browser.click("#totals [name=per] option", "quarter");
    browser.see("#totals td", "Q4 2024");
    browser.fill("#keys input", "nowhere");
    browser.see("#keys", "No match");
    browser.fill("#keys input", "süd");
    browser.click("#keys tr:only-child a", "Zürich, Süd");
    browser.see("#forecast h2", "Forecast for the next");
    browser.press("line-chart", RIGHT);
    browser.see(".tip", "Oct 2024");

    look_ahead(browser, 13);
    browser.see(".problem", "It ends sooner for “Zürich, Süd”");
    look_ahead(browser, 3);
    browser.see("#forecast h2", "next 3 months");
    assert_eq!(browser.evaluate("document.activeElement.name"), "horizon");
    browser.click("button", "Show why");
    browser.see("#why td", "Price");
    browser.see("#plans td", "Nov 2024");
    browser.fill("#plans input", &format!("4{ENTER}"));
    browser.see(".plans .hue-0 .result", "(+");
    browser.see("#forecast polyline.hue-0", "");
    browser.click("button", "Download");
    browser.see("dialog label:has(:checked)", "Only Zürich, Süd");
    browser.click("dialog button", "Cancel");

    browser.click("a", "New forecast");
    browser.see(".drop", "");
    browser.choose_file("shops 2024-09.csv", "Month,Shop,Price,Units\n2024-09-01,\"Zürich, Süd\",5,330\n");
    browser.click("#offers a", "Update shops");
    browser.click("button", "Add these rows");
    browser.see("#verdict", "Against what happened, Sep 2024");
    assert_eq!(server.get("/v1/models").json(200)["models"].as_array().unwrap().len(), 1);

    browser.open(&server.url("/#model=shops&key=Nowhere"));
    browser.see(".problem", "No match");
    assert_eq!(browser.count(".tiles"), 0);
    browser.click("button", "Delete");
    browser.click("dialog button", "Cancel");
    server.get("/v1/models/shops").json(200);
    browser.click("header button", "Delete");
    browser.click("dialog input", "");
    browser.click("dialog button", "Delete");
    browser.see(".news", "shops was deleted");
    server.get("/v1/series/shops").problem(404, "not_found");
}

fn each_faulty_file_is_explained_with_a_way_on(browser: &mut Browser) {
    let server = Server::start();
    let sales = monthly(&[5.0, 7.0, 6.0, 8.0, 9.0, 7.0, 8.0, 10.0]);
    browser.open(&server.url("/"));
    browser.click(".examples button", "Daily sales");
    browser.see("#columns .facts", "one for each shop and product");
    browser.click("button", "Back");
    browser.click("summary", "Type or paste");
    browser.fill("textarea", &sales.replace(",9", ",9x9"));
    browser.click("button", "Continue");
    browser.see(".problem", "“9x9” is not a number");
    browser.see("textarea", "2023-08,10");
    browser.fill("#question textarea", &sales);
    browser.click("#question button", "Read again");
    browser.see("#create", "");

    browser.click("a", "New forecast");
    browser.choose_file("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    browser.see(".problem", "is a picture");
    browser.choose_file("year.csv", sales.replace("2023-05", "2203-05"));
    browser.see(".problem", "far from all the other dates; correct it.");
    assert_eq!(browser.count(".answers"), 0);

    let orders = [1, 2, 9, 13, 14, 21, 25, 26, 30].map(|day| format!("2024-01-{day:02},{}\n", day % 4 + 1)).concat();
    browser.choose_file("销售数据.csv", format!("date,units\n{orders}"));
    browser.click(".answers button", "It was not recorded");
    browser.see("#create", "");
    browser.evaluate("history.back()");
    browser.click(".answers button", "It was zero");
    browser.see("#columns", "counts as zero");
    browser.see("#create", "Give it a name");
    browser.click("[name=holidays] option", "China");
    browser.fill("#create [name=name]", &format!("orders{ENTER}"));
    browser.see("#library a", "orders");
    browser.see("#training, #forecast", "");
    assert_eq!(server.get("/v1/series/orders").json(200)["read"]["gaps"], "zero");
    assert_eq!(server.get("/v1/models/orders").json(200)["options"]["holidays"], "CN");
}

fn a_read_key_looks_further_ahead_and_outlives_a_mistyped_one(browser: &mut Browser) {
    let server = Server::with(&["--api-key", "write-0123456789abcdef", "--read-key", "read-0123456789abcdef"]);
    let headers = [("Authorization", "Bearer write-0123456789abcdef"), WAIT];
    let rates: Vec<f64> = wave(20).iter().map(|value| 1.085 + value * 1e-6).collect();
    server.call("PUT", "/v1/series/euro", &headers, &*monthly(&rates).replace("sales", "rate")).json(201);
    server.call("POST", "/v1/models", &headers, json!({"series": "euro", "name": "euro", "horizon": 2}));
    browser.open(&server.url("/#model=euro"));
    browser.fill("dialog input", &format!("read-0123456789abcdef{ENTER}"));
    browser.see(".tiles", "Average of 2 months");
    browser.see(".tiles strong", "1.0850");
    look_ahead(browser, 5);
    browser.see("#forecast h2", "next 5 months");

    browser.click("button", "Save as default");
    browser.fill("dialog input", &format!("mistyped{ENTER}"));
    browser.see("dialog", "not accepted");
    browser.click("dialog button", "Cancel");
    browser.see(".problem", "nothing was changed");
    look_ahead(browser, 6);
    browser.see("#forecast h2", "next 6 months");
    browser.click(".tabs a", "Share");
    browser.see(".copyable input", "horizon=6&format=csv&token=READ_KEY");
}

fn a_training_outlasts_a_lost_connection_and_leaves_the_model_as_it_was(browser: &mut Browser) {
    let server = Server::start();
    server.put("/v1/series/load", &*monthly(&wave(120))).json(201);
    let model = server.train(json!({"series": "load", "name": "load", "lags": 2, "horizon": 3, "repeats": 1}));
    let mut longer = endless("load", "load");
    longer.as_object_mut().unwrap().retain(|option, _| !["series", "name"].contains(&option.as_str()));
    server.post(&format!("{model}/train"), longer).json(202);
    browser.open(&server.url("/#model=load"));
    browser.see("#library .status", "training");
    look_ahead(browser, 5);
    browser.see("#forecast h2", "next 5 months");

    browser.evaluate("void ([window.online, window.fetch] = [window.fetch, () => window.Promise.reject()])");
    browser.see(".away", "Trying again");
    browser.see("#training button", "Cancel");
    browser.evaluate("void (window.fetch = window.online)");
    browser.see("#shell:not(:has(.away))", "");
    browser.click("#training button", "Cancel");
    browser.see("#shell:not(:has(#training, .status, .problem))", "");
    look_ahead(browser, 7);
    browser.see("#forecast h2", "next 7 months");
    let after = server.get(&model).json(200);
    assert_eq!(json!([after["status"], after["version"], after["lags"]]), json!(["canceled", 1, [1, 2]]));
}

fn reading_a_file_another_way_warns_and_keeps_the_settings(browser: &mut Browser) {
    let server = Server::start();
    browser.open(&server.url("/"));
    browser.choose_file("sales.csv", monthly(&wave(20)));
    browser.click("#create button", "Forecast");
    browser.click(".tabs a", "Settings");
    browser.click("summary", "Design a network");
    browser.fill("[name=lags]", "2");
    browser.fill("[name=cap]", &format!("99{ENTER}"));
    browser.see("#settings .facts", "Your own network");
    server.post("/v1/series/sales/points", "[50]").json(200);

    browser.click("button", "Read it another way");
    browser.click("button", "Replace the data");
    browser.see("dialog", "It has 21 values");
    assert_eq!(server.get("/v1/series/sales").json(200)["length"], 21);
    browser.click("dialog button", "Replace the data");
    browser.see(".news", "replaced");
    assert_eq!(server.get("/v1/series/sales").json(200)["length"], 20);
    assert_eq!(server.get("/v1/models/sales").json(200)["options"], json!({"lags": "2", "cap": "99"}));
}

fn series_and_networks_with_no_model_have_screens(browser: &mut Browser) {
    let server = Server::start();
    let rows = (1..=12).map(|month| format!("2024-{month:02},{},{}\n", 4 + month % 4 / 3, 20 + month));
    let file = format!("month,price,units\n{}", rows.collect::<String>());
    server.put("/v1/series/tea?value=units&covariates=price", &*file).json(201);
    server.post("/v1/networks", xor()).json(202);
    browser.open(&server.url("/"));
    browser.click("#library a", "xor");
    browser.fill("#predict [name=x]", "1");
    browser.fill("#predict [name=y]", &format!("0{ENTER}"));
    browser.see("#predict strong", "differ");

    browser.fill("#library input", "TE");
    browser.click("#library section:only-of-type a", "tea");
    browser.see("#data polyline", "");
    browser.click("#create button", "Forecast");
    browser.see("#forecast", "needs a plan for price");
    browser.click("button", "Plan the usual values");
    browser.see(".tiles", "Jan 2025");
    server.get("/v1/models/tea/forecast").json(200);
}
