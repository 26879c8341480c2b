//! The training of one network, by whichever algorithm its trainer names.

use fastrand::Rng;

use super::lm::Lm;
use super::stopping::{TrainingFailure, TrainingOutcome};
use super::trainer::Trainer;
use crate::error::Result;
use crate::network::model::samples::SampleSplit;
use crate::network::model::weights::Network;
use crate::progress::Task;

impl Trainer {
    pub(crate) fn train(
        &self,
        network: &mut Network,
        split: SampleSplit,
        rng: &mut Rng,
        lm: &mut Lm,
        task: Task,
    ) -> Result<TrainingOutcome, TrainingFailure> {
        let Some(genetic) = &self.genetic else { return self.follow_gradient(network, split, rng, lm, task) };
        let mut monitor = self.monitor(split, task);
        let stop = genetic.train(self, network, split, rng, lm, &mut monitor)?;
        Ok(monitor.finish(network, stop))
    }
}
