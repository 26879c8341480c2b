//! One key's latest values and covariates, laid out by the local clock.
//!
//! People keep their hours when the clocks change, so the seasons do too. An hour that the clock repeats is
//! read once and one that it skips is a gap; past this module a day always has the same number of steps.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::forecast::plan::excluded::Excluded;
use crate::forecast::request::Origin;
use crate::series::{Calendar, Covariate, Future, Gaps, Series, Track};

/// No forecast crosses more missing steps than this, since each costs as much as a step that was asked for.
pub(crate) const LONGEST_SILENCE: usize = 2048;
/// How many of a key's latest points show how long it is used to pausing.
const PAUSES_WITHIN: usize = 4 * LONGEST_SILENCE;

/// What forecasts are made from.
#[derive(Clone, Copy)]
pub(crate) struct ForecastSource<'a> {
    pub series: &'a Series,
    pub future: &'a Future,
    /// How many of the latest steps are hidden, as a backtest hides them.
    pub hidden: usize,
    /// The step at which every key ends, if they share an origin.
    shared_end: Option<i64>,
    excluded: &'a [Excluded],
    /// By track, the step from which its values are unknown.
    unknown_from: &'a [(usize, i64)],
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
    pub(crate) fn new(series: &'a Series, future: &'a Future, origin: Option<Origin>) -> Self {
        Self {
            series,
            future,
            hidden: 0,
            shared_end: Origin::shared_step(origin, series),
            excluded: &[],
            unknown_from: &[],
        }
    }

    /// With the values in these stretches unknown.
    pub(crate) fn excluding(self, excluded: &'a [Excluded]) -> Self {
        Self { excluded, ..self }
    }

    /// With the values of some tracks, in order, unknown from a step on.
    pub(crate) fn cutting(self, unknown_from: &'a [(usize, i64)]) -> Self {
        Self { unknown_from, ..self }
    }

    /// The excluded ones among a key's `positions`.
    fn excluded(&self, track: usize, positions: Range<usize>) -> Vec<Range<usize>> {
        let start = self.series.tracks[track].start;
        let steps = start + positions.start as i64..start + positions.end as i64;
        let stretches = self.excluded.iter().map(|stretch| stretch.steps(&self.series.calendar, steps.clone()));
        let cut = self.unknown_from.binary_search_by_key(&track, |&(track, _)| track).ok();
        let stretches = stretches.chain(cut.map(|at| self.unknown_from[at].1.max(steps.start)..steps.end));
        let positions = stretches.map(|steps| (steps.start - start) as usize..(steps.end - start) as usize);
        positions.filter(|positions| !positions.is_empty()).collect()
    }

    /// Whether `exclude` leaves a key nothing near enough to its origin to forecast from.
    pub(crate) fn is_excluded(&self, track: usize) -> bool {
        !self.excluded.is_empty() && self.history(track, 1, 1).is_none()
    }

    /// With `count` more of the latest steps hidden.
    pub(crate) fn hiding(self, count: usize) -> Self {
        Self { hidden: self.hidden + count, ..self }
    }

    /// The position in a key's track of the first step to forecast. It lies past the end if the key stopped early.
    pub(crate) fn origin(&self, track: usize) -> usize {
        self.end(track).saturating_sub(self.hidden)
    }

    fn end(&self, track: usize) -> usize {
        let track = &self.series.tracks[track];
        self.shared_end.map_or(track.values.len(), |end| (end - track.start).max(0) as usize)
    }

    /// How many of a key's stored points may be seen.
    pub(crate) fn visible(&self, track: usize) -> usize {
        self.origin(track).min(self.series.tracks[track].values.len())
    }

    /// The hidden values from the origin on, at most `count`.
    pub(crate) fn actuals(&self, track: usize, count: usize) -> Vec<f64> {
        let positions = self.origin(track)..self.end(track).min(self.origin(track) + count);
        let excluded = self.excluded(track, positions.clone());
        positions.map(|position| self.unless(&excluded, track, position)).collect()
    }

    fn unless(&self, excluded: &[Range<usize>], track: usize, position: usize) -> f64 {
        if excluded.iter().any(|stretch| stretch.contains(&position)) { f64::NAN } else { self.value(track, position) }
    }

    /// Under `gaps=zero`, a key that stopped has had zeros since, but for the steps that were sent as unknown.
    pub(crate) fn value(&self, track: usize, position: usize) -> f64 {
        let track = &self.series.tracks[track];
        let is_zero = || {
            self.series.reading.gaps == Gaps::Zero
                && track.unknown.binary_search(&(track.start + position as i64)).is_err()
        };
        track.values.get(position).copied().unwrap_or_else(|| if is_zero() { 0.0 } else { f64::NAN })
    }

    /// The steps between a key's last stored value and its origin, if they are at most `most`.
    pub(crate) fn silence(&self, track: usize, most: usize) -> Option<usize> {
        let (origin, values) = (self.origin(track), &self.series.tracks[track].values[..self.visible(track)]);
        let from = origin.saturating_sub(most + 1);
        let last = from + values.get(from..)?.iter().rposition(|value| !value.is_nan())?;
        Some(origin - 1 - last)
    }

    /// Whether a key has been silent for long, and for over twice as long as it lately paused.
    pub(crate) fn has_ended(&self, track: usize) -> bool {
        let Some(silence) = self.silence(track, LONGEST_SILENCE) else { return true };
        let longest_pause = || {
            let (end, zero_pauses) = (self.origin(track) - silence, self.series.reading.gaps == Gaps::Zero);
            let latest = &self.series.tracks[track].values[end.saturating_sub(PAUSES_WITHIN)..end];
            let pauses = latest.split(|&value| !(value.is_nan() || zero_pauses && value == 0.0));
            // What comes before its first value is no pause.
            pauses.skip(1).map(<[f64]>::len).max().unwrap_or(0)
        };
        silence > long_silence(&self.series.calendar) && silence > 2 * longest_pause()
    }

    /// At most `context` points, to forecast `horizon` steps from. None if the key has no value yet, or if it has
    /// ended and any steps are asked for.
    pub(crate) fn history(&self, index: usize, context: usize, horizon: usize) -> Option<History<'a>> {
        let (track, calendar) = (&self.series.tracks[index], &self.series.calendar);
        let has_ended = self.has_ended(index);
        if has_ended && horizon > 0 {
            return None;
        }
        let origin = if has_ended { self.visible(index) } else { self.origin(index) };
        let excluded = self.excluded(index, 0..origin);
        let is_real = |&position: &usize| !self.unless(&excluded, index, position).is_nan();
        let end = (0..origin).rfind(is_real)? + 1;
        if horizon > 0 && origin - end > LONGEST_SILENCE {
            return None;
        }
        let start = (end.saturating_sub(context)..end).find(is_real)?;
        let step = |position: usize| track.start + position as i64;
        let shifts = clock_changes(calendar, step(start), step(origin + horizon));
        let slot = |position: usize| if shifts { calendar.local_step(step(position)) } else { step(position) };
        let place = |position: usize| (slot(position) - slot(start)).max(0) as usize;
        let lay_out = |until: usize, read: &dyn Fn(usize) -> f64| {
            let mut column = vec![f64::NAN; place(until - 1) + 1];
            for position in start..until {
                let value = read(position);
                if let Some(cell) = column.get_mut(place(position)).filter(|_| !value.is_nan()) {
                    *cell = value;
                }
            }
            column
        };

        let values = if shifts || end > track.values.len() || !excluded.is_empty() {
            Cow::Owned(lay_out(end, &|position| self.unless(&excluded, index, position)))
        } else {
            Cow::Borrowed(&track.values[start..end])
        };
        let covariates = self.series.covariates.iter().enumerate().map(|(column, covariate)| {
            // A step's effect may depend on the plan for the next.
            let until = if covariate.known_ahead { origin + horizon + 1 } else { end };
            let read = |position: usize| self.covariate(index, column, position);
            if shifts {
                return lay_out(until, &read);
            }
            let past = until.min(track.values.len()).min(track.covariates[column].len()).max(start);
            let stored = track.covariates[column].get(start..past).unwrap_or_default();
            stored.iter().copied().chain((past..until).map(read)).collect()
        });
        let aheads =
            (origin..origin + horizon).map(|position| (place(position) + 1).saturating_sub(values.len()).max(1));
        Some(History {
            aheads: aheads.collect(),
            covariates: covariates.collect(),
            first_slot: calendar.local_step(step(start)),
            values,
        })
    }

    /// The request's value for a future step, else the stored one.
    pub(crate) fn covariate(&self, index: usize, column: usize, position: usize) -> f64 {
        let track = &self.series.tracks[index];
        let asked = || self.future.get(index, column, track.start + position as i64);
        let stored = || track.covariates[column].get(position).copied();
        (position >= track.values.len()).then(asked).flatten().or_else(stored).unwrap_or(f64::NAN)
    }

    /// The first of the next `horizon` steps for which a covariate that is known ahead has no value, and that covariate.
    pub(crate) fn first_unplanned(&self, index: usize, horizon: usize) -> Option<(usize, &'a Covariate)> {
        let (series, origin) = (self.series, self.origin(index));
        let ahead = || series.covariates.iter().enumerate().filter(|(_, covariate)| covariate.known_ahead);
        let lacking = |position| ahead().find(|&(column, _)| self.covariate(index, column, position).is_nan());
        (0..horizon).find_map(|row| Some((row, lacking(origin + row)?.1)))
    }

    /// Fails unless every covariate that is known ahead has a value for the next `horizon` steps.
    pub(crate) fn check_future(&self, index: usize, horizon: usize) -> Result<()> {
        let Some((given, covariate)) = self.first_unplanned(index, horizon) else { return Ok(()) };
        let (series, position) = (self.series, self.origin(index) + given);
        let stamp = series.calendar.stamp(series.tracks[index].start + position as i64);
        let place = stamp.unwrap_or_else(|| format!("index {}", position + 1));
        let shorter = if given > 0 { format!(", or ask for horizon={given}") } else { String::new() };
        let detail = format!(
            "the covariate `{}` has no value for {place}; give it for all {horizon} steps, in `future` rows or in rows after the last value{shorter}",
            covariate.name
        );
        Err(Error::invalid("incomplete_future", detail))
    }
}

