//! Steps to stamps and back.

use std::fmt::Write;

use jiff::Span;
use jiff::fmt::temporal::Pieces;

use super::civil::{DAY, MILLISECOND, SECOND, WRITABLE, datetime_of, div_round, micros_of};
use super::frequency::Frequency;
use super::grid::{Days, TimeGrid};
use super::zone::Zone;
use crate::error::{Error, Result};

/// Numbers a grid's moments as steps. All the keys of a series share one. Steps before the first upload's are negative.
#[derive(Debug, Clone, PartialEq)]
pub struct Calendar {
    /// The moments that steps can fall on.
    pub(crate) grid: TimeGrid,
    /// The grid's position at step 0.
    pub(crate) origin: i64,
    /// How its wall clock relates to UTC.
    pub zone: Zone,
    /// How its stamps are written.
    pub style: StampStyle,
}

/// How stamps are written, which is how they came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StampStyle {
    /// A date alone.
    Date,
    /// A date and a time with no offset. Where an instant is needed, it counts as UTC.
    Local,
    /// A date, a time and an offset.
    Rfc3339,
}

impl Calendar {
    /// For values that have no stamps and no frequency.
    pub fn unstamped() -> Self {
        Self::counted(None)
    }

    /// Rows numbered from 1.
    pub fn counted(frequency: Option<Frequency>) -> Self {
        let grid = TimeGrid::Counted { first: 1, every: 1, frequency };
        Self { grid, origin: 0, zone: Zone::fixed(0), style: StampStyle::Date }
    }

    /// Step 0 is at `start`, an ISO 8601 date or date and time.
    pub fn parse(start: &str, frequency: &str) -> Result<Self> {
        let pieces = Pieces::parse(start)
            .map_err(|error| Error::invalid("invalid_option", format!("`start` is not an ISO 8601 date: {error}")))?;
        let wall = micros_of(pieces.date().to_datetime(pieces.time().unwrap_or_default()));
        let offset = pieces.to_numeric_offset().map(|offset| offset.seconds());
        let style = match (pieces.time(), offset) {
            (_, Some(_)) => StampStyle::Rfc3339,
            (Some(_), None) => StampStyle::Local,
            (None, None) => StampStyle::Date,
        };
        Ok(Self::starting(wall, Frequency::parse(frequency)?, Zone::fixed(offset.unwrap_or(0)), style))
    }

    /// Step 0 is at a wall-clock time, or at the first working day from it.
    pub(crate) fn starting(wall: i64, frequency: Frequency, zone: Zone, style: StampStyle) -> Self {
        let elapsed = matches!(frequency, Frequency::Elapsed(_));
        let moment = if elapsed { zone.instant_at(wall) } else { wall };
        let grid = TimeGrid::through(moment, frequency);
        let style = if elapsed && style == StampStyle::Date { StampStyle::Local } else { style };
        Self { grid, origin: grid.floor(moment - 1) + 1, zone, style }
    }

    /// Whether its steps are dates or times, and not row numbers.
    pub fn is_stamped(&self) -> bool {
        !matches!(self.grid, TimeGrid::Counted { .. })
    }

    /// ISO 8601.
    pub fn frequency(&self) -> Option<String> {
        self.grid.frequency().map(|frequency| frequency.to_string())
    }

    /// Nominal: a month is a twelfth of 365.25 days, and a working day is one day.
    pub fn step_seconds(&self) -> Option<f64> {
        self.grid.frequency().map(|frequency| frequency.micros() as f64 / SECOND as f64)
    }

