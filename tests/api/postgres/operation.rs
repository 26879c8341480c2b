use std::io::Read;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::fixtures::{Bouncer, Cluster, Proxy, url};
use crate::database::run_sql;
use crate::harness::{Server, eventually, lagcast, wave};
use crate::limits::send;

fn serve(url: &str) -> Server {
    Server::with(&["--database", url, "--threads", "2"])
}

/// What a server says as it fails to start.
fn refusal(url: &str) -> String {
    let mut command = lagcast();
    let mut process =
        command.args(["serve", "--listen", "127.0.0.1:0", "--database", url]).stderr(Stdio::piped()).spawn().unwrap();
    let (mut log, mut said, mut buffer) = (process.stderr.take().unwrap(), String::new(), [0; 4096]);
    while let Ok(length @ 1..) = log.read(&mut buffer) {
        said += &String::from_utf8_lossy(&buffer[..length]);
        if said.contains("listening on") {
            process.kill().unwrap();
        }
    }
    process.wait().unwrap();
    assert!(!said.contains("listening on"), "it started");
    said
}

fn points(server: &Server) -> u64 {
    let reply = eventually("the series can be read", || Some(server.get("/v1/series/s")).filter(|it| it.status != 503));
    reply.json(200)["points"].as_u64().unwrap()
}

fn append(server: &Server) -> u16 {
    server.post("/v1/series/s/points", "[1]").status
}

/// Runs `test` while each of these threads' worth of requests goes on.
fn under_load(threads: usize, request: impl Fn() + Sync, test: impl FnOnce()) {
    struct Stop<'a>(&'a AtomicBool);

    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, SeqCst);
        }
    }

    let has_ended = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while !has_ended.load(SeqCst) {
                    request();
                    thread::sleep(Duration::from_millis(10));
                }
            });
        }
        let _stop = Stop(&has_ended);
        test();
    });
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn acknowledged_appends_survive_a_crash_though_commits_are_asynchronous_by_default() {
    let settings = ["synchronous_commit=off", "wal_writer_delay=10s"];
    let cluster = Cluster::new().start(&settings);
    let server = serve(&url(cluster.port));
    server.put("/v1/series/s", "[1]").json(201);
    run_sql(&url(cluster.port), "CHECKPOINT");
    assert_eq!([(); 5].map(|()| append(&server)), [200; 5]);
    cluster.crash();
    let _cluster = cluster.start(&settings);
    assert_eq!(points(&server), 6);
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn appends_race_without_failing_though_transactions_are_serializable_by_default() {
    let cluster = Cluster::new().start(&["default_transaction_isolation=serializable"]);
    let replicas = [(); 2].map(|()| serve(&url(cluster.port)));
    replicas[0].put("/v1/series/s", "[1]").json(201);
    thread::scope(|scope| {
        for replica in &replicas {
            scope.spawn(|| (0..60).for_each(|_| assert_eq!(append(replica), 200)));
        }
    });
    assert_eq!(points(&replicas[1]), 121);
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn a_large_append_gets_past_the_small_ones_of_another_replica() {
    let cluster = Cluster::new().start(&[]);
    let [quick, slow] = [(); 2].map(|()| serve(&url(cluster.port)));
    quick.put("/v1/series/s", "[1]").json(201);
    let large = || drop(slow.post("/v1/series/s/points", &*"1.5\n".repeat(300_000)).json(200));
    under_load(2, || assert_eq!(append(&quick), 200), large);
    assert!(points(&quick) > 300_001);
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn a_silent_failover_is_got_over() {
    let old = Cluster::new().start(&[]);
    let proxy = Proxy::to(&old);
    let server = serve(&url(proxy.port));
    server.put("/v1/series/s", "[1]").json(201);
    let new = old.copy();
    // Clients that give up leave their statements unanswered.
    let impatient = || {
        let mut socket = send(&server, "GET /v1/series/s HTTP/1.1\r\n\r\n");
        socket.set_read_timeout(Some(Duration::from_millis(500))).unwrap();
        drop(socket.read(&mut [0]));
    };
    under_load(40, impatient, || {
        let reads = r#"lagcast_http_requests_total{method="GET",route="/v1/series/{name}",status="200"}"#;
        eventually("every connection is in use", || server.metric(reads).filter(|&reads| reads > 400.0));
        proxy.move_to(&new);
        proxy.silence();
        eventually("it works again", || (append(&server) == 200 && server.get("/readyz").status == 200).then_some(()));
    });
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn connections_to_a_demoted_primary_are_dropped() {
    let old = Cluster::new().start(&[]);
    let proxy = Proxy::to(&old);
    let server = serve(&url(proxy.port));
    server.put("/v1/series/s", "[1]").json(201);
    let new = old.copy();
    run_sql(&url(old.port), "ALTER SYSTEM SET default_transaction_read_only = on");
    run_sql(&url(old.port), "SELECT pg_reload_conf()");
    eventually("writes fail", || (append(&server) == 503).then_some(()));
    proxy.move_to(&new);
    eventually("writes work", || (append(&server) == 200).then_some(()));
    server.put("/v1/series/later", "[1]").json(201);
    server.get("/v1/series/later").json(200);
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn pgbouncer_works_in_session_mode_and_is_refused_in_transaction_mode() {
    let cluster = Cluster::new().start(&[]);
    for settings in ["pool_mode = transaction", "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 4"] {
        let bouncer = Bouncer::start(&cluster, settings);
        let said = refusal(&url(bouncer.port));
        assert!(said.contains("pool_mode = session"), "{said}");
    }
    let bouncer = Bouncer::start(&cluster, "");
    let server = serve(&url(bouncer.port));
    server.put("/v1/series/s", json!(wave(60))).json(201);
    let model = server.train(json!({"series": "s", "lags": 2}));
    assert_eq!((append(&server), server.get(&format!("{model}/forecast")).status), (200, 200));
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn a_root_certificate_is_checked_and_no_parameter_is_logged() {
    let cluster = Cluster::new();
    let request = |name: &str, rest: &str| {
        let key =
            format!("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -out {name}.crt");
        cluster.run("openssl", &format!("{key} -subj /CN={name} {rest}").split_whitespace().collect::<Vec<_>>());
    };
    request("own", "");
    request("other", "");
    request(
        "server",
        "-CA own.crt -CAkey own.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:false",
    );
    let cluster = cluster.start(&["ssl=on", "ssl_cert_file=../server.crt", "ssl_key_file=../server.key"]);
    let with = |mode: &str, root: &str| {
        format!("{}?sslmode={mode}&sslrootcert={}&sslpassword=hunter2", url(cluster.port), cluster.path(root).display())
    };
    for wrong in [with("require", "other.crt"), with("verify-full", "own.crt")] {
        assert!(refusal(&wrong).contains("certificate"));
    }
    for right in [with("require", "own.crt"), with("verify-full", "own.crt").replace("127.0.0.1", "localhost")] {
        let server = serve(&right);
        assert_eq!(server.get("/readyz").status, 200);
        assert!(server.log().contains("sslpassword") && !server.log().contains("hunter2"), "{}", server.log());
    }
}
