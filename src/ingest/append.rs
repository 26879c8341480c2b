//! Rows for a series that exists: appends, corrections and a forecast's future covariates.

use super::align::{first_steps, steps};
use super::checks::stray;
use super::keys::BLANK;
use super::placeholders::Placeholders;
use super::records::Records;
use super::settings::Settings;
use super::table::Column;
use super::{listed, merge, quoted, too_large};
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::series::{Covariate, Duplicates, Future, Patch, Series, Snap, TimeGrid, Track, TrackPatch};

/// Placeholders are told from this many of a track's last values, so that the cost does not grow with the series.
const RECENT: usize = 200;

/// A silence longer than this, and than three times the series, is taken for a mistyped year.
const LONGEST_SILENCE_SECONDS: f64 = 5.0 * 365.0 * 86_400.0;

pub fn patch_of_values(
    values: &[f64],
    key: Option<String>,
    series: &Series,
    settings: &Settings,
    limits: &Limits,
) -> Result<Patch> {
    let mut change = change_for(series, key.map(|key| vec![key]).unwrap_or_default())?;
    let first = first_steps(series, &[&change.key], settings)?[0];
    let (mut cleaned, mut placeholders) = (values.to_vec(), Placeholders::default());
    if settings.finds_placeholders() {
        placeholders.remove(&mut cleaned, recent(series, &change.key));
    }
    // A placeholder says that nothing is known, which is no reason to erase what is.
    let is_kept = |&(step, value): &(i64, f64)| !value.is_nan() || values[(step - first) as usize].is_nan();
    change.values = (first..).zip(cleaned).filter(is_kept).collect();
    finish(
        Patch { tracks: vec![change], warnings: placeholders.warning().into_iter().collect(), ..Patch::default() },
        series,
        settings,
        limits,
    )
}

pub fn patch(
    mut records: Records,
    key: Option<String>,
    series: &Series,
    settings: &Settings,
    limits: &Limits,
) -> Result<Patch> {
    if let (Some(unit), Some(stored)) = (&records.unit, &series.unit)
        && unit != stored
    {
        return Err(Error::invalid(
            "mixed_units",
            format!("the values are in {}, but the series is in {}", quoted(unit), quoted(stored)),
        ));
    }
    if let Some(key) = key {
        if !records.by.is_empty() {
            return Err(Error::invalid(
                "conflicting_option",
                "`key` is given, but the rows have keys of their own; leave it out",
            ));
        }
        records.keys.labels = vec![vec![key]];
    }
    let mut tracks =
        records.keys.labels.iter().map(|labels| change_for(series, labels.clone())).collect::<Result<Vec<_>>>()?;
    records.keys.names()?;
    let names: Vec<&str> = tracks.iter().map(|change| change.key.as_str()).collect();
    let (timeline, zone) = steps(&mut records, &names, series, settings)?;
    let mut placeholders = Placeholders::default();
    for (range, name) in timeline.ranges().zip(names).filter(|_| settings.finds_placeholders()) {
        if !records.values.is_empty() {
            placeholders.remove_from(&mut records.values, &timeline.rows[range], recent(series, name));
        }
    }
    records.warnings.extend(placeholders.warning());
    let rule = settings.duplicates.unwrap_or(series.reading.duplicates);
    for (key, change) in tracks.iter_mut().enumerate() {
        let stored = series.find(&change.key).map(|at| &series.tracks[at]);
        for (step, rows) in timeline.steps(key) {
            if settings.frequency.is_none() && is_stray(series, stored.or(series.tracks.first()), change, step) {
                return Err(stray(records.line(rows[0] as usize), &series.calendar, step));
            }
            let is_jittered =
                series.reading.snap == Snap::Nearest && matches!(series.calendar.grid, TimeGrid::Elapsed { .. });
            let merged = match records.values.is_empty() {
                true => f64::NAN,
                false => merge::step_value(&records, rows, rule, &timeline, is_jittered)
                    .map_err(|rows| merge::conflict(&records, &series.calendar, step, rows))?,
            };
            // More orders for a day that already has some.
            let earlier = stored.and_then(|track| track.values.get(usize::try_from(step - track.start).ok()?));
            let earlier = earlier.filter(|value| rule == Duplicates::Sum && !value.is_nan());
            if !merged.is_nan() || rows.iter().any(|row| records.nulls.contains(row)) {
                change.values.push((step, (merged + earlier.unwrap_or(&0.0)).clamp(f64::MIN, f64::MAX)));
            }
            for (nth, column) in
                change.covariates.iter_mut().enumerate().filter(|(nth, _)| !records.covariate_values[*nth].is_empty())
            {
                column.extend(
                    Some((step, merge::covariate(&records, nth, rows, rule))).filter(|(_, value)| !value.is_nan()),
                );
            }
        }
    }
    let added = |(new, old): (&Covariate, &Covariate)| {
        new.categories.iter().flatten().skip(old.categories.as_ref().map_or(0, Vec::len)).cloned().collect()
    };
    let categories = records.covariates.iter().zip(&series.covariates).map(added).collect();
    finish(Patch { tracks, categories, zone, warnings: records.warnings }, series, settings, limits)
}