    /// The days of a working week.
    pub fn weekdays(&self) -> Option<Vec<&'static str>> {
        let TimeGrid::Dated { days: Days::Weekdays(mask), .. } = self.grid else { return None };
        let names = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
        Some((0..7).filter(|day| mask >> day & 1 == 1).map(|day| names[day]).collect())
    }

    /// Seven, unless it is a working week.
    pub fn days_per_week(&self) -> usize {
        self.weekdays().map_or(7, |days| days.len())
    }

    /// Appends nothing if there are no stamps.
    pub fn write_stamp(&self, step: i64, out: &mut String) {
        let Some(wall) = self.wall(step) else { return };
        let time = datetime_of(wall);
        let digits = |out: &mut String, before: Option<char>, pair: i8| {
            out.extend(before);
            out.extend([pair / 10, pair % 10].map(|digit| char::from(b'0' + digit as u8)));
        };
        digits(out, None, (time.year() / 100) as i8);
        digits(out, None, (time.year() % 100) as i8);
        digits(out, Some('-'), time.month());
        digits(out, Some('-'), time.day());
        if self.style == StampStyle::Date {
            return;
        }
        digits(out, Some('T'), time.hour());
        digits(out, Some(':'), time.minute());
        digits(out, Some(':'), time.second());
        // Writing to a String cannot fail.
        let _ = match wall.rem_euclid(SECOND) {
            0 => Ok(()),
            micros if micros % MILLISECOND == 0 => write!(out, ".{:03}", micros / MILLISECOND),
            micros => write!(out, ".{micros:06}"),
        };
        if self.style == StampStyle::Rfc3339 {
            match div_round(wall - self.instant(step), 60 * SECOND) {
                0 => out.push('Z'),
                minutes => {
                    digits(out, Some(if minutes < 0 { '-' } else { '+' }), (minutes.abs() / 60) as i8);
                    digits(out, Some(':'), (minutes.abs() % 60) as i8);
                }
            }
        }
    }

    /// ISO 8601; None if there are no stamps.
    pub fn stamp(&self, step: i64) -> Option<String> {
        self.is_stamped().then(|| {
            let mut out = String::new();
            self.write_stamp(step, &mut out);
            out
        })
    }

    /// Milliseconds since 1970; None if there are no stamps.
    pub fn epoch_ms(&self, step: i64) -> Option<i64> {
        let wall = self.wall(step)?;
        Some(if self.style == StampStyle::Local { wall } else { self.instant(step) }.div_euclid(MILLISECOND))
    }

    /// The inverse of [`Self::epoch_ms`].
    pub fn step_at_or_before(&self, epoch_ms: i64) -> Option<i64> {
        let micros = epoch_ms.saturating_add(1).saturating_mul(MILLISECOND).clamp(WRITABLE.start, WRITABLE.end) - 1;
        let moment = match (self.grid, self.style) {
            (TimeGrid::Counted { .. }, _) => return None,
            (TimeGrid::Elapsed { .. }, StampStyle::Local) => self.zone.instant_at(micros),
            (TimeGrid::Elapsed { .. }, _) | (TimeGrid::Dated { .. }, StampStyle::Local) => micros,
            (TimeGrid::Dated { .. }, _) => self.zone.wall_at(micros),
        };
        Some(self.grid.floor(moment) - self.origin)
    }

    /// `step` plus the change of UTC offset since step 0, in steps, so that its remainder follows the wall clock.
    pub fn local_step(&self, step: i64) -> i64 {
        match (self.grid, &self.zone) {
            (_, Zone::Offsets(changes)) if changes.len() == 1 => step,
            (TimeGrid::Elapsed { every, .. }, zone) if every < DAY => {
                let change = zone.offset_at(self.moment(step)) - zone.offset_at(self.moment(0));
                step + i64::from(change) * SECOND / every
            }
            _ => step,
        }
    }

    /// Fails if the step has no stamp that can be written.
    pub fn check_step(&self, step: i64) -> Result<()> {
        if !self.is_stamped() || WRITABLE.contains(&self.moment(step)) {
            return Ok(());
        }
        Err(Error::invalid("out_of_calendar", "the stamps would run past the year 9999; ask for fewer steps"))
    }

    /// The earliest step that is less than `keep` older than `latest`. None if a step has no length.
    pub(crate) fn first_within(&self, keep: Span, latest: i64) -> Option<i64> {
        let (grid, position) = match self.grid {
            TimeGrid::Counted { frequency, .. } => (TimeGrid::through(0, frequency?), 0),
            grid => (grid, latest + self.origin),
        };
        let now = datetime_of(grid.moment(position));
        let mut then = now.saturating_sub(keep);
        // A month before the end of February is the end of January.
        let is_monthly = matches!(grid.frequency(), Some(Frequency::Months(_)));
        if is_monthly && now == now.last_of_month() && then.day() == now.day() {
            then = then.last_of_month();
        }
        Some(latest - (position - grid.floor(micros_of(then)) - 1).max(0))
    }

    /// The first step at or after a time on the local clock, in a series with stamps.
    pub(crate) fn first_step_from(&self, wall: i64) -> i64 {
        let moment = if matches!(self.grid, TimeGrid::Elapsed { .. }) { self.zone.instant_at(wall) } else { wall };
        self.grid.floor(moment - 1) + 1 - self.origin
    }

    fn moment(&self, step: i64) -> i64 {
        self.grid.moment(step.saturating_add(self.origin))
    }

    /// Microseconds since 1970 on the local clock; None if there are no stamps.
    pub(crate) fn wall(&self, step: i64) -> Option<i64> {
        match self.grid {
            TimeGrid::Counted { .. } => None,
            TimeGrid::Elapsed { .. } => Some(self.zone.wall_at(self.moment(step))),
            TimeGrid::Dated { .. } => Some(self.moment(step)),
        }
    }

    fn instant(&self, step: i64) -> i64 {
        match self.grid {
            TimeGrid::Dated { .. } => self.zone.instant_at(self.moment(step)),
            _ => self.moment(step),
        }
    }
}
