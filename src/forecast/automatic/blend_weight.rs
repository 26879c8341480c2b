//! Weighs a key's network against the prior, by forecasting its latest stretches with each.

use super::per_key_net::PerKeyNet;
use crate::forecast::evaluate::origins::Origins;
use crate::forecast::output::quantiles::MIDDLE;
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prior;

const MOST_ORIGINS: usize = 2;
/// A trial needs this much history before it to say anything about the full history's networks.
const LEAST_BEFORE: usize = 100;
/// The prior is asked about this many steps of a trial, which estimates its error well enough.
const STEPS_AN_ORIGIN: usize = 12;

/// Where each trial starts, and how many steps it has.
pub(crate) fn schedule(series: &Prepared, horizon: usize) -> (Origins, usize) {
    let count = series.adjusted.len();
    // A trial that lost the strongest season, for want of two cycles, would judge another model.
    let strongest = series.profiles.iter().max_by(|a, b| a.size().total_cmp(&b.size()));
    let before = strongest.map_or(0, |profile| 2 * profile.period()).max(LEAST_BEFORE);
    let (room, span) = (count.saturating_sub(before).min(count * 2 / 5), horizon.max(6).min(count / 5));
    (Origins::windows(MOST_ORIGINS.min(room / span), span), span)
}

#[derive(Default)]
pub(crate) struct BlendErrors {
    count: usize,
    /// The prior's median, the per-key networks' forecast and the actual value.
    steps: Vec<[f64; 3]>,
}

impl BlendErrors {
    /// `actuals` follow `series`, and `own` has not seen them.
    pub(crate) fn add(&mut self, series: &Prepared, pace: Pace, per_key: &PerKeyNet, actuals: &[f64]) {
        // Each trial starts one step later than the last, so that together they meet more phases.
        let stride = actuals.len().div_ceil(STEPS_AN_ORIGIN);
        let sampled = (1 + self.count % stride..=actuals.len()).step_by(stride);
        let aheads: Vec<usize> = sampled.filter(|ahead| !actuals[ahead - 1].is_nan()).collect();
        let recursive = per_key.forecast(series, actuals.len());
        for (&ahead, step) in aheads.iter().zip(prior::forecast(series, pace, &aheads)) {
            let [prior, per_key] = [step.knots[MIDDLE], recursive[ahead - 1]].map(|value| series.restore(value, ahead));
            // Scaled down so that sums of huge values stay finite.
            self.steps.push([prior, per_key, actuals[ahead - 1]].map(|value| value / 1024.0));
        }
        self.count += usize::from(!aheads.is_empty());
    }

    /// The per-key networks' weight for a history of `length` points, and how much narrower that makes the bands.
    pub(crate) fn verdict(&self, length: usize) -> (f32, f32) {
        let usual = (0.15 * (length as f64 / 20.0).ln()).clamp(0.02, 0.42);
        let lead = (self.error(0.0) / self.error(1.0)).ln().clamp(-1.5, 1.5);
        // A small lead in so few trials is mostly luck, and a large one is not.
        let evidence = lead * (0.3 + 1.5 * lead.abs()) * self.count as f64;
        let weight = (1.0 / (1.0 + (1.0 / usual - 1.0) * (-evidence).exp())).min(0.95);
        (weight as f32, (self.error(weight) / self.error(0.0)).clamp(0.3, 1.2).sqrt() as f32)
    }

    fn error(&self, per_key_weight: f64) -> f64 {
        let errors = self
            .steps
            .iter()
            .map(|[prior, per_key, actual]| (prior + per_key_weight * (per_key - prior) - actual).abs());
        errors.sum::<f64>() + f64::MIN_POSITIVE
    }
}
