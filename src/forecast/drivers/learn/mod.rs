//! Trains the drivers' network, and keeps of it only what holds on data that it was not fitted to.

mod design;
mod direct;
mod layers;
mod lesson;
mod pooled;
mod recurrence;
pub(crate) mod school;
mod slopes;
mod year;
