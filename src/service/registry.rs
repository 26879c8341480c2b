//! Series and models in memory, bounded by bytes. The store is the truth: an entry is used only if its head matches.

use std::sync::Arc;

use quick_cache::sync::Cache;
use quick_cache::{DefaultHashBuilder, Lifecycle, OptionsBuilder, Weighter};
use tokio::sync::{Mutex, MutexGuard};
use xxhash_rust::xxh3::xxh3_64;

use crate::forecast::incidents::watch::Watch;
use crate::series::Series;
use crate::store::{Family, Head, ModelHead, Tick};
use crate::{forecast, tabular};

/// What an entry costs beyond the heap bytes that it reports.
const ENTRY_BYTES: usize = 1024;
/// Names that share a turn only wait for each other now and then.
const TURNS: usize = 1024;

#[derive(Clone)]
pub(crate) struct LoadedSeries {
    pub head: Head,
    pub series: Arc<Series>,
    /// What replaying the stored patches costs, in bytes.
    pub backlog: usize,
}

#[derive(Clone)]
pub(crate) struct LoadedWatch {
    /// The model's id, and the revision of its series.
    pub model: i64,
    pub revision: i64,
    /// That of what was served when it was made.
    pub identity: u64,
    /// The basis and the end of its stored copy.
    pub copy: Option<(u64, i64)>,
    pub watch: Arc<Watch>,
}

#[derive(Clone)]
pub(crate) enum Fitted {
    Model(Arc<forecast::Model>),
    Network(Arc<tabular::TableModel>),
}

#[derive(PartialEq, Eq, Hash, Clone)]
enum Key {
    Series(String),
    Head(Family, String),
    Fitted(Family, String),
    Watch(String),
}

#[derive(Clone)]
enum Entry {
    Series(LoadedSeries),
    Head(Arc<ModelHead>, Tick),
    /// With its model's id and its version.
    Fitted(Fitted, (i64, i64)),
    Watch(LoadedWatch),
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, (Entry, usize)> for ByBytes {
    fn weight(&self, _: &Key, (_, bytes): &(Entry, usize)) -> u64 {
        (ENTRY_BYTES + bytes) as u64
    }
}

/// Dropping what is in use would free nothing, and the next request would load a second copy.
#[derive(Clone)]
struct KeepUsed;

impl Lifecycle<Key, (Entry, usize)> for KeepUsed {
    type RequestState = ();

    fn is_pinned(&self, _: &Key, (entry, _): &(Entry, usize)) -> bool {
        match entry {
            Entry::Series(loaded) => Arc::strong_count(&loaded.series) > 1,
            Entry::Fitted(Fitted::Model(model), _) => Arc::strong_count(model) > 1,
            Entry::Fitted(Fitted::Network(network), _) => Arc::strong_count(network) > 1,
            Entry::Watch(loaded) => Arc::strong_count(&loaded.watch) > 1,
            Entry::Head(..) => false,
        }
    }
}

pub(crate) struct Registry {
    entries: Cache<Key, (Entry, usize), ByBytes, DefaultHashBuilder, KeepUsed>,
    turns: Vec<Mutex<()>>,
}

impl Registry {
    /// It keeps nothing until it is given a size.
    pub(crate) fn new() -> Self {
        // One shard, since the cache drops an entry that is heavier than a shard.
        let options = OptionsBuilder::new().shards(1).estimated_items_capacity(10_000).weight_capacity(0).build();
        let options = options.expect("both capacities are set");
        let entries = Cache::with_options(options, ByBytes, DefaultHashBuilder::default(), KeepUsed);
        Self { entries, turns: (0..TURNS).map(|_| Mutex::new(())).collect() }
    }

    /// Drops what does not fit in `bytes` and is not in use, and gives the bytes that it still holds.
    pub(crate) fn resize(&self, bytes: usize) -> usize {
        if self.entries.capacity() != bytes as u64 || self.entries.weight() > bytes as u64 {
            self.entries.set_capacity(bytes as u64);
        }
        self.entries.weight() as usize
    }

    /// Held to load or change what has this name, so that a crowd loads it once. Never hold two.
    pub(crate) async fn turn(&self, name: &str) -> MutexGuard<'_, ()> {
        self.turns[xxh3_64(name.as_bytes()) as usize % TURNS].lock().await
    }

    pub(crate) fn series(&self, name: &str) -> Option<LoadedSeries> {
        let (Entry::Series(loaded), _) = self.entries.get(&Key::Series(name.to_owned()))? else { return None };
        Some(loaded)
    }

    pub(crate) fn keep_series(&self, name: &str, loaded: LoadedSeries) {
        let bytes = loaded.series.heap_bytes();
        self.entries.insert(Key::Series(name.to_owned()), (Entry::Series(loaded), bytes));
    }

    pub(crate) fn forget_series(&self, name: &str) {
        self.entries.remove(&Key::Series(name.to_owned()));
    }

    /// A head, and when it was read.
    pub(crate) fn head(&self, family: Family, name: &str) -> Option<(Arc<ModelHead>, Tick)> {
        let (Entry::Head(head, tick), _) = self.entries.get(&Key::Head(family, name.to_owned()))? else { return None };
        Some((head, tick))
    }

    pub(crate) fn keep_head(&self, family: Family, name: &str, head: Arc<ModelHead>, tick: Tick) {
        self.entries.insert(Key::Head(family, name.to_owned()), (Entry::Head(head, tick), 0));
    }

    /// The given version of the model with this id, or a later one.
    pub(crate) fn fitted(&self, family: Family, name: &str, (id, version): (i64, i64)) -> Option<(Fitted, i64)> {
        match self.entries.get(&Key::Fitted(family, name.to_owned()))? {
            (Entry::Fitted(fitted, kept), _) if kept.0 == id && kept.1 >= version => Some((fitted, kept.1)),
            _ => None,
        }
    }

    pub(crate) fn keep_fitted(&self, name: &str, id_and_version: (i64, i64), fitted: Fitted) {
        let (family, bytes) = match &fitted {
            Fitted::Model(model) => (Family::Model, model.heap_bytes()),
            Fitted::Network(network) => (Family::Network, network.heap_bytes()),
        };
        self.entries.insert(Key::Fitted(family, name.to_owned()), (Entry::Fitted(fitted, id_and_version), bytes));
    }

    pub(crate) fn watch(&self, model: &str) -> Option<LoadedWatch> {
        let (Entry::Watch(loaded), _) = self.entries.get(&Key::Watch(model.to_owned()))? else { return None };
        Some(loaded)
    }

    pub(crate) fn keep_watch(&self, model: &str, loaded: LoadedWatch) {
        let bytes = loaded.watch.heap_bytes();
        self.entries.insert(Key::Watch(model.to_owned()), (Entry::Watch(loaded), bytes));
    }

    pub(crate) fn forget_model(&self, family: Family, name: &str) {
        if family == Family::Model {
            self.entries.remove(&Key::Watch(name.to_owned()));
        }
        self.entries.remove(&Key::Head(family, name.to_owned()));
        self.entries.remove(&Key::Fitted(family, name.to_owned()));
    }

    /// Entries and bytes.
    pub(crate) fn size(&self) -> (usize, u64) {
        (self.entries.len(), self.entries.weight())
    }
}
