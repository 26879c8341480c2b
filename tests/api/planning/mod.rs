//! A planner's month, and the files that it ends in.

mod files;
mod review;
mod rows;
mod shop;
mod sums;
