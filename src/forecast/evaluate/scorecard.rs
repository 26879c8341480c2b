//! A forecast as it was served, beside what then happened.

use rayon::prelude::*;

use super::backtest::{self, Backtest, KeyBacktest};
use super::windows::{BACKTEST_LEVELS, BacktestWindows};
use crate::error::{Error, Kind, Result, Warning};
use crate::forecast::model::Model;
use crate::forecast::output::rows::{Path, Rows};
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::request::{KeyOptions, Request, choose_keys};
use crate::limits::{Limits, Need};
use crate::network::extent;
use crate::progress::Task;
use crate::series::{Calendar, Future, Series};

/// What a model forecast when it was trained.
pub(crate) struct ServedForecast {
    /// The series' calendar at the time.
    pub calendar: Calendar,
    /// With the bands of a backtest, sorted by key.
    pub paths: Vec<Path>,
}

/// Where a series ends, in a unit that still holds once it is replaced. A forecast has actuals once that has grown.
pub(crate) fn reach(series: &Series) -> i64 {
    series.calendar.epoch_ms(series.end()).unwrap_or_else(|| series.end())
}

impl Model {
    /// None if the model's address would refuse, as it does when there is no plan.
    pub(crate) fn served_forecast(
        &self,
        series: &Series,
        open_incidents: Vec<(usize, i64)>,
        limits: &Limits,
        task: Task,
    ) -> Result<Option<ServedForecast>> {
        let request = Request { open_incidents, ..Request::of(self.horizon(), BACKTEST_LEVELS.to_vec(), Vec::new()) };
        let mut paths = match self.forecast(series, &request, &Future::default(), limits, task) {
            Err(error) if error.kind == Kind::Invalid => return Ok(None),
            forecast => forecast?.rows.paths,
        };
        paths.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(Some(ServedForecast { calendar: series.calendar.clone(), paths }))
    }

    /// What [`Self::scorecard`] takes beyond the forecast, whose rows it keeps.
    pub(crate) fn scorecard_need(&self, series: &Series, served: &ServedForecast, keys: &KeyOptions) -> Result<Need> {
        let chosen = served.chosen(keys)?;
        let steps = chosen.iter().map(|&index| served.paths[index].values.len()).max().unwrap_or(0);
        // The baselines cost about as much as a forecast, and each key's scores are written as JSON too.
        Ok(self
            .workload(series)
            .forecast(chosen.len(), steps, BACKTEST_LEVELS.len())
            .then(Need::new(0.0, chosen.len() as f64 * 3000.0)))
    }

    /// The steps of `served` that have passed, scored as a backtest of one window is.
    pub(crate) fn scorecard(
        &self,
        series: &Series,
        served: &ServedForecast,
        keys: &KeyOptions,
        task: Task,
    ) -> Result<Backtest> {
        if served.calendar.frequency() != series.calendar.frequency()
            || served.calendar.is_stamped() != series.calendar.is_stamped()
        {
            let detail = "the series' frequency changed after that forecast was made, so it cannot be scored";
            return Err(Error::conflict("series_changed", detail));
        }
        let future = Future::default();
        let source = ForecastSource::new(series, &future, None).excluding(&self.settings.excluded);
        let score = |index: usize| {
            task.check()?;
            let Some((track, source, path)) = passed(&served.paths[index], &served.calendar, source) else {
                return Ok(None);
            };
            let (least, most) = extent(&series.tracks[track].values[..source.visible(track)]);
            let range = self.settings.bounds.range(least < 0.0, most);
            let tallies = backtest::tally(&path, source, track, &self.settings.hints, None, range, task.part(0.0))?;
            Ok(Some(KeyBacktest { key: path.key.clone(), paths: vec![path], tallies }))
        };
        let records: Vec<_> = served.chosen(keys)?.into_par_iter().map(score).collect::<Result<_>>()?;
        let horizon = served.paths.iter().map(|path| path.values.len()).max().unwrap_or(0);
        let windows = BacktestWindows { horizon, count: 1, step: horizon, refit: true };
        let message = "no actual has come since that forecast was made; append points to score it";
        let warning = records.iter().all(Option::is_none).then(|| Warning::new("no_actuals", message));
        let rows = Rows::new(&series.calendar, &series.by, &BACKTEST_LEVELS);
        Ok(Backtest::new(windows, rows, warning.into_iter().collect(), records.iter().flatten()))
    }
}

impl ServedForecast {
    fn chosen(&self, keys: &KeyOptions) -> Result<Vec<usize>> {
        choose_keys(keys.asked(), self.paths.len(), |key| self.paths.binary_search_by(|path| (*path.key).cmp(key)).ok())
    }
}

/// A path's track, the source as it stood at the path's origin, and the rows that have passed, with their actuals.
fn passed<'a>(path: &Path, then: &Calendar, source: ForecastSource<'a>) -> Option<(usize, ForecastSource<'a>, Path)> {
    let (series, index) = (source.series, source.series.find(&path.key)?);
    // A series that was replaced numbers its steps afresh.
    let half_step = (then.step_seconds().unwrap_or(0.0) * 500.0) as i64;
    let first_step =
        then.epoch_ms(path.first_step).and_then(|time| series.calendar.step_at_or_before(time + half_step));
    let first = first_step.unwrap_or(path.first_step) - series.tracks[index].start;
    // Rows before the key's first stored point, as `keep` leaves it, have no actuals.
    let (skipped, first) = ((-first).max(0) as usize, first.max(0) as usize);
    let source = source.hiding(source.origin(index).checked_sub(first)?);
    let actuals = source.actuals(index, path.values.len().checked_sub(skipped)?);
    let (rows, levels) = (skipped..skipped + actuals.len(), BACKTEST_LEVELS.len());
    let path = Path {
        key: path.key.clone(),
        first_index: first + 1,
        first_step: series.tracks[index].start + first as i64,
        values: path.values[rows.clone()].to_vec(),
        bands: path.bands[rows.start * levels..rows.end * levels].to_vec(),
        actuals,
        ..Path::default()
    };
    path.actuals.iter().any(|actual| !actual.is_nan()).then_some((index, source, path))
}
