//! Rows that fall on the same step.

use super::cells::Class;
use super::records::Records;
use super::table::Column;
use super::time::{Format, Timeline};
use super::{listed, quoted};
use crate::error::Error;
use crate::series::{Calendar, Duplicates, Layout, StampStyle, TimeGrid};

/// One value for a step's rows, or two rows that disagree.
#[inline]
pub fn value(column: &[f64], rows: &[u32], rule: Duplicates) -> Result<f64, [u32; 2]> {
    if let [row] = rows {
        return Ok(column[*row as usize]);
    }
    let filled = || rows.iter().map(|&row| (row, column[row as usize])).filter(|(_, value)| !value.is_nan());
    let Some((last_row, last)) = filled().next_back() else { return Ok(f64::NAN) };
    let sum = || filled().map(|(_, value)| value).sum::<f64>().clamp(f64::MIN, f64::MAX);
    match rule {
        Duplicates::Error => {
            filled().find(|&(_, value)| value != last).map_or(Ok(last), |(row, _)| Err([row, last_row]))
        }
        Duplicates::Sum => Ok(sum()),
        Duplicates::Mean => Ok(sum() / filled().count() as f64),
        Duplicates::Last => Ok(last),
    }
}

/// Summed orders have a mean price, and one of their categories.
pub fn covariate(records: &Records, nth: usize, rows: &[u32], rule: Duplicates) -> f64 {
    let rule = if records.covariates[nth].categories.is_some() || rule == Duplicates::Last {
        Duplicates::Last
    } else {
        Duplicates::Mean
    };
    value(&records.covariate_values[nth], rows, rule).unwrap_or(f64::NAN)
}

/// The same for the values. Rows that came to a step from different moments, or that have different labels, are not
/// repeats even if their values are equal; but the samples that jitter brings together are averaged.
#[inline]
pub fn step_value(
    records: &Records,
    rows: &[u32],
    rule: Duplicates,
    timeline: &Timeline,
    is_jittered: bool,
) -> Result<f64, [u32; 2]> {
    let values = &records.values;
    if rows.len() == 1 || rule != Duplicates::Error {
        return value(values, rows, rule);
    }
    let mut filled = rows.iter().copied().filter(|&row| !values[row as usize].is_nan());
    let Some(first) = filled.next() else { return Ok(f64::NAN) };
    let is_other = |&row: &u32| {
        let mut labels = records.label_columns.iter().map(|&at| &records.table.columns[at]);
        !is_jittered && timeline.near.contains(&row) || labels.any(|column| differs(records, column, [first, row]))
    };
    match filled.find(is_other) {
        Some(other) => Err([first, other]),
        None if rows[1..].iter().all(|row| timeline.near.contains(row)) => value(values, rows, Duplicates::Mean),
        None => value(values, rows, rule),
    }
}

fn differs(records: &Records, column: &Column, rows: [u32; 2]) -> bool {
    let [first, second] = rows.map(|row| column.get(records.source_row(row as usize)));
    first != second
}

pub fn conflict(records: &Records, calendar: &Calendar, step: i64, rows: [u32; 2]) -> Error {
    let [first, second] = rows.map(|row| row as usize);
    let when = calendar.stamp(step).unwrap_or_else(|| match calendar.grid {
        TimeGrid::Counted { every: 1, .. } => (step + 1).to_string(),
        grid => Format::count_of(grid.moment(step + calendar.origin)).to_string(),
    });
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
    detail += "set `duplicates` to sum, mean or last";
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
        error = error.with_choice(
            "by",
            names.iter().map(|name| by.iter().map(String::as_str).chain([*name]).collect::<Vec<_>>().join(",")),
        );
    }
    error.with_choice("duplicates", ["sum", "mean", "last"])
}
