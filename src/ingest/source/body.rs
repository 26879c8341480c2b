//! What comes in, and what it may hold.

use std::io::Read;

use bytes::Bytes;

use crate::error::Result;
use crate::ingest::messages::{malformed, too_large};
use crate::ingest::table::TextTable;
use crate::limits::Limits;

/// A request's body or a file: inflated, and out of any multipart form.
#[derive(Debug, Clone, Default)]
pub(crate) struct Body {
    /// Empty if there is none.
    pub bytes: Bytes,
}

pub(crate) enum BodyContent {
    /// A JSON list of numbers. NaN is null.
    Values(Vec<f64>),
    Table(Box<TextTable>),
    /// An empty body, or only options.
    Nothing,
}

/// What the body is for, which decides what its JSON fields mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Series,
    Patch,
    Future,
    Table,
}

/// Inflates gzip, within the limit, and leaves anything else as it is.
pub(crate) fn inflate(bytes: Bytes, limits: &Limits) -> Result<Bytes> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let broken = |error| malformed(format!("the gzip stream cannot be read: {error}"));
    let refusal = || too_large("the body has too many bytes once inflated", limits.max_body_bytes, "max-body-bytes");
    let stream = || flate2::bufread::MultiGzDecoder::new(&bytes[..]).take(limits.max_body_bytes as u64 + 1);
    let mut inflated = Vec::new();
    // Ordinary text shrinks less than this. What shrinks more is measured before memory is spent on it.
    let ordinary = bytes.len().saturating_mul(16).min(limits.max_memory_bytes / 2);
    let mut first = stream();
    first.by_ref().take(ordinary as u64).read_to_end(&mut inflated).map_err(broken)?;
    let rest = std::io::copy(&mut first, &mut std::io::sink()).map_err(broken)? as usize;
    let size = inflated.len() + rest;
    if size > limits.max_body_bytes {
        return Err(refusal());
    }
    if rest > 0 {
        limits.check_memory(size)?;
        inflated = Vec::with_capacity(size);
        stream().read_to_end(&mut inflated).map_err(broken)?;
    }
    Ok(inflated.into())
}
