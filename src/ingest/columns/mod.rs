//! Reading a whole column: its numbers, its keys or its categories.

pub(crate) mod covariates;
pub(crate) mod keys;
pub(crate) mod numbers;
pub(crate) mod placeholders;
