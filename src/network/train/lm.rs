//! Levenberg–Marquardt, with weight decay that is given or estimated from the evidence (MacKay, 1992).
//!
//! It lowers `Σ trust · error² + decay · Σ share · weight²`. With a softmax output the first term is
//! twice the cross-entropy, and the step is the generalised Gauss–Newton one.

use super::normal_equations::NormalEquations;
use super::stopping::{EpochMonitor, StopReason, Stopping, TrainingOutcome};
use crate::error::Result;
use crate::network::model::pass::Workspace;
use crate::network::model::samples::{Samples, chunk_rows};
use crate::network::model::weights::Network;
use crate::network::simd::kernels;
use crate::network::simd::matrix::SimdMatrix;
use crate::progress::Task;

/// The weight decay, as a multiple of the errors' variance: the precision of a Gaussian prior on the
/// weights. So noisy data is smoothed, and exact data is fitted exactly.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decay {
    /// A fixed multiple of the errors' variance.
    Relative(f32),
    /// The same, but on few rows the variance allows for the errors that the weights have absorbed.
    /// Otherwise overfitting would lighten the decay, which would let it overfit more.
    Unbiased(f32),
    /// Starts at this, and then follows the evidence.
    Evidence(f32),
}

/// How Levenberg–Marquardt runs.
#[derive(Debug, Clone, Copy)]
pub struct LmSettings {
    /// The penalty on the weights.
    pub decay: Decay,
    /// The skip path's decay, as a multiple of the other weights'.
    pub skip_decay: f32,
    /// Errors beyond this multiple of their median size count linearly.
    pub huber: Option<f32>,
    /// What is first added to the diagonal.
    pub damping: f32,
    /// An epoch that lowers the cost by a smaller fraction is a stall.
    pub tolerance: f32,
    /// Stalls in a row that end the training.
    pub stalls: usize,
}

impl Default for LmSettings {
    fn default() -> Self {
        Self { decay: Decay::Relative(1.0), skip_decay: 1.0, huber: None, damping: 1.0, tolerance: 1e-3, stalls: 3 }
    }
}

const MOST_REJECTED_STEPS: usize = 8;
const LEAST_DAMPING: f32 = 1e-7;
/// The evidence for an unfitted network is that all is noise, which would decay every weight to zero.
const EPOCHS_BEFORE_EVIDENCE: usize = 6;
const FEW_ROWS_PER_WEIGHT: usize = 5;
const EVIDENCE_RANGE: (f32, f32) = (1e-3, 1e3);

/// The trainer's memory, which serves one network after another, of any shape.
#[derive(Default)]
pub struct Lm {
    workspace: Workspace,
    jacobian: SimdMatrix,
    equations: NormalEquations,
    /// `[chunk][output][row]`, as is `root_trust`.
    errors: Vec<f32>,
    /// The square root of each error's weight in the loss.
    root_trust: Vec<f32>,
    sizes: Vec<f32>,
    decay_shares: Vec<f32>,
    ridge: Vec<f32>,
    gradient: Vec<f32>,
    variances: Vec<f32>,
    before: Vec<f32>,
}

/// What stays the same throughout a training.
#[derive(Clone, Copy)]
struct LmProblem<'a, 'b> {
    samples: Samples<'a>,
    chunk_rows: usize,
    robust: bool,
    task: Task<'b>,
}

impl Lm {
    /// Trains `network` from the weights that it has.
    pub fn fit(
        &mut self,
        network: &mut Network,
        samples: Samples,
        settings: &LmSettings,
        epochs: usize,
        task: Task,
    ) -> Result<TrainingOutcome> {
        let mut monitor = EpochMonitor::new(Stopping { epochs, goal: 0.0, patience: None }, None, task);
        let stop = self.train(network, samples, settings, &mut monitor)?;
        Ok(monitor.finish(network, stop))
    }

