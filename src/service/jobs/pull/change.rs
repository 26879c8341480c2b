//! What a page of samples changes in its series. Label sets come and go, and so may the labels' names.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::state::PullClock;
use crate::error::{Error, Kind, Result, Warning};
use crate::ingest::{METRIC_NAME, PromLine};
use crate::limits::Limits;
use crate::series::{Patch, Series, Track, TrackPatch};

/// What a patch cannot say, and so takes a snapshot.
pub(super) struct Reshaping {
    new_columns: Vec<String>,
    /// All that it holds is too old to keep, and the gap since must not be filled.
    starts_afresh: bool,
}

impl Reshaping {
    pub(super) fn is_needed(&self) -> bool {
        self.starts_afresh || !self.new_columns.is_empty()
    }

    /// Keys stay as they are, and so do their incidents.
    pub(super) fn apply(&self, series: &mut Series) {
        if self.starts_afresh {
            series.erase(None, &(i64::MIN..i64::MAX));
        }
        if !self.new_columns.is_empty() && !series.tracks.is_empty() {
            let message = format!(
                "the query's result gained the labels {}; models from before forecast again once they are trained",
                self.new_columns.join(", ")
            );
            series.warnings = vec![Warning::new("new_labels", message)];
        }
        series.by.extend_from_slice(&self.new_columns);
        series.tracks.iter_mut().for_each(|track| track.labels.resize(series.by.len(), String::new()));
    }
}

/// The patch holds only the samples that the series lacks or has otherwise.
pub(super) fn change(
    series: &Series,
    lines: &[PromLine],
    (clock, steps): (&PullClock, RangeInclusive<i64>),
    limits: &Limits,
) -> Result<(Reshaping, Patch)> {
    // Every label tells keys apart, even if it does not yet. The metric's name does only where there are several.
    let has_names = lines.iter().any(|line| line.labels.get(METRIC_NAME) != lines[0].labels.get(METRIC_NAME));
    let names: BTreeSet<&String> = lines.iter().flat_map(|line| line.labels.keys()).collect();
    let is_new = |name: &&String| (has_names || *name != METRIC_NAME) && !series.by.contains(name);
    let new_columns: Vec<String> = names.into_iter().filter(is_new).cloned().collect();
    let oldest = series.first_kept(*steps.end()).unwrap_or(i64::MIN);
    let starts_afresh = !series.tracks.is_empty() && series.end() <= oldest;

    let tracks = if starts_afresh { &[][..] } else { &series.tracks };
    let known: HashMap<Vec<&str>, &Track> =
        tracks.iter().map(|track| (trimmed(track.labels.iter().map(String::as_str).collect()), track)).collect();
    let (mut patch, mut seen, mut new_keys) = (Patch::default(), HashSet::default(), HashSet::default());
    for line in lines {
        let label = |name| line.labels.get(name).map_or("", String::as_str);
        let labels: Vec<&str> = series.by.iter().chain(&new_columns).map(label).collect();
        let identity = trimmed(labels.clone());
        let (track, mut change) = (known.get(&identity).copied(), TrackPatch::default());
        if !seen.insert(identity) {
            continue;
        }
        let mut next = *steps.start();
        for &(time, value) in &line.samples {
            let step = clock.step(time);
            if (next..=*steps.end()).contains(&step)
                && track.and_then(|track| track.cell(0, step)).is_none_or(|old| old.0 != value)
            {
                change.values.push(step, value, None);
                next = step + 1;
            }
        }
        let Some(&(first, _)) = change.values.runs.first() else { continue };
        change.first = first;
        if let Some(track) = track {
            change.key.clone_from(&track.key);
        } else {
            change.key = labels.join("/");
            while (!starts_afresh && series.find(&change.key).is_some()) || !new_keys.insert(change.key.clone()) {
                change.key.push('/');
            }
            change.labels = labels.into_iter().map(String::from).collect();
        }
        patch.tracks.push(change);
    }
    check_size(tracks, &patch, oldest, limits)?;
    Ok((Reshaping { new_columns, starts_afresh }, patch))
}

/// Without the absent labels at its end, which a key from before they were known does not have.
fn trimmed(mut labels: Vec<&str>) -> Vec<&str> {
    labels.truncate(labels.iter().rposition(|label| !label.is_empty()).map_or(0, |last| last + 1));
    labels
}

/// On what `keep` will leave.
fn check_size(tracks: &[Track], patch: &Patch, oldest: i64, limits: &Limits) -> Result<()> {
    let mut extents: HashMap<&str, _> = tracks.iter().map(|track| (&*track.key, track.extent())).collect();
    for change in &patch.tracks {
        let end = change.values.runs.last().map_or(change.first, |&(first, length)| first + length as i64);
        let extent = extents.entry(&change.key).or_insert(change.first..end);
        *extent = extent.start.min(change.first)..extent.end.max(end);
    }
    let lengths = extents.values().map(|extent| extent.end - extent.start.max(oldest)).filter(|&length| length > 0);
    check_limits(lengths.clone().count(), lengths.sum::<i64>() as usize, limits)
}

pub(super) fn check_limits(keys: usize, points: usize, limits: &Limits) -> Result<()> {
    let fault = if keys > limits.max_keys {
        format!("{keys} keys, and the limit is {} (--max-keys)", limits.max_keys)
    } else if points > limits.max_points {
        format!("{points} points, and the limit is {} (--max-points)", limits.max_points)
    } else {
        return Ok(());
    };
    let detail = format!("the series would have {fault}; shorten `keep`, or have the query sum over more labels");
    Err(Error::new(Kind::TooLarge, "too_large", detail))
}
