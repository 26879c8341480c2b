//! The direct weights of the covariates, by Gauss–Newton steps. A group of inputs gets weights only if they lower the
//! error of stretches that were held out.

use std::ops::Range;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use rayon::prelude::*;

use super::design::{FOLDS, KeyDesign};
use super::lesson::Lesson;
use super::pooled::{KeyCrowd, StepTotals};
use crate::forecast::prepare::stats;

/// An input of which less than this share is left by the level and the cycle is mostly drift, and is held back.
const LEAST_SURPRISE: f64 = 0.03;

/// In standard deviations.
const LARGEST_RESIDUAL: f32 = 4.0;

/// What a group of inputs must show to get weights.
#[derive(Clone, Copy)]
pub(super) struct Proof {
    /// Its gain on the folds held out, in standard errors.
    pub on_folds: f64,
    /// What it explains of all rows, in variances of the noise, beyond what as many inputs explain by chance.
    pub overall: f64,
}

/// The sums that the weights follow from, for each fold.
pub(super) struct SlopeFit {
    inputs: Vec<usize>,
    /// As places in `inputs`.
    groups: Vec<Range<usize>>,
    designs: Vec<KeyDesign>,
    /// The lower triangle, row by row.
    gram: Vec<[f64; FOLDS]>,
    drift_penalties: Vec<f64>,
    /// None for one key.
    crowd: Option<KeyCrowd>,
    slopes: Vec<f32>,
}

/// What one step is fitted to.
struct SlopeTargets {
    dots: Vec<[f64; FOLDS]>,
    squares: f64,
    rows: f64,
    /// How many rows it takes to say as much as one independent row would.
    redundancy: f64,
    /// None for one key.
    pooled: Option<StepTotals>,
}

/// A set of inputs, fitted.
#[derive(Default)]
struct SlopeTrial {
    places: Vec<usize>,
    slopes: Vec<f64>,
    /// By how much each fold's squared error falls when the others give the weights.
    gains: [f64; FOLDS],
    explained: f64,
    /// How many other keys have the same errors as a key.
    twins: f64,
}

fn total(folds: &[f64; FOLDS]) -> f64 {
    folds.iter().sum()
}

impl SlopeFit {
    /// `groups` are ranges of each lesson's `columns`.
    pub(super) fn new(lessons: &[Lesson], columns: &[Vec<Vec<f32>>], groups: &[Range<usize>]) -> Self {
        let inputs: Vec<usize> = groups.iter().flat_map(Clone::clone).collect();
        let place = |input: usize| inputs.partition_point(|&other| other < input);
        let longest = lessons.iter().map(|lesson| lesson.steps.count).max().unwrap_or(0);
        let block = (lessons[0].spans.narrow / 2).min(longest / (2 * FOLDS)).max(1);
        let designs: Vec<KeyDesign> = lessons
            .par_iter()
            .zip(columns)
            .map(|(lesson, columns)| KeyDesign::new(lesson, columns, &inputs, block))
            .collect();
        let row = |a: usize| {
            let mut sums = vec![[0.0; FOLDS]; a + 1];
            for design in &designs {
                sums.iter_mut().zip(&design.columns).for_each(|(sums, b)| design.add_dots(&design.columns[a], b, sums));
            }
            sums
        };
        let gram: Vec<[f64; FOLDS]> = (0..inputs.len())
            .into_par_iter()
            .with_min_len(if lessons.len() > 1 { 1 } else { 32 })
            .flat_map_iter(row)
            .collect();
        let penalty = |place: usize| {
            let whole: f64 = designs.iter().map(|design| f64::from(design.spreads[place])).sum();
            3.0 * (LEAST_SURPRISE * whole - total(&gram[place * (place + 3) / 2])).max(0.0) + 1e-6 * whole + 1e-12
        };
        let groups: Vec<Range<usize>> = groups.iter().map(|group| place(group.start)..place(group.end)).collect();
        Self {
            crowd: (lessons.len() > 1).then(|| KeyCrowd::new(lessons, &designs, &groups)),
            groups,
            drift_penalties: (0..inputs.len()).map(penalty).collect(),
            slopes: vec![0.0; inputs.len()],
            inputs,
            designs,
            gram,
        }
    }

