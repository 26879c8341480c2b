//! One layer: a gated feed-forward block, and then the recurrence `state = keep · state + (1 − keep) · value`.

use std::ops::Range;

use crate::network::dense::{Dense, DenseList};
use crate::network::simd::kernels::{sigmoid_in_place, sum_of_squares};

#[derive(Debug, Clone)]
pub(super) struct RecurrentLayer {
    feed_gate: Dense,
    feed_value: Dense,
    feed_out: Dense,
    keep: Dense,
    value: Dense,
    gate: Dense,
    out: Dense,
    /// Added before the sigmoid, so that the units start with memories from one token to about fifty.
    keep_offsets: Vec<f32>,
}

/// What a forward pass leaves for the backward one.
#[derive(Default)]
pub(super) struct LayerTrace {
    feed_input: Normed,
    feed: Gated,
    mix_input: Normed,
    keeps: Vec<f32>,
    values: Vec<f32>,
    mix: Gated,
}

impl RecurrentLayer {
    pub(super) fn new(width: usize, list: &mut DenseList) -> Self {
        Self {
            feed_gate: list.seeded(width, 2 * width),
            feed_value: list.seeded(width, 2 * width),
            feed_out: list.zeroed(2 * width, width),
            keep: list.seeded(width, width),
            value: list.seeded(width, width),
            gate: list.seeded(width, width),
            out: list.zeroed(width, width),
            keep_offsets: (0..width).map(|unit| 5.0 * unit as f32 / width as f32 - 1.0).collect(),
        }
    }

    /// `sequences` gives each one's tokens.
    pub(super) fn forward(
        &self,
        weights: &[f32],
        sequences: &[Range<usize>],
        stream: &mut [f32],
        trace: &mut LayerTrace,
    ) {
        let width = self.keep_offsets.len();
        let LayerTrace { feed_input, feed, mix_input, keeps, values, mix } = trace;
        feed_input.forward(stream, width);
        self.feed_gate.apply(weights, &feed_input.rows, &mut feed.gates);
        self.feed_value.apply(weights, &feed_input.rows, &mut feed.values);
        self.feed_out.add(weights, feed.forward(), stream);

        mix_input.forward(stream, width);
        self.keep.apply(weights, &mix_input.rows, keeps);
        keeps.chunks_exact_mut(width).for_each(|keeps| add(keeps, &self.keep_offsets));
        sigmoid_in_place(keeps);
        self.value.apply(weights, &mix_input.rows, values);
        self.gate.apply(weights, &mix_input.rows, &mut mix.gates);
        mix.values.resize(values.len(), 0.0);
        for tokens in sequences {
            let mut state = vec![0.0; width];
            for at in tokens.clone().map(|token| token * width..(token + 1) * width) {
                for ((state, keep), value) in state.iter_mut().zip(&keeps[at.clone()]).zip(&values[at.clone()]) {
                    *state = value + keep * (*state - value);
                }
                mix.values[at].copy_from_slice(&state);
            }
        }
        self.out.add(weights, mix.forward(), stream);
    }

    /// Turns `slopes` from those by this layer's output into those by its input.
    pub(super) fn backward(
        &self,
        weights: &[f32],
        sequences: &[Range<usize>],
        trace: &LayerTrace,
        slopes: &mut [f32],
        gradient: &mut [f32],
    ) {
        let width = self.keep_offsets.len();
        let LayerTrace { feed_input, feed, mix_input, keeps, values, mix } = trace;
        let (by_gate, mut by_value) = mix.backward(self.out, weights, slopes, gradient);
        let mut by_keep = vec![0.0; slopes.len()];
        for tokens in sequences {
            let mut carried = vec![0.0; width];
            for at in tokens.clone().rev().map(|token| token * width..(token + 1) * width) {
                let seen = keeps[at.clone()].iter().zip(&values[at.clone()]).zip(&mix.values[at.clone()]);
                let slopes = carried.iter_mut().zip(&mut by_value[at.clone()]).zip(&mut by_keep[at]);
                for (((carried, by_value), by_keep), ((keep, value), state)) in slopes.zip(seen) {
                    let by_state = *carried + *by_value;
                    *by_value = by_state * (1.0 - keep);
                    // `state − value` is `keep · (the state before − value)`, which holds the sigmoid's other factor.
                    *by_keep = *by_value * (state - value);
                    *carried = by_state * keep;
                }
            }
        }
        let parts = [(self.keep, &by_keep), (self.value, &by_value), (self.gate, &by_gate)];
        mix_input.backward(&parts, weights, slopes, gradient);

        let (by_gate, by_value) = feed.backward(self.feed_out, weights, slopes, gradient);
        feed_input.backward(&[(self.feed_gate, &by_gate), (self.feed_value, &by_value)], weights, slopes, gradient);
    }
}

