//! Trains the prior with Adam on an endless supply of synthetic series.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::embedded::{self, Pretraining};
use super::head::{self, StepFrame, StepOutputs};
use super::inputs::{self, PriorWindow};
use super::synthetic::generate;
use super::synthetic::kinds::{SeriesKind, SeriesTraits};
use super::synthetic::random::Random;
use crate::error::Result;
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::{Prepared, SeasonHints, Seasons};
use crate::network::{Adam, Network, Workspace, extent};
use crate::progress::Task;

/// Each shard makes its own examples and gradient, so that two threads share the work.
const SHARDS: usize = 2;
const SHARD_BATCH: usize = 256;
const BATCHES_A_PASS: usize = 128;
/// Making an example costs about as much as learning from it, so each is used twice.
const PASSES: usize = 2;
const PEAK_RATE: f32 = 1.5e-3;
const DECAY: f32 = 0.03;

struct Example {
    inputs: [f32; inputs::COUNT],
    frame: StepFrame,
    actual: f32,
}

struct Shard {
    random: Random,
    examples: Vec<Example>,
    order: Vec<usize>,
    workspace: Workspace,
    gradient: Vec<f32>,
    error: f32,
}

/// The weights as a safetensors file. The loss shown is the median's error beside the best simple rule's.
pub(crate) fn pretrain(settings: &Pretraining, task: Task) -> Result<Vec<u8>> {
    let mut network = Network::seeded(embedded::shape(&settings.hidden), settings.seed, 0.5);
    // With the outputs at zero, training starts from the simple rules weighted by their errors.
    let into_outputs = head::OUTPUTS * (settings.hidden.last().map_or(0, |width| width + 1) + inputs::COUNT);
    network.weights.iter_mut().rev().take(into_outputs).for_each(|weight| *weight = 0.0);
    let mut adam = Adam::new(&network.shape);
    let mut seeds = fastrand::Rng::with_seed(settings.seed);
    let mut shards = [(); SHARDS].map(|()| Shard::new(seeds.fork(), network.weights.len()));

    let (mut curve, steps, mut step) = (Vec::new(), settings.rounds * PASSES * BATCHES_A_PASS, 0);
    for _ in 0..settings.rounds {
        task.check()?;
        shards.par_iter_mut().for_each(Shard::refill);
        for batch in (0..BATCHES_A_PASS).cycle().take(PASSES * BATCHES_A_PASS) {
            shards.par_iter_mut().for_each(|shard| shard.learn(&network, batch));
            let [first, second] = &mut shards;
            first.gradient.iter_mut().zip(&second.gradient).for_each(|(sum, part)| *sum += part);
            step += 1;
            let done = step as f32 / steps as f32;
            // It warms up, holds, and then falls in a line to almost nothing.
            let rate = PEAK_RATE * (step as f32 / 300.0).min((1.0 - done) / 0.85 + 0.002).min(1.0);
            adam.step(&mut network, &first.gradient, rate, DECAY);
        }
        curve.push(
            shards.iter().map(|shard| shard.error).sum::<f32>()
                / (SHARDS * PASSES * BATCHES_A_PASS * SHARD_BATCH) as f32,
        );
        task.show_losses(&curve);
        task.advance(1.0 / settings.rounds as f64);
    }
    embedded::encode(&network, settings)
}

impl Shard {
    fn new(rng: fastrand::Rng, weights: usize) -> Self {
        let order = (0..BATCHES_A_PASS * SHARD_BATCH).collect();
        Self {
            random: Random(rng),
            examples: Vec::new(),
            order,
            workspace: Workspace::default(),
            gradient: vec![0.0; weights],
            error: 0.0,
        }
    }

    fn refill(&mut self) {
        self.error = 0.0;
        self.examples.clear();
        while self.examples.len() < self.order.len() {
            add_examples(&mut self.random, &mut self.examples);
        }
    }

    fn learn(&mut self, network: &Network, batch: usize) {
        if batch == 0 {
            self.random.0.shuffle(&mut self.order);
        }
        let chosen = || self.order[batch * SHARD_BATCH..][..SHARD_BATCH].iter().map(|&index| &self.examples[index]);
        let inputs: Vec<_> = chosen().map(|example| example.inputs).collect();
        let inputs =
            ArrayView2::from_shape((SHARD_BATCH, inputs::COUNT), inputs.as_flattened()).expect("a whole batch");
        let outputs = network.forward(inputs.t(), &mut self.workspace);
        let mut slopes = Array2::zeros((head::OUTPUTS, SHARD_BATCH));
        for (row, example) in chosen().enumerate() {
            let reading = StepOutputs::new(&example.frame, std::array::from_fn(|output| outputs[[output, row]]));
            let (gradient, error) = reading.gradient(example.actual);
            slopes
                .column_mut(row)
                .iter_mut()
                .zip(gradient)
                .for_each(|(slot, slope)| *slot = slope / SHARD_BATCH as f32);
            self.error += error.min(5.0);
        }
        self.gradient.fill(0.0);
        network.backward(slopes.view(), &mut self.workspace, &mut self.gradient);
    }
}

/// Makes one series and asks about a few of its future steps, through the preparation that real series get.
fn add_examples(random: &mut Random, examples: &mut Vec<Example>) {
    let kind = SeriesKind::draw(random);
    let (shortest, longest) = kind.lengths;
    let history =
        if random.chance(0.04) { random.scale(3.0, shortest) } else { random.scale(shortest, longest) } as usize;
    let traits = SeriesTraits::draw(random, kind, history);
    let horizon = if random.chance(0.1) { inputs::reach([Some(traits.period), None]) } else { kind.horizon };
    let values = generate::series(random, &traits, history + horizon);
    let (past, future) = values.split_at(history);
    let (low, high) = extent(past);
    if low == high {
        return;
    }
    let unstamped = random.chance(0.07);
    let hints = SeasonHints {
        pace: if unstamped { Pace::Unknown } else { traits.pace },
        periods: if unstamped { Vec::new() } else { traits.calendar },
        search: unstamped || traits.off_calendar || traits.pace == Pace::Minutely || random.chance(0.1),
        signed: random.chance(0.03),
    };
    let series = Prepared::new(past, &Seasons::choose(past, &hints));
    let window = PriorWindow::new(&series, hints.pace);
    let furthest = horizon.min(window.reach());
    for _ in 0..kind.rows {
        let ahead =
            if random.chance(0.3) { random.scale(1.0, furthest as f64) as usize } else { 1 + random.below(furthest) }
                .max(1);
        let mut inputs = [0.0; inputs::COUNT];
        let frame = window.step(ahead, &mut inputs);
        let actual = series.adjust(future[ahead - 1], ahead);
        examples.push(Example { inputs, frame, actual });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_synthetic_example_is_finite() {
        let (mut random, mut examples) = (Random(fastrand::Rng::with_seed(7)), Vec::new());
        while examples.len() < 5000 {
            add_examples(&mut random, &mut examples);
        }
        for Example { inputs, frame, actual } in &examples {
            let (gradient, _) = StepOutputs::new(frame, [0.0; head::OUTPUTS]).gradient(*actual);
            assert!(inputs.iter().chain(&gradient).all(|value| value.is_finite()), "{inputs:?} {gradient:?}");
        }
    }
}