    fn targets(&self, lessons: &[Lesson]) -> SlopeTargets {
        let of_key = |(design, lesson): (&KeyDesign, &Lesson)| {
            let mut surprises = lesson.surprises(&lesson.residuals);
            let limit = LARGEST_RESIDUAL * lesson.variance(&surprises).sqrt();
            surprises.iter_mut().for_each(|value| *value = value.max(-limit).min(limit));
            let mut target = design.sorted(&surprises);
            let memory = [
                stats::sum_pairs(&target[target.len().min(1)..], &target, |a, b| a * b),
                stats::sum_pairs(&target, &target, |a, b| a * b),
            ];
            for (column, &slope) in design.columns.iter().zip(&self.slopes).filter(|&(_, &slope)| slope != 0.0) {
                target.iter_mut().zip(column).for_each(|(target, value)| *target += slope * value);
            }
            let mut dots = vec![[0.0; FOLDS]; self.inputs.len() + 1];
            dots.iter_mut()
                .zip(design.columns.iter().chain([&target]))
                .for_each(|(sums, column)| design.add_dots(column, &target, sums));
            (dots, memory.map(f64::from), target)
        };
        let (mut dots, mut memory) = (vec![[0.0; FOLDS]; self.inputs.len() + 1], [0.0, 1e-30]);
        let keys: Vec<_> = self.designs.par_iter().zip(lessons).map(of_key).collect();
        for (own, own_memory, _) in &keys {
            dots.as_flattened_mut().iter_mut().zip(own.as_flattened()).for_each(|(sum, own)| *sum += own);
            memory = [memory[0] + own_memory[0], memory[1] + own_memory[1]];
        }
        let lasting = (memory[0] / memory[1]).clamp(0.0, 0.95);
        let targets = keys.iter().map(|(.., target)| target);
        SlopeTargets {
            pooled: self.crowd.is_some().then(|| StepTotals::new(lessons, &self.designs, targets)),
            squares: dots.pop().as_ref().map_or(0.0, total),
            dots,
            rows: self.designs.iter().map(|design| design.rows.len() as f64).sum(),
            redundancy: (1.0 + lasting) / (1.0 - lasting),
        }
    }

    /// How many keys it takes to say as much about a group as one would that shared nothing with the others.
    fn crowding(&self, group: usize, twins: f64) -> f64 {
        1.0 + self.crowd.as_ref().map_or(0.0, |crowd| twins * crowd.likeness[group])
    }

    fn trial(&self, chosen: &[usize], targets: &SlopeTargets) -> Option<SlopeTrial> {
        let places: Vec<usize> = chosen.iter().flat_map(|&group| self.groups[group].clone()).collect();
        let count = places.len();
        let cell = |a: usize, b: usize| {
            let (a, b) = (places[a].max(places[b]), places[a].min(places[b]));
            &self.gram[a * (a + 1) / 2 + b]
        };
        let whole = Mat::from_fn(count, count, |a, b| total(cell(a, b)));
        let solve = |penalties: &[f64], without: Option<usize>| {
            let out = |folds: &[f64; FOLDS]| without.map_or(0.0, |fold| folds[fold]);
            let gram = Mat::from_fn(count, count, |a, b| {
                whole[(a, b)] - out(cell(a, b)) + if a == b { penalties[a] } else { 0.0 }
            });
            let dots = Mat::from_fn(count, 1, |a, _| total(&targets.dots[places[a]]) - out(&targets.dots[places[a]]));
            Some(gram.llt(Side::Lower).ok()?.solve(dots).col_as_slice(0).to_vec())
        };
        let gain = |slopes: &[f64], part: &dyn Fn(&[f64; FOLDS]) -> f64| -> f64 {
            let row = |a: usize| (0..count).map(|b| part(cell(a, b)) * slopes[b]).sum::<f64>();
            (0..count).map(|a| slopes[a] * (2.0 * part(&targets.dots[places[a]]) - row(a))).sum()
        };
        // Each group's weights are taken to be drawn around zero, as widely as a first fit shows.
        let mut penalties: Vec<f64> =
            (0..count).map(|a| self.drift_penalties[places[a]] + 1e-3 * whole[(a, a)]).collect();
        let mut slopes = solve(&penalties, None)?;
        let twins = self.crowd.as_ref().zip(targets.pooled.as_ref()).map_or(0.0, |(crowd, targets)| {
            let inputs = places.iter().map(|&place| &crowd.inputs[place]).zip(slopes.iter().copied());
            targets.twins_of_rest(inputs, gain(&slopes, &total))
        });
        for _ in 0..2 {
            let noise = targets.redundancy * (targets.squares - gain(&slopes, &total)).max(0.0)
                / (targets.rows - count as f64).max(1.0);
            let mut at = 0;
            for &group in chosen {
                let (size, noise) = (self.groups[group].len(), noise * self.crowding(group, twins));
                let spread = slopes[at..at + size].iter().map(|slope| slope * slope).sum::<f64>() / size as f64 + 1e-20;
                (at..at + size).for_each(|a| penalties[a] = self.drift_penalties[places[a]] + noise / spread);
                at += size;
            }
            slopes = solve(&penalties, None)?;
        }
        let mut gains = [0.0; FOLDS];
        for (fold, held_out) in gains.iter_mut().enumerate() {
            *held_out = gain(&solve(&penalties, Some(fold))?, &|folds| folds[fold]);
        }
        Some(SlopeTrial { explained: gain(&slopes, &total), places, slopes, gains, twins })
    }

