//! The jobs that this process is running.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, broadcast};

use crate::progress::Progress;
use crate::service::compute::lanes::LANES;
use crate::store::Claim;

/// The trainings that this process is running.
pub(crate) struct Trainings {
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
    pub(crate) fn wake(&self, lane: usize) {
        self.wakers.get(lane).map(Notify::notify_one);
    }

    pub(crate) fn count(&self) -> usize {
        self.running.lock().len()
    }

    pub(super) fn live(&self, token: i64) -> Option<Live> {
        let running = self.running.lock();
        running.iter().find(|(claim, _)| claim.token == token).map(|(_, progress)| Live::from(&**progress))
    }

    /// Stops the jobs of a model that was deleted.
    pub(crate) fn abandon(&self, id: i64) {
        self.stop_where(id, |_| true);
    }

    /// Stops a run whose claim the store has voided, without waiting for its heartbeat to find that out.
    pub(crate) fn abandon_run(&self, id: i64, token: Option<i64>) {
        self.stop_where(id, |claim| Some(claim.token) == token);
    }

    fn stop_where(&self, id: i64, is_void: impl Fn(&Claim) -> bool) {
        let running = self.running.lock();
        let void = running.iter().filter(|(claim, _)| claim.subject == id && is_void(claim));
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
