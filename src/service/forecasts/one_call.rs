//! A series in and a forecast out, with nothing stored.

use super::stored::ForecastReplyOptions;
use crate::error::Result;
use crate::forecast::{ModelOptions, Plan, Request};
use crate::ingest::{self, Body, ReadOptions};
use crate::limits::{Limits, Need};
use crate::options::{Options, option_group};
use crate::progress::Progress;
use crate::render::{OneCallReply, Outlook, Reply, ReplyFormat, Sheet, View};
use crate::series::{Future, Series};
use crate::service::compute::cost;
use crate::service::instance::Service;

option_group! {
    pub(crate) struct CallOptions {
        /// What the series is called, which may say that it is a temperature
        name: String,
    } with {
        model: ModelOptions,
        reply: ForecastReplyOptions,
    }
}

option_group! {
    pub(crate) struct OneCallOptions {} with {
        read: ReadOptions,
        call: CallOptions,
    }
}

/// A request that has been read and checked.
pub(crate) struct OneCall {
    pub series: Series,
    pub view: View,
    name: Option<String>,
    plan: Plan,
    request: Request,
    future: Future,
    need: Need,
}

impl Service {
    pub(crate) async fn forecast_once(&self, body: Body, options: Options) -> Result<Reply> {
        let need = cost::reading(&body);
        let read = move |limits: &Limits, _: &_| OneCall::read(&body, options, ReplyFormat::Json, *limits);
        let (call, mut held) = self.compute_growing(need, read).await?;
        held.shrink_to(call.series.heap_bytes());
        self.compute_reply(call.need, |progress| Ok(call.answer(progress)?.0)).await
    }
}

impl OneCall {
    pub(crate) fn read(body: &Body, mut options: Options, default: ReplyFormat, limits: Limits) -> Result<Self> {
        let series = ingest::read_series(body, &mut options, &limits)?;
        // The body's own `future` rows are among the options by now.
        let future = ingest::read_future(&Body::default(), &mut options, &series, &limits)?;
        let CallOptions { name, model, reply } = options.into_group()?;
        let mut plan = Plan::new(&model, &series, &limits)?;
        if let Some(name) = &name {
            plan.hint_name(name);
        }
        let mut request = plan.request(&reply.forecast, &series)?;
        // The model's options took the one `horizon`.
        request.stops_with_plan = model.horizon.is_none();
        let mut view = View::of_forecast(&reply.view, default, &series.calendar, request.horizon)?;
        let reply = view.prepare(&mut request, &series, &limits)?;
        let need = plan.forecast_once_need(&series, &request)?.then(reply);
        Ok(Self { series, view, name, plan, request, future, need })
    }

    pub(crate) fn answer(self, progress: &Progress) -> Result<(Reply, Outlook)> {
        let (forecast, model) = self.plan.forecast_once(&self.series, &self.request, &self.future, progress)?;
        let (mut outlook, rows) = Outlook::of(forecast);
        let series = self.series.summary();
        // One list holds every warning, so that a client needs to look in one place.
        let earlier =
            series.warnings.iter().chain(&model.warnings).filter(|warning| !outlook.warnings.contains(warning));
        outlook.warnings = earlier.chain(&outlook.warnings).cloned().collect();

        let sheet = Sheet::forecast(rows, &self.series, &self.view);
        let title = self.name.as_deref().or(self.series.value_name.as_deref()).unwrap_or("Forecast");
        let envelope = OneCallReply { series, model, outlook };
        Ok((Reply::new(sheet, &self.view, title, &envelope, progress.whole())?, envelope.outlook))
    }
}
