//! Training by evolving the weights, alone or in turns with back-propagation.

use fastrand::Rng;

use super::evolution::{Evolution, Individual, Rates, keep_best, random_genes};
use super::lm::Lm;
use super::stopping::{EpochMonitor, StopReason, TrainingFailure};
use super::trainer::{Genetic, GeneticSchedule, Trainer};
use crate::error::Result;
use crate::network::model::pass::Workspace;
use crate::network::model::samples::{SampleSplit, chunk_rows};
use crate::network::model::weights::Network;

/// How far mutation may carry a weight.
const WEIGHT_BOUND: f32 = 3.0;
/// The grey relational coefficient's usual ρ.
const DISTINGUISHING: f32 = 0.5;

impl Genetic {
    pub(crate) fn train(
        &self,
        trainer: &Trainer,
        network: &mut Network,
        split: SampleSplit,
        rng: &mut Rng,
        lm: &mut Lm,
        monitor: &mut EpochMonitor,
    ) -> Result<StopReason, TrainingFailure> {
        let mut decay_shares = Vec::new();
        network.shape.decay_shares(1.0, &mut decay_shares);
        let targets = split.training.targets;
        let spread = targets.fold(f32::MIN, |a, b| a.max(*b)) - targets.fold(f32::MAX, |a, b| a.min(*b));
        let mut run = GeneticRun {
            genetic: self,
            trainer,
            split,
            grey_scale: (DISTINGUISHING * spread).max(1e-6),
            decay_shares,
            trial: network.clone(),
            champion: network,
            champion_cost: f32::INFINITY,
            champion_loss: f32::MAX,
            workspace: Workspace::default(),
            rng,
            lm,
            monitor,
        };
        let stop = match self.schedule {
            GeneticSchedule::GaOnly => run.evolve(Vec::new())?.1,
            GeneticSchedule::GaThenBp => run.ga_then_bp()?,
            GeneticSchedule::BpThenGa => run.bp_then_ga()?,
            GeneticSchedule::Interleaved => run.interleaved()?,
        };
        Ok(stop.unwrap_or(StopReason::Epochs))
    }
}

struct GeneticRun<'a, 'samples, 'monitor> {
    genetic: &'a Genetic,
    trainer: &'a Trainer,
    split: SampleSplit<'samples>,
    grey_scale: f32,
    decay_shares: Vec<f32>,
    trial: Network,
    /// The fittest so far.
    champion: &'a mut Network,
    champion_cost: f32,
    champion_loss: f32,
    workspace: Workspace,
    rng: &'a mut Rng,
    lm: &'a mut Lm,
    monitor: &'a mut EpochMonitor<'monitor>,
}

