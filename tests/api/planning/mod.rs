//! A planner's month, and the files that it ends in.

mod files;
mod rows;
mod shop;
