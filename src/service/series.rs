//! Storing, appending to and loading series.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::compute::cost;
use super::compute::lanes::compute_urgently;
use super::compute::memory::Held;
use super::failures::{not_found, to_json};
use super::instance::Service;
use super::jobs::pull::state::{PullState, PullStatus};
use super::names::NameOptions;
use super::precondition::Precondition;
use super::receipts::commit;
use super::registry::LoadedSeries;
use crate::error::{Error, Result, Warning};
use crate::ingest::{self, Body, RemovalOptions};
use crate::options::{OptionGroup, Options};
use crate::series::{Patch, Series, SeriesSummary};
use crate::store::{Blob, Encoded, Family, Head, Ticket, Transaction, Unreadable};

/// What fetching one more patch costs, in bytes of snapshot.
const PATCH_OVERHEAD: usize = 512;
/// A series of any size may gather this much backlog, so that a tiny one is not rewritten at each append.
const FREE_BACKLOG: usize = 64 << 10;
const MODELS_NAMED: usize = 5;

/// A name, and the summary that was stored under it.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct SeriesInfo {
    pub name: String,
    /// The PromQL that it is pulled by, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// Only with `query`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull: Option<PullStatus>,
    #[serde(flatten)]
    #[schema(value_type = crate::series::SeriesSummary)]
    summary: Map<String, Value>,
}

impl SeriesInfo {
    fn new(name: &str, summary: &str) -> Self {
        Self {
            name: name.to_owned(),
            query: None,
            pull: None,
            summary: serde_json::from_str(summary).unwrap_or_default(),
        }
    }

    /// With its stored pull, whose warnings join its own.
    fn pulled(mut self, pull: Option<&str>, has_source: bool) -> Self {
        let Some(pull) = pull else { return self };
        let mut pull = PullState::parse(pull)
            .unwrap_or_else(|error| PullState { error: Some(error.detail), ..PullState::default() });
        if !has_source {
            pull.warnings
                .push(Warning::new("no_prometheus", "this server does not pull, since it has no --prometheus"));
        }
        if let Some(Value::Array(warnings)) = self.summary.get_mut("warnings") {
            warnings.extend(pull.warnings.iter().map(|warning| serde_json::json!(warning)));
        }
        Self { pull: Some(pull.status()), query: Some(pull.query), ..self }
    }

    /// Whether a series with this summary has the same steps and rules.
    pub(super) fn is_read_like(&self, summary: &str) -> bool {
        let other = Self::new("", summary).summary;
        ["frequency", "read"].into_iter().all(|field| self.summary.get(field) == other.get(field))
    }
}

/// `reply`, `summary` and `pull` are JSON.
pub(super) struct NewSeries {
    pub name: String,
    pub reply: String,
    pub summary: String,
    pub snapshot: Encoded,
    pub series: Arc<Series>,
    pub pull: Option<String>,
}

/// A patch, its stored form, and the bytes that it adds.
pub(super) struct Revision {
    pub patch: Patch,
    pub encoded: Encoded,
    pub growth: usize,
}

pub(super) struct StagedRevision {
    series: Arc<Series>,
    revision: Revision,
    /// None if a snapshot is to be written.
    backlog: Option<usize>,
    seconds: f64,
    held: Held,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Stored {
    pub info: SeriesInfo,
    pub is_new: bool,
    /// Receipts from before series had ETags lack it.
    pub head: Option<Head>,
}

/// A series, and which of its states this is.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RevisedSeries {
    /// Receipts from before series had ETags lack it.
    pub head: Option<Head>,
    #[serde(flatten)]
    pub info: SeriesInfo,
}

impl Service {
    pub(super) async fn upload_series(
        &self,
        body: Body,
        mut options: Options,
        replace: bool,
        precondition: &Precondition,
        ticket: Option<&Ticket>,
    ) -> Result<Stored> {
        let read = self.compute_growing(cost::reading(&body), move |limits, progress| {
            let mut series = ingest::read_series(&body, &mut options, (limits, progress))?;
            let name = NameOptions::take(&mut options)?.name_or_new("series");
            options.finish()?;
            let reply = to_json(&series.summary())?;
            series.reading.preview = None;
            let (summary, snapshot) = (to_json(&series.summary())?, Encoded::whole(&series)?);
            Ok(NewSeries { name, reply, summary, snapshot, series: Arc::new(series), pull: None })
        });
        let (new, mut held) = read.await?;
        held.shrink_to(new.series.heap_bytes() + new.snapshot.size());
        self.put_series(new, Some(held), replace, precondition, ticket).await
    }

