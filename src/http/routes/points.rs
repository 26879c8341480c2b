//! `/v1/series/{name}/points`

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde::{Serialize, Serializer};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::paging::wrong_cursor;
use crate::error::{Error, Kind, Result};
use crate::http::extract::{Input, Name, Params, Retry};
use crate::http::openapi::Routes;
use crate::options::Options;
use crate::series::{Series, Track};
use crate::service::{SeriesInfo, Service, cost};

const DEFAULT_LIMIT: usize = 100_000;
/// A page is built whole, unlike a forecast.
const MOST: usize = 1_000_000;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(append_points, list_points))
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
/// Values with no stamps follow the last row that has a value. The series' models forecast from the new points at once.
#[utoipa::path(post, path = "/v1/series/{name}/points", tag = "Series", responses(
    (status = 200, description = "The series as it now is, with this request's warnings", body = SeriesInfo),
))]
async fn append_points(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    retry: Retry,
    input: Input,
) -> Result<Json<SeriesInfo>> {
    let ticket = retry.ticket(&input);
    let Input { options, mut upload } = input;
    service.append(&name, upload.take_body(), options, ticket.as_ref()).await.map(Json)
}

/// Read a series' points
#[utoipa::path(get, path = "/v1/series/{name}/points", tag = "Series", responses(
    (status = 200, description = "A page, by key and then by time", body = PointList),
))]
async fn list_points(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<Response> {
    let most = MOST.min(service.limits().max_reply_rows);
    let list = PointList::new(service.series(&name).await?, options, most)?;
    let count: usize = list.points.runs.iter().map(|(_, run)| run.len()).sum();
    service.compute(cost::listing(count), move |_| Ok(Json(list).into_response())).await
}

impl PointList {
    fn new(series: Arc<Series>, mut options: Options, most: usize) -> Result<Self> {
        let mut room = options.number("limit", 1..=most)?.unwrap_or(DEFAULT_LIMIT.min(most));
        let last = options.number("last", 1..=usize::MAX)?.unwrap_or(usize::MAX);
        let after = options.text("after")?.map_or(Some((0, 0)), |text| read_cursor(&text)).ok_or_else(wrong_cursor)?;
        let key = options.text("key")?;
        options.finish()?;
        let tracks = match key {
            None => 0..series.tracks.len(),
            Some(key) => series
                .find(&key)
                .map(|track| track..track + 1)
                .ok_or_else(|| Error::new(Kind::NotFound, "unknown_key", format!("the series has no `key` {key:?}")))?,
        };

        let (mut runs, mut next) = (Vec::new(), None);
        for track in tracks.start.max(after.0)..tracks.end {
            let length = series.tracks[track].values.len();
            let start = length.saturating_sub(last).max(if track == after.0 { after.1.min(length) } else { 0 });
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
    fn point<'a>(&'a self, track: &'a Track, position: usize) -> Point<'a> {
        let covariates = self.series.covariates.iter().zip(&track.covariates).map(|(covariate, column)| {
            let number = column[position];
            let category = covariate.categories.as_ref().filter(|_| !number.is_nan());
            (&*covariate.name, category.map_or(number.into(), |names| names[number as usize].as_str().into()))
        });
        Point {
            key: self.series.is_keyed().then_some(&track.key),
            index: position + 1,
            timestamp: self.series.calendar.stamp(track.start + position as i64),
            value: track.values[position],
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
