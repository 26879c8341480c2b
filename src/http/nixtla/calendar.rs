//! From a pandas or polars frequency and each series' first stamp to a calendar.

use jiff::fmt::temporal::Pieces;

use super::fields::refusal;
use crate::error::Result;
use crate::series::civil::{DAY, HOUR, MILLISECOND, MINUTE, SECOND, micros_of};
use crate::series::{Calendar, Frequency, StampStyle, Zone};

/// What the client sends in place of an integer frequency.
const INTEGER_ALIAS: &str = "MS";

/// The calendar, and each series' first step on it. Series that have no stamps are taken to end together.
pub(super) fn lay_out(alias: &str, starts: Option<&[String]>, sizes: &[usize]) -> Result<(Calendar, Vec<i64>)> {
    let frequency = frequency(alias);
    let Some((frequency, starts)) = frequency.zip(starts) else {
        // With no dates, a week of working days would be taken to have seven.
        let known = frequency.filter(|&frequency| alias != INTEGER_ALIAS && frequency != Frequency::WorkingDays);
        let longest = sizes.iter().copied().max().unwrap_or(0);
        return Ok((Calendar::counted(known), sizes.iter().map(|size| (longest - size) as i64).collect()));
    };
    if starts.len() != sizes.len() {
        return Err(refusal(format!("`start_datetime` has {} stamps for {} series", starts.len(), sizes.len())));
    }
    let walls: Vec<i64> = starts.iter().map(|start| wall_clock(start)).collect::<Result<_>>()?;
    let first = walls.iter().copied().min().unwrap_or(0);
    let calendar = Calendar::starting(first, frequency, Zone::fixed(0), StampStyle::Local);
    // The client stamps the reply itself, so a series on another weekday or day of the month may take the nearest.
    let steps = walls.iter().map(|&wall| calendar.grid.nearest(wall).0 - calendar.origin).collect();
    Ok((calendar, steps))
}

/// The client sends an offset only if it never changes, so the wall clock says all.
fn wall_clock(stamp: &str) -> Result<i64> {
    let unreadable = |_| refusal(format!("`start_datetime` has {stamp:.40}, which is not an ISO 8601 date or time"));
    let pieces = Pieces::parse(stamp).map_err(unreadable)?;
    Ok(micros_of(pieces.date().to_datetime(pieces.time().unwrap_or_default())))
}

/// None for steps that no calendar of ours has, such as business hours. Their seasons are found from the values.
fn frequency(alias: &str) -> Option<Frequency> {
    // What follows a dash only anchors the steps, as the stamps do.
    let mut rest = alias.split('-').next()?.trim();
    match rest.strip_prefix('1').unwrap_or(rest) {
        "B" => return Some(Frequency::WorkingDays),
        "SM" | "SME" | "SMS" => return Some(Frequency::HalfMonths),
        _ => {}
    }
    let (mut months, mut micros) = (0.0, 0.0);
    while !rest.is_empty() {
        let (count, tail) = rest.split_at(rest.find(char::is_alphabetic)?);
        let unit;
        (unit, rest) = tail.split_at(tail.find(|c: char| !c.is_alphabetic()).unwrap_or(tail.len()));
        let (unit_months, unit_micros) = unit_length(unit, !count.is_empty())?;
        let count: f64 = if count.is_empty() { 1.0 } else { count.parse().ok()? };
        (months, micros) = (months + count * unit_months as f64, micros + count * unit_micros as f64);
    }
    let seconds = micros / SECOND as f64;
    Frequency::parse(&format!("P{months}MT{seconds:.6}S")).ok()
}

/// In months and microseconds. polars always writes a count, and its `m` is a minute where pandas' is a month.
fn unit_length(unit: &str, has_count: bool) -> Option<(i64, i64)> {
    let micros = match unit {
        "us" | "U" => 1,
        "ms" | "L" => MILLISECOND,
        "s" | "S" => SECOND,
        "min" | "Min" | "T" => MINUTE,
        "m" if has_count => MINUTE,
        "h" | "H" => HOUR,
        "d" | "D" => DAY,
        "w" | "W" => 7 * DAY,
        // Less any mark of business days, and of the period's start or end.
        _ => match unit.to_ascii_uppercase().trim_start_matches(['C', 'B']).trim_end_matches(['S', 'E']) {
            "M" | "WOM" | "LWOM" => return Some((1, 0)),
            "Q" | "REQ" => return Some((3, 0)),
            "HY" => return Some((6, 0)),
            "Y" | "A" | "R" => return Some((12, 0)),
            _ => return None,
        },
    };
    Some((0, micros))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_of_pandas_and_polars_are_read() {
        for (aliases, expected) in [
            ("h H 1h 60min 60m", "PT1H"),
            ("15min 15T 15m 0.25h", "PT15M"),
            ("1h30m 1h30min", "PT90M"),
            ("100ms 100L", "PT0.1S"),
            ("D 1d 24h", "P1D"),
            ("W W-MON 1w 7D", "P1W"),
            ("M m ME MS 1MS BME CBMS WOM-1MON", "P1M"),
            ("Q QE-DEC QS-OCT BQS 1q 3MS", "P3M"),
            ("Y YE-DEC AS-JAN 1y BYS", "P1Y"),
            ("SME-15 SMS", "P0.5M"),
        ] {
            for alias in aliases.split(' ') {
                assert_eq!(frequency(alias).map(|read| read.to_string()).as_deref(), Some(expected), "{alias}");
            }
        }
        assert_eq!(frequency("B"), Some(Frequency::WorkingDays));
        for alias in ["bh", "cbh", "C", "2B", "11B", "1i", "ns", "0h", "", "7", "99999999999999999999Y"] {
            assert_eq!(frequency(alias), None, "{alias}");
        }
    }

    #[test]
    fn each_series_starts_on_its_own_step() {
        let steps = |alias, starts: [&str; 2]| lay_out(alias, Some(&starts.map(String::from)), &[9, 9]).unwrap().1;
        assert_eq!(steps("h", ["2025-01-07T03:00:00+05:30", "2025-01-06T00:00:00+05:30"]), [27, 0]);
        assert_eq!(steps("B", ["2025-01-03", "2025-01-06"]), [0, 1]);
        assert_eq!(steps("BME", ["2024-01-31", "2024-03-29"]), [0, 2]);
        assert_eq!(steps("SMS", ["2024-01-15", "2024-03-01"]), [0, 3]);
    }

    #[test]
    fn an_integer_frequency_is_not_taken_for_months() {
        let (calendar, steps) = lay_out("MS", None, &[5, 9]).unwrap();
        assert_eq!((calendar.frequency(), steps), (None, vec![4, 0]));
    }
}
