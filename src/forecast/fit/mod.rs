//! Trains whichever model a plan names on every key, and forecasts with the result.

pub(crate) mod forecaster;
pub(crate) mod learned;
pub(crate) mod predict;
pub(crate) mod query;
pub(crate) mod train;
