//! Zip archives: workbooks, and files that were only packed.

use std::io::Cursor;

use bytes::Bytes;
use zip::ZipArchive;
use zip::result::ZipError;

use super::body::inflate_with;
use super::other_files::not_a_table;
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::messages::{listed, malformed, quoted};

pub(super) const MAGIC: &[u8] = b"PK\x03\x04";

const MOST_CHOICES: usize = 50;

pub(super) enum Archived {
    Xlsx,
    /// Its `content.xml`.
    Ods(Bytes),
    File(Bytes),
}

/// `entry` names one of several files.
pub(super) fn open(bytes: &[u8], entry: Option<&str>, allowance: Allowance) -> Result<Archived> {
    // The list of entries is held whole.
    allowance.check_memory(2 * bytes.len())?;
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let names = (0..archive.len())
        .map(|at| archive.by_index_raw(at).map(|file| String::from_utf8_lossy(file.name_raw()).into_owned()));
    let names: Vec<String> = names.collect::<Result<_, _>>().map_err(unreadable)?;
    let find = |wanted: &str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
    let mut inflate =
        |at: usize| inflate_with(bytes.len(), allowance, |read| read(&mut archive.by_index(at).map_err(unreadable)?));
    if find("xl/workbook.bin").is_some() {
        return Err(not_a_table("a binary workbook (.xlsb)"));
    } else if find("word/document.xml").or(find("ppt/presentation.xml")).is_some() {
        return Err(not_a_table("a letter, a report or slides"));
    } else if find("_rels/.rels").or(find("xl/workbook.xml")).is_some() {
        return Ok(Archived::Xlsx);
    } else if let Some((kind, content)) = find("mimetype").zip(find("content.xml")) {
        if !inflate(kind)?.starts_with(b"application/vnd.oasis.opendocument.spreadsheet") {
            return Err(not_a_table("a letter, a report or slides"));
        }
        return inflate(content).map(Archived::Ods);
    }

    // Folders, and what macOS adds to an archive.
    let is_file =
        |name: &&String| !name.ends_with('/') && !name.rsplit('/').next().is_some_and(|last| last.starts_with('.'));
    let files: Vec<&String> = names.iter().filter(is_file).take(MOST_CHOICES).collect();
    let refusal = |code, cause: String| {
        let detail = format!("{cause}; set `entry` to one of {}", listed(&files));
        Error::invalid(code, detail).with_choice("entry", files.iter().copied())
    };
    let name = match (entry, &files[..]) {
        (_, []) => return Err(Error::invalid("no_data", "the zip archive holds no file")),
        (Some(name), _) => name,
        (None, [name]) => name,
        (None, _) => return Err(refusal("ambiguous_entry", "the zip archive holds several files".to_owned())),
    };
    let at = names.iter().position(|other| other == name).or(find(name));
    inflate(at.ok_or_else(|| refusal("unknown_entry", format!("the zip archive has no file {}", quoted(name))))?)
        .map(Archived::File)
}

fn unreadable(error: ZipError) -> Error {
    malformed(format!("the zip archive cannot be read: {error}"))
}
