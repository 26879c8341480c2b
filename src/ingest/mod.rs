//! Bytes to a table, and a table to a series.
//!
//! A body goes one way: `source` opens its container into a `table`, `roles` finds the data among titles and totals and
//! says what each column is, `columns` and `time` read the `cells`, and `build` cleans the rows and writes them. Whatever
//! could be read in two ways is refused, with the option that settles it.

mod allowance;
mod build;
mod cells;
mod columns;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod messages;
mod options;
mod read;
mod roles;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod time;

pub(crate) use self::options::{AppendOptions, RemovalOptions};
pub use self::options::{FileOptions, MissingOptions, ReadOptions, RowOptions, SeriesOptions};
pub use self::read::read;
pub(crate) use self::read::{read_future, read_options, read_patch, read_series, read_table, remove_points};
pub(crate) use self::source::{Body, METRIC_NAME, PromLine, PromReply, inflate};
