//! What a model answers with: rows, bands, totals, its summary and its weights.

pub(crate) mod answer;
pub(crate) mod bounds;
pub(crate) mod method;
pub(crate) mod notices;
pub(crate) mod paths;
pub(crate) mod quantiles;
pub(crate) mod queries;
pub(crate) mod rows;
pub(crate) mod summary;
pub(crate) mod sums;
pub(crate) mod threshold;
pub(crate) mod weights;
