//! The defaults for the `trainer.*` options that are not given.

use super::options::TrainerOptions;
use crate::error::Warning;
use crate::network::model::shape::{Activation, NetworkShape};
use crate::network::train::trainer::{Algorithm, Genetic, GeneticSchedule, Trainer};

/// Past this many weights an epoch of Adam is so much cheaper that it becomes the default.
pub(crate) const MOST_WEIGHTS_FOR_LM: usize = 600;
/// So it does past this many operations in an epoch, a tenth of a second or so.
const MOST_WORK_FOR_LM: usize = 8_000_000_000;
const USUAL_VALIDATION: f32 = 0.15;

/// A trainer as far as it is decided before the network and its rows are known.
#[derive(Debug, Clone)]
pub(crate) struct TrainerDraft {
    pub given: TrainerOptions,
    /// Classes call for sharper outputs than the decay that suits numbers allows.
    pub classifies: bool,
}

impl TrainerDraft {
    pub(crate) fn new(options: &TrainerOptions) -> Self {
        let mut given = options.clone();
        let evolves = given.schedule.is_some() || given.population.is_some() || given.backprop.is_some();
        given.algorithm = given.algorithm.or(evolves.then_some(Algorithm::Genetic));
        given.learning_rate = given.learning_rate.filter(|rates| !rates.is_empty());
        Self { given, classifies: false }
    }

    /// The gradient trainer that the other options point to, or that suits the network's size.
    fn implied_algorithm(&self, shape: &NetworkShape, rows: usize) -> Algorithm {
        let weights = shape.weight_count();
        let suits_lm = weights <= MOST_WEIGHTS_FOR_LM && weights * weights * rows * shape.outputs <= MOST_WORK_FOR_LM;
        match self.given {
            TrainerOptions { momentum: Some(_), .. } => Algorithm::Batch,
            TrainerOptions { learning_rate: Some(_), .. } | TrainerOptions { batch_size: Some(_), .. } => {
                Algorithm::Adam
            }
            _ if suits_lm || self.given.damping.is_some() => Algorithm::Lm,
            _ => Algorithm::Adam,
        }
    }

    /// `like` with one hidden layer, as wide as the rows can inform and the trainer can afford.
    pub(crate) fn usual_shape(&self, like: &NetworkShape, rows: usize) -> NetworkShape {
        let of_width = |width| NetworkShape { hidden: vec![width], ..like.clone() };
        let weights_of_unit = like.inputs + 1 + like.outputs;
        // This many units would have as many weights as there are targets.
        let saturating = rows * like.outputs / weights_of_unit;
        let ample = (saturating / 200).min(MOST_WEIGHTS_FOR_LM / (weights_of_unit + 1)).min(16);
        let narrow = of_width((saturating / 2).clamp(4, 8).max(ample));
        match self.given.algorithm.unwrap_or_else(|| self.implied_algorithm(&narrow, rows)) {
            Algorithm::Adam => of_width((saturating / 4).clamp(narrow.hidden[0], 64)),
            _ => narrow,
        }
    }

