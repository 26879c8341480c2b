//! Appends and corrections.

use serde::{Deserialize, Serialize};

use super::{Gaps, Series, Track, Zone};
use crate::error::Warning;

/// A checked change to the series that it was read against, in the state that the series then had.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Patch {
    pub tracks: Vec<TrackPatch>,
    /// For each covariate, the categories to add.
    pub categories: Vec<Vec<String>>,
    /// Replaces the calendar's, when the new stamps show a clock change.
    pub zone: Option<Zone>,
    /// For whoever sent the patch; not stored.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// Values by calendar step, in order of step.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TrackPatch {
    pub key: String,
    pub labels: Vec<String>,
    /// NaN erases a value.
    pub values: Vec<(i64, f64)>,
    pub covariates: Vec<Vec<(i64, f64)>>,
}

impl TrackPatch {
    /// The first and the last step that it sets.
    pub fn span(&self) -> Option<(i64, i64)> {
        let columns = || self.covariates.iter().chain([&self.values]);
        let first = columns().filter_map(|column| column.first()).map(|&(step, _)| step).min();
        first.zip(columns().filter_map(|column| column.last()).map(|&(step, _)| step).max())
    }
}

impl Series {
    /// Costs what is appended, unless the patch reaches back before a track's start.
    pub fn apply(&mut self, patch: &Patch) {
        if let Some(zone) = &patch.zone {
            self.calendar.zone = zone.clone();
        }
        for (covariate, added) in self.covariates.iter_mut().zip(&patch.categories) {
            if let Some(categories) = &mut covariate.categories {
                categories.extend_from_slice(added);
            }
        }
        for change in &patch.tracks {
            let Some((first, _)) = change.span() else { continue };
            let at = self.find(&change.key).unwrap_or_else(|| self.add_track(change, first));
            let gap = if self.reading.gaps == Gaps::Zero { 0.0 } else { f64::NAN };
            let missing = self.tracks[at].apply(change, first, gap);
            self.missing = self.missing.saturating_add_signed(missing);
        }
    }

    fn add_track(&mut self, change: &TrackPatch, start: i64) -> usize {
        let (key, labels) = (change.key.clone(), change.labels.clone());
        if let Some(positions) = self.positions.get_mut() {
            positions.insert(key.clone(), self.tracks.len());
        }
        let covariates = vec![Vec::new(); self.covariates.len()];
        self.tracks.push(Track { key, labels, start, covariates, ..Track::default() });
        self.tracks.len() - 1
    }
}

impl Track {
    /// Returns the change in the number of missing values.
    fn apply(&mut self, change: &TrackPatch, first: i64, gap: f64) -> i64 {
        let mut missing = 0;
        if first < self.start {
            let added = (self.start - first) as usize;
            self.values.splice(..0, std::iter::repeat_n(gap, added));
            for column in &mut self.covariates {
                column.splice(..0, std::iter::repeat_n(f64::NAN, added));
            }
            missing += added as i64 * i64::from(gap.is_nan());
            self.start = first;
        }
        for &(step, value) in &change.values {
            missing += set(&mut self.values, (step - self.start) as usize, value, gap);
        }
        for (column, changes) in self.covariates.iter_mut().zip(&change.covariates) {
            for &(step, value) in changes {
                set(column, (step - self.start) as usize, value, f64::NAN);
            }
        }
        // What could not be read was stored as missing, so a key that is written to again can be forecast.
        if !change.values.is_empty() {
            self.error = None;
        }
        missing - self.tidy() as i64
    }
}

/// Returns the change in the number of missing values.
fn set(column: &mut Vec<f64>, at: usize, value: f64, gap: f64) -> i64 {
    let added = (at + 1).saturating_sub(column.len());
    column.resize(column.len() + added, gap);
    let old = std::mem::replace(&mut column[at], value);
    added as i64 * i64::from(gap.is_nan()) + i64::from(value.is_nan()) - i64::from(old.is_nan())
}
