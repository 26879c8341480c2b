//! The names under which forecasts are labelled.

pub(crate) const AUTOMATIC: &str = "automatic";
pub(crate) const NETWORK: &str = "network";
pub(crate) const PRIOR: &str = "prior";
pub(crate) const PEERS: &str = "peers";
pub(crate) const SUM: &str = "sum";
pub(crate) const CONSTANT: &str = "constant";
pub(crate) const LAST_VALUE: &str = "last_value";
