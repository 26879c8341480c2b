//! A model's incidents: brought up to date when they are asked for, and stored now and then.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::orders::read_options;
use super::serving::Served;
use crate::error::{Kind, Result};
use crate::forecast::incidents::left_out::{leaves_incidents_out, open_afresh, open_starts};
use crate::forecast::incidents::options::AlertOptions;
use crate::forecast::incidents::rule::{Direction, Trouble};
use crate::forecast::incidents::watch::Watch;
use crate::forecast::request::choose_keys;
use crate::forecast::{KeyOptions, Request};
use crate::limits::Need;
use crate::options::{OptionGroup, option_group};
use crate::series::Series;
use crate::service::compute::cost;
use crate::service::compute::memory::Held;
use crate::service::failures::to_json;
use crate::service::instance::Service;
use crate::service::registry::LoadedWatch;
use crate::store::{Encoded, WATCH_REVISION};

const USUAL_LIMIT: usize = 10_000;

option_group! {
    pub(crate) struct IncidentQuery {
        /// `true` gives only those that last, and `false` only those that have ended
        open: bool,
        /// Only this many of the latest; 10,000 by default
        limit: usize where 1..=1_000_000,
    } with {
        keys: KeyOptions,
    }
}

#[derive(Serialize, ToSchema)]
pub(crate) struct IncidentList {
    model: String,
    /// How many there are, before `limit`.
    count: usize,
    /// In the order in which they opened.
    incidents: Vec<Incident>,
}

/// Stamps are null in a series that has none, and an index counts from 1 in its key.
#[derive(Serialize, ToSchema)]
struct Incident {
    /// Null unless the series has keys.
    key: Option<String>,
    /// In hindsight, the first point that was off.
    start: Option<String>,
    start_index: i64,
    /// The point at which it became known, judged on that point and earlier ones alone.
    opened: Option<String>,
    opened_index: i64,
    /// The point at which it was known to be over. Null while it lasts.
    end: Option<String>,
    end_index: Option<i64>,
    /// Whether it ended because the change was taken for lasting.
    accepted: bool,
    direction: Direction,
    /// Of its worst point, from over 1 to 100.
    score: f64,
    /// That point's value.
    actual: f64,
    /// What that was held against.
    expected: f64,
}

impl Incident {
    fn new(series: &Series, track: usize, opened: i64, trouble: &Trouble) -> Self {
        let track = &series.tracks[track];
        let (stamp, index) = (|step| series.calendar.stamp(step), |step| step - track.start + 1);
        Self {
            key: series.is_keyed().then(|| track.key.clone()),
            start: stamp(trouble.start),
            start_index: index(trouble.start),
            opened: stamp(opened),
            opened_index: index(opened),
            end: trouble.end.and_then(stamp),
            end_index: trouble.end.map(index),
            accepted: trouble.is_accepted,
            direction: trouble.direction,
            score: (trouble.score * 100.0).ceil() / 100.0,
            actual: trouble.actual,
            expected: trouble.expected,
        }
    }
}

impl Service {
    /// An [`IncidentList`], as JSON.
    pub(crate) async fn incidents(&self, name: String, query: IncidentQuery) -> Result<String> {
        let served = self.served(&name).await?;
        let (watch, series) = (self.watch(&served).await?, served.series);
        let tracks = choose_keys(query.keys.asked(), series.tracks.len(), |key| series.find(key))?;
        let limit = query.limit.unwrap_or(USUAL_LIMIT).min(self.limits.max_reply_rows);
        let sizes = tracks.iter().map(|&track| (watch.keys[track].troubles.len(), watch.keys[track].key.len()));
        let (most, key_bytes) = sizes.fold((0, 0), |(sum, longest), (count, key)| (sum + count, longest.max(key)));
        let need = cost::listing(most * 16 + most.min(limit) * (600 + 2 * key_bytes));
        self.compute_reply(need, move |_| {
            let troubles = tracks.iter().flat_map(|&at| watch.keys[at].troubles.iter().map(move |one| (at, one)));
            let asked = troubles.filter(|(_, trouble)| query.open.is_none_or(|open| open == trouble.end.is_none()));
            let mut found: Vec<_> = asked.filter_map(|(at, trouble)| Some((at, trouble.opened?, trouble))).collect();
            found.sort_by_key(|&(_, opened, _)| opened);
            let latest = found[found.len().saturating_sub(limit)..].iter();
            let incidents = latest.map(|&(at, opened, trouble)| Incident::new(&series, at, opened, trouble)).collect();
            to_json(&IncidentList { model: name, count: found.len(), incidents })
        })
        .await
    }

    /// By their metric names.
    pub(crate) async fn models_with_threshold(&self) -> Result<HashSet<String>> {
        self.store.models_with_threshold().await
    }

