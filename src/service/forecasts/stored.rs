//! A stored model's forecast, backtest, anomalies and weights.

use std::sync::Arc;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use super::cache::{Answer, downcast};
use crate::error::{Error, Result};
use crate::forecast::{AnomalyOptions, Backtest, Forecast, ForecastOptions, KeyOptions, Request};
use crate::ingest::{self, Body};
use crate::limits::Need;
use crate::options::{Options, option_group};
use crate::progress::Progress;
use crate::render::{
    AnomaliesReply, BacktestReply, Content, ForecastReply, ForecastViewOptions, ModelVersion, Outlook, Reply,
    ReplyFormat, Sheet, View, ViewOptions,
};
use crate::series::Future;
use crate::service::compute::cost;
use crate::service::compute::memory::Held;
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
#[derive(Clone)]
pub(crate) struct Question {
    model: String,
    served: Served,
    options: Options,
}

impl Question {
    /// Equal for questions on the same `topic` that have the same answer, on any replica.
    pub(crate) fn identity(&self, topic: &str) -> u128 {
        identity(&self.served, (topic, &self.options))
    }

    pub(super) fn into_parts(self) -> (ModelVersion, Served, Options) {
        (ModelVersion { model: self.model, version: self.served.version }, self.served, self.options)
    }
}

impl Service {
    pub(crate) async fn question(&self, model: String, options: Options) -> Result<Question> {
        let served = self.served(&model).await?;
        Ok(Question { model, served, options })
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
        let (source, served, options) = question.into_parts();
        let ForecastReplyOptions { forecast, view } = options.into_group()?;
        let mut request = served.model.request(&forecast, &served.series, &self.limits)?;
        let mut view = View::of_forecast(&view, ReplyFormat::Json, &served.series.calendar, request.horizon)?;
        let need = view.prepare(&mut request, &served.series, &self.limits)?;
        let mut held = self.hold_for(need).await?;
        let (forecast, rows_held) = self.forecast(&served, request, future).await?;
        let need = need.then(Need::new(cost::pass_over(rows_held.bytes()).seconds, rows_held.bytes() as f64));
        held.merge(rows_held);
        let answer = move |progress: &Progress| {
            let (outlook, rows) = Outlook::of(Arc::unwrap_or_clone(forecast));
            let sheet = Sheet::forecast(rows, &served.series, &view);
            let envelope = ForecastReply { source, outlook };
            Reply::new(sheet, &view, &envelope.source.model, &envelope, progress.whole())
        };
        self.reply_holding(need, held, answer).await
    }

    async fn reply_holding(
        &self,
        need: Need,
        held: Held,
        answer: impl FnOnce(&Progress) -> Result<Reply> + Send + 'static,
    ) -> Result<Reply> {
        let (reply, held) = self.compute_holding(need, held, answer).await?;
        held.until_replied();
        Ok(reply)
    }

    /// A forecast with the covariates' future that `body` or the question's options give.
    pub(crate) async fn scenario_reply(&self, mut question: Question, body: Body) -> Result<Reply> {
        let read = self.compute_growing(cost::reading(&body), move |limits, progress| {
            let future =
                ingest::read_future(&body, &mut question.options, &question.served.series, (limits, progress))?;
            Ok((question, future))
        });
        let ((question, future), mut held) = read.await?;
        held.shrink_to(future.heap_bytes());
        self.forecast_reply(question, future).await
    }

    pub(crate) async fn backtest_reply(&self, question: Question) -> Result<Reply> {
        let (source, served, options) = question.into_parts();
        let BacktestQuery { keys, view } = options.into_group()?;
        let view = View::new(&view, ReplyFormat::Json, &served.model.calendar)?;
        let writing =
            view.format.need(view.rows_among(served.model.backtest_paths(&keys)?), 10 + served.model.by.len())?;
        let need = served.model.backtest_need(&keys)?.then(writing);
        let answer = move |progress: &Progress| {
            let Backtest { rows, report } = served.model.backtest(&keys)?;
            let (sheet, title) = (Sheet::backtest(rows, &served.series, &view), source.model.clone());
            Reply::new(
                sheet,
                &view,
                &title,
                &BacktestReply { source: Some(source), series: None, report },
                progress.whole(),
            )
        };
        self.compute_reply(need, answer).await
    }

