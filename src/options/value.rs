//! What one option can hold, and how that is read from JSON or from text.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::error::{Error, Result};

pub(super) const SHOWN_CHARS: usize = 60;

/// The type of one option.
pub trait OptionValue: Sized {
    /// How the spec and the command line describe it.
    const SHAPE: OptionShape;

    /// Reads what was given for the option `name`. From a query or a command line, that is always a string.
    fn parse(name: &str, value: Value) -> Result<Self>;
}

/// What an option looks like from outside.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OptionShape {
    /// The name of a series, a model or a network.
    Name,
    /// Any text.
    Text,
    /// `true` or `false`.
    Flag,
    /// A whole number.
    Count,
    /// Any number.
    Number,
    /// A number, or a word that the help names.
    NumberOrWord,
    /// One of these words.
    OneOf(&'static [&'static str]),
    /// A list of texts.
    Texts,
    /// A list of numbers, one number, or a word that the help names.
    Numbers,
}

/// A value, or the word `none`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OrNone<T>(pub Option<T>);

impl OptionValue for String {
    const SHAPE: OptionShape = OptionShape::Text;

    fn parse(name: &str, value: Value) -> Result<Self> {
        single(name, value)
    }
}

impl OptionValue for bool {
    const SHAPE: OptionShape = OptionShape::Flag;

    fn parse(name: &str, value: Value) -> Result<Self> {
        one_of(name, value, &[("true", true), ("false", false)])
    }
}

/// An array, or comma-separated text, in which `none` is the empty list and `\,` a comma inside an item.
impl<T: OptionValue> OptionValue for Vec<T> {
    const SHAPE: OptionShape = match T::SHAPE {
        OptionShape::Count | OptionShape::Number => OptionShape::Numbers,
        _ => OptionShape::Texts,
    };

    fn parse(name: &str, value: Value) -> Result<Self> {
        let items = match value {
            Value::Array(items) => items,
            value if value == "none" => Vec::new(),
            value => list_items(&single(name, value)?).map(Value::from).collect(),
        };
        items.into_iter().map(|item| T::parse(name, item)).collect()
    }
}

fn list_items(text: &str) -> impl Iterator<Item = String> {
    let mut previous = ' ';
    let items = text.split(move |c| std::mem::replace(&mut previous, c) != '\\' && c == ',');
    items.map(|item| item.trim().replace(r"\,", ",")).filter(|item| !item.is_empty())
}

/// The text that is read as this list.
pub(crate) fn list_text<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    // A space keeps an item's last backslash from the comma after it.
    let escaped = |item: &str| item.replace(',', r"\,") + if item.ends_with('\\') { " " } else { "" };
    let text = items.into_iter().map(escaped).collect::<Vec<_>>().join(",");
    if text == "none" { text + "," } else { text }
}

impl<T: OptionValue> OptionValue for OrNone<T> {
    const SHAPE: OptionShape = match T::SHAPE {
        OptionShape::Count | OptionShape::Number => OptionShape::NumberOrWord,
        _ => OptionShape::Text,
    };

    fn parse(name: &str, value: Value) -> Result<Self> {
        (value != "none").then(|| T::parse(name, value)).transpose().map(Self)
    }
}

/// A number, or something that holds numbers, which an option's range applies to.
pub(crate) trait InRange {
    type Number;

    fn check_range(&self, name: &str, range: &RangeInclusive<Self::Number>) -> Result<()>;
}

macro_rules! numbers {
    ($shape:ident, $described:literal: $($number:ty),+) => {$(
        impl OptionValue for $number {
            const SHAPE: OptionShape = OptionShape::$shape;

            fn parse(name: &str, value: Value) -> Result<Self> {
                let text = single(name, value)?;
                // JSON writers that know only floats send 24 as 24.0.
                let parsed = text.trim().trim_end_matches(".0").parse().or_else(|_| text.trim().parse()).ok();
                let finite = parsed.filter(|number| (Self::MIN..=Self::MAX).contains(number));
                finite.ok_or_else(|| wrong(name, &text.into(), $described))
            }
        }

        impl InRange for $number {
            type Number = Self;

            fn check_range(&self, name: &str, range: &RangeInclusive<Self>) -> Result<()> {
                let (least, most) = (*range.start(), *range.end());
                let bounds = match () {
                    () if range.contains(self) => return Ok(()),
                    () if most < Self::MAX => format!(" from {least} to {most}"),
                    () if least > Self::MIN => format!(" of at least {least}"),
                    () => String::new(),
                };
                Err(wrong(name, &self.to_string().into(), format!("{}{bounds}", $described)))
            }
        }
    )+};
}

numbers!(Count, "a whole number": usize, u64, i64);
numbers!(Number, "a number": f32, f64);

impl<T: InRange> InRange for Vec<T> {
    type Number = T::Number;

    fn check_range(&self, name: &str, range: &RangeInclusive<T::Number>) -> Result<()> {
        self.iter().try_for_each(|item| item.check_range(name, range))
    }
}

impl<T: InRange> InRange for Option<T> {
    type Number = T::Number;

    fn check_range(&self, name: &str, range: &RangeInclusive<T::Number>) -> Result<()> {
        self.iter().try_for_each(|item| item.check_range(name, range))
    }
}

impl<T: InRange> InRange for OrNone<T> {
    type Number = T::Number;

    fn check_range(&self, name: &str, range: &RangeInclusive<T::Number>) -> Result<()> {
        self.0.check_range(name, range)
    }
}

/// Whether it is an array, or text with a comma: `lags=24,` is, and `lags=24` is not.
pub(crate) fn is_list(value: &Value) -> bool {
    value.is_array() || value.as_str().is_some_and(|text| text.contains(','))
}

/// The text of a value that is not a list.
pub(crate) fn single(name: &str, value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(wrong(name, &value, "a single value")),
    }
}

pub(crate) fn one_of<T: Copy>(name: &str, value: Value, choices: &[(&str, T)]) -> Result<T> {
    let text = single(name, value)?;
    let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&text));
    let words = || choices.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
    found.map(|&(_, choice)| choice).ok_or_else(|| wrong(name, &text.into(), format!("one of {}", words())))
}

pub(crate) fn wrong(name: &str, value: &Value, expected: impl Display) -> Error {
    Error::invalid("invalid_option", format!("`{name}` is {}, and must be {expected}", brief(value)))
}

pub(super) fn brief(value: &Value) -> String {
    value.to_string().chars().take(SHOWN_CHARS).collect()
}
