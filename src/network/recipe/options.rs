//! The options of a network and of its trainer.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::error::Result;
use crate::network::model::shape::Activation;
use crate::network::train::trainer::{Algorithm, GeneticSchedule};
use crate::options::{InRange, OptionGroup, OptionShape, OptionValue, option_group, option_words};

const MOST_EPOCHS: usize = 10_000_000;

option_group! {
    /// A network's structure and training.
    pub struct NetworkOptions {
        /// Layer sizes such as `16,8`; `none` for a linear model; or `search`
        hidden: HiddenLayers where 1..=1_000_000,
        /// Of the hidden layers; `tanh` by default
        activation: Activation,
        /// `linear` by default
        output_activation: Activation,
        /// The sigmoid's; 1 by default
        steepness: f32 where 0.01..=100.0,
        /// Networks to average
        repeats: usize where 1..=1000,
        /// The same data, options and seed give the same numbers
        seed: u64 where 0..=u64::MAX,
        /// Compare back-propagation with central differences
        check_gradient: bool,
    } with {
        trainer: TrainerOptions,
    }
}

option_group! {
    /// How a network's weights are found.
    pub struct TrainerOptions in "trainer." {
        /// How the weights are found
        algorithm: Algorithm,
        /// The most epochs, or generations
        epochs: usize where 1..=MOST_EPOCHS,
        /// Stop at this mean squared error
        goal: f32 where 0.0..=1e6,
        /// Stop after this many epochs with no better validation error
        patience: usize where 1..=MOST_EPOCHS,
        /// The share of the data kept for early stopping
        validation: f32 where 0.0..=0.5,
        /// L2 weight decay, which spares biases
        decay: f32 where 0.0..=1e6,
        /// One rate, or one for each layer
        learning_rate: Vec<f32> where 1e-9..=1e3,
        /// For `batch` and `online`
        momentum: f32 where 0.0..=0.999,
        /// For `adam`
        batch_size: usize where 1..=1_000_000,
        /// The first damping, for `lm` and `bayesian`
        damping: f32 where 1e-7..=1e9,
        /// How `genetic` takes turns with back-propagation
        schedule: GeneticSchedule,
        /// For `genetic`
        population: usize where 2..=1000,
        /// For `genetic`
        crossover_rate: f32 where 0.0..=1.0,
        /// For `genetic`
        mutation_rate: f32 where 0.0..=1.0,
        /// Generations with no gain, after which `genetic` raises its rates
        stall_window: usize where 1..=MOST_EPOCHS,
        /// Turns of a `genetic` schedule that repeats
        rounds: usize where 1..=1000,
        /// The trainer that `genetic` takes turns with
        backprop: Backprop,
        /// Its epochs in each turn
        backprop_epochs: usize where 1..=MOST_EPOCHS,
    }
}

impl NetworkOptions {
    /// Whether they describe a network of the user's own, and do not only seed or repeat the default one.
    pub(crate) fn describe_a_network(&self) -> bool {
        !Self { repeats: None, seed: None, check_gradient: None, ..self.clone() }.is_empty()
    }
}

/// A network's hidden layers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HiddenLayers {
    /// The units in each; none for a linear model.
    Sizes(Vec<usize>),
    /// Chosen by their error on held-out rows.
    Search,
}

impl OptionValue for HiddenLayers {
    const SHAPE: OptionShape = OptionShape::Numbers;

    fn parse(name: &str, value: Value) -> Result<Self> {
        if value == "search" { Ok(Self::Search) } else { Vec::parse(name, value).map(Self::Sizes) }
    }
}

impl InRange for HiddenLayers {
    type Number = usize;

    fn check_range(&self, name: &str, range: &RangeInclusive<usize>) -> Result<()> {
        match self {
            Self::Sizes(sizes) => sizes.check_range(name, range),
            Self::Search => Ok(()),
        }
    }
}

/// The algorithms that follow a gradient, which the genetic trainer can take turns with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backprop {
    /// [`Algorithm::Lm`]
    Lm,
    /// [`Algorithm::Bayesian`]
    Bayesian,
    /// [`Algorithm::Adam`]
    Adam,
    /// [`Algorithm::Batch`]
    Batch,
    /// [`Algorithm::Online`]
    Online,
}

impl From<Backprop> for Algorithm {
    fn from(backprop: Backprop) -> Self {
        match backprop {
            Backprop::Lm => Self::Lm,
            Backprop::Bayesian => Self::Bayesian,
            Backprop::Adam => Self::Adam,
            Backprop::Batch => Self::Batch,
            Backprop::Online => Self::Online,
        }
    }
}

/// What a classifier's training lowers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// With a softmax output.
    CrossEntropy,
    /// With a sigmoid output, unless `output_activation` names another.
    SquaredError,
}

option_words!(Activation {
    "tanh" => Tanh, "sigmoid" => Sigmoid, "relu" => Relu, "linear" => Linear,
    "tansig" => Tanh, "logsig" => Sigmoid, "purelin" => Linear,
});
option_words!(Algorithm {
    "lm" => Lm, "bayesian" => Bayesian, "adam" => Adam, "batch" => Batch, "online" => Online,
    "genetic" => Genetic, "perceptron" => Perceptron,
});
option_words!(Backprop { "lm" => Lm, "bayesian" => Bayesian, "adam" => Adam, "batch" => Batch, "online" => Online });
option_words!(GeneticSchedule {
    "ga_then_bp" => GaThenBp, "bp_then_ga" => BpThenGa, "interleaved" => Interleaved, "ga_only" => GaOnly,
});
option_words!(Loss { "cross_entropy" => CrossEntropy, "squared_error" => SquaredError });
