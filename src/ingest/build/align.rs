//! Puts new rows on the calendar that a series already has.

use std::cell::LazyCell;

use super::part_periods;
use super::records::Records;
use crate::error::{Error, Result};
use crate::ingest::messages::quoted;
use crate::ingest::options::SeriesOptions;
use crate::ingest::table::TextColumn;
use crate::ingest::time::{self, StampKind, Stamps, Timeline, UNREAD};
use crate::limits::Limits;
use crate::series::civil::{DAY, HOUR};
use crate::series::{DateFormat, Series, Snap, StampStyle, TimeGrid, Track, TrackPatch, Zone};

/// An option that holds a stamp, which is read as a time column's cell is.
pub(crate) fn read_stamp(option: &str, given: &str, options: &SeriesOptions) -> Result<Stamps> {
    // A query string turns the plus sign of an offset into a space.
    let signed = given
        .rsplit_once(' ')
        .filter(|(time, offset)| time.contains(':') && offset.starts_with(|c: char| c.is_ascii_digit()));
    let text = signed.map_or_else(|| given.to_owned(), |(time, offset)| format!("{time}+{offset}"));
    let stamps = Stamps::read(
        &TextColumn::of(option, [text.trim()]),
        1,
        options.rows.date_format.as_ref(),
        None,
        (&Limits::DEFAULT).into(),
    )?;
    if stamps.moments[0] == UNREAD || stamps.kind == StampKind::Counts {
        let detail = format!(
            "`{option}` is {}, and must be a date or a time, such as 2024-01-31 or 2024-01-31T08:00:00Z",
            quoted(given)
        );
        return Err(Error::invalid("invalid_option", detail));
    }
    Ok(stamps)
}

/// Where each key's values go if they have no stamps: to `start`, to its `next` step, or if it is new after the latest.
fn first_steps(
    series: &Series,
    keys: &[TrackPatch],
    options: &SeriesOptions,
    next: impl Fn(&Track) -> i64,
) -> Result<Vec<i64>> {
    if let Some(start) = &options.rows.start {
        let mut stamps = read_stamp("start", start, options)?;
        to_moments(&mut stamps, &[], series, options)?;
        let step = step_of(series, stamps.moments[0]).map_err(|near| off_calendar("`start`", series, near))?;
        return Ok(vec![step; keys.len()]);
    }
    let latest = LazyCell::new(|| series.end());
    Ok(keys.iter().map(|change| series.track(&change.key).map_or_else(|| *latest, &next)).collect())
}

/// The rows by step, and the series' zone if their stamps extend it.
pub(crate) fn steps(
    records: &mut Records,
    keys: &[TrackPatch],
    series: &Series,
    options: &SeriesOptions,
    next: impl Fn(&Track) -> i64,
) -> Result<(Timeline, Option<Zone>)> {
    let mut stamps = std::mem::take(&mut records.stamps);
    let is_index = stamps.kind == StampKind::Counts && records.table.reading.time == ["index"];
    let zone = if is_index || stamps.kind == StampKind::Rows {
        None
    } else {
        to_moments(&mut stamps, &records.keys.of_row, series, options)?
    };

    let mut timeline = Timeline::new(stamps.moments, &records.keys.of_row, keys.len());
    if stamps.kind == StampKind::Rows {
        let firsts = first_steps(series, keys, options, next)?;
        timeline.replace(|key, number| firsts[key] + number - 1);
    } else if is_index {
        let first = |key: usize| series.track(&keys[key].key).map_or(0, |track| track.start);
        if let Some(at) = timeline
            .times
            .iter()
            .position(|&index| DateFormat::count_of(index) < 1.0 || DateFormat::count_of(index).fract() != 0.0)
        {
            let line = records.line(timeline.rows[at] as usize);
            return Err(Error::invalid("invalid_row", format!("row {line}: `index` must be a whole number from 1")));
        }
        timeline.replace(|key, index| first(key) + DateFormat::count_of(index) as i64 - 1);
    } else {
        if let Some((at, near)) =
            timeline.times.iter().enumerate().find_map(|(at, &moment)| Some((at, step_of(series, moment).err()?)))
        {
            let record = timeline.rows[at] as usize;
            let place =
                format!("row {}, {},", records.line(record), quoted(records.stamp_cell(record).unwrap_or_default()));
            return Err(off_calendar(&place, series, near));
        }
        if series.reading.coverage.is_some() && stamps.period != series.calendar.grid.frequency() {
            let moments = || part_periods::valued(records, &timeline);
            records.valued_moments = moments().min().zip(moments().max());
        }
        timeline.replace(|_, moment| step_of(series, moment).unwrap_or_else(|near| near));
    }
    Ok((timeline, zone))
}

