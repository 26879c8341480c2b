//! Where work runs, what it is expected to cost, and the memory that it may hold.

pub(crate) mod cost;
mod lanes;
mod uploads;

pub(super) use lanes::{LANES, Lanes, compute_urgently, lane_of};
pub(crate) use uploads::{Reservation, Uploads};
