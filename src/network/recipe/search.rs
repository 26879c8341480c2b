//! Choosing the hidden layers, and a learning rate, by genetic search on the validation error.

use fastrand::Rng;
use rayon::prelude::*;
use serde::Serialize;

use super::trainer_defaults::{MOST_WEIGHTS_FOR_LM, TrainerDraft};
use crate::error::{Error, Result};
use crate::network::model::pass::Workspace;
use crate::network::model::samples::{SampleSplit, Samples};
use crate::network::model::shape::NetworkShape;
use crate::network::model::weights::Network;
use crate::network::train::evolution::{Evolution, Individual, Rates, keep_best, random_genes};
use crate::network::train::lm::Lm;
use crate::network::train::stopping::TrainingFailure;
use crate::network::train::trainer::Trainer;
use crate::progress::Task;

/// A structure that the search tried.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SearchCandidate {
    /// The units in each hidden layer.
    pub hidden: Vec<usize>,
    /// Null for a trainer that has none.
    pub learning_rate: Option<Vec<f32>>,
    /// Null if its training diverged.
    pub validation_loss: Option<f32>,
}

const POPULATION: usize = 8;
const GENERATIONS: usize = 4;
pub(crate) const MOST_CANDIDATES: usize = POPULATION * (GENERATIONS + 1);
/// The search reads only the last rows; its choice is then trained on all of them.
pub(crate) const MOST_ROWS: usize = 4000;
const LEAST_ROWS: usize = 10;
const WIDEST: usize = 24;
/// Each doubling of the weights must lower the loss by about 2%, so that a tie goes to the simpler network.
const SIZE_EXPONENT: f32 = 0.03;

/// The largest structure tried: two layers, as wide as leaves Levenberg–Marquardt quick.
pub(crate) fn largest(like: &NetworkShape) -> NetworkShape {
    let of_width = |width: usize| NetworkShape { hidden: vec![width, width / 2], ..like.clone() };
    let mut shapes = (5..=WIDEST).rev().map(of_width);
    shapes.find(|shape| shape.weight_count() <= MOST_WEIGHTS_FOR_LM).unwrap_or_else(|| of_width(4))
}

struct StructureSearch<'a> {
    largest: NetworkShape,
    options: TrainerDraft,
    split: SampleSplit<'a>,
    seed: u64,
}

/// Gives every candidate that was tried, the best first.
pub(crate) fn search(
    like: &NetworkShape,
    options: &TrainerDraft,
    samples: Samples,
    seed: u64,
    task: Task,
) -> Result<Vec<SearchCandidate>> {
    if samples.rows() < LEAST_ROWS {
        let detail = format!("`hidden=search` needs {LEAST_ROWS} rows and has {}; give `hidden`", samples.rows());
        return Err(Error::invalid("too_few_rows", detail));
    }
    let samples = samples.slice(samples.rows().saturating_sub(MOST_ROWS)..samples.rows());
    let mut options = options.clone();
    let split =
        SampleSplit::new(samples, options.given.validation.replace(0.0).filter(|part| *part > 0.0).unwrap_or(0.2));
    let search = StructureSearch { largest: largest(like), options, split, seed };

    let mut rng = Rng::with_seed(seed);
    let mut evolution = Evolution::new(Rates { crossover: 0.7, mutation: 0.3, stall_window: 2 }, 1.0, GENERATIONS);
    let mut children: Vec<_> = (0..POPULATION).map(|_| random_genes(3, &mut rng)).collect();
    // The linear model is always tried, so that a network has to beat it.
    children[0] = vec![-1.0, -1.0, 0.0];
    let mut population = Vec::new();
    let mut tried: Vec<(NetworkShape, Trainer, Option<f32>)> = Vec::new();
    for generation in 0..=GENERATIONS {
        let decoded: Vec<_> = children.iter().map(|genes| search.decode(genes)).collect();
        let is_known = |at: usize| {
            decoded[..at].contains(&decoded[at])
                || tried.iter().any(|old| (&old.0, &old.1) == (&decoded[at].0, &decoded[at].1))
        };
        let new: Vec<_> = (0..POPULATION).filter(|&at| !is_known(at)).map(|at| decoded[at].clone()).collect();
        let quiet = task.part(0.0).quiet();
        let losses: Result<Vec<_>> =
            new.par_iter().map(|(shape, trainer)| search.try_out(shape, trainer, quiet)).collect();
        tried.extend(new.into_iter().zip(losses?).map(|((shape, trainer), loss)| (shape, trainer, loss)));
        population.truncate(1);
        for (genes, (shape, trainer)) in children.drain(..).zip(&decoded) {
            let loss = tried.iter().find(|old| (&old.0, &old.1) == (shape, trainer)).and_then(|old| old.2);
            population.push(Individual { genes, cost: cost(shape, loss) });
        }
        keep_best(&mut population, POPULATION);
        task.advance(1.0 / (GENERATIONS + 1) as f64);
        if generation < GENERATIONS {
            children = evolution.breed(&population, &mut rng);
        }
    }
    tried.sort_by(|a, b| cost(&a.0, a.2).total_cmp(&cost(&b.0, b.2)));
    let describe = |(shape, trainer, validation_loss): (NetworkShape, Trainer, _)| SearchCandidate {
        hidden: shape.hidden,
        learning_rate: trainer.learning_rate,
        validation_loss,
    };
    Ok(tried.into_iter().map(describe).collect())
}

fn cost(shape: &NetworkShape, loss: Option<f32>) -> f32 {
    loss.map_or(f32::MAX, |loss| loss * (shape.weight_count() as f32).powf(SIZE_EXPONENT))
}

impl StructureSearch<'_> {
    /// The genes are the first layer's width, the second's (none in the lower half), and the learning rate.
    fn decode(&self, genes: &[f32]) -> (NetworkShape, Trainer) {
        let first = ((self.largest.hidden[0] + 1) as f32).powf((genes[0] + 1.0) / 2.0).round() as usize - 1;
        let second = (self.largest.hidden[1] as f32 * genes[1].max(0.0)).round() as usize;
        let hidden = [first, second].into_iter().take_while(|width| *width > 0).collect();
        let shape = NetworkShape { hidden, ..self.largest.clone() };
        let mut trainer = self.options.resolve(&shape, self.split.training.rows());
        if self.options.given.learning_rate.is_none() {
            // In whole doublings, so that near-equal genes are not trained twice.
            trainer.learning_rate.iter_mut().flatten().for_each(|rate| *rate *= (3.0 * genes[2]).round().exp2());
        }
        (shape, trainer)
    }

    fn try_out(&self, shape: &NetworkShape, trainer: &Trainer, task: Task) -> Result<Option<f32>> {
        let mut network = Network::seeded(shape.clone(), self.seed, 1.0);
        let training = SampleSplit { validation: None, ..self.split };
        match trainer.train(&mut network, training, &mut Rng::with_seed(self.seed), &mut Lm::default(), task) {
            Err(TrainingFailure::Diverged(_)) => return Ok(None),
            result => result?,
        };
        self.split.validation.map(|rows| network.loss(rows, &mut Workspace::default(), task)).transpose()
    }
}