    /// The summary, as JSON, that an upload would give.
    pub(crate) async fn preview_series(&self, body: Body, mut options: Options) -> Result<String> {
        let read = self.compute_growing(cost::reading(&body), move |limits, progress| {
            let series = ingest::read_series(&body, &mut options, (limits, progress))?;
            options.finish()?;
            to_json(&series.summary())
        });
        Ok(read.await?.0)
    }

    pub(super) async fn put_series(
        &self,
        NewSeries { name, reply, summary, snapshot, series, pull }: NewSeries,
        held: Option<Held>,
        replace: bool,
        precondition: &Precondition,
        ticket: Option<&Ticket>,
    ) -> Result<Stored> {
        let _turn = self.registry.turn(&name).await;
        let mut transaction = self.store.begin().await?;
        let described = (summary.as_str(), series.calendar.is_stamped());
        let Some(head) = transaction.put_series(&name, described, &snapshot, replace).await? else {
            let detail = format!("a series named `{name}` exists; choose another name, or PUT to replace it");
            return Err(Error::conflict("name_in_use", detail));
        };
        // Only the write itself can tell whether another replica has just created the series.
        precondition.check(&name, head.previous())?;
        let (info, is_new) = (SeriesInfo::new(&name, &reply), head.previous().is_none());
        if pull.is_some() || !is_new {
            transaction.set_pull(head.id, pull.as_deref()).await?;
        }
        let stored = commit(transaction, ticket, Stored { info, is_new, head: Some(head) }).await?;
        drop((snapshot, held));
        self.registry.keep_series(&name, LoadedSeries { head, series, backlog: 0 });
        Ok(stored)
    }

    pub(crate) async fn append(
        &self,
        name: &str,
        body: Body,
        options: Options,
        precondition: &Precondition,
        ticket: Option<&Ticket>,
    ) -> Result<RevisedSeries> {
        let attempt = |lock| self.try_append(name, body.clone(), options.clone(), precondition, ticket, lock);
        self.once(ticket, self.revise(name, attempt)).await
    }

    /// Makes a change that was worked out from the series as it was. `attempt` gives none if another replica changed it
    /// meanwhile. It then gets a transaction that has locked the series, or quick writers would overtake it for ever.
    async fn revise<T, F>(&self, name: &str, attempt: impl Fn(Option<Transaction>) -> F) -> Result<T>
    where
        F: Future<Output = Result<Option<T>>>,
    {
        let _turn = self.registry.turn(name).await;
        let mut lock = None;
        loop {
            if let Some(done) = attempt(lock).await? {
                return Ok(done);
            }
            let mut transaction = self.store.begin().await?;
            transaction.lock_series(name).await?.ok_or_else(|| not_found("series", name))?;
            lock = Some(transaction);
        }
    }

    /// The outcome of `prepare`, and a transaction to write it in: the one that holds the lock, or a new one.
    async fn prepared<T>(
        &self,
        lock: Option<Transaction>,
        prepare: impl Future<Output = Result<T>>,
    ) -> Result<(T, Transaction)> {
        match lock {
            Some(mut transaction) => Ok((transaction.open_during(prepare).await?, transaction)),
            None => Ok((prepare.await?, self.store.begin().await?)),
        }
    }

    async fn try_append(
        &self,
        name: &str,
        body: Body,
        mut options: Options,
        precondition: &Precondition,
        ticket: Option<&Ticket>,
        lock: Option<Transaction>,
    ) -> Result<Option<RevisedSeries>> {
        let prepare = async {
            let loaded = self.catch_up(name).await?;
            // It still holds at the commit, since the series advances only from this head.
            precondition.check(name, Some(loaded.head))?;
            let (before, need) = (loaded.series.clone(), cost::reading(&body).then(cost::copying(&loaded.series, 0)));
            let read = self.compute_growing(need, move |limits, progress| {
                let patch = ingest::read_patch(&body, &mut options, &before, (limits, progress))?;
                options.finish()?;
                Ok(Revision { encoded: Encoded::patch(&patch)?, growth: before.growth(&patch), patch })
            });
            let (revision, held) = read.await?;
            Ok((loaded.head, self.stage_revision(loaded, revision, false, held).await?))
        };
        let ((head, staged), mut transaction) = self.prepared(lock, prepare).await?;
        let Some(head) = transaction.advance_series(name, head).await? else { return Ok(None) };
        let (summary, loaded) = self.write_staged(&mut transaction, (name, head), staged, |_| ()).await?;
        let info = SeriesInfo::new(name, &to_json(&summary)?);
        let info = commit(transaction, ticket, RevisedSeries { head: Some(head), info }).await?;
        self.registry.keep_series(name, loaded);
        Ok(Some(info))
    }