pub fn future(mut records: Records, series: &Series, settings: &Settings) -> Result<Future> {
    let given: Vec<usize> =
        (0..series.covariates.len()).filter(|&nth| !records.covariate_values[nth].is_empty()).collect();
    if let Some(past) = given.iter().map(|&nth| &series.covariates[nth]).find(|covariate| !covariate.known_ahead) {
        let detail = format!("{} is a past covariate, which is forecast; leave it out of `future`", quoted(&past.name));
        return Err(Error::invalid("invalid_future", detail));
    }
    let ahead: Vec<&str> = series
        .covariates
        .iter()
        .filter(|covariate| covariate.known_ahead)
        .map(|covariate| covariate.name.as_str())
        .collect();
    if given.is_empty() {
        let advice = if ahead.is_empty() {
            "upload it with `covariates`".to_owned()
        } else {
            format!("they are {}", listed(&ahead))
        };
        return Err(Error::invalid(
            "invalid_future",
            format!("the `future` rows have none of the series' covariates; {advice}"),
        ));
    }
    // A column that was meant as a covariate or a key would otherwise leave the scenario unchanged without a word.
    let may_be_misnamed = given.len() < ahead.len() || series.is_keyed() && records.by.is_empty();
    let is_unknown = |column: &&Column| !column.text().is_empty() && !series.reading.columns.contains(&column.name);
    if let Some(column) = records.table.columns.iter().find(is_unknown).filter(|_| may_be_misnamed) {
        let detail = format!(
            "the `future` rows have {}, which is neither a key column nor one of the covariates, {}",
            quoted(&column.name),
            listed(&ahead)
        );
        return Err(Error::invalid("unknown_column", detail));
    }
    let names = records.keys.names()?;
    let unknown = |name: &String| {
        Error::invalid(
            "unknown_key",
            format!("the `future` rows have the key {}, which the series does not", quoted(name)),
        )
    };
    let for_all = |key: usize| records.keys.labels[key].iter().all(|label| label == BLANK);
    let find = |(key, name): (usize, &String)| {
        if for_all(key) { Ok(None) } else { series.find(name).map(Some).ok_or_else(|| unknown(name)) }
    };
    let tracks = names.iter().enumerate().map(find).collect::<Result<Vec<Option<usize>>>>()?;
    let (timeline, _) = steps(&mut records, &names.iter().map(String::as_str).collect::<Vec<_>>(), series, settings)?;
    let mut future = Future::default();
    for (key, &track) in tracks.iter().enumerate() {
        for ((step, rows), &nth) in timeline.steps(key).flat_map(|step| given.iter().map(move |nth| (step, nth))) {
            let value = match series.reading.snap {
                Snap::Period => merge::covariate(&records, nth, rows, Duplicates::Mean),
                _ => merge::value(&records.covariate_values[nth], rows, Duplicates::Error).map_err(|rows| {
                    let [first, second] = rows.map(|row| records.line(row as usize));
                    Error::invalid(
                        "duplicate_stamp",
                        format!("`future` rows {first} and {second} are for the same step, and differ; keep one"),
                    )
                })?,
            };
            if !value.is_nan() {
                future.set(track, nth, step, value);
            }
        }
    }
    Ok(future)
}

