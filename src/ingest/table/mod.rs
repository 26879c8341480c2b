//! Cells as text, column by column, whatever container they came from.

mod builder;
mod column;
mod text_table;

pub(crate) use self::builder::TableBuilder;
pub(crate) use self::column::TextColumn;
pub(crate) use self::text_table::{HEAD_ROWS, TextTable};
