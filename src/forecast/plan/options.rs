//! The options of a model and of its backtest.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::horizon::Horizon;
use crate::error::Result;
use crate::forecast::output::threshold::ThresholdOptions;
use crate::forecast::prepare::periods;
use crate::network::NetworkOptions;
use crate::options::{InRange, OptionShape, OptionValue, OrNone, is_list, option_group};

pub(crate) const MOST_LAGS: usize = 2000;

option_group! {
    /// What model to train. With nothing set it is the automatic one.
    pub struct ModelOptions {
        /// Steps to forecast, or a duration such as `13w`. By default a season (two for days), or 10
        horizon: Horizon where 1..=usize::MAX,
        /// A count such as `3`, for the last three, or a list such as `1,2,24`
        lags: Lags where 1..=2 * periods::LONGEST,
        /// `auto`, `none`, or periods such as `24,168`
        seasonality: Seasonality where 1..=periods::LONGEST,
        /// Countries or regions whose public holidays to learn from, such as `DE` or `US-CA`
        holidays: Vec<String>,
        /// Stretches to treat as unknown, such as `2024-06-29/2024-07-18`; both ends are included
        exclude: Vec<String>,
        /// The least forecast, or `none`; 0 for data with no negatives, bar temperatures
        floor: OrNone<f64>,
        /// The greatest forecast, or `none`; 100 for a per cent that has stayed within it
        cap: OrNone<f64>,
        /// The `by` columns that are a map's row and column, so that cells read their neighbours
        grid: Vec<String>,
    } with {
        threshold: ThresholdOptions,
        backtest: BacktestOptions,
        network: NetworkOptions,
    }
}

option_group! {
    /// How a model is tried on its series' past.
    pub struct BacktestOptions in "backtest." {
        /// Steps in each backtest window, or a duration
        horizon: Horizon where 1..=usize::MAX,
        /// Windows, of which the last ends at the last point; up to 4 by default
        windows: usize where 0..=usize::MAX,
        /// Steps from one window's start to the next, or a duration; by default a window's length
        step: Horizon where 1..=usize::MAX,
        /// `false` fits once, on what precedes the first window
        refit: bool,
    }
}

/// The past values that a network reads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lags {
    /// This many of the latest.
    Latest(usize),
    /// Those this many steps back.
    At(Vec<usize>),
}

impl OptionValue for Lags {
    const SHAPE: OptionShape = OptionShape::Numbers;

    fn parse(name: &str, value: Value) -> Result<Self> {
        if is_list(&value) {
            Vec::parse(name, value).map(Self::At)
        } else {
            usize::parse(name, value).map(Self::Latest)
        }
    }
}

impl InRange for Lags {
    type Number = usize;

    fn check_range(&self, name: &str, range: &RangeInclusive<usize>) -> Result<()> {
        match self {
            Self::Latest(count) => count.check_range(name, &(1..=MOST_LAGS)),
            Self::At(lags) => lags.check_range(name, range),
        }
    }
}

/// The cycles that a model allows for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Seasonality {
    /// Those that the calendar suggests or the data show.
    Auto,
    /// These, in steps, and no others.
    Periods(Vec<usize>),
}

impl OptionValue for Seasonality {
    const SHAPE: OptionShape = OptionShape::Numbers;

    fn parse(name: &str, value: Value) -> Result<Self> {
        if value == "auto" { Ok(Self::Auto) } else { Vec::parse(name, value).map(Self::Periods) }
    }
}

impl InRange for Seasonality {
    type Number = usize;

    fn check_range(&self, name: &str, range: &RangeInclusive<usize>) -> Result<()> {
        match self {
            Self::Auto => Ok(()),
            Self::Periods(periods) => periods.check_range(name, range),
        }
    }
}
