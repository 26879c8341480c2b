//! Dates and times as plain integers: days and microseconds since 1970, and months since the year 0.

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

pub(crate) const MILLISECOND: i64 = 1_000;
pub(crate) const SECOND: i64 = 1_000_000;
pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;

/// From the year 1 to the last days of 9999, with room for any UTC offset.
pub(crate) const WRITABLE: std::ops::Range<i64> = FIRST_DAY * DAY..2_932_895 * DAY;

/// 1 January of the year 1.
const FIRST_DAY: i64 = -719_162;
const EPOCH: Date = Date::constant(1970, 1, 1);

pub(crate) fn day_of(date: Date) -> i64 {
    let years = i64::from(date.year()) - 1;
    let leap_days = years.div_euclid(4) - years.div_euclid(100) + years.div_euclid(400);
    FIRST_DAY + 365 * years + leap_days + i64::from(date.day_of_year()) - 1
}

pub(crate) fn date_of(day: i64) -> Date {
    EPOCH.saturating_add(SignedDuration::from_secs(day.saturating_mul(86_400)))
}

pub(crate) fn micros_of(datetime: DateTime) -> i64 {
    datetime.duration_since(EPOCH.at(0, 0, 0, 0)).as_micros() as i64
}

pub(crate) fn timestamp_of(micros: i64) -> Timestamp {
    Timestamp::from_microsecond(micros.clamp(WRITABLE.start, WRITABLE.end)).expect("clamped to the supported range")
}

pub(crate) fn datetime_of(micros: i64) -> DateTime {
    Offset::UTC.to_datetime(timestamp_of(micros))
}

pub(crate) fn month_of(day: i64) -> i64 {
    let date = date_of(day);
    i64::from(date.year()) * 12 + i64::from(date.month()) - 1
}

/// Months past the supported years give the nearest one that is outside [`WRITABLE`].
pub(crate) fn first_day_of(month: i64) -> i64 {
    match Date::new(month.div_euclid(12).clamp(-1, 10_000) as i16, month.rem_euclid(12) as i8 + 1, 1) {
        Ok(date) => day_of(date),
        Err(_) => day_of(Date::MAX) + 1,
    }
}

/// Monday is 0.
pub(crate) fn weekday_of(day: i64) -> i64 {
    (day + 3).rem_euclid(7)
}

/// `value / unit`, to the nearest whole number.
pub(crate) fn div_round(value: i64, unit: i64) -> i64 {
    (value + unit / 2).div_euclid(unit)
}
