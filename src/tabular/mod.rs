//! Networks on a table: classification and regression, each beside a second method.

pub(crate) mod evidence;
pub(crate) mod features;
pub(crate) mod linear;
pub(crate) mod model;
pub(crate) mod options;
pub(crate) mod plan;
pub(crate) mod scores;
pub(crate) mod table;
pub(crate) mod target;
#[cfg(test)]
mod tests;

pub(crate) use model::{TableModel, TablePrediction, TableSummary, TableWeights};
pub(crate) use options::TableOptions;
pub(crate) use plan::TablePlan;
pub(crate) use table::{ColumnCells, DataTable, TableColumn};
