//! Series and patches of format 1, which is read and no longer written.

use serde::Deserialize;

use crate::error::Warning;
use crate::series::{
    BlankMeaning, Container, Covariate, DateFormat, DecimalMark, Duplicates, Gaps, Layout, Patch, ReadingRules,
    Separator, Series, Snap, StepValues, Track, TrackPatch,
};
use crate::store::format::calendar::{CalendarV1, CovariateV1, ZoneV1};
use crate::store::format::mirror::{Mirror, frozen};

#[derive(Deserialize)]
pub(super) struct SeriesV1 {
    calendar: CalendarV1,
    value_name: Option<String>,
    unit: Option<String>,
    by: Vec<String>,
    covariates: Vec<CovariateV1>,
    tracks: Vec<TrackV1>,
    reading: ReadingV1,
    /// Codes and messages.
    warnings: Vec<(String, String)>,
    _missing: u64,
}

#[derive(Deserialize)]
struct TrackV1 {
    key: String,
    labels: Vec<String>,
    start: i64,
    values: Vec<f64>,
    covariates: Vec<Vec<f64>>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct ReadingV1 {
    format: String,
    encoding: Option<String>,
    separator: Option<String>,
    sheet: Option<String>,
    header_row: Option<u64>,
    rows: u64,
    skipped_rows: u64,
    layout: LayoutV1,
    columns: Vec<String>,
    time: Vec<String>,
    value: Option<String>,
    date_format: Option<String>,
    timezone: Option<String>,
    decimal: Option<String>,
    missing: Option<Vec<String>>,
    snap: SnapV1,
    duplicates: DuplicatesV1,
    gaps: GapsV1,
}

frozen!(enum LayoutV1 = Layout {
    Long,
    Columns,
    Wide,
});

frozen!(enum SnapV1 = Snap {
    Exact,
    Nearest,
    Period,
});

#[derive(Deserialize)]
enum DuplicatesV1 {
    Error,
    Sum,
    Mean,
    Last,
}

frozen!(enum GapsV1 = Gaps {
    Missing,
    Zero,
});

#[derive(Deserialize)]
pub(super) struct PatchV1 {
    tracks: Vec<TrackPatchV1>,
    categories: Vec<Vec<String>>,
    zone: Option<ZoneV1>,
}

/// Values by step, in order of step.
#[derive(Deserialize)]
struct TrackPatchV1 {
    key: String,
    labels: Vec<String>,
    values: Vec<(i64, f64)>,
    covariates: Vec<Vec<(i64, f64)>>,
}

/// It kept no count of rows, so a stored mean counts as one. Nor did it keep a Prometheus reply's labels, so the next
/// reply gives them.
impl From<SeriesV1> for Series {
    fn from(stored: SeriesV1) -> Self {
        let tracks: Vec<Track> = stored.tracks.into_iter().map(Track::from).collect();
        let mut covariates: Vec<Covariate> = stored.covariates.into_iter().map(Covariate::from).collect();
        for (nth, covariate) in covariates.iter_mut().enumerate() {
            covariate.blank = blank_meaning(covariate, nth, &tracks);
        }
        let mut series = Self::new(stored.calendar.into(), stored.by, covariates, tracks);
        (series.value_name, series.unit, series.reading) = (stored.value_name, stored.unit, stored.reading.into());
        series.warnings =
            stored.warnings.into_iter().map(|(code, message)| Warning { code: code.into(), message }).collect();
        series
    }
}

/// Format 1 stored a blank among ones as zero, and a blank among names as the empty name.
fn blank_meaning(covariate: &Covariate, nth: usize, tracks: &[Track]) -> BlankMeaning {
    let cells =
        || (0..).zip(tracks).flat_map(|(key, track)| track.covariates[nth].iter().map(move |&cell| (key, cell)));
    match &covariate.categories {
        Some(names) if names.iter().any(String::is_empty) => BlankMeaning::Off,
        Some(_) => BlankMeaning::of_marks(cells().filter(|(_, cell)| cell.is_nan()).count(), cells().count()),
        None if cells().all(|(_, cell)| cell.is_nan() || cell == 0.0 || cell == 1.0) => {
            BlankMeaning::of_numbers(cells().map(|(key, cell)| (key, if cell == 0.0 { f64::NAN } else { cell })))
        }
        None => BlankMeaning::of_numbers(cells()),
    }
}

impl From<TrackV1> for Track {
    fn from(TrackV1 { key, labels, start, values, covariates, error }: TrackV1) -> Self {
        let covariates = covariates.into_iter().map(Into::into).collect();
        Self { key, labels, start, values: values.into(), covariates, error, ..Self::default() }
    }
}

impl From<ReadingV1> for ReadingRules {
    fn from(stored: ReadingV1) -> Self {
        let date_format = |text: String| {
            let named = DateFormat::NAMED.into_iter().find(|(name, _)| *name == text);
            named.map_or(DateFormat::Pattern(text), |(_, format)| format)
        };
        Self {
            format: match stored.format.as_str() {
                "csv" => Container::Csv,
                "xlsx" => Container::Xlsx,
                "jsonl" => Container::Jsonl,
                "prometheus" => Container::Prometheus,
                _ => Container::Json,
            },
            encoding: stored.encoding,
            separator: stored.separator.map(|word| match word.as_str() {
                "comma" => Separator::Comma,
                "semicolon" => Separator::Semicolon,
                "tab" => Separator::Tab,
                "pipe" => Separator::Pipe,
                "space" => Separator::Space,
                _ => Separator::None,
            }),
            sheet: stored.sheet,
            header_row: stored.header_row,
            rows: stored.rows,
            skipped_rows: stored.skipped_rows,
            layout: stored.layout.live(),
            columns: stored.columns,
            time: stored.time,
            value: stored.value,
            date_format: stored.date_format.map(date_format),
            timezone: stored.timezone,
            decimal: stored.decimal.map(|word| if word == "comma" { DecimalMark::Comma } else { DecimalMark::Point }),
            missing: stored.missing,
            snap: stored.snap.live(),
            duplicates: match stored.duplicates {
                DuplicatesV1::Error => Duplicates::Error,
                DuplicatesV1::Sum => Duplicates::Sum,
                DuplicatesV1::Mean => Duplicates::Mean,
                DuplicatesV1::Last => Duplicates::Last,
            },
            gaps: stored.gaps.live(),
            ..Self::default()
        }
    }
}

impl From<PatchV1> for Patch {
    fn from(stored: PatchV1) -> Self {
        Self {
            tracks: stored.tracks.into_iter().filter_map(track_patch).collect(),
            categories: stored.categories,
            zone: stored.zone.map(Into::into),
            fills_every_gap: true,
            ..Self::default()
        }
    }
}

fn track_patch(TrackPatchV1 { key, labels, values, covariates }: TrackPatchV1) -> Option<TrackPatch> {
    let runs = |pairs: &Vec<(i64, f64)>| {
        let mut runs = StepValues::default();
        pairs.iter().for_each(|&(step, value)| runs.push(step, value, None));
        runs
    };
    Some(TrackPatch {
        key,
        labels,
        first: covariates.iter().chain([&values]).filter_map(|pairs| Some(pairs.first()?.0)).min()?,
        unknown: values.iter().filter(|(_, value)| value.is_nan()).map(|&(step, _)| step).collect(),
        values: runs(&values),
        covariates: covariates.iter().map(runs).collect(),
        last_null: None,
    })
}
