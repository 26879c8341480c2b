//! Training by any of the algorithms that follow a gradient.

use fastrand::Rng;

use super::descent;
use super::lm::{Decay, Lm, LmSettings};
use super::stopping::{EpochMonitor, Stopping, TrainingFailure, TrainingOutcome};
use super::trainer::{Algorithm, Trainer};
use crate::error::Result;
use crate::network::model::samples::SampleSplit;
use crate::network::model::weights::Network;
use crate::progress::Task;

impl Trainer {
    pub(crate) fn monitor<'a, 'b: 'a>(&self, split: SampleSplit<'b>, task: Task<'a>) -> EpochMonitor<'a> {
        let epochs = self.genetic.as_ref().map_or(self.epochs, |genetic| genetic.steps(self.epochs));
        EpochMonitor::new(Stopping { epochs, goal: self.goal, patience: self.patience }, split.validation, task)
    }

    pub(crate) fn follow_gradient(
        &self,
        network: &mut Network,
        split: SampleSplit,
        rng: &mut Rng,
        lm: &mut Lm,
        task: Task,
    ) -> Result<TrainingOutcome, TrainingFailure> {
        let mut monitor = self.monitor(split, task);
        let stop = if self.algorithm.is_second_order() {
            lm.train(network, split.training, &self.lm_settings(), &mut monitor)?
        } else {
            descent::train(self, network, split.training, rng, &mut monitor)?
        };
        Ok(monitor.finish(network, stop))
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
}
