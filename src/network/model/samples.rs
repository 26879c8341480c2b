//! Rows to learn from.

use std::ops::Range;

use ndarray::{ArrayView2, Axis};

use crate::error::{Error, Result};
use crate::progress::Task;

/// Inputs as `[feature, row]` and targets as `[output, row]`, both scaled to about unit size.
#[derive(Debug, Clone, Copy)]
pub struct Samples<'a> {
    /// `[feature, row]`
    pub inputs: ArrayView2<'a, f32>,
    /// `[output, row]`
    pub targets: ArrayView2<'a, f32>,
}

impl<'a> Samples<'a> {
    /// Panics unless both have the same number of rows.
    pub fn new<'i: 'a, 't: 'a>(inputs: ArrayView2<'i, f32>, targets: ArrayView2<'t, f32>) -> Self {
        assert_eq!(inputs.ncols(), targets.ncols(), "inputs and targets must have the same rows");
        Self { inputs: inputs.reborrow(), targets: targets.reborrow() }
    }

    /// How many there are.
    pub fn rows(&self) -> usize {
        self.inputs.ncols()
    }

    /// Some of the rows.
    pub fn slice(self, rows: Range<usize>) -> Self {
        let cut = |view: ArrayView2<'a, f32>| view.slice_axis_move(Axis(1), rows.clone().into());
        Self { inputs: cut(self.inputs), targets: cut(self.targets) }
    }

    pub(crate) fn check_finite(self, task: Task) -> Result<()> {
        for chunk in self.chunks(4096) {
            task.check()?;
            if ![chunk.inputs, chunk.targets].iter().all(|view| view.fold(true, |all, value| all & value.is_finite())) {
                return Err(Error::internal("a network was given samples that are not finite"));
            }
        }
        Ok(())
    }

    /// All the rows, this many at a time.
    pub fn chunks(self, rows: usize) -> impl Iterator<Item = Self> {
        (0..self.rows()).step_by(rows).map(move |start| self.slice(start..self.rows().min(start + rows)))
    }
}

/// Rows to train on, and those held back to tell when to stop.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SampleSplit<'a> {
    pub training: Samples<'a>,
    pub validation: Option<Samples<'a>>,
}

impl<'a> SampleSplit<'a> {
    /// Holds back the last rows, which for a series are its latest stretch.
    pub(crate) fn new(samples: Samples<'a>, fraction: f32) -> Self {
        let held_back = ((samples.rows() as f32 * fraction).ceil() as usize).min(samples.rows() / 2);
        let cut = samples.rows() - held_back;
        Self {
            training: samples.slice(0..cut),
            validation: (held_back > 0).then(|| samples.slice(cut..samples.rows())),
        }
    }
}

/// Rows to take at once when each costs this many multiplications: few enough to stay in cache, and
/// to notice a cancel within milliseconds.
pub(crate) fn chunk_rows(cost_of_row: usize) -> usize {
    ((1 << 26) / cost_of_row.max(1)).clamp(32, 512) / 16 * 16
}
