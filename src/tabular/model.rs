//! A trained network for a table, and what it tells.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Table;
use super::evidence::Evidence;
use super::features::{Feature, Input, ROWS_AT_ONCE, Readings, Scaling};
use super::linear::Equation;
use super::scores::Scores;
use super::target::{Target, Task, decide};
use crate::error::{Error, Result, Warning};
use crate::limits::Limits;
use crate::network::{Ensemble, NetworkWeights, Report};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub(super) target_name: String,
    pub(super) target: Target,
    pub(super) features: Vec<Feature>,
    pub(super) ensemble: Ensemble,
    pub(super) training: Report,
    pub(super) evaluation: Evaluation,
    pub(super) warnings: Vec<Warning>,
}

/// How the network does beside a second method: on the held-out rows, or with none of those on the training rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = TableReport)]
pub struct Evaluation {
    pub training_rows: usize,
    pub held_out_rows: usize,
    pub scores: Scores,
    pub second_method: Option<SecondMethod>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SecondMethod {
    pub method: Method,
    pub scores: Scores,
    /// For linear regression: one, or one for each class.
    pub equations: Option<Vec<Equation>>,
    pub evidence: Option<Evidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SecondMethodName)]
pub enum Method {
    LinearRegression,
    WeightsOfEvidence,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = TableSummary)]
pub struct Summary {
    pub target: String,
    pub task: Task,
    pub classes: Option<Vec<String>>,
    pub features: Vec<String>,
    #[serde(flatten)]
    pub training: Report,
    pub report: Evaluation,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Prediction {
    /// A number, or the likeliest class as the target column gave it.
    pub value: Value,
    /// By class. They sum to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<BTreeMap<String, f64>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub warnings: Vec<Warning>,
}

/// All that a prediction is computed from: the mean of the networks' outputs on `inputs`.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = TableWeights)]
pub struct Weights {
    pub inputs: Vec<Input>,
    pub networks: Vec<NetworkWeights>,
    /// For a number: the value is `center + scale * output`.
    pub output: Option<Scaling>,
    /// The class of each output. The scores are the outputs, raised to 0 if negative, over their sum.
    pub classes: Option<Vec<String>>,
}

impl Model {
    pub fn summary(&self) -> Summary {
        let classes = self.target.class_names().map(<[String]>::to_vec);
        Summary {
            target: self.target_name.clone(),
            task: if classes.is_some() { Task::Classify } else { Task::Regress },
            classes,
            features: self.features.iter().map(|feature| feature.name.clone()).collect(),
            training: self.training.clone(),
            report: self.evaluation.clone(),
            warnings: self.warnings.clone(),
        }
    }

    pub fn weights(&self) -> Weights {
        Weights {
            inputs: self.features.iter().flat_map(Feature::inputs).collect(),
            networks: self.ensemble.export(),
            output: if let Target::Number(scaling) = self.target { Some(scaling) } else { None },
            classes: self.target.class_names().map(<[String]>::to_vec),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        // A name or two, and a coefficient of the second method, for each input and output.
        const BYTES_OF_DESCRIPTION: usize = 128;
        let shape = self.ensemble.shape();
        self.ensemble.heap_bytes() + (shape.inputs + shape.outputs) * (shape.outputs + 1) * BYTES_OF_DESCRIPTION
    }

    /// Columns that are not features are ignored.
    pub fn predict(&self, table: &Table, limits: &Limits) -> Result<Vec<Prediction>> {
        let most = limits.max_reply_rows / self.target.outputs();
        if table.rows() > most {
            let detail = format!(
                "{} rows were sent, and this network predicts {most} in one reply; send them in parts",
                table.rows()
            );
            return Err(Error::invalid("reply_too_large", detail));
        }
        let readings = Readings::new(&self.features, table)?;
        let rows: Vec<_> = (0..table.rows()).collect();
        let mut predictions = Vec::with_capacity(rows.len());
        for rows in rows.chunks(ROWS_AT_ONCE) {
            let outputs = self.ensemble.predict(readings.encode(rows).view());
            for (&row, outputs) in rows.iter().zip(outputs.columns()) {
                if outputs.iter().any(|output| !output.is_finite()) {
                    let detail =
                        format!("data row {} lies so far from the training rows that the network overflows", row + 1);
                    return Err(Error::invalid("out_of_range", detail));
                }
                let (value, scores) = match &self.target {
                    Target::Number(scaling) => (scaling.undo(outputs[0].into()).into(), None),
                    Target::Classes { names, numeric } => {
                        let (class, scores) = decide(outputs.iter().copied());
                        let number = names[class].parse().ok().filter(|_| *numeric).map(Value::Number);
                        (
                            number.unwrap_or_else(|| names[class].as_str().into()),
                            Some(names.iter().cloned().zip(scores).collect()),
                        )
                    }
                };
                predictions.push(Prediction { value, scores, warnings: readings.surprises(row) });
            }
        }
        Ok(predictions)
    }
}
