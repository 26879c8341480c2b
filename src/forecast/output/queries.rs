//! What can be asked of a trained model.

use super::answer;
use super::rows::{Forecast, Rows};
use super::weights::ModelWeights;
use crate::error::{Error, Result};
use crate::forecast::evaluate::backtest::{BACKTEST_LEVELS, Backtest};
use crate::forecast::fit::learned::method_warning;
use crate::forecast::fit::predict::ForecastQuery;
use crate::forecast::model::Model;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::request::{KeyOptions, Request, choose_keys};
use crate::limits::Limits;
use crate::series::{Covariate, Future, Series};

impl Model {
    /// From the series' latest points, which may be newer than the training.
    pub fn forecast(&self, series: &Series, request: &Request, future: &Future, limits: &Limits) -> Result<Forecast> {
        let mut forecast = answer::forecast(&self.fit, self.query(series, future, request.horizon)?, request, limits)?;
        forecast.warnings.extend(self.method.and_then(method_warning));
        Ok(forecast)
    }

    /// Each of the `last` points of each key, as it was forecast one step before.
    pub fn hindcast(&self, series: &Series, request: &Request, last: usize) -> Result<Rows> {
        answer::hindcast(&self.fit, self.query(series, &Future::default(), 1)?, request, last)
    }

    /// The forecasts that training made of the series' past, and their errors.
    pub fn backtest(&self, keys: &KeyOptions) -> Result<Backtest> {
        let find = |key: &str| self.backtest.binary_search_by(|record| (*record.key).cmp(key)).ok();
        let chosen = choose_keys(keys.asked(), self.backtest.len(), find)?;
        let rows = Rows {
            calendar: self.calendar.clone(),
            keyed: !self.by.is_empty(),
            levels: BACKTEST_LEVELS.to_vec(),
            paths: Vec::new(),
        };
        Ok(Backtest::new(self.windows, rows, chosen.into_iter().map(|index| &self.backtest[index])))
    }

    /// One key's networks and scaling.
    pub fn weights(&self, keys: &KeyOptions) -> Result<ModelWeights> {
        let find = |key: &str| self.fit.keys.binary_search_by(|fit| (*fit.key).cmp(key)).ok();
        match choose_keys(keys.asked(), self.fit.keys.len(), find)?[..] {
            [index] => Ok(ModelWeights::new(&self.fit.keys[index], self.fit.shared.as_ref(), &self.covariates)),
            _ => Err(Error::invalid("missing_option", "each key has weights of its own; choose one with `key`")),
        }
    }

    fn query<'a>(&'a self, series: &'a Series, future: &'a Future, horizon: usize) -> Result<ForecastQuery<'a>> {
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
            return Ok(ForecastQuery {
                source: ForecastSource { series, future, hidden: 0 },
                settings: &self.settings,
                horizon,
                shift: self.shift(series),
                task: None,
            });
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
