//! What a write changes: an upload, an append or a correction.

use super::calendar::Zone;
use super::coverage::Coverage;
use super::rules::SourceLabels;
use crate::error::Warning;

/// A checked change to the series that it was read against, in the state that the series then had.
#[derive(Debug, Clone, Default)]
pub(crate) struct Patch {
    pub(crate) tracks: Vec<TrackPatch>,
    /// For each covariate, the categories to add.
    pub(crate) categories: Vec<Vec<String>>,
    /// Replaces the calendar's, when the new stamps show a clock change.
    pub(crate) zone: Option<Zone>,
    /// Those of the first Prometheus reply that the series gets.
    pub(crate) source_labels: Option<SourceLabels>,
    /// Replaces the series', if it has one.
    pub(crate) coverage: Option<Coverage>,
    /// Under `gaps=zero`, a patch of format 1 fills every step that it adds, and not only those between values.
    pub(crate) fills_every_gap: bool,
    /// For whoever sent the patch; not stored.
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TrackPatch {
    pub key: String,
    pub labels: Vec<String>,
    /// The step of the first row, even if that is blank.
    pub first: i64,
    /// NaN erases a value.
    pub values: StepValues,
    pub covariates: Vec<StepValues>,
    /// Steps that had a placeholder, which `gaps=zero` leaves missing. In order.
    pub unknown: Vec<i64>,
    /// The last step that was sent with a null or a placeholder.
    pub last_null: Option<i64>,
}

/// Values by calendar step, in order of step.
#[derive(Debug, Clone, Default)]
pub(crate) struct StepValues {
    /// The first step and the length of each run of consecutive steps.
    pub runs: Vec<(i64, usize)>,
    pub values: Vec<f64>,
    /// One for each value, or none.
    pub tallies: Vec<Tally>,
}

/// The rows behind one value, so that a later row for its step counts as it would have in the upload.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Tally {
    pub sum: f64,
    pub rows: u32,
}

impl Tally {
    pub(crate) fn of(value: f64) -> Self {
        Self::default().with(value)
    }

    /// NaN is no row.
    pub(crate) fn with(self, value: f64) -> Self {
        if value.is_nan() {
            return self;
        }
        Self { sum: (self.sum + value).clamp(f64::MIN, f64::MAX), rows: self.rows.saturating_add(1) }
    }

    /// NaN if there are no rows.
    pub(crate) fn mean(self) -> f64 {
        self.sum / f64::from(self.rows)
    }
}

impl StepValues {
    #[inline]
    pub(crate) fn push(&mut self, step: i64, value: f64, tally: Option<Tally>) {
        match self.runs.last_mut() {
            Some((first, length)) if *first + *length as i64 == step => *length += 1,
            _ => self.runs.push((step, 1)),
        }
        self.values.push(value);
        self.tallies.extend(tally);
    }

    /// The step after the last.
    pub(super) fn end(&self) -> Option<i64> {
        self.runs.last().map(|&(first, length)| first + length as i64)
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = i64> {
        self.runs.iter().flat_map(|&(first, length)| first..first + length as i64)
    }
}
