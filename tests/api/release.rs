//! Each release leaves a small database in tests/releases, with the replies that it gave. Every later one must open it
//! and give the same. A release's files are never changed once it is out; to write this one's, run
//! `WRITE_RELEASE=1 cargo test --test api release`.

use std::fs;
use std::io::Read;
use std::path::Path;

use serde_json::{Value, json};

use crate::durability::run_sql;
use crate::harness::{Server, WAIT, wave};
use crate::networks::xor;
use crate::series::gzip;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases");

/// Another class of CPU rounds f32 sums differently, and a recursion carries that along.
const ROUNDING: f64 = 1e-3;
/// An automatic model forecasts with the prior of the release that opens it, so it need only stay close.
const ANOTHER_PRIOR: f64 = 0.15;

/// A request, the field of its reply to keep, and the relative tolerance.
const QUESTIONS: [(&str, &str, &str, &str, f64); 8] = [
    ("GET", "/v1/series/hourly/points?last=4", "", "points", 0.0),
    ("GET", "/v1/series/shops/points?last=1", "", "points", 0.0),
    ("GET", "/v1/models/lagged/forecast", "", "forecast", ROUNDING),
    ("GET", "/v1/models/lagged/backtest", "", "metrics", ROUNDING),
    ("GET", "/v1/models/automatic/forecast", "", "forecast", ANOTHER_PRIOR),
    ("GET", "/v1/models/shops/forecast", "", "forecast", ANOTHER_PRIOR),
    ("GET", "/v1/models/shops-lagged/forecast", "", "forecast", ROUNDING),
    ("POST", "/v1/networks/xor/predict", "x,y\n0,0\n0,1\n", "predictions", ROUNDING),
];

fn answers(server: &Server) -> impl Iterator<Item = (&'static str, Value, f64)> {
    let ask = |(method, path, body, field, tolerance)| {
        (path, server.call(method, path, &[], body).json(200)[field as &str].take(), tolerance)
    };
    QUESTIONS.into_iter().map(ask)
}

/// One of each stored type: snapshots, patches, a zone, keys, categories, both kinds of model, a table and a network.
fn write_this_release() {
    let mut server = Server::start();
    let hourly =
        json!({"values": wave(96), "start": "2024-03-29T00:00:00", "frequency": "PT1H", "timezone": "Europe/Paris"});
    server.put("/v1/series/hourly", hourly).json(201);
    let mut shops = String::from("shop,day,offer,sold\n");
    for (shop, day) in ["north", "south"].into_iter().flat_map(|shop| (1..=31).map(move |day| (shop, day))) {
        let (offer, lift) = if day % 3 == 0 { ("half", 20.0) } else { ("full", 0.0) };
        let sold = if day <= 28 { format!("{:.1}", 100.0 + lift + wave(32)[day] / 10.0) } else { String::new() };
        shops += &format!("{shop},2024-01-{day:02},{offer},{sold}\n");
    }
    server.put("/v1/series/shops?by=shop&covariates=offer", &*shops).json(201);

    server.train(json!({"series": "hourly", "name": "lagged", "lags": [1, 2, 12], "horizon": 3, "repeats": 2}));
    server.train(json!({"series": "hourly", "name": "automatic", "horizon": 3}));
    server.train(json!({"series": "shops", "name": "shops", "horizon": 2}));
    server.train(json!({"series": "shops", "name": "shops-lagged", "lags": 2, "horizon": 2, "repeats": 1}));
    server.call("POST", "/v1/networks", &[WAIT], xor()).json(201);
    server.post("/v1/series/hourly/points", "[50.5, null, 59]").json(200);

    let replies: Value = answers(&server).map(|(path, answer, _)| (path, answer)).collect();
    server.kill();
    run_sql(&server.database(), "VACUUM");
    let file = |extension| Path::new(FOLDER).join(format!("{}.{extension}", env!("CARGO_PKG_VERSION")));
    fs::create_dir_all(FOLDER).unwrap();
    fs::write(file("db.gz"), gzip(&fs::read(server.database()).unwrap())).unwrap();
    fs::write(file("json"), format!("{replies:#}\n")).unwrap();
}

/// Fields that a later release adds do not count.
fn agrees(then: &Value, now: &Value, tolerance: f64) -> bool {
    match (then, now) {
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(then, now)| agrees(then, now, tolerance))
        }
        (Value::Object(then), _) => then.iter().all(|(field, then)| agrees(then, &now[field], tolerance)),
        _ => match (then.as_f64().filter(|_| then.is_f64()), now.as_f64()) {
            (Some(then), Some(now)) => (then - now).abs() <= tolerance * then.abs().max(1.0),
            _ => then == now,
        },
    }
}

#[test]
fn a_database_of_each_release_gives_the_replies_that_it_gave() {
    if std::env::var_os("WRITE_RELEASE").is_some() {
        write_this_release();
    }
    let files = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path());
    let releases: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let (folder, mut database) = (tempfile::tempdir().unwrap(), Vec::new());
        let packed = fs::File::open(release.with_extension("db.gz")).unwrap();
        flate2::read::GzDecoder::new(packed).read_to_end(&mut database).unwrap();
        fs::write(folder.path().join("lagcast.db"), database).unwrap();
        let server = Server::in_folder(folder, &[]);

        let then: Value = serde_json::from_slice(&fs::read(&release).unwrap()).unwrap();
        for (path, now, tolerance) in answers(&server) {
            assert!(
                agrees(&then[path], &now, tolerance),
                "{}: {path} gave {}, and now {now}",
                release.display(),
                then[path]
            );
        }
        for path in ["/v1/models/lagged/train", "/v1/networks/xor/train"] {
            assert_eq!(server.call("POST", path, &[WAIT], "").json(201)["version"], 2, "{path}");
        }
    }
}
