//! Connections and transactions, alike on both engines.

mod changes;
mod connect;
mod errors;
mod file;
mod handle;
mod pool;
mod postgres;

pub(crate) use changes::Tick;
pub(super) use handle::new_id;
pub(crate) use handle::{Store, Transaction};