    pub(crate) fn train(
        &mut self,
        network: &mut Network,
        samples: Samples,
        settings: &LmSettings,
        monitor: &mut EpochMonitor,
    ) -> Result<StopReason> {
        let (count, cross_entropy) = (network.weights.len(), network.shape.uses_cross_entropy());
        let huber = settings.huber.filter(|_| !cross_entropy);
        let chunk_rows = chunk_rows(count * count / 2);
        let problem = LmProblem { samples, chunk_rows, robust: huber.is_some(), task: monitor.task };
        let terms = samples.targets.len();
        network.shape.decay_shares(settings.skip_decay, &mut self.decay_shares);
        self.errors.resize(terms, 0.0);
        self.root_trust.clear();
        self.root_trust.resize(terms, 1.0);

        let (Decay::Relative(mut precision) | Decay::Unbiased(mut precision) | Decay::Evidence(mut precision)) =
            settings.decay;
        let (mut damping, mut stalls, mut epoch, mut fitted) = (settings.damping, 0, 0, 0.0);
        let mut error = self.evaluate(network, problem)?;
        loop {
            if let Some(threshold) = huber {
                error = self.distrust_outliers(threshold);
            }
            let decay = precision * network.shape.noise_variance(error as f32 / (terms as f32 - fitted).max(1.0));
            let cost = error + f64::from(decay * network.size(&self.decay_shares));
            self.linearise(network, problem)?;
            let lowered = self.descend(network, problem, decay, cost, &mut damping)?;
            error = lowered.unwrap_or(error);
            let fall = 1.0 - (error + f64::from(decay * network.size(&self.decay_shares))) / cost;
            stalls = if fall >= settings.tolerance.into() { 0 } else { stalls + 1 };
            epoch += 1;
            match settings.decay {
                _ if lowered.is_none() => {}
                Decay::Unbiased(_) if terms < FEW_ROWS_PER_WEIGHT * count && !cross_entropy => {
                    fitted = self.weigh_evidence(network, problem.task)?.1;
                }
                Decay::Evidence(_) if epoch >= EPOCHS_BEFORE_EVIDENCE => {
                    let earlier = precision;
                    (precision, fitted) = self.weigh_evidence(network, problem.task)?;
                    if (precision / earlier - 1.0).abs() > 0.05 {
                        stalls = 0;
                    }
                }
                _ => {}
            }
            let loss = network.shape.mean_loss(error, samples.rows());
            let penalty = network.penalty(precision, &self.decay_shares, loss, samples.rows());
            if let Some(stop) = monitor.after_epoch(network, loss, loss + penalty)? {
                return Ok(stop);
            }
            if lowered.is_none() || stalls >= settings.stalls {
                return Ok(StopReason::Converged);
            }
        }
    }

    /// Finds every error, and gives the cost without its decay.
    fn evaluate(&mut self, network: &Network, problem: LmProblem) -> Result<f64> {
        let (mut sum, mut start) = (0.0, 0);
        for chunk in problem.samples.chunks(problem.chunk_rows) {
            problem.task.check()?;
            sum += network.try_on(chunk, &mut self.workspace);
            for output in 0..network.shape.outputs {
                let errors = &self.workspace.errors.line(output)[..chunk.rows()];
                self.errors[start..][..errors.len()].copy_from_slice(errors);
                start += errors.len();
            }
        }
        Ok(if problem.robust { self.trusted_error() } else { sum })
    }

    fn trusted_error(&mut self) -> f64 {
        self.sizes.clear();
        self.sizes.extend(self.errors.iter().zip(&self.root_trust).map(|(error, root)| error * root));
        self.sizes.chunks(4096).map(|errors| f64::from(kernels::sum_of_squares(errors))).sum()
    }

    /// Huber's loss by reweighting. Gives the cost under the new weights.
    fn distrust_outliers(&mut self, multiple_of_median: f32) -> f64 {
        self.sizes.clear();
        self.sizes.extend(self.errors.iter().map(|error| error.abs()));
        // Non-negative floats sort as their bits do, which is quicker to compare.
        let median = *self.sizes.select_nth_unstable_by_key(self.errors.len() / 2, |size| size.to_bits()).1;
        let threshold = multiple_of_median * median + 1e-6;
        for (root, error) in self.root_trust.iter_mut().zip(&self.errors) {
            *root = (threshold / error.abs().max(threshold)).sqrt();
        }
        self.trusted_error()
    }

