//! The inputs that a period's dates set. There are well over a thousand, and a day sets about ten.

use std::ops::Range;

use jiff::civil::Date;

use super::clock::{DateClock, Grain};
use super::holidays::Holidays;
use crate::series::civil::{date_of, day_of, weekday_of};

/// Terms of one kind, which are judged against the same noise. In the order of their numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TermFamily {
    /// How many more a month or quarter has than is usual.
    WorkingDays,
    /// Overlapping stretches of the month.
    PartOfMonth,
    /// Each day from its start, three from its end, and its first and last working day.
    DayOfMonth,
    /// Overlapping stretches of the year, three weeks apart.
    Season,
    /// The same, six days apart.
    PartOfSeason,
    DayOfYear,
    /// Such as November's fourth Thursday.
    WeekdayOfMonth,
    Easter,
    /// The days around any holiday, one at a weekend, and a day between one and a weekend.
    AnyHoliday,
    /// The days around each.
    NamedHoliday,
}

/// Carnival, the days around Easter, Ascension, Whitsun and Corpus Christi.
const FROM_EASTER: [i64; 29] =
    [-48, -47, -46, -10, -9, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 38, 39, 40, 48, 49, 50, 60];
const AROUND_ANY: i64 = 3;
const AROUND_NAMED: i64 = 7;
const NAMED_TERMS: usize = 2 * AROUND_NAMED as usize + 1;
/// The days before each month in a leap year, so that a date has one number in every year.
const BEFORE_MONTH: [usize; 12] = [0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335];
const SIZES: [usize; 9] = [1, 8, 36, 18, 61, 366, 12 * 5 * 7, FROM_EASTER.len(), 2 * AROUND_ANY as usize + 3];
const FIRSTS: [usize; SIZES.len() + 1] = {
    let (mut firsts, mut family) = ([0; SIZES.len() + 1], 0);
    while family < SIZES.len() {
        firsts[family + 1] = firsts[family] + SIZES[family];
        family += 1;
    }
    firsts
};

impl TermFamily {
    pub(crate) const ALL: [Self; 10] = [
        Self::WorkingDays,
        Self::PartOfMonth,
        Self::DayOfMonth,
        Self::Season,
        Self::PartOfSeason,
        Self::DayOfYear,
        Self::WeekdayOfMonth,
        Self::Easter,
        Self::AnyHoliday,
        Self::NamedHoliday,
    ];

    /// The number of its first term.
    #[inline]
    pub(crate) fn first(self) -> usize {
        FIRSTS[self as usize]
    }

    pub(crate) fn of(term: usize) -> Self {
        Self::ALL.into_iter().rfind(|family| family.first() <= term).unwrap_or(Self::WorkingDays)
    }

    /// The most days that one occurrence of a term covers.
    pub(crate) fn reach(self) -> i64 {
        match self {
            Self::WorkingDays => 1,
            Self::Season => 60,
            _ => 21,
        }
    }

    /// Whether a term that was seen only once can be trusted to come again: the feasts and the end of the year can.
    pub(crate) fn is_customary(self, term: usize) -> bool {
        let nth = term - self.first();
        match self {
            Self::Season | Self::PartOfSeason | Self::DayOfYear => {
                !(7..320).contains(&(nth * 366 / SIZES[self as usize]))
            }
            Self::Easter => (-3..=1).contains(&FROM_EASTER[nth]),
            Self::AnyHoliday | Self::NamedHoliday => true,
            _ => false,
        }
    }
}

pub(super) fn term_count(holidays: &Holidays) -> usize {
    TermFamily::NamedHoliday.first() + NAMED_TERMS * holidays.names
}

/// Calls `set` with each term of a period and its value. The values of a term that comes several times add up.
pub(super) fn set_terms(clock: &DateClock, holidays: &Holidays, period: i64, mut set: impl FnMut(usize, f32)) {
    let days = clock.days(period);
    let share = 1.0 / (days.end - days.start) as f32;
    let mut set = |family: TermFamily, nth: usize, value: f32| set(family.first() + nth, share * value);
    if matches!(clock.grain, Grain::Months(_)) {
        return set_months(days, holidays, set);
    }
    for day in days {
        set_date(day, clock.grain, &mut set);
        if !holidays.is_empty() {
            set_holidays(day, holidays, &mut set);
        }
    }
}

