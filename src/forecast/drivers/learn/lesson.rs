//! One key's history as the network learns from it: by how much each value differs from a local level.
//!
//! The level is a wide two-sided mean, taken again as the effects become known. So only local contrasts teach, and a
//! covariate that drifts gets no credit for a trend. The key's daily or weekly cycle is set aside likewise.

use crate::forecast::drivers::hidden::KeySteps;

use crate::forecast::drivers::link::{EffectLink, LARGEST_EFFECT};
use crate::forecast::prepare::prepared::SeasonHints;
use crate::forecast::prepare::stats;
use crate::network::extent;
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

/// The sum of the `width` values around each.
fn sums_around(values: &mut [f32], width: usize) {
    let mut total = 0.0;
    let running = values.iter().map(|&value| {
        total += f64::from(value);
        total
    });
    let (running, half): (Vec<f64>, _) = (std::iter::once(0.0).chain(running).collect(), width / 2);
    let count = values.len();
    for (at, value) in values.iter_mut().enumerate() {
        *value = (running[(at + half + 1).min(count)] - running[at.saturating_sub(half)]) as f32;
    }
}

/// The same twice, which weighs nearer values more.
fn smoothed(values: impl Iterator<Item = f32>, width: usize) -> Vec<f32> {
    let mut values: Vec<f32> = values.collect();
    (0..2).for_each(|_| sums_around(&mut values, width));
    values
}

fn products<'a>(a: &'a [f32], b: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
    a.iter().zip(b).map(|(a, b)| a * b)
}

/// For each phase, the sum of `tops` over that of `bottoms`.
fn phase_ratios(tops: impl Iterator<Item = f32>, bottoms: impl Iterator<Item = f32>, period: usize) -> Vec<f32> {
    let (mut sums, mut phase) = (vec![(0.0, 1e-20); period], 0);
    for (top, bottom) in tops.zip(bottoms) {
        sums[phase] = (sums[phase].0 + top, sums[phase].1 + bottom);
        phase = if phase + 1 == period { 0 } else { phase + 1 };
    }
    sums.into_iter().map(|(top, bottom)| top / bottom).collect()
}

