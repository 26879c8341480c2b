//! Values, keys and calendars.

mod calendar;
pub mod civil;
mod frequency;
mod future;
mod grid;
mod patch;
mod summary;
#[cfg(test)]
mod tests;
mod zone;

use std::sync::OnceLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

pub use self::calendar::{Calendar, StampStyle};
pub use self::frequency::Frequency;
pub use self::future::Future;
pub use self::grid::{Days, MONDAY_TO_FRIDAY, MonthDay, TimeGrid};
pub use self::patch::{Patch, TrackPatch};
pub use self::summary::SeriesSummary as Summary;
pub use self::summary::{Duplicates, Gaps, Layout, Reading, SeriesSummary, Snap};
pub use self::zone::{Instants, Zone};
use crate::error::Warning;

/// One upload: a calendar, and a track of values for each key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Series {
    pub calendar: Calendar,
    pub value_name: Option<String>,
    pub unit: Option<String>,
    /// The columns that tell keys apart; empty if there is one unkeyed track.
    pub by: Vec<String>,
    pub covariates: Vec<Covariate>,
    pub tracks: Vec<Track>,
    pub reading: Reading,
    pub warnings: Vec<Warning>,
    /// Kept up to date by patches, so that the summary after an append does not scan the values.
    missing: u64,
    #[serde(skip)]
    positions: OnceLock<HashMap<String, usize>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Covariate {
    pub name: String,
    pub known_ahead: bool,
    /// If categorical, its values are indices into these. Appends only add to them.
    pub categories: Option<Vec<String>>,
}

/// One key's data. An unkeyed series has one, whose key is empty.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Track {
    pub key: String,
    /// One for each of the series' `by` columns.
    pub labels: Vec<String>,
    /// The calendar step of `values[0]`.
    pub start: i64,
    /// NaN is missing. Leading gaps are kept, and the last value is never missing.
    pub values: Vec<f64>,
    /// A column for each covariate, from `start`. NaN is missing. Each is at least as long as `values`, and what runs
    /// past them is the future.
    pub covariates: Vec<Vec<f64>>,
    /// Why this key cannot be forecast. A track with no values always has one.
    pub error: Option<String>,
}

impl Series {
    pub fn new(calendar: Calendar, by: Vec<String>, covariates: Vec<Covariate>, mut tracks: Vec<Track>) -> Self {
        tracks.iter_mut().for_each(|track| _ = track.tidy());
        Self {
            calendar,
            value_name: None,
            unit: None,
            by,
            covariates,
            missing: tracks.iter().map(|track| count_missing(&track.values)).sum(),
            tracks,
            reading: Reading::default(),
            warnings: Vec::new(),
            positions: OnceLock::new(),
        }
    }

    /// An unkeyed series that starts at step 0.
    pub fn from_values(calendar: Calendar, values: Vec<f64>) -> Self {
        Self::new(calendar, Vec::new(), Vec::new(), vec![Track { values, ..Track::default() }])
    }

    pub fn is_keyed(&self) -> bool {
        !self.by.is_empty()
    }

    /// The position of a key's track.
    pub fn find(&self, key: &str) -> Option<usize> {
        let index = || self.tracks.iter().enumerate().map(|(at, track)| (track.key.clone(), at)).collect();
        self.positions.get_or_init(index).get(key).copied()
    }

    /// The step after the latest value of any key.
    pub fn end(&self) -> i64 {
        self.tracks.iter().filter(|track| !track.values.is_empty()).map(Track::end).max().unwrap_or(0)
    }

    /// Values in all tracks, gaps included.
    pub fn points(&self) -> usize {
        self.tracks.iter().map(|track| track.values.len()).sum()
    }

    /// How many of those are missing.
    pub fn missing(&self) -> u64 {
        self.missing
    }

    pub fn heap_bytes(&self) -> usize {
        let track = |track: &Track| {
            let numbers = track.values.capacity() + track.covariates.iter().map(Vec::capacity).sum::<usize>();
            // The key's text is held three times: as itself, as its labels and in the index.
            let texts = 3 * track.key.len() + (2 + track.labels.len()) * size_of::<String>();
            size_of::<Track>() + numbers * size_of::<f64>() + texts
        };
        self.tracks.iter().map(track).sum()
    }
}

impl Track {
    /// The step after the last value, at which a forecast starts.
    pub fn end(&self) -> i64 {
        self.start + self.values.len() as i64
    }

    /// Restores the invariants, and returns how many trailing gaps that removed.
    fn tidy(&mut self) -> u64 {
        let length = self.values.iter().rposition(|value| !value.is_nan()).map_or(0, |last| last + 1);
        let removed = self.values.len() - length;
        self.values.truncate(length);
        for column in self.covariates.iter_mut().filter(|column| column.len() < length) {
            column.resize(length, f64::NAN);
        }
        if length == 0 {
            self.error.get_or_insert_with(|| "there are no values".to_owned());
        }
        removed as u64
    }
}

fn count_missing(values: &[f64]) -> u64 {
    values.iter().filter(|value| value.is_nan()).count() as u64
}
