//! One key's history as the network learns from it: by how much each value differs from a local level.
//!
//! The level is a wide two-sided mean, taken again as the effects become known. So only local contrasts teach, and a
//! covariate that drifts gets no credit for a trend. The key's daily or weekly cycle is set aside likewise.

use crate::forecast::drivers::hidden::KeySteps;
use crate::forecast::drivers::link::{EffectLink, LARGEST_EFFECT};
use crate::forecast::prepare::prepared::SeasonHints;
use crate::forecast::prepare::stats::{self, Sums};
use crate::network::{exp_in_place, extent};
use crate::series::Calendar;

const DAY: f64 = 86_400.0;
/// An added effect of 1 is at least this many standard deviations, which makes it about as large as a factor's.
const SUM_UNIT: f32 = 3.0;

/// Lengths, in steps.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spans {
    /// Of the level that dates are measured from. It is wide enough to leave December standing out.
    wide: usize,
    /// Of the level that covariates are measured from.
    pub narrow: usize,
    cycles: [usize; 2],
    pub day: usize,
    /// The age at which a step says a quarter as much about the covariates.
    memory: f32,
}

impl Spans {
    pub(super) fn new(calendar: &Calendar, hints: &SeasonHints, horizon: usize) -> Self {
        let step = calendar.step_seconds().unwrap_or(DAY);
        let steps = |days: f64| (days * DAY / step).round() as usize;
        // A year of days or weeks is the dates' business.
        let is_cycle =
            |&&period: &&usize| step > 28.0 * DAY || period as f64 * step < 32.0 * DAY || !calendar.is_stamped();
        let main = hints.periods.iter().find(is_cycle).copied().unwrap_or(1);
        let longest = hints.periods.iter().filter(is_cycle).copied().filter(|period| period % main == 0).max();
        let narrow = if step < DAY { (5 * main).max(21) } else { main.max(21) };
        Self {
            wide: steps(91.0).max(26).max(narrow),
            memory: (20 * horizon).max(3000) as f32,
            narrow,
            cycles: [longest.unwrap_or(1), main],
            day: steps(1.0).max(1),
        }
    }
}

/// The sum of the `width` values around each, twice, which weighs nearer values more.
fn smoothed(mut values: Vec<f32>, width: usize) -> Vec<f32> {
    (0..2).for_each(|_| Sums::new(&values).write_around(width, &mut values));
    values
}

fn paired(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    a.iter().zip(b).map(|(&a, &b)| term(a, b)).collect()
}

fn products(a: &[f32], b: &[f32]) -> Vec<f32> {
    paired(a, b, |a, b| a * b)
}

fn repeated(cycle: &[f32], count: usize) -> Vec<f32> {
    let mut values = cycle.repeat(count.div_ceil(cycle.len()));
    values.truncate(count);
    values
}

/// For each phase, the sum of `tops` over that of `bottoms`.
fn phase_ratios(tops: &[f32], bottoms: &[f32], period: usize) -> Vec<f32> {
    let fold = |values: &[f32], length: usize| {
        let mut sums = vec![0.0; length];
        values.chunks(length).for_each(|chunk| sums.iter_mut().zip(chunk).for_each(|(sum, value)| *sum += value));
        sums
    };
    // Several short cycles at a time fill the vectors.
    let sums = |values: &[f32]| fold(&fold(values, if period < 24 { 8 * period } else { period }), period);
    paired(&sums(tops), &sums(bottoms), |top, bottom| top / (bottom + 1e-20))
}

/// Close to `softness · ln(1 + excess / softness)`, from roots, which unlike logarithms are taken a vector at a time.
fn soften(excess: f32, softness: f32) -> f32 {
    let root = (1.0 + excess / softness).sqrt();
    2.0 * excess / ((root + 1.0) * root.sqrt())
}

pub(super) struct Lesson<'a> {
    pub steps: KeySteps<'a>,
    pub link: EffectLink,
    pub spans: Spans,
    /// Scaled, and 0 where `seen` is.
    values: Vec<f32>,
    /// 1 where there is a value and the key is open.
    seen: Vec<f32>,
    /// The side of the level's ratio that no effect changes: `values` smoothed for a factor, and `seen` for a sum.
    smooth: Vec<f32>,
    level: Vec<f32>,
    cycle: Vec<f32>,
    /// The larger it is, the less a large residual is compressed. Sparse demand is all large residuals.
    softness: f32,
    narrow_weights: Vec<f32>,
    /// How much each step counts.
    pub weights: Vec<f32>,
    /// By how much each step's effect should change, to first order.
    pub residuals: Vec<f32>,
    /// The mean distance between the values and what is expected of them, in the series' unit.
    pub error: f64,
    unit: f64,
}

