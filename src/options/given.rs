//! A request's options as they were given.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::value::{OptionValue, SHOWN_CHARS, brief};
use crate::error::{Error, Result};

/// An option that holds others may also be given alone, for the chief of them.
const SHORT_FORMS: [(&str, &str); 1] = [("trainer", "trainer.algorithm")];

/// Values by name, with nested names flattened (`trainer.algorithm`). A query's values are strings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Options {
    given: BTreeMap<String, Value>,
    #[serde(skip)]
    known: Vec<&'static str>,
}

impl Options {
    /// From a URL's query string, such as `horizon=8&lags=1,2`.
    pub fn from_query(query: &str) -> Result<Self> {
        let mut options = Self::default();
        for (name, text) in form_urlencoded::parse(query.as_bytes()) {
            options.set(&name, Value::from(text))?;
        }
        Ok(options)
    }

    /// Adds an option. Null is the same as absent, and a second, different value is a conflict.
    pub fn set(&mut self, name: &str, value: Value) -> Result<()> {
        match (value, spellings(name).find_map(|name| self.given.get(name))) {
            (Value::Null, _) => {}
            (Value::Object(fields), _) => {
                for (field, value) in fields {
                    self.set(&format!("{name}.{field}"), value)?;
                }
            }
            (value, Some(earlier)) if !same(earlier, &value) => {
                let (earlier, value) = (brief(earlier), brief(&value));
                let detail = format!("`{name}` is given twice, as {earlier} and as {value}; give it once");
                return Err(Error::invalid("conflicting_option", detail));
            }
            (value, _) => drop(self.given.insert(name.to_owned(), value)),
        }
        Ok(())
    }

    /// Replaces these options with any that `newer` has.
    pub fn overlay(&mut self, newer: Self) {
        for name in newer.given.keys().flat_map(|name| spellings(name)) {
            self.given.remove(name);
        }
        self.given.extend(newer.given);
    }

    /// Takes one option out.
    pub fn take<T: OptionValue>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.raw(name).map(|value| T::parse(name, value)).transpose()
    }

    /// Takes one option out as it was given.
    pub fn raw(&mut self, name: &'static str) -> Option<Value> {
        self.known.push(name);
        spellings(name).filter_map(|name| self.given.remove(name)).last()
    }

    /// Fails if an option was given that nothing took.
    pub fn finish(mut self) -> Result<()> {
        let Some(name) = self.given.keys().next() else { return Ok(()) };
        self.known.sort_unstable();
        self.known.dedup();
        let known = if self.known.is_empty() { "none".to_owned() } else { self.known.join(", ") };
        let name: String = name.chars().take(SHOWN_CHARS).collect();
        Err(Error::invalid("unknown_option", format!("`{name}` is not an option here; the options are: {known}")))
    }
}

/// An option's name, and then its short or long form.
pub(crate) fn spellings(name: &str) -> impl Iterator<Item = &str> {
    let pair = SHORT_FORMS.into_iter().find(|&(short, long)| name == short || name == long);
    [name].into_iter().chain(pair.map(|(short, long)| if name == short { long } else { short }))
}

/// Whether two values mean the same, as `3` in JSON and `"3"` in a query do.
fn same(a: &Value, b: &Value) -> bool {
    let items = |value: &Value| Vec::<String>::parse("", value.clone()).ok();
    a == b || items(a).is_some_and(|a| Some(a) == items(b))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_query_and_a_body_merge_unless_they_disagree() {
        let mut options = Options::from_query("lags=1,2&trainer.epochs=5").unwrap();
        options.set("lags", json!([1, 2])).unwrap();
        let conflict = options.set("trainer", json!({"epochs": 6})).unwrap_err();
        assert!(conflict.detail.contains("trainer.epochs"), "{conflict}");
        assert_eq!(options.take("lags").unwrap(), Some(vec![1usize, 2]));
    }

    #[test]
    fn a_short_form_is_the_same_option_as_its_long_one() {
        let algorithm = |mut options: Options| {
            let algorithm: Option<String> = options.take("trainer.algorithm").unwrap();
            options.finish().map(|()| algorithm.unwrap()).unwrap()
        };
        for (earlier, later) in [("trainer=adam", "trainer.algorithm=lm"), ("trainer.algorithm=adam", "trainer=lm")] {
            let mut options = Options::from_query(earlier).unwrap();
            assert_eq!(algorithm(options.clone()), "adam");
            options.overlay(Options::from_query(later).unwrap());
            assert_eq!(algorithm(options), "lm");
            assert_eq!(Options::from_query(&format!("{earlier}&{later}")).unwrap_err().code, "conflicting_option");
        }
    }
}
