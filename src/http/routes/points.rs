//! `/v1/series/{name}/points`

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use serde::{Serialize, Serializer};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::paging::wrong_cursor;
use crate::error::{Error, Kind, Result};
use crate::http::extract::{Conditions, Input, Name, Params, Retry, tagged};
use crate::http::openapi::{Payload, Routes};
use crate::ingest::{AppendOptions, FileOptions, RemovalOptions};
use crate::options::{InRange, option_group};
use crate::series::{Series, Track};
use crate::service::{RevisedSeries, SeriesInfo, Service, cost};

const DEFAULT_LIMIT: usize = 100_000;
/// A page is built whole, unlike a forecast.
const MOST: usize = 1_000_000;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .taking::<AppendFileOptions>(Payload::Points, routes!(append_points))
        .taking::<PointOptions>(Payload::NoBody, routes!(list_points))
        .taking::<RemovalOptions>(Payload::NoBody, routes!(delete_points))
}

option_group! {
    // Only the spec reads it, since a JSON body brings some of these.
    #[allow(dead_code)]
    struct AppendFileOptions {} with {
        append: AppendOptions,
        file: FileOptions,
    }
}

option_group! {
    struct PointOptions {
        /// Points in the page: 100,000 by default, a million at most
        limit: usize where 1..=MOST,
        /// The `next` of the page before
        after: String,
        /// Only this key
        key: String,
        /// Only this many of each key's latest points
        last: usize where 1..=usize::MAX,
        /// Also this many of the steps after each key's last value, as far as its covariates go
        ahead: usize,
    }
}

#[derive(Serialize, ToSchema)]
struct Point<'a> {
    /// Only in a keyed series.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    /// The position in the series, from 1.
    index: usize,
    timestamp: Option<String>,
    /// Null where it is missing.
    #[schema(value_type = Option<f64>)]
    value: f64,
    /// A number, a category or null for each, if the series has any.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(value_type = Object)]
    covariates: BTreeMap<&'a str, Value>,
}

#[derive(Serialize, ToSchema)]
struct PointList {
    #[schema(value_type = Vec<Point>)]
    points: Runs,
    /// The `after` of the next page.
    next: Option<String>,
}

/// Positions in tracks, which are written as points one at a time.
struct Runs {
    series: Arc<Series>,
    runs: Vec<(usize, Range<usize>)>,
}

/// Append points, or correct points that are there
///
/// Values with no stamps follow the last step sent. The series' models forecast from the new points at once.
#[utoipa::path(post, path = "/v1/series/{name}/points", tag = "Series", params(Conditions), responses(
    (status = 200, description = "The series as it now is, with this request's warnings", body = SeriesInfo,
        headers(("ETag" = String))),
))]
async fn append_points(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Conditions(precondition): Conditions,
    retry: Retry,
    input: Input,
) -> Result<Response> {
    let ticket = retry.ticket(&input, &service).await?;
    let Input { options, mut upload } = input;
    let RevisedSeries { head, info } =
        service.append(&name, upload.take_body(), options, &precondition, ticket.as_ref()).await?;
    Ok(tagged(head, Json(info)))
}

/// Delete points or a key
///
/// Give `key`, `from` or `to`. The series then ends at its last remaining value.
#[utoipa::path(delete, path = "/v1/series/{name}/points", tag = "Series", params(Conditions), responses(
    (status = 200, description = "The series as it now is", body = SeriesInfo, headers(("ETag" = String))),
))]
async fn delete_points(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Conditions(precondition): Conditions,
    Params(options): Params,
) -> Result<Response> {
    let RevisedSeries { head, info } = service.delete_points(&name, options.into_group()?, &precondition).await?;
    Ok(tagged(head, Json(info)))
}

/// Read a series' points
#[utoipa::path(get, path = "/v1/series/{name}/points", tag = "Series", responses(
    (status = 200, description = "A page, by key and then by time", body = PointList, headers(("ETag" = String))),
    (status = 304, description = "The series is in the state that `If-None-Match` names"),
))]
async fn list_points(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    conditions: Conditions,
    Params(options): Params,
) -> Result<Response> {
    let most = MOST.min(service.limits().max_reply_rows);
    let (head, series) = service.series(&name).await?;
    let list = PointList::new(series, options.into_group()?, most)?;
    if let Some(not_modified) = conditions.not_modified(head) {
        return Ok(not_modified);
    }
    service.compute_reply(cost::listing(list.points.json_bytes()), move |_| Ok(tagged(Some(head), Json(list)))).await
}

impl PointList {
    fn new(series: Arc<Series>, options: PointOptions, most: usize) -> Result<Self> {
        let PointOptions { limit, after, key, last, ahead } = options;
        limit.check_range("limit", &(1..=most))?;
        let (mut room, last) = (limit.unwrap_or(DEFAULT_LIMIT.min(most)), last.unwrap_or(usize::MAX));
        let after = after.map_or(Some((0, 0)), |text| read_cursor(&text)).ok_or_else(wrong_cursor)?;
        let tracks = match key {
            None => 0..series.tracks.len(),
            Some(key) => series
                .find(&key)
                .map(|track| track..track + 1)
                .ok_or_else(|| Error::new(Kind::NotFound, "unknown_key", format!("the series has no `key` {key:?}")))?,
        };

        let (mut runs, mut next) = (Vec::new(), None);
        for track in tracks.start.max(after.0)..tracks.end {
            let (known, planned) = (series.tracks[track].values.len(), series.tracks[track].extent().count());
            let length = planned.min(known.saturating_add(ahead.unwrap_or(0)));
            let start = known.saturating_sub(last).max(if track == after.0 { after.1.min(length) } else { 0 });
            let end = length.min(start + room);
            room -= end - start;
            runs.push((track, start..end));
            if end < length {
                next = Some(if series.is_keyed() { format!("{track}-{end}") } else { end.to_string() });
                break;
            }
        }
        Ok(Self { points: Runs { series, runs }, next })
    }
}

/// The last index given, after the position of its track if the series is keyed.
fn read_cursor(text: &str) -> Option<(usize, usize)> {
    let (track, index) = text.split_once('-').unwrap_or(("0", text));
    track.parse().ok().zip(index.parse().ok())
}

impl Runs {
    fn json_bytes(&self) -> usize {
        let covariates = self.series.covariates.iter().map(|covariate| {
            covariate.name.len() + 5 + covariate.categories.iter().flatten().map(String::len).max().unwrap_or(15)
        });
        let point = 100 + covariates.sum::<usize>();
        self.runs.iter().map(|(track, run)| run.len() * (point + self.series.tracks[*track].key.len())).sum()
    }

    fn point<'a>(&'a self, track: &'a Track, position: usize) -> Point<'a> {
        let cell = |column: &[f64]| column.get(position).copied().unwrap_or(f64::NAN);
        let covariates = self.series.covariates.iter().zip(&track.covariates).map(|(covariate, column)| {
            let number = cell(column);
            let category = covariate.categories.as_ref().filter(|_| !number.is_nan());
            (&*covariate.name, category.map_or(number.into(), |names| names[number as usize].as_str().into()))
        });
        Point {
            key: self.series.is_keyed().then_some(&track.key),
            index: position + 1,
            timestamp: self.series.calendar.stamp(track.start + position as i64),
            value: cell(&track.values),
            covariates: covariates.collect(),
        }
    }
}

impl Serialize for Runs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let points = |(track, run): &(usize, Range<usize>)| {
            let track = &self.series.tracks[*track];
            run.clone().map(move |position| self.point(track, position))
        };
        serializer.collect_seq(self.runs.iter().flat_map(points))
    }
}
