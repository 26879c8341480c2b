//! Carries a plan out: to a model, or straight to a forecast.

use super::checked::Plan;
use crate::error::Result;
use crate::forecast::evaluate::backtest;
use crate::forecast::fit::predict::{Fit, ForecastQuery};
use crate::forecast::model::Model;
use crate::forecast::output::answer;
use crate::forecast::output::rows::Forecast;
use crate::forecast::output::summary::{ModelSummary, TrainingNotes};
use crate::forecast::prepare::history::{ForecastSource, end_of};
use crate::forecast::prior;
use crate::forecast::request::Request;
use crate::progress::Progress;
use crate::series::{Future, Series};

impl Plan {
    /// Fits on everything, and backtests.
    pub fn fit(&self, series: &Series, progress: &Progress) -> Result<Model> {
        let source = ForecastSource { series, future: &Future::default(), hidden: 0 };
        let serving = 1.0 / (1.0 + self.windows.fits() as f64 * if self.lags.is_some() { 0.6 } else { 1.2 });
        let (fit, report) = Fit::train(self, source, None, progress.whole().part(serving))?;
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
            trained: TrainingNotes::new(self, series, &fit, report),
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
    ) -> Result<(Forecast, ModelSummary)> {
        let source = ForecastSource { series, future, hidden: 0 };
        if !series.is_keyed() {
            source.check_future(0, request.horizon)?;
        }
        let (fit, report) = Fit::train(self, source, None, progress.whole())?;
        let query = ForecastQuery {
            source,
            settings: &self.settings,
            horizon: request.horizon,
            shift: 0,
            task: Some(progress.whole()),
        };
        let forecast = answer::forecast(&fit, query, request, &self.limits)?;
        Ok((forecast, ModelSummary::new(&self.settings, &fit, &TrainingNotes::new(self, series, &fit, report), None)))
    }
}
