//! Where a series left its forecast.

pub(crate) mod anomalies;
