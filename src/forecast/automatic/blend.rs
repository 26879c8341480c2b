//! One series' automatic forecast: the prior and the per-key networks, weighted by a backtest.

use serde::{Deserialize, Serialize};

use super::blend_weight::{self, BlendErrors};
use super::per_key_net::PerKeyNet;
use crate::error::Result;
use crate::forecast::evaluate::origins::{Refit, roll};
use crate::forecast::lagged::small_net::{NetSettings, TrainingLog};
use crate::forecast::output::quantiles::{Estimate, MIDDLE};
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::{Prepared, SeasonHints, Seasons};
use crate::forecast::prepare::stats;
use crate::forecast::prior;
use crate::progress::Task;

/// With fewer points the prior forecasts alone.
const LEAST_FOR_NETWORKS: usize = 24;
const HIDDEN: usize = 3;
/// With this much decay, more epochs change little.
const EPOCHS: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(crate) struct BlendSettings {
    pub horizon: usize,
    pub repeats: usize,
    pub seed: u64,
    pub check_gradient: bool,
    /// Rules out logarithms.
    pub additive: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Blend {
    pub seasons: Seasons,
    pub per_key: Option<PerKeyNet>,
    /// The per-key networks' share of the forecast; the prior has the rest.
    pub per_key_weight: f32,
    /// Scales the prior's bands by how the blend did beside the prior alone.
    pub(crate) band_factor: f32,
}

impl Blend {
    /// The prior alone, which needs no training.
    pub(crate) fn untrained(values: &[f64], hints: &SeasonHints) -> Self {
        Self {
            seasons: Seasons::choose(values, &hints.suited_to(values)),
            per_key: None,
            per_key_weight: 0.0,
            band_factor: 1.0,
        }
    }

    pub(crate) fn prepare(&self, values: &[f64]) -> Prepared {
        Prepared::new(stats::last(values, self.seasons.context()), &self.seasons)
    }

    /// Trains the per-key networks and weighs them.
    pub(crate) fn train(
        &mut self,
        values: &[f64],
        pace: Pace,
        settings: BlendSettings,
        task: Task,
    ) -> Result<Option<TrainingLog>> {
        self.seasons.multiplicative &= !settings.additive;
        let values = stats::last(values, self.seasons.context());
        let (count, series) = (values.len(), self.prepare(values));
        if count < LEAST_FOR_NETWORKS || series.is_intermittent() {
            task.advance(1.0);
            return Ok(None);
        }
        let BlendSettings { repeats, seed, check_gradient, .. } = settings;
        let net_settings = NetSettings { hidden: HIDDEN, epochs: EPOCHS, repeats, seed, check_gradient };
        let (window, (origins, span)) =
            (PerKeyNet::window(&series, count), blend_weight::schedule(&series, settings.horizon));

        let pasts = origins
            .hidden()
            .map(|hidden| values.split_at(count - hidden))
            .filter(|(past, _)| past.iter().any(|value| !value.is_nan()))
            .map(|(past, later)| (self.prepare(past), &later[..span]));
        let (quick, mut errors) =
            (NetSettings { repeats: 1, check_gradient: false, ..net_settings }, BlendErrors::default());
        let early = roll(
            pasts,
            Refit::UntilTrained,
            |(past, _), _| Ok(PerKeyNet::train(past, &window, quick, None, task.part(0.0).quiet())?.map(|(net, _)| net)),
            |(past, actuals), net| {
                errors.add(past, pace, net, actuals);
                Ok(())
            },
        )?;
        let Some((per_key, log)) = PerKeyNet::train(&series, &window, net_settings, early.as_ref(), task)? else {
            return Ok(None);
        };
        self.per_key = Some(per_key);
        (self.per_key_weight, self.band_factor) = errors.verdict(count);
        Ok(Some(log))
    }

    /// `other` is a further recursive forecast of the adjusted series, with its weight and its effect on the bands.
    pub(crate) fn forecast(
        &self,
        series: &Prepared,
        pace: Pace,
        steps: usize,
        other: Option<Contribution>,
    ) -> Vec<Estimate> {
        let aheads: Vec<usize> = (1..=steps).collect();
        let per_key = self
            .per_key
            .as_ref()
            .filter(|per_key| !per_key.meets_a_break(series))
            .map(|per_key| per_key.forecast(series, steps));
        let band_factor =
            per_key.as_ref().map_or(1.0, |_| self.band_factor) * other.map_or(1.0, |other| other.band_factor);
        let estimate = |(index, step): (usize, prior::PriorStep)| {
            let median = step.knots[MIDDLE];
            let mut value = median;
            if step.mean.is_none() {
                value += per_key.as_ref().map_or(0.0, |per_key| self.per_key_weight * (per_key[index] - median));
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
            Estimate {
                value: restore(step.mean.unwrap_or(value)),
                is_median: step.mean.is_none(),
                knots: step.knots.map(|knot| restore(moved(knot))),
            }
        };
        prior::forecast(series, pace, &aheads).into_iter().enumerate().map(estimate).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Contribution<'a> {
    pub forecasts: &'a [f32],
    pub weight: f32,
    pub band_factor: f32,
}
