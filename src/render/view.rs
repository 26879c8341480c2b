//! The options that shape a reply and leave its numbers alone.

use std::ops::{Range, RangeInclusive};

use jiff::Timestamp;

use super::{parquet, workbook};
use crate::error::{Error, Result};
use crate::forecast::output::sums::options::Period;
use crate::forecast::plan::excluded::{Excluded, moment};
use crate::forecast::{KeyOptions, Origin, Path, Request};
use crate::limits::{Limits, Need};
use crate::options::{option_group, option_words};
use crate::series::civil::MILLISECOND;
use crate::series::{Calendar, Series, StampStyle, Track};

/// The most keys that a chart shows.
pub(super) const MOST_PANELS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReplyFormat {
    Json,
    Rows,
    Csv,
    Svg,
    Table,
    Xlsx,
    Parquet,
}

option_words!(ReplyFormat {
    "json" => Json, "rows" => Rows, "csv" => Csv, "svg" => Svg, "table" => Table, "xlsx" => Xlsx, "parquet" => Parquet
});

option_group! {
    pub(crate) struct FormatOptions {
        /// `rows` is the bare array, and `svg` a chart
        format: ReplyFormat,
    }
}

option_group! {
    pub(crate) struct ViewOptions {
        /// The first time to include, in epoch milliseconds or RFC 3339
        from: String,
        /// The last time to include
        to: String,
    } with {
        format: FormatOptions,
    }
}

option_group! {
    pub(crate) struct ForecastViewOptions {
        /// Past points to include, or past periods with `per`
        history: usize where 0..=usize::MAX,
    } with {
        view: ViewOptions,
    }
}

option_group! {
    pub(crate) struct ScorecardQuery {
        /// The training whose forecast to score; by default the latest that has actuals
        version: i64 where 1..=i64::MAX,
    } with {
        keys: KeyOptions,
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
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::Parquet => "application/vnd.apache.parquet",
        }
    }

    pub(crate) fn is_binary(self) -> bool {
        matches!(self, Self::Xlsx | Self::Parquet)
    }

    /// What writing this many rows takes, beyond a text format's chunk. Fails if the format has no room for them.
    pub(crate) fn need(self, rows: usize, columns: usize) -> Result<Need> {
        let cells = |rows: usize| rows as f64 * columns as f64;
        Ok(match self {
            Self::Xlsx => {
                workbook::check_size(rows)?;
                Need::new(cells(rows) * 1e-6, 1e6 + cells(rows) * 16.0)
            }
            Self::Parquet => Need::new(0.0, 1e6 + cells(rows.min(parquet::GROUP_ROWS)) * 48.0),
            _ => Need::default(),
        })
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
    /// How many keys were asked for, if a chart has no room for them all. Otherwise 0.
    pub(super) keys_asked: usize,
}

impl View {
    pub(crate) fn new(options: &ViewOptions, default: ReplyFormat, calendar: &Calendar) -> Result<Self> {
        let format = options.format.format.unwrap_or(default);
        let (from, to) = (instant("from", &options.from, calendar)?, instant("to", &options.to, calendar)?);
        if from.zip(to).is_some_and(|(from, to)| from > to) {
            return Err(Error::invalid("invalid_option", "`from` is later than `to`; swap them"));
        }
        let first = from.and_then(|from| calendar.step_at_or_before(from - 1)).map_or(i64::MIN, |before| before + 1);
        let last = to.and_then(|to| calendar.step_at_or_before(to)).unwrap_or(i64::MAX);
        Ok(Self { format, byte_order_mark: true, history: 0, steps: first..=last, keys_asked: 0 })
    }

