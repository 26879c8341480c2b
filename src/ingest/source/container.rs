//! Tells the format from the bytes, since clients seldom name it rightly.

use std::borrow::Cow;

use bytes::Bytes;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::archive::{self, Archived};
use super::body::{BodyContent, Purpose, inflate};
use super::columnar::{ipc, parquet};
use super::{delimited, json, other_files, sheets};
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::options::FileOptions;
use crate::options::Options;

const SAMPLE_BYTES: usize = 1 << 16;
const OLD_OFFICE: &[u8] = b"\xD0\xCF\x11\xE0";

/// Moves the fields of a JSON object that are not data into `options`.
pub(crate) fn read(
    bytes: &Bytes,
    file: &FileOptions,
    purpose: Purpose,
    options: &mut Options,
    limits: Allowance,
) -> Result<BodyContent> {
    let open = |bytes: &Bytes, entry| {
        bytes.starts_with(archive::MAGIC).then(|| archive::open(bytes, entry, limits)).transpose()
    };
    let (bytes, archived, limits) = match open(bytes, file.entry.as_deref())? {
        Some(Archived::File(packed)) => {
            let bytes = inflate(packed, limits)?;
            let (archived, limits) = (open(&bytes, None)?, limits.holding(bytes.len()));
            (bytes, archived, limits)
        }
        _ if file.entry.is_some() => return Err(not_for("entry", "a zip archive of files")),
        archived => (bytes.clone(), archived, limits),
    };
    let sheet = file.sheet.as_deref();
    let is_parquet =
        bytes.starts_with(parquet::MAGIC) && (bytes.ends_with(parquet::MAGIC) || bytes.get(4) == Some(&0x15));
    let table = match archived {
        Some(Archived::File(_)) => return Err(other_files::not_a_table("a zip archive inside another")),
        Some(Archived::Xlsx) => sheets::read_xlsx(&bytes, sheet, limits)?,
        Some(Archived::Ods(content)) => sheets::read_ods(&content, sheet, limits.holding(2 * content.len()))?,
        None if bytes.starts_with(OLD_OFFICE) => sheets::read_xls(&bytes, sheet, limits)?,
        None if sheet.is_some() => return Err(not_for("sheet", "a workbook")),
        None if is_parquet => parquet::read(&bytes, limits)?,
        None if bytes.starts_with(ipc::STREAM_MAGIC)
            || bytes.starts_with(ipc::FILE_MAGIC) && bytes.get(6) == Some(&0) =>
        {
            ipc::read(&bytes, limits)?
        }
        None => return read_text(&bytes, file, purpose, options, limits),
    };
    Ok(BodyContent::Table(Box::new(table)))
}

fn read_text(
    bytes: &[u8],
    file: &FileOptions,
    purpose: Purpose,
    options: &mut Options,
    limits: Allowance,
) -> Result<BodyContent> {
    other_files::check_bytes(bytes)?;
    let (text, encoding) = decode(bytes, file.encoding);
    let start = text.trim_start();
    if start.is_empty() {
        return Ok(BodyContent::Nothing);
    } else if is_json(start) {
        return json::read(start, file.json_path.as_deref(), purpose, options, limits);
    } else if file.json_path.is_some() {
        return Err(not_for("json_path", "JSON"));
    }
    other_files::check_text(start)?;
    let mut table = delimited::read(&text, file, purpose, limits)?;
    table.reading.encoding = Some(encoding.name().to_owned());
    Ok(BodyContent::Table(Box::new(table)))
}

fn not_for(option: &str, kind: &str) -> Error {
    Error::invalid("invalid_option", format!("`{option}` is given, but the body is not {kind}"))
}

/// A header such as `[Date],[Sales]` also starts with a bracket.
fn is_json(text: &str) -> bool {
    let list = |rest: &str| {
        !rest.starts_with(char::is_alphabetic) || ["null", "NaN"].iter().any(|word| rest.starts_with(word))
    };
    text.starts_with('{') || text.strip_prefix('[').is_some_and(list)
}

/// The library goes by language, so its sample is the words. A column of `£120` would outweigh them.
fn decode<'a>(bytes: &'a [u8], given: Option<&'static Encoding>) -> (Cow<'a, str>, &'static Encoding) {
    let guess = || {
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r' | b'\t' | b' ' | b';' | b',' | b'"' | b'(' | b')');
        let is_amount = |word: &[u8]| word.iter().all(|byte| matches!(byte, b'!'..=b'@' | 0x80 | 0xA0 | 0xA3 | 0xA5));
        let start = bytes[..Encoding::ascii_valid_up_to(bytes)].iter().rposition(is_break).unwrap_or(0);
        let sample = &bytes[start..bytes.len().min(start + SAMPLE_BYTES)];
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        sample
            .split_inclusive(is_break)
            .filter(|word| !is_amount(word.trim_ascii_end()))
            .for_each(|word| _ = detector.feed(word, false));
        let may_be_utf8 = str::from_utf8(sample).err().is_none_or(|error| error.error_len().is_none());
        detector.guess(None, if may_be_utf8 { Utf8Detection::Allow } else { Utf8Detection::Deny })
    };
    let (text, encoding, _) = given.unwrap_or_else(guess).decode(bytes);
    (text, encoding)
}
