//! The vectorised arithmetic under the passes and the trainers.

pub(crate) mod kernels;
pub(crate) mod matrix;
pub(crate) mod products;
