//! Rows that can each be read, but that together are not the series that they seem to be.

use std::ops::Range;

use foldhash::HashSet;

use super::records::Records;
use crate::error::{Error, Result};
use crate::ingest::cells::is_calendar_word;
use crate::ingest::messages::quoted;
use crate::ingest::table::TextColumn;
use crate::ingest::time::{FREQUENCIES, Timeline};
use crate::series::{Calendar, Gaps, Series, Track, TrackPatch};

/// A stretch of this many points, all the same number of steps apart, is data of another frequency.
const COARSE_RUN: usize = 12;

/// Where no stamp can repeat, only a column of labels shows that several series are in one file: in turns, or with no
/// stamps at all also `in_blocks`.
pub(crate) fn one_series(records: &Records, in_blocks: bool) -> Result<()> {
    let rows = records.table.rows();
    let is_key = |column: &&TextColumn| {
        if column.sample().all(is_calendar_word) {
            return false;
        }
        let labels: HashSet<&str> = (0..rows).map(|row| column.get(row)).collect();
        let repeats = |apart: usize| (apart..rows).filter(|&row| column.get(row) == column.get(row - apart)).count();
        let is_grouped =
            || repeats(labels.len()) == rows - labels.len() || in_blocks && repeats(1) == rows - labels.len();
        (2..=rows / 3).contains(&labels.len()) && !labels.contains("") && is_grouped()
    };
    let Some(column) = records.label_columns.iter().map(|&at| &records.table.columns[at]).find(is_key) else {
        return Ok(());
    };
    let detail = format!(
        "column {} seems to tell several series apart; set `by` to it, or to none if the rows are one series",
        quoted(&column.name)
    );
    Err(Error::invalid("ambiguous_keys", detail).with_choice("by", [column.name.as_str(), "none"]))
}

/// A mistyped year would put the forecast centuries ahead. A row is stray if it lies far from the series' steps, or in
/// an upload from the bulk of its rows, and a long silence parts it from the rest of its key.
pub(crate) fn strays(
    records: &mut Records,
    timeline: &Timeline,
    series: &Series,
    changes: &[TrackPatch],
) -> Result<()> {
    let stored = series.steps();
    let Some(bulk) = stored.clone().or_else(|| bulk(&timeline.times)) else { return Ok(()) };
    let (low, high) = (bulk.start, bulk.end - 1);
    let year = series.calendar.step_seconds().map_or(0.0, |step| 300.0 * 86_400.0 / step) as i64;
    // Rare sales have long silences.
    let reach = if series.reading.gaps == Gaps::Zero { (high - low).saturating_mul(3) } else { (high - low) / 2 };
    let reach = reach.max(50).max(year);
    for (range, change) in timeline.ranges().zip(changes).filter(|(range, _)| !range.is_empty()) {
        // One key may have a far longer history than the rest.
        let is_broken = || {
            let own = series.track(&change.key).map(Track::extent).filter(|extent| !extent.is_empty());
            has_silence(&timeline.times[range.clone()], own.or_else(|| stored.clone()), reach)
        };
        let is_far = |step: i64| low.saturating_sub(step) > reach || step.saturating_sub(high) > reach;
        let is_stray = |&at: &usize| is_far(timeline.times[at]) && is_broken();
        if let Some(at) = [range.start, range.end - 1].into_iter().find(is_stray) {
            let record = timeline.rows[at] as usize;
            records.fault(record, |records| stray(records.line(record), &series.calendar, timeline.times[at]))?;
        }
    }
    Ok(())
}

/// All but the earliest and the latest hundredth of the steps, if there are enough to tell.
fn bulk(steps: &[i64]) -> Option<Range<i64>> {
    let mut sample: Vec<i64> = steps.iter().copied().step_by(steps.len() / 1_000 + 1).collect();
    sample.sort_unstable();
    sample.dedup();
    let trimmed = sample.len() / 100 + 1;
    (sample.len() >= 2 * trimmed + 2).then(|| sample[trimmed]..sample[sample.len() - 1 - trimmed] + 1)
}

/// Whether more than `reach` steps part a key's rows from each other, or from the steps that it is `known` on.
fn has_silence(steps: &[i64], known: Option<Range<i64>>, reach: i64) -> bool {
    let has_jump = |steps: &[i64]| steps.windows(2).any(|pair| pair[1].saturating_sub(pair[0]) > reach);
    let Some(known) = known else { return steps.len() == 1 || has_jump(steps) };
    let before = &steps[..steps.partition_point(|&step| step < known.start)];
    let after = &steps[steps.partition_point(|&step| step < known.end)..];
    has_jump(&[before, &[known.start]].concat()) || has_jump(&[&[known.end - 1], after].concat())
}

fn stray(line: u32, calendar: &Calendar, step: i64) -> Error {
    let when = calendar.stamp(step).unwrap_or_else(|| "its number".to_owned());
    let detail =
        format!("row {line}: {when} is far from all the other stamps; correct it, or set `frequency` to keep it");
    Error::invalid("stray_stamp", detail).with_choice("frequency", calendar.frequency())
}

/// Months followed by days, or a weekly key among daily ones, would be read as days that are nearly all missing.
pub(crate) fn one_frequency(records: &mut Records, timeline: &Timeline, calendar: &Calendar, gaps: Gaps) -> Result<()> {
    if gaps == Gaps::Zero || !calendar.is_stamped() {
        return Ok(());
    }
    for range in timeline.ranges() {
        let Some((at, gap)) = coarse_run(&timeline.times[range.clone()]) else { continue };
        let record = timeline.rows[range.start + at] as usize;
        records.fault(record, |records| {
            let detail = format!(
                "the frequency changes: it is {} in places, but around row {} the stamps are {gap} such steps apart; \
                 send one part, or set `frequency` to the coarser one and `duplicates` to sum or mean",
                calendar.frequency().unwrap_or_default(),
                records.line(record)
            );
            Error::invalid("mixed_frequency", detail).with_choice("frequency", FREQUENCIES)
        })?;
    }
    Ok(())
}

/// A place in a stretch of evenly but widely spaced steps that covers a tenth of the time, and their spacing.
fn coarse_run(steps: &[i64]) -> Option<(usize, i64)> {
    let span = steps.last()? - steps[0];
    let (mut run, mut first_gap) = (0, 0);
    steps.windows(2).map(|pair| pair[1] - pair[0]).enumerate().find(|&(_, gap)| {
        (run, first_gap) =
            if gap > 1 && (gap - first_gap).abs() <= first_gap / 8 { (run + 1, first_gap) } else { (0, gap) };
        run >= COARSE_RUN && run as i64 * gap > span / 10
    })
}