    /// Every row, as JSON.
    pub(super) fn whole() -> Self {
        Self {
            format: ReplyFormat::Rows,
            byte_order_mark: false,
            history: 0,
            steps: i64::MIN..=i64::MAX,
            keys_asked: 0,
        }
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

    /// Before a forecast is made: leaves out the keys that a chart would not show, refuses a reply with too many rows,
    /// and says what making the reply will take.
    pub(crate) fn prepare(&mut self, request: &mut Request, series: &Series, limits: &Limits) -> Result<Need> {
        if let Some(summing) = &mut request.summing {
            let given = |&step: &i64| step != i64::MIN && step != i64::MAX;
            (summing.from, summing.to) =
                (Some(*self.steps.start()).filter(given), Some(*self.steps.end()).filter(given));
            // The one row of a horizon has no others before it.
            self.history *= usize::from(summing.per != Some(Period::Horizon));
            summing.history = self.history;
        }
        let mut tracks = request.tracks(series)?;
        let asked = request.sum_counts(series)?.map_or(tracks.len(), |(groups, _)| groups);
        if self.format == ReplyFormat::Svg && asked > MOST_PANELS {
            (self.keys_asked, request.most_keys) = (asked, MOST_PANELS);
            tracks.truncate(MOST_PANELS);
        }
        let (keys, levels) = (request.key_count(series, limits)?, request.number_pairs(series) as f64);
        let (keys, past, rows) = match request.sum_counts(series)? {
            Some((groups, rows)) => (groups.min(request.most_keys), 0, rows),
            None => {
                let past: usize = tracks.iter().map(|&track| self.past(&series.tracks[track]).len()).sum();
                let origin = Origin::shared_step(request.origin, series);
                let ahead = origin.map_or(request.horizon, |origin| self.visible(origin, request.horizon).len());
                (keys, past, past + keys * ahead)
            }
        };
        let limit = limits.max_reply_rows;
        if rows > limit {
            let detail = format!("the reply would pass {limit} rows; narrow it with `history`, `from` or `key`");
            return Err(Error::invalid("too_many_rows", detail));
        }
        // A total as JSON; or a panel, whose lines have a few points for each pixel.
        let is_chart = self.format == ReplyFormat::Svg;
        let key_bytes = (1.0 + levels) * if is_chart { 60.0 * (rows / keys.max(1)).min(4000) as f64 } else { 150.0 };
        let seconds = keys as f64 * key_bytes * 5e-9 + rows as f64 * (1.0 + levels) * 2e-8;
        let writing = self.format.need(rows, 7 + 2 * request.number_pairs(series) + series.by.len())?;
        Ok(Need::new(seconds, keys as f64 * key_bytes + 8.0 * past as f64).then(writing))
    }

    /// How many of the paths' rows it shows.
    pub(crate) fn rows_among<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> usize {
        paths.map(|path| self.visible(path.first_step, path.values.len()).len()).sum()
    }

    /// The positions of the past points that it shows.
    pub(super) fn past(&self, track: &Track) -> Range<usize> {
        let shown = self.visible(track.start, track.values.len());
        shown.start.max(track.values.len().saturating_sub(self.history))..shown.end
    }

    /// Which of `count` rows from `first_step` it shows.
    pub(super) fn visible(&self, first_step: i64, count: usize) -> Range<usize> {
        let row = |step: i64| step.saturating_sub(first_step).clamp(0, count as i64) as usize;
        row(*self.steps.start())..row(self.steps.end().saturating_add(1))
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
    let found =
        absolute.map(|time| time.as_millisecond()).or_else(|| on_the_series_clock(&text, calendar, name == "to"));
    found.map(Some).ok_or_else(|| {
        let detail = format!("`{name}` must be epoch milliseconds, or a time such as 2024-01-31T08:00:00Z");
        Error::invalid("invalid_option", detail)
    })
}

/// Reads a date or a time with no zone as the series' own stamps are meant. A date that ends a range is included whole.
fn on_the_series_clock(text: &str, calendar: &Calendar, is_end: bool) -> Option<i64> {
    let Excluded { first, last } = moment(text, calendar)?;
    let wall = if is_end { last } else { first };
    let time = if calendar.style == StampStyle::Local { wall } else { calendar.zone.instant_at(wall) };
    Some(time.div_euclid(MILLISECOND))
}
