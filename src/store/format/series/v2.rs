//! Series and patches of format 2, which holds what the first upload decided and the rows behind each mean.
//!
//! Numbers are borrowed on their way out, since a series can be a large part of the memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Span;
use serde::{Deserialize, Serialize};

use super::v1::{GapsV1, LayoutV1, SnapV1};
use crate::error::{Preview, Warning};
use crate::options::TimeSpan;
use crate::series::{
    BlankMeaning, Container, Covariate, Coverage, DateFormat, DateOrder, DecimalMark, Duplicates, Patch, ReadingRules,
    Separator, Series, StepValues, Tally, Track, TrackPatch,
};
use crate::store::format::calendar::{CalendarV1, CovariateV1, ZoneV1};
use crate::store::format::mirror::{Mirror, frozen};

/// A sum, and how many rows it is of.
type TallyV2 = (f64, u32);
type LabelsV2 = BTreeMap<String, Option<String>>;

#[derive(Serialize, Deserialize)]
pub(super) struct SeriesV2<'a> {
    calendar: CalendarV1,
    value_name: Option<String>,
    unit: Option<String>,
    by: Vec<String>,
    covariates: Vec<(CovariateV1, BlankV2)>,
    tracks: Vec<TrackV2<'a>>,
    reading: ReadingV2,
    /// Codes and messages.
    warnings: Vec<(String, String)>,
}

frozen!(enum BlankV2 = BlankMeaning {
    Undecided,
    Missing,
    Off,
});

#[derive(Serialize, Deserialize)]
struct TrackV2<'a> {
    key: Cow<'a, str>,
    labels: Cow<'a, [String]>,
    start: i64,
    values: Cow<'a, [f64]>,
    covariates: Vec<Cow<'a, [f64]>>,
    error: Option<String>,
    tallies: Vec<Vec<TallyV2>>,
    unknown: Vec<i64>,
    last_null: Option<i64>,
    withheld: Vec<(i64, f64)>,
}

frozen!(struct ReadingV2 = ReadingRules {
    format: ContainerV2,
    encoding: Option<String>,
    separator: Option<SeparatorV2>,
    sheet: Option<String>,
    header_row: Option<u64>,
    rows: u64,
    skipped_rows: u64,
    layout: LayoutV1,
    columns: Vec<String>,
    time: Vec<String>,
    value: Option<String>,
    date_format: Option<DateFormatV2>,
    timezone: Option<String>,
    decimal: Option<DecimalV2>,
    missing: Option<Vec<String>>,
    snap: SnapV1,
    duplicates: DuplicatesV2,
    gaps: GapsV1,
    keep: KeepV2,
    unused: Vec<String>,
    preview: (),
    placeholders: Vec<f64>,
    coverage: Option<CoverageV2>,
    source_labels: Option<LabelsV2>,
});

frozen!(struct CoverageV2 = Coverage { first: i64, last: i64, lead: i64, tail: i64 });

frozen!(enum ContainerV2 = Container {
    Csv,
    Xlsx,
    Json,
    Jsonl,
    Prometheus,
    Parquet,
    Arrow,
    Xls,
    Ods,
});

frozen!(enum SeparatorV2 = Separator {
    Comma,
    Semicolon,
    Tab,
    Pipe,
    Space,
    Colon,
    None,
});

frozen!(enum DateFormatV2 = DateFormat {
    Order(held: DateOrderV2),
    YearWeek,
    YearQuarter,
    YearSpan,
    DecimalYear,
    Excel,
    Epoch(held: i64),
    Count,
    Pattern(held: String),
});

frozen!(enum DateOrderV2 = DateOrder {
    Ymd,
    Dmy,
    Mdy,
});

frozen!(enum DecimalV2 = DecimalMark {
    Point,
    Comma,
});

frozen!(enum DuplicatesV2 = Duplicates {
    Error,
    Sum,
    Mean,
    Last,
    Max,
    Min,
});

#[derive(Serialize, Deserialize)]
pub(super) struct PatchV2<'a> {
    tracks: Vec<TrackPatchV2<'a>>,
    categories: Vec<Vec<String>>,
    zone: Option<ZoneV1>,
    coverage: Option<CoverageV2>,
    source_labels: Option<LabelsV2>,
}

#[derive(Serialize, Deserialize)]
struct TrackPatchV2<'a> {
    key: Cow<'a, str>,
    labels: Cow<'a, [String]>,
    first: i64,
    values: StepValuesV2<'a>,
    covariates: Vec<StepValuesV2<'a>>,
    unknown: Vec<i64>,
    last_null: Option<i64>,
}

#[derive(Serialize, Deserialize)]
struct StepValuesV2<'a> {
    runs: Cow<'a, [(i64, usize)]>,
    values: Cow<'a, [f64]>,
    tallies: Vec<TallyV2>,
}

/// Written in ISO 8601.
#[derive(Serialize, Deserialize)]
pub(in crate::store::format) struct KeepV2(Option<Span>);

impl Mirror<Option<TimeSpan>> for KeepV2 {
    fn of(live: &Option<TimeSpan>) -> Self {
        Self(live.map(TimeSpan::span))
    }

