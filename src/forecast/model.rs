//! A trained model: what the store keeps, and what forecasts are asked of.

use serde::{Deserialize, Serialize};

use super::answer;
use super::backtest::{self, Backtest, Record, Windows};
use super::fit::{Fit, Query};
use super::history::Source;
use super::plan::{Plan, Settings};
use super::prior;
use super::request::{Request, choose_keys, take_keys, take_levels};
use super::rows::{Forecast, Path, Rows};
use super::scaling::range;
use super::summary::{Summary, Trained};
use super::weights::Weights;
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::options::Options;
use crate::progress::Progress;
use crate::series::{Calendar, Covariate, Future, Series, Track};

pub const ANOMALY_LEVEL: f64 = 99.5;
/// By default this many of the latest points are judged, shared among the keys.
const USUAL_ANOMALY_POINTS: usize = 20_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    settings: Settings,
    /// The series' calendar, key columns and covariates at training.
    calendar: Calendar,
    by: Vec<String>,
    covariates: Vec<Covariate>,
    /// The step after the series' last value at training.
    end: i64,
    prior: u64,
    fit: Fit,
    trained: Trained,
    windows: Windows,
    /// Sorted by key.
    backtest: Vec<Record>,
}

impl Plan {
    /// Fits on everything, and backtests.
    pub fn fit(&self, series: &Series, progress: &Progress) -> Result<Model> {
        let source = Source { series, future: &Future::default(), hidden: 0 };
        let serving = 1.0 / (1.0 + self.windows.fits() as f64 * if self.lags.is_some() { 0.6 } else { 1.2 });
        let (fit, course) = Fit::train(self, source, None, progress.whole().part(serving))?;
        let backtest = backtest::run(self, source, progress.whole().part(1.0 - serving).quiet())?;
        // A cancel may have cut a step short without failing it.
        progress.whole().check()?;
        Ok(Model {
            settings: self.settings.clone(),
            calendar: series.calendar.clone(),
            by: series.by.clone(),
            covariates: series.covariates.clone(),
            end: end_of(series),
            prior: *prior::HASH,
            trained: Trained::new(self, series, &fit, course),
            fit,
            windows: self.windows,
            backtest,
        })
    }

    /// The forecast that [`Self::fit`] would lead to, without the backtest.
    pub fn forecast_once(
        &self,
        series: &Series,
        request: &Request,
        future: &Future,
        progress: &Progress,
    ) -> Result<(Forecast, Summary)> {
        let source = Source { series, future, hidden: 0 };
        if !series.is_keyed() {
            source.check_future(0, request.horizon)?;
        }
        let (fit, course) = Fit::train(self, source, None, progress.whole())?;
        let query = Query {
            source,
            settings: &self.settings,
            horizon: request.horizon,
            shift: 0,
            share: Some(progress.whole()),
        };
        let forecast = answer::forecast(&fit, query, request, &self.limits)?;
        Ok((forecast, Summary::new(&self.settings, &fit, &Trained::new(self, series, &fit, course), None)))
    }
}

impl Model {
    pub fn horizon(&self) -> usize {
        self.settings.horizon
    }

    pub fn summary(&self) -> Summary {
        Summary::new(&self.settings, &self.fit, &self.trained, Some(self.windows))
    }

    /// Whether it was weighed against another prior than this release's. It still serves, but should train again.
    pub fn is_stale(&self) -> bool {
        !self.settings.is_network && self.prior != *prior::HASH
    }

    pub fn heap_bytes(&self) -> usize {
        let keys = self.fit.keys.iter().map(|key| size_of_val(key) + 2 * key.key.len() + key.forecaster.heap_bytes());
        size_of::<Self>() + keys.chain(self.backtest.iter().map(Record::heap_bytes)).sum::<usize>()
    }

    /// From the series' latest points, which may be newer than the training.
    pub fn forecast(&self, series: &Series, request: &Request, future: &Future, limits: &Limits) -> Result<Forecast> {
        answer::forecast(&self.fit, self.query(series, future, request.horizon)?, request, limits)
    }

    /// Each of the `last` points of each key, as it was forecast one step before.
    pub fn hindcast(&self, series: &Series, request: &Request, last: usize) -> Result<Rows> {
        answer::hindcast(&self.fit, self.query(series, &Future::default(), 1)?, request, last)
    }

