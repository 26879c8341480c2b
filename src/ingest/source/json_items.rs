//! Walking a JSON list.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error as _, SeqAccess, Visitor};

use crate::error::{Error, Result};
use crate::ingest::messages::malformed;

/// Visits the items of a list without collecting them.
pub(super) fn for_each<'a, T: Deserialize<'a>>(text: &'a str, mut visit: impl FnMut(T) -> Result<()>) -> Result<()> {
    struct Items<'v, T>(&'v mut dyn FnMut(T) -> bool);

    impl<'a, T: Deserialize<'a>> Visitor<'a> for Items<'_, T> {
        type Value = ();

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
            while let Some(item) = items.next_element()? {
                if !self.0(item) {
                    return Err(A::Error::custom("stopped"));
                }
            }
            Ok(())
        }
    }

    let mut refusal = None;
    let mut parser = serde_json::Deserializer::from_str(text);
    let parsed = parser.deserialize_seq(Items(&mut |item| visit(item).map_err(|error| refusal = Some(error)).is_ok()));
    parsed.and_then(|()| parser.end()).map_err(|error| refusal.unwrap_or_else(|| syntax(text, error)))
}

pub(super) fn syntax(text: &str, error: serde_json::Error) -> Error {
    let hint = if text.contains("NaN") { "; JSON has no NaN, so write null for a missing value" } else { "" };
    let error: String = error.to_string().chars().take(200).collect();
    malformed(format!("the JSON cannot be read: {error}{hint}"))
}
