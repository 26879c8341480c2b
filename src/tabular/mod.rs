//! Networks on a table: classification and regression, each beside a second method.

mod table;

pub use table::{Cells, Column, Table};