    /// The request, made to forecast from before the incidents that are open.
    pub(in crate::service) async fn without_incidents(&self, served: &Served, request: Request) -> Result<Request> {
        if request.threshold.is_some() || !leaves_incidents_out(&served.model.settings, &served.series) {
            return Ok(request);
        }
        let open_incidents = match self.watch(served).await {
            // A forecast that fits must not fail for the size of all the keys' detectors.
            Err(error) if matches!(error.kind, Kind::NeedsMemory(_)) => {
                let (options, Served { model, series, .. }) = (self.alert_options(served.id).await?.0, served.clone());
                let need = Need { bytes: 16 * series.tracks.len(), ..Watch::need(None, &series) };
                self.compute(need, move |progress| open_afresh((&model.settings, &options), &series, progress.whole()))
                    .await?
            }
            watch => open_starts(&*watch?),
        };
        Ok(Request { open_incidents, ..request })
    }

    /// Those of the version that serves, and the revision of the series at the stored copy of its watch.
    async fn alert_options(&self, model: i64) -> Result<(AlertOptions, Option<i64>)> {
        let (options, stored_revision) = self.store.watch_head(model).await?;
        let options = options.map(|text| AlertOptions::take(&mut read_options(&text)?)).transpose()?;
        Ok((options.unwrap_or_default(), stored_revision))
    }

    /// The judgement of exactly the points that `served` has.
    pub(crate) async fn watch(&self, served: &Served) -> Result<Arc<Watch>> {
        match self.registry.watch(&served.name).filter(|loaded| loaded.identity == served.identity) {
            Some(loaded) => Ok(loaded.watch),
            None => Box::pin(self.advance_watch(served)).await,
        }
    }

    async fn advance_watch(&self, served: &Served) -> Result<Arc<Watch>> {
        let Served { id, revision, identity, .. } = *served;
        // A turn of its own, so that appends to a series of the same name do not wait.
        let _turn = self.registry.turn(&format!("{}/incidents", served.name)).await;
        let mut earlier = self.registry.watch(&served.name).filter(|loaded| loaded.model == id);
        if let Some(loaded) = earlier.as_ref().filter(|loaded| loaded.identity == identity) {
            return Ok(loaded.watch.clone());
        }
        let (options, stored_revision) = self.alert_options(id).await?;
        let mut _held = None;
        if let Some(stored) = stored_revision.filter(|&at| earlier.as_ref().is_none_or(|kept| kept.revision < at))
            && let Some((watch, held)) = self.stored_watch(id).await?
        {
            let copy = Some((watch.basis, watch.end));
            (earlier, _held) = (Some(LoadedWatch { model: id, revision: stored, identity, copy, watch }), Some(held));
        }

        let (before, Served { model, series, .. }) = (earlier.as_ref().map(|kept| kept.watch.clone()), served.clone());
        let need = Watch::need(before.as_deref(), &series);
        let judge = self.compute_holding(need, self.hold_for(need).await?, move |progress| {
            let watch = Watch::new(before.as_deref(), (&model.settings, &options), &series, progress.whole());
            watch.map(Arc::new)
        });
        let (watch, _watch_held) = judge.await?;
        // A request that was overtaken must not put the others back.
        if earlier.as_ref().is_some_and(|kept| kept.revision > revision) {
            return Ok(watch);
        }
        let copy = earlier.and_then(|kept| kept.copy);
        let mut loaded = LoadedWatch { model: id, revision, identity, copy, watch: watch.clone() };
        self.registry.keep_watch(&served.name, loaded.clone());

        let is_due = |steps| copy.is_none_or(|(basis, end)| basis != watch.basis || (watch.end - end).abs() >= steps);
        if Watch::steps_between_copies(&served.series).is_some_and(is_due) {
            match self.store_watch(&loaded).await {
                Ok(()) => {
                    loaded.copy = Some((watch.basis, watch.end));
                    self.registry.keep_watch(&served.name, loaded);
                }
                // Alerts matter most when things are full. The next point tries again.
                Err(error) if matches!(error.kind, Kind::Unavailable | Kind::Busy | Kind::NeedsMemory(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(watch)
    }

    /// None if it cannot be read, and the points that are left must do.
    async fn stored_watch(&self, model: i64) -> Result<Option<(Arc<Watch>, Held)>> {
        let (mut blobs, need, held) = self.fetch_blobs(model, WATCH_REVISION..=WATCH_REVISION).await?;
        let read = move |_: &_| Ok(blobs.pop().map(|blob| blob.encoded.read()).transpose());
        let (watch, held) = self.compute_holding(need, held, read).await?;
        let watch = watch.inspect_err(|cause| tracing::error!(?cause, "a model's stored incidents are unreadable"));
        Ok(watch.ok().flatten().map(|watch| (watch, held)))
    }

    async fn store_watch(&self, loaded: &LoadedWatch) -> Result<()> {
        let (watch, bytes) = (loaded.watch.clone(), loaded.watch.heap_bytes() as f64);
        let need = Need::new(bytes * 4e-9, 2.0 * bytes);
        let encode = self.compute_holding(need, self.hold_for(need).await?, move |_| Encoded::whole(&watch));
        let (encoded, _held) = encode.await?;
        self.store.put_watch(loaded.model, loaded.revision, &encoded).await
    }
}