    /// Takes the memory for a revision, before any lock.
    pub(super) async fn stage_revision(
        &self,
        LoadedSeries { series, backlog, .. }: LoadedSeries,
        revision: Revision,
        needs_snapshot: bool,
        mut held: Held,
    ) -> Result<StagedRevision> {
        let (size, growth) = (revision.encoded.size(), revision.growth);
        held.shrink_to(2 * (size + growth));
        // A snapshot is written only when the patches outweigh it, so its cost is spread over as many bytes appended.
        let (bytes, backlog) = (series.heap_bytes(), backlog + size + PATCH_OVERHEAD);
        let compact = needs_snapshot || backlog > FREE_BACKLOG + bytes;
        // It must not grow past what can be read back.
        self.limits.check_memory(cost::decoding(bytes + growth).bytes)?;
        // Beside this request and the registry, whoever has the series keeps it as it is.
        let copying = cost::copying(&series, usize::from(compact) + usize::from(Arc::strong_count(&series) > 2));
        let seconds = copying.then(cost::pass_over(size + growth)).seconds;
        held.merge(self.hold_for(copying).await?);
        Ok(StagedRevision { series, revision, backlog: (!compact).then_some(backlog), seconds, held })
    }

    /// Gives the summary for the reply, and what the registry is to keep after the commit. `reshape` goes before the
    /// patch, and needs a snapshot if it does anything.
    pub(super) async fn write_staged(
        &self,
        transaction: &mut Transaction,
        (name, head): (&str, Head),
        StagedRevision { mut series, revision, backlog, seconds, held }: StagedRevision,
        reshape: impl FnOnce(&mut Series) + Send + 'static,
    ) -> Result<(SeriesSummary, LoadedSeries)> {
        // Out of the registry, the series can change in place, and nobody sees a point that is not yet durable.
        self.registry.forget_series(name);
        let apply = compute_urgently(seconds, move || {
            let own = Arc::make_mut(&mut series);
            reshape(own);
            own.apply(&revision.patch);
            let content = if backlog.is_none() { Encoded::whole(&*series)? } else { revision.encoded };
            Ok((series.summary(), revision.patch.warnings, content, series, held))
        });
        let (summary, warnings, content, series, _held) = apply.await?;
        transaction.write_revision(head, &to_json(&summary)?, &content).await?;
        // The reply warns about this append, and not about the upload again.
        Ok((SeriesSummary { warnings, ..summary }, LoadedSeries { head, series, backlog: backlog.unwrap_or(0) }))
    }

    /// Writes a snapshot, so that what is deleted leaves the database too.
    pub(crate) async fn delete_points(
        &self,
        name: &str,
        options: RemovalOptions,
        precondition: &Precondition,
    ) -> Result<RevisedSeries> {
        let prepare = async || {
            let LoadedSeries { head, series, .. } = self.catch_up(name).await?;
            precondition.check(name, Some(head))?;
            let (options, need) = (options.clone(), cost::copying(&series, 2));
            let remove = self.compute_holding(need, self.hold_for(need).await?, move |_| {
                let mut series = Arc::unwrap_or_clone(series);
                ingest::remove_points(&mut series, &options)?;
                Ok((head, to_json(&series.summary())?, Encoded::whole(&series)?, Arc::new(series)))
            });
            remove.await
        };
        let attempt = |lock| async {
            let (((head, summary, snapshot, series), held), mut transaction) = self.prepared(lock, prepare()).await?;
            let Some(head) = transaction.advance_series(name, head).await? else { return Ok(None) };
            transaction.write_revision(head, &summary, &snapshot).await?;
            transaction.commit().await?;
            drop((snapshot, held));
            self.registry.keep_series(name, LoadedSeries { head, series, backlog: 0 });
            Ok(Some(RevisedSeries { head: Some(head), info: SeriesInfo::new(name, &summary) }))
        };
        self.revise(name, attempt).await
    }

    pub(crate) async fn series_info(&self, name: &str) -> Result<(Head, SeriesInfo)> {
        self.series_info_if_any(name).await?.ok_or_else(|| not_found("series", name))
    }

    pub(super) async fn series_info_if_any(&self, name: &str) -> Result<Option<(Head, SeriesInfo)>> {
        let row = self.store.series_summary(name).await?;
        Ok(row.map(|(head, summary, pull)| (head, self.described(name, &summary, pull.as_deref()))))
    }

    fn described(&self, name: &str, summary: &str, pull: Option<&str>) -> SeriesInfo {
        SeriesInfo::new(name, summary).pulled(pull, self.prometheus.is_some())
    }

