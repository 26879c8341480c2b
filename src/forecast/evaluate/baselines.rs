//! The simple forecasts that a backtest is read against.

use crate::error::Result;
use crate::forecast::lagged::recursion::LagWindow;
use crate::forecast::lagged::small_net::{NetSettings, usual_lags};
use crate::forecast::prepare::history::History;
use crate::forecast::prepare::prepared::{Prepared, Seasons};
use crate::forecast::prepare::stats;
use crate::progress::Task;

/// Each has one value for each step asked for.
pub(crate) struct Baselines {
    pub naive: Vec<f64>,
    pub seasonal_naive: Vec<f64>,
    pub linear: Vec<f64>,
    /// The seasonal naive forecast's mean error within the history, which scales MASE.
    pub scale: f64,
}

impl Baselines {
    /// The linear autoregression reads `lags`, or else the usual ones, of the series as it is.
    pub(crate) fn new(history: &History, period: usize, lags: Option<&[usize]>, task: Task) -> Result<Self> {
        let (values, count) = (&history.values[..], history.values.len());
        let (last, period) = (values[count - 1], if period <= count { period } else { 1 });
        let same_phase = |ahead: usize| {
            let latest = count - 1 + ahead - ahead.next_multiple_of(period);
            values[..=latest].iter().rev().step_by(period).copied().find(|value| !value.is_nan()).unwrap_or(last)
        };
        // One season holds no pair of values a season apart.
        let changes = values[if period < count { period } else { 1 }..]
            .iter()
            .zip(values)
            .map(|(a, b)| (a - b).abs())
            .filter(|change| !change.is_nan());
        let (sum, changed) = changes.fold((0.0, 0.0), |(sum, count), change| (sum + change, count + 1.0));
        let naive = vec![last; history.aheads.len()];
        let linear = autoregression(
            history,
            lags.map_or_else(
                || usual_lags(count, [Some(period).filter(|period| (2..count).contains(period)), None]),
                <[usize]>::to_vec,
            ),
            task,
        )?;
        Ok(Self {
            seasonal_naive: history.aheads.iter().map(|&ahead| same_phase(ahead)).collect(),
            linear: linear.unwrap_or_else(|| naive.clone()),
            naive,
            scale: sum / changed,
        })
    }
}

fn autoregression(history: &History, lags: Vec<usize>, task: Task) -> Result<Option<Vec<f64>>> {
    let series = Prepared::new(&history.values, &Seasons::default());
    // Its cost is the square of its lags, and a baseline must not outlast the model.
    let lags = lags.into_iter().take(64).collect();
    let window =
        LagWindow { lags, means: Vec::new(), level_span: 1, anchor: stats::range(&series.adjusted).into(), extras: 0 };
    let stretch = window.stretch(&series.adjusted, &series.known, 2000);
    if stretch.targets.len() <= window.width() {
        return Ok(None);
    }
    let examples = window.examples(&[stretch], |_, _, _| {});
    let (network, _) = NetSettings { hidden: 0, repeats: 1, seed: 0, epochs: 2, check_gradient: false }
        .train(window, examples, None, task)?;
    let forecasts = network.continue_from(&series.adjusted, history.steps(), |_, _| {});
    Ok(Some(history.aheads.iter().map(|&ahead| series.restore(forecasts[ahead - 1], ahead)).collect()))
}