/// Turns stamps into moments of the series' grid. Returns the series' zone if they extend it.
pub(crate) fn to_moments(
    stamps: &mut Stamps,
    keys: &[u32],
    series: &Series,
    options: &SeriesOptions,
) -> Result<Option<Zone>> {
    let calendar = &series.calendar;
    let is_numbered = series.reading.date_format == Some(DateFormat::Count);
    if calendar.is_stamped() == (stamps.kind == StampKind::Counts) || stamps.kind == StampKind::Counts && !is_numbered {
        let detail = match calendar.stamp(0) {
            Some(example) => format!(
                "the series has stamps such as {example}, but these rows are numbered; send stamps, or set `time` to none"
            ),
            None => "the series has no stamps, but these rows have; send only values, or set `time` to none".to_owned(),
        };
        return Err(Error::invalid("invalid_date", detail).with_choice("time", ["none"]));
    }
    if let Some((label, own)) =
        stamps.period.zip(calendar.grid.frequency()).filter(|(label, own)| label.micros() > own.micros())
    {
        return Err(Error::invalid(
            "wrong_frequency",
            format!("the rows are periods of {label}, but the series' frequency is {own}"),
        ));
    }
    let is_dated = matches!(calendar.grid, TimeGrid::Dated { .. });
    let is_bare = calendar.style != StampStyle::Rfc3339 && calendar.zone.name().is_none();
    if is_bare
        && stamps.kind == StampKind::Instants
        && options.rows.timezone.is_none()
        && !is_dated
        && stamps.offsets.iter().any(|&(_, offset)| offset != 0)
    {
        let detail =
            "these stamps have offsets, but the series' have none; set `timezone` to the zone that the series is in";
        return Err(Error::invalid("ambiguous_dates", detail));
    }
    // A date names a day of the series' own calendar, and so does a time where the series has no zone.
    if is_dated && stamps.kind == StampKind::Dates
        || is_bare && (stamps.kind != StampKind::Instants || options.rows.timezone.is_none())
    {
        if let (StampKind::Dates, TimeGrid::Dated { time, .. }) = (stamps.kind, calendar.grid) {
            each_moment(stamps, |wall| wall + time);
        }
        if let (Some(label), TimeGrid::Dated { .. }) = (stamps.period, calendar.grid)
            && Some(label) == calendar.grid.frequency()
        {
            each_moment(stamps, |wall| calendar.grid.moment(calendar.grid.floor(wall - 1) + 1));
        }
        return Ok(None);
    }
    let shown = time::to_instants(stamps, options.rows.timezone.as_ref().unwrap_or(&calendar.zone), keys);
    let first = stamps.moments.iter().copied().filter(|&moment| moment != UNREAD).min().unwrap_or(0);
    let end = calendar.epoch_ms(series.end() - 1).unwrap_or(0) * 1_000;
    let extended = shown.filter(|_| !is_bare).and_then(|shown| time::extended_zone(&calendar.zone, &shown, first, end));
    if is_dated || is_bare {
        let zone = options.rows.timezone.as_ref().filter(|_| is_bare).or(extended.as_ref()).unwrap_or(&calendar.zone);
        each_moment(stamps, |instant| zone.wall_at(instant));
    }
    Ok(extended)
}

fn each_moment(stamps: &mut Stamps, change: impl Fn(i64) -> i64) {
    stamps.moments.iter_mut().filter(|moment| **moment != UNREAD).for_each(|moment| *moment = change(*moment));
}

/// Fails, with the nearest step, if the moment is too far from it.
fn step_of(series: &Series, moment: i64) -> Result<i64, i64> {
    let (grid, origin) = (series.calendar.grid, series.calendar.origin);
    let is_gathered =
        series.reading.duplicates.gathers() && grid.frequency().is_some_and(|frequency| frequency.micros() <= DAY);
    if series.reading.snap == Snap::Period {
        return Ok(grid.floor(moment) - origin);
    }
    let (position, error) = grid.nearest(moment);
    let tolerance = match (grid, series.reading.snap) {
        (TimeGrid::Counted { .. }, _) => 0,
        (TimeGrid::Elapsed { every, .. }, Snap::Nearest) => every,
        (TimeGrid::Elapsed { every, .. }, _) => every / 5,
        (TimeGrid::Dated { .. }, Snap::Nearest) => {
            (grid.frequency().map_or(0, |frequency| frequency.micros()) / 3).max(DAY / 2)
        }
        (TimeGrid::Dated { .. }, _) => 3 * HOUR,
    };
    match error.abs() <= tolerance {
        _ if is_gathered && series.reading.snap == Snap::Exact && !matches!(grid, TimeGrid::Counted { .. }) => {
            Ok(grid.floor(moment) - origin)
        }
        true => Ok(position - origin),
        false => Err(position - origin),
    }
}

fn off_calendar(place: &str, series: &Series, near: i64) -> Error {
    let calendar = &series.calendar;
    let days = calendar.weekdays().map_or(String::new(), |days| format!(" on {}", days.join(", ")));
    let steps = calendar
        .frequency()
        .zip(calendar.stamp(near))
        .map_or(String::new(), |(frequency, stamp)| format!(" ({frequency}{days}; the nearest is {stamp})"));
    Error::invalid(
        "off_calendar",
        format!("{place} is not on a step of the series{steps}; correct it, or replace the whole series"),
    )
}
