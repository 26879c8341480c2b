//! Forecasts added up over keys and over periods, with bands that allow for the errors that do not cancel.

pub(crate) mod batches;
mod groups;
pub(crate) mod options;
mod peak;
pub(crate) mod periods;
pub(crate) mod pool;
pub(crate) mod residuals;
