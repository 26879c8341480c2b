//! Bytes to a table, and a table to a series.
//!
//! A body goes one way: `source` opens its container into a `table`, `roles` finds the data among titles and totals and
//! says what each column is, `columns` and `time` read the `cells`, and `build` cleans the rows and writes them. Whatever
//! could be read in two ways is refused, with the option that settles it.

mod build;
mod cells;
mod columns;
mod messages;
mod options;
mod read;
mod roles;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod time;

pub use self::options::{
    AppendOptions, FileOptions, MissingOptions, ReadOptions, RemovalOptions, RowOptions, SeriesOptions,
};
pub use self::read::{read, read_future, read_options, read_patch, read_series, read_table, remove_points};
pub use self::source::{Body, inflate};