    pub(crate) async fn list_series(&self, after: &str, limit: usize) -> Result<Vec<SeriesInfo>> {
        let rows = self.store.list_series(after, limit).await?;
        Ok(rows.iter().map(|(name, summary, pull)| self.described(name, summary, pull.as_deref())).collect())
    }

    pub(crate) async fn series(&self, name: &str) -> Result<(Head, Arc<Series>)> {
        self.latest_series(name).await.map(|loaded| (loaded.head, loaded.series))
    }

    pub(crate) async fn delete_series(&self, name: &str, cascade: bool, precondition: &Precondition) -> Result<()> {
        let _turn = self.registry.turn(name).await;
        let mut transaction = self.store.begin().await?;
        let head = transaction.lock_series(name).await?.ok_or_else(|| not_found("series", name))?;
        precondition.check(name, Some(head))?;
        let models = transaction.models_of(name).await?;
        if !cascade && !models.is_empty() {
            let (count, some) = (models.len(), models[..models.len().min(MODELS_NAMED)].join("`, `"));
            let detail =
                format!("`{name}` has {count} model(s), such as `{some}`; add `cascade=true` to delete them too");
            return Err(Error::conflict("series_in_use", detail));
        }
        let mut ids = Vec::new();
        for model in &models {
            ids.extend(transaction.delete_model(Family::Model, model).await?);
        }
        transaction.delete_series(name).await?;
        transaction.commit().await?;

        self.registry.forget_series(name);
        models.iter().for_each(|model| self.registry.forget_model(Family::Model, model));
        ids.into_iter().for_each(|id| self.trainings.abandon(id));
        Ok(())
    }

    pub(super) async fn latest_series(&self, name: &str) -> Result<LoadedSeries> {
        let _turn = self.registry.turn(name).await;
        self.catch_up(name).await
    }

    /// Brings the registry's copy up to date, reading only what it lacks. The caller holds the name's turn.
    pub(super) async fn catch_up(&self, name: &str) -> Result<LoadedSeries> {
        let Some(head) = self.store.series_head(name).await? else {
            self.registry.forget_series(name);
            return Err(not_found("series", name));
        };
        let kept = self.registry.series(name);
        let kept = match kept.filter(|kept| kept.head.id == head.id && kept.head.revision <= head.revision) {
            Some(kept) if kept.head == head => return Ok(kept),
            kept => kept,
        };
        let first = kept.as_ref().map_or(0, |kept| kept.head.revision + 1);
        let (blobs, mut need, mut held) = self.fetch_blobs(head.id, first..=i64::MAX).await?;
        if let Some(LoadedSeries { series, .. }) = &kept {
            let copying = cost::copying(series, usize::from(Arc::strong_count(series) > 2));
            held.merge(self.hold_for(copying).await?);
            need = need.then(copying);
        }
        self.registry.forget_series(name);
        self.metrics.count_load();

        let need = need.then(cost::pass_over(blobs.len() * PATCH_OVERHEAD));
        let (replayed, _) = self.compute_holding(need, held, move |_| Ok(replay(head.id, kept, blobs))).await?;
        let loaded = match replayed {
            Ok(loaded) => loaded,
            Err(cause) => {
                // Another replica may have deleted it meanwhile.
                let now = self.store.series_head(name).await?.filter(|now| now.id == head.id);
                now.ok_or_else(|| not_found("series", name))?;
                return Err(cause.explain(&format!("series `{name}`"), "upload it again with PUT"));
            }
        };
        self.registry.keep_series(name, loaded.clone());
        Ok(loaded)
    }
}

/// Having nothing to replay, or a revision missing, counts as damage.
fn replay(id: i64, mut loaded: Option<LoadedSeries>, blobs: Vec<Blob>) -> Result<LoadedSeries, Unreadable> {
    blobs.first().ok_or(Unreadable::Damaged)?;
    for Blob { revision, encoded } in blobs {
        let head = Head { id, revision };
        loaded = Some(if encoded.is_patch() {
            let LoadedSeries { mut series, backlog, .. } =
                loaded.filter(|before| before.head.revision + 1 == revision).ok_or(Unreadable::Damaged)?;
            Arc::make_mut(&mut series).apply(&encoded.read::<Patch>()?);
            LoadedSeries { head, series, backlog: backlog + encoded.size() + PATCH_OVERHEAD }
        } else {
            LoadedSeries { head, series: Arc::new(encoded.read()?), backlog: 0 }
        });
    }
    loaded.ok_or(Unreadable::Damaged)
}
