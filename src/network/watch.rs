//! What every trainer does after an epoch: record the loss, report progress and decide whether to stop.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Network, Samples, Workspace};
use crate::error::Result;
use crate::progress::Share;

/// Why a training stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = StopReason)]
pub enum Stop {
    /// The loss reached `goal`.
    Goal,
    /// All the `epochs` were run.
    Epochs,
    /// The loss had not improved for `patience` epochs: on the validation rows, if there are any.
    Patience,
    /// No step lowers the loss by enough to matter.
    Converged,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Stopping {
    pub epochs: usize,
    /// Zero for none.
    pub goal: f32,
    pub patience: Option<usize>,
}

/// How one network's training went.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// On the training rows, for the weights that were kept.
    pub loss: f32,
    pub validation_loss: Option<f32>,
    pub epochs: usize,
    pub stop: Stop,
    /// The training loss after every `curve_step` epochs.
    pub curve: Vec<f32>,
    pub curve_step: usize,
}

const MOST_CURVE_POINTS: usize = 200;
/// A smaller relative fall is kept, but does not renew the patience.
const NOTABLE_FALL: f32 = 1e-4;

pub(super) struct Watch<'a> {
    pub share: Share<'a>,
    stopping: Stopping,
    validation: Option<Samples<'a>>,
    workspace: Workspace,
    outcome: Outcome,
    best_weights: Vec<f32>,
    best_score: f32,
    last_improved: usize,
}

impl<'a> Watch<'a> {
    pub fn new<'b: 'a>(stopping: Stopping, validation: Option<Samples<'b>>, share: Share<'a>) -> Self {
        let validation = validation.map(|rows| Samples::new(rows.inputs, rows.targets));
        let outcome = Outcome {
            loss: f32::MAX,
            validation_loss: None,
            epochs: 0,
            stop: Stop::Epochs,
            curve: Vec::new(),
            curve_step: 1,
        };
        let (workspace, best_weights) = Default::default();
        Self { share, stopping, validation, workspace, outcome, best_weights, best_score: f32::MAX, last_improved: 0 }
    }

    /// Takes the network and its training loss after an epoch, and says whether to stop. Without validation
    /// rows, epochs are compared by `cost`, which is what the trainer lowers.
    pub fn after_epoch(&mut self, network: &Network, loss: f32, cost: f32) -> Result<Option<Stop>> {
        self.share.check()?;
        self.record(loss);
        let Stopping { epochs, goal, patience } = self.stopping;
        let epoch = self.outcome.epochs;
        let validation_loss =
            self.validation.map(|rows| network.loss(rows, &mut self.workspace, self.share)).transpose()?;
        let score = validation_loss.unwrap_or(cost);
        let reached_goal = goal > 0.0 && loss <= goal;
        if score < self.best_score * (1.0 - NOTABLE_FALL) {
            self.last_improved = epoch;
        }
        // Without patience nothing is looked back on, and the latest weights stand.
        if score < self.best_score || reached_goal || patience.is_none() {
            (self.best_score, self.outcome.loss, self.outcome.validation_loss) = (score, loss, validation_loss);
            if patience.is_some() {
                self.best_weights.clone_from(&network.weights);
            }
        }
        Ok(if reached_goal {
            Some(Stop::Goal)
        } else if epoch >= epochs {
            Some(Stop::Epochs)
        } else {
            patience.filter(|patience| epoch - self.last_improved >= *patience).map(|_| Stop::Patience)
        })
    }

    fn record(&mut self, loss: f32) {
        let Outcome { epochs, curve, curve_step, .. } = &mut self.outcome;
        *epochs += 1;
        if *epochs <= self.stopping.epochs {
            self.share.advance(1.0 / self.stopping.epochs as f64);
        }
        if epochs.is_multiple_of(*curve_step) {
            curve.push(loss);
            if curve.len() == MOST_CURVE_POINTS {
                *curve = curve.iter().copied().skip(1).step_by(2).collect();
                *curve_step *= 2;
            }
            self.share.show_losses(curve);
        }
    }

    /// Leaves the best weights in `network`.
    pub fn finish(self, network: &mut Network, stop: Stop) -> Outcome {
        let unused = self.stopping.epochs.saturating_sub(self.outcome.epochs);
        self.share.advance(unused as f64 / self.stopping.epochs.max(1) as f64);
        if !self.best_weights.is_empty() {
            network.weights = self.best_weights;
        }
        Outcome { stop, ..self.outcome }
    }
}
