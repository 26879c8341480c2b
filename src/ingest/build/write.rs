//! The one way from rows on a series' steps to a change of that series.

use super::duplicates::{self, MergeRule};
use super::records::Records;
use super::{checks, size};
use crate::error::Result;
use crate::ingest::allowance::Allowance;
use crate::ingest::columns::placeholders::{self, Placeholders};
use crate::ingest::options::SeriesOptions;
use crate::ingest::time::Timeline;
use crate::series::{Covariate, Duplicates, Gaps, Patch, Series, Tally, Track, TrackPatch};

/// Placeholders are told from this many of a track's last values, so that the cost does not grow with the series.
const RECENT: usize = 200;

/// The request's rule for rows that share a step, or else the series'.
pub(crate) fn rule(series: &Series, options: &SeriesOptions, is_jittered: bool) -> MergeRule {
    MergeRule { duplicates: options.rows.duplicates.unwrap_or(series.reading.duplicates), is_jittered }
}

/// Refuses stray stamps, and makes placeholders missing. `changes` name the keys of the rows.
pub(crate) fn clean(
    records: &mut Records,
    timeline: &Timeline,
    series: &Series,
    changes: &[TrackPatch],
    options: &SeriesOptions,
) -> Result<Placeholders> {
    if options.rows.frequency.is_none() {
        checks::strays(records, timeline, series, changes)?;
    }
    let mut placeholders = Placeholders::with(&series.reading.placeholders);
    if !options.finds_placeholders() {
        return Ok(placeholders);
    }
    for (range, change) in timeline.ranges().zip(changes) {
        let rows = &timeline.rows[range];
        // A scenario for all keys has no track of its own.
        let track = series.track(&change.key).or(series.tracks.first().filter(|_| change.key.is_empty()));
        if !records.values.is_empty() {
            records.placeholders.extend(placeholders.remove(&mut records.values, rows, recent(track, 0)));
        }
        for (nth, column) in records.covariate_values.iter_mut().enumerate() {
            if !column.is_empty() && series.covariates[nth].categories.is_none() {
                placeholders.remove(column, rows, recent(track, 1 + nth));
            }
        }
    }
    records.placeholders.sort_unstable();
    Ok(placeholders)
}

/// The placeholders that an upload's own numbers show.
pub(crate) fn unusual_placeholders(records: &Records, timeline: &Timeline) -> Vec<f64> {
    let amounts = records.covariates.iter().zip(&records.covariate_values).filter(|(it, _)| it.categories.is_none());
    let columns = [&records.values].into_iter().chain(amounts.map(|(_, column)| column));
    let of_keys =
        |column| timeline.ranges().flat_map(move |range| placeholders::unusual(column, &timeline.rows[range]));
    let mut found: Vec<f64> = columns.map(Vec::as_slice).flat_map(of_keys).collect();
    found.sort_unstable_by(f64::total_cmp);
    found.dedup();
    // A source has a few. More are what each key's own figures do.
    if found.len() > placeholders::MOST_UNUSUAL { Vec::new() } else { found }
}

fn recent(track: Option<&Track>, column: usize) -> &[f64] {
    let values = track.map_or(&[][..], |track| &track.column(column)[..track.values.len()]);
    &values[values.len().saturating_sub(RECENT)..]
}

/// Fills `changes` from rows that are clean, within the limits.
pub(crate) fn patch(
    records: &mut Records,
    timeline: &Timeline,
    series: &Series,
    mut changes: Vec<TrackPatch>,
    rule: MergeRule,
    limits: Allowance,
) -> Result<Patch> {
    let kept = size::check(records, timeline, series, &changes, &limits)?;
    for (key, (change, run)) in changes.iter_mut().zip(timeline.runs()).enumerate() {
        limits.check_wanted()?;
        change.first = run.first().copied().unwrap_or(0);
        if !kept[key] {
            continue;
        }
        change.values.values.reserve(if records.values.is_empty() { 0 } else { size::steps_at_most(run) });
        let writer = KeyWriter::new(series, &change.key, rule);
        for (nth, (step, rows)) in timeline.steps(key).enumerate() {
            limits.check_wanted_at(nth)?;
            if !records.values.is_empty() {
                writer.value(records, timeline, step, rows, change)?;
            }
            writer.covariates(records, step, rows, change);
        }
    }
    let added = |(new, old): (&Covariate, &Covariate)| {
        new.categories.iter().flatten().skip(old.categories.as_ref().map_or(0, Vec::len)).cloned().collect()
    };
    let categories = records.covariates.iter().zip(&series.covariates).map(added).collect();
    Ok(Patch { tracks: changes, categories, warnings: std::mem::take(&mut records.warnings), ..Patch::default() })
}

