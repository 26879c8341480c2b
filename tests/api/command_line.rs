//! `lagcast forecast`.

use std::io::Write;
use std::process::{Output, Stdio};

use serde_json::{Value, json};

use crate::harness::{Server, column, lagcast};
use crate::replies::csv_rows;

fn sales(shops: &[&str]) -> String {
    let rows = shops.iter().flat_map(|shop| {
        (1..=28).map(move |day| format!("{shop},2024-02-{day:02},{}\n", shop.as_bytes()[0] + day % 7))
    });
    rows.fold("shop,day,units\n".to_owned(), |file, row| file + &row)
}

fn forecast(arguments: &[&str], input: &str) -> Output {
    let mut command = lagcast();
    command.arg("forecast").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A run that is refused early closes its input unread.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

#[test]
fn a_file_gives_what_the_server_gives() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(sales(&["a", "b"]).as_bytes()).unwrap();
    let flags =
        ["--by", "shop", "--lags=1,7", "--trainer.epochs", "5", "--floor", "-5", "horizon=3", "--format", "rows"];
    let output = forecast(&[&[file.path().to_str().unwrap()], &flags[..]].concat(), "");
    let query = "/v1/forecast?by=shop&lags=1,7&trainer.epochs=5&floor=-5&horizon=3&format=rows";
    let served = Server::start().post(query, sales(&["a", "b"]).as_str()).json(200);
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).ok(), Some(served), "{output:?}");
}

#[test]
fn a_pipe_gets_csv_with_a_byte_order_mark_only_if_excel_needs_one() {
    let piped = |shop| forecast(&["-", "--by", "shop", "--horizon", "2"], &sales(&[shop])).stdout;
    assert!(piped("Bern").starts_with(b"key,index,timestamp,value,"));
    assert!(piped("Zürich").starts_with("\u{feff}key,".as_bytes()));
    assert_eq!(json!(column(&csv_rows(&piped("Bern")), "timestamp")), json!(["2024-02-29", "2024-03-01"]));
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let cases =
        [(&["-"][..], "--by shop"), (&["absent.csv"], "absent.csv"), (&["-", "--by", "shop", "lagz=2"], "lagz")];
    for (arguments, cause) in cases {
        let output = forecast(arguments, &sales(&["a", "b"]));
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
fn a_broken_key_is_reported_and_the_rest_are_written() {
    let output = forecast(&["-", "--by", "shop", "--horizon", "1"], &(sales(&["a"]) + "b,2024-02-28,\n"));
    assert_eq!(json!(column(&csv_rows(&output.stdout), "key")), json!(["a"]));
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("key b"), "{output:?}");
}

#[test]
fn the_trainers_short_form_is_a_flag_too() {
    let output = forecast(&["-", "--by", "shop", "--trainer", "batch", "--format", "json"], &sales(&["a"]));
    assert!(output.status.success(), "{output:?}");
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["model"]["trainer"]["algorithm"], "batch");
}

#[test]
fn the_hosts_time_zones_are_not_used() {
    // A TZif file of version 1, whose one offset is five hours.
    let counts = [0, 0, 0, 0, 1, 4].map(u32::to_be_bytes);
    let zone = [b"TZif", &[0; 16][..], counts.as_flattened(), &18_000i32.to_be_bytes(), b"\0\0ODD\0"].concat();
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("Europe")).unwrap();
    std::fs::write(folder.path().join("Europe/Berlin"), zone).unwrap();
    std::fs::write(folder.path().join("in.csv"), "time,v\n2024-01-01 08:00,1\n2024-01-01 09:00,2\n").unwrap();
    let mut command = lagcast();
    command.args(["forecast", "in.csv", "timezone=Europe/Berlin", "horizon=1"]).current_dir(&folder);
    let output = command.env("TZDIR", folder.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("2024-01-01T10:00:00+01:00"), "{output:?}");
}