impl<'a> Lesson<'a> {
    pub(super) fn new(
        steps: KeySteps<'a>,
        values: &[f64],
        closed: impl Iterator<Item = usize>,
        spans: Spans,
        adds: bool,
    ) -> Self {
        let (count, (low, high)) = (values.len(), extent(values));
        let mut seen: Vec<f32> = values.iter().map(|value| f32::from(!value.is_nan())).collect();
        closed.for_each(|at| seen[at] = 0.0);
        let base = if adds { low } else { 0.0 };
        let unit = (high / 2.0 - base / 2.0).max(f64::MIN_POSITIVE);
        let scaled =
            |(&value, &seen): (&f64, &f32)| if seen > 0.0 { (value / unit - base / unit).max(0.0) as f32 } else { 0.0 };
        let period = spans.cycles.into_iter().find(|period| 4 * period <= count).unwrap_or(1);
        let values: Vec<f32> = values.iter().zip(&seen).map(scaled).collect();
        let mut lesson = Self {
            steps,
            link: if adds { EffectLink::Sum(unit) } else { EffectLink::Factor },
            spans,
            smooth: smoothed(if adds { &seen } else { &values }.clone(), spans.wide),
            values,
            weights: seen.clone(),
            seen,
            level: Vec::new(),
            cycle: vec![f32::from(!adds); period],
            softness: 1e3,
            narrow_weights: Vec::new(),
            residuals: Vec::new(),
            error: 0.0,
            unit,
        };
        let none = vec![0.0; count];
        lesson.measure(&none);
        if !adds {
            // A ratio to next to nothing, as at night or before a launch, is mostly noise.
            let (level, typical) = (lesson.level_over(lesson.seen.clone()), stats::mean(&lesson.values) + 1e-20);
            lesson.weights =
                paired(&products(&level, &lesson.seen), &repeated(&lesson.cycle, count), |level, cycle| {
                    let weight = (5.0 * level / typical).min(1.0) * cycle.min(1.0);
                    if weight > 0.02 { weight } else { 0.0 }
                });
        }
        let mut variance = lesson.variance(&lesson.residuals);
        if adds {
            // Keys that have a natural zero share effects in proportion to their size, as they would with a factor.
            let mean = if low >= 0.0 { stats::mean(&lesson.values) + (low / unit).min(1e6) as f32 } else { 0.0 };
            let size = (SUM_UNIT * variance.sqrt()).max(mean).max(1e-6);
            lesson.values.iter_mut().chain(&mut lesson.cycle).for_each(|value| *value /= size);
            lesson.unit *= f64::from(size);
            (lesson.link, variance) = (EffectLink::Sum(lesson.unit), variance / (size * size));
        }
        lesson.softness = 2.0 + 2.0 * variance.min(50.0);
        // A noisy key counts less, but a very steady one does not drown the rest.
        lesson.weights.iter_mut().for_each(|weight| *weight /= 1.0 + variance / 0.1);
        lesson
    }

    pub(super) fn period(&self) -> usize {
        self.cycle.len()
    }

    /// How much each step counts for the covariates' direct weights, as their effects change over the years.
    pub(super) fn recent_weights(&self) -> Vec<f32> {
        let ages = (1..=self.steps.count as i32).rev().map(|age| age as f32 / self.spans.memory);
        self.weights.iter().zip(ages).map(|(weight, age)| weight / (1.0 + age).powi(2)).collect()
    }

    /// The level at a step, on the scale of effects.
    pub(super) fn level_as_effect(&self, at: usize) -> f32 {
        match self.link {
            EffectLink::Factor => self.level[at].ln(),
            EffectLink::Sum(_) => self.level[at],
        }
    }

