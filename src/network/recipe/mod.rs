//! From options to a trained ensemble: the defaults, the searches and the report.

pub(crate) mod checked;
pub(crate) mod decay_probe;
pub(crate) mod options;
pub(crate) mod report;
pub(crate) mod search;
pub(crate) mod trainer_defaults;
