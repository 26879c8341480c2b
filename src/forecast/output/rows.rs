//! What a model answers with: runs of consecutive steps, each with its bands.

use std::sync::Arc;

use serde::Serialize;

use super::threshold::Crossing;
use crate::error::Warning;
use crate::series::{Calendar, Series};

/// A model's answer to a request.
#[derive(Debug, Clone)]
pub struct Forecast {
    /// One path for each key that has a forecast. Sums have a path of actuals before it, if history was asked for.
    pub rows: Rows,
    /// One for each key that has a forecast.
    pub totals: Vec<Total>,
    /// One for each total, if there is a threshold.
    pub crossings: Option<Vec<Crossing>>,
    /// The keys that have none.
    pub errors: Vec<KeyError>,
    /// What to know before relying on it.
    pub warnings: Vec<Warning>,
}

/// A key's sum over the horizon. It has bands of its own, as those of single steps do not add.
#[derive(Debug, Clone)]
pub struct Total {
    /// Empty unless the series has keys.
    pub key: Arc<str>,
    /// What made this key's forecast.
    pub method: &'static str,
    /// The sum of the path's values.
    pub value: f64,
    /// One for each level.
    pub bands: Vec<Band>,
    /// One for each of the rows' `quantiles`.
    pub quantiles: Vec<f64>,
}

/// Why one key has no forecast.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct KeyError {
    /// The key that failed.
    pub key: String,
    /// The cause, and what to do.
    pub message: String,
}

/// Runs of consecutive steps, with what is needed to read them.
#[derive(Debug, Clone)]
pub struct Rows {
    /// Turns a step into its time.
    pub calendar: Calendar,
    /// The columns that tell keys apart; empty if there are no keys.
    pub by: Vec<String>,
    /// In per cent, ascending.
    pub levels: Vec<f64>,
    /// Probabilities, ascending.
    pub quantiles: Vec<f64>,
    /// The names of the parts that each value is split into, if an explanation was asked for.
    pub parts: Vec<String>,
    /// What its rows are sums over, if anything.
    pub summed: Option<Summed>,
    /// Those of one key are together, and in time order.
    pub paths: Vec<Path>,
}

/// A key's forecast, one window of a backtest, or one anomaly.
#[derive(Debug, Clone, Default)]
pub struct Path {
    /// Empty unless the series has keys.
    pub key: Arc<str>,
    /// The key's cell in each `by` column. Only a forecast's paths have them.
    pub labels: Vec<String>,
    /// The first row's position in its series, from 1.
    pub first_index: usize,
    /// The first row's step on the calendar.
    pub first_step: i64,
    /// The forecast for each row: its mean or its median, as `point` says.
    pub values: Vec<f64>,
    /// Row by row, one for each level.
    pub bands: Vec<Band>,
    /// Row by row, one for each of the rows' `quantiles`.
    pub quantiles: Vec<f64>,
    /// Row by row, one for each of the rows' `parts`.
    pub parts: Vec<f64>,
    /// One for each row of a sum.
    pub periods: Vec<PeriodNote>,
    /// Empty in a forecast, and NaN where a point is missing.
    pub actuals: Vec<f64>,
}

/// What the rows of a sum are sums over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Summed {
    /// The keys of a group, step by step.
    Keys,
    /// The steps of a period, and the keys of any group.
    Periods,
}

/// What went into one row of a sum.
#[derive(Debug, Clone, Copy)]
pub struct PeriodNote {
    /// The row as the actuals alone make it, if its period has begun. Otherwise NaN.
    pub so_far: f64,
    /// Whether it lacks some of its period's steps, or some of its group's keys.
    pub is_partial: bool,
}

/// The range that a value should fall in, as often as the band's level says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Band {
    /// The lower edge.
    pub lo: f64,
    /// The upper edge.
    pub hi: f64,
}

impl From<Rows> for Forecast {
    fn from(rows: Rows) -> Self {
        Self { rows, totals: Vec::new(), crossings: None, errors: Vec::new(), warnings: Vec::new() }
    }
}

impl Rows {
    /// With bands alone, and no paths yet.
    pub(crate) fn new(calendar: &Calendar, by: &[String], levels: &[f64]) -> Self {
        let (calendar, by, levels) = (calendar.clone(), by.to_vec(), levels.to_vec());
        Self { calendar, by, levels, quantiles: Vec::new(), parts: Vec::new(), summed: None, paths: Vec::new() }
    }

    /// Whether it has `by` columns.
    pub fn is_keyed(&self) -> bool {
        !self.by.is_empty()
    }

    /// Gives each path its key's labels. A key that the series no longer has is split where it was joined.
    pub(crate) fn label(&mut self, series: &Series) {
        for path in &mut self.paths {
            path.labels = match series.track(&path.key).filter(|_| series.by == self.by) {
                Some(track) => track.labels.clone(),
                None => path.key.splitn(self.by.len(), '/').map(str::to_owned).collect(),
            };
        }
    }
}

impl Path {
    pub(crate) fn heap_bytes(&self) -> usize {
        let numbers = [&self.values, &self.quantiles, &self.parts, &self.actuals].map(|numbers| numbers.len());
        let labels = self.labels.iter().map(|label| size_of::<String>() + label.len());
        size_of::<Self>()
            + 8 * (numbers.iter().sum::<usize>() + 2 * (self.bands.len() + self.periods.len()))
            + labels.sum::<usize>()
    }
}

impl Band {
    /// The nearest value inside. Also turns a NaN or an infinity into a limit.
    pub(crate) fn hold(self, value: f64) -> f64 {
        value.max(self.lo).min(self.hi) + 0.0
    }

    /// Whether `value` is inside, or on an edge.
    pub fn holds(self, value: f64) -> bool {
        (self.lo..=self.hi).contains(&value)
    }
}
