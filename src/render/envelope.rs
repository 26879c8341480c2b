//! What a JSON reply says beside its rows.

use std::fmt;
use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::sheet::{Sheet, Walk, spread_names};
use super::text::json_array;
use super::view::View;
use crate::error::{Error, Warning};
use crate::forecast::{self, Backtest, Crossing, CrossingDirection, Forecast, KeyError, Rows, Total};
use crate::series;

/// The fields of a JSON reply but for its rows, which are streamed after them.
pub(crate) trait Envelope: Serialize {
    /// The name of the rows' field.
    const ROWS: &str;

    fn warnings(&self) -> &[Warning] {
        &[]
    }

    fn failed_keys(&self) -> usize {
        0
    }
}

impl Envelope for ForecastReply {
    const ROWS: &str = "forecast";

    fn warnings(&self) -> &[Warning] {
        &self.outlook.warnings
    }

    fn failed_keys(&self) -> usize {
        self.outlook.errors.len()
    }
}

impl Envelope for OneCallReply {
    const ROWS: &str = ForecastReply::ROWS;

    fn warnings(&self) -> &[Warning] {
        &self.outlook.warnings
    }

    fn failed_keys(&self) -> usize {
        self.outlook.errors.len()
    }
}

impl Envelope for BacktestReply {
    const ROWS: &str = "rows";

    fn warnings(&self) -> &[Warning] {
        &self.report.warnings
    }
}

impl Envelope for ScorecardReply {
    const ROWS: &str = BacktestReply::ROWS;

    fn warnings(&self) -> &[Warning] {
        self.scores.warnings()
    }
}

impl Envelope for KeysReply {
    const ROWS: &str = "keys";

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl Envelope for AnomaliesReply {
    const ROWS: &str = "anomalies";
}

#[derive(Serialize, ToSchema)]
pub(crate) struct ForecastReply {
    #[serde(flatten)]
    pub source: ModelVersion,
    #[serde(flatten)]
    pub outlook: Outlook,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct OneCallReply {
    /// How the body was read.
    pub series: series::SeriesSummary,
    /// The model that was fitted for this reply.
    pub model: forecast::ModelSummary,
    #[serde(flatten)]
    pub outlook: Outlook,
    /// If any `backtest` option was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backtest: Option<NestedBacktest>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct NestedBacktest {
    #[serde(flatten)]
    report: forecast::BacktestReport,
    #[schema(value_type = Vec<ForecastRow>)]
    rows: Box<RawValue>,
}

impl NestedBacktest {
    pub(crate) fn new(Backtest { rows, report }: Backtest, series: &series::Series) -> Result<Self, Error> {
        let text: Vec<u8> = json_array(Walk::new(Sheet::backtest(rows, series, &View::whole()))).flatten().collect();
        Ok(Self { report, rows: serde_json::from_slice(&text).map_err(Error::internal)? })
    }
}

/// Its `version` is the one whose forecast is scored.
#[derive(Serialize, ToSchema)]
pub(crate) struct ScorecardReply {
    #[serde(flatten)]
    pub scores: BacktestReply,
    /// Those whose forecasts are kept.
    pub versions: Vec<i64>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct KeysReply {
    #[serde(flatten)]
    pub source: Option<ModelVersion>,
    /// How many keys match, on all pages.
    pub count: usize,
    /// The `after` of the next page.
    #[schema(required)]
    pub next: Option<String>,
    pub warnings: Vec<Warning>,
}

/// Each `by` column follows `key`. Errors are those of the backtest, and null where they are undefined.
#[derive(ToSchema)]
#[expect(dead_code, reason = "the schema of what `KeySheet` writes")]
pub(crate) struct KeyListing {
    key: String,
    /// The forecast's sum over the horizon.
    total: Option<f64>,
    wape: Option<f64>,
    bias: Option<f64>,
    /// That of repeating the last season.
    baseline_wape: Option<f64>,
    mae: Option<f64>,
    /// Any of `new`, `ended`, `failed`, `worse_than_baseline`, `recent_shift` and `stock_out`.
    flags: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct BacktestReply {
    #[serde(flatten)]
    pub source: Option<ModelVersion>,
    /// How the body was read, in a backtest in one call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<series::SeriesSummary>,
    #[serde(flatten)]
    pub report: forecast::BacktestReport,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct AnomaliesReply {
    #[serde(flatten)]
    pub source: ModelVersion,
}

/// The stored model that answered.
#[derive(Serialize, ToSchema)]
pub(crate) struct ModelVersion {
    pub model: String,
    pub version: i64,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Outlook {
    /// An ISO 8601 duration, or null for a series with no timestamps.
    frequency: Option<String>,
    pub warnings: Vec<Warning>,
    /// The keys that have no forecast, and why.
    pub errors: Vec<KeyError>,
    /// One for each key.
    #[schema(value_type = Vec<ForecastTotal>)]
    totals: Totals,
    /// With a `threshold`: one for each key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crossings: Option<Vec<KeyCrossing>>,
}

/// When a key is first at or past the threshold. Each is null if that is not within the horizon.
#[derive(Serialize, ToSchema)]
pub(crate) struct KeyCrossing {
    /// In a keyed series.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    key: Option<Arc<str>>,
    direction: CrossingDirection,
    /// By the forecast.
    #[schema(required)]
    expected: Option<RowTime>,
    /// By the nearer edge of the 95% band.
    #[schema(required)]
    earliest: Option<RowTime>,
    /// By its further edge.
    #[schema(required)]
    latest: Option<RowTime>,
}

/// A row's timestamp, or its index if it has none.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum RowTime {
    Stamp(String),
    Index(usize),
}

impl fmt::Display for KeyCrossing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [expected, earliest, latest] = [&self.expected, &self.earliest, &self.latest].map(|time| match time {
            Some(RowTime::Stamp(stamp)) => stamp.clone(),
            Some(RowTime::Index(index)) => format!("index {index}"),
            None => "not within the horizon".to_owned(),
        });
        let whose = self.key.as_ref().map_or_else(String::new, |key| format!(" of key {key}"));
        write!(out, "crossing{whose}: {expected} (earliest: {earliest}; latest: {latest})")
    }
}

impl KeyCrossing {
    fn new(crossing: Crossing, rows: &Rows) -> Self {
        let index = |step: i64| RowTime::Index((step - crossing.start) as usize + 1);
        let [expected, earliest, latest] = [crossing.expected, crossing.earliest, crossing.latest]
            .map(|step| step.map(|step| rows.calendar.stamp(step).map_or_else(|| index(step), RowTime::Stamp)));
        Self { key: rows.is_keyed().then_some(crossing.key), direction: crossing.direction, expected, earliest, latest }
    }
}

impl Outlook {
    /// Parts a forecast from its rows.
    pub(crate) fn of(forecast: Forecast) -> (Self, Rows) {
        let Forecast { rows, totals, crossings, errors, warnings } = forecast;
        let totals = Totals { totals, keyed: rows.is_keyed(), spread_names: spread_names(&rows).collect() };
        let crossings =
            crossings.map(|all| all.into_iter().map(|crossing| KeyCrossing::new(crossing, &rows)).collect());
        (Self { frequency: rows.calendar.frequency(), warnings, errors, totals, crossings }, rows)
    }
}

struct Totals {
    totals: Vec<Total>,
    keyed: bool,
    spread_names: Vec<String>,
}

impl Serialize for Totals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.totals.iter().map(|total| Named(self, total)))
    }
}

