//! Records, or a bare list of values, to a new series.

use super::keys::{self, natural_order};
use super::placeholders::Placeholders;
use super::records::Records;
use super::settings::Settings;
use super::table::Column;
use super::time::{self, Kind, Placement, Stamps, Timeline, UNREAD};
use super::{checks, merge, quoted, too_large};
use crate::error::{Error, Result, Warning};
use crate::limits::Limits;
use crate::series::{Calendar, Covariate, Duplicates, Gaps, Layout, Reading, Series, Snap, StampStyle, Track, Zone};

pub fn from_values(values: Vec<f64>, settings: &Settings) -> Result<Series> {
    let lists = [("time", &settings.time), ("value", &settings.value), ("by", &settings.by)]
        .map(|(name, list)| (name, list.as_ref().is_some_and(|list| !list.is_empty())));
    let covariates =
        [("covariates", !settings.covariates.is_empty()), ("past_covariates", !settings.past_covariates.is_empty())];
    if let Some((name, _)) = lists.into_iter().chain(covariates).find(|&(_, is_given)| is_given) {
        return Err(Error::invalid(
            "invalid_option",
            format!("`{name}` names a column, and a list of values has none; send `rows`"),
        ));
    }
    let reading = Reading { format: "json".to_owned(), rows: values.len() as u64, ..Reading::default() };
    let mut tracks = vec![Track { values, ..Track::default() }];
    let warnings = clean(&mut tracks, &[], Placeholders::default(), settings);
    finish(Series::new(started(settings)?, Vec::new(), Vec::new(), tracks), reading, warnings, settings)
}

/// The `start` option, which is read as a time column's cell is.
pub fn read_start(start: &str, settings: &Settings) -> Result<Stamps> {
    // A query string turns the plus sign of an offset into a space.
    let signed = start
        .rsplit_once(' ')
        .filter(|(time, offset)| time.contains(':') && offset.starts_with(|c: char| c.is_ascii_digit()));
    let text = signed.map_or_else(|| start.to_owned(), |(time, offset)| format!("{time}+{offset}"));
    let stamps = Stamps::read(&Column::of("start", [text.trim()]), 1, settings.date_format.as_ref(), None)?;
    if stamps.moments[0] == UNREAD || stamps.kind == Kind::Counts {
        let detail = format!(
            "`start` is {}, and must be a date or a time, such as 2024-01-31 or 2024-01-31T08:00:00Z",
            quoted(start)
        );
        return Err(Error::invalid("invalid_option", detail));
    }
    Ok(stamps)
}

/// The calendar of values that have no stamps of their own.
fn started(settings: &Settings) -> Result<Calendar> {
    let Some(start) = &settings.start else { return Ok(Calendar::counted(settings.frequency)) };
    let mut stamps = read_start(start, settings)?;
    let frequency = settings.frequency.or(stamps.period).ok_or_else(|| {
        Error::invalid("no_frequency", "`start` needs a `frequency`, such as PT1H, daily or monthly")
            .with_choice("frequency", time::FREQUENCIES)
    })?;
    let (zone, style) = localize(&mut stamps, settings.timezone.as_ref(), &[]);
    Ok(Calendar::starting(zone.wall_at(stamps.moments[0]), frequency, zone, style))
}

/// Turns the stamps into instants.
fn localize(stamps: &mut Stamps, given: Option<&Zone>, keys: &[u32]) -> (Zone, StampStyle) {
    let guessed = (stamps.kind == Kind::Local && given.is_none()).then(|| time::guess_zone(stamps, keys)).flatten();
    let zone = given.cloned().or(guessed).unwrap_or_else(|| Zone::fixed(0));
    let shown = time::to_instants(stamps, &zone, keys).filter(|_| given.is_none());
    let style = match stamps.kind {
        Kind::Local if given.is_none() => StampStyle::Local,
        Kind::Local | Kind::Instants => StampStyle::Rfc3339,
        _ => StampStyle::Date,
    };
    (shown.unwrap_or(zone), style)
}

