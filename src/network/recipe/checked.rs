//! From a request's options to a trained ensemble.

use fastrand::Rng;
use rayon::prelude::*;

use super::options::{HiddenLayers, Loss, NetworkOptions};
use super::report::TrainingReport;
use super::trainer_defaults::TrainerDraft;
use super::{decay_probe, search};
use crate::error::{Error, Result, Warning};
use crate::limits::{Limits, Need};
use crate::network::model::ensemble::Ensemble;
use crate::network::model::gradient_check::check_gradient;
use crate::network::model::pass::Workspace;
use crate::network::model::samples::{SampleSplit, Samples};
use crate::network::model::shape::{Activation, NetworkShape};
use crate::network::model::weights::Network;
use crate::network::train::lm::Lm;
use crate::network::train::stopping::{StopReason, TrainingFailure, TrainingOutcome};
use crate::network::train::trainer::{Algorithm, Trainer};
use crate::options::OptionGroup;
use crate::progress::Task;

const USUAL_SEED: u64 = 1;
const MOST_LAYERS: usize = 100;
/// An ensemble or a population may hold this many times the weights of the largest network.
const MOST_COPIES: usize = 20;
/// How often a default learning rate is quartered before a divergence is reported.
const MOST_RETRIES: usize = 4;

/// Validated options for a network and its training.
#[derive(Debug, Clone)]
pub struct Recipe {
    /// None to size one layer by the data.
    hidden: Option<HiddenLayers>,
    activation: Activation,
    output_activation: Activation,
    steepness: f32,
    trainer: TrainerDraft,
    repeats: Option<usize>,
    most_repeats: usize,
    seed: u64,
    check_gradient: bool,
}

/// What a recipe gives.
#[derive(Debug, Clone)]
pub struct TrainedEnsemble {
    /// The networks.
    pub ensemble: Ensemble,
    /// How the first one's training went.
    pub report: TrainingReport,
    /// Options that had no effect, or a goal that was missed.
    pub warnings: Vec<Warning>,
}

impl Recipe {
    /// For targets that are numbers.
    pub fn for_numbers(options: &NetworkOptions) -> Result<Self> {
        let recipe = Self::new(options, Activation::Linear)?;
        if recipe.is_perceptron() {
            let detail = "the perceptron only classifies the rows of a table; choose another `trainer.algorithm`";
            return Err(Error::invalid("invalid_option", detail));
        }
        Ok(recipe)
    }

    /// For targets with a line for each class, which is 1 in that class's rows and 0 in the others.
    pub fn for_classes(options: &NetworkOptions, loss: Option<Loss>) -> Result<Self> {
        let usual_output = if loss == Some(Loss::SquaredError) { Activation::Sigmoid } else { Activation::Softmax };
        let mut recipe = Self::new(options, usual_output)?;
        recipe.trainer.classifies = true;
        let refuse = |detail| Err(Error::invalid("conflicting_option", detail));
        if loss == Some(Loss::CrossEntropy) && recipe.output_activation != Activation::Softmax {
            return refuse("`loss=cross_entropy` has a softmax output; leave out `output_activation`");
        }
        if recipe.is_perceptron() {
            let linear = HiddenLayers::Sizes(Vec::new());
            if recipe.hidden.as_ref().is_some_and(|hidden| *hidden != linear) {
                return refuse("the perceptron has no hidden layer; give `hidden` as [], or choose another algorithm");
            }
            if recipe.check_gradient {
                return refuse("the perceptron's step has no gradient; leave out `check_gradient`");
            }
            (recipe.hidden, recipe.output_activation) = (Some(linear), Activation::Step);
        }
        Ok(recipe)
    }

    fn new(options: &NetworkOptions, usual_output: Activation) -> Result<Self> {
        options.check()?;
        for (name, activation) in [("activation", options.activation), ("output_activation", options.output_activation)]
        {
            if matches!(activation, Some(Activation::Softmax | Activation::Step)) {
                let detail =
                    format!("`{name}` cannot be softmax or a step; they follow from `loss` and the perceptron");
                return Err(Error::invalid("invalid_option", detail));
            }
        }
        let recipe = Self {
            hidden: options.hidden.clone(),
            activation: options.activation.unwrap_or(Activation::Tanh),
            output_activation: options.output_activation.unwrap_or(usual_output),
            steepness: options.steepness.unwrap_or(1.0),
            trainer: TrainerDraft::new(&options.trainer),
            repeats: options.repeats,
            most_repeats: usize::MAX,
            seed: options.seed.unwrap_or(USUAL_SEED),
            check_gradient: options.check_gradient.unwrap_or(false),
        };
        let layers = match &recipe.hidden {
            Some(HiddenLayers::Sizes(hidden)) => hidden.len() + 1,
            None => 2,
            Some(HiddenLayers::Search) => 1,
        };
        let rates = recipe.trainer.given.learning_rate.as_ref().map_or(1, Vec::len);
        let detail = if layers > MOST_LAYERS + 1 {
            format!("`hidden` has {} layers, and may have {MOST_LAYERS}", layers - 1)
        } else if rates > 1 && recipe.searches() {
            "`hidden=search` varies the layers, so give `trainer.learning_rate` as one number".to_owned()
        } else if rates > 1 && rates != layers {
            format!("`trainer.learning_rate` has {rates} rates; give one, or {layers}: one a layer, the output's last")
        } else {
            return Ok(recipe);
        };
        Err(Error::invalid("invalid_option", detail))
    }

