//! A sheet in the format that was asked for: whole if it is small, and else written as it is read.

use bytes::Bytes;

use super::envelope::Envelope;
use super::sheet::Sheet;
use super::svg;
use super::table::AlignedText;
use super::text::{Csv, Json, chunks, open_object, spreadsheet_text};
use super::view::{ReplyFormat, View};
use crate::error::Result;

/// About half a megabyte of JSON.
const SMALL_CELLS: usize = 32_000;

pub(crate) type Chunks = Box<dyn Iterator<Item = Vec<u8>> + Send>;

pub(crate) struct Reply {
    pub head: ReplyHead,
    pub content: Content,
}

/// What every format tells, even those that have no place for warnings and errors.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ReplyHead {
    pub format: ReplyFormat,
    pub warnings: usize,
    pub failed_keys: usize,
}

pub(crate) enum Content {
    Whole(Bytes),
    /// Each chunk is made when it is asked for.
    Streamed(Chunks),
}

impl Reply {
    pub(crate) fn new<E: Envelope>(sheet: Sheet, view: &View, title: &str, envelope: &E) -> Result<Self> {
        let columns = sheet.columns();
        let is_small = view.format == ReplyFormat::Svg || sheet.row_count() * columns.len() <= SMALL_CELLS;
        let chunks: Chunks = match view.format {
            ReplyFormat::Json => {
                let mut head = open_object(envelope, E::ROWS)?;
                head.push(b'[');
                Box::new(chunks(Json::new(&columns), head, sheet, b"]}\n"))
            }
            ReplyFormat::Rows => Box::new(chunks(Json::new(&columns), b"[".into(), sheet, b"]\n")),
            ReplyFormat::Csv => {
                let mark = if view.byte_order_mark { "\u{feff}" } else { "" };
                let names: Vec<_> = columns.iter().map(|name| spreadsheet_text(name)).collect();
                Box::new(chunks(Csv, format!("{mark}{}\n", names.join(",")).into(), sheet, b""))
            }
            ReplyFormat::Table => {
                let (table, heading) = AlignedText::new(&sheet, &columns);
                Box::new(chunks(table, heading, sheet, b""))
            }
            ReplyFormat::Svg => Box::new(std::iter::once(svg::chart(&sheet, view, title)?)),
        };
        let (warnings, failed_keys) =
            envelope.outlook().map_or((0, 0), |outlook| (outlook.warnings.len(), outlook.errors.len()));
        let head = ReplyHead { format: view.format, warnings, failed_keys };
        Ok(Self { head, content: Content::new(chunks, is_small) })
    }
}

impl Content {
    pub(crate) fn new(chunks: Chunks, is_small: bool) -> Self {
        if is_small { Self::Whole(chunks.collect::<Vec<_>>().concat().into()) } else { Self::Streamed(chunks) }
    }
}
