//! The matrix that the kernels work on: a line for each feature, with SIMD lanes across rows.

use faer::{MatMut, MatRef};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, ShapeBuilder};

/// Floats in a cache line, and in the widest vector.
const CACHE_LINE: usize = 16;

/// Lines are aligned, and padded to whole vectors. Resizing keeps the memory and not the contents.
#[derive(Debug, Default)]
pub(crate) struct SimdMatrix {
    buffer: Vec<f32>,
    start: usize,
    lines: usize,
    rows: usize,
    width: usize,
    stride: usize,
}

impl SimdMatrix {
    #[inline]
    pub(crate) fn resize(&mut self, lines: usize, rows: usize) {
        if (lines, rows) != (self.lines, self.rows) || self.stride == 0 {
            self.lay_out(lines, rows);
        }
    }

    fn lay_out(&mut self, lines: usize, rows: usize) {
        let width = rows.max(1).next_multiple_of(lanes());
        // An odd number of cache lines apart, or all the lines would compete for a few cache sets.
        let stride = if width < CACHE_LINE { width } else { (width.div_ceil(CACHE_LINE) | 1) * CACHE_LINE };
        // The spare line lets `cells_from` give whole strides from any row.
        let needed = (lines + 1) * stride + CACHE_LINE;
        if self.buffer.len() < needed {
            self.buffer = vec![0.0; needed];
            self.start = self.buffer.as_ptr().addr().wrapping_neg() / size_of::<f32>() % CACHE_LINE;
        }
        (self.lines, self.rows, self.width, self.stride) = (lines, rows, width, stride);
    }

    pub(crate) fn clear(&mut self) {
        self.buffer[self.start..][..self.lines * self.stride].fill(0.0);
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub(crate) fn line_count(&self) -> usize {
        self.lines
    }

    /// The rows with their padding.
    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// Everything from this row of the first line on, and the distance between lines.
    #[inline(always)]
    pub(crate) fn cells_from(&self, row: usize) -> (&[f32], usize) {
        (&self.buffer[self.start + row..], self.stride)
    }

    /// A line with its padding.
    #[inline(always)]
    pub(crate) fn line(&self, line: usize) -> &[f32] {
        &self.buffer[self.start + line * self.stride..][..self.width]
    }

    #[inline(always)]
    pub(crate) fn line_mut(&mut self, line: usize) -> &mut [f32] {
        &mut self.buffer[self.start + line * self.stride..][..self.width]
    }

    /// Copies `source` into the first lines, with zeros as padding.
    pub(crate) fn load(&mut self, source: ArrayView2<f32>) {
        for (index, values) in source.outer_iter().enumerate() {
            let (line, padding) = self.line_mut(index).split_at_mut(values.len());
            match values.as_slice() {
                Some(values) => line.copy_from_slice(values),
                None => line.iter_mut().enumerate().for_each(|(row, cell)| *cell = values[row]),
            }
            padding.fill(0.0);
        }
    }

    /// Like [`Self::load`], for chosen rows.
    pub(crate) fn gather(&mut self, source: ArrayView2<f32>, rows: &[usize]) {
        for (index, values) in source.outer_iter().enumerate() {
            let (line, padding) = self.line_mut(index).split_at_mut(rows.len());
            line.iter_mut().zip(rows).for_each(|(cell, &row)| *cell = values[row]);
            padding.fill(0.0);
        }
    }

    /// Without the padding.
    pub(crate) fn view(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.lines, self.rows).strides((self.stride, 1)), &self.buffer[self.start..])
            .expect("the buffer holds every line")
    }

    /// The first `lines` lines as columns, with the padding.
    pub(crate) fn columns(&self, lines: usize) -> MatRef<'_, f32> {
        MatRef::from_column_major_slice_with_stride(&self.buffer[self.start..], self.width, lines, self.stride)
    }

    pub(crate) fn columns_mut(&mut self, lines: usize) -> MatMut<'_, f32> {
        MatMut::from_column_major_slice_with_stride_mut(&mut self.buffer[self.start..], self.width, lines, self.stride)
    }
}

/// Floats in this CPU's vectors.
pub(crate) fn lanes() -> usize {
    dispatch!(Level::new(), simd => lanes_of(simd))
}

#[inline(always)]
fn lanes_of<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}