    fn searches(&self) -> bool {
        self.hidden == Some(HiddenLayers::Search)
    }

    fn is_perceptron(&self) -> bool {
        self.trainer.given.algorithm == Some(Algorithm::Perceptron)
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn repeats_given(&self) -> Option<usize> {
        self.repeats
    }

    pub(crate) fn checks_gradient(&self) -> bool {
        self.check_gradient
    }

    /// A cheaper recipe, for side fits: fewer networks, and no gradient check.
    pub(crate) fn with_at_most_repeats(&self, most_repeats: usize) -> Self {
        Self { most_repeats, check_gradient: false, ..self.clone() }
    }

    /// Where the targets must lie, if the output's activation cannot give every number.
    pub(crate) fn target_range(&self) -> Option<(f32, f32)> {
        match self.output_activation {
            Activation::Sigmoid => Some((0.1, 0.9)),
            Activation::Tanh => Some((-0.8, 0.8)),
            Activation::Relu => Some((0.5, 2.5)),
            _ => None,
        }
    }

    /// For a search, the largest shape that it tries.
    fn shape(&self, rows: usize, inputs: usize, outputs: usize) -> NetworkShape {
        let Self { activation, output_activation, steepness, .. } = *self;
        let linear =
            NetworkShape { activation, output_activation, steepness, ..NetworkShape::new(inputs, &[], outputs) };
        match &self.hidden {
            Some(HiddenLayers::Sizes(hidden)) => NetworkShape { hidden: hidden.clone(), ..linear },
            None => self.trainer.usual_shape(&linear, rows),
            Some(HiddenLayers::Search) => search::largest(&linear),
        }
    }

    /// Several starts are averaged by default where they are cheap and would differ.
    fn repeats(&self, shape: &NetworkShape, trainer: &Trainer, rows: usize) -> usize {
        let is_cheap = trainer.cost(shape.weight_count(), rows, shape.outputs) < 0.5;
        let is_worthwhile = trainer.algorithm.is_second_order() && !shape.hidden.is_empty() && is_cheap;
        self.repeats.unwrap_or(if is_worthwhile { 5 } else { 1 }).min(self.most_repeats)
    }

    /// Refuses a network that is past the limits.
    pub fn check(&self, inputs: usize, outputs: usize, limits: &Limits) -> Result<()> {
        // The most rows give the widest default, and the fewest give the default trainer that takes most memory.
        const MANY_ROWS: usize = 1 << 24;
        let shape = self.shape(MANY_ROWS, inputs, outputs);
        let (weights, trainer) = (shape.weight_count(), self.trainer.resolve(&shape, 1));
        let population = trainer.genetic.as_ref().map_or(1, |genetic| genetic.population);
        let (copies, most_in_all) = (population.max(self.repeats.unwrap_or(1)), MOST_COPIES * limits.max_weights);
        let problem = if weights > limits.max_weights {
            format!("the limit is {}; make `hidden` smaller or use fewer inputs", limits.max_weights)
        } else if weights > limits.max_lm_weights
            && trainer.gradient_algorithm().is_some_and(Algorithm::is_second_order)
        {
            format!(
                "the limit for `lm` and `bayesian` is {}; make `hidden` smaller or use `adam`",
                limits.max_lm_weights
            )
        } else if weights * copies > most_in_all {
            format!("{copies} of them pass the limit of {most_in_all}; lower `repeats` or `trainer.population`")
        } else {
            return Ok(());
        };
        let detail = format!(
            "a network with {inputs} inputs and `hidden` {:?} has {weights} weights, and {problem}",
            shape.hidden
        );
        Err(Error::invalid("too_many_weights", detail))
    }

    /// Rough CPU seconds for one [`Self::fit`].
    pub fn cost(&self, rows: usize, inputs: usize, outputs: usize) -> f64 {
        let shape = self.shape(rows, inputs, outputs);
        let (weights, trainer) = (shape.weight_count(), self.trainer.resolve(&shape, rows.max(1)));
        let candidates = if self.searches() { search::MOST_CANDIDATES } else { 0 };
        self.repeats(&shape, &trainer, rows) as f64 * trainer.cost(weights, rows, outputs)
            + candidates as f64 * trainer.cost(weights / 2, rows.min(search::MOST_ROWS), outputs)
    }

    /// What one [`Self::fit`] takes beside its samples. Its `bytes` are the ensemble's.
    pub fn need(&self, rows: usize, inputs: usize, outputs: usize) -> Need {
        let shape = self.shape(rows, inputs, outputs);
        let (weights, trainer) = (shape.weight_count() as f64, self.trainer.resolve(&shape, rows.max(1)));
        let repeats = self.repeats(&shape, &trainer, rows);
        // Gradients, moments and the best weights so far; or two generations.
        let copies = trainer.genetic.as_ref().map_or(8, |genetic| 8 + 2 * genetic.population) as f64;
        let is_second_order = trainer.gradient_algorithm().is_some_and(Algorithm::is_second_order);
        let system = if is_second_order { 24.0 * weights * weights } else { 0.0 };
        let searched = if self.searches() { search::MOST_CANDIDATES } else { 0 };
        Need::new(self.cost(rows, inputs, outputs), repeats as f64 * (200.0 + 4.0 * weights))
            .on_threads(repeats.max(searched), 4.0 * weights * copies + system + 16.0 * (rows * outputs) as f64)
    }

    /// Any validation rows are the last ones. Networks start from those of `warm`, if it has the same shape.
    pub fn fit(&self, samples: Samples, warm: Option<&Ensemble>, mut task: Task) -> Result<TrainedEnsemble> {
        let rows = samples.rows();
        if samples.inputs.is_empty() || samples.targets.is_empty() {
            return Err(Error::invalid("too_few_rows", "there are no complete rows to train on"));
        }
        samples.check_finite(task)?;
        let mut shape = self.shape(rows, samples.inputs.nrows(), samples.targets.nrows());
        let mut options = self.trainer.clone();
        if options.leaves_decay_open() {
            let trial = if self.searches() { options.usual_shape(&shape, rows) } else { shape.clone() };
            let usual = options.resolve(&trial, rows).decay;
            options.given.decay = decay_probe::lighter_decay(&trial, usual, samples, self.seed, task)?;
        }
        let mut candidates = None;
        if self.searches() {
            let tried = search::search(&shape, &options, samples, self.seed, task.part(0.8))?;
            shape.hidden.clone_from(&tried[0].hidden);
            options.given.learning_rate.clone_from(&tried[0].learning_rate);
            (candidates, task) = (Some(tried), task.part(0.2));
        }
        let mut trainer = options.resolve(&shape, rows);
        let repeats = self.repeats(&shape, &trainer, rows);
        let warm = warm.filter(|warm| *warm.shape() == shape).map_or(&[][..], |warm| &warm.networks);
        let split = SampleSplit::new(samples, trainer.validation);
        let mut retries = if self.trainer.given.learning_rate.is_none() { MOST_RETRIES } else { 0 };
        let (networks, mut outcomes): (Vec<_>, Vec<_>) = loop {
            match self.train_all(&shape, &trainer, repeats, split, warm, task) {
                Err(TrainingFailure::Diverged(_)) if retries > 0 => retries -= 1,
                trained => break trained?.into_iter().unzip(),
            }
            trainer.learning_rate.iter_mut().flatten().for_each(|rate| *rate /= 4.0);
        };

        let first = outcomes.swap_remove(0);
        let check = || check_gradient(&Network::seeded(shape.clone(), self.seed, 1.0), samples, task);
        let gradient_check = self.check_gradient.then(check).transpose()?;
        let loss = match trainer.batch_size {
            // An epoch of small batches reports the mean over weights that were changing.
            Some(2..) => networks[0].loss(split.training, &mut Workspace::default(), task)?,
            _ => first.loss,
        };
        let warnings = self.trainer.unused(&trainer).into_iter().chain(missed_goal(&trainer, &first)).collect();
        let report = TrainingReport {
            hidden: shape.hidden,
            activation: shape.activation,
            output_activation: shape.output_activation,
            steepness: shape.steepness,
            trainer,
            repeats,
            seed: self.seed,
            loss,
            validation_loss: first.validation_loss,
            epochs_run: first.epochs,
            stop_reason: first.stop,
            loss_curve: first.curve,
            loss_curve_step: first.curve_step,
            gradient_check,
            search: candidates,
        };
        Ok(TrainedEnsemble { ensemble: Ensemble { networks }, report, warnings })
    }

    /// Each network is seeded by its index, so the result is the same on any number of threads.
    fn train_all(
        &self,
        shape: &NetworkShape,
        trainer: &Trainer,
        repeats: usize,
        split: SampleSplit,
        warm: &[Network],
        task: Task,
    ) -> Result<Vec<(Network, TrainingOutcome)>, TrainingFailure> {
        let mut seeds = Rng::with_seed(self.seed);
        let rngs: Vec<_> = (0..repeats).map(|_| seeds.fork()).collect();
        let train = |lm: &mut Lm, (index, mut rng): (usize, Rng)| {
            let seed = rng.u64(..);
            let mut network = warm.get(index).cloned().unwrap_or_else(|| Network::seeded(shape.clone(), seed, 1.0));
            let outcome = trainer.train(&mut network, split, &mut rng, lm, task.nth(index, repeats))?;
            Ok((network, outcome))
        };
        rngs.into_par_iter().enumerate().map_init(Lm::default, train).collect()
    }
}

fn missed_goal(trainer: &Trainer, outcome: &TrainingOutcome) -> Option<Warning> {
    (trainer.goal > 0.0 && outcome.stop != StopReason::Goal).then(|| {
        let message = format!(
            "the weights that were kept have a loss of {}, above the `trainer.goal` of {}",
            outcome.loss, trainer.goal
        );
        Warning::new("goal_not_reached", message)
    })
}
