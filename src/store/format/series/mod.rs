//! Series and patches as they are stored, in each version.

mod storable;
#[cfg(test)]
mod tests;
mod v1;
mod v2;