    fn live(self) -> Option<TimeSpan> {
        self.0.and_then(TimeSpan::new)
    }
}

/// A preview is not stored.
impl Mirror<Option<Arc<Preview>>> for () {
    fn of(_: &Option<Arc<Preview>>) {}

    fn live(self) -> Option<Arc<Preview>> {
        None
    }
}

impl Mirror<Self> for LabelsV2 {
    fn of(live: &Self) -> Self {
        live.clone()
    }

    fn live(self) -> Self {
        self
    }
}

fn freeze_tallies(tallies: &[Tally]) -> Vec<TallyV2> {
    tallies.iter().map(|tally| (tally.sum, tally.rows)).collect()
}

fn thaw_tallies(stored: Vec<TallyV2>) -> Vec<Tally> {
    stored.into_iter().map(|(sum, rows)| Tally { sum, rows }).collect()
}

impl<'a> From<&'a Series> for SeriesV2<'a> {
    fn from(series: &'a Series) -> Self {
        let track = |track: &'a Track| TrackV2 {
            key: Cow::Borrowed(&track.key),
            labels: Cow::Borrowed(&track.labels),
            start: track.start,
            values: Cow::Borrowed(&track.values),
            covariates: track.covariates.iter().map(|column| Cow::Borrowed(&column[..])).collect(),
            error: track.error.clone(),
            tallies: track.tallies.iter().map(|tallies| freeze_tallies(tallies)).collect(),
            unknown: track.unknown.clone(),
            withheld: track.withheld.clone(),
            last_null: track.last_null,
        };
        Self {
            calendar: (&series.calendar).into(),
            value_name: series.value_name.clone(),
            unit: series.unit.clone(),
            by: series.by.clone(),
            covariates: series
                .covariates
                .iter()
                .map(|covariate| (covariate.into(), BlankV2::of(&covariate.blank)))
                .collect(),
            tracks: series.tracks.iter().map(track).collect(),
            reading: ReadingV2::of(&series.reading),
            warnings: series.warnings.iter().map(|it| (it.code.to_string(), it.message.clone())).collect(),
        }
    }
}

impl From<SeriesV2<'_>> for Series {
    fn from(stored: SeriesV2) -> Self {
        let covariate = |(stored, blank): (CovariateV1, BlankV2)| Covariate { blank: blank.live(), ..stored.into() };
        let track = |track: TrackV2| Track {
            key: track.key.into_owned(),
            labels: track.labels.into_owned(),
            start: track.start,
            values: track.values.into_owned().into(),
            covariates: track.covariates.into_iter().map(|column| column.into_owned().into()).collect(),
            error: track.error,
            tallies: track.tallies.into_iter().map(|tallies| thaw_tallies(tallies).into()).collect(),
            unknown: track.unknown,
            withheld: track.withheld,
            last_null: track.last_null,
        };
        let covariates = stored.covariates.into_iter().map(covariate).collect();
        let tracks = stored.tracks.into_iter().map(track).collect();
        let mut series = Self::new(stored.calendar.into(), stored.by, covariates, tracks);
        (series.value_name, series.unit, series.reading) = (stored.value_name, stored.unit, stored.reading.live());
        series.warnings =
            stored.warnings.into_iter().map(|(code, message)| Warning { code: code.into(), message }).collect();
        series
    }
}

impl<'a> From<&'a Patch> for PatchV2<'a> {
    fn from(patch: &'a Patch) -> Self {
        let column = |changes: &'a StepValues| StepValuesV2 {
            runs: Cow::Borrowed(&changes.runs),
            values: Cow::Borrowed(&changes.values),
            tallies: freeze_tallies(&changes.tallies),
        };
        let track = |change: &'a TrackPatch| TrackPatchV2 {
            key: Cow::Borrowed(&change.key),
            labels: Cow::Borrowed(&change.labels),
            first: change.first,
            values: column(&change.values),
            covariates: change.covariates.iter().map(column).collect(),
            unknown: change.unknown.clone(),
            last_null: change.last_null,
        };
        Self {
            tracks: patch.tracks.iter().map(track).collect(),
            categories: patch.categories.clone(),
            zone: patch.zone.as_ref().map(Into::into),
            coverage: Mirror::of(&patch.coverage),
            source_labels: patch.source_labels.clone(),
        }
    }
}

impl From<PatchV2<'_>> for Patch {
    fn from(stored: PatchV2) -> Self {
        let column = |changes: StepValuesV2| StepValues {
            runs: changes.runs.into_owned(),
            values: changes.values.into_owned(),
            tallies: thaw_tallies(changes.tallies),
        };
        let track = |change: TrackPatchV2| TrackPatch {
            key: change.key.into_owned(),
            labels: change.labels.into_owned(),
            first: change.first,
            values: column(change.values),
            covariates: change.covariates.into_iter().map(column).collect(),
            unknown: change.unknown,
            last_null: change.last_null,
        };
        Self {
            tracks: stored.tracks.into_iter().map(track).collect(),
            categories: stored.categories,
            zone: stored.zone.map(Into::into),
            coverage: stored.coverage.live(),
            source_labels: stored.source_labels,
            ..Self::default()
        }
    }
}
