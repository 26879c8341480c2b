//! The automatic model's small networks, trained on the series itself and run recursively.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::forecast::lagged::recursion::{LagNetwork, LagWindow};
use crate::forecast::lagged::small_net::{NetSettings, TrainingLog, usual_lags};
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats;
use crate::progress::Task;

const MOST_WINDOWS: usize = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PerKeyNet(pub Box<LagNetwork>);

impl PerKeyNet {
    pub(crate) fn window(series: &Prepared, count: usize) -> LagWindow {
        let periods = series.main_periods();
        let level_span = periods[0].unwrap_or(0).max(4).min(count / 4).max(1);
        let extras = if series.profiles.is_empty() { 0 } else { 2 };
        LagWindow { lags: usual_lags(count, periods), means: Vec::new(), level_span, anchor: [0.0, 0.0], extras }
    }

    /// None if gaps leave too few windows.
    pub(crate) fn train(
        series: &Prepared,
        window: &LagWindow,
        net_settings: NetSettings,
        warm: Option<&Self>,
        task: Task,
    ) -> Result<Option<(Self, TrainingLog)>> {
        let stretch = window.stretch(&series.adjusted, &series.known, MOST_WINDOWS);
        if stretch.targets.len() < 8 {
            return Ok(None);
        }
        let season = season_inputs(series);
        let examples = window.examples(&[stretch], |_, position, inputs| season(position, inputs));
        let (network, log) = net_settings.train(window.clone(), examples, warm.map(|warm| &*warm.0), task)?;
        Ok(Some((Self(Box::new(network)), log)))
    }

    /// Whether the series has just moved further from its level than training prepared the networks for. They would
    /// expect the old level back, so the prior then forecasts alone.
    pub(crate) fn meets_a_break(&self, series: &Prepared) -> bool {
        let recent = stats::last(&series.adjusted, self.0.window.level_span);
        let by_trend = stats::slope(&series.adjusted) * recent.len().saturating_sub(3) as f32 / 2.0;
        (stats::median(stats::last(recent, 3)) - stats::mean(recent) - by_trend).abs() > 3.0 * self.0.guard.unit
    }

    pub(crate) fn forecast(&self, series: &Prepared, steps: usize) -> Vec<f32> {
        self.0.continue_from(&series.adjusted, steps, season_inputs(series))
    }
}

/// The profile at the step forecast and at the one before, which lets a network mend the profile's size.
fn season_inputs(series: &Prepared) -> impl Fn(usize, &mut [f32]) {
    let gain = 0.5 / (series.profiles.iter().map(|profile| profile.size()).sum::<f32>() + 1e-6);
    move |position, inputs| {
        inputs.iter_mut().zip([position, position - 1]).for_each(|(input, at)| *input = gain * series.season(at));
    }
}
