//! Rows that fall on the same step.

use super::cells::Class;
use super::records::Records;
use super::time::{Format, Timeline};
use super::{listed, quoted};
use crate::error::Error;
use crate::series::{Calendar, Duplicates, Grid};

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

/// Jitter can put two samples on a step, which are then averaged; the same stamp twice is still a conflict.
pub fn rule_for(rule: Duplicates, rows: &[u32], timeline: &Timeline, is_jittered: bool) -> Duplicates {
    let are_near = || rows.len() > 1 && rows[1..].iter().all(|row| timeline.near.contains(row));
    if rule == Duplicates::Error && is_jittered && are_near() { Duplicates::Mean } else { rule }
}

pub fn conflict(records: &Records, calendar: &Calendar, step: i64, rows: [u32; 2]) -> Error {
    let [first, second] = rows.map(|row| row as usize);
    let when = calendar.stamp(step).unwrap_or_else(|| match calendar.grid {
        Grid::Counted { every: 1, .. } => (step + 1).to_string(),
        grid => Format::count_of(grid.moment(step + calendar.origin)).to_string(),
    });
    let key = records.keys.labels[records.keys.of(first)].join("/");
    let whose = if key.is_empty() { key } else { format!(" of {}", quoted(&key)) };
    let [(line, value), (other_line, other)] =
        [first, second].map(|record| (records.line(record), records.values[record]));
    let mut detail = format!("rows {line} and {other_line} both give {when}{whose}, as {value} and {other}; ");

    let differs = |column: &&super::table::Column| {
        column.get(records.source_row(first)) != column.get(records.source_row(second))
    };
    let mut labels: Vec<_> = records.table.columns.iter().filter(differs).take(20).collect();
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
        Grid::Counted { .. } => detail += ", or `time` to none to take the rows in order",
        Grid::Elapsed { .. } if calendar.style == crate::series::Style::Local => {
            detail += ", or `timezone` if the clock went back"
        }
        _ => {}
    }
    let mut error = Error::invalid("duplicate_stamp", detail);
    if !names.is_empty() {
        let by = &records.by
            [..records.by.len() - usize::from(records.table.reading.layout == crate::series::Layout::Columns)];
        error = error.with_choice(
            "by",
            names.iter().map(|name| by.iter().map(String::as_str).chain([*name]).collect::<Vec<_>>().join(",")),
        );
    }
    error.with_choice("duplicates", ["sum", "mean", "last"])
}
