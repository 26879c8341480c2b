//! Which names this process has written lately, so that the sole owner of a database need not ask it.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use xxhash_rust::xxh3::xxh3_64;

/// Names that share a slot only cost each other a query.
const SLOTS: usize = 4096;

/// A count of commits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tick(u64);

pub(crate) struct Changes {
    commits: AtomicU64,
    latest: Vec<AtomicU64>,
}

impl Changes {
    pub(crate) fn new() -> Self {
        Self { commits: AtomicU64::new(0), latest: (0..SLOTS).map(|_| AtomicU64::new(0)).collect() }
    }

    pub(crate) fn tick(&self) -> Tick {
        Tick(self.commits.load(SeqCst))
    }

    /// Called after a commit and before its reply, so a read that began at a later tick saw that commit.
    pub(crate) fn record(&self, name: &str) {
        self.slot(name).fetch_max(self.commits.fetch_add(1, SeqCst) + 1, SeqCst);
    }

    pub(crate) fn is_unchanged(&self, name: &str, tick: Tick) -> bool {
        self.slot(name).load(SeqCst) <= tick.0
    }

    fn slot(&self, name: &str) -> &AtomicU64 {
        &self.latest[xxh3_64(name.as_bytes()) as usize % SLOTS]
    }
}
