//! What every request passes.

mod access;
pub(super) mod compression;
mod delivery;
pub(super) mod request_log;

pub(crate) use access::{Access, Right};
