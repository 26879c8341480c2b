//! Headless Chromium, driven through the chromedriver on PATH.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub struct Browser {
    driver: Child,
    agent: ureq::Agent,
    session: String,
}

impl Browser {
    pub fn start() -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = driver.expect("chromedriver on PATH (Debian: chromium-driver)");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port =
            lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()));
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let mut browser = Self { driver, agent, session: format!("http://127.0.0.1:{}/session", port.unwrap()) };

        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --lang=en-US --window-size=1280,900";
        // Chromium does not start as root with its sandbox on.
        let as_root = rustix::process::geteuid().is_root().then_some("--no-sandbox");
        let flags: Vec<_> = flags.split_whitespace().chain(as_root).collect();
        let wanted = json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let session = browser.send("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn send(&self, path: &str, body: Value) -> Value {
        let mut response = self.agent.post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let mut answer: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        assert!(response.status().is_success(), "{path}: {answer}");
        answer["value"].take()
    }

    pub fn open(&self, url: &str) {
        self.send("/url", json!({"url": url}));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.send("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    fn wait_for(&self, expression: &str) -> Value {
        let deadline = Instant::now() + Duration::from_secs(30);
        loop {
            let found = self.evaluate(expression);
            if !found.is_null() {
                return found;
            }
            assert!(Instant::now() < deadline, "never: {expression}\n{}", self.evaluate("document.body.innerText"));
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    /// Waits for an element that matches `selector` and holds `text`, and gives its WebDriver path.
    pub fn see(&self, selector: &str, text: &str) -> String {
        let (selector, text) = (json!(selector), json!(text));
        let found = self
            .wait_for(&format!("[...document.querySelectorAll({selector})].find(e => e.textContent.includes({text}))"));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    pub fn click(&self, selector: &str, text: &str) {
        self.send(&format!("{}/click", self.see(selector, text)), json!({}));
    }

    /// In a file input, `keys` is the file's path.
    pub fn type_in(&self, selector: &str, keys: &str) {
        self.send(&format!("{}/value", self.see(selector, "")), json!({"text": keys}));
    }

    /// Uncaught errors and breaches of the Content-Security-Policy. Refused requests are part of the page's work.
    pub fn script_errors(&self) -> Vec<Value> {
        let log = self.send("/se/log", json!({"type": "browser"}));
        log.as_array().unwrap().iter().filter(|entry| entry["source"] != "network").cloned().collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        drop(self.agent.delete(&self.session).call());
        drop(self.driver.kill());
        drop(self.driver.wait());
    }
}