    /// The weighted mean square.
    pub(super) fn variance(&self, values: &[f32]) -> f32 {
        stats::sum_pairs(values, &self.weights, |value, weight| weight * value * value)
            / (stats::sum_pairs(&self.weights, &self.weights, |weight, _| weight) + 1e-20)
    }

    /// The values over `expected`, locally.
    fn level_over(&self, expected: Vec<f32>) -> Vec<f32> {
        let ratio = |above: f32, below: f32| stats::greater(above / stats::greater(below, 1e-10), 0.0);
        paired(&self.smooth, &smoothed(expected, self.spans.wide), ratio)
    }

    /// Takes the level and the cycle again, given these effects, and sets the residuals.
    pub(super) fn measure(&mut self, effects: &[f32]) {
        let (period, seen, values, count) = (self.period(), &self.seen, &self.values, self.values.len());
        let (expected, mut residuals) = match self.link {
            EffectLink::Factor => {
                let mut factors: Vec<f32> =
                    effects.iter().map(|effect| effect.clamp(-LARGEST_EFFECT, LARGEST_EFFECT)).collect();
                exp_in_place(&mut factors);
                let factors = products(&factors, seen);
                self.level = self.level_over(products(&factors, &repeated(&self.cycle, count)));
                let plain = products(&self.level, &factors);
                self.cycle = phase_ratios(values, &plain, period);
                let (expected, softness) = (products(&plain, &repeated(&self.cycle, count)), self.softness);
                let residuals = paired(values, &expected, |value, expected| {
                    soften(if expected > 1e-12 { value / expected - 1.0 } else { 0.0 }, softness)
                });
                (expected, residuals)
            }
            EffectLink::Sum(_) => {
                let less = |values: &[f32], parts: &[f32]| paired(values, &products(parts, seen), |a, b| a - b);
                let rest = less(values, effects);
                let above = smoothed(less(&rest, &repeated(&self.cycle, count)), self.spans.wide);
                self.level = paired(&above, &self.smooth, |above, below| above / below.max(1e-10));
                let left = less(&rest, &self.level);
                self.cycle = phase_ratios(&left, seen, period);
                let residuals = less(&left, &repeated(&self.cycle, count));
                (paired(values, &residuals, |value, residual| value - residual), residuals)
            }
        };
        self.error = self.unit * f64::from(stats::sum_pairs(values, &expected, |a, b| (a - b).abs())) / count as f64;
        self.centre_phases(&mut residuals);
        self.residuals = residuals;
    }

    fn centre_phases(&self, values: &mut [f32]) {
        let means = phase_ratios(&products(values, &self.weights), &self.weights, self.period());
        let means = repeated(&means, values.len());
        values.iter_mut().zip(means).for_each(|(value, mean)| *value -= mean);
    }

    /// Needed once before [`Self::surprises`].
    pub(super) fn look_closely(&mut self) {
        self.narrow_weights = smoothed(self.weights.clone(), self.spans.narrow);
        self.narrow_weights.iter_mut().for_each(|weight| *weight = 1.0 / weight.max(1e-10));
    }

    /// What neither a narrow level nor the cycle explains.
    pub(super) fn surprises(&self, values: &[f32]) -> Vec<f32> {
        let mut values = values.to_vec();
        if self.period() > 1 {
            self.centre_phases(&mut values);
        }
        let sums = smoothed(products(&values, &self.weights), self.spans.narrow);
        let levels = sums.iter().zip(&self.narrow_weights).map(|(sum, share)| sum * share);
        values.iter_mut().zip(levels).for_each(|(value, level)| *value -= level);
        self.centre_phases(&mut values);
        values
    }

    /// The steps that count, in stretches of `block`, each with which of `folds` it is held out with. Neighbours share
    /// a fold, as do all keys, since they share their errors.
    pub(super) fn blocks(
        &self,
        block: usize,
        folds: usize,
    ) -> impl Iterator<Item = (usize, impl Iterator<Item = usize>)> {
        let (first, count, block) = (self.steps.first_slot, self.steps.count as i64, block as i64);
        (first.div_euclid(block)..=(first + count - 1).div_euclid(block)).map(move |nth| {
            let [start, end] = [nth, nth + 1].map(|edge| (edge * block - first).clamp(0, count) as usize);
            (nth.rem_euclid(folds as i64) as usize, (start..end).filter(|&at| self.weights[at] > 0.0))
        })
    }
}
