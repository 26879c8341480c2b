//! What a training tells of itself.

use serde::Serialize;

use super::search::SearchCandidate;
use crate::network::model::gradient_check::GradientCheck;
use crate::network::model::shape::Activation;
use crate::network::train::stopping::StopReason;
use crate::network::train::trainer::Trainer;

/// The settings that a training resolved to, and how it went for the first of its networks.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TrainingReport {
    /// The units in each hidden layer.
    pub hidden: Vec<usize>,
    /// Of the hidden layers.
    pub activation: Activation,
    /// Of the last layer.
    pub output_activation: Activation,
    /// Of every sigmoid.
    pub steepness: f32,
    /// How the weights were found.
    pub trainer: Trainer,
    /// How many networks are averaged.
    pub repeats: usize,
    /// What the first weights were drawn from.
    pub seed: u64,
    /// The mean squared error of the scaled targets, or the mean cross-entropy, on the training rows.
    pub loss: f32,
    /// The same on the rows held back, if any were.
    pub validation_loss: Option<f32>,
    /// For `genetic`, generations and back-propagation stages.
    pub epochs_run: usize,
    /// Why it ran no further.
    pub stop_reason: StopReason,
    /// The training loss after every `loss_curve_step` epochs.
    pub loss_curve: Vec<f32>,
    /// The epochs between two points of the curve.
    pub loss_curve_step: usize,
    /// Null unless `check_gradient` was given.
    pub gradient_check: Option<GradientCheck>,
    /// What `hidden=search` tried, the best first.
    pub search: Option<Vec<SearchCandidate>>,
}
