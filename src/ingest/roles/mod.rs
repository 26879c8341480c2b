//! Where in a table the data is, and what each column holds.

mod assign;
mod candidates;
mod date_parts;
pub(crate) mod header;
mod outline;
pub(crate) mod report;
pub(crate) mod tables;
mod time_column;
pub(crate) mod wide_headers;

pub(crate) use self::assign::{COLUMN_KEY, Roles};
