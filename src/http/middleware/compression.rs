//! Gzip for replies.

use axum::extract::Request;
use axum::http::header::Entry;
use axum::http::{HeaderValue, header};
use tower_http::compression::predicate::SizeAbove;
use tower_http::compression::{CompressionLayer, CompressionLevel};

/// A reply that fits one packet arrives no sooner for being compressed.
const COMPRESS_ABOVE_BYTES: u64 = 1400;

pub(crate) fn layer() -> CompressionLayer<SizeAbove> {
    CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(SizeAbove::new(COMPRESS_ABOVE_BYTES))
}

/// Makes a plain reply the last resort of any client, as RFC 9110 allows. The layer would otherwise answer 406 to one
/// that accepts no coding of ours, and only after the handler had stored its change.
pub(crate) fn accept_plain(mut request: Request) -> Request {
    if let Entry::Occupied(mut codings) = request.headers_mut().entry(header::ACCEPT_ENCODING) {
        // In front, since the first mention of a coding counts.
        let given: Vec<_> = codings.insert_mult(HeaderValue::from_static("identity;q=0.001")).collect();
        given.into_iter().for_each(|coding| codings.append(coding));
    }
    request
}
