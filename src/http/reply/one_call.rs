//! A series in and a forecast out, with nothing stored.

use super::{Format, OneCallReply, Outlook, Reply, Sheet, View};
use crate::error::Result;
use crate::forecast::{Plan, Request};
use crate::ingest::{self, Body};
use crate::limits::Limits;
use crate::options::Options;
use crate::progress::Progress;
use crate::series::{Future, Series};

/// A request that has been read and checked.
pub struct OneCall {
    pub series: Series,
    pub view: View,
    name: Option<String>,
    plan: Plan,
    request: Request,
    future: Future,
    limits: Limits,
}

impl OneCall {
    pub fn read(body: &Body, mut options: Options, default: Format, limits: Limits) -> Result<Self> {
        let series = ingest::read_series(body, &mut options, &limits)?;
        // The body's own `future` rows are among the options by now.
        let future = ingest::read_future(&Body::default(), &mut options, &series, &limits)?;
        let name = options.text("name")?;
        let mut plan = Plan::new(&mut options, &series, &limits)?;
        if let Some(name) = &name {
            plan.hint_name(name);
        }
        let request = Request::new(&mut options, plan.horizon(), &limits)?;
        let view = View::of_forecast(&mut options, default, &series.calendar, request.horizon)?;
        options.finish()?;
        Ok(Self { series, view, name, plan, request, future, limits })
    }

    /// Rough CPU seconds.
    pub fn cost(&self) -> f64 {
        self.plan.cost()
    }

    pub fn answer(self, progress: &Progress) -> Result<(Reply, Outlook)> {
        let (forecast, model) = self.plan.forecast_once(&self.series, &self.request, &self.future, progress)?;
        let (mut outlook, rows) = Outlook::of(forecast);
        let series = self.series.summary();
        // One list holds every warning, so that a client needs to look in one place.
        let earlier =
            series.warnings.iter().chain(&model.warnings).filter(|warning| !outlook.warnings.contains(warning));
        outlook.warnings = earlier.chain(&outlook.warnings).cloned().collect();

        let sheet = Sheet::forecast(rows, &self.series, &self.view, &self.limits)?;
        let title = self.name.as_deref().or(self.series.value_name.as_deref()).unwrap_or("Forecast");
        let envelope = OneCallReply { series, model, outlook };
        Ok((Reply::new(sheet, &self.view, title, &envelope)?, envelope.outlook))
    }
}
