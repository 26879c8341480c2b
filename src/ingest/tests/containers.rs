use std::io::Write;

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use serde_json::{Value, json};

use super::*;
use crate::error::Kind;
use crate::ingest::inflate;
use crate::tabular;

#[test]
fn any_usual_separator_is_found() {
    for separator in [";", "\t", "|", ", ", " ", "   "] {
        assert_clean(clean().replace(',', separator), "");
    }
    assert_clean(format!("sep=;\r\n{}", clean().replace(',', ";")), "");
    assert_clean(format!("date,sales,note\n{}", lines(|day, value| format!("\"{day}\",\"{value}\",a;b"))), "");
}

#[test]
fn any_line_end_is_read_and_rows_keep_their_numbers() {
    for end in ["\r\n", "\r", "\n"] {
        assert_clean(clean().replace('\n', end), "");
        refused(
            "date,sales\n\n2024-01-01,1\n2024-01-02,12o4\n2024-01-03,3\n".replace('\n', end),
            "",
            &["row 4", "12o4"],
        );
    }
}

#[test]
fn the_encodings_that_excel_saves_are_decoded() {
    for (encoding, header, query) in [
        (encoding_rs::GBK, "日期,销量", "value=销量"),
        (encoding_rs::SHIFT_JIS, "日付,売上の合計", "value=売上の合計"),
        (encoding_rs::WINDOWS_1252, "Datum,Größe", "value=größe"),
    ] {
        assert_clean(encoding.encode(&csv(header, days(40))).0, query);
    }
    assert_clean(encoding_rs::WINDOWS_1252.encode(&lines(|day, value| format!("{day},£{value}"))).0, "");
    let utf16 = format!("\u{feff}{}", clean()).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    assert_clean(utf16, "value=sales");
    assert_clean(format!("\u{feff}{}", clean()), "time=date");
}

#[test]
fn a_file_that_lost_its_newlines_is_told_about_curl() {
    for text in [clean().replace('\n', ""), "112118132129".to_owned()] {
        refused(text, "", &["--data-binary"]);
    }
}

#[test]
fn a_stray_quote_cannot_swallow_rows() {
    let text = format!(
        "date,sales,note\n{}",
        lines(|day, value| format!("{day},{value},{}", if day.day() == 20 { "\"5 inch" } else { "" }))
    );
    refused(text, "", &["row 21", "quote"]);
    assert_clean(format!("date,sales,note\n{}", lines(|day, value| format!("{day},{value},\"two\nlines\""))), "");
}

#[test]
fn json_is_read_in_every_usual_shape() {
    let rows = |row: fn(String, f64) -> Value| {
        days(40).enumerate().map(|(at, day)| row(day.to_string(), amount(at))).collect::<Vec<_>>()
    };
    let objects = rows(|day, value| json!({"when": day, "sold": value}));
    let (stamps, amounts) = (rows(|day, _| json!(day)), rows(|_, value| json!(value)));
    for shape in [
        json!(objects),
        json!({"rows": objects}),
        json!({"data": objects}),
        json!({"rows": rows(|day, value| json!({"timestamp": day, "value": value.to_string(), "promo": 1}))}),
        json!(rows(|day, value| json!([day, value]))),
        json!({"timestamps": stamps, "values": amounts}),
        json!({"date": stamps, "sales": amounts}),
        days(40).enumerate().map(|(at, day)| (day.to_string(), amount(at))).collect(),
        json!({"values": amounts, "start": "2024-01-01", "frequency": "daily"}),
    ] {
        assert_clean(shape.to_string(), "");
        assert_clean(serde_json::to_string_pretty(&shape).unwrap(), "");
    }
    assert_clean(objects.iter().map(|row| format!("{row}\n")).collect::<String>(), "");
    assert_eq!(values(&read("[null, 1, null, 2.5, null]", "").tracks[0]), [None, Some(1.0), None, Some(2.5)]);
}

#[test]
fn broken_json_names_its_cause() {
    refused("[1, NaN]", "", &["null"]);
    refused("[1, 2, \"three\"]", "", &["row 3", "three"]);
    refused("[1, 1e999]", "", &["1e999"]);
    refused("[null]", "", &["no values"]);
    refused("{\"horizon\": 3}", "", &["`values`"]);
    refused("{\"values\": [1], \"start\": \"2024-01-01\"}", "", &["frequency"]);
    assert_eq!(refused("[".repeat(100_000), "", &["JSON"]).kind, Kind::Malformed);
}

