//! How errors move together, measured on a plain forecast of the history: the mean of the values before.
//!
//! That forecast is linear, so its errors on a sum of keys are the sum of its errors on each. One history for a whole
//! group then tells what a matrix of correlations would, at a cost that is linear in the keys.

use crate::forecast::prepare::stats::{self, Sums};

/// The latest steps that are read.
const LONGEST: usize = 1024;

/// A history with its seasons and effects taken out, up to the forecast's origin. Empty if there is none to read.
#[derive(Debug, Clone, Default)]
pub(crate) struct Residuals(Vec<f32>);

/// Mean squares of the plain forecast's errors.
struct PlainErrors {
    of_steps: f64,
    /// Of the mean of `span` steps.
    of_spans: f64,
    span: usize,
}

impl Residuals {
    /// `gap` steps lie between the last of `adjusted` and the origin.
    pub(crate) fn new(adjusted: &[f32], gap: usize) -> Self {
        let known = stats::last(adjusted, LONGEST.saturating_sub(gap).max(1));
        let level = stats::mean(stats::last(known, 8));
        Self(known.iter().copied().chain(std::iter::repeat_n(level, gap.min(LONGEST))).collect())
    }

    pub(crate) fn values(&self) -> &[f32] {
        &self.0
    }

    /// Makes the plain forecast's errors 1 in size. False if it has none.
    pub(super) fn standardise(&mut self, horizon: usize) -> bool {
        let size = self.step_variance(horizon).sqrt();
        if size < 1e-9 {
            self.0.clear();
            return false;
        }
        // From its first level, so that a key that began later adds no jump to the others.
        let (start, factor) = (stats::mean(&self.0[..self.0.len().min(8)]), size.recip() as f32);
        self.0.iter_mut().for_each(|value| *value = (*value - start) * factor);
        true
    }

    /// Both end at the same origin. Each is first multiplied by its factor.
    pub(super) fn add(&mut self, own_factor: f32, other: &Self, factor: f32) {
        let lacking = other.0.len().saturating_sub(self.0.len());
        self.0.splice(0..0, std::iter::repeat_n(0.0, lacking));
        self.0.iter_mut().for_each(|value| *value *= own_factor);
        self.0.iter_mut().rev().zip(other.0.iter().rev()).for_each(|(sum, value)| *sum += factor * value);
    }

    pub(super) fn step_variance(&self, horizon: usize) -> f64 {
        self.errors(horizon).of_steps
    }

    /// How alike the errors of `steps` consecutive steps are, from 0 to 1.
    pub(super) fn correlation(&self, steps: usize) -> f64 {
        if self.0.is_empty() {
            return 1.0;
        }
        let PlainErrors { of_steps, of_spans, span } = self.errors(steps);
        let (span, blocks) = (span as f64, self.0.len() as f64 / span as f64);
        let measured = ((of_spans / of_steps.max(1e-20) * span - 1.0) / (span - 1.0)).clamp(0.5 / span, 1.0);
        let plain = (blocks * measured + 0.2) / (blocks + 0.3);
        // A model follows a slowly moving level better than the plain forecast does, and a random walk no better.
        plain * (1.0 + plain) / 2.0
    }

    fn errors(&self, steps: usize) -> PlainErrors {
        let values = &self.0;
        let span = steps.min((values.len() / 12).max(3)).max(2);
        let (sums, mut of_spans, mut of_steps, mut count) = (Sums::new(values), 0.0, 0.0, 0.0);
        for origin in (1..values.len().saturating_sub(span - 1)).rev().step_by(span.div_ceil(3)) {
            let level = sums.mean_before(origin, 3 * span);
            of_spans += f64::from(sums.mean_before(origin + span, span) - level).powi(2);
            of_steps += f64::from(stats::mean_of(&values[origin..origin + span], |value| (value - level).powi(2)));
            count += 1.0;
        }
        PlainErrors { of_steps: of_steps / f64::max(count, 1.0), of_spans: of_spans / f64::max(count, 1.0), span }
    }
}
