//! Sizes past which a request is refused before the memory is spent.

use crate::error::{Error, Kind, Result};

/// Sizes past which a request is refused.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "server", derive(clap::Args))]
#[cfg_attr(feature = "server", command(next_help_heading = "Limits"))]
pub struct Limits {
    /// Bytes in a request body or workbook, once inflated
    #[cfg_attr(feature = "server", arg(long, env = "LAGCAST_MAX_BODY_BYTES", default_value_t = Self::DEFAULT.max_body_bytes))]
    pub max_body_bytes: usize,
    /// Points in one series, gaps included
    #[cfg_attr(feature = "server", arg(long, env = "LAGCAST_MAX_POINTS", default_value_t = Self::DEFAULT.max_points))]
    pub max_points: usize,
    /// Keys in one series
    #[cfg_attr(feature = "server", arg(long, env = "LAGCAST_MAX_KEYS", default_value_t = Self::DEFAULT.max_keys))]
    pub max_keys: usize,
    /// Steps in a forecast
    #[cfg_attr(feature = "server", arg(long, env = "LAGCAST_MAX_HORIZON", default_value_t = Self::DEFAULT.max_horizon))]
    pub max_horizon: usize,
    /// Rows in one reply
    #[cfg_attr(feature = "server", arg(long, env = "LAGCAST_MAX_REPLY_ROWS", default_value_t = Self::DEFAULT.max_reply_rows))]
    pub max_reply_rows: usize,
    /// Weights in one network
    #[cfg_attr(feature = "server", arg(long, env = "LAGCAST_MAX_WEIGHTS", default_value_t = Self::DEFAULT.max_weights))]
    pub max_weights: usize,
    /// Weights in one network trained by Levenberg–Marquardt, whose memory is their square
    #[cfg_attr(feature = "server", arg(long, env = "LAGCAST_MAX_LM_WEIGHTS", default_value_t = Self::DEFAULT.max_lm_weights))]
    pub max_lm_weights: usize,
    /// Trainings waiting in the queue
    #[cfg_attr(feature = "server", arg(long, env = "LAGCAST_MAX_QUEUED", default_value_t = Self::DEFAULT.max_queued))]
    pub max_queued: usize,
    /// Bytes of memory that reading one file may take. The server sets it from its budget
    #[cfg_attr(feature = "server", arg(skip = Self::DEFAULT.max_memory_bytes))]
    pub max_memory_bytes: usize,
}

impl Limits {
    /// What the server has unless its flags say otherwise.
    pub const DEFAULT: Self = Self {
        max_body_bytes: 256 << 20,
        max_points: 20_000_000,
        max_keys: 100_000,
        max_horizon: 10_000,
        max_reply_rows: 10_000_000,
        max_weights: 1_000_000,
        max_lm_weights: 4_000,
        max_queued: 10_000,
        max_memory_bytes: usize::MAX,
    };

    /// Call it with the most that will be held at once, before that is spent.
    #[inline]
    pub(crate) fn check_memory(&self, bytes: usize) -> Result<()> {
        if bytes <= self.max_memory_bytes { Ok(()) } else { Err(self.too_little_memory(bytes)) }
    }

    #[cold]
    fn too_little_memory(&self, bytes: usize) -> Error {
        let detail = format!(
            "this needs {} MB of memory or more, and one request or training may take {} MB, which is three quarters \
             of --memory-bytes; ask for less at a time, or raise that",
            bytes.div_ceil(1_000_000),
            self.max_memory_bytes / 1_000_000
        );
        Error::new(Kind::NeedsMemory(bytes), "over_memory_budget", detail)
    }
}

/// Roughly what a piece of work takes, known before it starts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Need {
    /// CPU seconds, to a factor of two or three.
    pub seconds: f64,
    /// The memory that it builds up, its result included.
    pub bytes: usize,
    /// The memory that each thread works in besides.
    pub thread_bytes: usize,
    /// How many threads it can keep busy.
    pub threads: usize,
}

impl Need {
    /// For work on one thread. Sizes are floats, so that a product of limits cannot overflow.
    pub(crate) fn new(seconds: f64, bytes: f64) -> Self {
        Self { seconds, bytes: bytes as usize, thread_bytes: 0, threads: 1 }
    }

    /// With `bytes` more for each of up to `threads`.
    pub(crate) fn on_threads(self, threads: usize, bytes: f64) -> Self {
        Self { thread_bytes: bytes as usize, threads, ..self }
    }

    /// This work and then `next`, while this one's result is still held.
    pub(crate) fn then(self, next: Self) -> Self {
        Self {
            seconds: self.seconds + next.seconds,
            bytes: self.bytes.saturating_add(next.bytes),
            thread_bytes: self.thread_bytes.max(next.thread_bytes),
            threads: self.threads.max(next.threads),
        }
    }

    /// The most memory that it holds at once, where there are `threads` to run it.
    pub fn peak_bytes(self, threads: usize) -> usize {
        self.bytes.saturating_add(self.thread_bytes.saturating_mul(self.threads.min(threads)))
    }
}
