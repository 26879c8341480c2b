//! Deleting points.

use super::align::{read_stamp, to_moments};
use crate::error::{Error, Kind, Result};
use crate::ingest::messages::quoted;
use crate::ingest::options::{RemovalOptions, SeriesOptions};
use crate::ingest::time::StampKind;
use crate::series::{Frequency, Series, TimeGrid};

pub(crate) fn remove(series: &mut Series, RemovalOptions { key, from, to }: &RemovalOptions) -> Result<()> {
    if key.is_none() && from.is_none() && to.is_none() {
        return Err(Error::invalid("missing_option", "say which points to delete, with `key`, `from` or `to`"));
    }
    let unknown =
        |key: &str| Error::new(Kind::NotFound, "unknown_key", format!("the series has no `key` {}", quoted(key)));
    let track = key.as_deref().map(|key| series.find(key).ok_or_else(|| unknown(key))).transpose()?;
    let first = from.as_deref().map(|text| bound(series, track, "from", text, false)).transpose()?;
    let end = to.as_deref().map(|text| bound(series, track, "to", text, true)).transpose()?;
    let steps = first.unwrap_or(i64::MIN)..end.unwrap_or(i64::MAX);
    if steps.is_empty() {
        return Err(Error::invalid("invalid_option", "no step lies between `from` and `to`; `from` is the earlier"));
    }
    series.erase(track, &steps);
    if series.steps().is_none() {
        return Err(Error::invalid(
            "no_values",
            "that would leave no values; delete the series, or replace it with PUT",
        ));
    }
    Ok(())
}

/// The first step at or after what the option names, or with `is_end` the first that is past it.
fn bound(series: &Series, track: Option<usize>, option: &str, text: &str, is_end: bool) -> Result<i64> {
    if !series.calendar.is_stamped() {
        return index_bound(series, track, option, text).map(|step| step + i64::from(is_end));
    }
    let options = SeriesOptions::default();
    let mut stamps = read_stamp(option, text, &options)?;
    // A date or a month is a stretch of the series' own clock, whatever time of day its steps are at.
    if stamps.kind == StampKind::Dates {
        if is_end {
            let periods = TimeGrid::through(stamps.moments[0], stamps.period.unwrap_or(Frequency::Days(1)));
            stamps.moments[0] = periods.moment(periods.floor(stamps.moments[0]) + 1) - 1;
        }
        (stamps.kind, stamps.period) = (StampKind::Local, None);
    }
    to_moments(&mut stamps, &[], series, &options)?;
    Ok(series.calendar.grid.floor(stamps.moments[0] - i64::from(!is_end)) + 1 - series.calendar.origin)
}

fn index_bound(series: &Series, track: Option<usize>, option: &str, text: &str) -> Result<i64> {
    let Some(index) = text.parse::<u32>().ok().filter(|&index| index > 0) else {
        let detail =
            format!("the series has no stamps, so `{option}` must be an `index` from 1, and not {}", quoted(text));
        return Err(Error::invalid("invalid_option", detail));
    };
    let start = series.tracks[track.unwrap_or(0)].start;
    if track.is_none() && series.tracks.iter().any(|track| track.start != start) {
        let detail = "the keys start at different steps, so an `index` names no one step; give a `key`";
        return Err(Error::invalid("invalid_option", detail));
    }
    Ok(start + i64::from(index) - 1)
}
