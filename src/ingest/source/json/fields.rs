//! A JSON value taken apart one level at a time.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error as _, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::ingest::cells::Class;
use crate::ingest::cells::vocabulary::{self, TimeName};
use crate::ingest::source::json_items::{for_each, syntax};

pub(super) type JsonField<'a> = (Cow<'a, str>, &'a RawValue);

#[derive(Deserialize)]
pub(super) struct JsonText<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// An object's fields, in order and not yet parsed.
pub(super) struct JsonFields<'a>(pub Vec<JsonField<'a>>);

pub(super) fn fields_of(text: &str) -> Result<Vec<JsonField<'_>>> {
    serde_json::from_str(text).map(|JsonFields(fields)| fields).map_err(|error| syntax(text, error))
}

pub(super) fn is_list(raw: &RawValue) -> bool {
    raw.get().starts_with('[')
}

pub(super) fn is_object(raw: &RawValue) -> bool {
    raw.get().starts_with('{')
}

/// A list of objects or of lists.
pub(super) fn is_rows(raw: &RawValue) -> bool {
    raw.get().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[']))
}

/// 0 for what is no list.
pub(super) fn count(raw: &RawValue) -> usize {
    let mut items = 0;
    let counted = for_each(raw.get(), |_: IgnoredAny| {
        items += 1;
        Ok(())
    });
    counted.map_or(0, |()| items)
}

/// Up to `most` items of a list, without a look at the rest.
pub(super) fn first_items(text: &str, most: usize) -> Vec<&RawValue> {
    let mut items = Vec::new();
    // The error only stops the walk, and a broken list is refused when it is read.
    let _ = for_each(text, |item| {
        items.push(item);
        if items.len() < most { Ok(()) } else { Err(Error::canceled()) }
    });
    items
}

/// Whether a single value says when, by its field's name or by itself.
pub(super) fn is_stamp(name: &str, raw: &RawValue) -> bool {
    let is_epoch =
        || raw.get().parse().is_ok_and(|value: f64| (3e8..4e9).contains(&value) || (3e11..4e12).contains(&value));
    let is_named = matches!(vocabulary::time_name(name), TimeName::Stamp | TimeName::Period);
    !is_list(raw)
        && !is_object(raw)
        && (is_named || Class::of(raw.get().trim_matches('"')) == Class::Date || is_epoch())
}

impl<'a> Deserialize<'a> for JsonFields<'a> {
    fn deserialize<D: Deserializer<'a>>(parser: D) -> Result<Self, D::Error> {
        struct InOrder;

        impl<'a> Visitor<'a> for InOrder {
            type Value = JsonFields<'a>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<JsonFields<'a>, A::Error> {
                let mut fields = Vec::with_capacity(8);
                while let Some((JsonText(name), raw)) = map.next_entry()? {
                    if fields.len() == 1 << 20 {
                        return Err(A::Error::custom("an object has too many fields"));
                    }
                    fields.push((name, raw));
                }
                Ok(JsonFields(fields))
            }
        }

        parser.deserialize_map(InOrder)
    }
}
