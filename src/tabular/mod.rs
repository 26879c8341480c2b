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

pub use model::{TableModel, TablePrediction, TableSummary, TableWeights};
pub use options::TableOptions;
pub use plan::TablePlan;
pub use table::{ColumnCells, DataTable, TableColumn};
pub use target::TableTask;

pub use self::{
    ColumnCells as Cells, DataTable as Table, TableColumn as Column, TableModel as Model, TablePlan as Plan,
    TablePrediction as Prediction, TableSummary as Summary, TableWeights as Weights,
};
