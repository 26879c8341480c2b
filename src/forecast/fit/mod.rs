//! Trains whichever model a plan names on every key, and forecasts with the result.

pub(crate) mod forecaster;
pub(crate) mod learned;
mod peers;
pub(crate) mod predict;
pub(crate) mod prediction;
pub(crate) mod query;
mod stock_out;
pub(crate) mod train;
