//! How far ahead, in steps or as a length of time.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::options::{InRange, OptionShape, OptionValue, TimeSpan, single};
use crate::series::civil::{datetime_of, div_round, micros_of};
use crate::series::{Frequency, Series};

/// A stretch that begins where a forecast does.
#[derive(Debug, Clone, Copy)]
pub enum Horizon {
    /// This many steps.
    Steps(usize),
    /// The steps that begin within this time.
    Lasting(TimeSpan),
}

impl From<usize> for Horizon {
    fn from(steps: usize) -> Self {
        Self::Steps(steps)
    }
}

impl OptionValue for Horizon {
    const SHAPE: OptionShape = OptionShape::NumberOrWord;

    fn parse(name: &str, value: Value) -> Result<Self> {
        let text = single(name, value.clone())?;
        let steps = usize::parse(name, value.clone()).map(Self::Steps);
        steps.or_else(|_| TimeSpan::parse(name, value).map(Self::Lasting)).map_err(|_| {
            let detail = format!(
                "`{name}` is \"{text:.60}\", and must be a whole number of steps, or a duration such as 13w or 3mo"
            );
            Error::invalid("invalid_option", detail)
        })
    }
}

impl InRange for Horizon {
    type Number = usize;

    fn check_range(&self, name: &str, range: &RangeInclusive<usize>) -> Result<()> {
        match self {
            Self::Steps(steps) => steps.check_range(name, range),
            Self::Lasting(_) => Ok(()),
        }
    }
}

impl Horizon {
    /// From 1 to `most`, counted from the series' end. `name` is the option that gave it.
    pub(crate) fn steps(self, name: &str, series: &Series, most: usize) -> Result<usize> {
        let time = match self {
            Self::Steps(steps) => return steps.check_range(name, &(1..=most)).map(|()| steps),
            Self::Lasting(time) => time,
        };
        let (calendar, first, span) = (&series.calendar, series.end(), time.span());
        let refuse = |fault: String| Err(Error::invalid("invalid_option", format!("`{name}` is {span:#}, {fault}")));
        let Some(frequency) = calendar.grid.frequency() else {
            return refuse("but the series' steps have no length; give a number of steps, or a `frequency`".into());
        };
        // February is shorter than the nominal month.
        if (time.micros() as f64) < 0.9 * frequency.micros() as f64 {
            return refuse(format!("which is less than one step of {frequency}; `m` is minutes, and `mo` months"));
        }
        let has_dates = [span.get_years().into(), span.get_months(), span.get_weeks(), span.get_days()] != [0; 4];
        let steps = match (frequency, calendar.wall(first)) {
            (Frequency::Months(_) | Frequency::HalfMonths, _) => div_round(time.micros(), frequency.micros()),
            // A day on which the clocks change is still one day.
            (_, Some(wall)) if has_dates => {
                calendar.first_step_from(micros_of(datetime_of(wall).saturating_add(span))) - first
            }
            _ => (time.micros() - 1) / frequency.micros() + 1,
        };
        match steps.max(1) as usize {
            steps if steps > most => refuse(format!("which is {steps} steps of {frequency}, and the limit is {most}")),
            steps => Ok(steps),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::series::{Calendar, Zone};

    /// For a series whose one value is at `last`.
    fn steps(horizon: &str, last: &str, frequency: &str) -> Result<usize> {
        let series = Series::from_values(Calendar::parse(last, frequency)?, vec![1.0]);
        Horizon::parse("horizon", horizon.into())?.steps("horizon", &series, 1000)
    }

    #[test]
    fn a_duration_counts_the_steps_that_begin_within_it() {
        for (horizon, last, frequency, expected) in [
            ("13w", "2025-12-31", "daily", 91),
            ("13w", "2025-12-29", "weekly", 13),
            ("10d", "2025-12-29", "weekly", 2),
            ("P2M", "2025-12-31", "daily", 59),
            ("1mo", "2026-02-28", "daily", 31),
            ("2w", "2026-01-02", "weekdays", 10),
            ("1y", "2026-01-31", "monthly", 12),
            ("90d", "2026-01-01", "monthly", 3),
            ("90m", "2026-01-01T00:00:00", "hourly", 2),
            ("7", "2026-01-01", "monthly", 7),
        ] {
            assert_eq!(steps(horizon, last, frequency).unwrap(), expected, "{horizon} of {frequency}");
        }
    }

    #[test]
    fn a_day_follows_the_clock_and_24_hours_do_not() {
        let mut calendar = Calendar::parse("2026-03-28T22:00:00Z", "hourly").unwrap();
        calendar.zone = Zone::parse("Europe/Berlin").unwrap();
        let series = Series::from_values(calendar, vec![1.0]);
        let steps = |text: &str| Horizon::parse("", text.into()).unwrap().steps("", &series, 100).unwrap();
        assert_eq!(["1d", "24h"].map(steps), [23, 24]);
    }

    #[test]
    fn a_duration_under_a_step_or_over_the_limit_is_refused() {
        assert!(steps("3m", "2026-01-01", "daily").unwrap_err().detail.contains("`mo` months"));
        assert!(steps("3y", "2026-01-01", "daily").unwrap_err().detail.contains("1096 steps"));
    }
}
