//! A network that reads sequences of tokens through gated linear recurrences, and answers questions about them.
//!
//! Its products are large and its weights fixed at serving, so its batches are plain row-major slices.

mod layer;
mod muon;
mod net;
#[cfg(test)]
mod tests;

pub(crate) use muon::Muon;
pub(crate) use net::{SequenceBatch, SequenceNet, SequenceShape, SequenceTrace};
