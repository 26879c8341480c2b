//! The Gauss–Newton system of a least-squares problem, and its solution by Cholesky factorisation.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, Par};

use super::grid::Grid;
use super::{kernels, products};
use crate::error::Result;
use crate::progress::Share;

/// A large system is worked through this many columns at a time, to notice a cancel in between.
const PANEL: usize = 64;
const MOST_IN_ONE_PANEL: usize = 512;

#[derive(Default)]
pub(super) struct NormalEquations {
    unknowns: usize,
    /// `[J e]ᵀ[J e]`, column-major, in the lower triangle. Its last row is `Jᵀe`.
    gram: Vec<f32>,
    /// The Cholesky factor in its lower triangle.
    factor: Grid,
    inverse: Grid,
    scratch: Option<MemBuffer>,
}

impl NormalEquations {
    pub fn clear(&mut self, unknowns: usize) {
        self.unknowns = unknowns;
        self.gram.clear();
        self.gram.resize((unknowns + 1).pow(2), 0.0);
    }

    /// Adds rows, given as a line for each unknown and a last line of errors.
    pub fn add(&mut self, jacobian: &Grid) {
        products::add_gram(&mut self.gram, jacobian);
    }

    /// An element of `Jᵀe`.
    pub fn gradient(&self, unknown: usize) -> f32 {
        self.gram[unknown * (self.unknowns + 1) + self.unknowns]
    }

    /// Factors `JᵀJ` with `ridge` added to its diagonal. False if rounding has left that indefinite.
    pub fn factor(&mut self, ridge: &[f32], share: Share) -> Result<bool> {
        let size = self.unknowns;
        self.factor.resize(size, size);
        for (index, column) in self.gram.chunks_exact(size + 1).take(size).enumerate() {
            let line = &mut self.factor.line_mut(index)[index..size];
            line.copy_from_slice(&column[index..size]);
            line[0] += ridge[index];
        }
        let needed = cholesky_in_place_scratch::<f32>(MOST_IN_ONE_PANEL, Par::Seq, Default::default());
        let stack = MemStack::new(self.scratch.get_or_insert_with(|| MemBuffer::new(needed)));
        let mut matrix = self.factor.columns_mut(size).subrows_mut(0, size);
        let panel = if size <= MOST_IN_ONE_PANEL { size } else { PANEL };
        for start in (0..size).step_by(panel) {
            share.check()?;
            let width = panel.min(size - start);
            let (done, rest) = matrix.rb_mut().subrows_mut(start, size - start).split_at_col_mut(start);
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

    /// Replaces a right-hand side with the factored system's solution.
    pub fn solve(&self, values: &mut [f32]) {
        let factor = self.factor.columns(self.unknowns).subrows(0, self.unknowns);
        let mut values = MatMut::from_column_major_slice_mut(values, self.unknowns, 1);
        solve_lower_triangular_in_place(factor, values.rb_mut(), Par::Seq);
        solve_upper_triangular_in_place(factor.transpose(), values, Par::Seq);
    }

    /// Writes the diagonal of the factored matrix's inverse.
    pub fn inverse_diagonal(&mut self, diagonal: &mut [f32], share: Share) -> Result<()> {
        let factor = self.factor.columns(self.unknowns);
        for (panel, diagonal) in diagonal.chunks_mut(PANEL).enumerate() {
            share.check()?;
            let (start, size) = (panel * PANEL, self.unknowns - panel * PANEL);
            self.inverse.resize(diagonal.len(), size);
            for index in 0..diagonal.len() {
                self.inverse.line_mut(index).fill(0.0);
                self.inverse.line_mut(index)[index] = 1.0;
            }
            let columns = self.inverse.columns_mut(diagonal.len()).subrows_mut(0, size);
            solve_lower_triangular_in_place(factor.submatrix(start, start, size, size), columns, Par::Seq);
            for (index, element) in diagonal.iter_mut().enumerate() {
                *element = kernels::sum_of_squares(self.inverse.line(index));
            }
        }
        Ok(())
    }
}
