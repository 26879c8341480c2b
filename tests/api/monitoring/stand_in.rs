//! A small HTTP server on loopback, which stands in for Prometheus, an exporter or a pager.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Asked {
    /// The request line and the headers.
    pub head: String,
    pub body: String,
}

/// A status, with any further header lines after it, and a body.
pub type Said = (&'static str, String);
type Answerer = Box<dyn Fn(&Asked) -> Said + Send>;

pub struct StandIn {
    pub address: String,
    shared: Arc<Mutex<(Answerer, Vec<Asked>)>>,
}

impl StandIn {
    pub fn start(answer: impl Fn(&Asked) -> Said + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Mutex::new((Box::new(answer) as Answerer, Vec::new())));
        let (address, own) = (listener.local_addr().unwrap().to_string(), shared.clone());
        std::thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let Some(asked) = read_request(&socket) else { continue };
                let mut own = own.lock().unwrap();
                let (status, body) = own.0(&asked);
                own.1.push(asked);
                let length = body.len();
                drop(write!(
                    socket,
                    "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
                ));
            }
        });
        Self { address, shared }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn answer(&self, answer: impl Fn(&Asked) -> Said + Send + 'static) {
        self.shared.lock().unwrap().0 = Box::new(answer);
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.shared.lock().unwrap().1.clone()
    }
}

fn read_request(socket: &TcpStream) -> Option<Asked> {
    let (mut reader, mut head) = (BufReader::new(socket), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    let length = head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).ok()?;
    Some(Asked { head, body })
}

pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64
}

impl Asked {
    /// Those of a range query, in seconds.
    pub fn times(&self) -> Vec<i64> {
        let form: HashMap<_, _> = form_urlencoded::parse(self.body.as_bytes()).collect();
        let [start, end, step] = ["start", "end", "step"].map(|name| form[name].parse::<i64>().unwrap());
        (start..=end).step_by(step as usize).collect()
    }

    /// A line for each label set, whose value is its time, where `has` says that it has one.
    pub fn matrix(&self, labels: &[Value], has: impl Fn(usize, i64) -> bool) -> Said {
        let times = self.times();
        if times.len() > 11_001 {
            return failure("400 Bad Request", "bad_data", "exceeded maximum resolution");
        }
        let line = |(nth, labels)| {
            let samples = times.iter().filter(|&&time| has(nth, time)).map(|time| json!([time, time.to_string()]));
            Some(Vec::from_iter(samples))
                .filter(|all| !all.is_empty())
                .map(|all| json!({"metric": labels, "values": all}))
        };
        let result: Vec<_> = labels.iter().enumerate().filter_map(line).collect();
        ("200 OK", json!({"status": "success", "data": {"resultType": "matrix", "result": result}}).to_string())
    }
}

pub fn failure(status: &'static str, kind: &str, error: &str) -> Said {
    (status, json!({"status": "error", "errorType": kind, "error": error}).to_string())
}
