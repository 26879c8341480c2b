//! Where a backtest's windows lie.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::forecast::plan::horizon::Horizon;
use crate::forecast::plan::options::BacktestOptions;
use crate::limits::Limits;
use crate::options::InRange;
use crate::series::Series;

pub(crate) const BACKTEST_LEVELS: [f64; 2] = [80.0, 95.0];
const USUAL_WINDOWS: usize = 4;

/// Evenly spaced windows, of which the last ends at the series' last point.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct BacktestWindows {
    /// Steps in each window.
    pub horizon: usize,
    /// How many windows there are.
    #[serde(rename = "windows")]
    pub count: usize,
    /// Steps from one window's start to the next. Absent if the model is from a release that had no such option.
    #[cfg_attr(feature = "server", schema(required = false))]
    pub step: usize,
    /// Whether each window has a fit of its own, or all share the one made before the first.
    pub refit: bool,
}

impl BacktestWindows {
    /// For a series of `length` points and a model that needs `least` to train.
    pub(crate) fn new(
        options: &BacktestOptions,
        series: &Series,
        planned: usize,
        length: usize,
        least: usize,
        limits: &Limits,
    ) -> Result<Self> {
        let steps = |name, given: Option<Horizon>, most| given.map(|given| given.steps(name, series, most)).transpose();
        let horizon = steps("backtest.horizon", options.horizon, limits.max_horizon)?;
        let step = steps("backtest.step", options.step, limits.max_points)?;
        let (count, refit) = (options.windows, options.refit.unwrap_or(true));
        count.check_range("backtest.windows", &(0..=limits.max_reply_rows))?;
        // By default half the history is kept for training, so that the fits resemble the one that serves.
        let (most, room) = (length.saturating_sub(least), length.saturating_sub(least.max(length.div_ceil(2))));
        let longest = match (count, step) {
            (Some(count), Some(step)) => most.saturating_sub(count.saturating_sub(1).saturating_mul(step)),
            (Some(count), None) => most / count.max(1),
            (None, _) => room,
        };
        let asked = horizon.or(count).or(step).is_some();
        let horizon = horizon.unwrap_or(planned.min(longest).max(1));
        let step = step.unwrap_or(horizon);
        let fitting = room.checked_sub(horizon).map_or(0, |rest| 1 + rest / step);
        let count = count.unwrap_or(fitting.clamp(usize::from(asked), USUAL_WINDOWS));
        if count > 0 && (count - 1).saturating_mul(step).saturating_add(horizon) > most {
            let apart = if step == horizon { String::new() } else { format!(", {step} apart") };
            let detail = format!(
                "`backtest` asks for {count} windows of {horizon} steps{apart}, but the series has {length} points and the model needs {least} to train; ask for fewer or shorter windows"
            );
            return Err(Error::invalid("backtest_too_long", detail));
        }
        Ok(Self { horizon, count, step, refit })
    }

    pub(crate) fn fits(&self) -> usize {
        if self.refit { self.count } else { self.count.min(1) }
    }
}