impl GeneticRun<'_, '_, '_> {
    fn ga_then_bp(&mut self) -> Result<Option<StopReason>, TrainingFailure> {
        let (mut population, stop) = self.evolve(Vec::new())?;
        if stop == Some(StopReason::Goal) {
            return Ok(stop);
        }
        let (_, stage_stop) = self.back_propagate(population.swap_remove(0).genes)?;
        Ok(self.report()?.filter(|stop| *stop == StopReason::Goal).or(Some(stage_stop)))
    }

    fn bp_then_ga(&mut self) -> Result<Option<StopReason>, TrainingFailure> {
        let mut start = random_genes(self.trial.weights.len(), self.rng);
        loop {
            self.back_propagate(start)?;
            if let Some(stop) = self.report()? {
                return Ok(Some(stop));
            }
            let settled = Individual { genes: self.champion.weights.clone(), cost: self.champion_cost };
            let (mut population, stop) = self.evolve(vec![settled.clone()])?;
            if stop.is_some() {
                return Ok(stop);
            }
            // Back-propagation has nothing more to give the settled network, so go on from the one least like it.
            let distance = |other: &Individual| -> f32 {
                other.genes.iter().zip(&settled.genes).map(|(a, b)| (a - b).powi(2)).sum()
            };
            population.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
            start = population.swap_remove(0).genes;
        }
    }

    fn interleaved(&mut self) -> Result<Option<StopReason>, TrainingFailure> {
        let size = self.genetic.population;
        let mut evolution = self.evolution();
        let mut starts: Vec<_> = (0..size).map(|_| random_genes(self.trial.weights.len(), self.rng)).collect();
        loop {
            let trained = starts.into_iter().map(|genes| Ok(self.back_propagate(genes)?.0));
            let mut population = trained.collect::<Result<Vec<_>>>()?;
            if let Some(stop) = self.report()? {
                return Ok(Some(stop));
            }
            for _ in 0..size {
                let genes = draw_within(&population[..size], self.rng);
                population.push(self.assess(genes)?);
            }
            keep_best(&mut population, 2 * size);
            self.next_generation(&mut evolution, &mut population, size)?;
            starts = population.into_iter().map(|individual| individual.genes).collect();
        }
    }

    fn evolution(&self) -> Evolution {
        let Genetic { crossover_rate: crossover, mutation_rate: mutation, stall_window, .. } = *self.genetic;
        Evolution::new(Rates { crossover, mutation, stall_window }, WEIGHT_BOUND, self.trainer.epochs)
    }

    /// Fills the population with random networks, and evolves it. Gives it best first.
    fn evolve(
        &mut self,
        mut population: Vec<Individual>,
    ) -> Result<(Vec<Individual>, Option<StopReason>), TrainingFailure> {
        let size = self.genetic.population;
        while population.len() < size {
            let genes = random_genes(self.trial.weights.len(), self.rng);
            population.push(self.assess(genes)?);
        }
        keep_best(&mut population, size);
        let mut evolution = self.evolution();
        for _ in 0..self.trainer.epochs {
            self.next_generation(&mut evolution, &mut population, size)?;
            if let Some(stop) = self.report()? {
                return Ok((population, Some(stop)));
            }
        }
        Ok((population, None))
    }

    /// Replaces the population with its children, but for its best, and keeps `survivors` of them.
    fn next_generation(
        &mut self,
        evolution: &mut Evolution,
        population: &mut Vec<Individual>,
        survivors: usize,
    ) -> Result<(), TrainingFailure> {
        let children = evolution.breed(population, self.rng);
        population.truncate(1);
        for genes in children {
            population.push(self.assess(genes)?);
        }
        keep_best(population, survivors);
        Ok(())
    }

    fn back_propagate(&mut self, genes: Vec<f32>) -> Result<(Individual, StopReason), TrainingFailure> {
        let stage = self.genetic.stage(self.trainer).expect("only `ga_only` has no stage, and it never gets here");
        self.trial.weights = genes;
        let task = self.monitor.task.part(0.0).quiet();
        let stop = stage.follow_gradient(&mut self.trial, self.split, self.rng, self.lm, task)?.stop;
        Ok((self.assess(self.trial.weights.clone())?, stop))
    }

    /// The cost is the loss with its decay, over the grey relational grade between outputs and targets.
    fn assess(&mut self, genes: Vec<f32>) -> Result<Individual, TrainingFailure> {
        self.trial.weights.clone_from(&genes);
        let (shape, samples) = (&self.trial.shape, self.split.training);
        let (mut sum, mut grade) = (0.0, 0.0);
        for chunk in samples.chunks(chunk_rows(genes.len())) {
            self.monitor.task.check()?;
            sum += self.trial.try_on(chunk, &mut self.workspace);
            for output in 0..shape.outputs {
                grade +=
                    f64::from(grey_coefficients(&self.workspace.errors.line(output)[..chunk.rows()], self.grey_scale));
            }
        }
        let loss = shape.mean_loss(sum, samples.rows());
        let penalty = self.trial.penalty(self.trainer.decay, &self.decay_shares, loss, samples.rows());
        let cost = (loss + penalty) / (grade / samples.targets.len() as f64) as f32;
        // `min` turns the NaN of an overflowed network into the worst cost.
        let cost = cost.min(f32::MAX);
        if cost < self.champion_cost {
            (self.champion_cost, self.champion_loss) = (cost, loss);
            self.champion.weights.clone_from(&genes);
        }
        Ok(Individual { genes, cost })
    }

    fn report(&mut self) -> Result<Option<StopReason>, TrainingFailure> {
        Ok(self.monitor.after_epoch(self.champion, self.champion_loss, self.champion_cost)?)
    }
}

/// The sum of `(Δmin + ρΔmax) / (Δ + ρΔmax)`. Δmin is 0 and Δmax the targets' range for every network alike,
/// so that grades can be compared across generations.
fn grey_coefficients(errors: &[f32], scale: f32) -> f32 {
    let mut sums = [0.0; 8];
    for errors in errors.chunks(sums.len()) {
        sums.iter_mut().zip(errors).for_each(|(sum, error)| *sum += scale / (error.abs() + scale));
    }
    sums.iter().sum()
}

/// Each gene is drawn from the range that the population spans.
fn draw_within(population: &[Individual], rng: &mut Rng) -> Vec<f32> {
    let draw = |at: usize| {
        let genes = population.iter().map(|individual| individual.genes[at]);
        let (low, high) = genes.fold((f32::MAX, f32::MIN), |(low, high), gene| (low.min(gene), high.max(gene)));
        low + (high - low) * rng.f32()
    };
    (0..population[0].genes.len()).map(draw).collect()
}
