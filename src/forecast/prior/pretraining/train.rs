//! Trains the prior in rounds, each on fresh series. A round depends only on the seed, its number and the state before
//! it, so a training that is resumed ends as one that never stopped.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::corpus::Corpus;
use super::example::Example;
use super::random::Random;
use crate::error::{Error, Result};
use crate::forecast::prior::head::{OUTPUTS, StepOutputs};
use crate::forecast::prior::inputs;
use crate::forecast::prior::weights_file::WeightsFile;
use crate::network::sequence::{Muon, SequenceBatch, SequenceNet, SequenceTrace};

/// The same settings and corpus give the same weights on one class of CPU, whatever the thread count.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(feature = "server", derive(clap::Args))]
pub(crate) struct Pretraining {
    /// Seeds the series and the first weights
    #[cfg_attr(feature = "server", arg(long, default_value_t = 1))]
    pub seed: u64,
    /// Rounds of 2,560 fresh series
    #[cfg_attr(feature = "server", arg(long, default_value_t = 600))]
    pub rounds: usize,
    /// Units in each recurrent layer, a multiple of 16
    #[cfg_attr(feature = "server", arg(long, default_value_t = 80))]
    pub width: usize,
    /// Recurrent layers
    #[cfg_attr(feature = "server", arg(long, default_value_t = 3))]
    pub layers: usize,
}

const HEAD_WIDTH: usize = 128;
/// Each shard makes its own examples and gradient, so that this many threads can share the work.
const SHARDS: usize = 4;
const SHARD_BATCH: usize = 40;
const BATCHES_A_PASS: usize = 16;
/// Making an example costs half as much as learning from it, so each is used twice.
const PASSES: usize = 2;
const PEAK_RATE: f32 = 3e-3;
const DECAY: f32 = 0.05;

pub(crate) struct Pretrainer<'a> {
    settings: Pretraining,
    corpus: &'a Corpus,
    state: WeightsFile,
}

impl<'a> Pretrainer<'a> {
    pub(crate) fn new(settings: Pretraining, corpus: &'a Corpus) -> Result<Self> {
        if settings.width == 0 || !settings.width.is_multiple_of(16) {
            return Err(Error::invalid("invalid_option", "--width must be a multiple of 16"));
        }
        let net = SequenceNet::seeded(inputs::shape(settings.width, settings.layers, HEAD_WIDTH), settings.seed);
        let recipe = json!({"settings": settings, "corpus": corpus.fingerprint});
        let state = WeightsFile { momentum: vec![0.0; net.weights.len()], net, recipe, rounds_done: 0 };
        Ok(Self { settings, corpus, state })
    }

    /// Goes on from what [`Self::save`] gave. False if that was of other settings, inputs or series.
    pub(crate) fn resume(&mut self, saved: &[u8]) -> bool {
        let is_ours =
            |saved: &WeightsFile| saved.recipe == self.state.recipe && saved.net.shape == self.state.net.shape;
        WeightsFile::decode(saved).filter(is_ours).map(|saved| self.state = saved).is_some()
    }

    pub(crate) fn rounds_done(&self) -> usize {
        self.state.rounds_done
    }

    /// A prior that can be embedded and, unless every round is done, resumed.
    pub(crate) fn save(&self) -> Result<Vec<u8>> {
        self.state.encode()
    }

