//! The Gauss–Newton system of a least-squares problem, and its solution by Cholesky factorisation.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, Par};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::error::Result;
use crate::network::simd::kernels::{self, vectors};
use crate::network::simd::matrix::SimdMatrix;
use crate::network::simd::products;
use crate::progress::Task;

/// Up to this size, a plain factorisation is done before faer's blocked one has paid for its set-up.
const MOST_UNBLOCKED: usize = 256;
/// A larger system is worked through this many columns at a time, to notice a cancel in between.
const PANEL: usize = 64;

#[derive(Default)]
pub(crate) struct NormalEquations {
    unknowns: usize,
    /// `[J e]ᵀ[J e]`, column-major, in the lower triangle. Its last row is `Jᵀe`.
    gram: Vec<f32>,
    /// The Cholesky factor, a line for each column. The right-hand side rides along as a last row, where
    /// factoring does the forward substitution.
    factor: SimdMatrix,
    solution: SimdMatrix,
}

impl NormalEquations {
    pub(crate) fn clear(&mut self, unknowns: usize) {
        self.unknowns = unknowns;
        self.gram.clear();
        self.gram.resize((unknowns + 1).pow(2), 0.0);
    }

    /// Adds rows, given as a line for each unknown and a last line of errors.
    pub(crate) fn add(&mut self, jacobian: &SimdMatrix) {
        products::add_gram(&mut self.gram, jacobian);
    }

    /// `Jᵀe`
    pub(crate) fn gradient(&self) -> impl Iterator<Item = f32> {
        self.gram.chunks_exact(self.unknowns + 1).take(self.unknowns).map(|column| column[self.unknowns])
    }

    /// Solves `(JᵀJ + diag(ridge)) x = right`. None if rounding has left that matrix indefinite.
    pub(crate) fn solve(&mut self, ridge: &[f32], right: &[f32], task: Task) -> Result<Option<&[f32]>> {
        let size = self.unknowns;
        self.factor.resize(size, size + 1);
        self.factor.clear();
        for (index, column) in self.gram.chunks_exact(size + 1).take(size).enumerate() {
            let line = self.factor.line_mut(index);
            line[index..size].copy_from_slice(&column[index..size]);
            line[index] += ridge[index];
            line[size] = right[index];
        }
        let is_definite = if size <= MOST_UNBLOCKED {
            dispatch!(Level::new(), simd => factor_by_columns(simd, &mut self.factor))
        } else {
            factor_by_panels(&mut self.factor, task)?
        };
        if !is_definite {
            return Ok(None);
        }
        self.solution.resize(1, size + 1);
        dispatch!(Level::new(), simd => substitute_back(simd, &self.factor, self.solution.line_mut(0)));
        Ok(Some(&self.solution.line(0)[..size]))
    }

    /// The diagonal of the inverse of the matrix that was last solved.
    pub(crate) fn inverse_diagonal(&mut self, diagonal: &mut Vec<f32>, task: Task) -> Result<()> {
        let (factor, inverse) = (self.factor.columns(self.unknowns), &mut self.solution);
        diagonal.clear();
        for start in (0..self.unknowns).step_by(PANEL) {
            task.check()?;
            let size = self.unknowns - start;
            let width = size.min(PANEL);
            inverse.resize(width, size);
            inverse.clear();
            (0..width).for_each(|index| inverse.line_mut(index)[index] = 1.0);
            let columns = inverse.columns_mut(width).subrows_mut(0, size);
            solve_lower_triangular_in_place(factor.submatrix(start, start, size, size), columns, Par::Seq);
            diagonal.extend((0..width).map(|index| kernels::sum_of_squares(inverse.line(index))));
        }
        Ok(())
    }
}

