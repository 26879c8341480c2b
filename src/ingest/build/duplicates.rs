//! Rows that fall on the same step.

use super::records::Records;
use crate::error::Error;
use crate::ingest::cells::Class;
use crate::ingest::messages::{listed, quoted};
use crate::ingest::table::TextColumn;
use crate::ingest::time::Timeline;
use crate::options::list_text;
use crate::series::{Calendar, DateFormat, Duplicates, Layout, StampStyle, Tally, TimeGrid};

#[derive(Debug, Clone, Copy)]
pub(crate) struct MergeRule {
    pub duplicates: Duplicates,
    /// Samples that jitter put on one step are the same measurement, and are averaged.
    pub is_jittered: bool,
}

/// One value for a step's rows and what it `held` before, or two rows that disagree. None if no row has a value.
#[inline]
pub(crate) fn value(
    records: &Records,
    rows: &[u32],
    rule: MergeRule,
    timeline: &Timeline,
    held: Option<(f64, Tally)>,
) -> Result<Option<(f64, Tally)>, [u32; 2]> {
    let duplicates = match rule.duplicates {
        Duplicates::Error if rows.len() > 1 => repeats(records, rows, rule, timeline)?,
        duplicates => duplicates,
    };
    let mut values = filled(&records.values, rows).map(|(_, value)| value);
    let Some(first) = values.next() else { return Ok(None) };
    let first = held.map_or((first, Tally::of(first)), |held| join(duplicates, held, first));
    Ok(Some(values.fold(first, |held, value| join(duplicates, held, value))))
}

fn join(rule: Duplicates, (held, tally): (f64, Tally), value: f64) -> (f64, Tally) {
    let value = match rule {
        Duplicates::Mean => return (tally.with(value).mean(), tally.with(value)),
        Duplicates::Sum => (held + value).clamp(f64::MIN, f64::MAX),
        Duplicates::Max => held.max(value),
        Duplicates::Min => held.min(value),
        Duplicates::Error | Duplicates::Last => value,
    };
    (value, Tally::of(value))
}

/// How to join rows that may only repeat each other. Those that came to the step from different moments, or that have
/// different labels, are not repeats even if their values are equal.
fn repeats(records: &Records, rows: &[u32], rule: MergeRule, timeline: &Timeline) -> Result<Duplicates, [u32; 2]> {
    let mut filled = filled(&records.values, rows).map(|(row, _)| row);
    let Some(first) = filled.next() else { return Ok(Duplicates::Last) };
    let is_other = |&row: &u32| {
        let mut labels = records.label_columns.iter().map(|&at| &records.table.columns[at]);
        !rule.is_jittered && timeline.near.contains(&row) || labels.any(|column| differs(records, column, [first, row]))
    };
    match filled.find(is_other) {
        Some(other) => Err([first, other]),
        None if rows[1..].iter().all(|row| timeline.near.contains(row)) => Ok(Duplicates::Mean),
        None => disagreement(&records.values, rows).map_or(Ok(Duplicates::Last), Err),
    }
}

/// Two rows whose values differ.
pub(crate) fn disagreement(column: &[f64], rows: &[u32]) -> Option<[u32; 2]> {
    let (last_row, last) = filled(column, rows).next_back()?;
    filled(column, rows).find(|&(_, value)| value != last).map(|(row, _)| [row, last_row])
}

/// Summed orders have a mean price, and one of their categories. What a step `held` before it had a value was a plan,
/// which a later plan or the first real row replaces; so do rows that bring only covariates.
pub(crate) fn covariate(
    records: &Records,
    nth: usize,
    rows: &[u32],
    rule: Duplicates,
    held: Option<Tally>,
    has_value: bool,
) -> Option<(f64, Tally)> {
    let column = &records.covariate_values[nth];
    let (_, last) = filled(column, rows).next_back()?;
    if records.covariates[nth].categories.is_some() || rule == Duplicates::Last {
        return Some((last, Tally::of(last)));
    }
    let first_real = rows.iter().position(|&row| records.values.get(row as usize).is_some_and(|value| !value.is_nan()));
    let (held, rows) = match first_real {
        _ if has_value && !records.values.is_empty() => (held, rows),
        Some(at) if column[rows[at] as usize].is_nan() => {
            (held.filter(|_| filled(column, &rows[..at]).next().is_none()), rows)
        }
        at => (None, &rows[at.unwrap_or(0)..]),
    };
    let tally = filled(column, rows).fold(held.unwrap_or_default(), |tally, (_, value)| tally.with(value));
    Some((tally.mean(), tally))
}

/// The rows that have a value in a column, which is empty if the rows leave it out.
fn filled(column: &[f64], rows: &[u32]) -> impl DoubleEndedIterator<Item = (u32, f64)> {
    rows.iter().filter_map(|&row| Some((row, *column.get(row as usize)?))).filter(|(_, value)| !value.is_nan())
}

fn differs(records: &Records, column: &TextColumn, rows: [u32; 2]) -> bool {
    let [first, second] = rows.map(|row| column.get(records.source_row(row as usize)));
    first != second
}

pub(crate) fn conflict(records: &Records, calendar: &Calendar, step: i64, rows: [u32; 2]) -> Error {
    let [first, second] = rows.map(|row| row as usize);
    let when = calendar.stamp(step).unwrap_or_else(|| match calendar.grid {
        TimeGrid::Counted { every: 1, .. } => (step + 1).to_string(),
        grid => DateFormat::count_of(grid.moment(step + calendar.origin)).to_string(),
    });
    let when = match [first, second].map(|record| records.stamp_cell(record)) {
        [Some(one), Some(other)] if one != other => format!("{when} ({} and {})", quoted(one), quoted(other)),
        [Some(cell), _] => quoted(cell),
        _ => when,
    };
    let key = records.keys.labels[records.keys.of(first)].join("/");
    let whose = if key.is_empty() { key } else { format!(" of {}", quoted(&key)) };
    let [(line, value), (other_line, other)] =
        [first, second].map(|record| (records.line(record), records.values[record]));
    let mut detail = format!("rows {line} and {other_line} both give {when}{whose}, as {value} and {other}; ");

    let mut labels: Vec<_> =
        records.table.columns.iter().filter(|column| differs(records, column, rows)).take(20).collect();
    labels.sort_by_cached_key(|column| Class::of_column(column).0 != Class::Text);
    let names: Vec<&str> = labels.iter().map(|column| column.name.as_str()).collect();
    if !names.is_empty() {
        detail += &format!(
            "if they are different series, add the column that tells them apart to `by` ({}); otherwise ",
            listed(&names)
        );
    }
    detail += "set `duplicates` to sum, mean, max, min or last";
    match calendar.grid {
        TimeGrid::Counted { .. } => detail += ", or `time` to none to take the rows in order",
        TimeGrid::Elapsed { .. } if calendar.style == StampStyle::Local => {
            detail += ", or `timezone` if the clock went back"
        }
        _ => {}
    }
    let mut error = Error::invalid("duplicate_stamp", detail);
    if !names.is_empty() {
        let by = &records.by[..records.by.len() - usize::from(records.table.reading.layout == Layout::Columns)];
        error =
            error.with_choice("by", names.iter().map(|name| list_text(by.iter().map(String::as_str).chain([*name]))));
    }
    error.with_choice("duplicates", ["sum", "mean", "max", "min", "last"])
}
