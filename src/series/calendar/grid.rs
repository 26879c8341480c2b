//! The moments on which a series' points fall, numbered by consecutive positions.

use super::civil::{DAY, date_of, first_day_of, month_of, weekday_of};
use super::frequency::Frequency;

/// A moment is a row's number, an instant or a wall-clock time, as each kind of grid says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum TimeGrid {
    /// Numbers, for points with no stamps. A frequency may still be known.
    Counted { first: i64, every: i64, frequency: Option<Frequency> },
    /// Instants. Before the anchor they are `earlier_every` apart, which differs from `every` if the sampler drifted.
    Elapsed { anchor: i64, every: i64, earlier_every: i64 },
    /// Wall-clock times: one time of day on certain days.
    Dated { days: Days, time: i64 },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Days {
    Every {
        anchor: i64,
        every: i64,
    },
    /// Bit 0 is Monday. Never zero.
    Weekdays(u8),
    /// Two days of each month, in order.
    HalfMonths([u8; 2]),
    Months {
        anchor: i64,
        every: i64,
        day: MonthDay,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum MonthDay {
    /// Or the last day of a shorter month, so 31 is the month's end.
    Day(u8),
    FirstWorking,
    LastWorking,
    /// `nth` counts from 0, and 4 is the last.
    Weekday {
        weekday: u8,
        nth: u8,
    },
}

pub(crate) const MONDAY_TO_FRIDAY: u8 = 0b1_1111;

impl TimeGrid {
    /// The grid of a frequency that has `moment` on it.
    pub(crate) fn through(moment: i64, frequency: Frequency) -> Self {
        let day = moment.div_euclid(DAY);
        let date = date_of(day);
        let day_of_month = if date == date.last_of_month() { 31 } else { date.day() as u8 };
        let days = match frequency {
            Frequency::Elapsed(every) => return Self::Elapsed { anchor: moment, every, earlier_every: every },
            Frequency::Days(every) => Days::Every { anchor: day, every },
            Frequency::WorkingDays => Days::Weekdays(MONDAY_TO_FRIDAY),
            Frequency::HalfMonths => Days::HalfMonths(match day_of_month {
                15 | 31 => [15, 31],
                early @ ..15 => [early, early + 15],
                late => [late - 15, late],
            }),
            Frequency::Months(every) => Days::Months { anchor: month_of(day), every, day: MonthDay::Day(day_of_month) },
        };
        Self::Dated { days, time: moment.rem_euclid(DAY) }
    }

    pub(crate) fn frequency(&self) -> Option<Frequency> {
        Some(match *self {
            Self::Counted { frequency, .. } => return frequency,
            Self::Elapsed { every, .. } => Frequency::Elapsed(every),
            Self::Dated { days: Days::Every { every, .. }, .. } => Frequency::Days(every),
            Self::Dated { days: Days::Weekdays(_), .. } => Frequency::WorkingDays,
            Self::Dated { days: Days::HalfMonths(_), .. } => Frequency::HalfMonths,
            Self::Dated { days: Days::Months { every, .. }, .. } => Frequency::Months(every),
        })
    }

    pub(crate) fn moment(&self, position: i64) -> i64 {
        match *self {
            Self::Counted { first, every, .. } => position.saturating_mul(every).saturating_add(first),
            Self::Elapsed { anchor, every, earlier_every } => {
                position.saturating_mul(if position < 0 { earlier_every } else { every }).saturating_add(anchor)
            }
            Self::Dated { days, time } => days.day(position).saturating_mul(DAY).saturating_add(time),
        }
    }

    /// The last position at or before `moment`.
    pub(crate) fn floor(&self, moment: i64) -> i64 {
        match *self {
            Self::Counted { first, every, .. } => (moment - first).div_euclid(every),
            Self::Elapsed { anchor, every, earlier_every } => {
                (moment - anchor).div_euclid(if moment < anchor { earlier_every } else { every })
            }
            Self::Dated { days, time } => days.floor((moment - time).div_euclid(DAY)),
        }
    }

    /// The nearest position, and how far `moment` is after it.
    pub(crate) fn nearest(&self, moment: i64) -> (i64, i64) {
        let floor = self.floor(moment);
        let late = moment - self.moment(floor);
        if late == 0 {
            return (floor, 0);
        }
        let early = self.moment(floor + 1) - moment;
        if late <= early { (floor, late) } else { (floor + 1, -early) }
    }
}

impl Days {
    fn day(self, position: i64) -> i64 {
        match self {
            Self::Every { anchor, every } => position.saturating_mul(every).saturating_add(anchor),
            Self::Weekdays(mask) => {
                let count = i64::from(mask.count_ones());
                let later = (0..position.rem_euclid(count)).fold(mask, |days, _| days & (days - 1));
                position.div_euclid(count).saturating_mul(7).saturating_add(i64::from(later.trailing_zeros()) - 3)
            }
            Self::HalfMonths(days) => MonthDay::Day(days[position.rem_euclid(2) as usize]).day(position.div_euclid(2)),
            Self::Months { anchor, every, day } => day.day(position.saturating_mul(every).saturating_add(anchor)),
        }
    }

    fn floor(self, day: i64) -> i64 {
        let latest = match self {
            Self::Every { anchor, every } => return (day - anchor).div_euclid(every),
            Self::Weekdays(mask) => {
                let so_far = u32::from(mask) & ((2 << weekday_of(day)) - 1);
                return (day + 3).div_euclid(7) * i64::from(mask.count_ones()) + i64::from(so_far.count_ones()) - 1;
            }
            Self::HalfMonths(_) => month_of(day) * 2 + 1,
            Self::Months { anchor, every, .. } => (month_of(day) - anchor).div_euclid(every),
        };
        (latest - 1..=latest).rev().find(|&position| self.day(position) <= day).unwrap_or(latest - 2)
    }
}

impl MonthDay {
    pub(crate) fn day(self, month: i64) -> i64 {
        let first = first_day_of(month);
        let last = (first_day_of(month.saturating_add(1)) - 1).max(first);
        match self {
            Self::Day(day) => (first + i64::from(day) - 1).min(last),
            Self::FirstWorking => first + if weekday_of(first) > 4 { 7 - weekday_of(first) } else { 0 },
            Self::LastWorking => last - (weekday_of(last) - 4).max(0),
            Self::Weekday { weekday, nth } => {
                let day = first + (i64::from(weekday) - weekday_of(first)).rem_euclid(7) + 7 * i64::from(nth);
                if day > last { day - 7 } else { day }
            }
        }
    }
}
