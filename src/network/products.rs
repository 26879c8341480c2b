//! The matrix products of the forward pass, back-propagation and the normal equations.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};

use super::grid::Grid;

/// `sums[unit] = Σ weights[unit][line] · signal[line]`, over the first `lines` lines.
pub(super) fn weigh(sums: &mut Grid, accum: Accum, weights: &[f32], signal: &Grid, lines: usize) {
    let units = weights.len() / lines;
    let weights = MatRef::from_column_major_slice(weights, lines, units);
    matmul(sums.columns_mut(units), accum, signal.columns(lines), weights, 1.0, Par::Seq);
}

/// `gradient[input] = Σ weights[unit][input] · deltas[unit]`, leaving out the biases.
pub(super) fn weigh_back(gradient: &mut Grid, accum: Accum, weights: &[f32], deltas: &Grid) {
    let (units, inputs) = (deltas.line_count(), gradient.line_count());
    let weights = MatRef::from_row_major_slice_with_stride(weights, units, inputs, inputs + 1);
    matmul(gradient.columns_mut(inputs), accum, deltas.columns(units), weights, 1.0, Par::Seq);
}

/// `gradient[unit][line] += deltas[unit] · signal[line]`
pub(super) fn add_dots(gradient: &mut [f32], deltas: &Grid, signal: &Grid) {
    let units = deltas.line_count();
    let lines = gradient.len() / units;
    let gradient = MatMut::from_column_major_slice_mut(gradient, lines, units);
    matmul(gradient, Accum::Add, signal.columns(lines).transpose(), deltas.columns(units), 1.0, Par::Seq);
}

/// `gram[a][b] += grid[a] · grid[b]` for `b ≥ a`. What the other half holds afterwards is unspecified.
pub(super) fn add_gram(gram: &mut [f32], grid: &Grid) {
    let lines = grid.line_count();
    let (gram, columns) = (MatMut::from_column_major_slice_mut(gram, lines, lines), grid.columns(lines));
    let (half, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(gram, half, Accum::Add, columns.transpose(), whole, columns, whole, 1.0, Par::Seq);
}
