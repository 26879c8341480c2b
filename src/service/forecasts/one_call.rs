//! A series in and a forecast out, with nothing stored.

use std::sync::Arc;

use super::stored::ForecastReplyOptions;
use crate::error::{Error, Result, Warning};
use crate::forecast::evaluate::keys::key_table_need;
use crate::forecast::{Backtest, ForecastOptions, KeyError, KeyOptions, ModelOptions, Plan, Request};
use crate::ingest::{self, Body, ReadOptions};
use crate::limits::{Limits, Need};
use crate::options::{OptionGroup, Options, option_group, option_words};
use crate::progress::Progress;
use crate::render::{
    BacktestReply, KeyListOptions, NestedBacktest, OneCallReply, Outlook, Reply, ReplyFormat, Sheet, View,
};
use crate::series::{Future, Series};
use crate::service::compute::cost;
use crate::service::instance::Service;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Report {
    Forecast,
    Backtest,
    Keys,
}

option_words!(Report { "forecast" => Forecast, "backtest" => Backtest, "keys" => Keys });

option_group! {
    pub(crate) struct CallOptions {
        /// What the series is called, which may say that it is a temperature
        name: String,
        /// What the rows are: the `forecast`, its `backtest`, or a row for each of its `keys`
        report: Report,
    } with {
        model: ModelOptions,
        reply: ForecastReplyOptions,
        list: KeyListOptions,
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
    work: CallWork,
    need: Need,
}

enum CallWork {
    Forecast { with_backtest: Option<KeyOptions> },
    Backtest(KeyOptions),
    Keys(KeyListOptions),
}

/// What the command line says beside a reply.
#[derive(Default)]
pub(crate) struct Remarks {
    pub warnings: Vec<Warning>,
    pub errors: Vec<KeyError>,
    /// Lines for what only JSON has room for.
    pub findings: Vec<String>,
}

impl Service {
    pub(crate) async fn forecast_once(&self, body: Body, options: Options) -> Result<Reply> {
        let need = cost::reading(&body);
        let read =
            move |limits: &Limits, progress: &_| OneCall::read(&body, options, ReplyFormat::Json, *limits, progress);
        let (call, mut held) = self.compute_growing(need, read).await?;
        held.shrink_to(call.series.heap_bytes());
        self.compute_reply(call.need, |progress| Ok(call.answer(progress)?.0)).await
    }
}

impl OneCall {
    pub(crate) fn read(
        body: &Body,
        mut options: Options,
        default: ReplyFormat,
        limits: Limits,
        progress: &Progress,
    ) -> Result<Self> {
        let series = ingest::read_series(body, &mut options, (&limits, progress))?;
        // The body's own `future` rows are among the options by now.
        let future = ingest::read_future(&Body::default(), &mut options, &series, &limits)?;
        let CallOptions { name, report, model, reply, list } = options.into_group()?;
        let mut plan = Plan::new(&model, &series, &limits)?;
        if let Some(name) = &name {
            plan.hint_name(name);
        }
        let mut request = plan.request(&reply.forecast, &series)?;
        // The model's options took the one `horizon`.
        request.stops_with_plan = model.horizon.is_none();
        let mut view = View::of_forecast(&reply.view, default, &series.calendar, request.horizon)?;
        let keys = reply.forecast.keys.clone();
        let (work, need) = match report.unwrap_or(Report::Forecast) {
            report if report != Report::Keys && !list.is_empty() => {
                return Err(Error::invalid(
                    "missing_option",
                    "`sort`, `search`, `flag`, `limit` and `after` need `report=keys`",
                ));
            }
            Report::Forecast if model.backtest.is_empty() => {
                let reply = view.prepare(&mut request, &series, &limits)?;
                (CallWork::Forecast { with_backtest: None }, plan.forecast_once_need(&series, &request)?.then(reply))
            }
            Report::Forecast => {
                let reply = view.prepare(&mut request, &series, &limits)?.then(plan.forecast_need(&series, &request)?);
                // Its rows are held as JSON twice: alone, and in the reply.
                let text = Need::new(0.0, plan.backtest_rows() as f64 * 500.0 + series.tracks.len() as f64 * 3000.0);
                (CallWork::Forecast { with_backtest: Some(keys) }, plan.fit_need().then(reply).then(text))
            }
            _ if !(ForecastOptions { keys: KeyOptions::default(), ..reply.forecast }).is_empty() => {
                let detail = "`report` gives no forecast, so leave out the options that shape one, such as `level`, `group` and `per`";
                return Err(Error::invalid("conflicting_option", detail));
            }
            Report::Backtest => {
                let copy = Need::new(0.0, plan.backtest_rows() as f64 * 64.0 + series.tracks.len() as f64 * 3000.0);
                let writing = view.format.need(plan.backtest_rows(), 10 + series.by.len())?;
                (CallWork::Backtest(keys), plan.fit_need().then(copy).then(writing))
            }
            Report::Keys => {
                let listing = list.need(series.tracks.len(), series.by.len(), view.format)?;
                (
                    CallWork::Keys(list),
                    plan.fit_need().then(key_table_need(&series, plan.whole_forecast_need())).then(listing),
                )
            }
        };
        Ok(Self { series, view, name, plan, request, future, work, need })
    }

    pub(crate) fn answer(self, progress: &Progress) -> Result<(Reply, Remarks)> {
        let Self { series, view, plan, .. } = &self;
        let warnings = series.warnings.clone();
        match &self.work {
            CallWork::Forecast { with_backtest } => self.forecast(with_backtest.as_ref(), progress),
            CallWork::Backtest(keys) => {
                let Backtest { rows, mut report } = plan.fit(series, progress)?.0.backtest(keys)?;
                report.warnings.splice(0..0, warnings);
                let findings = report.overall.describe().into_iter().collect();
                let remarks = Remarks { warnings: report.warnings.clone(), findings, ..Remarks::default() };
                let envelope = BacktestReply { source: None, series: Some(series.summary()), report };
                let sheet = Sheet::backtest(rows, series, view);
                Ok((Reply::new(sheet, view, self.title(), &envelope, progress.whole())?, remarks))
            }
            CallWork::Keys(list) => {
                let mut table = plan.fit(series, progress)?.0.key_table(series, progress.whole())?;
                table.warnings.splice(0..0, warnings);
                let remarks = Remarks { warnings: table.warnings.clone(), ..Remarks::default() };
                Ok((list.reply(Arc::new(table), None, view, progress.whole())?, remarks))
            }
        }
    }

    fn forecast(&self, with_backtest: Option<&KeyOptions>, progress: &Progress) -> Result<(Reply, Remarks)> {
        let Self { series, view, plan, request, future, .. } = self;
        let (forecast, model, backtest) = match with_backtest {
            Some(keys) => {
                let (model, summary) = plan.fit(series, progress)?;
                (
                    model.forecast(series, request, future, &plan.limits, progress.whole())?,
                    summary,
                    Some(model.backtest(keys)?),
                )
            }
            None => plan
                .forecast_once(series, request, future, progress)
                .map(|(forecast, summary)| (forecast, summary, None))?,
        };
        let (mut outlook, rows) = Outlook::of(forecast);
        let summary = series.summary();
        // One list holds every warning, so that a client needs to look in one place.
        let tried = backtest.iter().flat_map(|backtest| &backtest.report.warnings);
        let earlier = summary.warnings.iter().chain(&model.warnings).chain(tried);
        let earlier = earlier.filter(|warning| !outlook.warnings.contains(warning));
        outlook.warnings = earlier.chain(&outlook.warnings).cloned().collect();

        let scores = backtest.as_ref().and_then(|backtest| backtest.report.overall.describe());
        let backtest = backtest.filter(|_| view.format == ReplyFormat::Json);
        let backtest = backtest.map(|backtest| NestedBacktest::new(backtest, series)).transpose()?;
        let envelope = OneCallReply { series: summary, model, outlook, backtest };
        let reply = Reply::new(Sheet::forecast(rows, series, view), view, self.title(), &envelope, progress.whole())?;
        let Outlook { warnings, errors, crossings, .. } = envelope.outlook;
        let findings = crossings.iter().flatten().map(ToString::to_string).chain(scores).collect();
        Ok((reply, Remarks { warnings, errors, findings }))
    }

    fn title(&self) -> &str {
        self.name.as_deref().or(self.series.value_name.as_deref()).unwrap_or("Forecast")
    }
}
