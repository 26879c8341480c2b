//! The limits, on the series as a write would leave it.

use std::ops::Range;

use super::records::Records;
use crate::error::Result;
use crate::ingest::messages::too_large;
use crate::ingest::time::Timeline;
use crate::limits::Limits;
use crate::series::{Series, Tally, Track, TrackPatch};

/// Covariates may have this many cells for each point that a series may have.
const CELLS_A_POINT: usize = 5;

/// Says which keys' rows are kept. A broken key keeps what could be read, so that an append can mend it, unless a stray
/// date makes that huge.
pub(crate) fn check(
    records: &Records,
    timeline: &Timeline,
    series: &Series,
    changes: &[TrackPatch],
    limits: &Limits,
) -> Result<Vec<bool>> {
    let mut extents: Vec<Range<i64>> = series.tracks.iter().map(Track::extent).collect();
    let before = points(&extents, i64::MIN);
    let mut latest = series.steps().map(|steps| steps.end - 1);
    for (((change, range), run), error) in
        changes.iter().zip(timeline.ranges()).zip(timeline.runs()).zip(&records.faults.errors)
    {
        if run.is_empty() || error.is_some() {
            continue;
        }
        let new = span(run);
        match series.find(&change.key) {
            Some(at) => extents[at] = extents[at].start.min(new.start)..extents[at].end.max(new.end),
            None => extents.push(new),
        }
        let has_value = |&row: &u32| records.values.get(row as usize).is_some_and(|value| !value.is_nan());
        latest = latest.max(timeline.rows[range].iter().rposition(has_value).map(|at| run[at]));
    }
    // Old points go once the new ones are in, so what is added must fit as well as what stays.
    let first = latest.and_then(|latest| series.first_kept(latest)).unwrap_or(i64::MIN);
    let count = points(&extents, first).max(points(&extents, i64::MIN).saturating_sub(before));
    let cells = count.saturating_mul(series.covariates.len());
    if count > limits.max_points || cells > limits.max_points.saturating_mul(CELLS_A_POINT) {
        let frequency = series.calendar.frequency().map_or(String::new(), |frequency| format!(" at {frequency}"));
        let covariates = match series.covariates.len() {
            columns if count <= limits.max_points => {
                format!(", and every {CELLS_A_POINT} of its {columns} covariates count as many")
            }
            _ => String::new(),
        };
        let what = format!("the series would span {count} points{frequency}, gaps included{covariates}");
        return Err(too_large(&what, limits.max_points, "max-points"));
    }
    if extents.iter().filter(|extent| extent.end > first).count() > limits.max_keys {
        return Err(too_large("the series would have too many keys", limits.max_keys, "max-keys"));
    }
    // What is added is held, copied as its list grows, and encoded.
    let cell_bytes = if series.reading.duplicates.gathers() { 8 + size_of::<Tally>() } else { 8 };
    let (added, columns) = (points(&extents, i64::MIN).saturating_sub(before), 1 + series.covariates.len());
    let new_keys = extents.len() - series.tracks.len();
    limits.check_memory(3 * (added * cell_bytes + new_keys * size_of::<Track>()) * columns)?;

    let mut room =
        limits.max_points.min(limits.max_points.saturating_mul(CELLS_A_POINT) / series.covariates.len().max(1)) - count;
    let mut kept = Vec::with_capacity(changes.len());
    for (run, error) in timeline.runs().zip(&records.faults.errors) {
        let (steps, length) = (span(run), points(&[span(run)], i64::MIN));
        let is_kept = error.is_none() || length <= room.min(100 * run.len());
        room -= if is_kept && error.is_some() { length } else { 0 };
        if is_kept && !run.is_empty() {
            series.calendar.check_step(steps.start).and(series.calendar.check_step(steps.end - 1))?;
        }
        kept.push(is_kept);
    }
    Ok(kept)
}

/// How many different steps a key's rows can be on.
pub(crate) fn steps_at_most(run: &[i64]) -> usize {
    run.len().min(points(&[span(run)], i64::MIN))
}

fn span(run: &[i64]) -> Range<i64> {
    run.last().map_or(0..0, |last| run[0]..last.saturating_add(1))
}

/// The steps from `first` on.
fn points(extents: &[Range<i64>], first: i64) -> usize {
    let length = |extent: &Range<i64>| extent.end.saturating_sub(extent.start.max(first)).max(0) as usize;
    extents.iter().map(length).fold(0, usize::saturating_add)
}
