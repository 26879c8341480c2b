//! What every trainer does after an epoch: record the loss, report progress and decide whether to stop.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::network::model::pass::Workspace;
use crate::network::model::samples::Samples;
use crate::network::model::weights::Network;
use crate::progress::Task;

/// Why a training stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    /// The loss reached `goal`.
    Goal,
    /// All the `epochs` were run.
    Epochs,
    /// The loss had not improved for `patience` epochs: on the validation rows, if there are any.
    Patience,
    /// No step lowers the loss by enough to matter.
    Converged,
}

/// Why a training gave no network.
#[derive(Debug)]
pub(crate) enum TrainingFailure {
    /// A lower learning rate may mend it.
    Diverged(Error),
    Other(Error),
}

impl From<Error> for TrainingFailure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<TrainingFailure> for Error {
    fn from(failure: TrainingFailure) -> Self {
        match failure {
            TrainingFailure::Diverged(error) | TrainingFailure::Other(error) => error,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Stopping {
    pub epochs: usize,
    /// Zero for none.
    pub goal: f32,
    pub patience: Option<usize>,
}

/// How one network's training went.
#[derive(Debug, Clone)]
pub struct TrainingOutcome {
    /// On the training rows, for the weights that were kept.
    pub loss: f32,
    /// The same on the rows held back, if any were.
    pub validation_loss: Option<f32>,
    /// How many were run.
    pub epochs: usize,
    /// Why it ran no further.
    pub stop: StopReason,
    /// The training loss after every `curve_step` epochs.
    pub curve: Vec<f32>,
    /// The epochs between two points of the curve.
    pub curve_step: usize,
}

const MOST_CURVE_POINTS: usize = 200;
/// A smaller relative fall is kept, but does not renew the patience.
const NOTABLE_FALL: f32 = 1e-4;

pub(crate) struct EpochMonitor<'a> {
    pub task: Task<'a>,
    stopping: Stopping,
    validation: Option<Samples<'a>>,
    workspace: Workspace,
    outcome: TrainingOutcome,
    best_weights: Vec<f32>,
    best_score: f32,
    last_improved: usize,
}

impl<'a> EpochMonitor<'a> {
    pub(crate) fn new<'b: 'a>(stopping: Stopping, validation: Option<Samples<'b>>, task: Task<'a>) -> Self {
        let validation = validation.map(|rows| Samples::new(rows.inputs, rows.targets));
        let outcome = TrainingOutcome {
            loss: f32::MAX,
            validation_loss: None,
            epochs: 0,
            stop: StopReason::Epochs,
            curve: Vec::new(),
            curve_step: 1,
        };
        let (workspace, best_weights) = Default::default();
        Self { task, stopping, validation, workspace, outcome, best_weights, best_score: f32::MAX, last_improved: 0 }
    }

    /// Takes the network and its training loss after an epoch, and says whether to stop. Without validation
    /// rows, epochs are compared by `cost`, which is what the trainer lowers.
    pub(crate) fn after_epoch(&mut self, network: &Network, loss: f32, cost: f32) -> Result<Option<StopReason>> {
        self.task.check()?;
        self.record(loss);
        let Stopping { epochs, goal, patience } = self.stopping;
        let epoch = self.outcome.epochs;
        let validation_loss =
            self.validation.map(|rows| network.loss(rows, &mut self.workspace, self.task)).transpose()?;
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
            Some(StopReason::Goal)
        } else if epoch >= epochs {
            Some(StopReason::Epochs)
        } else {
            patience.filter(|patience| epoch - self.last_improved >= *patience).map(|_| StopReason::Patience)
        })
    }

    fn record(&mut self, loss: f32) {
        let TrainingOutcome { epochs, curve, curve_step, .. } = &mut self.outcome;
        *epochs += 1;
        if *epochs <= self.stopping.epochs {
            self.task.advance(1.0 / self.stopping.epochs as f64);
        }
        if epochs.is_multiple_of(*curve_step) {
            curve.push(loss);
            if curve.len() == MOST_CURVE_POINTS {
                *curve = curve.iter().copied().skip(1).step_by(2).collect();
                *curve_step *= 2;
            }
            self.task.show_losses(curve);
        }
    }

    /// Leaves the best weights in `network`.
    pub(crate) fn finish(self, network: &mut Network, stop: StopReason) -> TrainingOutcome {
        let unused = self.stopping.epochs.saturating_sub(self.outcome.epochs);
        self.task.advance(unused as f64 / self.stopping.epochs.max(1) as f64);
        if !self.best_weights.is_empty() {
            network.weights = self.best_weights;
        }
        TrainingOutcome { stop, ..self.outcome }
    }
}
