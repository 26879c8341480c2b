//! Errors that several parts of the service give, and what a client is told of them.

use crate::error::{Error, Kind, Result};

pub(super) fn not_found(what: &str, name: &str) -> Error {
    Error::new(Kind::NotFound, "not_found", format!("there is no {what} named `{name}`"))
}

pub(super) fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

/// What a client may be told. The cause of an internal error goes to the log instead.
pub(crate) fn public_detail(error: &Error) -> &str {
    if error.kind != Kind::Internal {
        return &error.detail;
    }
    tracing::error!(cause = error.detail, "internal error");
    "something went wrong in the server; its log says what"
}
