//! JSON and JSON Lines. Nothing is built for a row or a cell but its text in the table.

mod document;
mod fields;
mod nested;
mod rows;

pub(super) use self::document::read;
pub(crate) use self::document::read_fields;
pub(crate) use self::rows::read_rows;
