//! Connections and transactions, alike on both engines.

mod changes;
mod connect;
mod errors;
mod file;
mod handle;

pub(crate) use changes::Tick;
pub(crate) use handle::{Store, Transaction};
pub(super) use handle::{discard_if_lost, new_id, patiently};
