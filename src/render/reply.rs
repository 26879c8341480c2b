//! A sheet in the format that was asked for: whole if it is small, and else written as it is read.

use bytes::Bytes;

use super::cells::RowSource;
use super::envelope::Envelope;
use super::sheet::{Sheet, Walk};
use super::table::AlignedText;
use super::text::{Csv, Json, chunks, json_array, open_object, spreadsheet_text};
use super::view::{ReplyFormat, View};
use super::{parquet, svg, workbook};
use crate::error::{Error, Result};
use crate::progress::Task;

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
    pub(crate) fn new<E: Envelope>(sheet: Sheet, view: &View, title: &str, envelope: &E, task: Task) -> Result<Self> {
        if view.format != ReplyFormat::Svg {
            return Self::of_rows(Walk::new(sheet), view, envelope, task);
        }
        let content = Content::Whole(svg::chart(&sheet, view, title)?.into());
        Ok(Self { head: ReplyHead::new(view, envelope), content })
    }

    /// In any format but a chart.
    pub(crate) fn of_rows<E: Envelope>(
        mut rows: impl RowSource,
        view: &View,
        envelope: &E,
        task: Task,
    ) -> Result<Self> {
        let (columns, head) = (rows.columns(), ReplyHead::new(view, envelope));
        let is_small = rows.row_count() * columns.len() <= SMALL_CELLS;
        let chunks: Chunks = match view.format {
            ReplyFormat::Json => {
                let mut head = open_object(envelope, E::ROWS)?;
                head.push(b'[');
                Box::new(chunks(Json::new(&columns), head, rows, b"]}\n"))
            }
            ReplyFormat::Rows => Box::new(json_array(rows)),
            ReplyFormat::Csv => {
                let mark = if view.byte_order_mark { "\u{feff}" } else { "" };
                let names: Vec<_> = columns.iter().map(|column| spreadsheet_text(&column.name)).collect();
                Box::new(chunks(Csv, format!("{mark}{}\n", names.join(",")).into(), rows, b""))
            }
            ReplyFormat::Table => {
                let (table, heading) = AlignedText::new(&mut rows);
                Box::new(chunks(table, heading, rows, b""))
            }
            ReplyFormat::Parquet => {
                Box::new(parquet::chunks(rows, serde_json::to_string(envelope).map_err(Error::internal)?)?)
            }
            ReplyFormat::Xlsx => {
                let book = workbook::workbook(rows, envelope.warnings(), task)?;
                return Ok(Self { head, content: Content::Whole(book.into()) });
            }
            ReplyFormat::Svg => {
                return Err(Error::invalid("invalid_option", "these rows make no chart; choose another `format`"));
            }
        };
        Ok(Self { head, content: Content::new(chunks, is_small) })
    }
}

impl ReplyHead {
    fn new(view: &View, envelope: &impl Envelope) -> Self {
        Self { format: view.format, warnings: envelope.warnings().len(), failed_keys: envelope.failed_keys() }
    }
}

impl Content {
    pub(crate) fn new(chunks: Chunks, is_small: bool) -> Self {
        if is_small { Self::Whole(chunks.collect::<Vec<_>>().concat().into()) } else { Self::Streamed(chunks) }
    }
}
