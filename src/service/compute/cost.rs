//! What the service's own kinds of work take. Plans, models and views estimate theirs. Seconds only choose where work
//! runs, so a factor of two or three does no harm.

use crate::ingest::Body;
use crate::limits::Need;
use crate::series::Series;

/// To scan or copy this many bytes, whose memory is held already.
pub(crate) fn pass_over(bytes: usize) -> Need {
    Need::new(bytes as f64 * 2e-9, 0.0)
}

/// A stored value is held as bytes, in its stored form, and as itself.
pub(crate) fn decoding(bytes: usize) -> Need {
    Need::new(bytes as f64 * 2e-9, bytes as f64 * 2.5)
}

/// To make this many copies of a series, or of its stored form.
pub(crate) fn copying(series: &Series, copies: usize) -> Need {
    let bytes = if copies > 0 { series.heap_bytes() * copies } else { 0 };
    Need::new(bytes as f64 * 2e-9 + series.tracks.len() as f64 * 1e-7, bytes as f64)
}

/// A few kilobytes can inflate a thousandfold, and a large file seldom does.
pub(crate) fn inflating(bytes: usize) -> Need {
    let bytes = bytes as f64;
    Need::new((bytes * 2e-6).min(0.05).max(bytes * 2e-7), bytes * 32.0)
}

/// To parse a body, with room for rows of four bytes, so that few files are read twice. In a packed one each byte is
/// several cells' worth.
pub(crate) fn reading(body: &Body) -> Need {
    let bytes = body.bytes.len();
    if body.is_packed() { inflating(bytes) } else { Need::new(bytes as f64 * 10e-9, bytes as f64 * 16.0) }
}

/// To write this many bytes of weights as JSON.
pub(crate) fn writing(bytes: usize) -> Need {
    Need::new(bytes as f64 * 10e-9, bytes as f64 * 8.0)
}

/// To write about this many bytes of JSON, into a buffer that doubles as it grows.
pub(crate) fn listing(bytes: usize) -> Need {
    Need::new(bytes as f64 * 4e-9, bytes as f64 * 2.0)
}

/// To make this many bytes of a reply that is streamed or compressed.
pub(crate) fn streaming(bytes: usize) -> Need {
    Need::new(bytes as f64 * 4e-8, 0.0)
}

/// The regex library allows each pattern 10 MB, and a cache besides.
pub(crate) fn compiling(patterns: usize) -> Need {
    Need::new(patterns as f64 * 0.005, patterns as f64 * 16e6)
}

/// To match the Prometheus series of this many keys against selectors.
pub(crate) fn matching(keys: usize, selectors: usize) -> Need {
    Need::new(keys as f64 * (1e-6 + selectors as f64 * 5e-7), keys as f64 * 200.0)
}

/// To gather the labels of Prometheus series, and some samples of each.
pub(crate) fn sampling(lines: usize, samples_each: usize) -> Need {
    let (lines, samples) = (lines as f64, samples_each as f64);
    Need::new(lines * (1e-6 + samples * 3e-8), lines * (800.0 + 16.0 * samples))
}
