//! The one error type, and warnings.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault it is, which decides the HTTP status and the exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The bytes are not what they claim to be.
    Malformed,
    /// Readable, but wrong or ambiguous.
    Invalid,
    NotFound,
    Conflict,
    /// A conditional request found another state than it named.
    PreconditionFailed,
    TooLarge,
    Busy,
    Unavailable,
    Canceled,
    /// Our fault. The detail goes to the log and not to the client.
    Internal,
}

/// One way to settle an ambiguity: set `option` to one of `values`.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Choice {
    pub option: String,
    pub values: Vec<String>,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub kind: Kind,
    /// Stable, for programs.
    pub code: &'static str,
    /// Names the field, row, column or limit, and says what to do.
    pub detail: String,
    pub choices: Vec<Choice>,
}

impl Error {
    pub fn new(kind: Kind, code: &'static str, detail: impl Into<String>) -> Self {
        Self { kind, code, detail: detail.into(), choices: Vec::new() }
    }

    pub fn invalid(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(Kind::Invalid, code, detail)
    }

    pub fn conflict(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(Kind::Conflict, code, detail)
    }

    pub fn internal(detail: impl ToString) -> Self {
        Self::new(Kind::Internal, "internal", detail.to_string())
    }

    pub fn canceled() -> Self {
        Self::new(Kind::Canceled, "canceled", "the training was canceled")
    }

    /// Offers the values of an option that would settle this error.
    pub fn with_choice(mut self, option: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        self.choices.push(Choice { option: option.to_owned(), values });
        self
    }
}

/// Something the user should know about an answer that was still given.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    #[schema(value_type = String)]
    pub code: Cow<'static, str>,
    pub message: String,
}

impl Warning {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }
}