/// In steps: a day of minutes, a week of hours, eight weeks of days, or a year of months.
fn long_silence(calendar: &Calendar) -> usize {
    let Some(seconds) = calendar.step_seconds() else { return 12 };
    let days = match seconds {
        ..3600.0 => 1.0,
        ..86_400.0 => 7.0,
        _ => 56.0,
    };
    ((days * 86_400.0 / seconds) as usize).max(12)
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Key 0 runs to step 100; key 1 has `values` from step 0.
    fn beside_a_longer_key(values: Vec<f64>, gaps: Gaps) -> Series {
        let track = |key: &str, values: Vec<f64>| Track { key: key.into(), values: values.into(), ..Track::default() };
        let tracks = vec![track("long", vec![1.0; 100]), track("short", values)];
        let mut series = Series::new(Calendar::unstamped(), vec!["key".into()], Vec::new(), tracks);
        series.reading.gaps = gaps;
        series
    }

    #[test]
    fn a_key_that_stopped_has_a_gap_or_zeros_until_the_shared_origin() {
        let seen = |gaps, origin| {
            let (series, future) = (beside_a_longer_key(vec![5.0; 97], gaps), Future::default());
            let source = ForecastSource::new(&series, &future, Some(origin));
            let history = source.history(1, 4, 2).unwrap();
            let hidden: Vec<_> = source.hiding(4).actuals(1, 2).iter().map(f64::to_string).collect();
            (history.values.to_vec(), history.aheads, hidden.join(" "))
        };
        assert_eq!(seen(Gaps::Missing, Origin::Shared), (vec![5.0; 4], vec![4, 5], "5 NaN".into()));
        assert_eq!(seen(Gaps::Zero, Origin::Shared), (vec![5.0, 0.0, 0.0, 0.0], vec![1, 2], "5 0".into()));
        assert_eq!(seen(Gaps::Zero, Origin::Key), (vec![5.0; 4], vec![1, 2], "5 5".into()));
    }

    #[test]
    fn a_long_silence_ends_a_key_unless_it_is_used_to_pauses() {
        let has_ended = |values: Vec<f64>| {
            let (series, future) = (beside_a_longer_key(values, Gaps::Zero), Future::default());
            let source = ForecastSource::new(&series, &future, Some(Origin::Shared));
            assert!(source.history(1, 100, 0).is_some(), "it can still be trained on");
            source.history(1, 100, 1).is_none()
        };
        assert!(has_ended(vec![5.0; 60]) && !has_ended(vec![5.0; 90]));
        assert!(!has_ended([vec![5.0; 10], vec![0.0; 40], vec![5.0; 10]].concat()));
    }

    #[test]
    fn nothing_is_forecast_from_deep_in_a_gap() {
        let values = [vec![1.0; 50], vec![f64::NAN; 100_000], vec![1.0]].concat();
        let (series, future) = (Series::from_values(Calendar::unstamped(), values), Future::default());
        let source = ForecastSource::new(&series, &future, None);
        assert!(source.hiding(1).history(0, 100, 1).is_none());
        assert_eq!(source.hiding(99_998).history(0, 100, 1).unwrap().aheads, [4]);
    }
}