/// Fixed dates are the seasons' business here, so only what moves between months is set.
fn set_months(days: Range<i64>, holidays: &Holidays, mut set: impl FnMut(TermFamily, usize, f32)) {
    let weekdays_before = |day: i64| 5 * (day + 3).div_euclid(7) + weekday_of(day).min(5);
    let off = holidays.within(days.clone());
    let lost = off.chunk_by(|a, b| a.day == b.day).filter(|same| weekday_of(same[0].day) < 5).count();
    let working = weekdays_before(days.end) - weekdays_before(days.start) - lost as i64;
    let year = date_of(days.end - 1).year();
    let leap_day = Date::new(year, 2, 29).is_ok_and(|date| days.contains(&day_of(date)));
    set(TermFamily::WorkingDays, 0, 1.4 * working as f32 - (days.end - days.start - i64::from(leap_day)) as f32);
    let easter = easter(year);
    for (nth, offset) in FROM_EASTER.into_iter().enumerate() {
        if matches!(offset, -7 | -2 | 1) && days.contains(&(easter + offset)) {
            set(TermFamily::Easter, nth, 1.0);
        }
    }
    for holiday in off.iter().filter(|holiday| holiday.begins) {
        set(TermFamily::NamedHoliday, NAMED_TERMS * holiday.name + AROUND_NAMED as usize, 1.0);
    }
}

fn set_date(day: i64, grain: Grain, set: &mut impl FnMut(TermFamily, usize, f32)) {
    let (date, weekday) = (date_of(day), weekday_of(day) as usize);
    let (month, before) = (date.month() as usize - 1, date.day() as usize - 1);
    let after = (date.days_in_month() - date.day()) as usize;
    let mut between_knots = |family: TermFamily, turn: f32| {
        let knots = SIZES[family as usize];
        let knot = (turn * knots as f32) as usize;
        let onward = turn * knots as f32 - knot as f32;
        set(family, knot, 1.0 - onward);
        set(family, if knot + 1 < knots { knot + 1 } else { 0 }, onward);
    };
    let of_year = BEFORE_MONTH[month] + before;
    between_knots(TermFamily::PartOfMonth, before as f32 / (before + 1 + after) as f32);
    between_knots(TermFamily::Season, of_year as f32 / 366.0);
    between_knots(TermFamily::PartOfSeason, of_year as f32 / 366.0);
    set(TermFamily::DayOfYear, of_year, 1.0);
    set(TermFamily::DayOfMonth, before, 1.0);
    if after < 3 {
        set(TermFamily::DayOfMonth, 31 + after, 1.0);
    }
    for (nth, to_edge, at_weekend) in [(34, before, 0), (35, after, 4)] {
        if weekday < 5 && (to_edge == 0 || (weekday == at_weekend && to_edge < 3)) {
            set(TermFamily::DayOfMonth, nth, 1.0);
        }
    }
    let weeks = [(before < 28).then_some(before / 7), (after < 7).then_some(4)];
    for week in weeks.into_iter().flatten().filter(|_| grain == Grain::Days || weekday == 3) {
        set(TermFamily::WeekdayOfMonth, (month * 5 + week) * 7 + weekday, 1.0);
    }
    if (1..=5).contains(&month)
        && let Ok(nth) = FROM_EASTER.binary_search(&(day - easter(date.year())))
    {
        set(TermFamily::Easter, nth, 1.0);
    }
}

fn set_holidays(day: i64, holidays: &Holidays, set: &mut impl FnMut(TermFamily, usize, f32)) {
    let near = holidays.within(day - AROUND_NAMED..day + AROUND_NAMED + 1);
    for holiday in near.iter().filter(|holiday| holiday.begins) {
        set(TermFamily::NamedHoliday, NAMED_TERMS * holiday.name + (day - holiday.day + AROUND_NAMED) as usize, 1.0);
    }
    let is_holiday = |day: i64| near.iter().any(|holiday| holiday.day == day);
    let (weekday, own) = (weekday_of(day), AROUND_ANY as usize);
    if is_holiday(day) {
        return set(TermFamily::AnyHoliday, if weekday < 5 { own } else { 2 * own + 1 }, 1.0);
    }
    for offset in (-AROUND_ANY..=AROUND_ANY).filter(|offset| is_holiday(day - offset)) {
        set(TermFamily::AnyHoliday, (offset + AROUND_ANY) as usize, 1.0);
    }
    if (weekday == 0 && is_holiday(day + 1)) || (weekday == 4 && is_holiday(day - 1)) {
        set(TermFamily::AnyHoliday, 2 * own + 2, 1.0);
    }
}

/// Western Easter Sunday, by Gauss's rule as Lichtenberg completed it.
fn easter(year: i16) -> i64 {
    let (century, golden) = (i64::from(year / 100), i64::from(year % 19));
    let moon = (19 * golden + 15 + (3 * century + 3) / 4 - (8 * century + 13) / 25) % 30;
    let full_moon = Date::new(year, 3, 21).map_or(0, day_of) + moon - (moon + golden / 11) / 29;
    full_moon + 7 - (weekday_of(full_moon) + 1) % 7
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn easter_falls_on_its_known_days() {
        let known = ["1981-04-19", "2008-03-23", "2024-03-31", "2025-04-20", "2038-04-25", "2049-04-18"];
        for date in known.map(|text| text.parse::<Date>().unwrap()) {
            assert_eq!(date_of(easter(date.year())), date);
        }
    }
}
