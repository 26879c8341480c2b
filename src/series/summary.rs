//! What a series tells about itself.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Series;
use crate::error::Warning;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SeriesSummary {
    /// Steps from the first row to the last value, gaps included.
    pub length: u64,
    /// Steps of all keys together, gaps included.
    pub points: u64,
    pub missing: u64,
    pub start: Option<String>,
    pub end: Option<String>,
    /// An ISO 8601 duration.
    pub frequency: Option<String>,
    /// The days of a working week.
    pub weekdays: Option<Vec<String>>,
    /// How many series this one holds.
    pub keys: u64,
    /// Keys that cannot be forecast. A forecast gives the error of each.
    pub broken_keys: u64,
    pub by: Vec<String>,
    pub covariates: Vec<String>,
    pub past_covariates: Vec<String>,
    pub unit: Option<String>,
    pub read: Reading,
    pub warnings: Vec<Warning>,
}

/// How the upload was read. An append is read the same way where it leaves something open.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reading {
    /// `csv`, `xlsx`, `json`, `jsonl` or `prometheus`.
    pub format: String,
    pub encoding: Option<String>,
    pub separator: Option<String>,
    pub sheet: Option<String>,
    /// The row that names the columns, from 1.
    pub header_row: Option<u64>,
    /// Rows of data.
    pub rows: u64,
    /// Titles, totals, footnotes and the like.
    pub skipped_rows: u64,
    pub layout: Layout,
    /// Every column, in order. Empty when the periods are columns.
    pub columns: Vec<String>,
    /// The columns that the stamps came from.
    pub time: Vec<String>,
    /// The column that the values came from, or `*` for several.
    pub value: Option<String>,
    /// `ymd`, `dmy`, `mdy`, `epoch_s`, `excel` and so on: a value for the option of that name.
    pub date_format: Option<String>,
    pub timezone: Option<String>,
    /// The decimal mark, if the numbers showed one.
    pub decimal: Option<String>,
    /// Further marks of a missing value; null unless the option was given.
    pub missing: Option<Vec<String>>,
    pub snap: Snap,
    pub duplicates: Duplicates,
    pub gaps: Gaps,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// A value a row.
    #[default]
    Long,
    /// A series a column.
    Columns,
    /// A series a row.
    Wide,
}

/// How stamps were put on the calendar's steps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Snap {
    /// They were on them.
    #[default]
    Exact,
    /// Each went to the nearest.
    Nearest,
    /// Each went to the period that holds it.
    Period,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Duplicates {
    #[default]
    Error,
    Sum,
    Mean,
    Last,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gaps {
    #[default]
    Missing,
    Zero,
}

impl Series {
    pub fn summary(&self) -> SeriesSummary {
        let filled = self.tracks.iter().filter(|track| !track.values.is_empty());
        let (start, end) = (filled.map(|track| track.start).min().unwrap_or(0), self.end());
        let covariates = |known_ahead: bool| {
            let chosen = self.covariates.iter().filter(|covariate| covariate.known_ahead == known_ahead);
            chosen.map(|covariate| covariate.name.clone()).collect()
        };
        SeriesSummary {
            length: (end - start) as u64,
            points: self.points() as u64,
            missing: self.missing,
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
            read: self.reading.clone(),
            warnings: self.warnings.clone(),
        }
    }
}
