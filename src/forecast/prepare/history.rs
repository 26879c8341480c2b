//! One key's latest values and covariates, laid out by the local clock.
//!
//! People keep their hours when the clocks change, so the seasons do too. An hour that the clock repeats is
//! read once and one that it skips is a gap; past this module a day always has the same number of steps.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::series::{Calendar, Future, Series, Track};

/// What forecasts are made from.
#[derive(Clone, Copy)]
pub(crate) struct ForecastSource<'a> {
    pub series: &'a Series,
    pub future: &'a Future,
    /// How many of each key's latest points are hidden, as a backtest hides them.
    pub hidden: usize,
}

pub(crate) struct History<'a> {
    /// Begins and ends with a real value.
    pub values: Cow<'a, [f64]>,
    /// One column for each covariate, going on past `values` as far as it is known ahead. NaN is missing.
    pub covariates: Vec<Vec<f64>>,
    /// The local step of `values[0]`.
    pub first_slot: i64,
    /// For each step asked for, how far after the last value it lies.
    pub aheads: Vec<usize>,
}

impl<'a> ForecastSource<'a> {
    /// With `count` more of the latest points hidden.
    pub(crate) fn hiding(self, count: usize) -> Self {
        Self { hidden: self.hidden + count, ..self }
    }

    /// How many of a key's points may be seen.
    pub(crate) fn visible(&self, track: usize) -> usize {
        self.series.tracks[track].values.len().saturating_sub(self.hidden)
    }

    /// At most `context` points, to forecast `horizon` steps from. None if the key has no value yet.
    pub(crate) fn history(&self, index: usize, context: usize, horizon: usize) -> Option<History<'a>> {
        let (track, calendar, visible) = (&self.series.tracks[index], &self.series.calendar, self.visible(index));
        let end = track.values[..visible].iter().rposition(|value| !value.is_nan())? + 1;
        let from = end.saturating_sub(context);
        let start = from + track.values[from..end].iter().position(|value| !value.is_nan())?;
        let step = |position: usize| track.start + position as i64;
        let shifts = clock_changes(calendar, step(start), step(visible + horizon));
        let slot = |position: usize| if shifts { calendar.local_step(step(position)) } else { step(position) };
        let place = |position: usize| (slot(position) - slot(start)).max(0) as usize;
        let lay_out = |until: usize, read: &dyn Fn(usize) -> f64| {
            let mut column = vec![f64::NAN; place(until - 1) + 1];
            for position in start..until {
                if let Some(cell) = column.get_mut(place(position)).filter(|_| !read(position).is_nan()) {
                    *cell = read(position);
                }
            }
            column
        };

        let values = if shifts {
            Cow::Owned(lay_out(end, &|position| track.values[position]))
        } else {
            Cow::Borrowed(&track.values[start..end])
        };
        let covariates = self.series.covariates.iter().enumerate().map(|(column, covariate)| {
            let until = if covariate.known_ahead { visible + horizon } else { end };
            lay_out(until, &|position| self.covariate(index, column, position))
        });
        let aheads =
            (visible..visible + horizon).map(|position| (place(position) + 1).saturating_sub(values.len()).max(1));
        Some(History {
            aheads: aheads.collect(),
            covariates: covariates.collect(),
            first_slot: calendar.local_step(step(start)),
            values,
        })
    }

    /// The request's value for a future step, else the stored one.
    fn covariate(&self, index: usize, column: usize, position: usize) -> f64 {
        let track = &self.series.tracks[index];
        let asked = || self.future.get(index, column, track.start + position as i64);
        let stored = || track.covariates[column].get(position).copied();
        (position >= track.values.len()).then(asked).flatten().or_else(stored).unwrap_or(f64::NAN)
    }

    /// Fails unless every covariate that is known ahead has a value for the next `horizon` steps.
    pub(crate) fn check_future(&self, index: usize, horizon: usize) -> Result<()> {
        let (series, visible) = (self.series, self.visible(index));
        let ahead = || series.covariates.iter().enumerate().filter(|(_, covariate)| covariate.known_ahead);
        let lacking = |position| ahead().find(|&(column, _)| self.covariate(index, column, position).is_nan());
        let Some((position, (_, covariate))) = (visible..visible + horizon).find_map(|at| Some((at, lacking(at)?)))
        else {
            return Ok(());
        };
        let stamp = series.calendar.stamp(series.tracks[index].start + position as i64);
        let (place, given) = (stamp.unwrap_or_else(|| format!("index {}", position + 1)), position - visible);
        let shorter = if given > 0 { format!(", or ask for horizon={given}") } else { String::new() };
        let detail = format!(
            "the covariate `{}` has no value for {place}; give it for all {horizon} steps, in `future` rows or in rows after the last value{shorter}",
            covariate.name
        );
        Err(Error::invalid("incomplete_future", detail))
    }
}

/// Whether the offset from UTC changes between two steps. It never changes and back within a week.
fn clock_changes(calendar: &Calendar, first: i64, last: i64) -> bool {
    let Some(seconds) = calendar.step_seconds().filter(|&seconds| seconds < 86_400.0) else { return false };
    let offset = |step: i64| calendar.local_step(step) - step;
    (first..last).step_by((7.0 * 86_400.0 / seconds) as usize).any(|step| offset(step) != offset(last))
}

impl History<'_> {
    /// The local step after the last value.
    pub(crate) fn next_slot(&self) -> i64 {
        self.first_slot + self.values.len() as i64
    }

    /// How many steps after the last value must be forecast to answer every step asked for.
    pub(crate) fn steps(&self) -> usize {
        self.aheads.iter().copied().max().unwrap_or(0)
    }

    /// The same history as it stood after `count` values.
    pub(crate) fn until(&self, count: usize) -> History<'_> {
        let end = self.values[..count].iter().rposition(|value| !value.is_nan()).map_or(1, |last| last + 1);
        let covariates = self.covariates.iter().map(|column| column[..end].to_vec()).collect();
        History {
            values: Cow::Borrowed(&self.values[..end]),
            covariates,
            first_slot: self.first_slot,
            aheads: Vec::new(),
        }
    }
}

/// The step after the last value of any key.
pub(crate) fn end_of(series: &Series) -> i64 {
    series.tracks.iter().map(Track::end).max().unwrap_or(0)
}