/// Joins one key's rows to what the key holds.
struct KeyWriter<'a> {
    series: &'a Series,
    track: Option<&'a Track>,
    rule: MergeRule,
    /// Whether the series keeps the rows behind each value. A sum alone needs none.
    counts_rows: bool,
}

impl<'a> KeyWriter<'a> {
    fn new(series: &'a Series, key: &str, rule: MergeRule) -> Self {
        let own = series.reading.duplicates;
        let counts_rows = own.gathers() && (own != Duplicates::Sum || !series.covariates.is_empty());
        Self { series, track: series.track(key), rule, counts_rows }
    }

    /// What the step's new rows join. A value whose rows were not counted is one row, unless `gaps` put it there.
    fn held(&self, column: usize, step: i64) -> Option<(f64, Tally)> {
        let (value, tally) = self.track.filter(|_| self.rule.duplicates.gathers())?.cell(column, step)?;
        let is_filler = column == 0 && value == 0.0 && self.series.reading.gaps == Gaps::Zero;
        Some((value, tally.or((!is_filler).then(|| Tally::of(value)))?))
    }

    fn value(
        &self,
        records: &mut Records,
        timeline: &Timeline,
        step: i64,
        rows: &[u32],
        change: &mut TrackPatch,
    ) -> Result<()> {
        match duplicates::value(records, rows, self.rule, timeline, self.held(0, step)) {
            Ok(Some((value, tally))) => change.values.push(step, value, self.counts_rows.then_some(tally)),
            Ok(None) => self.no_value(records, step, rows, change),
            Err(rows) => records
                .fault(rows[0] as usize, |records| duplicates::conflict(records, &self.series.calendar, step, rows))?,
        }
        Ok(())
    }

    /// A null erases. A placeholder says that nothing is known, which is no reason to erase what is. Both take their
    /// step, and a blank does nothing.
    fn no_value(&self, records: &Records, step: i64, rows: &[u32], change: &mut TrackPatch) {
        let among = |list: &[u32]| rows.iter().any(|row| list.binary_search(row).is_ok());
        let (is_null, is_placeholder) = (among(&records.nulls), among(&records.placeholders));
        let is_stored = self.track.is_some_and(|track| track.cell(0, step).is_some());
        if is_null && is_stored {
            change.values.push(step, f64::NAN, self.counts_rows.then(Tally::default));
        }
        if is_placeholder && !is_stored && self.series.reading.gaps == Gaps::Zero {
            change.unknown.push(step);
        }
        // JSON gives a plan as rows whose value is null, and their values are yet to come.
        let mut given = records.covariates.iter().zip(&records.covariate_values);
        if is_placeholder || is_null && !given.any(|(covariate, column)| covariate.known_ahead && !column.is_empty()) {
            change.last_null = Some(step);
        }
    }

    fn covariates(&self, records: &Records, step: i64, rows: &[u32], change: &mut TrackPatch) {
        for (nth, changes) in change.covariates.iter_mut().enumerate() {
            let (held, has_value) = (self.held(1 + nth, step).map(|(_, tally)| tally), self.held(0, step).is_some());
            if let Some((value, tally)) =
                duplicates::covariate(records, nth, rows, self.rule.duplicates, held, has_value)
            {
                let is_counted = self.counts_rows && records.covariates[nth].categories.is_none();
                changes.push(step, value, is_counted.then_some(tally));
            }
        }
    }
}
