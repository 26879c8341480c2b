//! Covariates: their gaps, their encoding, and their effect on a series.

pub(crate) mod complete;
pub(crate) mod effects;
pub(crate) mod encoding;
