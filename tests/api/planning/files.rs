//! Replies as a workbook and as Parquet.

use std::io::Cursor;

use arrow_array::cast::AsArray;
use arrow_array::types::{Date32Type, Float64Type, TimestampMicrosecondType};
use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, TimeUnit};
use calamine::{Data, Reader, Xlsx};
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use serde_json::json;

use crate::harness::{Server, lagcast};
use crate::signals::numbers;

const ODD_KEYS: &str = "day,sku,units\n2026-01-01,007,1\n2026-01-02,007,2\n2026-01-01,=1+1,5\n2026-01-02,=1+1,7\n";

fn batches(bytes: Vec<u8>) -> Vec<RecordBatch> {
    ParquetRecordBatchReader::try_new(bytes::Bytes::from(bytes), 1 << 20).unwrap().map(Result::unwrap).collect()
}

#[test]
fn a_workbook_has_real_dates_and_text_that_stays_text() {
    let server = Server::start();
    let ask = |format: &str| server.post(&format!("/v1/forecast?by=sku&horizon=1&history=1&format={format}"), ODD_KEYS);
    let mut book = Xlsx::new(Cursor::new(ask("xlsx").body)).unwrap();
    let sheet = book.worksheet_range("Rows").unwrap();
    let rows: Vec<_> = sheet.rows().collect();
    assert_eq!(rows[0][..5], ["key", "index", "timestamp", "actual", "value"].map(|name| Data::String(name.into())));
    let mut keys = [rows[3][0].clone(), rows[4][9].clone()].map(|cell| format!("{cell:?}"));
    keys.sort();
    assert_eq!(keys, [r#"String("007")"#, r#"String("=1+1")"#]);
    assert!(matches!(&rows[3][2], Data::DateTime(date) if date.as_f64() == 46_025.0), "{:?}", rows[3]);
    assert_eq!(rows[3][3..5], [Data::Empty, Data::Float(ask("rows").json(200)[2]["value"].as_f64().unwrap())]);
    assert!(book.worksheet_formula("Rows").unwrap().is_empty());
    assert_eq!(
        book.worksheet_range("Warnings").unwrap().height(),
        1 + ask("xlsx").header("lagcast-warnings").parse::<usize>().unwrap()
    );
}

#[test]
fn more_rows_than_a_sheet_holds_are_refused_before_any_work() {
    let file: String = (0..105).map(|key| format!("k{key},1\nk{key},2\n")).collect();
    let reply =
        Server::start().post("/v1/forecast?by=sku&horizon=10000&format=xlsx", format!("sku,v\n{file}").as_str());
    assert!(reply.problem(422, "too_many_rows").contains("Excel"));
}

#[test]
fn parquet_has_typed_columns_and_stamps_with_their_zone() {
    let server = Server::start();
    let first = |query: &str| {
        let reply =
            server.post(&format!("/v1/forecast?horizon=1&frequency=PT1H&format=parquet&{query}"), json!([1, 2]));
        let stamps = batches(reply.body)[0]["timestamp"].clone();
        let DataType::Timestamp(TimeUnit::Microsecond, zone) = stamps.data_type().clone() else { panic!("{stamps:?}") };
        let seconds = stamps.as_primitive::<TimestampMicrosecondType>().value(0) / 1_000_000;
        json!([zone.as_deref(), seconds - 1_767_225_600])
    };
    assert_eq!(first("start=2026-01-01T00:00:00"), json!([null, 7200]));
    assert_eq!(first("start=2026-01-01T00:00:00Z"), json!(["UTC", 7200]));
    assert_eq!(first("start=2026-01-01T00:00:00-03:30"), json!(["-03:30", 19_800]));
    assert_eq!(first("start=2026-01-01T00:00:00&timezone=Europe/Berlin"), json!(["Europe/Berlin", 3600]));

    let ask = |format: &str| server.post(&format!("/v1/forecast?by=sku&horizon=2&format={format}"), ODD_KEYS);
    let batch = &batches(ask("parquet").body)[0];
    assert_eq!(batch["value"].as_primitive::<Float64Type>().values()[..], numbers(&ask("rows").json(200), "value"));
    assert_eq!(batch["timestamp"].as_primitive::<Date32Type>().value(0), 20_456);
    assert!(batch["sku"].as_string::<i32>().iter().any(|sku| sku == Some("007")));
}

#[test]
fn the_command_line_writes_parquet_of_many_row_groups() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, (0..7).fold("sku,v\n".to_owned(), |file, key| file + &format!("k{key},1\nk{key},2\n")))
        .unwrap();
    let options = ["by=sku", "horizon=10000", "level=none", "format=parquet"];
    let output = lagcast().arg("forecast").arg(file.path()).args(options).output().unwrap();
    let read = batches(output.stdout);
    assert_eq!(read.iter().map(|batch| batch["timestamp"].null_count()).sum::<usize>(), 70_000);
}
