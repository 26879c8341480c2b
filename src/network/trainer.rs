//! A trainer with every setting decided, and the training of one network with it.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::samples::Split;
use super::watch::{Stopping, Watch};
use super::{Decay, Genetic, Lm, LmSettings, Network, Outcome, descent};
use crate::error::Result;
use crate::progress::Share;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    /// Levenberg–Marquardt.
    Lm,
    /// Levenberg–Marquardt, with the decay estimated from the evidence.
    Bayesian,
    Adam,
    /// Gradient descent on the error accumulated over all rows.
    Batch,
    /// Gradient descent after each row.
    Online,
    Genetic,
    Perceptron,
}

impl Algorithm {
    pub(super) fn is_second_order(self) -> bool {
        matches!(self, Self::Lm | Self::Bayesian)
    }
}

/// A trainer's settings, given or chosen. Those that the algorithm does not use are null.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Trainer {
    pub algorithm: Algorithm,
    /// The most passes over the rows; for `genetic`, generations.
    pub epochs: usize,
    /// Training stops at this loss. Zero for no goal.
    pub goal: f32,
    pub patience: Option<usize>,
    /// The fraction of the rows, the last ones, that `patience` watches and that are not trained on.
    pub validation: f32,
    /// The L2 penalty, as a multiple of the errors' variance. For `bayesian`, where its estimate starts.
    pub decay: f32,
    /// One for all layers, or one for each.
    pub learning_rate: Option<Vec<f32>>,
    pub momentum: Option<f32>,
    pub batch_size: Option<usize>,
    /// Where Levenberg–Marquardt's damping starts.
    pub damping: Option<f32>,
    pub genetic: Option<Genetic>,
}

/// Multiplications a second on one core, in round figures.
const SPEED: f64 = 2e10;

impl Trainer {
    pub(super) fn train(
        &self,
        network: &mut Network,
        split: Split,
        rng: &mut Rng,
        lm: &mut Lm,
        share: Share,
    ) -> Result<Outcome> {
        let epochs = self.genetic.as_ref().map_or(self.epochs, |genetic| genetic.steps(self.epochs));
        let mut watch =
            Watch::new(Stopping { epochs, goal: self.goal, patience: self.patience }, split.validation, share);
        let stop = if let Some(genetic) = &self.genetic {
            genetic.train(self, network, split, rng, lm, &mut watch)?
        } else if self.algorithm.is_second_order() {
            lm.train(network, split.training, &self.lm_settings(), &mut watch)?
        } else {
            descent::train(self, network, split.training, rng, &mut watch)?
        };
        Ok(watch.finish(network, stop))
    }

    fn lm_settings(&self) -> LmSettings {
        let usual = LmSettings::default();
        LmSettings {
            decay: if self.algorithm == Algorithm::Bayesian {
                Decay::Evidence(self.decay)
            } else {
                Decay::Unbiased(self.decay)
            },
            damping: self.damping.unwrap_or(usual.damping),
            // Someone who sets a goal would rather creep towards it than stop short.
            tolerance: if self.goal > 0.0 { 1e-6 } else { usual.tolerance },
            ..usual
        }
    }

    /// The algorithm that follows gradients: for `genetic`, that of its back-propagation stages.
    pub(super) fn gradient_algorithm(&self) -> Option<Algorithm> {
        self.genetic.as_ref().map_or(Some(self.algorithm), |genetic| genetic.backprop)
    }

    /// Rough CPU seconds for one network, if it runs all its epochs.
    pub(super) fn cost(&self, weights: usize, rows: usize, outputs: usize) -> f64 {
        let (count, height) = (weights as f64, rows as f64);
        let forward = height * (count + 100.0) / SPEED;
        match &self.genetic {
            Some(genetic) => {
                let (evaluations, stages) = genetic.work(self.epochs);
                let stage = genetic.stage(self).map_or(0.0, |stage| stage.cost(weights, rows, outputs));
                evaluations as f64 * forward + stages as f64 * stage
            }
            None if self.algorithm.is_second_order() => {
                let system = count * count * (height * outputs as f64 / 2.0 + count / 3.0);
                self.epochs as f64 * (3.0 * forward + system / SPEED)
            }
            None => {
                let steps = rows.div_ceil(self.batch_size.unwrap_or(rows).max(1)) as f64;
                self.epochs as f64 * (3.0 * forward + steps * (5e-7 + 40.0 * count / SPEED))
            }
        }
    }
}
