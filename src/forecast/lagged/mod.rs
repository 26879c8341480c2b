//! Networks that read lags and feed their forecasts back, and the model of them that a user specifies.

pub(crate) mod calibration;
pub(crate) mod explicit;
pub(crate) mod recursion;
pub(crate) mod small_net;
