//! Stored values as bytes: the types that each release wrote, and their conversions to and from today's.

#[allow(dead_code)]
mod calendar;
mod envelope;
mod models;
mod series;

pub use envelope::{Encoded, Unreadable};
