//! A PostgreSQL, a PgBouncer and a proxy of a test's own, on loopback. The programs are Debian's.

use std::fs;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, AtomicUsize, Ordering::SeqCst};

use tempfile::TempDir;

use crate::harness::eventually;

pub fn url(port: u16) -> String {
    format!("postgres://postgres@127.0.0.1:{port}/postgres")
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub struct Cluster {
    folder: TempDir,
    pub port: u16,
}

impl Cluster {
    /// Not yet started.
    pub fn new() -> Self {
        let cluster = Self::empty();
        cluster.run("initdb", &["-D", "data", "-A", "trust", "-U", "postgres", "--no-sync"]);
        cluster
    }

    fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
        Self { folder, port: free_port() }
    }

    /// With settings such as `ssl=on`.
    pub fn start(self, settings: &[&str]) -> Self {
        let settings: String = settings.iter().map(|setting| format!(" -c {setting}")).collect();
        let options = format!("-h 127.0.0.1 -p {} -k {}{settings}", self.port, self.folder.path().display());
        self.run("pg_ctl", &["start", "--wait", "-D", "data", "--log", "log", "-o", &options]);
        self
    }

    /// With no checkpoint and no goodbye.
    pub fn crash(&self) {
        self.run("pg_ctl", &["stop", "-m", "immediate", "-D", "data"]);
    }

    /// A second primary with the same data, as a promoted standby is.
    pub fn copy(&self) -> Self {
        let (copy, port) = (Self::empty(), self.port.to_string());
        copy.run(
            "pg_basebackup",
            &["-D", "data", "-h", "127.0.0.1", "-p", &port, "-U", "postgres", "-c", "fast", "-N"],
        );
        copy.start(&[])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs one of PostgreSQL's programs or any other, in its folder and as its user.
    pub fn run(&self, program: &str, arguments: &[&str]) {
        let output = self.command(program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    }

    fn command(&self, program: &str) -> Command {
        let versions = fs::read_dir("/usr/lib/postgresql").unwrap().map(|entry| entry.unwrap().path());
        let own = Some(versions.max().unwrap().join("bin").join(program)).filter(|path| path.exists());
        // PostgreSQL refuses to run as root.
        let mut command = Command::new(if is_root() { "runuser" } else { "env" });
        command.args(if is_root() { &["-u", "postgres", "--"][..] } else { &[] });
        command.arg(own.as_deref().unwrap_or(Path::new(program))).current_dir(&self.folder);
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        drop(self.command("pg_ctl").args(["stop", "-m", "immediate", "-D", "data"]).output());
    }
}

pub struct Bouncer {
    process: Child,
    pub port: u16,
}

impl Bouncer {
    /// With its defaults, but for `settings`.
    pub fn start(cluster: &Cluster, settings: &str) -> Self {
        let port = free_port();
        let file = cluster.path(&format!("{port}.ini"));
        let text = format!(
            "[databases]\npostgres = host=127.0.0.1 port={} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = any\n{settings}\n",
            cluster.port
        );
        fs::write(&file, text).unwrap();
        let user = if is_root() { &["--user", "postgres"][..] } else { &[] };
        let process = Command::new("/usr/sbin/pgbouncer").args(user).arg(file).stderr(Stdio::null()).spawn().unwrap();
        eventually("PgBouncer listens", || TcpStream::connect(("127.0.0.1", port)).ok());
        Self { process, port }
    }
}

impl Drop for Bouncer {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}

/// Stands for the address that a failover moves.
pub struct Proxy {
    pub port: u16,
    target: Arc<AtomicU16>,
    silences: Arc<AtomicUsize>,
}

impl Proxy {
    pub fn to(cluster: &Cluster) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (target, silences) = (Arc::new(AtomicU16::new(cluster.port)), Arc::<AtomicUsize>::default());
        let proxy =
            Self { port: listener.local_addr().unwrap().port(), target: target.clone(), silences: silences.clone() };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", target.load(SeqCst))) else { continue };
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let (from, to, silences) = (from.try_clone().unwrap(), to.try_clone().unwrap(), silences.clone());
                    std::thread::spawn(move || forward(from, to, &silences));
                }
            }
        });
        proxy
    }

    /// New connections go to `cluster`, and open ones stay where they are.
    pub fn move_to(&self, cluster: &Cluster) {
        self.target.store(cluster.port, SeqCst);
    }

    /// Open connections carry nothing more, and are not closed.
    pub fn silence(&self) {
        self.silences.fetch_add(1, SeqCst);
    }
}

fn forward(mut from: TcpStream, mut to: TcpStream, silences: &AtomicUsize) {
    let (before, mut buffer) = (silences.load(SeqCst), [0; 16 << 10]);
    let is_silent = || silences.load(SeqCst) != before;
    to.set_nodelay(true).unwrap();
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        // As a network would, so that statements are under way when it fails.
        std::thread::sleep(std::time::Duration::from_millis(3));
        if !is_silent() && to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    if !is_silent() {
        drop(to.shutdown(Shutdown::Both));
    }
}
