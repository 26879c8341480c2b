//! Rows as JSON, CSV or a table, a chunk at a time.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use super::cells::{Cell, ReplyColumn, RowSource};
use crate::error::{Error, Result};

const CHUNK_BYTES: usize = 64 << 10;

/// How one format spells rows.
pub(super) trait Syntax: Send + 'static {
    /// Between two rows.
    const SEPARATOR: &[u8] = b"";
    const ROW_END: &[u8] = b"\n";

    fn cell(&self, column: usize, cell: Cell, out: &mut Vec<u8>);
}

/// `head`, the rows, then `tail`.
pub(super) fn chunks<S: Syntax>(
    syntax: S,
    head: Vec<u8>,
    mut rows: impl RowSource,
    tail: &'static [u8],
) -> impl Iterator<Item = Vec<u8>> + Send {
    const ROW_BYTES: usize = 256;
    let capacity = (rows.row_count() * ROW_BYTES).min(CHUNK_BYTES) + ROW_BYTES;
    let mut separator: &[u8] = b"";
    let mut next = Some(head);
    std::iter::from_fn(move || {
        let mut out = next.take()?;
        out.reserve(capacity);
        while out.len() < CHUNK_BYTES {
            let mut column = 0;
            let more = rows.next_row(|cell| {
                if column == 0 {
                    out.extend_from_slice(separator);
                }
                syntax.cell(column, cell, &mut out);
                column += 1;
            });
            if !more {
                out.extend_from_slice(tail);
                return Some(out);
            }
            out.extend_from_slice(S::ROW_END);
            separator = S::SEPARATOR;
        }
        next = Some(Vec::new());
        Some(out)
    })
}

/// The rows as a JSON array, a chunk at a time.
pub(super) fn json_array(rows: impl RowSource) -> impl Iterator<Item = Vec<u8>> + Send {
    chunks(Json::new(&rows.columns()), b"[".into(), rows, b"]\n")
}

/// The fields of a JSON object, and then the name of a last one. The caller streams its value and closes the object.
pub(crate) fn open_object(fields: &impl Serialize, last: &str) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut out, LeaveOpen { depth: 0, last });
    fields.serialize(&mut serializer).map_err(Error::internal)?;
    Ok(out)
}

struct LeaveOpen<'a> {
    depth: usize,
    last: &'a str,
}

impl Formatter for LeaveOpen<'_> {
    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        if self.depth == 0 { write!(out, ",\"{}\":", self.last) } else { out.write_all(b"}") }
    }
}

#[inline]
fn put(out: &mut Vec<u8>, text: &str) {
    out.extend_from_slice(text.as_bytes());
}

pub(super) struct Json {
    /// What precedes each cell: `{"index":`, `,"timestamp":`, …
    labels: Vec<String>,
}

impl Json {
    pub(crate) fn new(columns: &[ReplyColumn]) -> Self {
        let label =
            |(column, name)| format!("{}{}:", if column == 0 { '{' } else { ',' }, serde_json::Value::from(name));
        Self { labels: columns.iter().map(|column| column.name.as_str()).enumerate().map(label).collect() }
    }
}

impl Syntax for Json {
    const SEPARATOR: &[u8] = b",";
    const ROW_END: &[u8] = b"}";

    #[inline]
    fn cell(&self, column: usize, cell: Cell, out: &mut Vec<u8>) {
        put(out, &self.labels[column]);
        match cell {
            Cell::Text(text) => serde_json::to_writer(out, text).expect("a vector takes any string"),
            Cell::Count(count) => put(out, itoa::Buffer::new().format(count)),
            Cell::Number(number) if number.is_finite() => put(out, zmij::Buffer::new().format_finite(number)),
            Cell::Number(_) | Cell::Stamp(_, "") => put(out, "null"),
            Cell::Flag(flag) => put(out, if flag { "true" } else { "false" }),
            Cell::Words(words) => serde_json::to_writer(out, words).expect("a vector takes any string"),
            Cell::Stamp(_, stamp) => {
                out.push(b'"');
                put(out, stamp);
                out.push(b'"');
            }
        }
    }
}

pub(super) struct Csv;

impl Syntax for Csv {
    #[inline]
    fn cell(&self, column: usize, cell: Cell, out: &mut Vec<u8>) {
        if column > 0 {
            out.push(b',');
        }
        match cell {
            Cell::Text(text) => put(out, &spreadsheet_text(text)),
            Cell::Count(count) => put(out, itoa::Buffer::new().format(count)),
            Cell::Stamp(_, stamp) => put(out, stamp),
            Cell::Number(number) if number.is_finite() => put(out, zmij::Buffer::new().format_finite(number)),
            Cell::Number(_) => {}
            Cell::Flag(flag) => put(out, if flag { "true" } else { "false" }),
            Cell::Words(words) => put(out, &words.join(" ")),
        }
    }
}

/// A CSV field that no spreadsheet runs as a formula or splits, whichever separator its locale expects.
pub(super) fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_negative_number = || text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_negative_number();
    if is_formula || text.bytes().any(|byte| matches!(byte, b',' | b';' | b'"' | b'\t' | b'\r' | b'\n')) {
        format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\"")).into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_becomes_a_formula_and_ordinary_keys_are_untouched() {
        for plain in ["00042", "north/tea", "-5", "-1.5", "Zürich"] {
            assert_eq!(spreadsheet_text(plain), plain);
        }
        for formula in ["=1+1", "+44", "-1+2", "@A1", " =1", "\t=1", "＝1"] {
            assert_eq!(spreadsheet_text(formula), format!("\"'{formula}\""));
        }
        assert_eq!(spreadsheet_text("a;=1"), "\"a;=1\"");
        assert_eq!(spreadsheet_text("12\" pipe"), "\"12\"\" pipe\"");
    }
}
