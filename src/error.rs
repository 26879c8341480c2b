//! The one error type, warnings, and the preview of a table that comes with either.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The outcome of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault it is, which decides the HTTP status and the exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The bytes are not what they claim to be.
    Malformed,
    /// Readable, but wrong or ambiguous.
    Invalid,
    /// There is nothing by that name.
    NotFound,
    /// It is in no state for this.
    Conflict,
    /// A conditional request found another state than it named.
    PreconditionFailed,
    /// Past a limit.
    TooLarge,
    /// It would take at least this many bytes of memory, which is more than it may.
    NeedsMemory(usize),
    /// There is no room for it now.
    Busy,
    /// The database is full or out of reach.
    Unavailable,
    /// Whoever asked for it no longer wants it.
    Canceled,
    /// Our fault. The detail goes to the log and not to the client.
    Internal,
}

/// One way to settle an ambiguity: set `option` to one of `values`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Choice {
    /// The option's name.
    pub option: String,
    /// Each would get past this error.
    pub values: Vec<String>,
}

/// What went wrong, in words for the user.
#[derive(Debug, Clone)]
pub struct Error {
    /// Whose fault it is.
    pub kind: Kind,
    /// Stable, for programs.
    pub code: &'static str,
    /// Names the field, row, column or limit, and says what to do.
    pub detail: String,
    /// Options that would settle an ambiguity.
    pub choices: Vec<Choice>,
    /// The table that was refused, if one was found.
    pub(crate) preview: Option<Arc<Preview>>,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.detail)
    }
}

impl std::error::Error for Error {}

impl Error {
    pub(crate) fn new(kind: Kind, code: &'static str, detail: impl Into<String>) -> Self {
        Self { kind, code, detail: detail.into(), choices: Vec::new(), preview: None }
    }

    pub(crate) fn invalid(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(Kind::Invalid, code, detail)
    }

    pub(crate) fn conflict(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(Kind::Conflict, code, detail)
    }

    pub(crate) fn internal(detail: impl ToString) -> Self {
        Self::new(Kind::Internal, "internal", detail.to_string())
    }

    pub(crate) fn canceled() -> Self {
        Self::new(Kind::Canceled, "canceled", "the training was canceled")
    }

    /// Offers the values of an option that would settle this error.
    pub(crate) fn with_choice(mut self, option: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        self.choices.push(Choice { option: option.to_owned(), values });
        self
    }
}

/// Something the user should know about an answer that was still given.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Warning {
    /// Stable, for programs.
    #[cfg_attr(feature = "server", schema(value_type = String))]
    pub code: Cow<'static, str>,
    /// For people.
    pub message: String,
}

impl Warning {
    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }
}

/// The table that was found in a file, for whoever sent it to check.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Preview {
    /// The first 200, in order.
    pub columns: Vec<PreviewColumn>,
    /// The first rows of data as the file has them, with a cell for each of `columns`.
    pub rows: Vec<Vec<String>>,
}

/// A column, and what it was used for.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct PreviewColumn {
    /// As options name it.
    pub name: String,
    /// In a refusal, as far as it was settled.
    pub role: ColumnRole,
    /// What an unused column could be, if anything.
    pub guess: Option<ColumnRole>,
}

/// What a column is to a series.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum ColumnRole {
    /// The option `time`.
    Date,
    /// The option `value`.
    Value,
    /// The option `by`.
    Key,
    /// The option `covariates`.
    KnownAhead,
    /// The option `past_covariates`.
    PastOnly,
    /// It was left out.
    Unused,
}
