//! From options to a checked plan, and from the plan to a model.

pub(crate) mod checked;
pub(crate) mod excluded;
pub(crate) mod execute;
pub(crate) mod horizon;
pub(crate) mod options;
pub(crate) mod settings;
pub(crate) mod workload;
