//! Keys' forecasts added step by step, and the distribution of any stretch of their sum.

use std::ops::Range;

use super::peak;
use super::residuals::Residuals;
use crate::forecast::output::quantiles::{Estimate, KNOTS, NORMAL_SCORES};
use crate::forecast::output::rows::Band;

/// How alike the errors of effects are across keys, which share most of their weights.
const DOUBT_ACROSS_KEYS: f64 = 0.8;
/// The same across steps. Most of it is about single dates.
const DOUBT_ACROSS_STEPS: f64 = 0.1;
/// One method forecasts every key, so its own faults do not cancel even where the data's do.
const LEAST_ACROSS_KEYS: f64 = 0.002;
/// The deviation, as a share of the mean, past which a sum is made no more skewed.
const MOST_SKEW: f64 = 0.5;

/// One key's forecast, or the sum of several. Merging costs the same however many it holds.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pooled {
    pub steps: Vec<StepSum>,
    /// The keys' residuals, each weighted by its deviation, in the unit of `measured`'s sum.
    residuals: Residuals,
    /// The typical deviations of the keys that have residuals.
    measured: Deviations,
    pub keys: usize,
}

/// What the keys of a pool add up to at one step; or several steps, likewise.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct StepSum {
    pub keys: usize,
    /// The values as they are shown.
    pub value: f64,
    mean: f64,
    knots: [f64; KNOTS],
    /// The least and the most that it can be.
    limits: [f64; 2],
    noise: Deviations,
    /// The errors of the effects in play.
    doubt: Deviations,
}

/// Standard deviations, added in the two ways that bound that of their sum.
#[derive(Debug, Clone, Copy, Default)]
struct Deviations {
    /// If the errors all move together.
    sum: f64,
    /// If they are independent.
    norm: f64,
}

impl Deviations {
    fn of(deviation: f64) -> Self {
        Self { sum: deviation, norm: deviation }
    }

    fn add(&mut self, other: Self) {
        *self = Self { sum: self.sum + other.sum, norm: self.norm.hypot(other.norm) };
    }

    fn at(self, correlation: f64) -> f64 {
        (correlation.sqrt() * self.sum).hypot((1.0 - correlation).sqrt() * self.norm)
    }
}

impl StepSum {
    /// `doubt` is the part of the estimate's deviation that comes from its effects.
    pub(crate) fn new(value: f64, estimate: &Estimate, doubt: f64, range: Band) -> Self {
        let estimate = estimate.held_in(range);
        let deviation = estimate.deviation();
        let share = (doubt / deviation.max(f64::MIN_POSITIVE)).min(1.0);
        let [noise, doubt] = [(1.0 - share * share).sqrt(), share].map(|part| Deviations::of(part * deviation));
        Self {
            keys: 1,
            value,
            mean: estimate.mean(),
            knots: estimate.knots,
            limits: [range.lo, range.hi],
            noise,
            doubt,
        }
    }

    fn add(&mut self, other: &Self) {
        let sum = |a: f64, b: f64| (a + b).clamp(f64::MIN, f64::MAX);
        self.keys += other.keys;
        (self.value, self.mean) = (sum(self.value, other.value), sum(self.mean, other.mean));
        self.knots = std::array::from_fn(|knot| sum(self.knots[knot], other.knots[knot]));
        self.limits = [0, 1].map(|side| sum(self.limits[side], other.limits[side]));
        self.noise.add(other.noise);
        self.doubt.add(other.doubt);
    }

    pub(crate) fn range(&self) -> Band {
        Band { lo: self.limits[0], hi: self.limits[1] }
    }

    /// As one term, once it is known how alike its terms' errors are. Those of effects are more alike by `doubt`.
    fn settled(&self, correlation: f64, doubt: f64) -> Self {
        let (noise, doubt) = (self.noise.at(correlation), self.doubt.at(correlation + (1.0 - correlation) * doubt));
        let deviation = noise.hypot(doubt);
        let together = (deviation / self.noise.sum.hypot(self.doubt.sum).max(f64::MIN_POSITIVE)).min(1.0);
        // What cannot be negative errs by a factor, so its upper tail is longer than a normal one.
        let skew = if self.limits[0] >= 0.0 && self.mean > 0.0 { (deviation / self.mean).min(MOST_SKEW) } else { 0.0 };
        // Between errors that all move together, whose quantiles add, and independent ones, whose sum is near normal.
        let knots = std::array::from_fn(|knot| {
            let score = NORMAL_SCORES[knot];
            let apart = deviation * if score > 0.0 && skew > 0.0 { (skew * score).exp_m1() / skew } else { score };
            self.mean + apart + together * (together * (self.knots[knot] - self.mean) - apart)
        });
        Self { knots, noise: Deviations::of(noise), doubt: Deviations::of(doubt), ..*self }
    }

    /// With the shown value.
    pub(crate) fn estimate(&self) -> Estimate {
        Estimate { value: self.value, is_median: false, knots: self.knots }
    }
}

