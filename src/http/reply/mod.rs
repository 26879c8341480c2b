//! Rows as JSON, CSV, a table or a chart, for the routes and the command line.

mod envelope;
mod one_call;
mod sheet;
mod svg;
mod table;
mod text;
mod view;

use serde::Serialize;

pub use self::envelope::{AnomaliesReply, BacktestReply, ForecastReply, ForecastRow, OneCallReply, Outlook, Source};
pub use self::one_call::OneCall;
pub use self::sheet::Sheet;
pub use self::table::printable;
use self::text::{Csv, Json, chunks};
pub use self::view::{Format, View};
use crate::error::{Error, Result};

/// A reply whose rows are written as its chunks are asked for.
pub struct Reply {
    pub format: Format,
    /// Whether it is small enough to hold whole.
    pub is_small: bool,
    pub chunks: Box<dyn Iterator<Item = Vec<u8>> + Send>,
}

/// About half a megabyte of JSON.
const SMALL_CELLS: usize = 32_000;

impl Reply {
    /// `envelope` is what `format=json` says beside the rows; its last field must be the empty array that they fill.
    pub fn new(sheet: Sheet, view: &View, title: &str, envelope: &impl Serialize) -> Result<Self> {
        let columns = sheet.columns();
        let is_small = view.format == Format::Svg || sheet.row_count() * columns.len() <= SMALL_CELLS;
        let chunks: Box<dyn Iterator<Item = _> + Send> = match view.format {
            Format::Json => {
                let mut head = serde_json::to_vec(envelope).map_err(Error::internal)?;
                debug_assert!(head.ends_with(b"[]}"));
                head.truncate(head.len() - b"]}".len());
                Box::new(chunks(Json::new(&columns), head, sheet, b"]}\n"))
            }
            Format::Rows => Box::new(chunks(Json::new(&columns), b"[".into(), sheet, b"]\n")),
            Format::Csv => {
                let mark = if view.byte_order_mark { "\u{feff}" } else { "" };
                Box::new(chunks(Csv, format!("{mark}{}\n", columns.join(",")).into(), sheet, b""))
            }
            Format::Table => {
                let (table, heading) = table::Table::new(&sheet, &columns);
                Box::new(chunks(table, heading, sheet, b""))
            }
            Format::Svg => Box::new(std::iter::once(svg::chart(&sheet, title)?)),
        };
        Ok(Self { format: view.format, is_small, chunks })
    }
}
