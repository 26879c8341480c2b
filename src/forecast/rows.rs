//! What a model answers with: runs of consecutive steps, each with its bands.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::Warning;
use crate::series::Calendar;

#[derive(Debug, Clone)]
pub struct Forecast {
    pub rows: Rows,
    /// One for each path.
    pub totals: Vec<Total>,
    pub errors: Vec<KeyError>,
    pub warnings: Vec<Warning>,
}

/// A key's sum over the horizon. It has bands of its own, as those of single steps do not add.
#[derive(Debug, Clone)]
pub struct Total {
    pub key: Arc<str>,
    /// What made this key's forecast.
    pub method: &'static str,
    pub value: f64,
    pub bands: Vec<Band>,
}

/// Why one key has no forecast.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct KeyError {
    pub key: String,
    pub message: String,
}

#[derive(Debug, Clone)]
pub struct Rows {
    pub calendar: Calendar,
    pub keyed: bool,
    /// In per cent, ascending.
    pub levels: Vec<f64>,
    pub paths: Vec<Path>,
}

/// A key's forecast, one window of a backtest, or one anomaly.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Path {
    pub key: Arc<str>,
    /// The first row's position in its series, from 1.
    pub first_index: usize,
    pub first_step: i64,
    pub values: Vec<f64>,
    /// Row by row, one for each level.
    pub bands: Vec<Band>,
    /// Empty in a forecast, and NaN where a point is missing.
    pub actuals: Vec<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub lo: f64,
    pub hi: f64,
}

impl Band {
    pub fn holds(self, value: f64) -> bool {
        (self.lo..=self.hi).contains(&value)
    }
}
