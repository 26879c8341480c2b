//! What a dashboard's poll would otherwise compute again: whole replies, and the forecasts behind them.
//!
//! A key holds the identity of the model's version and of the series' revision, so an entry is never stale; it
//! just stops being asked for.

use std::sync::{Arc, LazyLock};

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use super::respond::Whole;
use crate::error::Result;
use crate::forecast::{Forecast, Request};
use crate::series::Future;
use crate::service::{Served, Service};

/// What an entry costs beyond its numbers or its text.
const OVERHEAD_BYTES: usize = 256;

pub static REPLIES: LazyLock<Cache<u128, Whole, ByBytes>> = LazyLock::new(|| bounded(32 << 20, 16));
/// One shard, since an entry heavier than a shard is not kept.
static FORECASTS: LazyLock<Cache<u128, Arc<Forecast>, ByBytes>> = LazyLock::new(|| bounded(64 << 20, 1));

fn bounded<T: Clone>(bytes: u64, shards: usize) -> Cache<u128, T, ByBytes>
where
    ByBytes: Weighter<u128, T>,
{
    let options = OptionsBuilder::new().weight_capacity(bytes).estimated_items_capacity(4096).shards(shards).build();
    let options = options.expect("both capacities are set");
    Cache::with_options(options, ByBytes, DefaultHashBuilder::default(), DefaultLifecycle::default())
}

#[derive(Clone)]
pub struct ByBytes;

impl Weighter<u128, Whole> for ByBytes {
    fn weight(&self, _: &u128, reply: &Whole) -> u64 {
        (OVERHEAD_BYTES + reply.body.len()) as u64
    }
}

impl Weighter<u128, Arc<Forecast>> for ByBytes {
    fn weight(&self, _: &u128, forecast: &Arc<Forecast>) -> u64 {
        let paths = forecast.rows.paths.iter();
        let numbers: usize = paths
            .map(|path| size_of_val(&*path.values) + size_of_val(&*path.actuals) + size_of_val(&*path.bands))
            .sum();
        (numbers + OVERHEAD_BYTES * (1 + forecast.rows.paths.len() + forecast.errors.len())) as u64
    }
}

/// The key of the answer that `served` gives to `question`.
pub fn key(served: &Served, question: impl Serialize) -> u128 {
    let mut bytes = Vec::with_capacity(128);
    bytes.extend(served.identity.to_le_bytes());
    serde_json::to_writer(&mut bytes, &question).expect("a question is plain data");
    xxh3_128(&bytes)
}

/// Rough CPU seconds for one forecast of `steps` for each of the keys asked for.
pub fn cost(served: &Served, keys: &[String], steps: usize) -> f64 {
    const SECONDS_A_FORECAST: f64 = 2e-4;
    const SECONDS_A_STEP: f64 = 1e-5;
    // One text may list several keys.
    let asked = keys.iter().map(|text| text.split(',').count()).reduce(|sum, count| sum + count);
    asked.unwrap_or(served.series.tracks.len()) as f64 * (SECONDS_A_FORECAST + steps as f64 * SECONDS_A_STEP)
}

/// A scenario is computed each time. Any other forecast is computed once, however many ask for it together.
pub async fn forecast(service: &Service, served: &Served, request: Request, future: Future) -> Result<Arc<Forecast>> {
    let key = future.is_empty().then(|| key(served, (request.horizon, &request.levels, &request.keys)));
    let (cost, limits) = (cost(served, &request.keys, request.horizon), *service.limits());
    let Served { model, series, .. } = served.clone();
    let computed = service.compute(cost, move |_| model.forecast(&series, &request, &future, &limits).map(Arc::new));
    match key {
        Some(key) => FORECASTS.get_or_insert_async(&key, computed).await,
        None => computed.await,
    }
}

/// What was forecast for each of the `last` points before it came.
pub async fn hindcast(service: &Service, served: &Served, request: Request, last: usize) -> Result<Arc<Forecast>> {
    let key = key(served, ("hindcast", last, &request.levels, &request.keys));
    let cost = cost(served, &request.keys, 1) * last as f64;
    let Served { model, series, .. } = served.clone();
    let computed = service.compute(cost, move |_| {
        let rows = model.hindcast(&series, &request, last)?;
        Ok(Arc::new(Forecast { rows, totals: Vec::new(), errors: Vec::new(), warnings: Vec::new() }))
    });
    FORECASTS.get_or_insert_async(&key, computed).await
}