    pub(crate) fn resolve(&self, shape: &NetworkShape, rows: usize) -> Trainer {
        let algorithm = self.given.algorithm.unwrap_or_else(|| self.implied_algorithm(shape, rows));
        let genetic = (algorithm == Algorithm::Genetic).then(|| self.resolve_genetic(shape, rows));
        let gradient = genetic.as_ref().map_or(Some(algorithm), |genetic| genetic.backprop);
        let epochs = self.given.epochs.unwrap_or_else(|| match genetic.as_ref().map(|genetic| genetic.schedule) {
            Some(GeneticSchedule::GaOnly) => 500,
            Some(GeneticSchedule::GaThenBp) => 50,
            Some(GeneticSchedule::BpThenGa) => 20,
            Some(GeneticSchedule::Interleaved) => 8,
            None => self.usual_epochs(algorithm, rows),
        });
        let validation = self.validation_fraction(algorithm, rows);
        let usual_patience = match algorithm {
            Algorithm::Lm | Algorithm::Bayesian => {
                (validation > 0.0).then_some(if self.has_goal() { epochs } else { 10 })
            }
            Algorithm::Genetic => (validation > 0.0).then_some(epochs),
            _ if self.has_goal() => Some(epochs),
            _ => Some((self.usual_epochs(algorithm, rows) / 10).max(5)),
        };
        Trainer {
            algorithm,
            epochs,
            goal: self.given.goal.unwrap_or(0.0),
            patience: self.given.patience.or(usual_patience),
            validation,
            decay: self.given.decay.unwrap_or_else(|| self.usual_decay(algorithm, shape, rows)),
            learning_rate: gradient
                .filter(|gradient| !gradient.is_second_order())
                .map(|gradient| self.given.learning_rate.clone().unwrap_or_else(|| usual_rates(gradient, shape))),
            momentum: match gradient {
                Some(Algorithm::Batch) => self.given.momentum.or(Some(0.9)),
                Some(Algorithm::Online) => self.given.momentum.or(Some(0.5)),
                _ => None,
            },
            batch_size: gradient.and_then(|gradient| self.batch_size_for(gradient, rows)),
            damping: gradient
                .filter(|gradient| gradient.is_second_order())
                .map(|_| self.given.damping.unwrap_or(rows as f32 / 100.0)),
            genetic,
        }
    }

    fn resolve_genetic(&self, shape: &NetworkShape, rows: usize) -> Genetic {
        let schedule = self.given.schedule.unwrap_or(GeneticSchedule::GaThenBp);
        let backprop = (schedule != GeneticSchedule::GaOnly)
            .then(|| self.given.backprop.map_or_else(|| self.implied_algorithm(shape, rows), Algorithm::from));
        // Every generation of the interleaved schedule trains its whole population.
        let (population, brevity) = if schedule == GeneticSchedule::Interleaved { (6, 5) } else { (40, 1) };
        Genetic {
            schedule,
            population: self.given.population.unwrap_or(population),
            crossover_rate: self.given.crossover_rate.unwrap_or(0.7),
            mutation_rate: self.given.mutation_rate.unwrap_or((1.0 / shape.weight_count() as f32).clamp(0.001, 0.1)),
            stall_window: self.given.stall_window.unwrap_or(if schedule == GeneticSchedule::Interleaved {
                2
            } else {
                10
            }),
            rounds: (schedule == GeneticSchedule::BpThenGa).then(|| self.given.rounds.unwrap_or(3)),
            backprop,
            backprop_epochs: backprop.map(|backprop| {
                self.given.backprop_epochs.unwrap_or_else(|| self.usual_epochs(backprop, rows) / brevity)
            }),
        }
    }

    /// Whether the decay is the usual one for numbers, which the data may overrule.
    pub(crate) fn leaves_decay_open(&self) -> bool {
        self.given.decay.is_none() && !self.goal_lifts_decay() && !self.classifies
    }

    /// Decay would hold the loss above a goal, but it is the whole point of `bayesian`.
    fn goal_lifts_decay(&self) -> bool {
        self.has_goal() && self.given.algorithm != Some(Algorithm::Bayesian)
    }

    fn has_goal(&self) -> bool {
        self.given.goal.is_some_and(|goal| goal > 0.0)
    }

    fn batch_size_for(&self, algorithm: Algorithm, rows: usize) -> Option<usize> {
        match algorithm {
            Algorithm::Adam => self.given.batch_size.or(Some(if rows < 4096 { 32 } else { 256 })),
            Algorithm::Online | Algorithm::Perceptron => Some(1),
            _ => None,
        }
    }

    fn usual_epochs(&self, algorithm: Algorithm, rows: usize) -> usize {
        let steps = rows.div_ceil(self.batch_size_for(algorithm, rows).unwrap_or(rows).max(1)).max(1);
        match algorithm {
            Algorithm::Batch => 3000,
            Algorithm::Adam => (20_000 / steps).clamp(20, 1000),
            Algorithm::Online | Algorithm::Perceptron => (150_000 / steps).clamp(10, 1000),
            _ if self.has_goal() => 1000,
            Algorithm::Bayesian => 200,
            _ => 100,
        }
    }

