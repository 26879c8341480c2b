//! The options that shape a reply and leave its numbers alone.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::error::{Error, Result};
use crate::options::{option_group, option_words};
use crate::series::Calendar;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReplyFormat {
    Json,
    Rows,
    Csv,
    Svg,
    Table,
}

option_words!(ReplyFormat { "json" => Json, "rows" => Rows, "csv" => Csv, "svg" => Svg, "table" => Table });

option_group! {
    pub(crate) struct ViewOptions {
        /// `rows` is the bare array, and `svg` a chart
        format: ReplyFormat,
        /// The first time to include, in epoch milliseconds or RFC 3339
        from: String,
        /// The last time to include
        to: String,
    }
}

option_group! {
    pub(crate) struct ForecastViewOptions {
        /// Past points to include
        history: usize where 0..=usize::MAX,
    } with {
        view: ViewOptions,
    }
}

impl ReplyFormat {
    pub(crate) fn content_type(self) -> &'static str {
        match self {
            Self::Json | Self::Rows => "application/json",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Svg => "image/svg+xml",
            Self::Table => "text/plain; charset=utf-8",
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct View {
    pub format: ReplyFormat,
    /// Whether CSV starts with the mark without which Excel and Power Query do not see UTF-8.
    pub byte_order_mark: bool,
    /// Past points to put before each key's forecast.
    pub(super) history: usize,
    /// The calendar steps from `from` to `to`.
    pub(super) steps: RangeInclusive<i64>,
}

impl View {
    pub(crate) fn new(options: &ViewOptions, default: ReplyFormat, calendar: &Calendar) -> Result<Self> {
        let format = options.format.unwrap_or(default);
        let (from, to) = (instant("from", &options.from, calendar)?, instant("to", &options.to, calendar)?);
        if from.zip(to).is_some_and(|(from, to)| from > to) {
            return Err(Error::invalid("invalid_option", "`from` is later than `to`; swap them"));
        }
        let first = from.and_then(|from| calendar.step_at_or_before(from - 1)).map_or(i64::MIN, |before| before + 1);
        let last = to.and_then(|to| calendar.step_at_or_before(to)).unwrap_or(i64::MAX);
        Ok(Self { format, byte_order_mark: true, history: 0, steps: first..=last })
    }

    /// Without `history`, `from` shows every past point since, and a chart enough for context.
    pub(crate) fn of_forecast(
        options: &ForecastViewOptions,
        default: ReplyFormat,
        calendar: &Calendar,
        horizon: usize,
    ) -> Result<Self> {
        let view = Self::new(&options.view, default, calendar)?;
        let history = match options.history {
            Some(history) => history,
            None if options.view.from.is_some() => usize::MAX,
            None if view.format == ReplyFormat::Svg => (4 * horizon).max(48),
            None => 0,
        };
        Ok(Self { history, ..view })
    }
}

/// An option's time, in epoch milliseconds.
fn instant(name: &str, text: &Option<String>, calendar: &Calendar) -> Result<Option<i64>> {
    let Some(text) = text else { return Ok(None) };
    if !calendar.is_stamped() {
        let detail = format!("`{name}` needs a series with timestamps, and this one has none; leave it out");
        return Err(Error::invalid("invalid_option", detail));
    }
    // The `+` of an offset arrives as a space unless the query string encodes it.
    let text = if text.contains('T') { text.replace(' ', "+") } else { text.clone() };
    let absolute = text.parse().map_or_else(|_| text.parse(), Timestamp::from_millisecond).ok();
    let found = absolute.map(|time| time.as_millisecond()).or_else(|| on_the_series_clock(&text, calendar));
    found.map(Some).ok_or_else(|| {
        let detail = format!("`{name}` must be epoch milliseconds, or a time such as 2024-01-31T08:00:00Z");
        Error::invalid("invalid_option", detail)
    })
}

/// Reads a date or a time with no zone as the series' own stamps are meant.
fn on_the_series_clock(text: &str, calendar: &Calendar) -> Option<i64> {
    let as_utc = |text: &str| Some(Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok()?.as_millisecond());
    let wall = as_utc(text)?;
    let near = calendar.step_at_or_before(wall)?;
    let offset = as_utc(calendar.stamp(near)?.trim_end_matches('Z'))? - calendar.epoch_ms(near)?;
    Some(wall - offset)
}
