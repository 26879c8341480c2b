//! Work that outlives a request: it waits in the store's queue, and a worker holds it under a lease.

pub(super) mod pull;
pub(super) mod running;
mod state;
mod worker;

pub(crate) use pull::PullOptions;
pub(crate) use state::ModelState;
