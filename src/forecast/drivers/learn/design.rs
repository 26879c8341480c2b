//! One key's inputs, laid out for the sums that the direct weights follow from.

use std::ops::Range;

use super::lesson::Lesson;
use crate::forecast::prepare::stats;

pub(super) const FOLDS: usize = 8;

/// The inputs' surprises, weighted, and sorted by fold.
pub(super) struct KeyDesign {
    /// Each row's step, and the root of its weight.
    pub rows: Vec<(usize, f32)>,
    folds: [Range<usize>; FOLDS],
    pub columns: Vec<Vec<f32>>,
    /// Each input's weighted squares about its mean, before the level and the cycle took their part.
    pub spreads: Vec<f32>,
}

impl KeyDesign {
    pub(super) fn new(lesson: &Lesson, columns: &[Vec<f32>], inputs: &[usize], block: usize) -> Self {
        let mut by_fold: [Vec<(usize, f32)>; FOLDS] = Default::default();
        let weights = lesson.recent_weights();
        for (fold, steps) in lesson.blocks(block, FOLDS) {
            by_fold[fold].extend(steps.map(|at| (at, weights[at].sqrt())));
        }
        let mut end = 0;
        let folds = by_fold.each_ref().map(|rows| {
            end += rows.len();
            end - rows.len()..end
        });
        let spread = |&input: &usize| {
            let mean = stats::mean(&columns[input]);
            stats::sum_pairs(&columns[input], &weights, |value, weight| weight * (value - mean).powi(2))
        };
        let spreads = inputs.iter().map(spread).collect();
        let mut design = Self { rows: by_fold.concat(), folds, columns: Vec::new(), spreads };
        design.columns = inputs.iter().map(|&input| design.sorted(&lesson.surprises(&columns[input]))).collect();
        design
    }

    pub(super) fn sorted(&self, values: &[f32]) -> Vec<f32> {
        self.rows.iter().map(|&(at, root)| root * values[at]).collect()
    }

    pub(super) fn add_dots(&self, a: &[f32], b: &[f32], sums: &mut [f64; FOLDS]) {
        for (sum, rows) in sums.iter_mut().zip(&self.folds) {
            *sum += f64::from(stats::sum_pairs(&a[rows.clone()], &b[rows.clone()], |a, b| a * b));
        }
    }
}
