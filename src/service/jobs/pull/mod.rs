//! Series that are a PromQL query, and keep themselves current.
//!
//! Each run of a series' job asks for one page of steps, so history, an outage and the latest step take the same path,
//! and a long backfill keeps no other series waiting.

mod change;
mod order;
pub(in crate::service) mod source;
pub(in crate::service) mod state;
mod worker;

pub(crate) use order::PullOptions;
