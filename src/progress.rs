//! How far a computation has come, and whether it is canceled.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::error::{Error, Result};

/// Fractions are summed as integers, so that threads can add to them without a lock.
const WHOLE: f64 = (1u64 << 48) as f64;

/// A running computation's state, which other threads can read and cancel.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    canceled: AtomicBool,
    losses: Mutex<Vec<f32>>,
}

impl Progress {
    /// From 0 to 1.
    pub fn fraction(&self) -> f64 {
        (self.done.load(Relaxed) as f64 / WHOLE).min(1.0)
    }

    /// Makes the work fail within milliseconds.
    pub fn cancel(&self) {
        self.canceled.store(true, Relaxed);
    }

    /// The loss curve so far, of the one network that reports it.
    pub fn losses(&self) -> Vec<f32> {
        self.losses.lock().clone()
    }

    /// All of the work, to be divided among its parts.
    pub fn whole(&self) -> Task<'_> {
        Task { progress: self, size: 1.0, reports_loss: true }
    }
}

/// A part of a computation's work.
#[derive(Debug, Clone, Copy)]
pub struct Task<'a> {
    progress: &'a Progress,
    size: f64,
    reports_loss: bool,
}

impl Task<'_> {
    /// A fraction of this task.
    pub fn part(self, fraction: f64) -> Self {
        Self { size: self.size * fraction, ..self }
    }

    /// One of `count` equal parts. Only the first reports its loss, so curves do not interleave.
    pub fn nth(self, index: usize, count: usize) -> Self {
        Self { reports_loss: self.reports_loss && index == 0, ..self.part(1.0 / count as f64) }
    }

    /// The same task, kept out of the live loss curve.
    pub fn quiet(self) -> Self {
        Self { reports_loss: false, ..self }
    }

    /// Marks a fraction of this task as done.
    pub fn advance(self, fraction: f64) {
        self.progress.done.fetch_add((self.size * fraction * WHOLE) as u64, Relaxed);
    }

    /// Fails once the work is canceled. Call it every few milliseconds.
    pub fn check(self) -> Result<()> {
        if self.progress.canceled.load(Relaxed) { Err(Error::canceled()) } else { Ok(()) }
    }

    /// Shows `curve` to those who poll.
    pub fn show_losses(self, curve: &[f32]) {
        if self.reports_loss {
            curve.clone_into(&mut self.progress.losses.lock());
        }
    }
}
