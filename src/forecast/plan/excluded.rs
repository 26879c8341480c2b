//! Stretches of a series that a model is to treat as unknown.

use std::ops::Range;

use jiff::fmt::temporal::Pieces;

use crate::error::{Error, Result};
use crate::series::Calendar;
use crate::series::civil::{DAY, SECOND, micros_of};

const MOST_STRETCHES: usize = 1000;

/// In microseconds on the series' local clock, so that it still holds once the series is replaced.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Excluded {
    pub first: i64,
    pub last: i64,
}

impl Excluded {
    /// Each text is `first/last`, or one date or time. A date stands for its whole day.
    pub(crate) fn parse_all(texts: &[String], calendar: &Calendar) -> Result<Vec<Self>> {
        let invalid = |fault: String| Error::invalid("invalid_option", format!("`exclude` {fault}"));
        if texts.len() > MOST_STRETCHES {
            return Err(invalid(format!("has {} stretches; give at most {MOST_STRETCHES}", texts.len())));
        }
        if !texts.is_empty() && !calendar.is_stamped() {
            return Err(invalid("needs a series with timestamps, and this one has none; leave it out".into()));
        }
        let stretch = |text: &String| {
            let (first, last) = text.split_once('/').unwrap_or((text, text));
            match moment(first, calendar).zip(moment(last, calendar)) {
                Some((first, last)) if first.first <= last.last => Ok(Self { first: first.first, last: last.last }),
                Some(_) => Err(invalid(format!("has `{text:.80}`, which ends before it starts; swap them"))),
                None => Err(invalid(format!("has `{text:.80}`; write a stretch as 2024-06-29/2024-07-18"))),
            }
        };
        texts.iter().map(stretch).collect()
    }

    /// Those of `steps` whose stamps lie inside.
    pub(crate) fn steps(self, calendar: &Calendar, steps: Range<i64>) -> Range<i64> {
        let first_from = |wall: i64| calendar.first_step_from(wall).min(steps.end).max(steps.start);
        first_from(self.first)..first_from(self.last + 1)
    }
}

/// A time, or the whole day of a date.
pub(crate) fn moment(text: &str, calendar: &Calendar) -> Option<Excluded> {
    // The `+` of an offset arrives as a space unless the query string encodes it.
    let text = if text.contains('T') { text.trim().replace(' ', "+") } else { text.trim().to_owned() };
    let pieces = Pieces::parse(&text).ok()?;
    let written = micros_of(pieces.date().to_datetime(pieces.time().unwrap_or_default()));
    let local = |offset: jiff::tz::Offset| calendar.zone.wall_at(written - i64::from(offset.seconds()) * SECOND);
    let first = pieces.to_numeric_offset().map_or(written, local);
    Some(Excluded { first, last: if pieces.time().is_some() { first } else { first + DAY - 1 } })
}
