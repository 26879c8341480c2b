//! The matrix products of the forward pass, back-propagation and the normal equations.
//!
//! Large ones go to faer. It packs its operands first, which for the small ones that most networks need
//! costs as much as the arithmetic, so those run as register tiles straight from the grids.

use std::array::from_fn;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::matrix::SimdMatrix;

/// More lines than this outgrow the second-level cache.
const MOST_GRAM_LINES_BY_TILES: usize = 400;

/// `sums[unit] = Σ weights[unit][line] · signal[line]`, over the first `lines` lines.
pub(crate) fn weigh(sums: &mut SimdMatrix, accum: Accum, weights: &[f32], signal: &SimdMatrix, lines: usize) {
    dispatch!(Level::new(), simd => weigh_by_tiles(simd, sums, accum, weights, signal, lines));
}

#[inline(always)]
fn weigh_by_tiles<S: Simd>(
    simd: S,
    sums: &mut SimdMatrix,
    accum: Accum,
    weights: &[f32],
    signal: &SimdMatrix,
    lines: usize,
) {
    let (mut at, width) = (0, signal.width());
    while at < width {
        // Twelve sums at a time nearly fill AVX2's sixteen registers.
        at += match (width - at) / S::f32s::LEN {
            1 => weigh_strip::<S, 8, 1>(simd, sums, accum, weights, signal, lines, at),
            2 | 4 => weigh_strip::<S, 6, 2>(simd, sums, accum, weights, signal, lines, at),
            _ => weigh_strip::<S, 4, 3>(simd, sums, accum, weights, signal, lines, at),
        };
    }
}

/// Every unit, for `VECTORS` vectors of rows from row `at`. Gives the number of rows.
#[inline(always)]
fn weigh_strip<S: Simd, const UNITS: usize, const VECTORS: usize>(
    simd: S,
    sums: &mut SimdMatrix,
    accum: Accum,
    weights: &[f32],
    signal: &SimdMatrix,
    lines: usize,
    at: usize,
) -> usize {
    let (mut rest, mut unit) = (weights, 0);
    while let Some((tile, later)) = rest.split_at_checked(UNITS * lines) {
        store(simd, sums, accum, unit, at, weigh_tile::<S, UNITS, VECTORS>(simd, tile, signal, lines, at));
        (rest, unit) = (later, unit + UNITS);
    }
    while let Some((tile, later)) = rest.split_at_checked(lines) {
        store(simd, sums, accum, unit, at, weigh_tile::<S, 1, VECTORS>(simd, tile, signal, lines, at));
        (rest, unit) = (later, unit + 1);
    }
    VECTORS * S::f32s::LEN
}

#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "constant bounds unroll into registers")]
fn weigh_tile<S: Simd, const UNITS: usize, const VECTORS: usize>(
    simd: S,
    weights: &[f32],
    signal: &SimdMatrix,
    lines: usize,
    at: usize,
) -> [[S::f32s; VECTORS]; UNITS] {
    let (zero, lanes) = (S::f32s::splat(simd, 0.0), S::f32s::LEN);
    let mut tile = [[zero; VECTORS]; UNITS];
    let weights: [&[f32]; UNITS] = from_fn(
        #[inline(always)]
        |unit| &weights[unit * lines..][..lines],
    );
    let (mut rest, stride) = signal.cells_from(at);
    for line in 0..lines {
        let cells;
        (cells, rest) = rest.split_at(stride);
        let mut values = [zero; VECTORS];
        for vector in 0..VECTORS {
            values[vector] = S::f32s::from_slice(simd, &cells[vector * lanes..][..lanes]);
        }
        for unit in 0..UNITS {
            let weight = S::f32s::splat(simd, weights[unit][line]);
            for vector in 0..VECTORS {
                tile[unit][vector] = weight.mul_add(values[vector], tile[unit][vector]);
            }
        }
    }
    tile
}

#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "constant bounds unroll into registers")]
fn store<S: Simd, const UNITS: usize, const VECTORS: usize>(
    simd: S,
    sums: &mut SimdMatrix,
    accum: Accum,
    first_unit: usize,
    at: usize,
    tile: [[S::f32s; VECTORS]; UNITS],
) {
    for unit in 0..UNITS {
        let cells = &mut sums.line_mut(first_unit + unit)[at..][..VECTORS * S::f32s::LEN];
        for vector in 0..VECTORS {
            let cells = &mut cells[vector * S::f32s::LEN..][..S::f32s::LEN];
            match accum {
                Accum::Replace => tile[unit][vector].store_slice(cells),
                Accum::Add => (tile[unit][vector] + S::f32s::from_slice(simd, cells)).store_slice(cells),
            }
        }
    }
}