    pub(crate) async fn anomalies_reply(&self, question: Question) -> Result<Reply> {
        let identity = question.identity("anomalies");
        let (source, Served { model, series, .. }, options) = question.into_parts();
        let AnomalyQuery { anomalies, view } = options.into_group()?;
        let view = View::new(&view, ReplyFormat::Json, &series.calendar)?;
        let (need, limits) = (model.anomalies_need(&series, &anomalies, &self.limits)?, self.limits);
        let judged = series.clone();
        let judge = move |progress: &Progress| {
            model.anomalies(&judged, &anomalies, &limits, progress.whole()).map(Forecast::from)
        };
        let (found, mut held) = self.shared(Some(identity), need, judge).await?;
        let writing = view.format.need(found.rows.paths.len(), 10 + series.by.len())?;
        held.merge(self.hold_for(writing).await?);
        let need = Need::new(writing.seconds + found.rows.paths.len() as f64 * 2e-6, held.bytes() as f64);
        let answer = move |progress: &Progress| {
            let (rows, envelope) = (Arc::unwrap_or_clone(found).rows, AnomaliesReply { source });
            let sheet = Sheet::anomalies(rows, &series, &view);
            Reply::new(sheet, &view, &envelope.source.model, &envelope, progress.whole())
        };
        self.reply_holding(need, held, answer).await
    }

    /// As JSON.
    pub(crate) async fn model_weights(&self, name: &str, keys: KeyOptions) -> Result<String> {
        let Served { model, series, .. } = self.served(name).await?;
        let need = cost::writing(model.heap_bytes() / series.tracks.len().max(1));
        self.compute_reply(need, move |_| to_json(&model.weights(&keys)?)).await
    }

    /// A scenario is computed each time. Any other forecast is computed once, however many ask for it together.
    pub(crate) async fn forecast(
        &self,
        served: &Served,
        request: Request,
        future: Future,
    ) -> Result<(Arc<Forecast>, Held)> {
        let identity = future.is_empty().then(|| identity(served, &request));
        let request = self.without_incidents(served, request).await?;
        let (Served { model, series, .. }, limits) = (served.clone(), self.limits);
        let need = model.forecast_need(&series, &request, &limits)?;
        self.shared(identity, need, move |progress| {
            model.forecast(&series, &request, &future, &limits, progress.whole())
        })
        .await
    }

    /// Those who ask with one `identity` share one computation, and each holds the memory for a copy of its rows.
    pub(super) async fn shared<T: Answer>(
        &self,
        identity: Option<u128>,
        need: Need,
        compute: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Result<(Arc<T>, Held)> {
        let mut held = self.hold_for(need).await?;
        let place = match identity {
            Some(identity) => match self.answers.computed.get_value_or_guard_async(&identity).await {
                Ok(forecast) => {
                    held.shrink_to(need.bytes);
                    return Ok((
                        downcast(forecast).ok_or_else(|| Error::internal("two questions share an identity"))?,
                        held,
                    ));
                }
                Err(place) => Some(place),
            },
            None => None,
        };
        let (forecast, held) = self.compute_holding(need, held, |progress| compute(progress).map(Arc::new)).await?;
        drop(place.map(|place| place.insert(forecast.clone() as Arc<dyn Answer>)));
        Ok((forecast, held))
    }
}

pub(super) fn identity(served: &Served, question: impl Serialize) -> u128 {
    let mut bytes = Vec::with_capacity(128);
    bytes.extend(served.identity.to_le_bytes());
    serde_json::to_writer(&mut bytes, &question).expect("a question is plain data");
    xxh3_128(&bytes)
}
