//! The state that a write expects a series to be in.

use crate::error::{Error, Kind, Result};
use crate::store::Head;

/// Some states of a series.
#[derive(Debug, Clone)]
pub(crate) enum States {
    /// Any in which it exists.
    Any,
    Among(Vec<Head>),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Precondition {
    pub must_match: Option<States>,
    pub must_not_match: Option<States>,
}

impl States {
    pub(crate) fn hold(&self, head: Option<Head>) -> bool {
        head.is_some_and(|head| match self {
            Self::Any => true,
            Self::Among(heads) => heads.contains(&head),
        })
    }
}

impl Precondition {
    /// `head` is the state that the write is about to replace.
    pub(super) fn check(&self, name: &str, head: Option<Head>) -> Result<()> {
        let detail = if self.must_match.as_ref().is_some_and(|states| !states.hold(head)) {
            let now = if head.is_some() { "has changed; read it again for its ETag" } else { "does not exist" };
            format!("`If-Match` does not hold: series `{name}` {now}")
        } else if self.must_not_match.as_ref().is_some_and(|states| states.hold(head)) {
            format!("`If-None-Match` does not hold: series `{name}` exists in such a state")
        } else {
            return Ok(());
        };
        Err(Error::new(Kind::PreconditionFailed, "precondition_failed", detail))
    }
}