#[test]
fn a_prometheus_reply_is_keyed_by_the_labels_that_differ() {
    let line = |host: &str| {
        let samples: Vec<Value> = (0..5)
            .map(|at| json!([1_704_067_200.5 + 60.0 * f64::from(at), if at == 2 { "NaN" } else { "1.234" }]))
            .collect();
        json!({"metric": {"__name__": "load", "job": "node", "host": host}, "values": samples})
    };
    let reply =
        |lines: Vec<Value>| json!({"status": "success", "data": {"resultType": "matrix", "result": lines}}).to_string();
    let series = read(reply(vec![line("a"), line("b")]), "");
    assert_eq!(
        (&series.by[..], series.tracks[1].key.as_str(), series.tracks[1].values[0]),
        (&["host".to_owned()][..], "b", 1.234)
    );
    assert_eq!((next_stamps(&series, 1)[0].as_str(), series.missing()), ("2024-01-01T00:05:00.500Z", 2));
    assert!(!read(reply(vec![line("a")]), "").is_keyed());
}

fn fill(sheet: &mut Worksheet) {
    sheet.write(0, 1, "Daily sales").unwrap().write_row(2, 1, ["Code", "Date", "Sales"]).unwrap();
    for (at, day) in days(40).enumerate() {
        let (row, cell) = (at as u32 + 3, ExcelDateTime::parse_from_str(&day.to_string()).unwrap());
        sheet.write_with_format(row, 1, 42, &Format::new().set_num_format("00000")).unwrap();
        sheet.write_with_format(row, 2, &cell, &Format::new().set_num_format("dd/mm/yy")).unwrap();
        sheet.write(row, 3, amount(at)).unwrap();
    }
}

#[test]
fn a_workbook_is_read_from_its_one_sheet_of_data() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Read me").unwrap();
    fill(workbook.add_worksheet().set_name("North").unwrap());
    let bytes = workbook.save_to_buffer().unwrap();
    assert_clean(&bytes, "value=Sales");
    assert_eq!(read(&bytes, "by=Code").tracks[0].key, "00042");

    fill(workbook.add_worksheet().set_name("South").unwrap());
    let bytes = workbook.save_to_buffer().unwrap();
    assert_eq!(refused(&bytes, "", &["`sheet`"]).choices[0].values, ["North", "South"]);
    assert_clean(&bytes, "sheet=south&value=Sales");
    let small = Limits { max_body_bytes: 2_000, ..Limits::DEFAULT };
    assert_eq!(read_series(&body(&bytes), &mut Options::default(), &small).unwrap_err().kind, Kind::TooLarge);
}

#[test]
fn gzip_and_zstd_are_inflated_only_within_the_limit() {
    let text = "1\n".repeat(50_000);
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    for packed in [encoder.finish().unwrap(), zstd::encode_all(text.as_bytes(), 3).unwrap()].map(Bytes::from) {
        let within = |max_body_bytes| inflate(packed.clone(), &Limits { max_body_bytes, ..Limits::DEFAULT });
        assert_eq!(within(text.len()).unwrap(), text);
        assert_eq!(within(text.len() - 1).unwrap_err().kind, Kind::TooLarge);
        assert_eq!(inflate(packed.slice(..packed.len() - 2), &Limits::DEFAULT).unwrap_err().kind, Kind::Malformed);
    }
}

#[test]
fn limits_count_gaps_and_keys() {
    let limits = Limits { max_points: 30, max_keys: 2, ..Limits::DEFAULT };
    let gappy = "date,v\n2024-01-01,1\n2024-01-02,1\n2024-02-20,1\n".to_owned();
    for (text, query) in
        [(clean(), ""), (gappy, ""), (format!("{:?}", [1; 31]), ""), ("k,v\na,1\nb,1\nc,1\n".to_owned(), "by=k")]
    {
        let error = read_series(&body(text), &mut Options::from_query(query).unwrap(), &limits).unwrap_err();
        assert_eq!(error.kind, Kind::TooLarge, "{error}");
    }
}

#[test]
fn a_table_keeps_words_as_text_and_reads_numbers() {
    let table = |text: &str| read_table(&body(text), &mut Options::default(), &Limits::DEFAULT).unwrap().columns;
    let words = |words: &[&str]| tabular::ColumnCells::Texts(words.iter().map(|&word| word.to_owned()).collect());
    let columns = table("size;class\n1,5;x\n2,5;mean\n3,5;NA\n4;mean\n");
    assert_eq!(
        (&columns[0].cells, &columns[1].cells),
        (&tabular::ColumnCells::Numbers(vec![1.5, 2.5, 3.5, 4.0]), &words(&["x", "mean", "", "mean"]))
    );
    assert_eq!(table("x,y\n0,p0\n1,p1\n")[0].name, "x");
    assert_eq!(table("colour,class\nred,yes\nblue,no\n")[1].cells, words(&["yes", "no"]));
    assert_eq!(table(r#"{"rows": [{"a": 1, "b": true}, {"b": null, "a": 2}]}"#)[1].cells, words(&["true", ""]));
}
