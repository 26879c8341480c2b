//! How long a step is.

use std::fmt;

use jiff::Span;

use super::civil::{DAY, HOUR, MINUTE, SECOND, div_round};
use crate::error::{Error, Result};

const MEAN_MONTH: i64 = DAY * 36_525 / 1_200;
const LONGEST_YEARS: i64 = 100;

/// The length of a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Frequency {
    /// Elapsed microseconds.
    Elapsed(i64),
    /// Days of the local calendar, which a clock change makes 23 or 25 hours long.
    Days(i64),
    /// Some days of each week.
    WorkingDays,
    /// Two days of each month.
    HalfMonths,
    /// Months of the calendar.
    Months(i64),
}

impl Frequency {
    /// An ISO 8601 duration, or a word such as `daily`.
    pub fn parse(text: &str) -> Result<Self> {
        let named = match text.trim().to_ascii_lowercase().as_str() {
            "secondly" => Some(Self::Elapsed(SECOND)),
            "minutely" => Some(Self::Elapsed(MINUTE)),
            "hourly" => Some(Self::Elapsed(HOUR)),
            "daily" => Some(Self::Days(1)),
            "weekdays" => Some(Self::WorkingDays),
            "weekly" => Some(Self::Days(7)),
            "semimonthly" | "p0.5m" => Some(Self::HalfMonths),
            "monthly" => Some(Self::Months(1)),
            "quarterly" => Some(Self::Months(3)),
            "yearly" | "annual" => Some(Self::Months(12)),
            _ => text.trim().parse().ok().and_then(Self::from_span),
        };
        named.ok_or_else(|| {
            let text: String = text.chars().take(40).collect();
            let detail = format!(
                "`frequency` is {text:?}, and must be an ISO 8601 duration of up to {LONGEST_YEARS} years, such as \
                 PT5M, P1D or P3M, or one of hourly, daily, weekdays, weekly, monthly, quarterly, yearly"
            );
            Error::invalid("invalid_option", detail)
        })
    }

    fn from_span(span: Span) -> Option<Self> {
        let months = i64::from(span.get_years()) * 12 + i64::from(span.get_months());
        let rest = span.years(0).months(0).to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
        let micros = i64::try_from(rest.as_micros()).ok()?;
        let frequency = match (months, micros) {
            (1.., 0) => Self::Months(months),
            (0, 1..) if micros % DAY == 0 => Self::Days(micros / DAY),
            (0, 1..) => Self::Elapsed(micros),
            _ => return None,
        };
        (frequency.micros() <= LONGEST_YEARS * 12 * MEAN_MONTH).then_some(frequency)
    }

    /// Text that [`Self::parse`] reads as this.
    pub(crate) fn as_option(self) -> String {
        if self == Self::WorkingDays { "weekdays".to_owned() } else { self.to_string() }
    }

    /// The frequency of stamps that are about this far apart.
    pub(crate) fn near(micros: i64) -> Self {
        let months = div_round(micros, MEAN_MONTH);
        let is_near = |unit: i64| (micros - div_round(micros, unit) * unit).abs() <= micros / 20;
        match [DAY, HOUR, MINUTE, SECOND].into_iter().find(|&unit| is_near(unit)).unwrap_or(1) {
            DAY if is_near(MEAN_MONTH) && (months > 1 || micros > 29 * DAY) => Self::Months(months),
            DAY => Self::Days(div_round(micros, DAY)),
            unit => Self::Elapsed(div_round(micros, unit) * unit),
        }
    }

    /// `10 minutes`, `1 month`
    pub(crate) fn in_words(self) -> String {
        let (count, unit) = match self {
            Self::Elapsed(micros) if micros % HOUR == 0 => (micros / HOUR, "hour"),
            Self::Elapsed(micros) if micros % MINUTE == 0 => (micros / MINUTE, "minute"),
            Self::Elapsed(micros) if micros % SECOND == 0 => (micros / SECOND, "second"),
            Self::Elapsed(micros) => return format!("{} seconds", micros as f64 / SECOND as f64),
            Self::Days(days) if days % 7 == 0 => (days / 7, "week"),
            Self::Days(days) => (days, "day"),
            Self::WorkingDays => (1, "working day"),
            Self::HalfMonths => return "half a month".to_owned(),
            Self::Months(months) if months % 12 == 0 => (months / 12, "year"),
            Self::Months(months) => (months, "month"),
        };
        format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
    }

    /// The nominal length: a month is a twelfth of 365.25 days, and a working day is one day.
    pub fn micros(self) -> i64 {
        match self {
            Self::Elapsed(micros) => micros,
            Self::Days(days) => days * DAY,
            Self::WorkingDays => DAY,
            Self::HalfMonths => MEAN_MONTH / 2,
            Self::Months(months) => months * MEAN_MONTH,
        }
    }
}

/// ISO 8601, in the largest unit that divides the step.
impl fmt::Display for Frequency {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Elapsed(micros) if micros % HOUR == 0 => write!(out, "PT{}H", micros / HOUR),
            Self::Elapsed(micros) if micros % MINUTE == 0 => write!(out, "PT{}M", micros / MINUTE),
            Self::Elapsed(micros) => write!(out, "PT{}S", micros as f64 / SECOND as f64),
            Self::Days(days) if days % 7 == 0 => write!(out, "P{}W", days / 7),
            Self::Days(days) => write!(out, "P{days}D"),
            Self::WorkingDays => out.write_str("P1D"),
            Self::HalfMonths => out.write_str("P0.5M"),
            Self::Months(months) if months % 12 == 0 => write!(out, "P{}Y", months / 12),
            Self::Months(months) => write!(out, "P{months}M"),
        }
    }
}
