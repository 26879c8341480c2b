//! Runs the built binary on a free port with a database of its own, and talks to it.

use std::fs::{self, File};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::{HeaderMap, Request};

/// Generous, since it only ever delays a failure.
const PATIENCE: Duration = Duration::from_secs(60);
pub const WAIT: (&str, &str) = ("Prefer", "wait=55");

/// The binary, deaf to any settings in the developer's environment.
pub fn lagcast() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lagcast"));
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("LAGCAST_")) {
        command.env_remove(name);
    }
    command
}

/// Polls until `probe` gives something.
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A cycle of 12 around 50, with a little fixed noise.
pub fn wave(length: usize) -> Vec<f64> {
    let mut noise = fastrand::Rng::with_seed(1);
    (0..length).map(|step| 50.0 + 10.0 * (step as f64 * std::f64::consts::TAU / 12.0).sin() + noise.f64()).collect()
}

/// Options for a training that would take hours.
pub fn endless(series: &str, name: &str) -> Value {
    let trainer = json!({"algorithm": "adam", "epochs": 1_000_000, "goal": 0, "patience": 1_000_000});
    json!({"series": series, "name": name, "lags": 24, "hidden": [64, 64], "repeats": 2, "trainer": trainer})
}

/// One field of each row.
pub fn column(rows: &Value, field: &str) -> Vec<Value> {
    rows.as_array().expect("an array of rows").iter().map(|row| row[field].clone()).collect()
}

pub struct Server {
    process: Child,
    address: String,
    flags: Vec<String>,
    folder: TempDir,
    agent: ureq::Agent,
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        Self::in_folder(tempfile::tempdir().unwrap(), flags)
    }

    /// The database is the folder's `lagcast.db`, unless a flag says otherwise. `LAGCAST_X=y` goes in the environment.
    pub fn in_folder(folder: TempDir, flags: &[&str]) -> Self {
        let flags: Vec<_> = flags.iter().map(|&flag| flag.to_owned()).collect();
        let (process, address) = launch(folder.path(), &flags);
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(PATIENCE)).allow_non_standard_methods(true).build().into();
        Self { process, address, flags, folder, agent }
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }

    #[cfg(unix)]
    pub fn terminate(&mut self) -> ExitStatus {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
        self.process.wait().unwrap()
    }

    /// Kills the server if it is running, and starts it on the same database.
    pub fn restart(&mut self) {
        self.kill();
        (self.process, self.address) = launch(self.folder.path(), &self.flags);
    }

    pub fn database(&self) -> PathBuf {
        self.folder.path().join("lagcast.db")
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// For what a well-behaved client would not send.
    pub fn socket(&self) -> TcpStream {
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket
    }

    pub fn call(&self, method: &str, path: &str, headers: &[(&str, &str)], body: impl Payload) -> Reply {
        let request = Request::builder().method(method).uri(self.url(path));
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let (head, body) = self.agent.run(request.body(body.bytes()).unwrap()).unwrap().into_parts();
        let body = body.into_with_config().limit(u64::MAX).read_to_vec().unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, body }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path, &[], "")
    }

    pub fn post(&self, path: &str, body: impl Payload) -> Reply {
        self.call("POST", path, &[], body)
    }

    pub fn put(&self, path: &str, body: impl Payload) -> Reply {
        self.call("PUT", path, &[], body)
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.call("DELETE", path, &[], "")
    }

    /// Trains to the end, and gives the model's path.
    pub fn train(&self, options: Value) -> String {
        let path = format!("/v1/models/{}", self.post("/v1/models", options).json(202)["name"].as_str().unwrap());
        self.until(&path, "ready");
        path
    }

    /// The state of a model or a network, once it has this status.
    pub fn until(&self, path: &str, status: &str) -> Value {
        eventually(&format!("{path} is {status}"), || {
            let state = self.get(path).json(200);
            assert!(state["status"] == status || state["status"] != "failed", "{path} failed: {}", state["error"]);
            (state["status"] == status).then_some(state)
        })
    }

    /// One line of `/metrics`, by everything before its value.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.get("/metrics").text().lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

fn launch(folder: &Path, flags: &[String]) -> (Child, String) {
    let log = folder.join("log");
    let mut command = lagcast();
    let (settings, flags): (Vec<_>, Vec<_>) = flags.iter().partition(|flag| flag.starts_with("LAGCAST_"));
    command.envs(settings.iter().filter_map(|setting| setting.split_once('=')));
    command.args(["serve", "--listen", "127.0.0.1:0", "--log-format", "json"]).args(flags).current_dir(folder);
    let mut process = command.stderr(File::create(&log).unwrap()).spawn().unwrap();
    let address = eventually("the server listens", || {
        let log = fs::read_to_string(&log).unwrap();
        assert!(process.try_wait().unwrap().is_none(), "the server ended: {log}");
        Some(log.split_once("listening on http://")?.1.split_once('"')?.0.to_owned())
    });
    (process, address)
}

pub trait Payload {
    fn bytes(self) -> Vec<u8>;
}

impl Payload for Value {
    fn bytes(self) -> Vec<u8> {
        self.to_string().into()
    }
}

impl Payload for &str {
    fn bytes(self) -> Vec<u8> {
        self.into()
    }
}

impl Payload for Vec<u8> {
    fn bytes(self) -> Vec<u8> {
        self
    }
}

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
    headers: HeaderMap,
}

impl Reply {
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The `detail` of a problem with this status and code.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        let problem = self.json(status);
        assert_eq!(
            (self.header("content-type"), &problem["code"]),
            ("application/problem+json", &json!(code)),
            "{problem}"
        );
        problem["detail"].as_str().unwrap().to_owned()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// Empty if it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}
