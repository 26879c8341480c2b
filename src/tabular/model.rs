//! A trained network for a table, and what it tells.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::evidence::WeightsOfEvidence;
use super::features::{Feature, FeatureValues, ROWS_AT_ONCE, TableInput};
use super::linear::LinearEquation;
use super::scores::TableScores;
use super::table::DataTable;
use super::target::{TableTask, TargetEncoding, decide};
use crate::error::{Error, Result, Warning};
use crate::limits::{Limits, Need};
use crate::network::{ColumnScaling, Ensemble, NetworkWeights, TrainingReport};
use crate::progress::Task;

/// A network trained on a table.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TableModel {
    pub(crate) target_name: String,
    pub(crate) target: TargetEncoding,
    pub(crate) features: Vec<Feature>,
    pub(crate) ensemble: Ensemble,
}

/// How the network does beside a second method: on the held-out rows, or with none of those on the training rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct TableReport {
    pub training_rows: usize,
    pub held_out_rows: usize,
    pub scores: TableScores,
    pub second_method: Option<SecondMethod>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct SecondMethod {
    pub method: SecondMethodName,
    pub scores: TableScores,
    /// For linear regression: one, or one for each class.
    pub equations: Option<Vec<LinearEquation>>,
    pub evidence: Option<WeightsOfEvidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum SecondMethodName {
    LinearRegression,
    WeightsOfEvidence,
}

/// What a network on a table says about itself.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct TableSummary {
    /// The column that it predicts.
    pub target: String,
    /// Whether it gives classes or numbers.
    pub task: TableTask,
    /// Null for a number.
    pub classes: Option<Vec<String>>,
    /// The columns that it reads.
    pub features: Vec<String>,
    /// How its training went.
    #[serde(flatten)]
    pub training: TrainingReport,
    /// How well it does.
    pub report: TableReport,
    /// What to know about the training.
    pub warnings: Vec<Warning>,
}

/// What a network gives for one row.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(as = Prediction))]
pub(crate) struct TablePrediction {
    /// A number, or the likeliest class as the target column gave it.
    pub value: Value,
    /// By class. They sum to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<BTreeMap<String, f64>>,
    /// Cells that training never saw the like of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "server", schema(required = false))]
    pub warnings: Vec<Warning>,
}

/// All that a prediction is computed from: the mean of the networks' outputs on `inputs`.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct TableWeights {
    /// In the order that the networks read them.
    pub inputs: Vec<TableInput>,
    /// Their outputs are averaged.
    pub networks: Vec<NetworkWeights>,
    /// For a number: the value is `center + scale * output`.
    pub output: Option<ColumnScaling>,
    /// The class of each output. The scores are the outputs, raised to 0 if negative, over their sum.
    pub classes: Option<Vec<String>>,
}

impl TableModel {
    pub(super) fn summary(
        &self,
        training: TrainingReport,
        report: TableReport,
        warnings: Vec<Warning>,
    ) -> TableSummary {
        let classes = self.target.class_names().map(<[String]>::to_vec);
        TableSummary {
            target: self.target_name.clone(),
            task: if classes.is_some() { TableTask::Classify } else { TableTask::Regress },
            classes,
            features: self.features.iter().map(|feature| feature.name.clone()).collect(),
            training,
            report,
            warnings,
        }
    }

    /// All that its predictions are computed from.
    pub(crate) fn weights(&self) -> TableWeights {
        TableWeights {
            inputs: self.features.iter().flat_map(Feature::inputs).collect(),
            networks: self.ensemble.export(),
            output: if let TargetEncoding::Number(scaling) = self.target { Some(scaling) } else { None },
            classes: self.target.class_names().map(<[String]>::to_vec),
        }
    }

    /// Roughly the memory that it takes.
    pub(crate) fn heap_bytes(&self) -> usize {
        // A name or two for each input and output.
        const BYTES_OF_DESCRIPTION: usize = 128;
        let shape = self.ensemble.shape();
        self.ensemble.heap_bytes() + (shape.inputs + shape.outputs) * BYTES_OF_DESCRIPTION
    }

    /// What [`Self::predict`] takes, if its predictions have no warnings and are written as JSON.
    pub(crate) fn prediction_need(&self, rows: usize) -> Need {
        let scores: usize = self.target.class_names().into_iter().flatten().map(|name| name.len() + 30).sum();
        let seconds = rows as f64 * (self.heap_bytes() as f64 * 5e-11 + (100 + scores) as f64 * 3e-9);
        Need::new(seconds, rows as f64 * (80 + 2 * scores + 8 * self.features.len()) as f64)
    }

    /// Gives `take` each row's number and prediction. Columns that are not features are ignored.
    pub(crate) fn predict(
        &self,
        table: &DataTable,
        limits: &Limits,
        task: Task,
        mut take: impl FnMut(usize, TablePrediction) -> Result<()>,
    ) -> Result<()> {
        let most = limits.max_reply_rows / self.target.outputs();
        if table.rows() > most {
            let detail = format!(
                "{} rows were sent, and this network predicts {most} in one reply; send them in parts",
                table.rows()
            );
            return Err(Error::invalid("reply_too_large", detail));
        }
        let readings = FeatureValues::new(&self.features, table)?;
        for first in (0..table.rows()).step_by(ROWS_AT_ONCE) {
            task.check()?;
            let rows: Vec<_> = (first..table.rows()).take(ROWS_AT_ONCE).collect();
            let outputs = self.ensemble.predict(readings.encode(&rows).view());
            for (&row, outputs) in rows.iter().zip(outputs.columns()) {
                if outputs.iter().any(|output| !output.is_finite()) {
                    let detail =
                        format!("data row {} lies so far from the training rows that the network overflows", row + 1);
                    return Err(Error::invalid("out_of_range", detail));
                }
                let (value, scores) = match &self.target {
                    TargetEncoding::Number(scaling) => (scaling.undo(outputs[0].into()).into(), None),
                    TargetEncoding::Classes { names, numeric } => {
                        let (class, scores) = decide(outputs.iter().copied());
                        let number = names[class].parse().ok().filter(|_| *numeric).map(Value::Number);
                        (
                            number.unwrap_or_else(|| names[class].as_str().into()),
                            Some(names.iter().cloned().zip(scores).collect()),
                        )
                    }
                };
                take(row, TablePrediction { value, scores, warnings: readings.surprises(row) })?;
            }
        }
        Ok(())
    }
}
