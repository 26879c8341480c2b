//! The time and memory that forecasts take, estimated before any is made.

use super::settings::ModelSettings;
use crate::error::Result;
use crate::forecast::output::sums::pool::StepSum;
use crate::forecast::prepare::prepared::survey;
use crate::forecast::request::Request;
use crate::limits::{Limits, Need};
use crate::series::Series;

/// The automatic method's seconds for a key, and for each step of it.
const AUTOMATIC_SECONDS: [f64; 2] = [5e-4, 1e-5];
/// One step's quantiles, at each stage between the network and the row.
const STEP_BYTES: f64 = 550.0;

/// What decides the cost of forecasting one key of a series.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Workload {
    key_seconds: f64,
    step_seconds: f64,
    /// The values and each covariate.
    columns: f64,
    /// The most points that a forecast reads.
    context: f64,
    /// On a map every cell is forecast, whichever are asked for. Otherwise 0.
    cells: usize,
}

impl Workload {
    /// `network_bytes` is the size of one key's networks, if they are the user's own.
    pub(crate) fn new(series: &Series, settings: &ModelSettings, network_bytes: Option<usize>) -> Self {
        // A covariate that is not known ahead is forecast like a key.
        let unknown = series.covariates.iter().filter(|covariate| !covariate.known_ahead).count() as f64;
        let own = network_bytes.map_or(AUTOMATIC_SECONDS, |bytes| [1e-4, 2e-6 + bytes as f64 * 3e-10]);
        let columns = 1.0 + series.covariates.len() as f64;
        let context = (series.points() / series.tracks.len().max(1)).min(survey(&settings.hints)) as f64;
        Self {
            key_seconds: own[0] + unknown * AUTOMATIC_SECONDS[0] + columns * context * 2e-8,
            step_seconds: own[1] + unknown * AUTOMATIC_SECONDS[1] + columns * 1e-7,
            columns,
            context,
            cells: if settings.grid.is_some() { series.tracks.len() } else { 0 },
        }
    }

    pub(crate) fn forecast(&self, keys: usize, steps: usize, levels: usize) -> Need {
        let seconds = keys.max(self.cells) as f64 * (self.key_seconds + steps as f64 * self.step_seconds);
        let bytes = rows_bytes(2 * keys, keys.saturating_mul(steps), levels) + self.staged_bytes(self.cells, steps);
        let working = self.staged_bytes(1, steps) + steps as f64 * STEP_BYTES;
        Need::new(seconds, bytes).on_threads(keys, working)
    }

    /// Fails if the request is past a limit.
    pub(crate) fn answer(&self, series: &Series, request: &Request, limits: &Limits) -> Result<Need> {
        let (keys, steps, pairs) = (request.key_count(series, limits)?, request.horizon, request.number_pairs(series));
        let forecast = self.forecast(keys, steps, pairs);
        let Some((groups, rows)) = request.sum_counts(series)? else { return Ok(forecast) };
        let residuals = 4.0 * self.context.min(1024.0);
        let batch = keys_at_once(keys, steps, self.cells > 0) as f64
            * (residuals + steps as f64 * (size_of::<StepSum>() + 16 * pairs) as f64);
        let bytes =
            rows_bytes(2 * groups, rows, pairs + 1) + batch + self.staged_bytes(self.cells, steps) + keys as f64 * 64.0;
        Ok(Need { bytes: bytes as usize, ..forecast })
    }

    /// Each of the `rows` is a forecast of one step.
    pub(crate) fn hindcast(&self, keys: usize, rows: usize, levels: usize) -> Need {
        let staged = rows as f64 * (self.cells as f64 / keys.max(1) as f64).max(1.0);
        let working = self.staged_bytes(self.cells.max(1), 1);
        Need::new(staged * (self.key_seconds + self.step_seconds), 2.0 * rows_bytes(rows, rows, levels))
            .on_threads(rows, working)
    }

    /// What the network that the cells of a map share learns from.
    pub(crate) fn map_bytes(&self) -> f64 {
        self.staged_bytes(self.cells, 0)
    }

    /// Keys that are ready to forecast: their histories and covariates, and the adjusted forms of both.
    fn staged_bytes(&self, keys: usize, steps: usize) -> f64 {
        keys as f64 * (500.0 + (self.context + steps as f64) * 8.0 * (7.0 * self.columns - 4.0))
    }
}

/// How many of `keys` a sum forecasts before it adds them up. On a map each batch would forecast every cell.
pub(crate) fn keys_at_once(keys: usize, steps: usize, is_map: bool) -> usize {
    if is_map { keys } else { ((1 << 15) / steps).min(512).max(2 * rayon::current_num_threads()).min(keys) }
}

/// `rows` in all, in this many paths.
pub(crate) fn rows_bytes(paths: usize, rows: usize, levels: usize) -> f64 {
    paths as f64 * (300.0 + 16.0 * levels as f64) + rows as f64 * 16.0 * (1.0 + levels as f64)
}