/// An empty change to the key with these labels, or with this one whole name.
fn change_for(series: &Series, labels: Vec<String>) -> Result<TrackPatch> {
    let key = labels.join("/");
    let labels = match series.find(&key) {
        Some(at) => series.tracks[at].labels.clone(),
        None if !series.is_keyed() => {
            return Err(Error::invalid(
                "invalid_key",
                format!("the rows are for {}, but the series has no keys", quoted(&key)),
            ));
        }
        None if labels.len() == series.by.len() => labels,
        None => key.splitn(series.by.len(), '/').filter(|label| !label.is_empty()).map(String::from).collect(),
    };
    if labels.len() != series.by.len() || labels.iter().all(|label| label == BLANK) && series.find(&key).is_none() {
        let detail =
            format!("the series has keys, so each row needs {}, or a `key` that joins them with /", listed(&series.by));
        return Err(Error::invalid("invalid_key", detail));
    }
    Ok(TrackPatch { key, labels, values: Vec::new(), covariates: vec![Vec::new(); series.covariates.len()] })
}

fn is_stray(series: &Series, track: Option<&Track>, change: &TrackPatch, step: i64) -> bool {
    let Some(track) = track.filter(|track| !track.values.is_empty()) else { return false };
    let end = change.span().map_or(track.end(), |(_, last)| last.max(track.end()));
    let silence = (step - end).max(if change.span().is_none() { track.start - step } else { 0 });
    let is_long =
        series.calendar.step_seconds().is_some_and(|seconds| silence as f64 * seconds > LONGEST_SILENCE_SECONDS);
    is_long && silence > (3 * track.values.len() as i64).max(50)
}

fn recent<'a>(series: &'a Series, key: &str) -> &'a [f64] {
    let values = series.find(key).map_or(&[][..], |at| &series.tracks[at].values);
    &values[values.len().saturating_sub(RECENT)..]
}

/// Checks the limits on the series as it would be.
fn finish(mut patch: Patch, series: &Series, settings: &Settings, limits: &Limits) -> Result<Patch> {
    if let Some(given) = settings.frequency.filter(|given| series.calendar.frequency() != Some(given.to_string())) {
        let own = series.calendar.frequency().unwrap_or_else(|| "not set".to_owned());
        return Err(Error::invalid(
            "wrong_frequency",
            format!("`frequency` is {given}, but the series' is {own}; replace the series to change it"),
        ));
    }
    patch.tracks.retain(|change| change.span().is_some());
    if patch.tracks.is_empty() && patch.warnings.is_empty() {
        return Err(Error::invalid("no_values", "there are no values to append"));
    }
    let (mut points, mut keys) = (series.points(), series.tracks.len());
    for change in &patch.tracks {
        let stored = series.find(&change.key).map(|at| &series.tracks[at]);
        let (first, last) = change.span().unwrap_or_default();
        series.calendar.check_step(first).and(series.calendar.check_step(last))?;
        let (start, end) = stored.map_or((first, first), |track| (track.start, track.end()));
        points = points.saturating_add(
            (start.saturating_sub(first).max(0) as usize)
                .saturating_add((last + 1).saturating_sub(end).max(0) as usize),
        );
        keys += usize::from(stored.is_none());
    }
    if points > limits.max_points {
        return Err(too_large(
            &format!("the series would have {points} points, gaps included"),
            limits.max_points,
            "max-points",
        ));
    }
    if keys > limits.max_keys {
        return Err(too_large("the series would have too many keys", limits.max_keys, "max-keys"));
    }

    Ok(patch)
}
