//! Forecasts from chosen points in each key's own past, at any levels and with no scores.

use rayon::prelude::*;

use super::origins::{Refit, roll};
use crate::error::Result;
use crate::forecast::drivers::explain::part_names;
use crate::forecast::fit::predict::Fit;
use crate::forecast::fit::prediction::KeyPrediction;
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::output::paths;
use crate::forecast::output::quantiles::NormalScores;
use crate::forecast::output::rows::{Band, Path};
use crate::forecast::plan::checked::Plan;
use crate::forecast::plan::workload::rows_bytes;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::request::{Origin, Request, check_rows};
use crate::limits::Need;
use crate::progress::Task;
use crate::series::{Future, Series};

/// A band made from fewer points would flag ordinary ones.
pub(crate) const LEAST_BEFORE_FITTED: usize = 12;
/// Up to this many fitted values are each forecast from the step before. More share an origin, to bound the time.
const MOST_SINGLE_STEPS: usize = 10_000;

/// Windows that are counted back from each key's last step, and what the model has seen before them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Replay {
    /// How many of the latest steps the first window hides.
    pub deepest: usize,
    count: usize,
    stride: usize,
    horizon: usize,
    /// None for one fit on everything.
    refit: Option<Refit>,
    /// A key skips the windows that leave it fewer steps.
    least_seen: usize,
}

impl Replay {
    /// `count` windows, `stride` apart, of which the last ends with the key.
    pub(crate) fn windows(count: usize, horizon: usize, stride: usize, refit: bool) -> Self {
        let deepest = stride.saturating_mul(count.saturating_sub(1)).saturating_add(horizon);
        let refit = Some(if refit { Refit::AtEach } else { Refit::AtFirst });
        Self { deepest, count, stride, horizon, refit, least_seen: 1 }
    }

    /// Windows from the first of the latest `points` on, until one reaches the end.
    pub(crate) fn latest(points: usize, horizon: usize, stride: usize, refit: bool) -> Self {
        let count = points.saturating_sub(horizon).div_ceil(stride) + 1;
        Self { deepest: points, ..Self::windows(count, horizon.min(points), stride, refit) }
    }

    /// The whole history but for its first steps, in windows of at most `longest`, by a model that was fitted to it.
    pub(crate) fn fitted(series: &Series, longest: usize) -> Self {
        let length = series.tracks.iter().map(|track| track.values.len()).max().unwrap_or(0);
        let least_seen = if length > LEAST_BEFORE_FITTED { LEAST_BEFORE_FITTED } else { 1 };
        let deepest = length.saturating_sub(least_seen);
        let span = series.points().div_ceil(MOST_SINGLE_STEPS).min(longest).max(1);
        let count = deepest.div_ceil(span);
        Self { deepest, count, stride: span, horizon: span, refit: None, least_seen }
    }

    fn hidden(self) -> impl Iterator<Item = usize> {
        (0..self.count).map(move |window| self.deepest - window * self.stride)
    }

    /// The windows of all keys together, at most.
    fn paths(self, series: &Series) -> usize {
        series.tracks.iter().map(|track| self.count.min(track.values.len().div_ceil(self.stride))).sum()
    }

    /// The rows of all keys together, at most.
    pub(crate) fn rows(self, series: &Series) -> usize {
        self.paths(series).saturating_mul(self.horizon)
    }
}

impl Plan {
    /// What [`Self::replay`] takes. Fails if its rows would pass the limit.
    pub(crate) fn replay_need(&self, series: &Series, request: &Request, replay: Replay) -> Result<Need> {
        check_rows(
            replay.rows(series),
            self.limits.max_reply_rows,
            "ask for fewer windows, or fewer series at a time",
        )?;
        let once = self.forecast_once_need(series, &Request { horizon: replay.horizon, ..request.clone() })?;
        let rows = rows_bytes(replay.paths(series), replay.rows(series), request.number_pairs(series));
        // A fit, and the one before it.
        let bytes = once.bytes.saturating_mul(2).saturating_add(rows as usize);
        let threads = once.threads.max(replay.count);
        Ok(Need { seconds: once.seconds * replay.count as f64, bytes, threads, ..once })
    }

