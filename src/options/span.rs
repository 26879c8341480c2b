//! A length of time, as an option gives it.

use jiff::{Span, civil};
use serde_json::Value;

use super::value::{OptionShape, OptionValue, single, wrong};
use crate::error::Result;

/// A second or more, given as `90d`, `6h`, `daily` or in ISO 8601.
#[derive(Debug, Clone, Copy)]
pub struct TimeSpan {
    span: Span,
    micros: i64,
}

impl TimeSpan {
    /// None if it is under a second, or too long for any calendar.
    pub fn new(span: Span) -> Option<Self> {
        // From this day, a month is 30 days and a year 365.
        let duration = span.to_duration(civil::date(2001, 4, 1)).ok().filter(|duration| duration.as_secs() >= 1)?;
        Some(Self { span, micros: duration.as_micros().try_into().ok()? })
    }

    /// In the units that were given, for counting months and days on a calendar.
    pub fn span(self) -> Span {
        self.span
    }

    /// The nominal length.
    pub fn micros(self) -> i64 {
        self.micros
    }
}

impl OptionValue for TimeSpan {
    const SHAPE: OptionShape = OptionShape::Text;

    fn parse(name: &str, value: Value) -> Result<Self> {
        let text = single(name, value)?;
        let words = [("hourly", "PT1H"), ("daily", "P1D"), ("weekly", "P1W"), ("monthly", "P1M")];
        let spelled = words.iter().find(|(word, _)| *word == text).map_or(text.as_str(), |(_, span)| span);
        let span = spelled.parse().ok().and_then(Self::new);
        span.ok_or_else(|| wrong(name, &text.into(), "a duration of a second or more, such as PT15M, 6h, 90d or daily"))
    }
}