pub fn from_records(mut records: Records, settings: &Settings, limits: &Limits) -> Result<Series> {
    let mut stamps = std::mem::take(&mut records.stamps);
    if settings.start.is_some() && !matches!(stamps.kind, Kind::Rows | Kind::Counts) {
        return Err(Error::invalid(
            "conflicting_option",
            "`start` is given, but the rows have stamps of their own; leave it out",
        ));
    }
    let merged = records.keys.merge_spellings(&stamps.moments, &records.faults.errors, &mut records.warnings);
    keys::remove(&mut records.faults.errors, &merged);
    let (zone, style) = localize(&mut stamps, settings.timezone.as_ref(), &records.keys.of_row);
    if let (Some(name), None) = (zone.name(), &settings.timezone) {
        let message = format!(
            "the times skip or repeat an hour as the clocks of {name} do, and were read so; set `timezone` to name the zone"
        );
        records.warnings.push(Warning::new("clock_change", message));
    }
    let mut timeline = Timeline::new(stamps.moments, &records.keys.of_row, records.keys.labels.len());
    let last_instant = timeline.runs().filter_map(|run| run.last().copied()).max();
    let mut placement =
        time::place(&mut timeline, stamps.kind, stamps.period, zone, style, settings, &mut records.warnings)?;
    if settings.start.is_some() {
        placement.calendar = started(settings)?;
    }
    if settings.by.is_none() && records.by.is_empty() && (stamps.kind == Kind::Rows || placement.is_jittered) {
        checks::one_series(&records, stamps.kind == Kind::Rows)?;
    }
    if settings.frequency.is_none() && stamps.kind != Kind::Rows {
        checks::strays(&mut records, &timeline, &placement.calendar, settings.gaps)?;
        checks::one_frequency(&mut records, &timeline, &placement.calendar, settings.gaps)?;
    }
    if placement.snap == Snap::Period && settings.duplicates == Some(Duplicates::Sum) {
        records.warnings.extend(last_instant.and_then(|last| checks::partial_period(&placement.calendar, last)));
    }
    let mut placeholders = Placeholders::default();
    if matches!(settings.duplicates, Some(Duplicates::Sum | Duplicates::Mean)) && settings.finds_placeholders() {
        timeline.ranges().for_each(|range| placeholders.remove_from(&mut records.values, &timeline.rows[range], &[]));
    }
    let mut tracks = lay_out(&mut records, &timeline, &placement, settings, limits)?;
    drop(timeline);
    if records.table.reading.layout == Layout::Long {
        tracks.sort_by_cached_key(|track| natural_order(&track.key));
    }
    let Records { by, covariates, mut warnings, value_name, unit, table, .. } = records;
    warnings.extend(clean(&mut tracks, &covariates, placeholders, settings));
    let mut series = Series::new(placement.calendar, by, covariates, tracks);
    (series.value_name, series.unit) = (value_name, unit);
    finish(series, Reading { snap: placement.snap, ..table.reading }, warnings, settings)
}

