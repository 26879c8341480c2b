//! The parts of a request that handlers ask for.

mod conditional;
mod etag;
mod parts;
mod upload;

pub(super) use conditional::Conditional;
pub(super) use etag::ETag;
pub(super) use parts::{Input, Name, Params, Retry};
pub(super) use upload::{BodyRead, Upload};
