//! The one budget of memory. Work holds a part of it, and the registry has whatever work leaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::error::{Error, Kind, Result};
use crate::service::registry::Registry;

/// This much may overdraw the budget a little, so that small requests do not wait behind large ones.
pub(crate) const SLIGHT_BYTES: usize = 1 << 20;
/// Nothing announces that a series is no longer in use, so those who wait also look this often.
const LOOK_AGAIN: Duration = Duration::from_millis(100);

tokio::task_local! {
    static ACCOUNT: Account;
}

/// What one request or training holds.
#[derive(Clone, Default)]
pub(crate) struct Account {
    bytes: Arc<AtomicUsize>,
    for_reply: Arc<Mutex<Vec<Held>>>,
}

impl Account {
    /// Runs a request or a training, and gives what it still holds for its reply.
    pub(crate) async fn open<T>(work: impl Future<Output = T>) -> (T, Vec<Held>) {
        let account = Self::default();
        let outcome = ACCOUNT.scope(account.clone(), work).await;
        (outcome, std::mem::take(&mut account.for_reply.lock()))
    }

    fn current() -> Self {
        ACCOUNT.try_with(Self::clone).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holder {
    Request,
    /// These can last for hours, so together they leave a part of the budget to requests.
    Training,
}

pub(crate) struct Memory {
    /// For work and the registry.
    room: usize,
    for_trainings: usize,
    registry: Arc<Registry>,
    ledger: Mutex<MemoryLedger>,
    freed: Notify,
}

#[derive(Default)]
struct MemoryLedger {
    held: usize,
    by_trainings: usize,
    /// By those who wait for more.
    by_waiters: usize,
    waiters: usize,
}

/// Returns to the budget when dropped.
pub(crate) struct Held {
    memory: Arc<Memory>,
    account: Arc<AtomicUsize>,
    holder: Holder,
    bytes: usize,
}

impl Memory {
    pub(crate) fn new(room: usize, for_trainings: usize, registry: Arc<Registry>) -> Arc<Self> {
        registry.resize(room);
        Arc::new(Self { room, for_trainings, registry, ledger: Mutex::default(), freed: Notify::new() })
    }

    /// What work holds, and how many wait.
    pub(crate) fn usage(&self) -> (usize, usize) {
        let ledger = self.ledger.lock();
        (ledger.held, ledger.waiters)
    }

    /// What the current request or training holds.
    pub(crate) fn own_bytes() -> usize {
        ACCOUNT.try_with(|account| account.bytes.load(Relaxed)).unwrap_or(0)
    }

    /// Waits until `bytes` are free. Whoever fits goes first.
    ///
    /// A request that could not go on even once all but the waiters had ended is refused. So the latest waiter can
    /// always go on, and then the one before it, and none waits for another in a circle.
    pub(crate) async fn hold(self: &Arc<Self>, bytes: usize, holder: Holder) -> Result<Held> {
        let account = Account::current().bytes;
        let (own, mut waiter) = (account.load(Relaxed), None);
        loop {
            let freed = self.freed.notified();
            {
                let mut ledger = self.ledger.lock();
                let idle = ledger.by_waiters + if waiter.is_none() { own } else { 0 };
                if self.make_room(&ledger, bytes, holder, idle) {
                    ledger.held += bytes;
                    ledger.by_trainings += if holder == Holder::Training { bytes } else { 0 };
                    account.fetch_add(bytes, Relaxed);
                    return Ok(Held { memory: self.clone(), account, holder, bytes });
                }
                if waiter.is_none() {
                    if own > 0 && idle + bytes > self.room {
                        return Err(busy());
                    }
                    (ledger.by_waiters, ledger.waiters) = (idle, ledger.waiters + 1);
                    waiter = Some(MemoryWaiter { memory: self, own });
                }
            }
            drop(timeout(LOOK_AGAIN, freed).await);
        }
    }

    /// `idle` is the part of what is held that will not come back by itself.
    fn make_room(&self, ledger: &MemoryLedger, bytes: usize, holder: Holder, idle: usize) -> bool {
        let held = ledger.held + bytes;
        if bytes <= SLIGHT_BYTES {
            return bytes == 0 || held <= self.room + self.room / 8;
        }
        if held > self.room || holder == Holder::Training && ledger.by_trainings + bytes > self.for_trainings {
            return false;
        }
        // What the registry keeps beyond its size is in use, and with nothing at work only waiters can be using it.
        let fits = self.adapt_to(held) <= self.room - held || ledger.held <= idle;
        if !fits {
            self.adapt_to(ledger.held);
        }
        fits
    }

    /// Leaves the registry what work does not hold, and gives the bytes that it keeps.
    fn adapt_to(&self, held: usize) -> usize {
        // The allocator keeps freed pages for a second, which saves time, but beside large work can double the memory.
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, if held > self.room / 8 { 0 } else { 1000 });
        self.registry.resize(self.room.saturating_sub(held))
    }
}

pub(super) fn busy() -> Error {
    Error::new(Kind::Busy, "memory_busy", "other work fills the server's memory (--memory-bytes); try again shortly")
}

struct MemoryWaiter<'a> {
    memory: &'a Memory,
    own: usize,
}