fn lay_out(
    records: &mut Records,
    timeline: &Timeline,
    placement: &Placement,
    settings: &Settings,
    limits: &Limits,
) -> Result<Vec<Track>> {
    let span = |run: &[i64]| run.last().map_or(0, |last| (last - run[0] + 1) as usize);
    let spans =
        || timeline.runs().zip(&records.faults.errors).map(|(run, error)| if error.is_some() { 0 } else { span(run) });
    let points = spans().fold(0, usize::saturating_add);
    if points > limits.max_points
        || points.saturating_mul(records.covariates.len()) > limits.max_points.saturating_mul(5)
    {
        let frequency = placement.calendar.frequency().map_or(String::new(), |frequency| format!(" at {frequency}"));
        return Err(too_large(
            &format!("the stamps span {points} points{frequency}, gaps included"),
            limits.max_points,
            "max-points",
        ));
    }
    let mut room = limits.max_points - points;
    let rule = settings.duplicates.unwrap_or_default();
    let mut tracks = Vec::new();
    for ((key, name), run) in records.keys.names()?.into_iter().enumerate().zip(timeline.runs()) {
        // A broken key keeps what could be read, so that an append can mend it, unless a stray date makes that huge.
        let is_kept = records.faults.errors[key].is_none()
            || span(run) <= room.min(100 * run.len()) && {
                room -= span(run);
                true
            };
        let (start, length) = (run.first().copied().unwrap_or(0), if is_kept { span(run) } else { 0 });
        let (mut values, mut covariates) =
            (vec![f64::NAN; length], vec![vec![f64::NAN; length]; records.covariates.len()]);
        for (step, rows) in timeline.steps(key).take_while(|_| is_kept) {
            let at = (step - start) as usize;
            match merge::step_value(records, rows, rule, timeline, placement.is_jittered) {
                Ok(value) => values[at] = value,
                Err(rows) => records
                    .fault(rows[0] as usize, |records| merge::conflict(records, &placement.calendar, step, rows))?,
            }
            covariates
                .iter_mut()
                .enumerate()
                .for_each(|(nth, column)| column[at] = merge::covariate(records, nth, rows, rule));
        }
        tracks.push(Track { key: name, start, values, covariates, ..Track::default() });
    }
    let labels = std::mem::take(&mut records.keys.labels);
    for ((track, labels), error) in tracks.iter_mut().zip(labels).zip(&mut records.faults.errors) {
        (track.labels, track.error) = (labels, error.take().map(|error| error.detail));
    }
    Ok(tracks)
}

/// Applies `gaps`, and then removes placeholders, which are missing and never zero.
fn clean(
    tracks: &mut [Track],
    covariates: &[Covariate],
    mut placeholders: Placeholders,
    settings: &Settings,
) -> Vec<Warning> {
    for track in tracks {
        if settings.gaps == Gaps::Zero {
            let is_real = |value: &f64| !value.is_nan();
            let span = track.values.iter().position(is_real).zip(track.values.iter().rposition(is_real));
            let inner = span.map_or(0..0, |(first, last)| first..last);
            track.values[inner].iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        }
        let numeric =
            track.covariates.iter_mut().zip(covariates).filter(|(_, covariate)| covariate.categories.is_none());
        for column in
            numeric.map(|(column, _)| column).chain([&mut track.values]).filter(|_| settings.finds_placeholders())
        {
            placeholders.remove(column, &[]);
        }
    }
    placeholders.warning().into_iter().collect()
}

fn finish(mut series: Series, reading: Reading, mut warnings: Vec<Warning>, settings: &Settings) -> Result<Series> {
    let mut broken = series.tracks.iter().filter_map(|track| Some((&track.key, track.error.as_ref()?)));
    if let Some((key, error)) = broken.next() {
        let count = 1 + broken.count();
        if count == series.tracks.len() {
            return Err(Error::invalid("no_values", error.clone()));
        }
        let message = format!(
            "{count} of {} keys cannot be forecast; the first is {}: {error}",
            series.tracks.len(),
            quoted(key)
        );
        warnings.push(Warning::new("broken_keys", message));
    }
    series.calendar.check_step(series.end() - 1)?;
    let (missing, points) = (series.missing(), series.points() as u64);
    if 5 * missing > points {
        let message =
            format!("{missing} of {points} steps have no value; if nothing happened in them, set `gaps` to zero");
        warnings.push(Warning::new("many_gaps", message));
    }
    series.reading = Reading {
        timezone: series.calendar.zone.name().map(String::from),
        missing: settings.missing.clone(),
        duplicates: settings.duplicates.unwrap_or_default(),
        gaps: settings.gaps,
        ..reading
    };
    series.warnings = warnings;
    Ok(series)
}
