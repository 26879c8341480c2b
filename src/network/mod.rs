//! Feed-forward networks and their trainers. Nothing here knows of time.
//!
//! Batches are feature-major, `[feature, row]`, so that SIMD lanes run across rows. [`Recipe`] is the
//! way in for a request's options; [`Lm`] can also be driven directly.

mod dense;
pub(crate) mod model;
pub(crate) mod recipe;
pub(crate) mod sequence;
mod simd;
pub(crate) mod sparse;
#[cfg(test)]
mod tests;
pub(crate) mod train;

pub use model::ensemble::Ensemble;
pub(crate) use model::ensemble::Predictor;
pub use model::gradient_check::GradientCheck;
pub(crate) use model::gradient_check::check_gradient;
pub use model::pass::Workspace;
pub use model::samples::Samples;
pub use model::scaling::ColumnScaling;
pub(crate) use model::scaling::extent;
pub use model::shape::{Activation, NetworkShape};
pub use model::weights::{LayerWeights, Network, NetworkWeights};
pub use recipe::checked::{Recipe, TrainedEnsemble};
pub use recipe::options::{Backprop, HiddenLayers, Loss, NetworkOptions, TrainerOptions};
pub use recipe::report::TrainingReport;
pub use recipe::search::SearchCandidate;
pub(crate) use simd::kernels::{exp_in_place, vectors};
pub use train::lm::{Decay, Lm, LmSettings};
pub use train::stopping::{StopReason, TrainingOutcome};
pub use train::trainer::{Algorithm, Genetic, GeneticSchedule, Trainer};
