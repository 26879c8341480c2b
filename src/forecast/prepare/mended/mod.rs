//! The automatic model's preparation, which also mends what would mislead it: resets, past episodes and odd endings.
//! The prior is trained on series that have been through it.

mod episodes;
mod series;

pub(crate) use series::{prepare, seasons};
