//! WebDriver's commands for headless browsers: for Chromium through chromedriver, and for Firefox through its own
//! Marionette, which needs no further program.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::eventually;

pub enum Order<'a> {
    Open(&'a str),
    Run(&'a str),
    Click { element: &'a str },
    Clear { element: &'a str },
    Type { element: &'a str, text: &'a str },
}

pub trait Driver {
    /// Gives the command's value, or the error as the browser describes it.
    fn send(&mut self, order: Order) -> Result<Value, Value>;
}

/// Is killed when dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

pub struct Chromium {
    agent: ureq::Agent,
    session: String,
    _driver: Process,
}

impl Chromium {
    pub fn start() -> Self {
        let launch = |_| {
            let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
            let mut driver = Process(driver.expect("chromedriver on PATH (Debian: chromium-driver)"));
            let port = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().find_map(|line| {
                Some(line.unwrap().split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
            });
            Some((driver, port?))
        };
        // The port that it finds free for IPv6 is now and then taken for IPv4.
        let (driver, port) = (0..5).find_map(launch).expect("chromedriver starts");
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let mut chromium = Self { agent, session: format!("http://127.0.0.1:{port}/session"), _driver: driver };

        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --lang=en-US --window-size=1280,900";
        // Chromium does not start as root with its sandbox on.
        let as_root = rustix::process::geteuid().is_root().then_some("--no-sandbox");
        let flags: Vec<_> = flags.split_whitespace().chain(as_root).collect();
        let wanted = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}});
        let session = chromium.post("", wanted).unwrap();
        chromium.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        chromium
    }

    fn post(&self, path: &str, body: Value) -> Result<Value, Value> {
        let mut response = self.agent.post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let mut answer: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        if response.status().is_success() { Ok(answer["value"].take()) } else { Err(answer["value"].take()) }
    }
}

impl Driver for Chromium {
    fn send(&mut self, order: Order) -> Result<Value, Value> {
        match order {
            Order::Open(url) => self.post("/url", json!({"url": url})),
            Order::Run(script) => self.post("/execute/sync", json!({"script": script, "args": []})),
            Order::Click { element } => self.post(&format!("/element/{element}/click"), json!({})),
            Order::Clear { element } => self.post(&format!("/element/{element}/clear"), json!({})),
            Order::Type { element, text } => self.post(&format!("/element/{element}/value"), json!({"text": text})),
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        drop(self.agent.delete(&self.session).call());
    }
}

pub struct Firefox {
    socket: BufReader<TcpStream>,
    _process: Process,
    _profile: TempDir,
}

impl Firefox {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let settings = r#"user_pref("marionette.port", 0); user_pref("intl.locale.requested", "en-US");"#;
        fs::write(profile.path().join("user.js"), settings).unwrap();
        let mut command = Command::new("firefox");
        command.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(profile.path());
        command.env("HOME", profile.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Process(command.spawn().expect("firefox on PATH (Debian: firefox-esr)"));
        let port: u16 = eventually("Firefox listens", || {
            fs::read_to_string(profile.path().join("MarionetteActivePort")).ok()?.trim().parse().ok()
        });
        let socket = BufReader::new(TcpStream::connect(("127.0.0.1", port)).unwrap());
        let mut firefox = Self { socket, _process: process, _profile: profile };
        assert_eq!(firefox.receive()["marionetteProtocol"], 3);
        firefox.call("WebDriver:NewSession", json!({})).unwrap();
        firefox
    }

    /// A message is its length, a colon and JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.socket.read_until(b':', &mut length).unwrap();
        let length = str::from_utf8(&length).unwrap().trim_end_matches(':').parse().unwrap();
        serde_json::from_reader(self.socket.by_ref().take(length)).unwrap()
    }

    fn call(&mut self, command: &str, parameters: Value) -> Result<Value, Value> {
        let message = json!([0, 0, command, parameters]).to_string();
        self.socket.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
        let (_, _, error, mut result): (u8, u8, Option<Value>, Value) = serde_json::from_value(self.receive()).unwrap();
        error.map_or_else(|| Ok(result["value"].take()), Err)
    }
}

impl Driver for Firefox {
    fn send(&mut self, order: Order) -> Result<Value, Value> {
        match order {
            Order::Open(url) => self.call("WebDriver:Navigate", json!({"url": url})),
            Order::Run(script) => self.call("WebDriver:ExecuteScript", json!({"script": script, "args": []})),
            Order::Clear { element } => self.call("WebDriver:ElementClear", json!({"id": element})),
            Order::Click { element } => self.call("WebDriver:ElementClick", json!({"id": element})),
            Order::Type { element, text } => {
                self.call("WebDriver:ElementSendKeys", json!({"id": element, "text": text}))
            }
        }
    }
}
