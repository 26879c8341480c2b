//! The days and hours behind a history's local steps.

use std::ops::Range;

use crate::series::civil::{DAY, date_of, first_day_of, month_of};
use crate::series::{Calendar, Frequency};

/// How finely dates can be told apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grain {
    /// Steps of a day or less.
    Days,
    /// Steps of several days.
    Weeks,
    /// Steps of this many months.
    Months(i64),
}

/// A *period* is a day if steps are shorter, and else a step. Periods are numbered consecutively.
#[derive(Debug, Clone, Copy)]
pub(crate) struct DateClock<'a> {
    calendar: &'a Calendar,
    pub grain: Grain,
    /// For steps under a day: the local time of step 0, and their length.
    within_day: Option<(i64, i64)>,
}

impl<'a> DateClock<'a> {
    /// None if there are no stamps, or if a step is so long that every date falls in it.
    pub(crate) fn of(calendar: &'a Calendar) -> Option<Self> {
        let (start, frequency) = (calendar.wall(0)?, calendar.grid.frequency()?);
        let grain = match frequency {
            Frequency::Months(months @ ..=6) => Grain::Months(months),
            _ if frequency.micros() <= DAY => Grain::Days,
            _ if frequency.micros() <= 28 * DAY => Grain::Weeks,
            _ => return None,
        };
        Some(Self { calendar, grain, within_day: (frequency.micros() < DAY).then(|| (start, frequency.micros())) })
    }

    pub(crate) fn is_within_day(&self) -> bool {
        self.within_day.is_some()
    }

    /// The local time of a local step.
    pub(crate) fn wall(&self, slot: i64) -> i64 {
        match self.within_day {
            Some((start, every)) => start + slot * every,
            None => self.calendar.wall(slot).unwrap_or(0),
        }
    }

    pub(crate) fn period(&self, slot: i64) -> i64 {
        if self.is_within_day() { self.wall(slot).div_euclid(DAY) } else { slot }
    }

    /// The periods that some local steps fall in.
    pub(crate) fn periods(&self, slots: Range<i64>) -> Range<i64> {
        self.period(slots.start)..self.period(slots.end - 1) + 1
    }

    /// The days of a period. A stamp is taken to begin its period, unless it is a month's last days.
    pub(crate) fn days(&self, period: i64) -> Range<i64> {
        let day = |period: i64| if self.is_within_day() { period } else { self.wall(period).div_euclid(DAY) };
        let first = day(period);
        match self.grain {
            Grain::Days => first..first + 1,
            Grain::Weeks => first..day(period + 1),
            Grain::Months(months) => {
                let month = month_of(first) - if date_of(first).day() > 21 { months - 1 } else { 0 };
                first_day_of(month)..first_day_of(month + months)
            }
        }
    }
}
