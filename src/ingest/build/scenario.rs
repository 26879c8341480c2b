//! The future covariates that come with one request for a forecast.

use super::records::Records;
use super::{align, duplicates, identity, write};
use crate::error::{Error, Result};
use crate::ingest::columns::keys::BLANK;
use crate::ingest::messages::{listed, quoted};
use crate::ingest::options::SeriesOptions;
use crate::ingest::table::TextColumn;
use crate::series::{Future, Series, Snap, Track, TrackPatch};

/// Rows with no stamps begin where the forecast does: at `shared_step`, or else after their key's last value.
pub(crate) fn future(
    mut records: Records,
    series: &Series,
    options: &SeriesOptions,
    shared_step: Option<i64>,
) -> Result<Future> {
    let given = given_covariates(&records, series)?;
    let tracks = records.keys.labels.iter().map(|labels| track_of(series, labels)).collect::<Result<Vec<_>>>()?;
    let key = |track: &Option<usize>| track.map_or(String::new(), |at| series.tracks[at].key.clone());
    let changes: Vec<_> = tracks.iter().map(|track| TrackPatch { key: key(track), ..TrackPatch::default() }).collect();
    let first = |track: &Track| shared_step.unwrap_or_else(|| track.end());
    let (timeline, _) = align::steps(&mut records, &changes, series, options, first)?;
    // Leaving it out would forecast from the stored plan, which is not what was asked.
    if let Some(value) = write::clean(&mut records, &timeline, series, &changes, options)?.example() {
        let detail = format!(
            "the `future` rows have {value}, which looks like a placeholder for a missing value; correct it, or set \
             `missing` to none if it is real"
        );
        return Err(Error::invalid("invalid_future", detail).with_choice("missing", ["none"]));
    }
    let rule = write::rule(series, options, false).duplicates;
    let mut future = Future::default();
    for (key, &track) in tracks.iter().enumerate() {
        for ((step, rows), &nth) in timeline.steps(key).flat_map(|step| given.iter().map(move |nth| (step, nth))) {
            let rival = duplicates::disagreement(&records.covariate_values[nth], rows);
            if let Some(rows) = rival.filter(|_| series.reading.snap != Snap::Period) {
                let [first, second] = rows.map(|row| records.line(row as usize));
                let detail = format!("`future` rows {first} and {second} are for the same step, and differ; keep one");
                return Err(Error::invalid("duplicate_stamp", detail));
            }
            if let Some((value, _)) = duplicates::covariate(&records, nth, rows, rule, None, false) {
                future.set(track, nth, step, value);
            }
        }
    }
    Ok(future)
}

/// None for rows that name no key, which are for all.
fn track_of(series: &Series, labels: &[String]) -> Result<Option<usize>> {
    if labels.iter().all(|label| label == BLANK) {
        return Ok(None);
    }
    identity::find(series, labels).map(Some).ok_or_else(|| {
        let detail = format!("the `future` rows have the key {}, which the series does not", quoted(&labels.join("/")));
        Error::invalid("unknown_key", detail)
    })
}

/// The positions of the covariates that the rows have.
fn given_covariates(records: &Records, series: &Series) -> Result<Vec<usize>> {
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
    let is_unknown = |column: &&TextColumn| !column.is_empty() && !series.reading.columns.contains(&column.name);
    if let Some(column) = records.table.columns.iter().find(is_unknown).filter(|_| may_be_misnamed) {
        let detail = format!(
            "the `future` rows have {}, which is neither a key column nor one of the covariates, {}",
            quoted(&column.name),
            listed(&ahead)
        );
        return Err(Error::invalid("unknown_column", detail));
    }
    Ok(given)
}
