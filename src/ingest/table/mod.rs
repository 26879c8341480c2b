//! Cells, column by column, whatever container they came from.

mod builder;
mod column;
mod text_table;
mod typed;

pub(crate) use self::builder::{TableBuilder, trim};
pub(crate) use self::column::TextColumn;
pub(crate) use self::text_table::{HEAD_ROWS, TextTable};
pub(crate) use self::typed::{NULL, TypedValues, WholeMeaning};
