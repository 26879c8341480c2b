//! Feed-forward networks and their trainers. Nothing here knows of time.
//!
//! Batches are feature-major, `[feature, row]`, so that SIMD lanes run across rows. [`Recipe`] is the
//! way in for a request's options; [`Lm`] and [`Adam`] can also be driven directly.

mod adam;
mod descent;
mod ensemble;
mod evolution;
mod genetic;
mod gradient_check;
mod grid;
mod kernels;
mod lm;
mod normal_equations;
mod pass;
mod pilot;
mod products;
mod recipe;
mod report;
mod samples;
mod search;
mod shape;
#[cfg(test)]
mod tests;
mod trainer;
mod trainer_options;
mod watch;
mod weights;

pub use adam::Adam;
pub use ensemble::{Ensemble, Predictor};
pub use genetic::{Genetic, Schedule};
pub use gradient_check::{GradientCheck, check_gradient};
pub use lm::{Decay, Lm, LmSettings};
pub use pass::Workspace;
pub use recipe::{Fitted, Recipe};
pub use report::Report;
pub use samples::Samples;
pub use search::Candidate;
pub use shape::{Activation, Layer, Shape};
pub use trainer::{Algorithm, Trainer};
pub use watch::{Outcome, Stop};
pub use weights::{LayerWeights, Network, NetworkWeights};