    /// The points that fell outside the band forecast for them.
    pub fn anomalies(&self, series: &Series, options: &mut Options, limits: &Limits) -> Result<Rows> {
        let request =
            Request { horizon: 1, levels: take_levels(options, &[ANOMALY_LEVEL])?, keys: take_keys(options)? };
        let keys = if request.keys.is_empty() { series.tracks.len() } else { request.keys.len() };
        let since_training = usize::try_from(end_of(series) + self.shift(series) - self.end).unwrap_or(0);
        let usual = since_training.max(500).min(USUAL_ANOMALY_POINTS.div_ceil(keys.max(1)));
        let last = options.number("last", 1..=limits.max_points)?.unwrap_or(usual);
        let mut rows = self.hindcast(series, &request, last)?;
        rows.paths = rows.paths.iter().flat_map(|path| outside(path, request.levels.len())).collect();
        Ok(rows)
    }

    pub fn backtest(&self, options: &mut Options) -> Result<Backtest> {
        let find = |key: &str| self.backtest.binary_search_by(|record| (*record.key).cmp(key)).ok();
        let chosen = choose_keys(&take_keys(options)?, self.backtest.len(), find)?;
        let rows = Rows {
            calendar: self.calendar.clone(),
            keyed: !self.by.is_empty(),
            levels: backtest::LEVELS.to_vec(),
            paths: Vec::new(),
        };
        Ok(Backtest::new(self.windows, rows, chosen.into_iter().map(|index| &self.backtest[index])))
    }

    pub fn weights(&self, options: &mut Options) -> Result<Weights> {
        let find = |key: &str| self.fit.keys.binary_search_by(|fit| (*fit.key).cmp(key)).ok();
        match choose_keys(&take_keys(options)?, self.fit.keys.len(), find)?[..] {
            [index] => Ok(Weights::new(&self.fit.keys[index], self.fit.shared.as_ref(), &self.covariates)),
            _ => Err(Error::invalid("missing_option", "each key has weights of its own; choose one with `key`")),
        }
    }

    fn query<'a>(&'a self, series: &'a Series, future: &'a Future, horizon: usize) -> Result<Query<'a>> {
        let (then, now) = (&self.calendar, &series.calendar);
        // Appends only add categories, which leaves the codes of the known ones as they were.
        let same = |(then, now): (&Covariate, &Covariate)| {
            let known = then.categories.as_ref().zip(now.categories.as_ref()).map(|(then, now)| now.starts_with(then));
            then.name == now.name
                && then.known_ahead == now.known_ahead
                && known.unwrap_or(then.categories == now.categories)
        };
        let changed = if then.frequency() != now.frequency() || then.days_per_week() != now.days_per_week() {
            "frequency"
        } else if self.covariates.len() != series.covariates.len()
            || !self.covariates.iter().zip(&series.covariates).all(same)
        {
            "covariates"
        } else if self.by != series.by {
            "key columns"
        } else {
            return Ok(Query {
                source: Source { series, future, hidden: 0 },
                settings: &self.settings,
                horizon,
                shift: self.shift(series),
                share: None,
            });
        };
        Err(Error::conflict(
            "series_changed",
            format!("the series' {changed} changed after this model was trained; train it again"),
        ))
    }

    /// A replaced series numbers its steps afresh, and a fixed seasonal profile must stay in phase with it.
    fn shift(&self, series: &Series) -> i64 {
        let half_step = (self.calendar.step_seconds().unwrap_or(0.0) * 500.0) as i64;
        let step = series.calendar.epoch_ms(0).and_then(|start| self.calendar.step_at_or_before(start + half_step));
        step.map_or(0, |step| self.calendar.local_step(step))
    }
}

/// The rows whose actual value is outside their narrowest band, each as a path.
fn outside(path: &Path, levels: usize) -> impl Iterator<Item = Path> {
    // The networks' own rounding must not make an anomaly of a series that repeats exactly.
    let (low, high) = range(&path.values);
    let slack = 1e-4 * (high - low);
    let rows = path.actuals.iter().zip(path.bands.chunks(levels.max(1))).enumerate();
    rows.filter(move |&(_, (&actual, bands))| actual < bands[0].lo - slack || actual > bands[0].hi + slack).map(
        |(row, (&actual, bands))| Path {
            key: path.key.clone(),
            first_index: path.first_index + row,
            first_step: path.first_step + row as i64,
            values: vec![path.values[row]],
            bands: bands.to_vec(),
            actuals: vec![actual],
        },
    )
}

fn end_of(series: &Series) -> i64 {
    series.tracks.iter().map(Track::end).max().unwrap_or(0)
}
