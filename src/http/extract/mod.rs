//! The parts of a request that handlers ask for.

mod conditional;
mod etag;
mod parts;
mod upload;

pub(super) use conditional::Conditional;
pub(super) use etag::{Conditions, ETag, tagged};
pub(super) use parts::{Input, Name, Params, Retry};
pub(super) use upload::{BodyRead, Upload};
