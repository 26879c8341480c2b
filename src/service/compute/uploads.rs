//! A budget for the request bodies that are in memory at once.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::{Error, Kind, Result};

/// A permit stands for this many bytes.
const UNIT: usize = 1024;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub(crate) struct Uploads {
    free: Arc<Semaphore>,
    units: usize,
    /// How long a client may send or read nothing in the middle of a request.
    pub client_timeout: Duration,
}

/// Returns to the budget when dropped.
pub(crate) struct Reservation(OwnedSemaphorePermit);

impl Uploads {
    pub(crate) fn new(bytes: usize, client_timeout: Duration) -> Self {
        let units = bytes.div_ceil(UNIT).min(u32::MAX as usize);
        Self { free: Arc::new(Semaphore::new(units)), units, client_timeout }
    }

    pub(crate) fn held_bytes(&self) -> usize {
        (self.units - self.free.available_permits()) * UNIT
    }

    /// Waits its turn. Ask once, for the most that may be needed: two who each waited for more would deadlock.
    pub(crate) async fn reserve(&self, bytes: usize) -> Result<Reservation> {
        let units = bytes.div_ceil(UNIT).min(self.units) as u32;
        match tokio::time::timeout(LONGEST_WAIT, self.free.clone().acquire_many_owned(units)).await {
            Ok(Ok(permit)) => Ok(Reservation(permit)),
            _ => {
                let detail = "other uploads fill the server's budget for them (--upload-bytes); try again shortly";
                Err(Error::new(Kind::Busy, "too_many_uploads", detail))
            }
        }
    }
}

impl Reservation {
    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        drop(self.0.split(self.0.num_permits().saturating_sub(bytes.div_ceil(UNIT))));
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn an_upload_waits_until_the_others_leave_room() {
        let uploads = Uploads::new(10 * UNIT, Duration::ZERO);
        let mut larger_than_the_budget = uploads.reserve(99 * UNIT).await.unwrap();
        assert!(uploads.reserve(UNIT).now_or_never().is_none());
        larger_than_the_budget.shrink_to(6 * UNIT);
        assert!(uploads.reserve(5 * UNIT).now_or_never().is_none());
        assert!(uploads.reserve(4 * UNIT).now_or_never().is_some());
    }
}