    /// Builds the normal equations at the weights that were last evaluated.
    fn linearise(&mut self, network: &Network, problem: LmProblem) -> Result<()> {
        let count = network.weights.len();
        self.equations.clear(count);
        let mut start = 0;
        for chunk in problem.samples.chunks(problem.chunk_rows) {
            // A lone chunk is still in the workspace.
            if chunk.rows() < problem.samples.rows() {
                network.forward(chunk.inputs, &mut self.workspace);
            }
            self.jacobian.resize(count + 1, chunk.rows());
            for output in 0..network.shape.outputs {
                problem.task.check()?;
                let at = start..start + chunk.rows();
                start = at.end;
                let (errors, root_trust) = (&self.errors[at.clone()], &self.root_trust[at]);
                let (weighted, padding) = self.jacobian.line_mut(count).split_at_mut(errors.len());
                padding.fill(0.0);
                if network.shape.uses_cross_entropy() {
                    seed_softmax(&mut self.workspace, output, errors, weighted);
                } else {
                    let seeds = &mut self.workspace.errors;
                    seeds.clear();
                    seeds.line_mut(output)[..errors.len()].copy_from_slice(root_trust);
                    weighted
                        .iter_mut()
                        .zip(errors)
                        .zip(root_trust)
                        .for_each(|((cell, error), root)| *cell = error * root);
                }
                network.write_jacobian(&mut self.workspace, &mut self.jacobian);
                self.equations.add(&self.jacobian);
            }
        }
        Ok(())
    }

    /// Raises the damping until a step lowers `cost`. Gives the new error, or nothing if no step does.
    fn descend(
        &mut self,
        network: &mut Network,
        problem: LmProblem,
        decay: f32,
        cost: f64,
        damping: &mut f32,
    ) -> Result<Option<f64>> {
        self.before.clone_from(&network.weights);
        let pulls = self.decay_shares.iter().zip(&self.before).map(|(share, weight)| decay * share * weight);
        self.gradient.clear();
        self.gradient.extend(self.equations.gradient().zip(pulls).map(|(slope, pull)| slope + pull));
        for rejected in 0..MOST_REJECTED_STEPS {
            self.ridge.clear();
            self.ridge.extend(self.decay_shares.iter().map(|share| decay * share + *damping));
            if let Some(steps) = self.equations.solve(&self.ridge, &self.gradient, problem.task)? {
                let mut predicted = 0.0;
                for (at, step) in steps.iter().enumerate() {
                    network.weights[at] = self.before[at] - step;
                    predicted += step * (self.gradient[at] + *damping * step);
                }
                let error = self.evaluate(network, problem)?;
                let fall = cost - error - f64::from(decay * network.size(&self.decay_shares));
                if fall > 0.0 {
                    // Nielsen's rule: the better the fall was predicted, the less damping is needed.
                    let agreement = (fall as f32 / predicted).clamp(0.0, 1.0);
                    *damping = (*damping * (1.0 - (2.0 * agreement - 1.0).powi(3)).max(0.2)).max(LEAST_DAMPING);
                    return Ok(Some(error));
                }
            }
            *damping *= (4 << rejected) as f32;
        }
        network.weights.clone_from(&self.before);
        Ok(None)
    }

    /// The most probable precision of the weights, and how many of them the data determines.
    fn weigh_evidence(&mut self, network: &Network, task: Task) -> Result<(f32, f32)> {
        let variances = &mut self.variances;
        self.equations.inverse_diagonal(variances, task)?;
        let determined = variances.iter().zip(&self.ridge).map(|(variance, ridge)| (1.0 - ridge * variance).max(0.0));
        let decayed: f32 = determined.clone().zip(&self.decay_shares).map(|(part, share)| part * share.ceil()).sum();
        let fitted = determined.sum();
        let precision = decayed / network.size(&self.decay_shares).max(f32::MIN_POSITIVE);
        Ok((precision.clamp(EVIDENCE_RANGE.0, EVIDENCE_RANGE.1), fitted))
    }
}

/// The curvature of cross-entropy at the sums, `diag(p) − ppᵀ`, is the sum over the classes of the square
/// of `√p[class] · (unit[class] − p)`. Seeds back-propagation with that, and scales the errors to match.
fn seed_softmax(workspace: &mut Workspace, class: usize, errors: &[f32], scaled: &mut [f32]) {
    const LEAST_SCORE: f32 = 1e-6;
    let mut seeds = std::mem::take(&mut workspace.errors);
    let scores = workspace.outputs();
    scaled.iter_mut().zip(scores.line(class)).for_each(|(root, score)| *root = score.max(LEAST_SCORE).sqrt());
    for other in 0..seeds.line_count() {
        let unit = f32::from(other == class);
        for ((seed, score), root) in seeds.line_mut(other).iter_mut().zip(scores.line(other)).zip(&*scaled) {
            *seed = root * (unit - score);
        }
    }
    scaled.iter_mut().zip(errors).for_each(|(root, error)| *root = error / *root);
    workspace.errors = seeds;
}