impl Pooled {
    /// One key's.
    pub(crate) fn new(steps: Vec<StepSum>, residuals: Residuals) -> Self {
        Self { steps, residuals, measured: Deviations::default(), keys: 1 }
    }

    /// Makes a key's pool ready to be merged. `horizon` is the same for all.
    pub(super) fn weigh(&mut self, horizon: usize) {
        let deviation = self.steps.iter().map(|step| step.noise.sum / self.steps.len() as f64).sum();
        if deviation > 0.0 && self.residuals.standardise(horizon) {
            self.measured = Deviations::of(deviation);
        }
    }

    /// Moves a key's first step this far from the origin. It has nothing before, and so lacks nothing there.
    pub(super) fn delay(&mut self, steps: usize) {
        self.steps.splice(0..0, std::iter::repeat_n(StepSum { keys: 1, ..StepSum::default() }, steps));
    }

    /// Both have the same origin, and have been weighed.
    pub(super) fn merge(&mut self, other: Self) {
        if self.keys == 0 {
            *self = other;
            return;
        }
        self.keys += other.keys;
        self.steps.resize(self.steps.len().max(other.steps.len()), StepSum::default());
        self.steps.iter_mut().zip(&other.steps).for_each(|(sum, step)| sum.add(step));
        if other.measured.sum > 0.0 {
            let share = (other.measured.sum / (self.measured.sum + other.measured.sum)) as f32;
            self.residuals.add(1.0 - share, &other.residuals, share);
            self.measured.add(other.measured);
        }
    }

    /// After the last merge: lets the keys' errors cancel as far as they have in the history.
    pub(super) fn settle(&mut self, horizon: usize) {
        if self.keys < 2 {
            return;
        }
        let apart = (self.measured.norm / self.measured.sum.max(f64::MIN_POSITIVE)).powi(2);
        let correlation = match self.measured.sum > 0.0 && apart < 0.999 {
            true => ((self.residuals.step_variance(horizon) - apart) / (1.0 - apart)).clamp(LEAST_ACROSS_KEYS, 1.0),
            false => 0.5,
        };
        self.steps.iter_mut().for_each(|step| *step = step.settled(correlation, DOUBT_ACROSS_KEYS));
    }

    /// How alike the errors of this many consecutive steps are.
    pub(crate) fn correlation(&self, steps: usize) -> f64 {
        if steps > 1 { self.residuals.correlation(steps) } else { 1.0 }
    }

    /// Of some steps whose errors have this `correlation`.
    pub(crate) fn sum(&self, steps: Range<usize>, correlation: f64) -> StepSum {
        let mut sum = StepSum::default();
        self.steps[steps].iter().for_each(|step| sum.add(step));
        sum.settled(correlation, DOUBT_ACROSS_STEPS)
    }

    /// The greatest of some steps, and the range that it must keep within.
    pub(super) fn peak(&self, steps: Range<usize>, correlation: f64) -> (Estimate, Band) {
        let steps = &self.steps[steps];
        let estimates: Vec<Estimate> = steps.iter().map(StepSum::estimate).collect();
        let [lo, hi] = [0, 1].map(|side| steps.iter().map(|step| step.limits[side]).fold(f64::MIN, f64::max));
        (peak::greatest(&peak::contenders(&estimates), correlation), Band { lo, hi })
    }
}

#[cfg(test)]
mod tests {
    use fastrand_contrib::RngExt;

    use super::*;

    const ANY: Band = Band { lo: f64::MIN, hi: f64::MAX };

    fn key(residuals: &[f32]) -> Pooled {
        Pooled::new(vec![StepSum::new(5.0, &Estimate::normal(5.0, 1.0), 0.0, ANY); 16], Residuals::new(residuals, 0))
    }

    #[test]
    fn independent_errors_add_as_a_root_and_lasting_ones_in_full() {
        let half_width = |correlation| key(&[]).sum(0..16, correlation).estimate().band(1.0).hi - 80.0;
        assert!((half_width(0.0) - 4.0).abs() < 0.1 && (half_width(1.0) - 16.0).abs() < 0.01);
    }

    #[test]
    fn what_keys_have_shared_does_not_cancel() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut noise = || (0..1000).map(|_| random.f32_normal(0.0, 1.0)).collect::<Vec<_>>();
        let common = noise();
        for (shared, expected) in [(0.0f32, 11.0), (0.25, 50.7), (1.0, 100.0)] {
            let mut pool = Pooled::default();
            for _ in 0..100 {
                let mixed = noise()
                    .into_iter()
                    .zip(&common)
                    .map(|(own, all)| (1.0 - shared).sqrt() * own + shared.sqrt() * all);
                let mut key = key(&mixed.collect::<Vec<_>>());
                key.weigh(16);
                pool.merge(key);
            }
            pool.settle(16);
            let half_width = pool.steps[0].estimate().band(1.0).hi - 500.0;
            assert!((half_width / expected - 1.0).abs() < 0.1, "{half_width} at {shared}");
        }
    }
}
