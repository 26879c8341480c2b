//! The jobs that this process is running.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, broadcast};

use crate::progress::Progress;
use crate::service::compute::LANES;
use crate::store::Claim;

/// The trainings that this process is running.
pub struct Trainings {
    pub(super) running: Mutex<HashMap<Claim, Arc<Progress>>>,
    pub(super) wakers: [Notify; LANES],
    /// The id of each model whose training ends here.
    pub endings: broadcast::Sender<i64>,
}

impl Default for Trainings {
    fn default() -> Self {
        Self { running: Mutex::default(), wakers: Default::default(), endings: broadcast::Sender::new(256) }
    }
}

impl Trainings {
    pub fn wake(&self, lane: usize) {
        self.wakers.get(lane).map(Notify::notify_one);
    }

    pub fn count(&self) -> usize {
        self.running.lock().len()
    }

    pub(super) fn live(&self, id: i64) -> Option<Live> {
        let running = self.running.lock();
        let latest = running.iter().filter(|(claim, _)| claim.id == id).max_by_key(|(claim, _)| claim.attempt);
        latest.map(|(_, progress)| Live::from(&**progress))
    }

    pub fn abandon(&self, id: i64) {
        self.abandon_up_to(id, i64::MAX);
    }

    /// Stops attempts whose claims the store has voided, without waiting for their heartbeats to find that out.
    pub fn abandon_up_to(&self, id: i64, attempt: i64) {
        let running = self.running.lock();
        let void = running.iter().filter(|(claim, _)| claim.id == id && claim.attempt <= attempt);
        void.for_each(|(_, progress)| progress.cancel());
        drop(self.endings.send(id));
    }
}

/// A running training, as a heartbeat records it for other replicas.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Live {
    pub progress: f64,
    pub losses: Vec<f32>,
}

impl From<&Progress> for Live {
    fn from(progress: &Progress) -> Self {
        let losses = progress.losses().into_iter().filter(|loss| loss.is_finite()).collect();
        Self { progress: progress.fraction(), losses }
    }
}