    /// On numbers the second-order trainers need no rows held back, as their decay follows the noise.
    fn validation_fraction(&self, algorithm: Algorithm, rows: usize) -> f32 {
        let stops_early = match algorithm {
            _ if self.given.patience.is_some() => rows >= 20,
            _ if rows < 100 => false,
            Algorithm::Adam | Algorithm::Batch | Algorithm::Online => true,
            // Chasing a goal below the noise overfits, so there must be better weights to fall back on.
            Algorithm::Lm => self.classifies || self.has_goal(),
            Algorithm::Genetic => self.has_goal(),
            Algorithm::Bayesian | Algorithm::Perceptron => false,
        };
        self.given.validation.unwrap_or(if stops_early { USUAL_VALIDATION } else { 0.0 })
    }

    fn usual_decay(&self, algorithm: Algorithm, shape: &NetworkShape, rows: usize) -> f32 {
        // A sigmoid needs weights at least twice as large as tanh does for the same curve.
        let is_sigmoid = shape.activation == Activation::Sigmoid && !shape.hidden.is_empty();
        let scale = if is_sigmoid { shape.steepness.min(1.0).powi(2) / 4.0 } else { 1.0 };
        match algorithm {
            Algorithm::Perceptron => 0.0,
            _ if self.goal_lifts_decay() => 0.0,
            _ if self.classifies => 0.1 * scale,
            _ => (3.0 + 5.0 * (shape.weight_count() as f32 / (rows * shape.outputs) as f32).min(1.0)) * scale,
        }
    }

    /// Names what was given and has no effect. It is not an error, so that a retraining can change the algorithm.
    pub(crate) fn unused(&self, trainer: &Trainer) -> Option<Warning> {
        let genetic = trainer.genetic.as_ref();
        let staged = genetic.is_some_and(|genetic| genetic.backprop.is_some());
        let options = [
            ("learning_rate", self.given.learning_rate.is_some(), trainer.learning_rate.is_some()),
            ("momentum", self.given.momentum.is_some(), trainer.momentum.is_some()),
            ("batch_size", self.given.batch_size.is_some(), trainer.batch_size == self.given.batch_size),
            ("damping", self.given.damping.is_some(), trainer.damping.is_some()),
            ("schedule", self.given.schedule.is_some(), genetic.is_some()),
            ("population", self.given.population.is_some(), genetic.is_some()),
            ("crossover_rate", self.given.crossover_rate.is_some(), genetic.is_some()),
            ("mutation_rate", self.given.mutation_rate.is_some(), genetic.is_some()),
            ("stall_window", self.given.stall_window.is_some(), genetic.is_some()),
            ("rounds", self.given.rounds.is_some(), genetic.is_some_and(|genetic| genetic.rounds.is_some())),
            ("backprop", self.given.backprop.is_some(), staged),
            ("backprop_epochs", self.given.backprop_epochs.is_some(), staged),
        ];
        let unused = options.iter().filter(|(_, given, used)| *given && !used);
        let names: Vec<_> = unused.map(|(name, ..)| format!("`trainer.{name}`")).collect();
        (!names.is_empty())
            .then(|| Warning::new("unused_option", format!("this trainer does not use {}", names.join(", "))))
    }
}

/// The steepest curvature of a layer grows with its inputs, so plain descent must step less far in a wide one.
fn usual_rates(algorithm: Algorithm, shape: &NetworkShape) -> Vec<f32> {
    let is_sigmoid = shape.activation == Activation::Sigmoid && !shape.hidden.is_empty();
    let by_layer = |scale: f32| {
        let scale = if is_sigmoid { 3.0 * scale } else { scale };
        shape.layers().map(|layer| scale / (layer.inputs + 4) as f32).collect()
    };
    match algorithm {
        Algorithm::Adam => vec![(0.15 / shape.hidden.iter().copied().max().unwrap_or(1) as f32).min(0.01)],
        Algorithm::Batch => by_layer(1.0),
        Algorithm::Online => by_layer(0.1),
        _ => vec![1.0],
    }
}
