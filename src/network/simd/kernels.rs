//! Element-wise kernels, each compiled for every SIMD level and chosen at run time.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::matrix::SimdMatrix;
use crate::network::model::shape::Activation;

#[inline(always)]
pub(crate) fn vectors<S: Simd>(simd: S, line: &[f32]) -> impl Iterator<Item = S::f32s> {
    line.chunks_exact(S::f32s::LEN).map(
        #[inline(always)]
        move |lanes| S::f32s::from_slice(simd, lanes),
    )
}

/// eˣ to within a few units in the last place, for any x whose result is a normal number.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding this rounds to a whole number, and leaves that number plus the exponent's bias in the low bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let rest = (shifted - ROUNDER).mul_add(-LN_2, x);
    let mut series = S::f32s::splat(simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    series * S::f32s::from_bits(shifted.to_bits() << 23)
}

/// `height / (1 + exp(−steepness · x))`
#[inline(always)]
fn logistic<S: Simd>(simd: S, x: S::f32s, steepness: f32, height: f32) -> S::f32s {
    // Saturating here keeps products of several slopes out of the slow subnormal range.
    const SATURATED: f32 = 18.0;
    S::f32s::splat(simd, height) / (exp(simd, (x * -steepness).max(-SATURATED).min(SATURATED)) + 1.0)
}

/// Softmax and the step are not element-wise, and leave the sum as it is.
#[inline(always)]
pub(crate) fn fire<S: Simd>(simd: S, sum: S::f32s, activation: Activation, steepness: f32) -> S::f32s {
    match activation {
        Activation::Tanh => logistic(simd, sum, 2.0, 2.0) - 1.0,
        Activation::Sigmoid => logistic(simd, sum, steepness, 1.0),
        Activation::Relu => sum.max(0.0),
        Activation::Linear | Activation::Softmax | Activation::Step => sum,
    }
}

/// The length must be a multiple of 16, which is the widest vector.
pub(crate) fn sigmoid_in_place(sums: &mut [f32]) {
    #[inline(always)]
    fn run<S: Simd>(simd: S, sums: &mut [f32]) {
        for lanes in sums.chunks_exact_mut(S::f32s::LEN) {
            logistic(simd, S::f32s::from_slice(simd, lanes), 1.0, 1.0).store_slice(lanes);
        }
    }
    debug_assert!(sums.len().is_multiple_of(16));
    dispatch!(Level::new(), simd => run(simd, sums));
}

/// For values within ±80.
pub(crate) fn exp_in_place(values: &mut [f32]) {
    #[inline(always)]
    fn run<S: Simd>(simd: S, values: &mut [f32]) {
        let mut vectors = values.chunks_exact_mut(S::f32s::LEN);
        for lanes in &mut vectors {
            exp(simd, S::f32s::from_slice(simd, lanes)).store_slice(lanes);
        }
        vectors.into_remainder().iter_mut().for_each(|value| *value = value.exp());
    }
    dispatch!(Level::new(), simd => run(simd, values));
}

/// Turns the sums in the first `units` lines into activations.
pub(crate) fn activate(matrix: &mut SimdMatrix, units: usize, activation: Activation, steepness: f32) {
    #[inline(always)]
    fn run<S: Simd>(simd: S, matrix: &mut SimdMatrix, units: usize, activation: Activation, steepness: f32) {
        for unit in 0..units {
            for lanes in matrix.line_mut(unit).chunks_exact_mut(S::f32s::LEN) {
                fire(simd, S::f32s::from_slice(simd, lanes), activation, steepness).store_slice(lanes);
            }
        }
    }
    match activation {
        Activation::Linear => {}
        Activation::Softmax => softmax(matrix, units),
        Activation::Step => step(matrix, units),
        _ => dispatch!(Level::new(), simd => run(simd, matrix, units, activation, steepness)),
    }
}

fn step(matrix: &mut SimdMatrix, units: usize) {
    for row in 0..matrix.rows() {
        let largest = (0..units).max_by(|&a, &b| matrix.line(a)[row].total_cmp(&matrix.line(b)[row]));
        (0..units).for_each(|unit| matrix.line_mut(unit)[row] = f32::from(largest == Some(unit)));
    }
}

