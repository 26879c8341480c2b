//! Models and networks by name: ordering their trainings, and finding the version that serves.

pub(super) mod incidents;
pub(super) mod orders;
pub(super) mod serving;
