//! One matrix among a network's weights, and the products with it.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

/// Its weights are row-major, `[input, output]`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dense {
    pub start: usize,
    pub inputs: usize,
    pub outputs: usize,
    /// It feeds a residual path or the outputs, which training should find undisturbed.
    pub starts_at_zero: bool,
}

/// Row-major rows of `width` are the columns of their transpose, which is the order that faer is fastest in.
pub(crate) fn columns(rows: &[f32], width: usize) -> MatRef<'_, f32> {
    MatRef::from_column_major_slice(rows, width, rows.len() / width)
}

pub(crate) fn columns_mut(rows: &mut [f32], width: usize) -> MatMut<'_, f32> {
    let count = rows.len() / width;
    MatMut::from_column_major_slice_mut(rows, width, count)
}

impl Dense {
    pub(crate) fn span(self) -> Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    /// `y = x · W`
    pub(crate) fn apply(self, weights: &[f32], x: &[f32], y: &mut Vec<f32>) {
        y.resize(x.len() / self.inputs * self.outputs, 0.0);
        self.multiply(weights, x, y, Accum::Replace);
    }

    /// `y += x · W`
    pub(crate) fn add(self, weights: &[f32], x: &[f32], y: &mut [f32]) {
        self.multiply(weights, x, y, Accum::Add);
    }

    fn multiply(self, weights: &[f32], x: &[f32], y: &mut [f32], accum: Accum) {
        let weights = columns(&weights[self.span()], self.outputs);
        matmul(columns_mut(y, self.outputs), accum, weights, columns(x, self.inputs), 1.0, Par::Seq);
    }

    /// Adds this matrix's part to `gradient`, given the loss's slope by `y`.
    pub(crate) fn learn(self, x: &[f32], by_y: &[f32], gradient: &mut [f32]) {
        let gradient = columns_mut(&mut gradient[self.span()], self.outputs);
        matmul(gradient, Accum::Add, columns(by_y, self.outputs), columns(x, self.inputs).transpose(), 1.0, Par::Seq);
    }

    /// [`Self::learn`], and adds the slope by `x` to `by_x`.
    pub(crate) fn back(self, weights: &[f32], x: &[f32], by_y: &[f32], gradient: &mut [f32], by_x: &mut [f32]) {
        self.learn(x, by_y, gradient);
        let weights = columns(&weights[self.span()], self.outputs).transpose();
        matmul(columns_mut(by_x, self.inputs), Accum::Add, weights, columns(by_y, self.outputs), 1.0, Par::Seq);
    }
}

/// Lays matrices out one after another.
#[derive(Default)]
pub(crate) struct DenseList(pub Vec<Dense>);

impl DenseList {
    pub(crate) fn seeded(&mut self, inputs: usize, outputs: usize) -> Dense {
        self.push(inputs, outputs, false)
    }

    pub(crate) fn zeroed(&mut self, inputs: usize, outputs: usize) -> Dense {
        self.push(inputs, outputs, true)
    }

    pub(crate) fn weight_count(&self) -> usize {
        self.0.last().map_or(0, |last| last.span().end)
    }

    fn push(&mut self, inputs: usize, outputs: usize, starts_at_zero: bool) -> Dense {
        self.0.push(Dense { start: self.weight_count(), inputs, outputs, starts_at_zero });
        self.0[self.0.len() - 1]
    }
}
