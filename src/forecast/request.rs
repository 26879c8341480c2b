//! What is asked of a model that is already trained.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::Value;

use super::output::sums::options::{Aggregate, SumOptions, Summing};
use super::output::sums::periods::Periods;
use super::output::threshold::{Threshold, ThresholdOptions};
use super::plan::horizon::Horizon;
use crate::error::{Error, Kind, Result};
use crate::limits::Limits;
use crate::options::{OptionGroup, OptionShape, OptionValue, option_group, option_words};
use crate::series::Series;

const MOST_LEVELS: usize = 20;
const MOST_QUANTILES: usize = 99;

/// A level under 1 is nearly always a fraction meant as a percentage.
pub(crate) const LEVEL_RANGE: RangeInclusive<f64> = 1.0..=99.999;

option_group! {
    /// What to forecast.
    pub struct ForecastOptions {
        /// Steps to forecast, or a duration such as `13w`. By default the model's, or as far as its plan goes
        horizon: Horizon where 1..=usize::MAX,
        /// The bands' levels in per cent; `80,95` by default
        level: Vec<f64> where LEVEL_RANGE,
        /// Probabilities such as `0.05,0.95`, which add the columns `q_0.05` and `q_0.95`
        quantiles: Vec<f64> where 0.000_005..=0.999_995,
        /// `shared` forecasts every key from the step after the series' last value, and `key` each from its own
        origin: Origin,
        /// What `value` is. `auto` is the mean for counts and intermittent demand, and else the median
        point: PointKind,
        /// Adds `baseline` and the effects of the calendar, holidays and each covariate, which add up to `value`
        explain: bool,
    } with {
        sums: SumOptions,
        threshold: ThresholdOptions,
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
    /// Whether a key whose planned covariates end before the horizon is forecast that far, instead of failing.
    pub(crate) stops_with_plan: bool,
    /// In per cent, ascending.
    pub(crate) levels: Vec<f64>,
    /// Probabilities, ascending.
    pub(crate) quantiles: Vec<f64>,
    pub(crate) threshold: Option<Threshold>,
    pub(crate) summing: Option<Summing>,
    /// Empty for every key.
    pub(crate) keys: Vec<String>,
    /// Only this many of them, or of their groups, are answered for.
    pub(crate) most_keys: usize,
    /// None for the series' default.
    pub(crate) origin: Option<Origin>,
    pub(crate) point: PointKind,
    pub(crate) explain: bool,
    /// By track, the start of an incident that is open, from which its values are left out.
    pub(crate) open_incidents: Vec<(usize, i64)>,
}

impl Request {
    /// Checks the options against the series and the limits. `horizon` and `threshold` are the plan's or the model's.
    pub(crate) fn new(
        options: &ForecastOptions,
        series: &Series,
        horizon: usize,
        threshold: Option<Threshold>,
        limits: &Limits,
    ) -> Result<Self> {
        options.check()?;
        let given = options.horizon.map(|horizon| horizon.steps("horizon", series, limits.max_horizon)).transpose()?;
        let levels = sorted_levels(options.level.as_deref().unwrap_or(&[80.0, 95.0]))?;
        if options.explain == Some(true) && options.sums.aggregate.is_some_and(|aggregate| aggregate != Aggregate::Sum)
        {
            return Err(Error::invalid("conflicting_option", "`explain` splits a sum; leave out `aggregate`"));
        }
        Ok(Self {
            summing: Summing::new(&options.sums, series)?,
            stops_with_plan: given.is_none(),
            quantiles: sorted("quantiles", options.quantiles.as_deref().unwrap_or_default(), MOST_QUANTILES)?,
            threshold: Threshold::new(&options.threshold, threshold)?,
            origin: options.origin,
            point: options.point.unwrap_or(PointKind::Auto),
            explain: options.explain.unwrap_or(false),
            ..Self::of(given.unwrap_or(horizon), levels, options.keys.asked().to_vec())
        })
    }

    pub(crate) fn of(horizon: usize, levels: Vec<f64>, keys: Vec<String>) -> Self {
        Self {
            horizon,
            stops_with_plan: true,
            levels,
            quantiles: Vec::new(),
            threshold: None,
            summing: None,
            keys,
            most_keys: usize::MAX,
            origin: None,
            point: PointKind::Auto,
            explain: false,
            open_incidents: Vec::new(),
        }
    }

    /// Half the numbers in a row, bar its value.
    pub(crate) fn number_pairs(&self, series: &Series) -> usize {
        self.levels.len()
            + self.quantiles.len().div_ceil(2)
            + if self.explain { 2 + series.covariates.len() / 2 } else { 0 }
    }

    /// The ascending positions of the keys that it names.
    pub(crate) fn tracks(&self, series: &Series) -> Result<Vec<usize>> {
        choose_keys(&self.keys, series.tracks.len(), |key| series.find(key))
    }

    /// How many groups its sums have, and how many rows at most. None if it has no sums.
    pub(crate) fn sum_counts(&self, series: &Series) -> Result<Option<(usize, usize)>> {
        let Some(summing) = &self.summing else { return Ok(None) };
        let groups = summing.groups(series, &self.tracks(series)?).len();
        let each = Periods::new(summing, series).count(series.end()..series.end() + self.horizon as i64);
        Ok(Some((groups, groups.min(self.most_keys).saturating_mul(each))))
    }

    /// How many keys it answers for at most. Fails if their rows would pass the limit.
    pub(crate) fn key_count(&self, series: &Series, limits: &Limits) -> Result<usize> {
        let keys = self.tracks(series)?.len().min(if self.summing.is_some() { usize::MAX } else { self.most_keys });
        let advice = "shorten `horizon`, or ask for some keys with `key`";
        check_rows(keys.saturating_mul(self.horizon), limits.max_reply_rows, advice).map(|()| keys)
    }
}

pub(crate) fn sorted_levels(levels: &[f64]) -> Result<Vec<f64>> {
    sorted("level", levels, MOST_LEVELS)
}

fn sorted(option: &str, numbers: &[f64], most: usize) -> Result<Vec<f64>> {
    let mut numbers = numbers.to_vec();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    if numbers.len() > most {
        let detail = format!("`{option}` has {} values; give at most {most}", numbers.len());
        return Err(Error::invalid("invalid_option", detail));
    }
    Ok(numbers)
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
