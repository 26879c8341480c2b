//! Tells whether the first and the last of the periods that rows are summed into are whole.

use std::collections::BTreeMap;

use super::records::Records;
use crate::error::Warning;
use crate::ingest::time::Timeline;
use crate::series::{Calendar, Coverage, Series, TimeGrid};

/// Fewer periods than this do not show how early their rows may end.
const TELLING_PERIODS: usize = 8;

/// The moments of the rows that have a value.
pub(super) fn valued(records: &Records, timeline: &Timeline) -> impl Iterator<Item = i64> {
    let has_value = |row: u32| records.values.get(row as usize).is_some_and(|value| !value.is_nan());
    timeline.rows.iter().zip(&timeline.times).filter(move |&(&row, _)| has_value(row)).map(|(_, &moment)| moment)
}

/// An upload's periods are whole if their rows come as near to their ends as those of the others do. Returns None,
/// with a warning, if withholding those that are not could leave nothing.
pub(super) fn of_upload(mut instants: Vec<i64>, calendar: &Calendar, warnings: &mut Vec<Warning>) -> Option<Coverage> {
    let grid = calendar.grid;
    instants.sort_unstable();
    instants.dedup();
    let moment =
        |&instant: &i64| if let TimeGrid::Dated { .. } = grid { calendar.zone.wall_at(instant) } else { instant };
    let moments: Vec<i64> = instants.iter().map(moment).collect();
    let mut periods: BTreeMap<i64, (i64, i64)> = BTreeMap::new();
    moments.iter().for_each(|&moment| periods.entry(grid.floor(moment)).or_insert((moment, moment)).1 = moment);
    let inner = || periods.iter().skip(1).take(periods.len().saturating_sub(2));
    let silence = moments.windows(2).map(|pair| pair[1] - pair[0]).max()?;
    let length = grid.frequency()?.micros();
    let allowed = |mut edges: Vec<i64>, least: i64| {
        edges.sort_unstable();
        if edges.len() < TELLING_PERIODS {
            return least;
        }
        // A few may have been cut short by holidays or outages.
        let (usual, high) = (edges[edges.len() / 2], edges[edges.len() - 1 - edges.len() / 12]);
        high + (length / 64).max((high - usual) / 2)
    };
    let coverage = Coverage {
        first: *moments.first()?,
        last: *moments.last()?,
        lead: allowed(inner().map(|(&at, &(first, _))| first - grid.moment(at)).collect(), silence - 1),
        tail: allowed(inner().map(|(&at, &(_, last))| grid.moment(at + 1) - last).collect(), silence + length / 64),
    };
    let is_withheld = periods.len() > 2;
    warnings.extend(warning(coverage, calendar, is_withheld));
    is_withheld.then_some(coverage)
}

/// The series' coverage once these rows are in. Rows that are not `summed` each give a whole period.
pub(super) fn extended(
    series: &Series,
    records: &mut Records,
    timeline: &Timeline,
    is_summed: bool,
) -> Option<Coverage> {
    let (known, calendar) = (series.reading.coverage?, &series.calendar);
    let whole = || {
        let start = |step: i64| calendar.grid.moment(step + calendar.origin);
        Some((start(valued(records, timeline).min()?), start(valued(records, timeline).max()? + 1) - 1))
    };
    let Some((first, last)) = records.valued_moments.filter(|_| is_summed).or_else(whole) else { return Some(known) };
    let coverage = Coverage { first: known.first.min(first), last: known.last.max(last), ..known };
    let is_new = coverage.part_steps(calendar).iter().any(|step| !known.part_steps(calendar).contains(step));
    records.warnings.extend(warning(coverage, calendar, true).filter(|_| is_new));
    Some(coverage)
}

fn warning(coverage: Coverage, calendar: &Calendar, is_withheld: bool) -> Option<Warning> {
    let stamps: Vec<String> =
        coverage.part_steps(calendar).into_iter().filter_map(|step| calendar.stamp(step)).collect();
    let outcome = if is_withheld { "is held back until the rest is appended" } else { "is too low" };
    let message =
        format!("the rows cover only part of the period of {}, so its sum {outcome}", stamps.join(" and that of "));
    (!stamps.is_empty()).then(|| Warning::new("partial_period", message))
}
