use std::io::{Cursor, Write};

use rust_xlsxwriter::Workbook;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;
use crate::error::Kind;

/// Three days of 28, 32 and 88, as xlwt saves them.
const XLS: &[u8] = include_bytes!("../../../fuzz/seeds/binary/xls");

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn ods(rows: &str) -> Vec<u8> {
    let content =
        format!(r#"<office:spreadsheet><table:table table:name="A">{rows}</table:table></office:spreadsheet>"#);
    zipped(&[("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", content.as_bytes())])
}

fn kind_within(file: &[u8], limits: Limits) -> Kind {
    read_series(&body(file), &mut Options::default(), &limits).unwrap_err().kind
}

#[test]
fn a_zip_is_its_one_file_or_the_one_that_is_named() {
    let text = clean();
    assert_clean(zipped(&[("export/sales.csv", text.as_bytes()), ("__MACOSX/export/._sales.csv", b"\0")]), "");
    let two = zipped(&[("notes.txt", b"none"), ("sales.csv", text.as_bytes())]);
    assert_eq!(refused(&two, "", &["`entry`"]).choices[0].values, ["notes.txt", "sales.csv"]);
    assert_clean(&two, "entry=sales.csv");
    refused(zipped(&[("word/document.xml", b"")]), "", &["letter"]);
    let bomb = zipped(&[("a.csv", "1\n".repeat(100_000).as_bytes())]);
    assert_eq!(kind_within(&bomb, Limits { max_body_bytes: 100_000, ..Limits::DEFAULT }), Kind::TooLarge);
}

#[test]
fn an_ods_sheet_is_read_without_its_comments_and_within_the_limits() {
    let cell = |kind: &str, value: &str| format!(r#"<table:table-cell office:value-type="{kind}" {value}/>"#);
    let note = "<office:annotation><text:p>ask Ann</text:p></office:annotation>";
    let header = format!(
        "<table:table-cell/><table:table-cell>{note}<text:p>P&amp;<text:span>L</text:span></text:p></table:table-cell>"
    );
    let rows = lines(|day, value| {
        let cells = cell("date", &format!(r#"office:date-value="{day}""#))
            + &cell("float", &format!(r#"office:value="{value}""#));
        format!(
            r#"<table:table-row>{cells}<table:table-cell table:number-columns-repeated="16382"/></table:table-row>"#
        )
    });
    let padding = r#"<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>"#;
    let file = ods(&format!("<table:table-row>{header}</table:table-row>{rows}{padding}"));
    assert_clean(&file, "");
    assert_eq!(read(&file, "").value_name.unwrap(), "P&L");

    let repeated = cell("float", r#"office:value="1" table:number-columns-repeated="16000""#);
    let bomb = ods(&format!(r#"<table:table-row table:number-rows-repeated="1000000">{repeated}</table:table-row>"#));
    assert!(matches!(
        kind_within(&bomb, Limits { max_memory_bytes: 10 << 20, ..Limits::DEFAULT }),
        Kind::NeedsMemory(_)
    ));
}

#[test]
fn an_xls_workbook_is_read_and_a_damaged_one_is_the_senders_fault() {
    let series = read(XLS, "");
    assert_eq!(
        (&series.tracks[0].values[..], next_stamps(&series, 1)),
        (&[28.0, 32.0, 88.0][..], vec!["2025-03-04".into()])
    );
    assert_eq!(kind_within(XLS, Limits { max_body_bytes: 8, ..Limits::DEFAULT }), Kind::TooLarge);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut file = XLS.to_vec();
        file[random.usize(8..XLS.len())] = random.u8(..);
        assert!(try_read(file, "").err().is_none_or(|error| error.kind != Kind::Internal));
    }
}

#[test]
fn formulas_that_were_never_calculated_are_not_zeros() {
    let file = |result: Option<&str>| {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet().write_row(0, 0, ["date", "units", "revenue"]).unwrap();
        for (row, day) in (1..).zip(days(40)) {
            let formula = rust_xlsxwriter::Formula::new(format!("=B{}*2", row + 1));
            let formula = result.map_or(formula.clone(), |result| formula.set_result(result));
            sheet
                .write(row, 0, day.to_string())
                .unwrap()
                .write(row, 1, amount(row as usize - 1))
                .unwrap()
                .write(row, 2, formula)
                .unwrap();
        }
        sheet.write(41, 0, "Total").unwrap().write_formula(41, 1, "=SUM(B2:B41)").unwrap();
        workbook.save_to_buffer().unwrap()
    };
    for query in ["", "value=revenue", "value=units&covariates=revenue"] {
        refused(file(None), query, &["revenue", "never calculated"]);
    }
    assert_clean(file(None), "value=units");
    assert_eq!(read(file(Some("7")), "value=revenue").tracks[0].values, [7.0; 40]);
}
