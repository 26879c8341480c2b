//! A stored model's forecast, backtest, anomalies and weights.

use std::sync::Arc;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use crate::error::Result;
use crate::forecast::{AnomalyOptions, Backtest, Forecast, ForecastOptions, KeyOptions, Request};
use crate::ingest::{self, Body};
use crate::options::{Options, option_group};
use crate::progress::Progress;
use crate::render::{
    AnomaliesReply, BacktestReply, Content, ForecastReply, ForecastViewOptions, ModelVersion, Outlook, Reply,
    ReplyFormat, Sheet, View, ViewOptions,
};
use crate::series::Future;
use crate::service::compute::cost;
use crate::service::failures::to_json;
use crate::service::instance::Service;
use crate::service::models::serving::Served;

option_group! {
    pub(crate) struct ForecastReplyOptions {} with {
        forecast: ForecastOptions,
        view: ForecastViewOptions,
    }
}

option_group! {
    pub(crate) struct BacktestQuery {} with {
        keys: KeyOptions,
        view: ViewOptions,
    }
}

option_group! {
    pub(crate) struct AnomalyQuery {} with {
        anomalies: AnomalyOptions,
        view: ViewOptions,
    }
}

/// What is asked of the version of a model that serves.
pub(crate) struct Question {
    source: ModelVersion,
    served: Served,
    options: Options,
}

impl Question {
    /// Equal for questions on the same `topic` that have the same answer, on any replica.
    pub(crate) fn identity(&self, topic: &str) -> u128 {
        identity(&self.served, (topic, &self.options))
    }
}

impl Service {
    pub(crate) async fn question(&self, model: String, options: Options) -> Result<Question> {
        let served = self.served(&model).await?;
        Ok(Question { source: ModelVersion { model, version: served.version }, served, options })
    }

    /// The reply that was kept under a question's identity, or else the one that `answer` makes.
    pub(crate) async fn remembered<F>(&self, identity: u128, answer: impl FnOnce() -> F) -> Result<Reply>
    where
        F: std::future::Future<Output = Result<Reply>>,
    {
        if let Some((head, body)) = self.answers.replies.get(&identity) {
            return Ok(Reply { head, content: Content::Whole(body) });
        }
        // Boxed, so that a poll which hits the cache does not carry this future's size.
        let reply = Box::pin(answer()).await?;
        if let Content::Whole(body) = &reply.content {
            self.answers.replies.insert(identity, (reply.head, body.clone()));
        }
        Ok(reply)
    }

    pub(crate) async fn forecast_reply(&self, question: Question, future: Future) -> Result<Reply> {
        let Question { source, served, options } = question;
        let limits = self.limits;
        let ForecastReplyOptions { forecast, view } = options.into_group()?;
        let mut request = Request::new(&forecast, served.model.horizon(), &limits)?;
        let mut view = View::of_forecast(&view, ReplyFormat::Json, &served.series.calendar, request.horizon)?;
        let cost = view.prepare(&mut request, &served.series, &limits)?.seconds;
        let forecast = self.forecast(&served, request, future).await?;
        let answer = move |_: &_| {
            let (outlook, rows) = Outlook::of(Arc::unwrap_or_clone(forecast));
            let sheet = Sheet::forecast(rows, &served.series, &view);
            let envelope = ForecastReply { source, outlook };
            Reply::new(sheet, &view, &envelope.source.model, &envelope)
        };
        self.compute(cost, answer).await
    }

    /// A forecast with the covariates' future that `body` or the question's options give.
    pub(crate) async fn scenario_reply(&self, mut question: Question, body: Body) -> Result<Reply> {
        let (limits, cost) = (self.limits, cost::reading(&body));
        let read = move |_: &_| {
            let future = ingest::read_future(&body, &mut question.options, &question.served.series, &limits)?;
            Ok((question, future))
        };
        let (question, future) = self.compute(cost, read).await?;
        self.forecast_reply(question, future).await
    }

    pub(crate) async fn backtest_reply(&self, Question { source, served, options }: Question) -> Result<Reply> {
        let BacktestQuery { keys, view } = options.into_group()?;
        let cost = served.model.backtest_need(&keys)?.seconds;
        let answer = move |_: &_| {
            let Backtest { rows, report } = served.model.backtest(&keys)?;
            let view = View::new(&view, ReplyFormat::Json, &rows.calendar)?;
            let envelope = BacktestReply { source, report };
            Reply::new(Sheet::backtest(rows, &view), &view, &envelope.source.model, &envelope)
        };
        self.compute(cost, answer).await
    }

    pub(crate) async fn anomalies_reply(&self, Question { source, served, options }: Question) -> Result<Reply> {
        let AnomalyQuery { anomalies, view } = options.into_group()?;
        let view = View::new(&view, ReplyFormat::Json, &served.series.calendar)?;
        let (cost, limits) =
            (served.model.anomalies_need(&served.series, &anomalies, &self.limits)?.seconds, self.limits);
        let answer = move |progress: &Progress| {
            let rows = served.model.anomalies(&served.series, &anomalies, &limits, progress.whole())?;
            let envelope = AnomaliesReply { source };
            Reply::new(Sheet::anomalies(rows, &view), &view, &envelope.source.model, &envelope)
        };
        self.compute(cost, answer).await
    }

    /// As JSON.
    pub(crate) async fn model_weights(&self, name: &str, keys: KeyOptions) -> Result<String> {
        let model = self.served(name).await?.model;
        let cost = cost::writing(model.heap_bytes());
        self.compute(cost, move |_| to_json(&model.weights(&keys)?)).await
    }

    /// A scenario is computed each time. Any other forecast is computed once, however many ask for it together.
    pub(crate) async fn forecast(&self, served: &Served, request: Request, future: Future) -> Result<Arc<Forecast>> {
        let identity = future.is_empty().then(|| identity(served, &request));
        let (cost, limits) = (served.model.forecast_need(&served.series, &request, &self.limits)?.seconds, self.limits);
        let Served { model, series, .. } = served.clone();
        let computed = self.compute(cost, move |progress| {
            model.forecast(&series, &request, &future, &limits, progress.whole()).map(Arc::new)
        });
        match identity {
            Some(identity) => self.answers.forecasts.get_or_insert_async(&identity, computed).await,
            None => computed.await,
        }
    }

    /// Each of the `last` points, as the model forecasts it from those before it.
    pub(crate) async fn hindcast(&self, served: &Served, request: Request, last: usize) -> Result<Arc<Forecast>> {
        let identity = identity(served, ("hindcast", last, &request.levels, &request.keys));
        let cost = served.model.hindcast_need(&served.series, &request, last)?.seconds;
        let Served { model, series, .. } = served.clone();
        let computed = self.compute(cost, move |progress| {
            let rows = model.hindcast(&series, &request, last, progress.whole())?;
            Ok(Arc::new(Forecast { rows, totals: Vec::new(), errors: Vec::new(), warnings: Vec::new() }))
        });
        self.answers.forecasts.get_or_insert_async(&identity, computed).await
    }
}

fn identity(served: &Served, question: impl Serialize) -> u128 {
    let mut bytes = Vec::with_capacity(128);
    bytes.extend(served.identity.to_le_bytes());
    serde_json::to_writer(&mut bytes, &question).expect("a question is plain data");
    xxh3_128(&bytes)
}