    /// One step from the lessons' residuals. Gives the
    /// inputs that have a weight, and the error of their effect as a share of it.
    pub(super) fn step(&mut self, lessons: &[Lesson], proof_for: &dyn Fn(usize) -> Proof) -> (Vec<(usize, f32)>, f32) {
        let targets = self.targets(lessons);
        let alone = |place: usize| {
            total(&targets.dots[place]).powi(2)
                / (total(&self.gram[place * (place + 3) / 2]) + self.drift_penalties[place])
        };
        let mut waiting: Vec<(usize, f64)> =
            self.groups.iter().map(|group| group.clone().map(alone).fold(0.0, f64::max)).enumerate().collect();
        waiting.sort_by(|a, b| b.1.total_cmp(&a.1));
        let noise = |trial: &SlopeTrial| {
            targets.redundancy * (targets.squares - trial.explained).max(1e-9 * targets.squares) / targets.rows
        };
        let (mut chosen, mut best) = (Vec::new(), SlopeTrial::default());
        for (group, promise) in waiting {
            // With nothing chosen, nothing can make up for a group that says little by itself.
            if chosen.is_empty() && promise < 2.0 * noise(&best) {
                break;
            }
            chosen.push(group);
            let proof = proof_for(self.inputs[self.groups[group].start]);
            let helps = |trial: &SlopeTrial| {
                let gains: [f64; FOLDS] = std::array::from_fn(|fold| trial.gains[fold] - best.gains[fold]);
                let mean = total(&gains) / FOLDS as f64;
                let scatter =
                    gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (FOLDS * (FOLDS - 1)) as f64;
                // What happened only once cannot be held out, so it must be beyond doubt, and do no harm elsewhere.
                let noise = noise(trial) * self.crowding(group, trial.twins);
                let evidence = (trial.explained - best.explained) / noise - self.groups[group].len() as f64;
                let is_plain = evidence > 25.0 + 3.0 * self.groups[group].len() as f64
                    && total(&gains) > -0.02 * (trial.explained - best.explained);
                is_plain
                    || (evidence > proof.overall
                        && mean > proof.on_folds * scatter.sqrt()
                        && total(&gains) > 2e-4 * (targets.squares - best.explained))
            };
            match self.trial(&chosen, &targets).filter(helps) {
                Some(trial) => best = trial,
                None => drop(chosen.pop()),
            }
        }
        self.slopes.fill(0.0);
        best.places.iter().zip(&best.slopes).for_each(|(&place, &slope)| self.slopes[place] = slope as f32);
        let doubt = ((best.explained - total(&best.gains)).max(0.0) / (2.0 * best.explained + 1e-30)).sqrt().min(1.0);
        (best.places.iter().map(|&place| (self.inputs[place], self.slopes[place])).collect(), doubt as f32)
    }
}