impl Drop for MemoryWaiter<'_> {
    fn drop(&mut self) {
        let mut ledger = self.memory.ledger.lock();
        (ledger.by_waiters, ledger.waiters) = (ledger.by_waiters - self.own, ledger.waiters - 1);
    }
}

impl Held {
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Gives back all but `bytes`.
    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        let (freed, memory) = (self.bytes.saturating_sub(bytes), &self.memory);
        if freed == 0 {
            return;
        }
        let mut ledger = memory.ledger.lock();
        ledger.held -= freed;
        ledger.by_trainings -= if self.holder == Holder::Training { freed } else { 0 };
        if self.bytes > SLIGHT_BYTES || ledger.held == 0 {
            memory.adapt_to(ledger.held);
        }
        self.bytes -= freed;
        self.account.fetch_sub(freed, Relaxed);
        if ledger.waiters > 0 {
            memory.freed.notify_waiters();
        }
    }

    /// Takes over what the same request holds besides.
    pub(crate) fn merge(&mut self, mut other: Self) {
        self.bytes += std::mem::take(&mut other.bytes);
    }

    /// Keeps it until the client has taken the reply.
    pub(crate) fn until_replied(self) {
        Account::current().for_reply.lock().push(self);
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::{FutureExt, poll};

    use super::Holder::{Request, Training};
    use super::*;
    use crate::series::{Calendar, Series};
    use crate::service::registry::LoadedSeries;
    use crate::store::Head;

    const MB: usize = 1 << 20;

    fn memory() -> Arc<Memory> {
        Memory::new(100 * MB, 75 * MB, Arc::new(Registry::new()))
    }

    #[tokio::test]
    async fn work_waits_for_room_but_slight_work_passes_and_trainings_leave_some() {
        let memory = memory();
        let mut training = memory.hold(70 * MB, Training).await.unwrap();
        assert!(memory.hold(10 * MB, Training).now_or_never().is_none());
        let _request = memory.hold(30 * MB, Request).await.unwrap();
        assert!(memory.hold(MB, Request).now_or_never().is_some());
        let mut waiting = pin!(memory.hold(20 * MB, Request));
        assert!(poll!(&mut waiting).is_pending());
        assert_eq!(memory.usage(), (100 * MB, 1));
        training.shrink_to(50 * MB);
        assert!(poll!(&mut waiting).is_ready());
    }

    #[tokio::test]
    async fn of_two_that_would_wait_for_each_other_the_later_is_refused() {
        let memory = memory();
        let grow = || {
            Account::open(async {
                let _first = memory.hold(40 * MB, Request).await?;
                tokio::task::yield_now().await;
                memory.hold(30 * MB, Request).await.map(drop)
            })
        };
        let ((first, _), (second, _)) = tokio::join!(biased; grow(), grow());
        assert!(first.is_ok() && second.unwrap_err().kind == Kind::Busy);
        assert_eq!(memory.usage(), (0, 0));
    }

    #[tokio::test]
    async fn the_registry_gives_way_to_work_but_for_what_is_in_use() {
        let memory = memory();
        let series = Arc::new(Series::from_values(Calendar::unstamped(), vec![1.0; 5 * MB]));
        let head = Head { id: 1, revision: 1 };
        memory.registry.keep_series("s", LoadedSeries { head, series: series.clone(), backlog: 0 });
        let _running = memory.hold(10 * MB, Request).await.unwrap();
        assert!(memory.hold(60 * MB, Request).now_or_never().is_none());
        drop(series);
        assert!(memory.registry.series("s").is_some());
        assert!(memory.hold(60 * MB, Request).now_or_never().is_some() && memory.registry.series("s").is_none());
    }
}
