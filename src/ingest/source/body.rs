//! What comes in, and what it may hold.

use std::io::{self, Read};

use bytes::Bytes;

use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::messages::{malformed, too_large_inflated};
use crate::ingest::table::TextTable;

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

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// 8 MB, as RFC 9659 has it for HTTP, which is all that levels up to 19 use.
const ZSTD_WINDOW_LOG: u32 = 23;
/// Between two of these, inflating asks whether it is still wanted.
const INFLATED_AT_ONCE: u64 = 4 << 20;

impl Body {
    /// Whether it is a container that compresses its parts: a workbook, an archive or Parquet.
    pub(crate) fn is_packed(&self) -> bool {
        self.bytes.starts_with(b"PK") || self.bytes.starts_with(b"PAR1")
    }

    /// Whether [`inflate`] would change these bytes.
    pub(crate) fn is_compressed(bytes: &[u8]) -> bool {
        bytes.starts_with(GZIP) || bytes.starts_with(ZSTD)
    }
}

/// Inflates gzip and zstd, within the limit, and leaves anything else as it is.
pub(crate) fn inflate<'a>(bytes: Bytes, limits: impl Into<Allowance<'a>>) -> Result<Bytes> {
    if !Body::is_compressed(&bytes) {
        return Ok(bytes);
    }
    inflate_with(bytes.len(), limits.into(), |read| {
        if bytes.starts_with(GZIP) {
            return read(&mut flate2::bufread::MultiGzDecoder::new(&bytes[..]));
        }
        let mut stream = zstd::Decoder::with_buffer(&bytes[..]).map_err(broken)?;
        stream.window_log_max(ZSTD_WINDOW_LOG).map_err(broken)?;
        read(&mut stream)
    })
}

/// `open` hands a new stream of the inflated bytes to its argument, once or twice.
pub(super) fn inflate_with(
    packed_bytes: usize,
    limits: Allowance,
    mut open: impl FnMut(&mut dyn FnMut(&mut dyn Read) -> Result<()>) -> Result<()>,
) -> Result<Bytes> {
    // Ordinary text shrinks less than this. What shrinks more is measured before memory is spent on it.
    let ordinary = packed_bytes.saturating_mul(16).min(limits.max_memory_bytes / 2).min(limits.max_body_bytes);
    let (mut inflated, mut size) = (Vec::new(), 0);
    open(&mut |stream| {
        size = copy(stream, &mut inflated, ordinary, limits)?;
        size += copy(stream, &mut io::sink(), (limits.max_body_bytes - size).saturating_add(1), limits)?;
        Ok(())
    })?;
    if size > limits.max_body_bytes {
        return Err(too_large_inflated("the body", &limits));
    }
    if size > inflated.len() {
        limits.check_memory(size)?;
        inflated = Vec::with_capacity(size);
        open(&mut |stream| copy(stream, &mut inflated, size, limits).map(drop))?;
    }
    Ok(inflated.into())
}

/// Copies up to `most` bytes, and says how many there were.
pub(super) fn copy(stream: &mut dyn Read, out: &mut impl io::Write, most: usize, limits: Allowance) -> Result<usize> {
    let mut stream = stream.take(most as u64);
    while io::copy(&mut stream.by_ref().take(INFLATED_AT_ONCE), out).map_err(broken)? > 0 {
        limits.check_wanted()?;
    }
    Ok(most - stream.limit() as usize)
}

fn broken(error: io::Error) -> Error {
    malformed(format!("the compressed body cannot be read: {error}"))
}
