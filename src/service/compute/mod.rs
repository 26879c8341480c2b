//! Where work runs, what it is expected to cost, and the memory that it may hold.

pub(crate) mod cost;
pub(super) mod lanes;
pub(crate) mod memory;
mod run;