pub(super) struct Lesson<'a> {
    pub steps: KeySteps<'a>,
    pub link: EffectLink,
    pub spans: Spans,
    /// Scaled, and 0 where `seen` is.
    values: Vec<f32>,
    /// 1 where there is a value and the key is open.
    seen: Vec<f32>,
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
        let mut lesson = Self {
            steps,
            link: if adds { EffectLink::Sum(unit) } else { EffectLink::Factor },
            spans,
            values: values.iter().zip(&seen).map(scaled).collect(),
            weights: seen.clone(),
            seen,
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
            let (level, typical) = (lesson.level(&lesson.seen), stats::mean(&lesson.values) + 1e-20);
            let usual = products(&level, &lesson.seen).zip(lesson.cycle.iter().cycle());
            let weights = usual.map(|(level, &cycle)| (5.0 * level / typical).min(1.0) * cycle.min(1.0));
            lesson.weights = weights.map(|weight| if weight > 0.02 { weight } else { 0.0 }).collect();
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

    /// How much a step counts for the covariates' direct weights, as their effects change over the years.
    pub(super) fn recent_weight(&self, at: usize) -> f32 {
        self.weights[at] / (1.0 + (self.steps.count - at) as f32 / self.spans.memory).powi(2)
    }

    /// The weighted mean square.
    pub(super) fn variance(&self, values: &[f32]) -> f32 {
        stats::sum_pairs(values, &self.weights, |value, weight| weight * value * value)
            / (self.weights.iter().sum::<f32>() + 1e-20)
    }

    /// The values over `expected`, locally.
    fn level(&self, expected: &[f32]) -> Vec<f32> {
        let [mut level, below] =
            [&self.values[..], expected].map(|values| smoothed(values.iter().copied(), self.spans.wide));
        level.iter_mut().zip(below).for_each(|(level, below)| *level = (*level / below.max(1e-10)).max(0.0));
        level
    }

    /// Takes the level and the cycle again, given these effects, and sets the residuals.
    pub(super) fn measure(&mut self, effects: &[f32]) {
        let (period, seen, values) = (self.period(), &self.seen, &self.values);
        let cycle = |cycle: &[f32]| cycle.iter().copied().cycle().take(values.len()).collect::<Vec<f32>>();
        let expected: Vec<f32> = match self.link {
            EffectLink::Factor => {
                let factor = |(effect, seen): (&f32, &f32)| seen * effect.clamp(-LARGEST_EFFECT, LARGEST_EFFECT).exp();
                let factors: Vec<f32> = effects.iter().zip(seen).map(factor).collect();
                let level = self.level(&products(&factors, &cycle(&self.cycle)).collect::<Vec<_>>());
                let plain: Vec<f32> = products(&level, &factors).collect();
                self.cycle = phase_ratios(values.iter().copied(), plain.iter().copied(), period);
                let expected: Vec<f32> = products(&plain, &cycle(&self.cycle)).collect();
                let soften = |ratio: f32| self.softness * ((ratio - 1.0) / self.softness).ln_1p();
                let residual =
                    |(value, &expected): (&f32, &f32)| if expected > 1e-12 { soften(value / expected) } else { 0.0 };
                self.residuals = values.iter().zip(&expected).map(residual).collect();
                expected
            }
            EffectLink::Sum(_) => {
                let known = cycle(&self.cycle);
                let rest: Vec<f32> = (0..values.len()).map(|at| seen[at] * (values[at] - effects[at])).collect();
                let above = smoothed((0..values.len()).map(|at| rest[at] - seen[at] * known[at]), self.spans.wide);
                let below = smoothed(seen.iter().copied(), self.spans.wide);
                let left = |at: usize| rest[at] - seen[at] * above[at] / below[at].max(1e-10);
                self.cycle = phase_ratios((0..values.len()).map(left), seen.iter().copied(), period);
                self.residuals =
                    cycle(&self.cycle).iter().enumerate().map(|(at, cycle)| left(at) - seen[at] * cycle).collect();
                values.iter().zip(&self.residuals).map(|(value, residual)| value - residual).collect()
            }
        };
        self.error =
            self.unit * f64::from(stats::sum_pairs(values, &expected, |a, b| (a - b).abs())) / values.len() as f64;
        let mut residuals = std::mem::take(&mut self.residuals);
        self.centre_phases(&mut residuals);
        self.residuals = residuals;
    }

    fn centre_phases(&self, values: &mut [f32]) {
        let means = phase_ratios(products(values, &self.weights), self.weights.iter().copied(), self.period());
        for cycle in values.chunks_mut(means.len()) {
            cycle.iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
        }
    }

    /// Needed once before [`Self::surprises`].
    pub(super) fn look_closely(&mut self) {
        self.narrow_weights = smoothed(self.weights.iter().copied(), self.spans.narrow);
        self.narrow_weights.iter_mut().for_each(|weight| *weight = 1.0 / weight.max(1e-10));
    }

    /// What neither a narrow level nor the cycle explains.
    pub(super) fn surprises(&self, values: &[f32]) -> Vec<f32> {
        let mut values = values.to_vec();
        self.centre_phases(&mut values);
        let level = smoothed(products(&values, &self.weights), self.spans.narrow);
        values.iter_mut().zip(products(&level, &self.narrow_weights)).for_each(|(value, level)| *value -= level);
        self.centre_phases(&mut values);
        values
    }

    /// Which of `folds` a step is held out with. Neighbours share one, as do all keys, since they share their errors.
    pub(super) fn fold(&self, at: usize, block: usize, folds: usize) -> usize {
        (self.steps.first_slot + at as i64).div_euclid(block as i64).rem_euclid(folds as i64) as usize
    }
}
