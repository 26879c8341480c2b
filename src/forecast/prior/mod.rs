//! The pretrained network. It reads a lag window and the step asked for, and gives that step's quantiles
//! directly; it is the one part of a model that is not recursive.

mod demand;
mod embedded;
mod experts;
mod head;
mod inputs;
mod predict;
mod pretrain;
mod synthetic;
mod tails;

#[cfg(test)]
pub(crate) use embedded::FILE;
pub(crate) use embedded::Pretraining;
pub(crate) use embedded::hidden;
pub(crate) use inputs::RECENT_LAGS;
pub(crate) use predict::{PriorStep, forecast};
pub(crate) use pretrain::pretrain;
