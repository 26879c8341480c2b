//! What a dashboard's poll would otherwise compute again: whole replies, and the forecasts behind them.
//!
//! A key holds the identity of the model's version and of the series' revision, so an entry is never stale; it
//! just stops being asked for.

use std::sync::Arc;

use bytes::Bytes;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use crate::forecast::{Forecast, Path};
use crate::render::ReplyHead;

/// What an entry costs beyond its numbers or its text.
const OVERHEAD_BYTES: usize = 256;

pub(crate) struct AnswerCache {
    pub(super) replies: Cache<u128, (ReplyHead, Bytes), AnswerBytes>,
    pub(super) forecasts: Cache<u128, Arc<Forecast>, AnswerBytes>,
}

impl AnswerCache {
    pub(crate) fn new(bytes: usize) -> Self {
        // One shard for forecasts, since an entry heavier than a shard is not kept.
        Self { replies: bounded(bytes as u64 / 3, 16), forecasts: bounded(bytes as u64 / 3 * 2, 1) }
    }
}

fn bounded<T: Clone>(bytes: u64, shards: usize) -> Cache<u128, T, AnswerBytes>
where
    AnswerBytes: Weighter<u128, T>,
{
    let options = OptionsBuilder::new().weight_capacity(bytes).estimated_items_capacity(4096).shards(shards).build();
    let options = options.expect("both capacities are set");
    Cache::with_options(options, AnswerBytes, DefaultHashBuilder::default(), DefaultLifecycle::default())
}

#[derive(Clone)]
pub(super) struct AnswerBytes;

impl Weighter<u128, (ReplyHead, Bytes)> for AnswerBytes {
    fn weight(&self, _: &u128, (_, body): &(ReplyHead, Bytes)) -> u64 {
        (OVERHEAD_BYTES + body.len()) as u64
    }
}

impl Weighter<u128, Arc<Forecast>> for AnswerBytes {
    fn weight(&self, _: &u128, forecast: &Arc<Forecast>) -> u64 {
        let numbers: usize = forecast.rows.paths.iter().map(Path::heap_bytes).sum();
        (numbers + OVERHEAD_BYTES * (1 + forecast.rows.paths.len() + forecast.errors.len())) as u64
    }
}
