//! Where a backtest's windows lie.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::forecast::plan::options::BacktestOptions;
use crate::limits::Limits;
use crate::options::InRange;

pub(crate) const BACKTEST_LEVELS: [f64; 2] = [80.0, 95.0];
const USUAL_WINDOWS: usize = 4;

/// Consecutive windows that end at the series' last point.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct BacktestWindows {
    /// Steps in each window.
    pub horizon: usize,
    /// How many windows there are.
    #[serde(rename = "windows")]
    pub count: usize,
    /// Whether each window has a fit of its own, or all share the one made before the first.
    pub refit: bool,
}

impl BacktestWindows {
    /// For a series of `length` points and a model that needs `least` to train.
    pub(crate) fn new(
        options: &BacktestOptions,
        planned: usize,
        length: usize,
        least: usize,
        limits: &Limits,
    ) -> Result<Self> {
        let (horizon, count, refit) = (options.horizon, options.windows, options.refit.unwrap_or(true));
        horizon.check_range("backtest.horizon", &(1..=limits.max_horizon))?;
        count.check_range("backtest.windows", &(0..=limits.max_reply_rows))?;
        // By default half the history is kept for training, so that the fits resemble the one that serves.
        let (most, room) = (length.saturating_sub(least), length.saturating_sub(least.max(length.div_ceil(2))));
        let shortened = planned.min(count.map_or(room, |count| most / count.max(1))).max(1);
        let (asked, horizon) = (horizon.is_some() || count.is_some(), horizon.unwrap_or(shortened));
        let count = count.unwrap_or((room / horizon).clamp(usize::from(asked), USUAL_WINDOWS));
        if count.saturating_mul(horizon) > most {
            let detail = format!(
                "`backtest` asks for {count} windows of {horizon} steps, but the series has {length} points and the model needs {least} to train; ask for fewer or shorter windows"
            );
            return Err(Error::invalid("backtest_too_long", detail));
        }
        Ok(Self { horizon, count, refit })
    }

    pub(crate) fn fits(&self) -> usize {
        if self.refit { self.count } else { self.count.min(1) }
    }
}
