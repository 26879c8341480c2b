//! How the prior is made: from generated series and, if there are any, real ones.

mod corpus;
mod distort;
mod example;
mod kinds;
mod random;
mod synthetic;
mod train;

pub(crate) use corpus::Corpus;
pub(crate) use train::{Pretrainer, Pretraining};