    /// Each key's windows, oldest first. A window that cannot be forecast, as deep in a gap, holds NaN.
    pub(crate) fn replay(
        &self,
        series: &Series,
        request: &Request,
        replay: Replay,
        task: Task,
    ) -> Result<Vec<Vec<Path>>> {
        let future = Future::default();
        let source = ForecastSource::new(series, &future, Some(Origin::Key)).excluding(&self.settings.excluded);
        let scores = NormalScores::new(&request.levels, &[]);
        let window = |fit: &Fit, hidden: usize| {
            let query = ForecastQuery::new(source.hiding(hidden), &self.settings, replay.horizon.min(hidden), task);
            let query = ForecastQuery { point: request.point, explain: request.explain, ..query };
            let has_room = |&index: &usize| query.source.origin(index) >= replay.least_seen;
            let keys: Vec<usize> = (0..series.tracks.len()).filter(has_room).collect();
            let path = |index: usize, prediction: Option<KeyPrediction>| match prediction {
                Some(prediction) => (index, paths::path(query, index, &prediction, &scores).0),
                None => (index, unknown(query, index, request.levels.len())),
            };
            let paths = task.check().map(|()| fit.predict(query, &keys, path))?;
            task.check().map(|()| paths)
        };

        let mut paths = vec![Vec::new(); series.tracks.len()];
        let train = |windows: &&[usize], earlier: Option<Fit>| {
            let seen = source.hiding(replay.refit.map_or(0, |_| windows[0]));
            Ok(Some(Fit::train(self, seen, earlier.filter(|_| self.lags.is_some()).as_ref(), task.part(0.0))?.0))
        };
        let judge = |windows: &&[usize], fit: &Fit| {
            let made: Vec<_> = windows.par_iter().map(|&hidden| window(fit, hidden)).collect::<Result<_>>()?;
            made.into_iter().flatten().for_each(|(index, path)| paths[index].push(path));
            Ok(())
        };
        // The windows that share a fit are forecast side by side.
        let hidden: Vec<usize> = replay.hidden().collect();
        let sharing = if replay.refit == Some(Refit::AtEach) { 1 } else { hidden.len().max(1) };
        roll(hidden.chunks(sharing), Refit::AtEach, train, judge)?;
        Ok(paths)
    }
}

fn unknown(query: ForecastQuery, index: usize, levels: usize) -> Path {
    let (series, origin, steps) = (query.source.series, query.source.origin(index), query.horizon);
    let parts = if query.explain { part_names(&series.covariates).len() } else { 0 };
    Path {
        key: series.tracks[index].key.as_str().into(),
        first_index: origin + 1,
        first_step: series.tracks[index].start + origin as i64,
        values: vec![f64::NAN; steps],
        bands: vec![Band { lo: f64::NAN, hi: f64::NAN }; steps * levels],
        parts: vec![f64::NAN; steps * parts],
        actuals: query.source.actuals(index, steps),
        ..Path::default()
    }
}

/// One key's windows as one run, with each step from the earliest window that has it. They must leave no step out.
pub(crate) fn joined(windows: Vec<Path>) -> Option<Path> {
    windows.into_iter().reduce(|mut run, window| {
        let (known, steps) = (run.first_index + run.values.len() - window.first_index, window.values.len());
        run.bands.extend(&window.bands[known * window.bands.len() / steps..]);
        run.parts.extend(&window.parts[known * window.parts.len() / steps..]);
        run.actuals.extend(&window.actuals[known..]);
        run.values.extend(&window.values[known..]);
        run
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_end_with_the_key_and_the_latest_points_are_covered_once() {
        let hidden = |replay: Replay| replay.hidden().collect::<Vec<_>>();
        assert_eq!(hidden(Replay::windows(3, 24, 12, true)), [48, 36, 24]);
        assert_eq!(hidden(Replay::latest(10, 4, 4, false)), [10, 6, 2]);
        assert_eq!(hidden(Replay::latest(10, 8, 1, false)), [10, 9, 8]);
        assert_eq!(hidden(Replay::latest(3, 24, 24, false)), [3]);
    }
}
