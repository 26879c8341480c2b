//! One series' automatic forecast: the prior and the series' own networks, weighted by a backtest.

use serde::{Deserialize, Serialize};

use super::own::{Lesson, OwnNetworks, Schooling};
use super::periods::Pace;
use super::prepare::{Hints, Prepared, Seasons};
use super::quantiles::{Estimate, MIDDLE};
use super::trials::{self, Trials};
use super::{prior, stats};
use crate::error::Result;
use crate::progress::Share;

/// With fewer points the prior forecasts alone.
const LEAST_FOR_NETWORKS: usize = 24;
const HIDDEN: usize = 3;
/// With this much decay, more epochs change little.
const EPOCHS: usize = 4;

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
        let BlendSettings { repeats, seed, check_gradient, .. } = settings;
        let schooling = Schooling { hidden: HIDDEN, epochs: EPOCHS, repeats, seed, check_gradient };
        let (window, (origins, span)) =
            (OwnNetworks::window(&series, count), trials::schedule(&series, settings.horizon));

        let (mut early, mut trials) = (None, Trials::default());
        for origin in origins.into_iter().filter(|&origin| values[..origin].iter().any(|value| !value.is_nan())) {
            let before = self.prepare(&values[..origin]);
            if early.is_none() {
                let schooling = Schooling { repeats: 1, check_gradient: false, ..schooling };
                early =
                    OwnNetworks::train(&before, &window, schooling, None, share.part(0.0).quiet())?.map(|(own, _)| own);
            }
            if let Some(own) = &early {
                trials.add(&before, pace, own, &values[origin..origin + span]);
            }
        }
        let Some((own, lesson)) = OwnNetworks::train(&series, &window, schooling, early.as_ref(), share)? else {
            return Ok(None);
        };
        self.own = Some(own);
        (self.own_weight, self.band_factor) = trials.verdict(count);
        Ok(Some(lesson))
    }

    /// `other` is a further recursive forecast of the adjusted series, with its weight and its effect on the bands.
    pub fn forecast(&self, series: &Prepared, pace: Pace, steps: usize, other: Option<Contribution>) -> Vec<Estimate> {
        let aheads: Vec<usize> = (1..=steps).collect();
        let own = self.own.as_ref().filter(|own| !own.meets_a_break(series)).map(|own| own.forecast(series, steps));
        let band_factor = own.as_ref().map_or(1.0, |_| self.band_factor) * other.map_or(1.0, |other| other.band_factor);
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
                let moved = value + band_factor * (knot - median);
                if knot <= floor && knot < median { moved.min(knot) } else { moved }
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
