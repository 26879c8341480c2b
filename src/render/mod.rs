//! Rows as JSON, CSV, a workbook, Parquet, a table or a chart, for the routes and the command line.

mod cells;
mod envelope;
mod parquet;
mod reply;
mod sheet;
mod svg;
mod table;
mod text;
mod view;
mod workbook;

pub(crate) use envelope::{
    AnomaliesReply, BacktestReply, Envelope, ForecastReply, ForecastRow, ModelVersion, OneCallReply, Outlook,
};
pub(crate) use reply::{Content, Reply, ReplyHead};
pub(crate) use sheet::Sheet;
pub(crate) use table::printable;
pub(crate) use text::open_object;
pub(crate) use view::{ForecastViewOptions, ReplyFormat, View, ViewOptions};
