//! Lists go by name, so a page is still right after things before it are added or deleted.

use crate::error::{Error, Result};
use crate::options::{Options, option_group};
use crate::service::is_name;

const DEFAULT_LIMIT: usize = 100;
const MOST: usize = 10_000;

option_group! {
    pub(super) struct PageOptions {
        /// Items in the page: 100 by default, 10,000 at most
        limit: usize where 1..=MOST,
        /// The `next` of the page before
        after: String,
    }
}

pub(crate) struct Page {
    pub after: String,
    limit: usize,
}

impl Page {
    /// Takes `limit` and `after`, and refuses anything else.
    pub(crate) fn new(options: Options) -> Result<Self> {
        let PageOptions { limit, after } = options.into_group()?;
        let (limit, after) = (limit.unwrap_or(DEFAULT_LIMIT), after.unwrap_or_default());
        if after.is_empty() || is_name(&after) { Ok(Self { after, limit }) } else { Err(wrong_cursor()) }
    }

    /// One more than the page holds, to learn whether another page follows.
    pub(crate) fn wanted(&self) -> usize {
        self.limit + 1
    }

    /// Cuts what was fetched to the page, and gives the cursor of the next.
    pub(crate) fn cut<T>(&self, items: &mut Vec<T>, name: impl Fn(&T) -> &str) -> Option<String> {
        items.get(self.limit)?;
        items.truncate(self.limit);
        items.last().map(|last| name(last).to_owned())
    }
}

pub(crate) fn wrong_cursor() -> Error {
    Error::invalid("invalid_option", "`after` must be the `next` of an earlier page")
}
