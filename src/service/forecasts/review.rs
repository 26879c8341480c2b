//! How a model has done: a row for each key, and what it served beside what then happened.

use std::sync::Arc;

use super::stored::{Question, identity};
use crate::error::{Error, Kind, Result};
use crate::forecast::Backtest;
use crate::forecast::evaluate::keys::KeyTable;
use crate::forecast::evaluate::scorecard::{ServedForecast, reach};
use crate::limits::Need;
use crate::progress::Progress;
use crate::render::{
    BacktestReply, KeysQuery, ModelVersion, Reply, ReplyFormat, ScorecardQuery, ScorecardReply, Sheet, View,
    ViewOptions,
};
use crate::service::instance::Service;
use crate::service::models::serving::Served;

impl Service {
    pub(crate) async fn keys_reply(&self, question: Question) -> Result<Reply> {
        let (source, served, options) = question.into_parts();
        let KeysQuery { list, format } = options.into_group()?;
        let view =
            View::new(&ViewOptions { format, ..Default::default() }, ReplyFormat::Json, &served.series.calendar)?;
        let need = list.need(served.series.tracks.len(), served.series.by.len(), view.format)?;
        let table = self.key_table(served).await?;
        self.compute_reply(need, move |progress| list.reply(table, Some(source), &view, progress.whole())).await
    }

    /// Made once for all its pages, which share it and so hold no memory for it.
    async fn key_table(&self, served: Served) -> Result<Arc<KeyTable>> {
        let identity = identity(&served, "keys");
        if let Some(table) = self.answers.find(identity) {
            return Ok(table);
        }
        let Served { model, series, .. } = served;
        let need = model.key_table_need(&series);
        let (table, held) =
            self.shared(Some(identity), need, move |progress| model.key_table(&series, progress.whole())).await?;
        held.until_replied();
        Ok(table)
    }

    pub(crate) async fn scorecard_reply(&self, question: Question) -> Result<Reply> {
        let (ModelVersion { model: name, version: serving }, Served { model, series, .. }, options) =
            question.into_parts();
        let ScorecardQuery { version, keys, view } = options.into_group()?;
        let view = View::new(&view, ReplyFormat::Json, &series.calendar)?;
        let kept = self.store.kept_forecasts(&name, serving).await?;
        let versions: Vec<i64> = kept.iter().map(|kept| kept.version).collect();
        let now = reach(&series);
        let chosen = match version {
            Some(version) => kept.iter().find(|kept| kept.version == version),
            None => kept.iter().rfind(|kept| kept.reach < now).or(kept.last()),
        };
        let chosen = chosen.ok_or_else(|| none_kept(&name, &versions))?;
        let (mut blobs, need, held) = self.fetch_blobs(chosen.id, 1..=1).await?;
        // A training may have pushed it out meanwhile.
        let blob = blobs.pop().ok_or_else(|| none_kept(&name, &versions[1..]))?;
        let (served, _held) =
            self.compute_holding(need, held, move |_| Ok(blob.encoded.read::<ServedForecast>())).await?;
        let served = served.map_err(|cause| cause.explain("that forecast", "score another `version`"))?;

        let source = ModelVersion { model: name, version: chosen.version };
        let (scoring, scored) = (model.scorecard_need(&series, &served, &keys)?, series.clone());
        let held = self.hold_for(scoring).await?;
        let score = move |progress: &Progress| model.scorecard(&scored, &served, &keys, progress.whole());
        let (Backtest { rows, report }, held) = self.compute_holding(scoring, held, score).await?;
        held.until_replied();
        let writing = view.format.need(view.rows_among(rows.paths.iter()), 10 + rows.by.len())?;
        let need = writing.then(Need::new(rows.paths.len() as f64 * 1e-5, 0.0));
        let answer = move |progress: &Progress| {
            let title = source.model.clone();
            let envelope =
                ScorecardReply { versions, scores: BacktestReply { source: Some(source), series: None, report } };
            Reply::new(Sheet::backtest(rows, &series, &view), &view, &title, &envelope, progress.whole())
        };
        self.compute_reply(need, answer).await
    }
}

fn none_kept(model: &str, versions: &[i64]) -> Error {
    let detail = if versions.is_empty() {
        format!(
            "model `{model}` has kept no forecast; a training keeps one if the series has a plan for its covariates"
        )
    } else {
        format!("model `{model}` has not kept that version's forecast; give a `version` among {versions:?}")
    };
    Error::new(Kind::NotFound, "no_forecast_kept", detail)
}
