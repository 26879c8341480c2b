//! What is asked of a model that is already trained.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::error::{Error, Kind, Result};
use crate::limits::Limits;
use crate::options::{InRange, OptionGroup, OptionShape, OptionValue, option_group};

const MOST_LEVELS: usize = 20;

/// A level under 1 is nearly always a fraction meant as a percentage.
pub(crate) const LEVEL_RANGE: RangeInclusive<f64> = 1.0..=99.999;

option_group! {
    /// What to forecast.
    pub struct ForecastOptions {
        /// Steps to forecast; the model's by default
        horizon: usize where 1..=usize::MAX,
        /// The bands' levels in per cent; `80,95` by default
        level: Vec<f64> where LEVEL_RANGE,
    } with {
        keys: KeyOptions,
    }
}

option_group! {
    /// Which keys of a series to answer for.
    pub struct KeyOptions {
        /// Only these keys
        key: KeyList,
    }
}

impl KeyOptions {
    /// Empty for every key.
    pub(crate) fn asked(&self) -> &[String] {
        self.key.as_ref().map_or(&[], |keys| &keys.0)
    }
}

/// Keys of a series. A text that is not a key is read as several with commas between them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeyList(pub Vec<String>);

impl OptionValue for KeyList {
    const SHAPE: OptionShape = OptionShape::Texts;

    /// Text is kept whole, since a key may hold a comma.
    fn parse(_: &str, value: Value) -> Result<Self> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Ok(Self(value.as_array().map_or_else(|| vec![text(&value)], |keys| keys.iter().map(text).collect())))
    }
}

/// [`ForecastOptions`], checked and with their defaults.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub(crate) horizon: usize,
    /// In per cent, ascending.
    pub(crate) levels: Vec<f64>,
    /// Empty for every key.
    pub(crate) keys: Vec<String>,
}

impl Request {
    /// Checks the options against the limits. `default_horizon` is the plan's or the model's.
    pub fn new(options: &ForecastOptions, default_horizon: usize, limits: &Limits) -> Result<Self> {
        options.check()?;
        options.horizon.check_range("horizon", &(1..=limits.max_horizon))?;
        let horizon = options.horizon.unwrap_or(default_horizon);
        horizon.check_range("horizon", &(1..=usize::MAX))?;
        let levels = sorted_levels(options.level.as_deref().unwrap_or(&[80.0, 95.0]))?;
        Ok(Self { horizon, levels, keys: options.keys.asked().to_vec() })
    }
}

pub(crate) fn sorted_levels(levels: &[f64]) -> Result<Vec<f64>> {
    let mut levels = levels.to_vec();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    if levels.len() > MOST_LEVELS {
        return Err(Error::invalid(
            "invalid_option",
            format!("`level` has {} values; give at most {MOST_LEVELS}", levels.len()),
        ));
    }
    Ok(levels)
}

/// The ascending positions of the keys asked for, or of all `count`.
pub(crate) fn choose_keys(asked: &[String], count: usize, find: impl Fn(&str) -> Option<usize>) -> Result<Vec<usize>> {
    if asked.is_empty() {
        return Ok((0..count).collect());
    }
    let mut chosen = Vec::new();
    for text in asked {
        let listed = || text.split(',').map(|key| find(key.trim())).collect::<Option<Vec<_>>>();
        let missing =
            || Error::new(Kind::NotFound, "unknown_key", format!("the series has no key `{text:.80}`; check `key`"));
        chosen.extend(find(text).map(|found| vec![found]).or_else(listed).ok_or_else(missing)?);
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}

pub(crate) fn check_rows(rows: usize, most: usize, advice: &str) -> Result<()> {
    if rows > most {
        return Err(Error::invalid(
            "too_many_rows",
            format!("that makes {rows} rows, and the limit is {most}; {advice}"),
        ));
    }
    Ok(())
}