struct Named<'a>(&'a Totals, &'a Total);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(totals, total) = self;
        let mut fields = serializer.serialize_map(None)?;
        if totals.keyed {
            fields.serialize_entry("key", &total.key)?;
        }
        fields.serialize_entry("method", total.method)?;
        fields.serialize_entry("value", &total.value)?;
        let edges = total.bands.iter().flat_map(|band| [&band.lo, &band.hi]);
        for (name, number) in totals.spread_names.iter().zip(edges.chain(&total.quantiles)) {
            fields.serialize_entry(name, number)?;
        }
        fields.end()
    }
}

/// Rows are sorted by time and then by key, and all the rows of a reply have the same fields. A keyed series' rows end
/// with each of its `by` columns.
#[derive(ToSchema)]
#[expect(dead_code, reason = "the schema of what the row writers produce")]
pub(crate) struct ForecastRow {
    /// In a keyed series.
    key: Option<String>,
    /// The position in the series, from 1.
    index: usize,
    /// Null in a series with no timestamps.
    #[schema(required)]
    timestamp: Option<String>,
    /// In a backtest: the timestamp of the last point that this forecast saw, or its index if it has none.
    #[schema(value_type = Option<serde_json::Value>)]
    origin: (),
    /// What happened: in a backtest, among anomalies, and with `history` or `from`.
    actual: Option<f64>,
    /// The forecast. Null in a row of history.
    #[schema(required)]
    value: Option<f64>,
    #[serde(flatten)]
    bands: Bands,
    /// With `explain`: the forecast of an ordinary date, with every covariate in its ordinary state.
    baseline: Option<f64>,
    /// With `explain`: what the date adds.
    effect_calendar: Option<f64>,
    /// With `explain`: what `holidays` add. An `effect_` and its name follows for each covariate.
    effect_holidays: Option<f64>,
    /// With `per`: the row as its actuals alone make it, if its period has begun.
    so_far: Option<f64>,
    /// With `group` or `per`: whether the row lacks some of its period's steps or of its group's keys.
    partial: Option<bool>,
}

/// The sum over the whole horizon, with bands of its own, since those of single steps do not add up.
#[derive(ToSchema)]
#[expect(dead_code, reason = "the schema of what `Totals` writes")]
struct ForecastTotal {
    /// In a keyed series.
    key: Option<String>,
    /// What forecast this key, such as `automatic` or `constant`; `sum` for a group.
    method: String,
    value: f64,
    #[serde(flatten)]
    bands: Bands,
}

/// A pair for each `level`, named after it; these are the default ones. Each of `quantiles` follows, as `q_0.95`.
#[derive(ToSchema)]
#[expect(dead_code, reason = "a schema")]
struct Bands {
    lo_80: Option<f64>,
    hi_80: Option<f64>,
    lo_95: Option<f64>,
    hi_95: Option<f64>,
}
