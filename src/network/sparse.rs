//! A ReLU network for rows of a few numbers and many one-hot inputs, such as days and keys.
//!
//! A one-hot input costs only where it is set, and a step of Adam touches only the weights that its batch used.

use fastrand::Rng;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::train::adam::{AdamStep, Moments};

/// Units in each of the two hidden layers.
pub(crate) const SPARSE_WIDTH: usize = 32;
/// Rows in one pass, whose units then stay in the nearest cache.
const CHUNK_ROWS: usize = 96;

type Units = [f32; SPARSE_WIDTH];

/// A one-hot input's number, and its value.
pub(crate) type Mark = (u32, f32);

/// The lines of weights: one for each unit of the first layer, the second layer's biases, the output's weights, the
/// first layer's biases, one for each number, and then one for each mark.
const SECOND_BIAS: usize = SPARSE_WIDTH;
const OUTPUT: usize = SPARSE_WIDTH + 1;
const FIRST_BIAS: usize = SPARSE_WIDTH + 2;
const NUMBERS: usize = SPARSE_WIDTH + 3;

const fn layer(first_line: usize, inputs: usize) -> Dense {
    Dense { start: first_line * SPARSE_WIDTH, inputs, outputs: SPARSE_WIDTH, starts_at_zero: false }
}

const SECOND_LAYER: Dense = layer(0, SPARSE_WIDTH);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SparseNet {
    numbers: usize,
    lines: Vec<Units>,
}

/// Rows that all have as many numbers, and as many marks of their own.
pub(crate) struct SparseRows {
    pub count: usize,
    pub numbers: Vec<f32>,
    pub marks: Vec<Mark>,
    /// The marks that every row has besides.
    pub common: Vec<Mark>,
}

/// What the two layers give for some rows.
#[derive(Default)]
struct SparseTrace {
    first: Vec<Units>,
    second: Vec<Units>,
}

#[inline(always)]
fn add_scaled(sums: &mut Units, line: &Units, factor: f32) {
    *sums = std::array::from_fn(|unit| sums[unit] + factor * line[unit]);
}

#[inline(always)]
fn dot(a: &Units, b: &Units) -> f32 {
    let mut lanes = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum()
}

#[inline(always)]
fn rectify(units: &mut [Units]) {
    units.as_flattened_mut().iter_mut().for_each(|unit| *unit = if *unit > 0.0 { *unit } else { 0.0 });
}

/// The slopes by a layer's sums, from those by what it gives.
#[inline(always)]
fn where_fired(slopes: &Units, units: &Units) -> Units {
    std::array::from_fn(|unit| if units[unit] > 0.0 { slopes[unit] } else { 0.0 })
}

impl SparseNet {
    /// It gives 0 for every row. Marks from `seeded` on start with no weight, so one that is seldom set stays harmless.
    pub(crate) fn new(numbers: usize, marks: usize, seeded: usize, random: &mut Rng) -> Self {
        let mut line = |line: usize| {
            let size = match line {
                SECOND_BIAS | OUTPUT => 0.0,
                _ if line < NUMBERS + numbers + seeded => 0.3,
                _ => 0.0,
            };
            std::array::from_fn(|_| size * (2.0 * random.f32() - 1.0))
        };
        Self { numbers, lines: (0..NUMBERS + numbers + marks).map(&mut line).collect() }
    }

    #[inline(always)]
    fn line_of(&self, mark: u32) -> usize {
        NUMBERS + self.numbers + mark as usize
    }

    #[inline(always)]
    fn with_marks(&self, mut sums: Units, marks: &[Mark]) -> Units {
        for &(mark, value) in marks {
            add_scaled(&mut sums, &self.lines[self.line_of(mark)], value);
        }
        sums
    }

    /// `trace.first` holds each row's bias and marks.
    #[inline(always)]
    fn forward(&self, numbers: &[f32], SparseTrace { first, second }: &mut SparseTrace) {
        let weights = self.lines.as_flattened();
        layer(NUMBERS, self.numbers).add(weights, numbers, first.as_flattened_mut());
        rectify(first);
        second.clear();
        second.resize(first.len(), self.lines[SECOND_BIAS]);
        SECOND_LAYER.add(weights, first.as_flattened(), second.as_flattened_mut());
        rectify(second);
    }

    /// One output for each row.
    pub(crate) fn outputs(&self, rows: &SparseRows) -> Vec<f32> {
        #[inline(always)]
        fn run(network: &SparseNet, rows: &SparseRows) -> Vec<f32> {
            let (mut outputs, mut trace) = (vec![0.0; rows.count], SparseTrace::default());
            let (bias, each) = (network.with_marks(network.lines[FIRST_BIAS], &rows.common), rows.marks_a_row());
            let chunks = outputs.chunks_mut(CHUNK_ROWS).zip(rows.numbers.chunks(CHUNK_ROWS * network.numbers));
            for (nth, (outputs, numbers)) in chunks.enumerate() {
                trace.first.resize(outputs.len(), bias);
                for (first, row) in trace.first.iter_mut().zip(nth * CHUNK_ROWS..) {
                    *first = network.with_marks(bias, &rows.marks[row * each..][..each]);
                }
                network.forward(numbers, &mut trace);
                for (output, second) in outputs.iter_mut().zip(&trace.second) {
                    *output = dot(second, &network.lines[OUTPUT]);
                }
            }
            outputs
        }
        dispatch!(Level::new(), _ => run(self, rows))
    }

    /// Multiplies its output.
    pub(crate) fn scale(&mut self, factor: f32) {
        self.lines[OUTPUT].iter_mut().for_each(|weight| *weight *= factor);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.lines[..])
    }
}

