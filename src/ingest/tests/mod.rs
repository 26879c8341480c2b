//! Files as people save them, read through the entry points.

mod appends;
mod calendars;
mod choices;
mod columnar;
mod containers;
mod dates;
mod exports;
mod keyed;
mod layouts;
mod numbers;
mod properties;
mod sheets;
mod writes;

use std::fmt::Display;

use jiff::ToSpan;
use jiff::civil::{Date, date};

use bytes::Bytes;

use super::{Body, read_future, read_patch, read_series, read_table};
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::options::Options;
use crate::series::Series;

fn body(bytes: impl AsRef<[u8]>) -> Body {
    Body { bytes: Bytes::copy_from_slice(bytes.as_ref()) }
}

fn try_read(bytes: impl AsRef<[u8]>, query: &str) -> Result<Series> {
    let mut options = Options::from_query(query)?;
    let series = read_series(&body(bytes), &mut options, &Limits::DEFAULT)?;
    options.finish().map(|()| series)
}

fn head(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).chars().take(160).collect()
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>, query: &str) -> Series {
    let result = try_read(&bytes, query);
    assert!(result.is_ok(), "{:?}: {}", head(bytes.as_ref()), result.unwrap_err());
    result.unwrap()
}

/// The error, which must mention each of `words`.
#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, query: &str, words: &[&str]) -> Error {
    let result = try_read(&bytes, query);
    assert!(result.is_err(), "{:?} was read as {:?}", head(bytes.as_ref()), result.unwrap().summary());
    let error = result.unwrap_err();
    assert!(words.iter().all(|word| error.detail.contains(word)), "{:?}: {error}", head(bytes.as_ref()));
    error
}

fn days(count: i64) -> impl Iterator<Item = Date> + Clone {
    date(2024, 1, 1).series(1.day()).take(count as usize)
}

fn months(count: usize) -> impl Iterator<Item = Date> + Clone {
    date(2021, 1, 1).series(1.month()).take(count)
}

fn amount(row: usize) -> f64 {
    (900 + row * 37 % 250) as f64 + 0.25
}

/// Two columns under a header, with `amount` as the values.
fn csv(header: &str, stamps: impl IntoIterator<Item = impl Display>) -> String {
    stamps
        .into_iter()
        .enumerate()
        .fold(format!("{header}\n"), |text, (row, stamp)| format!("{text}{stamp},{}\n", amount(row)))
}

/// The forty days of the clean file, each written as one line.
fn lines(line: impl Fn(Date, f64) -> String) -> String {
    days(40).enumerate().map(|(row, day)| line(day, amount(row)) + "\n").collect()
}

fn clean() -> String {
    csv("date,sales", days(40))
}

fn values(track: &crate::series::Track) -> Vec<Option<f64>> {
    track.values.iter().map(|&value| (!value.is_nan()).then_some(value)).collect()
}

fn next_stamps(series: &Series, count: i64) -> Vec<String> {
    (0..count).map(|ahead| series.calendar.stamp(series.tracks[0].end() + ahead).unwrap_or_default()).collect()
}

#[track_caller]
fn assert_clean(bytes: impl AsRef<[u8]>, query: &str) {
    let (series, expected) = (read(&bytes, query), read(clean(), ""));
    let essence = |series: &Series| (next_stamps(series, 2), series.tracks.iter().map(values).collect::<Vec<_>>());
    assert_eq!(essence(&series), essence(&expected), "{:?}", head(bytes.as_ref()));
}

/// No step is missing, and these come next.
#[track_caller]
fn assert_continues(text: &str, query: &str, expected: &[&str]) {
    let series = read(text, query);
    assert_eq!(next_stamps(&series, expected.len() as i64), expected, "{:?}", head(text.as_bytes()));
    assert_eq!(series.missing(), 0, "{:?}", head(text.as_bytes()));
}

fn has_warning(series: &Series, code: &str) -> bool {
    series.warnings.iter().any(|warning| warning.code == code)
}
