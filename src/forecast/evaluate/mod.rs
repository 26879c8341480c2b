//! Forecasts of a series' own past, and their errors.

pub(crate) mod backtest;
pub(crate) mod baselines;
pub(crate) mod keys;
pub(crate) mod metrics;
pub(crate) mod origins;
pub(crate) mod replay;
pub(crate) mod scorecard;
pub(crate) mod surprise;
pub(crate) mod windows;