impl SparseRows {
    fn marks_a_row(&self) -> usize {
        self.marks.len() / self.count.max(1)
    }

    pub(crate) fn example(&self, row: usize, target: f32, weight: f32) -> SparseExample<'_> {
        let (width, each) = (self.numbers.len() / self.count, self.marks_a_row());
        let (numbers, marks) = (&self.numbers[row * width..][..width], &self.marks[row * each..][..each]);
        SparseExample { numbers, marks, common: &self.common, target, weight }
    }
}

/// A row to learn from.
pub(crate) struct SparseExample<'a> {
    numbers: &'a [f32],
    marks: &'a [Mark],
    pub common: &'a [Mark],
    target: f32,
    weight: f32,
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
    /// The batch's numbers, its units, and the slopes by its first layer.
    numbers: Vec<f32>,
    trace: SparseTrace,
    inner: Vec<Units>,
}

impl SparseTrainer {
    pub(crate) fn new(network: SparseNet) -> Self {
        let (count, zeros) = (network.lines.len(), [0.0; SPARSE_WIDTH]);
        Self {
            gradient: vec![zeros; count],
            moments: vec![(zeros, zeros); count],
            adam: AdamStep::default(),
            used: (0..network.line_of(0)).collect(),
            is_used: vec![false; count],
            numbers: Vec::new(),
            trace: SparseTrace::default(),
            inner: Vec::new(),
            network,
        }
    }

    /// One step on a batch. An error counts in full up to `bend`, and no more beyond it.
    pub(crate) fn step(&mut self, batch: &[SparseExample], bend: f32, rate: f32, decay: f32) {
        #[inline(always)]
        fn run(trainer: &mut SparseTrainer, batch: &[SparseExample], bend: f32, rate: f32, decay: f32) {
            trainer.forward(batch);
            trainer.backward(batch, bend);
            let step = rate * trainer.adam.next_correction();
            for &line in &trainer.used {
                let (means, squares) = &mut trainer.moments[line];
                let (weights, gradient) = (&mut trainer.network.lines[line], &mut trainer.gradient[line]);
                let shrink = rate * decay;
                Moments { means, squares }.update(weights, gradient, &[1.0; SPARSE_WIDTH], step, shrink);
                (*gradient, trainer.is_used[line]) = ([0.0; SPARSE_WIDTH], false);
            }
            trainer.used.truncate(trainer.network.line_of(0));
        }
        dispatch!(Level::new(), _ => run(self, batch, bend, rate, decay));
    }

    #[inline(always)]
    fn forward(&mut self, batch: &[SparseExample]) {
        let network = &self.network;
        self.numbers.clear();
        self.trace.first.clear();
        for example in batch {
            self.numbers.extend_from_slice(example.numbers);
            let bias = network.with_marks(network.lines[FIRST_BIAS], example.common);
            self.trace.first.push(network.with_marks(bias, example.marks));
        }
        network.forward(&self.numbers, &mut self.trace);
    }

    #[inline(always)]
    fn backward(&mut self, batch: &[SparseExample], bend: f32) {
        let Self { network, gradient, trace: SparseTrace { first, second }, inner, .. } = self;
        let (lines, zeros) = (&network.lines, [0.0; SPARSE_WIDTH]);
        // The second layer's units make way for the slopes by its sums.
        for (example, units) in batch.iter().zip(second.iter_mut()) {
            let slope = example.weight * (dot(units, &lines[OUTPUT]) - example.target).clamp(-bend, bend);
            add_scaled(&mut gradient[OUTPUT], units, slope);
            *units = where_fired(&std::array::from_fn(|unit| slope * lines[OUTPUT][unit]), units);
            add_scaled(&mut gradient[SECOND_BIAS], units, 1.0);
        }
        inner.clear();
        inner.resize(batch.len(), zeros);
        let (inputs, outer) = (first.as_flattened(), second.as_flattened());
        SECOND_LAYER.back(lines.as_flattened(), inputs, outer, gradient.as_flattened_mut(), inner.as_flattened_mut());
        for ((example, inner), units) in batch.iter().zip(inner.iter_mut()).zip(first.iter()) {
            let slopes = where_fired(inner, units);
            *inner = slopes;
            add_scaled(&mut gradient[FIRST_BIAS], &slopes, 1.0);
            for &(mark, value) in example.marks.iter().chain(example.common) {
                let line = network.line_of(mark);
                add_scaled(&mut gradient[line], &slopes, value);
                if !std::mem::replace(&mut self.is_used[line], true) {
                    self.used.push(line);
                }
            }
        }
        layer(NUMBERS, network.numbers).learn(&self.numbers, inner.as_flattened(), gradient.as_flattened_mut());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_what_no_sum_of_a_number_and_a_mark_gives() {
        let marks = [0, 1, 0, 1].map(|mark| (mark, 1.0)).to_vec();
        let rows = SparseRows { count: 4, numbers: vec![0.0, 0.0, 1.0, 1.0], marks, common: vec![(2, 0.5)] };
        let targets = [0.0, 1.0, 1.0, 0.0];
        let batch = [0, 1, 2, 3].map(|row| rows.example(row, targets[row], 1.0));
        let mut trainer = SparseTrainer::new(SparseNet::new(1, 3, 2, &mut Rng::with_seed(1)));
        (0..400).for_each(|_| trainer.step(&batch, 2.0, 0.01, 0.0));
        let outputs = trainer.network.outputs(&rows);
        assert!(outputs.iter().zip(targets).all(|(output, target)| (output - target).abs() < 0.05), "{outputs:?}");
    }
}
