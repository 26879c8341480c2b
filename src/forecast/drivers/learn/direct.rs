//! Fits a direct path: its covariates, its dates and the keys' levels in turn, each on what the others leave.

use std::ops::Range;

use rayon::prelude::*;

use super::lesson::Lesson;
use super::recurrence::DateTable;
use super::slopes::{Proof, SlopeFit};
use super::year;
use crate::error::Result;
use crate::forecast::drivers::effects::DirectPath;
use crate::forecast::prepare::stats;
use crate::progress::Task;

pub(super) struct DirectCourse<'a> {
    /// The inputs that may get a weight.
    pub groups: &'a [Range<usize>],
    pub dates: Option<&'a DateTable<'a>>,
    pub rounds: usize,
    /// For a group, by its first input.
    pub proof: &'a (dyn Fn(usize) -> Proof + Sync),
}

impl DirectCourse<'_> {
    /// `columns` and `given` have each lesson's inputs, and the effects that it has already. It leaves each lesson
    /// measured with the path's effects added to those.
    pub(super) fn fit(
        &self,
        lessons: &mut [Lesson],
        columns: &[Vec<Vec<f32>>],
        given: &[Vec<f32>],
        task: Task,
    ) -> Result<DirectPath> {
        let (mut path, mut by_period) = (DirectPath::default(), Vec::new());
        let measure = |lessons: &mut [Lesson], path: &DirectPath, by_period: &[f32]| {
            lessons.par_iter_mut().zip(columns).zip(given).for_each(|((lesson, columns), given)| {
                let mut effects = path.slope_sums(columns, given.len());
                effects.iter_mut().zip(given).for_each(|(effect, given)| *effect += given);
                if let Some(table) = self.dates.filter(|_| !path.dates.is_empty()) {
                    table.add_effects(by_period, lesson, &mut effects);
                }
                lesson.measure(&effects);
            });
        };
        measure(lessons, &path, &by_period);
        let mut slopes = (!self.groups.is_empty()).then(|| {
            lessons.par_iter_mut().for_each(Lesson::look_closely);
            SlopeFit::new(lessons, columns, self.groups)
        });
        for round in 0..self.rounds {
            task.check()?;
            if let Some(fit) = &mut slopes {
                let had_some = !path.slopes.is_empty();
                (path.slopes, path.slope_doubt) = fit.step(lessons, self.proof);
                if had_some || !path.slopes.is_empty() {
                    measure(lessons, &path, &by_period);
                }
            }
            // Dates are sought for half the rounds, as the first step seldom takes out all of a covariate's effect.
            if let Some(table) = self.dates.filter(|_| 2 * round < self.rounds || !path.dates.is_empty()) {
                let had_some = !path.dates.is_empty();
                path.dates = table.fit(lessons, &mut by_period);
                if had_some || !path.dates.is_empty() {
                    measure(lessons, &path, &by_period);
                }
            }
            if path.is_empty() {
                break;
            }
        }
        // Many keys' levels have little in common, so each gets its wave with its own weights.
        // A level is smoothed, so it shows a fifth too little of the wave at first.
        for _ in 0..2 {
            let (Some(table), [lesson]) = (self.dates, &*lessons) else { break };
            if !year::add_wave(&mut path, lesson, table) {
                break;
            }
            measure(lessons, &path, &table.effects_of(&path.dates));
        }
        Ok(path)
    }
}

/// By what share the covariates' effect differs from one occasion to the next: how fast the residuals' squares grow
/// with its square. The lessons have been measured with `path`.
pub(super) fn unsteadiness(path: &DirectPath, lessons: &[Lesson], columns: &[Vec<Vec<f32>>]) -> f32 {
    let (mut together, mut apart) = (0.0, 1e-30);
    for (lesson, columns) in lessons.iter().zip(columns) {
        let mut effects = path.slope_sums(columns, lesson.steps.count);
        let usual = stats::mean(&effects);
        effects.iter_mut().for_each(|effect| *effect -= usual);
        let (size, noise) = (lesson.variance(&effects), lesson.variance(&lesson.residuals));
        for ((effect, residual), weight) in effects.iter().zip(&lesson.residuals).zip(&lesson.weights) {
            let excess = effect * effect - size;
            together += f64::from(weight * excess * (residual * residual - noise));
            apart += f64::from(weight * excess * excess);
        }
    }
    (together / apart).clamp(0.0, 0.1).sqrt() as f32
}
