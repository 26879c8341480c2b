//! Rows for a series that exists: appends and corrections.

use super::records::Records;
use super::{align, identity, part_periods, write};
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::composed;
use crate::ingest::messages::quoted;
use crate::ingest::options::SeriesOptions;
use crate::series::{Patch, Series, Snap, TimeGrid, Track};

pub(crate) fn patch(
    mut records: Records,
    key: Option<String>,
    series: &Series,
    options: &SeriesOptions,
    limits: Allowance,
) -> Result<Patch> {
    check_alike(&records, series, options)?;
    let labels = records.table.reading.source_labels.take();
    // Whoever names the key or its columns has said where the samples go.
    let labels = labels.filter(|_| key.is_none() && options.rows.by.is_none());
    if let Some(labels) = &labels {
        identity::check_source(series, labels)?;
    }
    if let Some(key) = key {
        if !records.by.is_empty() {
            let detail = "`key` is given, but the rows have keys of their own; leave it out";
            return Err(Error::invalid("conflicting_option", detail));
        }
        records.keys.labels = vec![vec![composed(&key).into_owned()]];
    }
    let changes = identity::changes(series, &records.keys.labels)?;
    let (timeline, zone) = align::steps(&mut records, &changes, series, options, Track::next_step)?;
    let placeholders = write::clean(&mut records, &timeline, series, &changes, options)?;
    records.warnings.extend(placeholders.warning());
    let is_jittered = series.reading.snap == Snap::Nearest && matches!(series.calendar.grid, TimeGrid::Elapsed { .. });
    let rule = write::rule(series, options, is_jittered);
    let coverage = part_periods::extended(series, &mut records, &timeline, rule.duplicates.gathers());
    let mut patch = write::patch(&mut records, &timeline, series, changes, rule, limits)?;
    let mut runs = timeline.runs();
    patch.tracks.retain(|_| runs.next().is_some_and(|run| !run.is_empty()));
    if patch.tracks.is_empty() {
        return Err(Error::invalid("no_values", "there are no values to append"));
    }
    Ok(Patch { zone, coverage, source_labels: labels.filter(|_| series.reading.source_labels.is_none()), ..patch })
}

fn check_alike(records: &Records, series: &Series, options: &SeriesOptions) -> Result<()> {
    if let (Some(unit), Some(stored)) = (&records.unit, &series.unit)
        && unit != stored
    {
        let detail = format!("the values are in {}, but the series is in {}", quoted(unit), quoted(stored));
        return Err(Error::invalid("mixed_units", detail));
    }
    let own = series.calendar.frequency();
    if let Some(given) = options.rows.frequency.filter(|given| own != Some(given.to_string())) {
        let own = own.unwrap_or_else(|| "not set".to_owned());
        let detail = format!("`frequency` is {given}, but the series' is {own}; replace the series to change it");
        return Err(Error::invalid("wrong_frequency", detail));
    }
    Ok(())
}
