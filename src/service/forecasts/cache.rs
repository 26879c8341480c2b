//! What a dashboard's poll would otherwise compute again: whole replies, and the forecasts and tables behind them.
//!
//! A key holds the identity of the model's version and of the series' revision, so an entry is never stale; it
//! just stops being asked for.

use std::any::Any;
use std::sync::Arc;

use bytes::Bytes;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use crate::forecast::evaluate::keys::KeyTable;
use crate::forecast::{Forecast, Path};
use crate::render::ReplyHead;

/// What an entry costs beyond its numbers or its text.
const OVERHEAD_BYTES: usize = 256;

pub(crate) struct AnswerCache {
    pub(super) replies: Cache<u128, (ReplyHead, Bytes), AnswerBytes>,
    pub(super) computed: Cache<u128, Arc<dyn Answer>, AnswerBytes>,
}

impl AnswerCache {
    pub(crate) fn new(bytes: usize) -> Self {
        // One shard for forecasts, since an entry heavier than a shard is not kept.
        Self { replies: bounded(bytes as u64 / 3, 16), computed: bounded(bytes as u64 / 3 * 2, 1) }
    }

    pub(super) fn find<T: Answer>(&self, identity: u128) -> Option<Arc<T>> {
        downcast(self.computed.get(&identity)?)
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

impl Weighter<u128, Arc<dyn Answer>> for AnswerBytes {
    fn weight(&self, _: &u128, answer: &Arc<dyn Answer>) -> u64 {
        (OVERHEAD_BYTES + answer.bytes()) as u64
    }
}

/// What replies are made from.
pub(super) trait Answer: Any + Send + Sync {
    fn bytes(&self) -> usize;
}

pub(super) fn downcast<T: Answer>(answer: Arc<dyn Answer>) -> Option<Arc<T>> {
    (answer as Arc<dyn Any + Send + Sync>).downcast().ok()
}

impl Answer for Forecast {
    fn bytes(&self) -> usize {
        let numbers: usize = self.rows.paths.iter().map(Path::heap_bytes).sum();
        numbers + OVERHEAD_BYTES * (self.totals.len() + self.errors.len())
    }
}

impl Answer for KeyTable {
    fn bytes(&self) -> usize {
        self.heap_bytes()
    }
}
