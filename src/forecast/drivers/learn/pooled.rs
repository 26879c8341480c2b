//! How much less many keys prove than their number suggests.
//!
//! Keys that share both a covariate and their errors, as a chain's departments share the fuel price and a snowstorm,
//! only repeat one another. Sums over the keys at each step show how far they do.

use std::ops::Range;

use rayon::prelude::*;

use super::design::KeyDesign;
use super::lesson::Lesson;
use crate::forecast::prepare::stats;

/// A value for each step, summed over the keys, and the sum of the squares of all that went into it.
pub(super) struct StepTotals {
    sums: Vec<f32>,
    squares: f64,
}

impl StepTotals {
    /// `values` has one for each row of each design. Steps wrap round at the longest lesson's length, so that
    /// keys which lie far apart cost no more.
    pub(super) fn new<'a>(
        lessons: &[Lesson],
        designs: &[KeyDesign],
        values: impl Iterator<Item = &'a Vec<f32>>,
    ) -> Self {
        let length = lessons.iter().map(|lesson| lesson.steps.count).max().unwrap_or(1);
        let (mut sums, mut squares) = (vec![0.0; 2 * length], 0.0);
        for ((lesson, design), values) in lessons.iter().zip(designs).zip(values) {
            let sums = &mut sums[lesson.steps.first_slot.rem_euclid(length as i64) as usize..];
            design.rows.iter().zip(values).for_each(|(&(at, _), value)| sums[at] += value);
            squares += sum_of_squares(values);
        }
        let wrapped = sums.split_off(length);
        sums.iter_mut().zip(wrapped).for_each(|(sum, more)| *sum += more);
        Self { sums, squares }
    }

    /// How many other keys have the same value as a key does, in effect.
    pub(super) fn twins(&self) -> f64 {
        (sum_of_squares(&self.sums) / (self.squares + 1e-30) - 1.0).max(0.0)
    }

    /// The same for what `inputs` leave of these values, each with its slope, when they explain so many squares.
    pub(super) fn twins_of_rest<'a>(&self, inputs: impl Iterator<Item = (&'a Self, f64)>, explained: f64) -> f64 {
        let mut sums = self.sums.clone();
        for (input, slope) in inputs {
            sums.iter_mut().zip(&input.sums).for_each(|(sum, value)| *sum -= slope as f32 * value);
        }
        Self { sums, squares: (self.squares - explained).max(1e-9 * self.squares) }.twins()
    }
}

/// How alike the keys' inputs are.
pub(super) struct KeyCrowd {
    pub inputs: Vec<StepTotals>,
    /// For each group, the share of the other keys that have the same inputs as a key.
    pub likeness: Vec<f64>,
}

impl KeyCrowd {
    pub(super) fn new(lessons: &[Lesson], designs: &[KeyDesign], groups: &[Range<usize>]) -> Self {
        let pool =
            |place: usize| StepTotals::new(lessons, designs, designs.iter().map(|design| &design.columns[place]));
        let inputs: Vec<StepTotals> = (0..designs[0].columns.len()).into_par_iter().map(pool).collect();
        let roots: Vec<Vec<f32>> = designs.iter().map(|design| design.rows.iter().map(|row| row.1).collect()).collect();
        let others = StepTotals::new(lessons, designs, roots.iter());
        let likeness = |group: &Range<usize>| {
            let twins = inputs[group.clone()].iter().map(StepTotals::twins).sum::<f64>() / group.len() as f64;
            (twins / (others.twins() + 1e-9)).min(1.0)
        };
        Self { likeness: groups.iter().map(likeness).collect(), inputs }
    }
}

fn sum_of_squares(values: &[f32]) -> f64 {
    f64::from(stats::sum_pairs(values, values, |a, b| a * b))
}
