//! Parquet and Arrow, whose columns come with types.

mod arrays;
mod frame;
pub(super) mod ipc;
mod pages;
pub(super) mod parquet;
