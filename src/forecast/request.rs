//! What is asked of a model that is already trained.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::Value;

use crate::error::{Error, Kind, Result};
use crate::limits::Limits;
use crate::options::{InRange, OptionGroup, OptionShape, OptionValue, option_group, option_words};
use crate::series::Series;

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
        /// `shared` forecasts every key from the step after the series' last value, and `key` each from its own
        origin: Origin,
        /// What `value` is. `auto` is the mean for counts and intermittent demand, and else the median
        point: PointKind,
        /// Adds `baseline` and the effects of the calendar, holidays and each covariate, which add up to `value`
        explain: bool,
    } with {
        keys: KeyOptions,
    }
}

/// Which number of a step's distribution is its forecast.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum PointKind {
    /// The mean for counts and intermittent demand, since those get added up, and else the median.
    Auto,
    /// The expected value, which adds up over steps and keys.
    Mean,
    /// As likely to be too high as too low.
    Median,
}

option_words!(PointKind { "auto" => Auto, "mean" => Mean, "median" => Median });

/// Where the keys' forecasts start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Origin {
    /// At the step after the last value of any key. The default for a series with timestamps.
    Shared,
    /// Each at the step after its own last value. The default without timestamps, where keys share no clock.
    Key,
}

option_words!(Origin { "shared" => Shared, "key" => Key });

impl Origin {
    /// The step at which every key's forecast starts, if they share one.
    pub(crate) fn shared_step(asked: Option<Self>, series: &Series) -> Option<i64> {
        asked.map_or(series.calendar.is_stamped(), |origin| origin == Self::Shared).then(|| series.end())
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
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Request {
    pub(crate) horizon: usize,
    /// In per cent, ascending.
    pub(crate) levels: Vec<f64>,
    /// Empty for every key.
    pub(crate) keys: Vec<String>,
    /// Only this many of them are answered for.
    pub(crate) most_keys: usize,
    /// None for the series' default.
    pub(crate) origin: Option<Origin>,
    pub(crate) point: PointKind,
    pub(crate) explain: bool,
}

impl Request {
    /// Checks the options against the limits. `default_horizon` is the plan's or the model's.
    pub fn new(options: &ForecastOptions, default_horizon: usize, limits: &Limits) -> Result<Self> {
        options.check()?;
        options.horizon.check_range("horizon", &(1..=limits.max_horizon))?;
        let horizon = options.horizon.unwrap_or(default_horizon);
        horizon.check_range("horizon", &(1..=usize::MAX))?;
        let levels = sorted_levels(options.level.as_deref().unwrap_or(&[80.0, 95.0]))?;
        let (point, explain) = (options.point.unwrap_or(PointKind::Auto), options.explain.unwrap_or(false));
        Ok(Self { origin: options.origin, point, explain, ..Self::of(horizon, levels, options.keys.asked().to_vec()) })
    }

    pub(crate) fn of(horizon: usize, levels: Vec<f64>, keys: Vec<String>) -> Self {
        Self { horizon, levels, keys, most_keys: usize::MAX, origin: None, point: PointKind::Auto, explain: false }
    }

    /// Half the numbers in a row, bar its value.
    pub(crate) fn number_pairs(&self, series: &Series) -> usize {
        self.levels.len() + if self.explain { 2 + series.covariates.len() / 2 } else { 0 }
    }

    /// The ascending positions of the keys that it names.
    pub(crate) fn tracks(&self, series: &Series) -> Result<Vec<usize>> {
        choose_keys(&self.keys, series.tracks.len(), |key| series.find(key))
    }

    /// How many keys it answers for at most. Fails if their rows would pass the limit.
    pub(crate) fn key_count(&self, series: &Series, limits: &Limits) -> Result<usize> {
        let keys = self.tracks(series)?.len().min(self.most_keys);
        let advice = "shorten `horizon`, or ask for some keys with `key`";
        check_rows(keys.saturating_mul(self.horizon), limits.max_reply_rows, advice).map(|()| keys)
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
