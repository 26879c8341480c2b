//! Records to a new series.

use super::align::read_stamp;
use super::records::Records;
use super::{checks, identity, part_periods, write};
use crate::error::{Error, Result, Warning};
use crate::ingest::allowance::Allowance;
use crate::ingest::columns::keys::{self, natural_order};
use crate::ingest::messages::quoted;
use crate::ingest::options::SeriesOptions;
use crate::ingest::time::{self, EvenStretches, StampKind, Stamps, Timeline};
use crate::series::{Calendar, Container, Duplicates, Layout, ReadingRules, Series, Snap, StampStyle, Zone};

pub(crate) fn series(mut records: Records, options: &SeriesOptions, limits: Allowance) -> Result<Series> {
    let mut stamps = std::mem::take(&mut records.stamps);
    if options.rows.start.is_some() && !matches!(stamps.kind, StampKind::Rows | StampKind::Counts) {
        return Err(Error::invalid(
            "conflicting_option",
            "`start` is given, but the rows have stamps of their own; leave it out",
        ));
    }
    let merged = records.keys.merge_spellings(&stamps.moments, &records.faults.errors, &mut records.warnings);
    keys::remove(&mut records.faults.errors, &merged);
    let (zone, style) = localize(&mut stamps, options.rows.timezone.as_ref(), &records.keys.of_row);
    if let (Some(name), None) = (zone.name(), &options.rows.timezone)
        && stamps.kind == StampKind::Local
    {
        let message = format!(
            "the times skip or repeat an hour as the clocks of {name} do, and were read so; set `timezone` to name the zone"
        );
        records.warnings.push(Warning::new("clock_change", message));
    }
    let mut timeline = Timeline::new(stamps.moments, &records.keys.of_row, records.keys.labels.len());
    limits.check_wanted()?;
    let is_summed = options.rows.frequency.is_some() && options.rows.duplicates == Some(Duplicates::Sum);
    let instants = is_summed.then(|| part_periods::valued(&records, &timeline).collect());
    let is_checked = options.rows.frequency.is_none() && !matches!(stamps.kind, StampKind::Rows | StampKind::Counts);
    let stretches = if is_checked { EvenStretches::of_keys(&timeline) } else { Vec::new() };
    let mut placement =
        time::place(&mut timeline, stamps.kind, stamps.period, zone, style, options, &mut records.warnings)?;
    limits.check_wanted()?;
    if let Some(&first) = placement.left_out.first() {
        let message = format!(
            "rows on weekdays that otherwise have none were left out ({} in all, from {}); set `frequency` to daily to keep \
             them",
            placement.left_out.len(),
            quoted(records.stamp_cell(first as usize).unwrap_or_default())
        );
        records.warnings.push(Warning::new("rows_skipped", message));
    }
    let has_stamps = stamps.kind != StampKind::Rows;
    if options.rows.start.is_some() {
        placement.calendar = started(options)?;
    }
    if options.rows.by.is_none() && records.by.is_empty() && (!has_stamps || placement.is_jittered) {
        checks::one_series(&records, !has_stamps)?;
    }

    let mut series = empty_series(&records, placement.calendar, placement.snap, options)?;
    let changes = identity::changes(&series, &records.keys.labels)?;
    // A monitored figure that sticks at a far value is an incident.
    if options.finds_placeholders() && series.reading.format != Container::Prometheus {
        series.reading.placeholders = write::unusual_placeholders(&records, &timeline);
    }
    let placeholders = write::clean(&mut records, &timeline, &series, &changes, options)?;
    checks::one_frequency(&mut records, &stretches, &series.calendar, options.gaps())?;
    let instants = instants.filter(|_| placement.snap == Snap::Period);
    let coverage =
        instants.and_then(|instants| part_periods::of_upload(instants, &series.calendar, &mut records.warnings));
    records.warnings.extend(placeholders.warning());
    let rule = write::rule(&series, options, placement.is_jittered);
    let mut patch = write::patch(&mut records, &timeline, &series, changes, rule, limits)?;
    let faults = patch.tracks.iter().zip(&records.faults.errors);
    let faults: Vec<_> = faults.filter_map(|(change, error)| Some((change.key.clone(), error.clone()?))).collect();
    drop((records, timeline));

    if series.reading.layout == Layout::Long {
        patch.tracks.sort_by_cached_key(|change| natural_order(&change.key));
    }
    patch.coverage = coverage;
    series.apply(&patch);
    series.warnings = patch.warnings;
    for (key, error) in faults {
        if let Some(at) = series.find(&key) {
            series.tracks[at].error = Some(error.detail);
        }
    }
    finish(series)
}

