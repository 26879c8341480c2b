//! One series' automatic forecast: the prior and the series' own networks, weighted by a backtest.

use serde::{Deserialize, Serialize};

use super::own::{Lesson, OwnNetworks, Schooling};
use super::periods::Pace;
use super::prepare::{Hints, Prepared, Seasons};
use super::quantiles::{Estimate, MIDDLE};
use super::{prior, stats};
use crate::error::Result;
use crate::progress::Share;

/// With fewer points the prior forecasts alone.
const LEAST_FOR_NETWORKS: usize = 24;
/// A trial needs this much history before it to say anything about the full history's networks.
const LEAST_BEFORE_TRIAL: usize = 100;
/// The prior is asked about this many steps of a trial, which estimates its error well enough.
const STEPS_A_TRIAL: usize = 12;

#[derive(Debug, Clone, Copy)]
pub struct BlendSettings {
    pub horizon: usize,
    pub repeats: usize,
    pub seed: u64,
    pub check_gradient: bool,
    /// Rules out logarithms.
    pub additive: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Blend {
    pub seasons: Seasons,
    pub own: Option<OwnNetworks>,
    /// The own networks' share of the forecast; the prior has the rest.
    pub own_weight: f32,
    /// Scales the prior's bands by how the blend did beside the prior alone.
    band_factor: f32,
}

/// Forecasts of the latest stretches, each from what preceded it.
#[derive(Default)]
struct Trials {
    count: usize,
    /// The prior's median, the own networks' forecast and the actual value.
    steps: Vec<[f64; 3]>,
}

impl Trials {
    fn error(&self, own_weight: f64) -> f64 {
        self.steps.iter().map(|[prior, own, actual]| (prior + own_weight * (own - prior) - actual).abs()).sum::<f64>()
            + f64::MIN_POSITIVE
    }
}

impl Blend {
    /// The prior alone, which needs no training.
    pub fn untrained(values: &[f64], hints: &Hints) -> Self {
        Self {
            seasons: Seasons::choose(values, &hints.suited_to(values)),
            own: None,
            own_weight: 0.0,
            band_factor: 1.0,
        }
    }

    pub fn prepare(&self, values: &[f64]) -> Prepared {
        Prepared::new(stats::last(values, self.seasons.context()), &self.seasons)
    }

    /// Trains the own networks and weighs them.
    pub fn train(
        &mut self,
        values: &[f64],
        pace: Pace,
        settings: BlendSettings,
        share: Share,
    ) -> Result<Option<Lesson>> {
        self.seasons.multiplicative &= !settings.additive;
        let values = stats::last(values, self.seasons.context());
        let (count, series) = (values.len(), self.prepare(values));
        if count < LEAST_FOR_NETWORKS || series.is_intermittent() {
            share.advance(1.0);
            return Ok(None);
        }
        // A trial that lost the strongest season, for want of two cycles, would judge another model.
        let cycles = series
            .profiles
            .iter()
            .max_by(|a, b| a.size().total_cmp(&b.size()))
            .map_or(0, |profile| 2 * profile.period());
        let room = count.saturating_sub(LEAST_BEFORE_TRIAL.max(cycles)).min(count * 2 / 5);
        let span = settings.horizon.max(6).min(count / 5);
        let trial_count = (room / span).min(2);
        let cut = count - trial_count * span;
        let window = OwnNetworks::window(&series, count);
        let schooling = Schooling {
            hidden: 3,
            repeats: settings.repeats,
            seed: settings.seed,
            epochs: 4,
            check_gradient: settings.check_gradient,
        };

        let (mut early, mut trials) = (None, Trials::default());
        if trial_count > 0 && values[..cut].iter().any(|value| !value.is_nan()) {
            let mut before = self.prepare(&values[..cut]);
            early = OwnNetworks::train(
                &before,
                &window,
                Schooling { repeats: 1, check_gradient: false, ..schooling },
                None,
                share.part(0.3).quiet(),
            )?;
            for (origin, (own, _)) in (cut..count).step_by(span).zip(early.iter().cycle()) {
                if origin > cut {
                    before = self.prepare(&values[..origin]);
                }
                trials.add(&before, pace, own, &values[origin..origin + span]);
            }
        } else {
            share.advance(0.3);
        }

        let usual = (0.15 * (count as f64 / 20.0).ln()).clamp(0.02, 0.42);
        let evidence = (trials.error(0.0) / trials.error(1.0)).ln().clamp(-1.5, 1.5);
        // A small lead in so few trials is mostly luck, and a large one is not.
        let evidence = evidence * (0.3 + 1.5 * evidence.abs()) * trials.count as f64;
        let weight = (1.0 / (1.0 + (1.0 / usual - 1.0) * (-evidence).exp())).min(0.95);
        let trained =
            OwnNetworks::train(&series, &window, schooling, early.as_ref().map(|(own, _)| own), share.part(0.7))?;
        let Some((own, lesson)) = trained else { return Ok(None) };
        (self.own, self.own_weight) = (Some(own), weight as f32);
        self.band_factor = (trials.error(weight) / trials.error(0.0)).clamp(0.3, 1.2).sqrt() as f32;
        Ok(Some(lesson))
    }

