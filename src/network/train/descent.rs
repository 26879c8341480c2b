//! The first-order trainers: gradient descent with momentum, Adam, and the perceptron's rule.

use fastrand::Rng;

use super::adam::{Adam, flush};
use super::stopping::{EpochMonitor, StopReason, TrainingFailure};
use super::trainer::{Algorithm, Trainer};
use crate::error::{Error, Result};
use crate::network::model::pass::Workspace;
use crate::network::model::samples::{Samples, chunk_rows};
use crate::network::model::weights::Network;
use crate::progress::Task;

/// A loss this many times the first has diverged.
const BLOWN_UP: f32 = 1e3;
/// So has one that ends this many times above it.
const ENDED_WORSE: f32 = 3.0;

enum UpdateRule {
    Adam(Adam),
    Momentum { momentum: f32, velocity: Vec<f32> },
}

impl UpdateRule {
    fn step(&mut self, network: &mut Network, gradient: &[f32], rates: &[f32]) {
        match self {
            Self::Adam(adam) => adam.step_layers(network, gradient, rates, 0.0),
            Self::Momentum { momentum, velocity } => {
                for (at, rate) in network.shape.spans(rates) {
                    let weights = network.weights[at.clone()].iter_mut().zip(&mut velocity[at.clone()]);
                    for ((weight, velocity), gradient) in weights.zip(&gradient[at]) {
                        *velocity = flush(*momentum * *velocity - rate * gradient);
                        *weight += *velocity;
                    }
                }
            }
        }
    }
}

/// The gradient of a batch's mean cost.
struct BatchGradient<'a, 'b> {
    samples: Samples<'a>,
    task: Task<'b>,
    workspace: Workspace,
    decay_shares: Vec<f32>,
    gradient: Vec<f32>,
}

impl BatchGradient<'_, '_> {
    /// At the chosen rows, or all of them. Gives their summed loss.
    fn find(&mut self, network: &Network, rows: Option<&[usize]>, decay: f32) -> Result<f64> {
        let (count, chunk) = (rows.map_or(self.samples.rows(), <[usize]>::len), chunk_rows(self.gradient.len()));
        // Each row bears an equal part of the decay.
        let decay = decay * count as f32 / self.samples.rows() as f32;
        for ((gradient, weight), share) in self.gradient.iter_mut().zip(&network.weights).zip(&self.decay_shares) {
            *gradient = decay * share * weight;
        }
        let mut sum = 0.0;
        for start in (0..count).step_by(chunk) {
            self.task.check()?;
            let at = start..count.min(start + chunk);
            sum += match rows {
                Some(rows) => network.try_on_rows(self.samples, &rows[at], &mut self.workspace),
                None => network.try_on(self.samples.slice(at), &mut self.workspace),
            };
            network.add_gradient(&mut self.workspace, &mut self.gradient);
        }
        let per_row = 1.0 / count as f32;
        self.gradient.iter_mut().for_each(|gradient| *gradient *= per_row);
        Ok(sum)
    }
}

pub(crate) fn train(
    trainer: &Trainer,
    network: &mut Network,
    samples: Samples,
    rng: &mut Rng,
    monitor: &mut EpochMonitor,
) -> Result<StopReason, TrainingFailure> {
    let (shape, task) = (network.shape.clone(), monitor.task);
    let zeros = vec![0.0; network.weights.len()];
    let mut rule = match trainer.algorithm {
        Algorithm::Adam => UpdateRule::Adam(Adam::new(&shape)),
        _ => UpdateRule::Momentum { momentum: trainer.momentum.unwrap_or(0.0), velocity: zeros.clone() },
    };
    let mut slope =
        BatchGradient { samples, task, workspace: Workspace::default(), decay_shares: Vec::new(), gradient: zeros };
    shape.decay_shares(1.0, &mut slope.decay_shares);
    let rates = trainer.learning_rate.as_deref().unwrap_or_default();
    let batch_size = trainer.batch_size.filter(|size| *size < samples.rows());
    let mut order: Vec<usize> = (0..samples.rows()).collect();
    let mut loss = network.loss(samples, &mut slope.workspace, task)?;
    // A warm start may begin far below what a steady training wanders up to.
    let first = loss.max(1.0);
    loop {
        let decay = trainer.decay * shape.noise_variance(loss.min(first));
        if let Some(size) = batch_size {
            rng.shuffle(&mut order);
            let mut sum = 0.0;
            for rows in order.chunks(size) {
                sum += slope.find(network, Some(rows), decay)?;
                rule.step(network, &slope.gradient, rates);
            }
            // Beside steps of one row a further pass costs little, and it measures the weights that may be kept.
            loss = match size {
                1 => network.loss(samples, &mut slope.workspace, task)?,
                _ => shape.mean_loss(sum, samples.rows()),
            };
        } else {
            loss = shape.mean_loss(slope.find(network, None, decay)?, samples.rows());
        }
        if loss.is_nan() || loss > BLOWN_UP * first || network.weights.iter().any(|weight| !weight.is_finite()) {
            return Err(diverged(trainer));
        }
        let cost = loss + network.penalty(trainer.decay, &slope.decay_shares, loss, samples.rows());
        match monitor.after_epoch(network, loss, cost)? {
            Some(_) if loss > ENDED_WORSE * first => return Err(diverged(trainer)),
            _ if loss == 0.0 => return Ok(StopReason::Converged),
            Some(stop) => return Ok(stop),
            None if batch_size.is_none() => rule.step(network, &slope.gradient, rates),
            None => {}
        }
    }
}

fn diverged(trainer: &Trainer) -> TrainingFailure {
    let rates: Vec<_> = trainer.learning_rate.iter().flatten().map(f32::to_string).collect();
    let momentum = trainer.momentum.filter(|momentum| *momentum > 0.0);
    let detail = format!(
        "the training diverged: its loss grew instead of falling; lower `trainer.learning_rate` (now {}){}",
        rates.join(", "),
        momentum.map(|momentum| format!(" or `trainer.momentum` (now {momentum})")).unwrap_or_default(),
    );
    TrainingFailure::Diverged(Error::invalid("diverged", detail))
}
