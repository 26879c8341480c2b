//! A network's shape and weights, and the passes through it.

pub(crate) mod ensemble;
pub(crate) mod gradient_check;
pub(crate) mod pass;
pub(crate) mod samples;
pub(crate) mod scaling;
pub(crate) mod shape;
pub(crate) mod weights;
