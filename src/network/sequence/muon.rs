//! Muon (Jordan and others, 2024): momentum whose step is made orthogonal, so that every direction of a matrix learns
//! at one pace. Steps are scaled to the size of Adam's (Liu and others, 2025).

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;

use super::net::SequenceNet;
use crate::network::dense::columns;
use crate::network::simd::kernels::sum_of_squares;
use crate::network::train::adam::flush;

const MEMORY: f32 = 0.95;
/// Each round takes a singular value `s` to `a·s + b·s³ + c·s⁵`. Five bring all but the least near 1.
const QUINTIC: [f32; 3] = [3.4445, -4.775, 2.0315];
const ROUNDS: usize = 5;

pub(crate) struct Muon {
    pub momentum: Vec<f32>,
}

impl Muon {
    /// Each weight also shrinks by `rate · decay` of itself.
    pub(crate) fn step(&mut self, net: &mut SequenceNet, gradient: &[f32], rate: f32, decay: f32) {
        self.momentum.iter_mut().zip(gradient).for_each(|(sum, slope)| *sum = flush(MEMORY * *sum + slope));
        let directions = net.matrices.par_iter().map(|matrix| {
            let (sums, slopes) = (&self.momentum[matrix.span()], &gradient[matrix.span()]);
            let mut ahead: Vec<f32> = sums.iter().zip(slopes).map(|(sum, slope)| MEMORY * sum + slope).collect();
            let shrink = 1.0 / (sum_of_squares(&ahead).sqrt() + 1e-12);
            ahead.iter_mut().for_each(|value| *value = flush(*value * shrink));
            orthogonal(columns(&ahead, matrix.outputs))
        });
        for (matrix, direction) in net.matrices.iter().zip(directions.collect::<Vec<_>>()) {
            let step = 0.2 * rate * (matrix.inputs.max(matrix.outputs) as f32).sqrt();
            for (input, weights) in net.weights[matrix.span()].chunks_exact_mut(matrix.outputs).enumerate() {
                for (weight, direction) in weights.iter_mut().zip(direction.col_as_slice(input)) {
                    *weight = flush(*weight * (1.0 - rate * decay) - step * direction);
                }
            }
        }
    }
}

/// Roughly the nearest orthogonal matrix to one whose norm is at most 1.
fn orthogonal(matrix: MatRef<f32>) -> Mat<f32> {
    if matrix.nrows() > matrix.ncols() {
        return orthogonal(matrix.transpose()).transpose().to_owned();
    }
    let ([a, b, c], size) = (QUINTIC, matrix.nrows());
    let (mut current, mut next) = (matrix.to_owned(), matrix.to_owned());
    let mut gram = Mat::zeros(size, size);
    for _ in 0..ROUNDS {
        matmul(&mut gram, Accum::Replace, &current, current.transpose(), 1.0, Par::Seq);
        let mut factor = Mat::from_fn(size, size, |row, column| b * gram[(row, column)] + a * f32::from(row == column));
        matmul(&mut factor, Accum::Add, &gram, &gram, c, Par::Seq);
        matmul(&mut next, Accum::Replace, &factor, &current, 1.0, Par::Seq);
        std::mem::swap(&mut current, &mut next);
    }
    current
}
