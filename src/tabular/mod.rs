//! Networks on a table: classification and regression, each beside a second method.

mod evidence;
mod features;
mod linear;
mod model;
mod plan;
mod scores;
mod table;
mod target;
#[cfg(test)]
mod tests;

pub use model::{Model, Prediction, Summary, Weights};
pub use plan::Plan;
pub use table::{Cells, Column, Table};
