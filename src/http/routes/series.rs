//! `/v1/series`

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::paging::Page;
use super::paging::PageOptions;
use crate::error::Result;
use crate::http::extract::{Conditions, Input, Name, Params, Retry, tagged};
use crate::http::openapi::{Payload, Routes};
use crate::http::respond;
use crate::ingest::ReadOptions;
use crate::options::option_group;
use crate::series::SeriesSummary;
use crate::service::{NameOptions, Precondition, PullOptions, SeriesInfo, Service, Stored};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .taking::<NamedUploadOptions>(Payload::Series, routes!(create_series))
        .taking::<ReadOptions>(Payload::Series, routes!(preview_series))
        .taking::<PageOptions>(Payload::NoBody, routes!(list_series))
        .taking::<UploadOptions>(Payload::Series, routes!(put_series))
        .routes(routes!(get_series))
        .taking::<CascadeOptions>(Payload::NoBody, routes!(delete_series))
}

option_group! {
    // Only the spec reads it, since a JSON body brings some of these.
    #[allow(dead_code)]
    struct NamedUploadOptions {} with {
        name: NameOptions,
        upload: UploadOptions,
    }
}

option_group! {
    #[allow(dead_code)]
    struct UploadOptions {} with {
        read: ReadOptions,
        pull: PullOptions,
    }
}

option_group! {
    struct CascadeOptions {
        /// Delete the series' models too
        cascade: bool,
    }
}

#[derive(Serialize, ToSchema)]
struct SeriesList {
    series: Vec<SeriesInfo>,
    /// The `after` of the next page.
    next: Option<String>,
}

/// Upload a series, or have one pulled
#[utoipa::path(post, path = "/v1/series", tag = "Series", responses(
    (status = 201, description = "Stored", body = SeriesInfo, headers(("Location" = String), ("ETag" = String))),
    (status = 202, description = "Stored, and its `query`'s history is still coming", body = SeriesInfo),
))]
async fn create_series(State(service): State<Arc<Service>>, retry: Retry, input: Input) -> Result<Response> {
    store(&service, retry, input, false, &Precondition::default()).await
}

/// See how a file would be read
///
/// It answers as an upload would, and stores nothing.
#[utoipa::path(post, path = "/v1/preview", tag = "Series", responses(
    (status = 200, description = "The series that it would be", body = SeriesSummary),
))]
async fn preview_series(State(service): State<Arc<Service>>, input: Input) -> Result<Response> {
    let Input { options, mut upload } = input;
    service.preview_series(upload.take_body(), options).await.map(respond::json)
}

/// Create or replace a series
///
/// Its models go on serving, from the new points.
#[utoipa::path(put, path = "/v1/series/{name}", tag = "Series", params(Conditions), responses(
    (status = 200, description = "Replaced", body = SeriesInfo, headers(("ETag" = String))),
    (status = 201, description = "Created", body = SeriesInfo, headers(("Location" = String), ("ETag" = String))),
    (status = 202, description = "Stored, and its `query`'s history is still coming", body = SeriesInfo),
))]
async fn put_series(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    conditions: Conditions,
    retry: Retry,
    mut input: Input,
) -> Result<Response> {
    input.options.set("name", name.into())?;
    store(&service, retry, input, true, &conditions.0).await
}

async fn store(
    service: &Service,
    retry: Retry,
    input: Input,
    replace: bool,
    precondition: &Precondition,
) -> Result<Response> {
    let ticket = retry.ticket(&input, service).await?;
    let Input { options, mut upload } = input;
    let Stored { info, is_new, head } =
        service.store_series(upload.take_body(), options, replace, precondition, ticket.as_ref()).await?;
    let status = match &info.pull {
        Some(pull) if !pull.current => StatusCode::ACCEPTED,
        _ if is_new => StatusCode::CREATED,
        _ => StatusCode::OK,
    };
    Ok(tagged(head, (status, [(header::LOCATION, format!("/v1/series/{}", info.name))], Json(info))))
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
    (status = 200, description = "Its extent, and how it was read", body = SeriesInfo, headers(("ETag" = String))),
    (status = 304, description = "It is in the state that `If-None-Match` names"),
))]
async fn get_series(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    conditions: Conditions,
    Params(options): Params,
) -> Result<Response> {
    options.finish()?;
    let (head, info) = service.series_info(&name).await?;
    // A pull that fails changes the reply, and not the series.
    let not_modified = conditions.not_modified(head).filter(|_| info.pull.is_none());
    Ok(not_modified.unwrap_or_else(|| tagged(Some(head), Json(info))))
}

/// Delete a series
#[utoipa::path(delete, path = "/v1/series/{name}", tag = "Series", params(Conditions), responses(
    (status = 204, description = "Deleted"),
))]
async fn delete_series(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Conditions(precondition): Conditions,
    Params(options): Params,
) -> Result<StatusCode> {
    let CascadeOptions { cascade } = options.into_group()?;
    service.delete_series(&name, cascade.unwrap_or(false), &precondition).await.map(|()| StatusCode::NO_CONTENT)
}
