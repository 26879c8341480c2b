//! What a training tells of itself.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Activation, Candidate, GradientCheck, Stop, Trainer};

/// The settings that a training resolved to, and how it went for the first of its networks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = TrainingReport)]
pub struct Report {
    pub hidden: Vec<usize>,
    pub activation: Activation,
    pub output_activation: Activation,
    pub steepness: f32,
    pub trainer: Trainer,
    pub repeats: usize,
    pub seed: u64,
    /// The mean squared error of the scaled targets, or the mean cross-entropy, on the training rows.
    pub loss: f32,
    pub validation_loss: Option<f32>,
    pub epochs_run: usize,
    pub stop_reason: Stop,
    /// The training loss after every `loss_curve_step` epochs.
    pub loss_curve: Vec<f32>,
    pub loss_curve_step: usize,
    pub gradient_check: Option<GradientCheck>,
    /// What `hidden=search` tried, the best first.
    pub search: Option<Vec<Candidate>>,
}
