//! Files that are sent by mistake, called by their names.

use crate::error::{Error, Result};

/// Where each mark stands, the mark, and what it starts.
const MARKS: [(usize, &[u8], &str); 15] = [
    (0, b"\x89PNG", "a picture"),
    (0, b"\xFF\xD8\xFF", "a picture"),
    (0, b"GIF8", "a picture"),
    (0, b"II*\0", "a picture"),
    (0, b"MM\0*", "a picture"),
    (8, b"WEBP", "a picture"),
    (0, b"<svg", "a picture"),
    (4, b"ftyp", "a picture or a film"),
    (0, b"%PDF-", "a PDF document"),
    (0, b"{\\rtf", "a letter or a report"),
    (0, b"SQLite format", "a database"),
    (0, b"7z\xBC\xAF", "a 7-Zip archive"),
    (0, b"Rar!\x1A", "a RAR archive"),
    (0, b"\xFD7zXZ", "compressed with xz"),
    (4, b"1AY&SY", "compressed with bzip2"),
];

pub(super) fn not_a_table(what: &str) -> Error {
    let detail = format!("the file is {what}; send a table of dates and numbers, as CSV, a workbook, Parquet or JSON");
    Error::invalid("unsupported_format", detail)
}

pub(super) fn check_bytes(bytes: &[u8]) -> Result<()> {
    let found = MARKS.iter().find(|(at, mark, _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(mark)));
    found.map_or(Ok(()), |(.., what)| Err(not_a_table(what)))
}

pub(super) fn check_text(text: &str) -> Result<()> {
    let head = &text.as_bytes()[..text.len().min(1024)];
    if 3 * head.iter().filter(|&&byte| byte == 0).count() > head.len() && text.contains("\n\0") {
        return Err(Error::invalid(
            "unsupported_format",
            "the text seems to be UTF-16; set `encoding` to utf-16le or utf-16be",
        ));
    } else if head.iter().filter(|byte| matches!(byte, 0..=8)).count() > 8 {
        return Err(not_a_table("not text, and of no kind that is known here"));
    } else if ["<!", "<?", "<html", "<table"].iter().any(|tag| text.starts_with(tag)) {
        return Err(not_a_table("a web page or XML"));
    }
    Ok(())
}
