//! Errors that every stage gives, and users' text inside them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, Kind, Result};
use crate::limits::Limits;

pub(crate) fn malformed(detail: impl Into<String>) -> Error {
    Error::new(Kind::Malformed, "malformed_body", detail)
}

pub(crate) fn too_large(what: &str, limit: usize, flag: &str) -> Error {
    Error::new(Kind::TooLarge, "too_large", format!("{what}: the limit is {limit} (--{flag})"))
}

pub(crate) fn too_large_inflated(what: &str, limits: &Limits) -> Error {
    too_large(&format!("{what} has too many bytes once inflated"), limits.max_body_bytes, "max-body-bytes")
}

pub(crate) fn too_many_cells(limits: &Limits) -> Error {
    too_large("the table has too many cells", limits.max_points, "max-points")
}

/// Libraries panic on some damaged files, which is the file's fault.
pub(crate) fn contained<T>(damaged: fn(&'static str) -> Error, read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged("its parts do not agree")))
}

/// A user's text, short enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN_CHARS: usize = 60;
    let shown: String = text.chars().take(SHOWN_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(SHOWN_CHARS).is_some() { "…" } else { "" })
}

pub(crate) fn listed(texts: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 16;
    let shown: Vec<String> = texts.iter().take(SHOWN).map(|text| quoted(text.as_ref())).collect();
    shown.join(", ") + if texts.len() > SHOWN { " and more" } else { "" }
}
