//! Rows that can each be read, but that together are not the series that they seem to be.

use std::ops::Range;

use foldhash::HashSet;

use super::records::Records;
use crate::error::{Error, Result};
use crate::ingest::cells::is_calendar_word;
use crate::ingest::messages::quoted;
use crate::ingest::table::TextColumn;
use crate::ingest::time::{EvenStretches, Timeline};
use crate::options::list_text;
use crate::series::{Calendar, Gaps, Series, Track, TrackPatch};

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
    Err(Error::invalid("ambiguous_keys", detail).with_choice("by", [list_text([&*column.name]), "none".to_owned()]))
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
            records.fault(record, |records| stray(records, record, &series.calendar, timeline.times[at]))?;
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

fn stray(records: &Records, record: usize, calendar: &Calendar, step: i64) -> Error {
    let when =
        records.stamp_cell(record).map(quoted).or(calendar.stamp(step)).unwrap_or_else(|| "its number".to_owned());
    let detail = format!("row {}: {when} is far from all the other stamps; correct it", records.line(record));
    match calendar.grid.frequency() {
        Some(frequency) => Error::invalid("stray_stamp", detail + ", or set `frequency` to keep it")
            .with_choice("frequency", [frequency.as_option()]),
        None => Error::invalid("stray_stamp", detail),
    }
}

/// Months followed by days, or a weekly key among daily ones, would be read as days that are nearly all missing, and a
/// last hour of minutes as a few more steps. `stretches` has those of each key.
pub(crate) fn one_frequency(
    records: &mut Records,
    stretches: &[EvenStretches],
    calendar: &Calendar,
    gaps: Gaps,
) -> Result<()> {
    let Some(step) = calendar.grid.frequency().filter(|_| calendar.is_stamped()) else { return Ok(()) };
    for (record, other) in stretches.iter().filter_map(|stretches| stretches.other_than(step, gaps)) {
        records.fault(record, |records| {
            let detail = format!(
                "the frequency changes: the stamps are {} apart in places, but {} around row {} ({}); send one part, or \
                 set `frequency` to the coarser one and `duplicates` to sum or mean",
                step.in_words(),
                other.in_words(),
                records.line(record),
                quoted(records.stamp_cell(record).unwrap_or_default())
            );
            let coarser = if other.micros() > step.micros() { other } else { step };
            Error::invalid("mixed_frequency", detail).with_choice("frequency", [coarser.as_option()])
        })?;
    }
    Ok(())
}
