//! What can be asked of a trained model.

use super::answer;
use super::rows::{Forecast, Path, Rows};
use super::weights::ModelWeights;
use crate::error::{Error, Result};
use crate::forecast::evaluate::backtest::{Backtest, KeyBacktest};
use crate::forecast::evaluate::windows::BACKTEST_LEVELS;
use crate::forecast::fit::forecaster::Forecaster;
use crate::forecast::fit::learned::method_warning;
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::incidents::left_out::left_out_warning;
use crate::forecast::model::Model;
use crate::forecast::plan::workload::{Workload, rows_bytes};
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::request::{ForecastOptions, KeyOptions, Origin, Request, choose_keys};
use crate::limits::{Limits, Need};
use crate::progress::Task;
use crate::series::{Covariate, Future, Series};

impl Model {
    /// Checks a forecast's options, and gives those that are not set the model's.
    pub fn request(&self, options: &ForecastOptions, series: &Series, limits: &Limits) -> Result<Request> {
        Request::new(options, series, self.settings.horizon, self.settings.threshold, limits)
    }

    /// From the series' latest points, which may be newer than the training.
    pub fn forecast(
        &self,
        series: &Series,
        request: &Request,
        future: &Future,
        limits: &Limits,
        task: Task,
    ) -> Result<Forecast> {
        let source = ForecastSource::new(series, future, request.origin).cutting(&request.open_incidents);
        let query = self.query(source, request.horizon, task)?;
        let mut forecast = answer::forecast(&self.fit, query, request, limits)?;
        forecast.warnings.extend(left_out_warning(series, request));
        forecast.warnings.extend(self.method.and_then(method_warning));
        Ok(forecast)
    }

    /// What [`Self::forecast`] takes. Fails as that would, if the request is past a limit.
    pub fn forecast_need(&self, series: &Series, request: &Request, limits: &Limits) -> Result<Need> {
        self.workload(series).answer(series, request, limits)
    }

    /// Each of the `last` points of each key, as it was forecast one step before.
    pub fn hindcast(&self, series: &Series, request: &Request, last: usize, task: Task) -> Result<Rows> {
        let future = Future::default();
        let query = self.query(ForecastSource::new(series, &future, Some(Origin::Key)), 1, task)?;
        answer::hindcast(&self.fit, query, request, last)
    }

    /// What [`Self::hindcast`] takes. Fails as that would, if the request is past a limit.
    pub fn hindcast_need(&self, series: &Series, request: &Request, last: usize) -> Result<Need> {
        let tracks = request.tracks(series)?;
        let rows = answer::hindcast_rows(series, &tracks, last)?;
        Ok(self.workload(series).hindcast(tracks.len(), rows, request.levels.len()))
    }

    pub(crate) fn workload(&self, series: &Series) -> Workload {
        let network_bytes = self.fit.keys.iter().find_map(|key| match &key.forecaster {
            Forecaster::Lagged(model) => Some(model.fitted.network.ensemble.heap_bytes()),
            _ => None,
        });
        Workload::new(series, &self.settings, network_bytes)
    }

    /// What [`Self::backtest`] takes.
    pub fn backtest_need(&self, keys: &KeyOptions) -> Result<Need> {
        let chosen = self.backtested(keys)?;
        let each = rows_bytes(self.windows.count, self.windows.count * self.windows.horizon, BACKTEST_LEVELS.len());
        // Each key's scores are written as JSON too.
        let bytes = chosen.len() as f64 * (each + 2000.0);
        Ok(Need::new(bytes * 3e-9, bytes))
    }

    /// Those that [`Self::backtest`] gives.
    pub(crate) fn backtest_paths(&self, keys: &KeyOptions) -> Result<impl Iterator<Item = &Path>> {
        Ok(self.backtested(keys)?.into_iter().flat_map(|index| &self.backtest[index].paths))
    }

    pub(crate) fn backtest_of(&self, key: &str) -> Option<&KeyBacktest> {
        self.find_backtest(key).map(|index| &self.backtest[index])
    }

    fn find_backtest(&self, key: &str) -> Option<usize> {
        self.backtest.binary_search_by(|record| (*record.key).cmp(key)).ok()
    }

    fn backtested(&self, keys: &KeyOptions) -> Result<Vec<usize>> {
        choose_keys(keys.asked(), self.backtest.len(), |key| self.find_backtest(key))
    }

    /// The forecasts that training made of the series' past, and their errors.
    pub fn backtest(&self, keys: &KeyOptions) -> Result<Backtest> {
        let chosen = self.backtested(keys)?;
        let rows = Rows::new(&self.calendar, &self.by, &BACKTEST_LEVELS);
        let unseen_season = |&index: &usize| {
            let record = &self.backtest[index];
            record.unseen_season(&self.fit.find(&record.key)?.forecaster.periods(), self.windows)
        };
        let warnings = chosen.iter().find_map(unseen_season).into_iter().collect();
        Ok(Backtest::new(self.windows, rows, warnings, chosen.into_iter().map(|index| &self.backtest[index])))
    }

    /// One key's networks and scaling.
    pub fn weights(&self, keys: &KeyOptions) -> Result<ModelWeights> {
        let find = |key: &str| self.fit.keys.binary_search_by(|fit| (*fit.key).cmp(key)).ok();
        match choose_keys(keys.asked(), self.fit.keys.len(), find)?[..] {
            [index] => Ok(ModelWeights::new(&self.fit.keys[index], self.fit.shared.as_ref(), &self.covariates)),
            _ => Err(Error::invalid("missing_option", "each key has weights of its own; choose one with `key`")),
        }
    }

    pub(crate) fn query<'a>(
        &'a self,
        source: ForecastSource<'a>,
        horizon: usize,
        task: Task<'a>,
    ) -> Result<ForecastQuery<'a>> {
        let series = source.series;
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
            let query = ForecastQuery::new(source.excluding(&self.settings.excluded), &self.settings, horizon, task);
            return Ok(ForecastQuery { shift: self.shift(series), ..query });
        };
        Err(Error::conflict(
            "series_changed",
            format!("the series' {changed} changed after this model was trained; train it again"),
        ))
    }

    /// A replaced series numbers its steps afresh, and a fixed seasonal profile must stay in phase with it.
    pub(crate) fn shift(&self, series: &Series) -> i64 {
        let half_step = (self.calendar.step_seconds().unwrap_or(0.0) * 500.0) as i64;
        let step = series.calendar.epoch_ms(0).and_then(|start| self.calendar.step_at_or_before(start + half_step));
        step.map_or(0, |step| self.calendar.local_step(step))
    }
}
