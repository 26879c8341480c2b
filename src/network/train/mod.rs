//! The training algorithms, each for one network.

pub(crate) mod adam;
pub(crate) mod descent;
pub(crate) mod dispatch;
pub(crate) mod evolution;
pub(crate) mod genetic;
pub(crate) mod gradient;
pub(crate) mod least_squares;
pub(crate) mod lm;
pub(crate) mod normal_equations;
pub(crate) mod stopping;
pub(crate) mod trainer;
