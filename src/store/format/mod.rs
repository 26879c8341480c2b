//! Stored values as bytes: the types that each release wrote, and their conversions to and from today's.

mod calendar;
mod envelope;
mod mirror;
mod models;
mod networks;
mod series;
mod tables;
mod watch;

pub(crate) use envelope::{Encoded, Unreadable};
pub(crate) use models::recover_options;
