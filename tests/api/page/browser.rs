//! What a user does with a browser. Every step waits until the page is ready for it.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::drivers::{Driver, Order};

const PATIENCE: Duration = Duration::from_secs(180);
pub const ENTER: &str = "\u{e007}";
pub const RIGHT: &str = "\u{e014}";

const NOTE_ERRORS: &str = "window.errors ??= [];
    for (const kind of ['error', 'unhandledrejection', 'securitypolicyviolation'])
        window.addEventListener(kind, (e) => window.errors.push(`${e.message ?? e.reason ?? e.violatedDirective}`));";

pub struct Browser {
    driver: Box<dyn Driver>,
    files: TempDir,
}

impl Browser {
    /// Fails if a script of the page did. One browser runs at a time, since each is heavy.
    pub fn run<D: Driver + 'static>(start: fn() -> D, journey: fn(&mut Self)) {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut browser = Self { driver: Box::new(start()), files: tempfile::tempdir().unwrap() };
        journey(&mut browser);
        assert_eq!(browser.evaluate("window.errors"), json!([]));
    }

    pub fn open(&mut self, url: &str) {
        self.driver.send(Order::Open(url)).unwrap();
        self.driver.send(Order::Run(NOTE_ERRORS)).unwrap();
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.driver.send(Order::Run(&format!("return {expression}"))).unwrap()
    }

    /// Tries `act` on the element that matches `selector` and holds `text`, until there is one that takes it.
    fn reach(&mut self, selector: &str, text: &str, act: impl Fn(&mut dyn Driver, &str) -> Result<Value, Value>) {
        let (quoted, text) = (json!(selector), json!(text));
        let find = format!(
            "[...document.querySelectorAll({quoted})].find(e => (e.textContent + (e.value ?? '')).includes({text}))"
        );
        let deadline = Instant::now() + PATIENCE;
        loop {
            let found = self.evaluate(&find);
            let element = found.as_object().and_then(|reference| reference.values().next()?.as_str());
            let outcome = element.map(|element| act(&mut *self.driver, element));
            if let Some(Ok(_)) = outcome {
                return;
            }
            if Instant::now() > deadline {
                let page = self.evaluate("[window.errors, document.body.innerText]");
                panic!("never {selector} with {text}: {outcome:?}\n{page}");
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    pub fn see(&mut self, selector: &str, text: &str) {
        self.reach(selector, text, |_, _| Ok(Value::Null));
    }

    pub fn count(&mut self, selector: &str) -> Value {
        self.evaluate(&format!("document.querySelectorAll({}).length", json!(selector)))
    }

    pub fn click(&mut self, selector: &str, text: &str) {
        self.reach(&format!(":is({selector}):not(:disabled)"), text, |driver, element| {
            driver.send(Order::Click { element })
        });
    }

    pub fn press(&mut self, selector: &str, text: &str) {
        self.reach(selector, "", |driver, element| driver.send(Order::Type { element, text }));
    }

    /// Replaces what the field holds.
    pub fn fill(&mut self, selector: &str, text: &str) {
        self.reach(selector, "", |driver, element| driver.send(Order::Clear { element }));
        self.press(selector, text);
    }

    pub fn choose_path(&mut self, file: &Path) {
        self.press("input[type=file]", file.to_str().unwrap());
    }

    pub fn choose_file(&mut self, name: &str, content: impl AsRef<[u8]>) {
        let file = self.files.path().join(name);
        std::fs::write(&file, content).unwrap();
        self.choose_path(&file);
    }
}
