//! Tells the format from the bytes, since clients seldom name it rightly.

use std::borrow::Cow;

use bytes::Bytes;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::body::{BodyContent, Purpose};
use super::columnar::{ipc, parquet};
use super::{delimited, json, workbook};
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::options::FileOptions;
use crate::options::Options;

const DETECTION_BYTES: usize = 1 << 16;

/// Moves the fields of a JSON object that are not data into `options`.
pub(crate) fn read(
    bytes: &Bytes,
    file: &FileOptions,
    purpose: Purpose,
    options: &mut Options,
    limits: Allowance,
) -> Result<BodyContent> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Ok(BodyContent::Table(Box::new(workbook::read(bytes, file.sheet.as_deref(), limits)?)));
    }
    if bytes.starts_with(&[0xD0, 0xCF, 0x11, 0xE0]) {
        return Err(unsupported("this is an old .xls workbook, or one with a password; save it as plain .xlsx or CSV"));
    }
    if file.sheet.is_some() {
        return Err(Error::invalid("invalid_option", "`sheet` is given, but the body is not an .xlsx workbook"));
    }
    if bytes.starts_with(parquet::MAGIC) && (bytes.ends_with(parquet::MAGIC) || bytes.get(4) == Some(&0x15)) {
        return Ok(BodyContent::Table(Box::new(parquet::read(bytes, limits)?)));
    }
    if bytes.starts_with(ipc::STREAM_MAGIC) || bytes.starts_with(ipc::FILE_MAGIC) && bytes.get(6) == Some(&0) {
        return Ok(BodyContent::Table(Box::new(ipc::read(bytes, limits)?)));
    }
    let (text, encoding) = decode(bytes, file.encoding);
    let start = text.trim_start();
    if start.is_empty() {
        return Ok(BodyContent::Nothing);
    }
    if is_json(start) {
        return json::read(start, purpose, options, limits);
    }
    if text.bytes().take(1024).filter(|byte| matches!(byte, 0..=8)).count() > 8 {
        return Err(unsupported("the body is not text, JSON or an .xlsx workbook; for UTF-16 text, set `encoding`"));
    }
    if start.starts_with('<') && ["<!", "<?", "<html", "<table"].iter().any(|tag| start.starts_with(tag)) {
        return Err(unsupported("the body is a web page or XML; send CSV, JSON or an .xlsx workbook"));
    }
    let mut table = delimited::read(&text, file, purpose, limits)?;
    table.reading.encoding = Some(encoding.name().to_owned());
    Ok(BodyContent::Table(Box::new(table)))
}

fn unsupported(detail: &str) -> Error {
    Error::invalid("unsupported_format", detail)
}

/// A header such as `[Date],[Sales]` also starts with a bracket.
fn is_json(text: &str) -> bool {
    let list = |rest: &str| {
        !rest.starts_with(char::is_alphabetic) || ["null", "NaN"].iter().any(|word| rest.starts_with(word))
    };
    text.starts_with('{') || text.strip_prefix('[').is_some_and(list)
}

fn decode<'a>(bytes: &'a [u8], given: Option<&'static Encoding>) -> (Cow<'a, str>, &'static Encoding) {
    let guess = || {
        let ascii = Encoding::ascii_valid_up_to(bytes);
        if ascii == bytes.len() {
            return UTF_8;
        }
        let end = bytes.len().min(ascii + DETECTION_BYTES);
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes[..end], end == bytes.len());
        detector.guess(None, Utf8Detection::Allow)
    };
    let (text, encoding, _) = given.unwrap_or_else(guess).decode(bytes);
    (text, encoding)
}
