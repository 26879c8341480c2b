//! Running a request's work: with its memory held, in the lane for its cost, and only while its client waits.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::cost;
use super::memory::{Held, Holder, Memory, SLIGHT_BYTES, busy};
use crate::error::{Error, Kind, Result};
use crate::limits::{Limits, Need};
use crate::progress::Progress;
use crate::service::instance::Service;
use crate::store::Blob;

/// Under the minute for which proxies wait.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

impl Service {
    /// Takes `bytes` more of the budget for this request, in its turn. What could never fit is refused at once.
    pub(crate) async fn hold(&self, bytes: usize) -> Result<Held> {
        self.limits.check_memory(Memory::own_bytes().saturating_add(bytes))?;
        tokio::select! {
            biased;
            held = self.memory.hold(bytes, Holder::Request) => held,
            () = async { tokio::time::sleep(LONGEST_WAIT).await } => Err(busy()),
            () = self.stopped() => Err(busy()),
        }
    }

    /// Whether any work waits for memory.
    pub(crate) fn lacks_memory(&self) -> bool {
        self.memory.usage().1 > 0
    }

    pub(in crate::service) async fn hold_for(&self, need: Need) -> Result<Held> {
        self.hold(need.peak_bytes(self.lanes.threads)).await
    }

    /// Runs `work` without holding up other requests. Its progress is canceled if the future is dropped, as it is when
    /// a client leaves.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        need: Need,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        Ok(self.compute_holding(need, self.hold_for(need).await?, work).await?.0)
    }

    /// [`Self::compute`], for work whose result is part of the reply, and so stays in the budget until that is sent.
    pub(crate) async fn compute_reply<T: Send + 'static>(
        &self,
        need: Need,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (result, held) = self.compute_holding(need, self.hold_for(need).await?, work).await?;
        held.until_replied();
        Ok(result)
    }

    /// The memory goes with the work, which may outlast its client by a moment. What the result takes comes back.
    pub(in crate::service) async fn compute_holding<T: Send + 'static>(
        &self,
        need: Need,
        held: Held,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Result<(T, Held)> {
        let (result, mut held) = self.lanes.run_request(need.seconds, |progress| Ok((work(progress)?, held))).await?;
        held.shrink_to(need.bytes);
        Ok((result, held))
    }

    /// For work that learns its size as it goes, as reading a file does. It is given limits that allow what is held
    /// for it, and starts again with more if it asks for more.
    pub(crate) async fn compute_growing<T: Send + 'static>(
        &self,
        guess: Need,
        work: impl FnOnce(&Limits, &Progress) -> Result<T> + Clone + Send + 'static,
    ) -> Result<(T, Held)> {
        let most = self.limits.max_memory_bytes.saturating_sub(Memory::own_bytes());
        let mut need = Need { bytes: guess.bytes.max(SLIGHT_BYTES).min(most), ..guess };
        loop {
            let (limits, work) = (Limits { max_memory_bytes: need.bytes, ..self.limits }, work.clone());
            let held = self.hold(need.bytes).await?;
            match self.compute_holding(need, held, move |progress| work(&limits, progress)).await {
                Err(Error { kind: Kind::NeedsMemory(asked), .. }) if asked > need.bytes => {
                    self.limits.check_memory(Memory::own_bytes().saturating_add(asked))?;
                    need.bytes = asked.max(2 * need.bytes).min(most);
                    need.seconds = need.seconds.max(cost::pass_over(need.bytes).seconds);
                }
                outcome => return outcome,
            }
        }
    }

    /// Stored values, with the memory to decode them.
    pub(in crate::service) async fn fetch_blobs(
        &self,
        owner: i64,
        revisions: RangeInclusive<i64>,
    ) -> Result<(Vec<Blob>, Need, Held)> {
        let need = cost::decoding(self.store.blob_bytes(owner, &revisions).await?);
        let held = self.hold_for(need).await?;
        Ok((self.store.blobs(owner, revisions).await?, need, held))
    }
}
