//! A request's options, merged from a query string, a JSON object or a command line.
//!
//! Each layer takes the options that it knows; whatever is left at the end is an error.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};

/// Values by name, with nested names flattened (`trainer.algorithm`). A query's values are strings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Options {
    given: BTreeMap<String, Value>,
    #[serde(skip)]
    known: Vec<&'static str>,
}

impl Options {
    pub fn from_query(query: &str) -> Result<Self> {
        let mut options = Self::default();
        for (name, text) in form_urlencoded::parse(query.as_bytes()) {
            options.set(&name, Value::from(text))?;
        }
        Ok(options)
    }

    /// Adds an option. Null is the same as absent, and a second, different value is a conflict.
    pub fn set(&mut self, name: &str, value: Value) -> Result<()> {
        match (value, self.given.get(name)) {
            (Value::Null, _) => {}
            (Value::Object(fields), _) if !fields.is_empty() => {
                for (field, value) in fields {
                    self.set(&format!("{name}.{field}"), value)?;
                }
            }
            (Value::Object(_), _) => {}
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
        self.given.extend(newer.given);
    }

    /// Whether `name`, or an option nested in it, is given and not yet taken.
    pub fn has(&self, name: &str) -> bool {
        self.given.keys().any(|key| key.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }

    pub fn raw(&mut self, name: &'static str) -> Option<Value> {
        self.known.push(name);
        self.given.remove(name)
    }

    /// Takes the option only if it is this word, as `hidden` may be `search` in place of a list.
    pub fn is_word(&mut self, name: &'static str, word: &str) -> bool {
        self.given.get(name).is_some_and(|value| value == word) && self.raw(name).is_some()
    }

    /// Whether the option is an array, or text with a comma: `lags=24,` is, and `lags=24` is not.
    pub fn is_list(&self, name: &str) -> bool {
        self.given
            .get(name)
            .is_some_and(|value| value.is_array() || value.as_str().is_some_and(|text| text.contains(',')))
    }

    pub fn text(&mut self, name: &'static str) -> Result<Option<String>> {
        self.raw(name).map(|value| scalar(name, value)).transpose()
    }

    pub fn flag(&mut self, name: &'static str) -> Result<Option<bool>> {
        self.choice(name, &[("true", true), ("false", false)])
    }

    pub fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&text));
        let words = || choices.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
        found.map(|&(_, choice)| Some(choice)).ok_or_else(|| wrong(name, &text.into(), format!("one of {}", words())))
    }

    pub fn number<T: Number>(&mut self, name: &'static str, range: RangeInclusive<T>) -> Result<Option<T>> {
        self.text(name)?.map(|text| number(name, &text, &range)).transpose()
    }

    /// An array, or comma-separated text, in which `none` is the empty list.
    pub fn texts(&mut self, name: &'static str) -> Result<Option<Vec<String>>> {
        self.raw(name).map(|value| items(name, value)).transpose()
    }

    pub fn numbers<T: Number>(&mut self, name: &'static str, range: RangeInclusive<T>) -> Result<Option<Vec<T>>> {
        self.texts(name)?.map(|items| items.iter().map(|text| number(name, text, &range)).collect()).transpose()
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

pub trait Number: std::str::FromStr + PartialOrd + Display {
    const NAME: &str = "a whole number";
}
impl Number for usize {}
impl Number for u64 {}
impl Number for i64 {}
impl Number for f32 {
    const NAME: &str = "a number";
}
impl Number for f64 {
    const NAME: &str = "a number";
}

const SHOWN_CHARS: usize = 60;

fn brief(value: &Value) -> String {
    value.to_string().chars().take(SHOWN_CHARS).collect()
}

fn wrong(name: &str, value: &Value, expected: impl Display) -> Error {
    Error::invalid("invalid_option", format!("`{name}` is {}, and must be {expected}", brief(value)))
}

fn scalar(name: &str, value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(wrong(name, &value, "a single value")),
    }
}

fn items(name: &str, value: Value) -> Result<Vec<String>> {
    match value {
        Value::Array(items) => items.into_iter().map(|item| scalar(name, item)).collect(),
        value if value == "none" => Ok(Vec::new()),
        value => Ok(scalar(name, value)?
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(String::from)
            .collect()),
    }
}

fn number<T: Number>(name: &str, text: &str, range: &RangeInclusive<T>) -> Result<T> {
    // JSON writers that know only floats send 24 as 24.0.
    let parsed = text.trim().trim_end_matches(".0").parse().or_else(|_| text.trim().parse()).ok();
    parsed.filter(|number| range.contains(number)).ok_or_else(|| {
        let bounds = format!(" from {} to {}", range.start(), range.end());
        let bounds = if bounds.len() > SHOWN_CHARS { "" } else { &bounds };
        wrong(name, &text.into(), format!("{}{bounds}", T::NAME))
    })
}

/// Whether two spellings mean the same, as `3` in JSON and `"3"` in a query do.
fn same(a: &Value, b: &Value) -> bool {
    a == b || matches!((items("", a.clone()), items("", b.clone())), (Ok(a), Ok(b)) if a == b)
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
        assert_eq!(options.numbers("lags", 1..=9usize).unwrap(), Some(vec![1, 2]));
    }

    #[test]
    fn a_trailing_comma_makes_a_list_and_none_an_empty_one() {
        let mut options = Options::from_query("lags=24,&horizon=24&hidden=none").unwrap();
        assert!(options.is_list("lags") && !options.is_list("horizon"));
        assert_eq!(options.numbers("hidden", 1..=9usize).unwrap(), Some(vec![]));
    }

    #[test]
    fn errors_name_the_option_and_what_is_allowed() {
        let mut options = Options::from_query("horizon=0&cap=NaN&lagz=2").unwrap();
        let range = options.number("horizon", 1..=10usize).unwrap_err();
        assert_eq!(range.detail, r#"`horizon` is "0", and must be a whole number from 1 to 10"#);
        assert!(options.number("cap", f64::MIN..=f64::MAX).is_err());
        assert_eq!(options.finish().unwrap_err().detail, "`lagz` is not an option here; the options are: cap, horizon");
    }
}