fn softmax(matrix: &mut SimdMatrix, units: usize) {
    #[inline(always)]
    fn run<S: Simd>(simd: S, matrix: &mut SimdMatrix, units: usize) {
        const NEGLIGIBLE: f32 = -30.0;
        for start in (0..matrix.width()).step_by(S::f32s::LEN) {
            let at = start..start + S::f32s::LEN;
            let mut largest = S::f32s::splat(simd, f32::MIN);
            for unit in 0..units {
                largest = largest.max(S::f32s::from_slice(simd, &matrix.line(unit)[at.clone()]));
            }
            let mut total = S::f32s::splat(simd, 0.0);
            for unit in 0..units {
                let lanes = &mut matrix.line_mut(unit)[at.clone()];
                let odds = exp(simd, (S::f32s::from_slice(simd, lanes) - largest).max(NEGLIGIBLE));
                odds.store_slice(lanes);
                total += odds;
            }
            for unit in 0..units {
                let lanes = &mut matrix.line_mut(unit)[at.clone()];
                (S::f32s::from_slice(simd, lanes) / total).store_slice(lanes);
            }
        }
    }
    dispatch!(Level::new(), simd => run(simd, matrix, units));
}

/// `deltas = gradient ⊙ slope`, with the slope found from what the units gave. Softmax and the step pass
/// the error on as it is: that is cross-entropy's gradient at the sums, and the perceptron's rule.
pub(crate) fn apply_slope(
    deltas: &mut SimdMatrix,
    gradient: &SimdMatrix,
    fired: &SimdMatrix,
    activation: Activation,
    steepness: f32,
) {
    #[inline(always)]
    fn run<S: Simd>(
        simd: S,
        deltas: &mut SimdMatrix,
        gradient: &SimdMatrix,
        fired: &SimdMatrix,
        activation: Activation,
        steepness: f32,
    ) {
        let zero = S::f32s::splat(simd, 0.0);
        for unit in 0..deltas.line_count() {
            let sources = vectors(simd, gradient.line(unit)).zip(vectors(simd, fired.line(unit)));
            for (lanes, (gradient, fired)) in deltas.line_mut(unit).chunks_exact_mut(S::f32s::LEN).zip(sources) {
                let delta = match activation {
                    Activation::Tanh => gradient * fired.mul_add(-fired, 1.0),
                    Activation::Sigmoid => gradient * steepness * fired.mul_add(-fired, fired),
                    Activation::Relu => fired.simd_gt(zero).select(gradient, zero),
                    Activation::Linear | Activation::Softmax | Activation::Step => gradient,
                };
                delta.store_slice(lanes);
            }
        }
    }
    dispatch!(Level::new(), simd => run(simd, deltas, gradient, fired, activation, steepness));
}

/// `sum = a + b`, on the first `lines` lines.
pub(crate) fn add(sum: &mut SimdMatrix, a: &SimdMatrix, b: &SimdMatrix, lines: usize) {
    #[inline(always)]
    fn run<S: Simd>(simd: S, sum: &mut SimdMatrix, a: &SimdMatrix, b: &SimdMatrix, lines: usize) {
        for line in 0..lines {
            let sources = vectors(simd, a.line(line)).zip(vectors(simd, b.line(line)));
            for (lanes, (a, b)) in sum.line_mut(line).chunks_exact_mut(S::f32s::LEN).zip(sources) {
                (a + b).store_slice(lanes);
            }
        }
    }
    dispatch!(Level::new(), simd => run(simd, sum, a, b, lines));
}

/// Writes each line of `deltas` times each of the first `lines` lines of `signal`, from line `first` on.
pub(crate) fn multiply_pairs(
    products: &mut SimdMatrix,
    first: usize,
    deltas: &SimdMatrix,
    signal: &SimdMatrix,
    lines: usize,
) {
    #[inline(always)]
    fn run<S: Simd>(
        simd: S,
        products: &mut SimdMatrix,
        first: usize,
        deltas: &SimdMatrix,
        signal: &SimdMatrix,
        lines: usize,
    ) {
        for unit in 0..deltas.line_count() {
            for line in 0..lines {
                let product = products.line_mut(first + unit * lines + line).chunks_exact_mut(S::f32s::LEN);
                let sources = vectors(simd, deltas.line(unit)).zip(vectors(simd, signal.line(line)));
                for (lanes, (delta, signal)) in product.zip(sources) {
                    (delta * signal).store_slice(lanes);
                }
            }
        }
    }
    dispatch!(Level::new(), simd => run(simd, products, first, deltas, signal, lines));
}

pub(crate) fn sum_of_squares(line: &[f32]) -> f32 {
    #[inline(always)]
    fn run<S: Simd>(simd: S, line: &[f32]) -> f32 {
        let mut sum = S::f32s::splat(simd, 0.0);
        for lanes in vectors(simd, line) {
            sum = lanes.mul_add(lanes, sum);
        }
        let rest = line.chunks_exact(S::f32s::LEN).remainder();
        sum.reduce_sum() + rest.iter().map(|value| value * value).sum::<f32>()
    }
    dispatch!(Level::new(), simd => run(simd, line))
}
