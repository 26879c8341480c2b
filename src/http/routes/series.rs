//! `/v1/series`

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::paging::Page;
use super::paging::PageOptions;
use crate::error::Result;
use crate::http::extract::{Input, Name, Params, Retry};
use crate::http::openapi::{Payload, Routes};
use crate::service::{SeriesInfo, Service, Stored};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_series))
        .taking::<PageOptions>(Payload::NoBody, routes!(list_series))
        .routes(routes!(put_series, get_series, delete_series))
}

#[derive(Serialize, ToSchema)]
struct SeriesList {
    series: Vec<SeriesInfo>,
    /// The `after` of the next page.
    next: Option<String>,
}

/// Upload a series
#[utoipa::path(post, path = "/v1/series", tag = "Series", responses(
    (status = 201, description = "Stored", body = SeriesInfo, headers(("Location" = String))),
))]
async fn create_series(State(service): State<Arc<Service>>, retry: Retry, input: Input) -> Result<Response> {
    store(&service, retry, input, false).await
}

/// Create or replace a series
///
/// Its models go on serving, from the new points.
#[utoipa::path(put, path = "/v1/series/{name}", tag = "Series", responses(
    (status = 200, description = "Replaced", body = SeriesInfo),
    (status = 201, description = "Created", body = SeriesInfo, headers(("Location" = String))),
))]
async fn put_series(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    retry: Retry,
    mut input: Input,
) -> Result<Response> {
    input.options.set("name", name.into())?;
    store(&service, retry, input, true).await
}

async fn store(service: &Service, retry: Retry, input: Input, replace: bool) -> Result<Response> {
    let ticket = retry.ticket(&input);
    let Input { options, mut upload } = input;
    let Stored { info, is_new } = service.store_series(upload.take_body(), options, replace, ticket.as_ref()).await?;
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, [(header::LOCATION, format!("/v1/series/{}", info.name))], Json(info)).into_response())
}

/// List series
#[utoipa::path(get, path = "/v1/series", tag = "Series", responses(
    (status = 200, description = "A page, by name", body = SeriesList),
))]
async fn list_series(State(service): State<Arc<Service>>, Params(options): Params) -> Result<Json<SeriesList>> {
    let page = Page::new(options)?;
    let mut series = service.list_series(&page.after, page.wanted()).await?;
    let next = page.cut(&mut series, |info| &info.name);
    Ok(Json(SeriesList { series, next }))
}

/// Describe a series
#[utoipa::path(get, path = "/v1/series/{name}", tag = "Series", responses(
    (status = 200, description = "Its extent, and how it was read", body = SeriesInfo),
))]
async fn get_series(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<Json<SeriesInfo>> {
    options.finish()?;
    service.series_info(&name).await.map(Json)
}

/// Delete a series
#[utoipa::path(delete, path = "/v1/series/{name}", tag = "Series", responses((status = 204, description = "Deleted")))]
async fn delete_series(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(mut options): Params,
) -> Result<StatusCode> {
    let cascade = options.flag("cascade")?.unwrap_or(false);
    options.finish()?;
    service.delete_series(&name, cascade).await.map(|()| StatusCode::NO_CONTENT)
}