    /// Gives the median's error on series that were new to it, beside that of the best simple rule on their past.
    pub(crate) fn train_a_round(&mut self) -> f32 {
        let WeightsFile { net, momentum, rounds_done, .. } = &mut self.state;
        let seeds = (0..SHARDS).into_par_iter().map(|shard| [self.settings.seed, *rounds_done as u64, shard as u64]);
        let mut shards: Vec<_> = seeds.map(|seeds| Shard::new(seeds, self.corpus)).collect();
        let mut muon = Muon { momentum: std::mem::take(momentum) };
        let (steps_a_round, mut error) = (PASSES * BATCHES_A_PASS, 0.0);
        for step in 0..steps_a_round {
            let errors: Vec<f32> = shards.par_iter_mut().map(|shard| shard.learn(net, step % BATCHES_A_PASS)).collect();
            error += if step < BATCHES_A_PASS { errors.iter().sum() } else { 0.0 };
            let (first, others) = shards.split_first_mut().expect("there are shards");
            for other in others {
                first.gradient.iter_mut().zip(&other.gradient).for_each(|(sum, part)| *sum += part);
            }
            let steps_done = (*rounds_done * steps_a_round + step + 1) as f32;
            let left = 1.0 - steps_done / (self.settings.rounds * steps_a_round) as f32;
            // It warms up, holds, and then falls in a line to almost nothing.
            let rate = PEAK_RATE * (steps_done / 100.0).min(left / 0.8 + 0.003).min(1.0);
            muon.step(net, &first.gradient, rate, DECAY);
        }
        *rounds_done += 1;
        if *rounds_done < self.settings.rounds {
            *momentum = muon.momentum;
        }
        error / (SHARDS * BATCHES_A_PASS) as f32
    }
}

struct Shard {
    random: Random,
    examples: Vec<Example>,
    trace: SequenceTrace,
    gradient: Vec<f32>,
}

impl Shard {
    fn new(seeds: [u64; 3], corpus: &Corpus) -> Self {
        let seed = xxhash_rust::xxh3::xxh3_64(seeds.map(u64::to_le_bytes).as_flattened());
        let mut random = Random(fastrand::Rng::with_seed(seed));
        let examples = (0..BATCHES_A_PASS * SHARD_BATCH).map(|_| Example::draw(&mut random, corpus)).collect();
        Self { random, examples, trace: SequenceTrace::default(), gradient: Vec::new() }
    }

    /// Sets the gradient to that of one batch, and gives its mean error.
    fn learn(&mut self, net: &SequenceNet, batch: usize) -> f32 {
        if batch == 0 {
            self.random.0.shuffle(&mut self.examples);
        }
        let (examples, mut batch) = (&self.examples[batch * SHARD_BATCH..][..SHARD_BATCH], SequenceBatch::default());
        examples.iter().for_each(|example| batch.append(&example.batch));
        net.read(&batch, &mut self.trace);
        let outputs = net.answer(&batch, &mut self.trace).as_chunks::<OUTPUTS>().0;
        let answers = examples.iter().flat_map(|example| example.answers.iter().map(|answer| (answer, example.weight)));
        let (mut slopes, mut errors) = (Vec::with_capacity(outputs.len() * OUTPUTS), 0.0);
        for (((frame, actual), weight), outputs) in answers.zip(outputs) {
            let (gradient, error) = StepOutputs::new(frame, *outputs).gradient(*actual);
            slopes.extend(gradient.map(|slope| slope * weight));
            errors += error.min(5.0);
        }
        let error = errors / outputs.len() as f32;
        self.gradient.clear();
        self.gradient.resize(net.weights.len(), 0.0);
        net.backward(&batch, &self.trace, &slopes, &mut self.gradient);
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_training_that_was_resumed_ends_with_the_same_bytes() {
        let (settings, corpus) = (Pretraining { seed: 1, rounds: 2, width: 16, layers: 1 }, Corpus::default());
        let mut unbroken = Pretrainer::new(settings, &corpus).unwrap();
        unbroken.train_a_round();
        let halfway = unbroken.save().unwrap();
        assert!(!Pretrainer::new(Pretraining { seed: 2, ..settings }, &corpus).unwrap().resume(&halfway));

        let mut resumed = Pretrainer::new(settings, &corpus).unwrap();
        assert!(resumed.resume(&halfway));
        assert!(unbroken.train_a_round().is_finite() && resumed.train_a_round().is_finite());
        assert!(unbroken.save().unwrap() == resumed.save().unwrap() && resumed.save().unwrap() != halfway);
    }
}