/// Whole vectors are worked on, so the cells just above the diagonal end up holding rubbish.
#[inline(always)]
fn factor_by_columns<S: Simd>(simd: S, matrix: &mut SimdMatrix) -> bool {
    let (lanes, width) = (S::f32s::LEN, matrix.width());
    for column in 0..matrix.line_count() {
        let first = column / lanes * lanes;
        let mut at = first;
        while at < width {
            at += match (width - at) / lanes {
                1 => eliminate::<S, 1>(simd, matrix, column, at),
                2 => eliminate::<S, 2>(simd, matrix, column, at),
                3 => eliminate::<S, 3>(simd, matrix, column, at),
                4 | 7 | 8 => eliminate::<S, 4>(simd, matrix, column, at),
                5 => eliminate::<S, 5>(simd, matrix, column, at),
                _ => eliminate::<S, 6>(simd, matrix, column, at),
            };
        }
        let line = matrix.line_mut(column);
        if !(line[column].is_finite() && line[column] > 0.0) {
            return false;
        }
        let scale = line[column].sqrt().recip();
        for cells in line[first..].chunks_exact_mut(lanes) {
            (S::f32s::from_slice(simd, cells) * scale).store_slice(cells);
        }
    }
    true
}

/// Takes the earlier columns out of `VECTORS` vectors of this one, from row `at`. Gives the number of rows.
#[inline(always)]
fn eliminate<S: Simd, const VECTORS: usize>(simd: S, matrix: &mut SimdMatrix, column: usize, at: usize) -> usize {
    let lanes = S::f32s::LEN;
    let mut sums = [S::f32s::splat(simd, 0.0); VECTORS];
    let (mut rest, stride) = matrix.cells_from(0);
    for _ in 0..column {
        let earlier;
        (earlier, rest) = rest.split_at(stride);
        let (multiple, cells) = (S::f32s::splat(simd, earlier[column]), &earlier[at..at + VECTORS * lanes]);
        for vector in 0..VECTORS {
            sums[vector] = multiple.mul_add(S::f32s::from_slice(simd, &cells[vector * lanes..][..lanes]), sums[vector]);
        }
    }
    let cells = &mut matrix.line_mut(column)[at..at + VECTORS * lanes];
    for vector in 0..VECTORS {
        let cells = &mut cells[vector * lanes..][..lanes];
        (S::f32s::from_slice(simd, cells) - sums[vector]).store_slice(cells);
    }
    VECTORS * lanes
}

fn factor_by_panels(matrix: &mut SimdMatrix, task: Task) -> Result<bool> {
    let (size, rows) = (matrix.line_count(), matrix.rows());
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f32>(PANEL, Par::Seq, Default::default()));
    let (stack, mut matrix) = (MemStack::new(&mut scratch), matrix.columns_mut(size));
    for start in (0..size).step_by(PANEL) {
        task.check()?;
        let width = PANEL.min(size - start);
        let (done, rest) = matrix.rb_mut().subrows_mut(start, rows - start).split_at_col_mut(start);
        let mut columns = rest.subcols_mut(0, width);
        matmul(columns.rb_mut(), Accum::Add, done.rb(), done.rb().subrows(0, width).transpose(), -1.0, Par::Seq);
        let (mut corner, below) = columns.split_at_row_mut(width);
        if cholesky_in_place(corner.rb_mut(), Default::default(), Par::Seq, stack, Default::default()).is_err() {
            return Ok(false);
        }
        solve_lower_triangular_in_place(corner.rb(), below.transpose_mut(), Par::Seq);
    }
    Ok(true)
}

#[inline(always)]
fn substitute_back<S: Simd>(simd: S, factor: &SimdMatrix, solution: &mut [f32]) {
    solution.fill(0.0);
    let size = factor.line_count();
    for column in (0..size).rev() {
        let (line, first) = (factor.line(column), column / S::f32s::LEN * S::f32s::LEN);
        // The latest results are read singly, since a vector load would wait for their stores.
        let (near, mut sum) = (first + S::f32s::LEN, S::f32s::splat(simd, 0.0));
        for (cells, solved) in vectors(simd, &line[near..]).zip(vectors(simd, &solution[near..])) {
            sum = cells.mul_add(solved, sum);
        }
        let latest = line[column + 1..near].iter().zip(&solution[column + 1..near]).rev();
        let rest = latest.fold(line[size] - sum.reduce_sum(), |rest, (cell, solved)| rest - cell * solved);
        solution[column] = rest * line[column].recip();
    }
}
