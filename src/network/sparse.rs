//! A ReLU network for rows in which most inputs are zero, such as one-hot days and keys.
//!
//! SIMD lanes run across a layer's units, not across rows, so a row costs only as much as its inputs that are set, and
//! a step of Adam touches only the weights that its batch used.

use fastrand::Rng;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::train::adam::{AdamStep, Moments};

/// Units in each of the two hidden layers.
pub(crate) const SPARSE_WIDTH: usize = 32;

type Units = [f32; SPARSE_WIDTH];

/// An input's number, and its value.
pub(crate) type SparseInput = (u32, f32);

/// The lines of weights: one for each unit of the first layer, the second layer's biases, the output's weights, the
/// first layer's biases, and then one for each input.
const SECOND_BIAS: usize = SPARSE_WIDTH;
const OUTPUT: usize = SPARSE_WIDTH + 1;
const FIRST_BIAS: usize = SPARSE_WIDTH + 2;
const INPUTS: usize = SPARSE_WIDTH + 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SparseNet {
    lines: Vec<Units>,
}

/// Rows of inputs, end to end.
#[derive(Debug, Default)]
pub(crate) struct SparseRows {
    inputs: Vec<SparseInput>,
    ends: Vec<usize>,
}

impl SparseRows {
    /// Adds an input to the row that is being made.
    #[inline]
    pub(crate) fn set(&mut self, input: usize, value: f32) {
        if value != 0.0 {
            self.inputs.push((input as u32, value));
        }
    }

    pub(crate) fn end_row(&mut self) {
        self.ends.push(self.inputs.len());
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[SparseInput] {
        &self.inputs[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }
}

#[inline(always)]
fn add_scaled(sums: &mut Units, line: &Units, factor: f32) {
    sums.iter_mut().zip(line).for_each(|(sum, weight)| *sum += factor * weight);
}

#[inline(always)]
fn dot(a: &Units, b: &Units) -> f32 {
    let mut lanes = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum()
}

/// The units that fired, as bits. Walking them costs no branch that the data decides.
#[inline(always)]
fn fired(units: &Units) -> impl Iterator<Item = usize> {
    let mut bits = (0..SPARSE_WIDTH).fold(0u32, |bits, unit| bits | u32::from(units[unit] > 0.0) << unit);
    std::iter::from_fn(move || {
        let unit = (bits != 0).then(|| bits.trailing_zeros() as usize % SPARSE_WIDTH);
        bits &= bits.wrapping_sub(1);
        unit
    })
}

impl SparseNet {
    /// It gives 0 for every row. Inputs from `seeded` on start with no weight, so one that is seldom set stays harmless.
    pub(crate) fn new(inputs: usize, seeded: usize, random: &mut Rng) -> Self {
        let mut line = |line: usize| {
            let size = match line {
                SECOND_BIAS | OUTPUT => 0.0,
                _ if line < INPUTS + seeded => 0.3,
                _ => 0.0,
            };
            std::array::from_fn(|_| size * (2.0 * random.f32() - 1.0))
        };
        Self { lines: (0..INPUTS + inputs).map(&mut line).collect() }
    }

    /// What the two layers give.
    #[inline(always)]
    fn forward(&self, row: &[SparseInput]) -> (Units, Units) {
        let mut first = self.lines[FIRST_BIAS];
        for &(input, value) in row {
            add_scaled(&mut first, &self.lines[INPUTS + input as usize], value);
        }
        let mut second = self.lines[SECOND_BIAS];
        for unit in fired(&first) {
            add_scaled(&mut second, &self.lines[unit], first[unit]);
        }
        second.iter_mut().for_each(|unit| *unit = unit.max(0.0));
        (first, second)
    }

    /// One output for each row.
    pub(crate) fn outputs(&self, rows: &SparseRows) -> Vec<f32> {
        #[inline(always)]
        fn run(network: &SparseNet, rows: &SparseRows, outputs: &mut [f32]) {
            for (row, output) in outputs.iter_mut().enumerate() {
                *output = dot(&network.forward(rows.row(row)).1, &network.lines[OUTPUT]);
            }
        }
        let mut outputs = vec![0.0; rows.ends.len()];
        dispatch!(Level::new(), _ => run(self, rows, &mut outputs));
        outputs
    }

    /// Multiplies its output.
    pub(crate) fn scale(&mut self, factor: f32) {
        self.lines[OUTPUT].iter_mut().for_each(|weight| *weight *= factor);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.lines[..])
    }
}

/// A row to learn from.
pub(crate) struct SparseExample<'a> {
    pub inputs: &'a [SparseInput],
    pub target: f32,
    pub weight: f32,
}

