//! Where a series left its forecast (`anomalies`), and where it was in trouble (all the rest).
//!
//! Incidents follow from the points and the model's options alone, a point at a time, so neither a training nor the
//! way that points were batched can move one. A `detector` holds each point against a `reference`, and asks `normal`
//! how unusual the difference is. A `watch` keeps a detector for each key up to date.

pub(crate) mod anomalies;
pub(crate) mod detector;
pub(crate) mod expected;
pub(crate) mod left_out;
pub(crate) mod normal;
pub(crate) mod options;
pub(crate) mod reference;
pub(crate) mod rule;
#[cfg(test)]
mod tests;
pub(crate) mod watch;