    /// `other` is a further recursive forecast of the adjusted series, with its weight and its effect on the bands.
    pub fn forecast(&self, series: &Prepared, pace: Pace, steps: usize, other: Option<Contribution>) -> Vec<Estimate> {
        let aheads: Vec<usize> = (1..=steps).collect();
        let own = self.own.as_ref().map(|own| own.forecast(series, steps));
        let band_factor = self.band_factor * other.map_or(1.0, |other| other.band_factor);
        let estimate = |(index, step): (usize, prior::Step)| {
            let median = step.knots[MIDDLE];
            let mut value = median;
            if step.mean.is_none() {
                value += own.as_ref().map_or(0.0, |own| self.own_weight * (own[index] - median));
                value += other.map_or(0.0, |other| other.weight * (other.forecasts[index] - value));
            }
            let restore = |adjusted| series.restore(adjusted, index + 1);
            // A knot at or under zero says that zeros are likely, which a small shift must not undo.
            let floor = series
                .zero
                .filter(|_| series.zero_share > 0.0)
                .map_or(f32::MIN, |zero| zero - series.season(series.adjusted.len() + index));
            let moved = |knot: f32| {
                (value + band_factor * (knot - median)).min(if knot <= floor && knot < median {
                    knot
                } else {
                    f32::MAX
                })
            };
            Estimate { value: restore(step.mean.unwrap_or(value)), knots: step.knots.map(|knot| restore(moved(knot))) }
        };
        prior::forecast(series, pace, &aheads).into_iter().enumerate().map(estimate).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Contribution<'a> {
    pub forecasts: &'a [f32],
    pub weight: f32,
    pub band_factor: f32,
}

impl Trials {
    fn add(&mut self, series: &Prepared, pace: Pace, own: &OwnNetworks, actuals: &[f64]) {
        // Each trial starts one step later than the last, so that together they meet every phase.
        let stride = actuals.len().div_ceil(STEPS_A_TRIAL);
        let aheads: Vec<usize> = (1 + self.count % stride..=actuals.len())
            .step_by(stride)
            .filter(|ahead| !actuals[ahead - 1].is_nan())
            .collect();
        let recursive = own.forecast(series, actuals.len());
        for (&ahead, step) in aheads.iter().zip(prior::forecast(series, pace, &aheads)) {
            // Scaled down so that sums of huge values stay finite.
            let [prior, own] =
                [step.knots[MIDDLE], recursive[ahead - 1]].map(|adjusted| series.restore(adjusted, ahead) / 1024.0);
            self.steps.push([prior, own, actuals[ahead - 1] / 1024.0]);
        }
        self.count += usize::from(!aheads.is_empty());
    }
}
