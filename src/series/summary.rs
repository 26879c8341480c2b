//! What a series tells about itself.

use std::ops::Range;

use serde::Serialize;

use super::data::Series;
use super::rules::ReadingRules;
use crate::error::Warning;

/// More would only make each reply to an append long.
const MOST_COLUMNS_NAMED: usize = 200;

/// A series' extent, and how it was read.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SeriesSummary {
    /// Steps from the first row to the last value, gaps included.
    pub length: u64,
    /// Steps of all keys together, gaps included.
    pub points: u64,
    /// How many of those have no value.
    pub missing: u64,
    /// The first stamp.
    pub start: Option<String>,
    /// The stamp of the latest value.
    pub end: Option<String>,
    /// An ISO 8601 duration.
    pub frequency: Option<String>,
    /// The days of a working week.
    pub weekdays: Option<Vec<String>>,
    /// How many series this one holds.
    pub keys: u64,
    /// Keys that cannot be forecast. A forecast gives the error of each.
    pub broken_keys: u64,
    /// The columns that tell keys apart.
    pub by: Vec<String>,
    /// Those that are known ahead.
    pub covariates: Vec<String>,
    /// Those that are not.
    pub past_covariates: Vec<String>,
    /// The unit that the values were written with.
    pub unit: Option<String>,
    /// How the upload was read.
    pub read: ReadingRules,
    /// How many columns there were, if too many for `read` to name them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column_count: Option<u64>,
    /// What was left out or assumed.
    pub warnings: Vec<Warning>,
}

impl Series {
    /// Costs a look at each key, and not at each point.
    pub fn summary(&self) -> SeriesSummary {
        let Range { start, end } = self.steps().unwrap_or_default();
        let covariates = |known_ahead: bool| {
            let chosen = self.covariates.iter().filter(|covariate| covariate.known_ahead == known_ahead);
            chosen.map(|covariate| covariate.name.clone()).collect()
        };
        let (mut read, columns) = (self.reading.clone(), self.reading.columns.len());
        read.columns.truncate(MOST_COLUMNS_NAMED);
        SeriesSummary {
            length: (end - start) as u64,
            points: self.points() as u64,
            missing: self.missing(),
            start: self.calendar.stamp(start),
            end: self.calendar.stamp(end - 1),
            frequency: self.calendar.frequency(),
            weekdays: self.calendar.weekdays().map(|days| days.into_iter().map(String::from).collect()),
            keys: self.tracks.len() as u64,
            broken_keys: self.tracks.iter().filter(|track| track.error.is_some()).count() as u64,
            by: self.by.clone(),
            covariates: covariates(true),
            past_covariates: covariates(false),
            unit: self.unit.clone(),
            read,
            column_count: (columns > MOST_COLUMNS_NAMED).then_some(columns as u64),
            warnings: self.warnings.clone(),
        }
    }
}
