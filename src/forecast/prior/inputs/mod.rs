//! What the prior reads.

mod patches;
mod squash;
mod statistics;
mod window;

pub(crate) use statistics::RECENT_LAGS;
pub(crate) use window::reach;
pub(super) use window::{PriorWindow, shape};
