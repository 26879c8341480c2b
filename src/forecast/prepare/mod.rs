//! From a key's stored values to what networks read: laid out by the local clock, scaled, and less its seasons.

pub(crate) mod ending;
pub(crate) mod habits;
pub(crate) mod history;
pub(crate) mod mended;
pub(crate) mod outliers;
pub(crate) mod periods;
pub(crate) mod plain;
pub(crate) mod prepared;
pub(crate) mod profile;
pub(crate) mod scaling;
pub(crate) mod stats;