/// What the upload decides, before it has any points.
fn empty_series(records: &Records, calendar: Calendar, snap: Snap, options: &SeriesOptions) -> Result<Series> {
    if options.keep.is_some() && calendar.frequency().is_none() {
        let detail = "`keep` is a length of time, and these values have no stamps; set `frequency`";
        return Err(Error::invalid("no_frequency", detail).with_choice("frequency", time::FREQUENCIES));
    }
    let mut series = Series::new(calendar, records.by.clone(), records.covariates.clone(), Vec::new());
    (series.value_name, series.unit) = (records.value_name.clone(), records.unit.clone());
    series.reading = ReadingRules {
        timezone: series.calendar.zone.name().map(String::from),
        missing: options.rows.marks.missing.clone(),
        snap,
        duplicates: options.rows.duplicates.unwrap_or_default(),
        gaps: options.gaps(),
        keep: options.keep,
        ..records.table.reading.clone()
    };
    Ok(series)
}

/// The calendar of values that have no stamps of their own.
fn started(options: &SeriesOptions) -> Result<Calendar> {
    let Some(start) = &options.rows.start else { return Ok(Calendar::counted(options.rows.frequency)) };
    let mut stamps = read_stamp("start", start, options)?;
    let frequency = options.rows.frequency.or(stamps.period).ok_or_else(|| {
        Error::invalid("no_frequency", "`start` needs a `frequency`, such as PT1H, daily or monthly")
            .with_choice("frequency", time::FREQUENCIES)
    })?;
    let (zone, style) = localize(&mut stamps, options.rows.timezone.as_ref(), &[]);
    Ok(Calendar::starting(zone.wall_at(stamps.moments[0]), frequency, zone, style))
}

/// Turns the stamps into instants.
fn localize(stamps: &mut Stamps, given: Option<&Zone>, keys: &[u32]) -> (Zone, StampStyle) {
    let guessed =
        (stamps.kind == StampKind::Local && given.is_none()).then(|| time::guess_zone(stamps, keys)).flatten();
    let zone = given.cloned().or(guessed).unwrap_or_else(|| Zone::fixed(0));
    let shown = time::to_instants(stamps, &zone, keys);
    let shown = stamps.zone.take().or(shown).filter(|_| given.is_none());
    let style = match stamps.kind {
        StampKind::Local if given.is_none() => StampStyle::Local,
        StampKind::Local | StampKind::Instants => StampStyle::Rfc3339,
        _ => StampStyle::Date,
    };
    (shown.unwrap_or(zone), style)
}

fn finish(mut series: Series) -> Result<Series> {
    // A key that has only a plan is forecast from the others.
    let origin = series.steps().filter(|_| series.calendar.is_stamped()).map(|steps| steps.end);
    let unplanned =
        series.tracks.iter().filter(|track| !origin.is_some_and(|at| track.is_only_planned(&series.covariates, at)));
    let mut broken = unplanned.filter_map(|track| Some((&track.key, track.error.as_ref()?)));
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
        series.warnings.push(Warning::new("broken_keys", message));
    }
    let (missing, points) = (series.missing(), series.points() as u64);
    if 5 * missing > points {
        let message =
            format!("{missing} of {points} steps have no value; if nothing happened in them, set `gaps` to zero");
        series.warnings.push(Warning::new("many_gaps", message));
    }
    Ok(series)
}
