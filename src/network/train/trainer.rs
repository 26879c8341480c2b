//! A trainer with every setting decided.

use serde::Serialize;

/// A way to find a network's weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    /// Levenberg–Marquardt.
    Lm,
    /// Levenberg–Marquardt, with the decay estimated from the evidence.
    Bayesian,
    /// Gradient descent on small batches, with a step size for each weight.
    Adam,
    /// Gradient descent on the error accumulated over all rows.
    Batch,
    /// Gradient descent after each row.
    Online,
    /// Evolution, alone or in turns with back-propagation.
    Genetic,
    /// Rosenblatt's rule, for classes and with no hidden layer.
    Perceptron,
}

impl Algorithm {
    pub(crate) fn is_second_order(self) -> bool {
        matches!(self, Self::Lm | Self::Bayesian)
    }
}

/// A trainer's settings, given or chosen. Those that the algorithm does not use are null.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Trainer {
    /// How the weights are found.
    pub algorithm: Algorithm,
    /// The most passes over the rows; for `genetic`, generations.
    pub epochs: usize,
    /// Training stops at this loss. Zero for no goal.
    pub goal: f32,
    /// Training stops after this many epochs with no gain.
    pub patience: Option<usize>,
    /// The fraction of the rows, the last ones, that `patience` watches and that are not trained on.
    pub validation: f32,
    /// The L2 penalty, as a multiple of the errors' variance. For `bayesian`, where its estimate starts.
    pub decay: f32,
    /// One for all layers, or one for each.
    pub learning_rate: Option<Vec<f32>>,
    /// The part of each step that carries into the next.
    pub momentum: Option<f32>,
    /// Rows for each step.
    pub batch_size: Option<usize>,
    /// Where Levenberg–Marquardt's damping starts.
    pub damping: Option<f32>,
    /// The settings that only `genetic` has.
    pub genetic: Option<Genetic>,
}

/// How evolution takes turns with back-propagation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "server", schema(as = Schedule))]
pub enum GeneticSchedule {
    /// Evolves a start, and back-propagates from it.
    GaThenBp,
    /// Back-propagates, evolves a way out of that minimum, and repeats.
    BpThenGa,
    /// Back-propagates the whole population in each generation.
    Interleaved,
    /// Only evolves.
    GaOnly,
}

/// The genetic trainer's settings.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Genetic {
    /// How it takes turns with back-propagation.
    pub schedule: GeneticSchedule,
    /// Networks in each generation.
    pub population: usize,
    /// The chance that two parents are mixed.
    pub crossover_rate: f32,
    /// For each weight.
    pub mutation_rate: f32,
    /// Generations without improvement after which both rates jump.
    pub stall_window: usize,
    /// How often `bp_then_ga` repeats.
    pub rounds: Option<usize>,
    /// The trainer of the back-propagation stages, and the most epochs in each.
    pub backprop: Option<Algorithm>,
    /// Null for `ga_only`.
    pub backprop_epochs: Option<usize>,
}

impl Genetic {
    /// Generations and lone back-propagation stages: the points of the loss curve.
    pub(crate) fn steps(&self, generations: usize) -> usize {
        match self.schedule {
            GeneticSchedule::GaOnly | GeneticSchedule::Interleaved => generations,
            GeneticSchedule::GaThenBp => generations + 1,
            GeneticSchedule::BpThenGa => self.rounds.unwrap_or(1) * (generations + 1) + 1,
        }
    }

    /// Evaluations of a network, and back-propagation stages.
    pub(crate) fn work(&self, generations: usize) -> (usize, usize) {
        let stages = match self.schedule {
            GeneticSchedule::Interleaved => generations * self.population,
            _ => self.rounds.unwrap_or(0) + 1,
        };
        (self.steps(generations) * self.population, stages)
    }

    /// The trainer of a back-propagation stage.
    pub(crate) fn stage(&self, whole: &Trainer) -> Option<Trainer> {
        let (algorithm, epochs) = self.backprop.zip(self.backprop_epochs)?;
        Some(Trainer { algorithm, epochs, genetic: None, ..whole.clone() })
    }
}

/// Multiplications a second on one core, in round figures.
const SPEED: f64 = 2e10;

impl Trainer {
    /// The algorithm that follows gradients: for `genetic`, that of its back-propagation stages.
    pub(crate) fn gradient_algorithm(&self) -> Option<Algorithm> {
        self.genetic.as_ref().map_or(Some(self.algorithm), |genetic| genetic.backprop)
    }

    /// Rough CPU seconds for one network, if it runs all its epochs.
    pub(crate) fn cost(&self, weights: usize, rows: usize, outputs: usize) -> f64 {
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