pub(super) fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// Rows, each divided by its root mean square.
#[derive(Default)]
pub(super) struct Normed {
    pub rows: Vec<f32>,
    factors: Vec<f32>,
}

impl Normed {
    pub(super) fn forward(&mut self, stream: &[f32], width: usize) {
        self.rows.clear();
        self.factors.clear();
        for row in stream.chunks_exact(width) {
            let factor = (sum_of_squares(row) / width as f32 + 1e-4).sqrt().recip();
            self.rows.extend(row.iter().map(|value| value * factor));
            self.factors.push(factor);
        }
    }

    /// Goes back through the matrices that read these rows, each with the slopes by its output, and adds to `slopes`.
    pub(super) fn backward(
        &self,
        readers: &[(Dense, &Vec<f32>)],
        weights: &[f32],
        slopes: &mut [f32],
        gradient: &mut [f32],
    ) {
        let (width, mut by_rows) = (readers[0].0.inputs, vec![0.0; slopes.len()]);
        for (reader, by_output) in readers {
            reader.back(weights, &self.rows, by_output, gradient, &mut by_rows);
        }
        let rows = self.rows.chunks_exact(width).zip(by_rows.chunks_exact(width)).zip(&self.factors);
        for (slopes, ((row, by_row), factor)) in slopes.chunks_exact_mut(width).zip(rows) {
            let along = row.iter().zip(by_row).map(|(a, b)| a * b).sum::<f32>() / width as f32;
            for ((slope, value), by_value) in slopes.iter_mut().zip(row).zip(by_row) {
                *slope += factor * (by_value - value * along);
            }
        }
    }
}

/// `gate · sigmoid(gate) · value`
#[derive(Default)]
struct Gated {
    gates: Vec<f32>,
    values: Vec<f32>,
    sigmoids: Vec<f32>,
    products: Vec<f32>,
}

impl Gated {
    fn forward(&mut self) -> &[f32] {
        self.sigmoids.clone_from(&self.gates);
        sigmoid_in_place(&mut self.sigmoids);
        self.products.clear();
        let factors = self.gates.iter().zip(&self.sigmoids).zip(&self.values);
        self.products.extend(factors.map(|((gate, sigmoid), value)| gate * sigmoid * value));
        &self.products
    }

    /// The slopes by the gates and by the values, from those by the output of the matrix that read the products.
    fn backward(&self, reader: Dense, weights: &[f32], slopes: &[f32], gradient: &mut [f32]) -> (Vec<f32>, Vec<f32>) {
        let (mut by_gate, mut by_value) = (vec![0.0; self.gates.len()], vec![0.0; self.gates.len()]);
        reader.back(weights, &self.products, slopes, gradient, &mut by_value);
        let factors = self.gates.iter().zip(&self.sigmoids).zip(&self.values);
        for ((by_gate, by_value), ((gate, sigmoid), value)) in by_gate.iter_mut().zip(&mut by_value).zip(factors) {
            *by_gate = *by_value * value * sigmoid * (1.0 + gate * (1.0 - sigmoid));
            *by_value *= gate * sigmoid;
        }
        (by_gate, by_value)
    }
}
