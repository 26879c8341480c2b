//! Rows as JSON, CSV, a workbook, Parquet, a table or a chart, for the routes and the command line.

mod cells;
mod envelope;
mod key_sheet;
mod parquet;
mod reply;
mod sheet;
mod svg;
mod table;
mod text;
mod view;
mod workbook;

pub(crate) use envelope::{
    AnomaliesReply, BacktestReply, Envelope, ForecastReply, ForecastRow, KeyListing, KeysReply, ModelVersion,
    NestedBacktest, OneCallReply, Outlook, ScorecardReply,
};
pub(crate) use key_sheet::{KeyListOptions, KeysQuery};
pub(crate) use reply::{Content, Reply, ReplyHead};
pub(crate) use sheet::Sheet;
pub(crate) use table::printable;
pub(crate) use text::open_object;
pub(crate) use view::{ForecastViewOptions, ReplyFormat, ScorecardQuery, View, ViewOptions};
