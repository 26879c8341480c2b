//! Carries a plan out: to a model, or straight to a forecast.

use super::checked::Plan;
use crate::error::Result;
use crate::forecast::evaluate::backtest;
use crate::forecast::fit::learned::METHOD_VERSION;
use crate::forecast::fit::predict::Fit;
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::model::Model;
use crate::forecast::output::answer;
use crate::forecast::output::rows::Forecast;
use crate::forecast::output::summary::{ModelSummary, TrainingNotes};
use crate::forecast::prepare::history::{ForecastSource, end_of};
use crate::forecast::request::Request;
use crate::progress::Progress;
use crate::series::{Future, Series};

impl Plan {
    /// Fits on everything, and backtests. The summary says what the settings resolved to, and how training went.
    pub fn fit(&self, series: &Series, progress: &Progress) -> Result<(Model, ModelSummary)> {
        self.fit_before(series, &[], progress)
    }

    /// [`Self::fit`], where the model that serves does not learn from some tracks' open incidents.
    pub(crate) fn fit_before(
        &self,
        series: &Series,
        open_incidents: &[(usize, i64)],
        progress: &Progress,
    ) -> Result<(Model, ModelSummary)> {
        let future = Future::default();
        let source = ForecastSource::new(series, &future, None).excluding(&self.settings.excluded);
        let serving = 1.0 / (1.0 + self.windows.fits() as f64 * if self.lags.is_some() { 0.6 } else { 1.2 });
        let (fit, report) = Fit::train(self, source.cutting(open_incidents), None, progress.whole().part(serving))?;
        let backtest = backtest::run(self, source, progress.whole().part(1.0 - serving).quiet())?;
        // A cancel may have cut a step short without failing it.
        progress.whole().check()?;
        let notes = TrainingNotes::new(self, series, &fit, report);
        let summary = ModelSummary::new(&self.settings, &fit, &notes, Some(self.windows));
        let model = Model {
            settings: self.settings.clone(),
            calendar: series.calendar.clone(),
            by: series.by.clone(),
            covariates: series.covariates.clone(),
            end: end_of(series),
            method: (!self.settings.is_network).then_some(METHOD_VERSION),
            fit,
            windows: self.windows,
            backtest,
        };

        Ok((model, summary))
    }

    /// The forecast that [`Self::fit`] would lead to, without the backtest.
    pub fn forecast_once(
        &self,
        series: &Series,
        request: &Request,
        future: &Future,
        progress: &Progress,
    ) -> Result<(Forecast, ModelSummary)> {
        let source = ForecastSource::new(series, future, request.origin).excluding(&self.settings.excluded);
        let query = ForecastQuery::new(source, &self.settings, request.horizon, progress.whole()).asked(request);
        request.key_count(series, &self.limits)?;
        if !series.is_keyed() {
            source.check_future(0, query.for_key(0).horizon)?;
        }
        let (fit, report) = Fit::train(self, source, None, progress.whole())?;
        let forecast = answer::forecast(&fit, query, request, &self.limits)?;
        Ok((forecast, ModelSummary::new(&self.settings, &fit, &TrainingNotes::new(self, series, &fit, report), None)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forecast::{BacktestOptions, ForecastOptions, Lags, ModelOptions};
    use crate::limits::Limits;
    use crate::options::OrNone;
    use crate::series::Calendar;

    fn line() -> Series {
        Series::from_values(Calendar::unstamped(), (0..40).map(f64::from).collect())
    }

    #[test]
    fn typed_options_lead_to_a_forecast() {
        let (series, limits) = (line(), Limits::DEFAULT);
        let options = ModelOptions { horizon: Some(3.into()), cap: Some(OrNone(Some(41.5))), ..Default::default() };
        let (model, _) = Plan::new(&options, &series, &limits).unwrap().fit(&series, &Progress::default()).unwrap();
        let request = model.request(&ForecastOptions::default(), &series, &limits).unwrap();
        let values = &model
            .forecast(&series, &request, &Future::default(), &limits, Progress::default().whole())
            .unwrap()
            .rows
            .paths[0]
            .values;
        assert!(
            values.len() == 3 && (values[0] - 40.0).abs() < 0.2 && (41.49..=41.5).contains(&values[2]),
            "{values:?}"
        );
    }

    #[test]
    fn a_canceled_task_fails_forecasts_and_hindcasts() {
        let (series, limits, progress) = (line(), Limits::DEFAULT, Progress::default());
        let options = ModelOptions { lags: Some(Lags::Latest(2)), ..Default::default() };
        let (model, _) = Plan::new(&options, &series, &limits).unwrap().fit(&series, &progress).unwrap();
        let request = model.request(&ForecastOptions::default(), &series, &limits).unwrap();
        progress.cancel();
        let forecast = model.forecast(&series, &request, &Future::default(), &limits, progress.whole());
        assert_eq!(forecast.unwrap_err().code, "canceled");
        assert_eq!(model.hindcast(&series, &request, 5, progress.whole()).unwrap_err().code, "canceled");
    }

    #[test]
    fn typed_options_out_of_range_are_refused_by_name() {
        let usual = ModelOptions::default;
        let backtest = BacktestOptions { horizon: Some(0.into()), ..Default::default() };
        for (name, options) in [
            ("`horizon`", ModelOptions { horizon: Some(0.into()), ..usual() }),
            ("`horizon`", ModelOptions { horizon: Some((Limits::DEFAULT.max_horizon + 1).into()), ..usual() }),
            ("`lags`", ModelOptions { lags: Some(Lags::Latest(usize::MAX)), ..usual() }),
            ("`lags`", ModelOptions { lags: Some(Lags::At(Vec::new())), ..usual() }),
            ("`floor`", ModelOptions { floor: Some(OrNone(Some(f64::NAN))), ..usual() }),
            ("`backtest.horizon`", ModelOptions { backtest, ..usual() }),
        ] {
            let error = Plan::new(&options, &line(), &Limits::DEFAULT).unwrap_err();
            assert!(error.code == "invalid_option" && error.detail.starts_with(name), "{error}");
        }
        let levels = ForecastOptions { level: Some(vec![0.95]), ..Default::default() };
        assert!(Request::new(&levels, &line(), 1, None, &Limits::DEFAULT).unwrap_err().detail.starts_with("`level`"));
    }
}
