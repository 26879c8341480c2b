//! What must hold of any input to the reader, for the targets in `fuzz/`.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::options::RemovalOptions;
use super::read::{read_future, read_patch, read_series, read_table, remove_points};
use super::source::Body;
use crate::limits::Limits;
use crate::options::Options;
use crate::series::Series;

const LIMITS: Limits = Limits {
    max_points: 20_000,
    max_keys: 100,
    max_body_bytes: 1 << 20,
    max_memory_bytes: 256 << 20,
    ..Limits::DEFAULT
};

/// Reads a query's line, a body, and after a form feed another body to append.
pub fn request(input: &[u8]) {
    let Some(at) = input.iter().position(|&byte| byte == b'\n') else { return };
    let mut bodies = input[at + 1..].splitn(2, |&byte| byte == b'\x0c');
    read(&String::from_utf8_lossy(&input[..at]), bodies.next().unwrap_or_default(), bodies.next());
}

/// Reads a query's line, and then a workbook's parts with form feeds between them. They are packed here, since a
/// mutated archive would only fail its checksums; input that is an archive already is read as it is.
pub fn workbook(input: &[u8]) {
    const PARTS: [&str; 6] = [
        "xl/worksheets/sheet1.xml",
        "xl/sharedStrings.xml",
        "xl/styles.xml",
        "xl/workbook.xml",
        "xl/_rels/workbook.xml.rels",
        "_rels/.rels",
    ];
    if input.starts_with(b"PK") {
        return read("", input, None);
    }
    let Some(at) = input.iter().position(|&byte| byte == b'\n') else { return };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let parts = match &input[at + 1..] {
        content if content.starts_with(b"<office:") => {
            vec![("mimetype", &b"application/vnd.oasis.opendocument.spreadsheet"[..]), ("content.xml", content)]
        }
        parts => PARTS.into_iter().zip(parts.split(|&byte| byte == b'\x0c')).collect(),
    };
    for (name, part) in parts {
        archive.start_file(name, stored).expect("each name is new");
        archive.write_all(part).expect("a vector takes any bytes");
    }
    let file = archive.finish().expect("a vector takes any bytes").into_inner();
    read(&String::from_utf8_lossy(&input[..at]), &file, Some(&file));
}

/// Reads an upload, and then `rest` as a scenario and as an append.
pub fn read(query: &str, upload: &[u8], rest: Option<&[u8]>) {
    let Ok(options) = Options::from_query(query) else { return };
    let body = |bytes: &[u8]| Body { bytes: bytes.to_vec().into() };
    let Ok(mut series) = read_series(&body(upload), &mut options.clone(), &LIMITS) else {
        return drop(read_table(&body(upload), &mut options.clone(), &LIMITS));
    };
    check(&series);
    let Some(rest) = rest.map(body) else { return };
    drop(read_future(&rest, &mut Options::default(), &series, &LIMITS));
    if let Ok(patch) = read_patch(&rest, &mut Options::default(), &series, &LIMITS) {
        series.apply(&patch);
        check(&series);
    }
    let to = Some(series.summary().start.unwrap_or_else(|| "1".to_owned()));
    if remove_points(&mut series, &RemovalOptions { to, ..RemovalOptions::default() }).is_ok() {
        check(&series);
    }
}

fn check(series: &Series) {
    let summary = series.summary();
    let values = || series.tracks.iter().flat_map(|track| &track.values);
    assert!(summary.points as usize <= LIMITS.max_points && series.tracks.len() <= LIMITS.max_keys);
    assert_eq!(summary.missing as usize, values().filter(|value| value.is_nan()).count());
    assert!(values().all(|value| !value.is_infinite()));
    for (at, track) in series.tracks.iter().enumerate() {
        assert_eq!((series.find(&track.key), track.labels.len()), (Some(at), series.by.len()));
        assert!(track.values.last().map_or(track.error.is_some(), |last| !last.is_nan()));
        assert_eq!(track.covariates.len(), series.covariates.len());
        assert!(track.covariates.iter().all(|column| column.len() >= track.values.len()));
        series.calendar.stamp(track.end());
        series.calendar.local_step(track.end());
    }
}