/// `gradient[input] = Σ weights[unit][input] · deltas[unit]`, leaving out the biases.
pub(crate) fn weigh_back(gradient: &mut SimdMatrix, accum: Accum, weights: &[f32], deltas: &SimdMatrix) {
    let (units, inputs) = (deltas.line_count(), gradient.line_count());
    if units == 1 {
        // One unit's weights are their own transpose.
        return weigh(gradient, accum, &weights[..inputs], deltas, 1);
    }
    let weights = MatRef::from_row_major_slice_with_stride(weights, units, inputs, inputs + 1);
    matmul(gradient.columns_mut(inputs), accum, deltas.columns(units), weights, 1.0, Par::Seq);
}

/// A tile ends by adding up its lanes, which only long lines or few of them repay.
fn suits_tiles(dots: usize, width: usize) -> bool {
    dots <= 128 || width >= 128
}

/// `gradient[unit][line] += deltas[unit] · signal[line]`
pub(crate) fn add_dots(gradient: &mut [f32], deltas: &SimdMatrix, signal: &SimdMatrix) {
    let units = deltas.line_count();
    let lines = gradient.len() / units;
    if suits_tiles(gradient.len(), signal.width()) {
        return add_dots_by_tiles(gradient, deltas, signal, lines, false);
    }
    let gradient = MatMut::from_column_major_slice_mut(gradient, lines, units);
    matmul(gradient, Accum::Add, signal.columns(lines).transpose(), deltas.columns(units), 1.0, Par::Seq);
}

/// `gram[a][b] += grid[a] · grid[b]` for `b ≥ a`. What the other half holds afterwards is unspecified.
pub(crate) fn add_gram(gram: &mut [f32], matrix: &SimdMatrix) {
    let lines = matrix.line_count();
    if lines <= MOST_GRAM_LINES_BY_TILES {
        return add_dots_by_tiles(gram, matrix, matrix, lines, true);
    }
    let (gram, columns) = (MatMut::from_column_major_slice_mut(gram, lines, lines), matrix.columns(lines));
    let (half, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(gram, half, Accum::Add, columns.transpose(), whole, columns, whole, 1.0, Par::Seq);
}

/// `dots[a][b] += left[a] · right[b]`, over the first `lines` lines of `right`.
fn add_dots_by_tiles(dots: &mut [f32], left: &SimdMatrix, right: &SimdMatrix, lines: usize, is_symmetric: bool) {
    #[inline(always)]
    fn run<S: Simd>(
        simd: S,
        dots: &mut [f32],
        left: &SimdMatrix,
        right: &SimdMatrix,
        lines: usize,
        is_symmetric: bool,
    ) {
        let mut first = 0;
        while first < left.line_count() {
            let (dots, start) = (&mut dots[first * lines..], if is_symmetric { first } else { 0 });
            first += match left.line_count() - first {
                1 | 2 => dot_strip::<S, 1, 4>(simd, dots, (left, first), (right, start), lines),
                _ => dot_strip::<S, 4, 3>(simd, dots, (left, first), (right, start), lines),
            };
        }
    }
    dispatch!(Level::new(), simd => run(simd, dots, left, right, lines, is_symmetric));
}

/// `LEFT` lines, which stay in the nearest cache, against all the others. Gives `LEFT`.
#[inline(always)]
fn dot_strip<S: Simd, const LEFT: usize, const RIGHT: usize>(
    simd: S,
    dots: &mut [f32],
    (left, first): (&SimdMatrix, usize),
    (right, start): (&SimdMatrix, usize),
    lines: usize,
) -> usize {
    let (zero, lanes) = (S::f32s::splat(simd, 0.0), S::f32s::LEN);
    let width = left.width() / lanes * lanes;
    // A tile that overhangs the edge repeats the last line, and drops those results.
    let lefts: [_; LEFT] = from_fn(
        #[inline(always)]
        |a| &left.line((first + a).min(left.line_count() - 1))[..width],
    );
    for start in (start..lines).step_by(RIGHT) {
        let rights: [_; RIGHT] = from_fn(
            #[inline(always)]
            |b| &right.line((start + b).min(lines - 1))[..width],
        );
        let mut tile = [[zero; RIGHT]; LEFT];
        let mut at = 0;
        while at + lanes <= width {
            let mut values = [zero; RIGHT];
            for b in 0..RIGHT {
                values[b] = S::f32s::from_slice(simd, &rights[b][at..at + lanes]);
            }
            for a in 0..LEFT {
                let value = S::f32s::from_slice(simd, &lefts[a][at..at + lanes]);
                for b in 0..RIGHT {
                    tile[a][b] = value.mul_add(values[b], tile[a][b]);
                }
            }
            at += lanes;
        }
        for a in 0..LEFT {
            for b in 0..RIGHT {
                if first + a < left.line_count() && start + b < lines {
                    dots[a * lines + start + b] += tile[a][b].reduce_sum();
                }
            }
        }
    }
    LEFT
}
