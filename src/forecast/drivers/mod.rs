//! What moves a series from outside: covariates, dates and holidays, and the one network that turns them into a factor
//! on each key's level.

pub(crate) mod complete;
pub(crate) mod dates;
pub(crate) mod effects;
pub(crate) mod encoding;
pub(crate) mod explain;
pub(crate) mod hidden;
pub(crate) mod inputs;
pub(crate) mod learn;
pub(crate) mod link;