/// Back-propagation of a Huber loss, with AdamW.
pub(crate) struct SparseTrainer {
    pub network: SparseNet,
    gradient: Vec<Units>,
    moments: Vec<(Units, Units)>,
    adam: AdamStep,
    /// The lines that the batch has used.
    used: Vec<usize>,
    is_used: Vec<bool>,
}

impl SparseTrainer {
    pub(crate) fn new(network: SparseNet) -> Self {
        let (count, zeros) = (network.lines.len(), [0.0; SPARSE_WIDTH]);
        Self {
            network,
            gradient: vec![zeros; count],
            moments: vec![(zeros, zeros); count],
            adam: AdamStep::default(),
            used: (0..INPUTS).collect(),
            is_used: vec![false; count],
        }
    }

    /// One step on a batch. An error counts in full up to `bend`, and no more beyond it.
    pub(crate) fn step(&mut self, batch: &[SparseExample], bend: f32, rate: f32, decay: f32) {
        #[inline(always)]
        fn run(trainer: &mut SparseTrainer, batch: &[SparseExample], bend: f32, rate: f32, decay: f32) {
            for example in batch {
                trainer.add_gradient(example, bend);
            }
            let step = rate * trainer.adam.next_correction();
            for &line in &trainer.used {
                let (means, squares) = &mut trainer.moments[line];
                let (weights, gradient) = (&mut trainer.network.lines[line], &mut trainer.gradient[line]);
                let shrink = rate * decay;
                Moments { means, squares }.update(weights, gradient, &[1.0; SPARSE_WIDTH], step, shrink);
                (*gradient, trainer.is_used[line]) = ([0.0; SPARSE_WIDTH], false);
            }
            trainer.used.truncate(INPUTS);
        }
        dispatch!(Level::new(), _ => run(self, batch, bend, rate, decay));
    }

    #[inline(always)]
    fn add_gradient(&mut self, example: &SparseExample, bend: f32) {
        let lines = &self.network.lines;
        let (first, second) = self.network.forward(example.inputs);
        let slope = example.weight * (dot(&second, &lines[OUTPUT]) - example.target).clamp(-bend, bend);
        add_scaled(&mut self.gradient[OUTPUT], &second, slope);
        let mut outer = lines[OUTPUT];
        outer.iter_mut().zip(second).for_each(|(delta, unit)| *delta *= if unit > 0.0 { slope } else { 0.0 });
        add_scaled(&mut self.gradient[SECOND_BIAS], &outer, 1.0);
        let mut inner = [0.0; SPARSE_WIDTH];
        for unit in fired(&first) {
            inner[unit] = dot(&lines[unit], &outer);
            add_scaled(&mut self.gradient[unit], &outer, first[unit]);
        }
        add_scaled(&mut self.gradient[FIRST_BIAS], &inner, 1.0);
        for &(input, value) in example.inputs {
            let line = INPUTS + input as usize;
            add_scaled(&mut self.gradient[line], &inner, value);
            if !std::mem::replace(&mut self.is_used[line], true) {
                self.used.push(line);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_what_no_sum_of_its_inputs_gives() {
        let mut rows = SparseRows::default();
        for (a, b) in [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)] {
            rows.set(0, a);
            rows.set(1, b);
            rows.end_row();
        }
        let targets = [0.0, 1.0, 1.0, 0.0];
        let example = |row: usize| SparseExample { inputs: rows.row(row), target: targets[row], weight: 1.0 };
        let mut trainer = SparseTrainer::new(SparseNet::new(2, 2, &mut Rng::with_seed(1)));
        (0..400).for_each(|_| trainer.step(&[0, 1, 2, 3].map(example), 2.0, 0.01, 0.0));
        let outputs = trainer.network.outputs(&rows);
        assert!(outputs.iter().zip(targets).all(|(output, target)| (output - target).abs() < 0.05), "{outputs:?}");
    }
}
