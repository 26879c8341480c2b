//! Where in a table the data is, and what each column holds.

mod assign;
mod candidates;
pub(crate) mod header;
pub(crate) mod report;
mod time_column;
pub(crate) mod wide_headers;

pub(crate) use self::assign::{COLUMN_KEY, Roles};
