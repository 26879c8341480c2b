//! The routes under `/prometheus`.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use axum::routing::any;
use promql_parser::label::METRIC_NAME;
use serde_json::{Value, json};
use utoipa_axum::routes;

use super::answer::{self, Refusal, ResultType, Sampled, Success, success};
use super::form::QueryForm;
use super::promql::{PromQuery, Selector};
use super::sample::{Asking, SampleTimes};
use super::{federate, metrics, select};
use crate::error::{Error, Kind, Result};
use crate::http::extract::Name;
use crate::http::openapi::Routes;
use crate::service::{ReadyModel, Service, cost};

type Answer = Result<Response, Refusal>;

/// utoipa does not collect the schemas behind `Replies`.
#[derive(utoipa::OpenApi)]
#[openapi(components(schemas(Success, Refusal)))]
struct Schemas;

pub(crate) fn routes() -> Routes {
    Routes::with_openapi(<Schemas as utoipa::OpenApi>::openapi())
        .routes(routes!(query_instant))
        .routes(routes!(query_range))
        .routes(routes!(list_matching_series))
        .routes(routes!(list_labels))
        .routes(routes!(list_label_values))
        .routes(routes!(get_metadata))
        .routes(routes!(get_build_info))
        .routes(routes!(list_rules))
        .routes(routes!(scrape_metrics))
        .route("/prometheus/api/v1/{*rest}", any(refuse_other_routes))
}

#[derive(utoipa::IntoResponses)]
#[expect(dead_code, reason = "a schema")]
enum Replies {
    /// The answer
    #[response(status = 200)]
    Success(Success),
    /// A bad parameter, or PromQL that is not understood
    #[response(status = 400)]
    BadData(Refusal),
    /// The result could not fit in the server's memory
    #[response(status = 413)]
    TooLarge(Refusal),
    /// The result is too large
    #[response(status = 422)]
    Execution(Refusal),
    /// Other work fills the server's memory
    #[response(status = 429)]
    Busy(Refusal),
    /// The database is out of reach
    #[response(status = 503)]
    Unavailable(Refusal),
}

/// Evaluate a selector at one time
///
/// Here and on the other Prometheus routes, a POST may send the parameters as a form.
#[utoipa::path(method(get, post), path = "/prometheus/api/v1/query", tag = "Prometheus", responses(Replies), params(
    ("query" = String, Query, example = "sales:predicted"),
    ("time" = Option<String>, Query, description = "Epoch seconds or RFC 3339; now by default"),
))]
async fn query_instant(State(service): State<Arc<Service>>, form: QueryForm) -> Answer {
    evaluate(&service, &form, ResultType::Vector, form.instant()?).await
}

/// Evaluate a selector over a range, which may reach into the future
#[utoipa::path(method(get, post), path = "/prometheus/api/v1/query_range", tag = "Prometheus", responses(Replies), params(
    ("query" = String, Query, example = "sales:predicted"),
    ("start" = String, Query, description = "Epoch seconds or RFC 3339"),
    ("end" = String, Query, description = "Epoch seconds or RFC 3339"),
    ("step" = String, Query, description = "Seconds, or a duration such as `5m`"),
))]
async fn query_range(State(service): State<Arc<Service>>, form: QueryForm) -> Answer {
    evaluate(&service, &form, ResultType::Matrix, form.range()?).await
}

async fn evaluate(service: &Service, form: &QueryForm, shape: ResultType, times: SampleTimes) -> Answer {
    let (mut series, warnings) = match form.query(service).await? {
        PromQuery::Scalar(value) if shape == ResultType::Vector => return Ok(answer::scalar(times.start, value)),
        PromQuery::Scalar(value) => {
            (vec![Sampled { labels: json!({}), values: vec![Some(value); times.count] }], Vec::new())
        }
        PromQuery::Selector(selector, comparisons) => select::samples(service, (selector, comparisons), times).await?,
    };
    series.truncate(form.limit()?);
    Ok(answer::result(shape, times, series, warnings)?)
}

/// List the series that selectors match
#[utoipa::path(method(get, post), path = "/prometheus/api/v1/series", tag = "Prometheus", responses(Replies), params(
    ("match[]" = Vec<String>, Query, description = "Selectors"),
))]
async fn list_matching_series(State(service): State<Arc<Service>>, form: QueryForm) -> Answer {
    form.required("match[]")?;
    let (limit, most) = (form.limit()?, service.limits().max_reply_rows);
    let add = move |found: &mut Vec<Value>, labels: &[(&str, &str)]| {
        if found.len() < limit {
            found.push(select::object(labels));
        }
        select::check_size(found.len(), 0, most)
    };
    let found = select::fold_labels(&service, form.selectors(&service).await?, 800, Vec::new(), add).await?;
    Ok(service.compute_reply(cost::listing(200 * found.len()), |_| Ok(success(found))).await?)
}

/// List the names of labels
#[utoipa::path(method(get, post), path = "/prometheus/api/v1/labels", tag = "Prometheus", responses(Replies), params(
    ("match[]" = Option<Vec<String>>, Query, description = "Selectors"),
))]
async fn list_labels(State(service): State<Arc<Service>>, form: QueryForm) -> Answer {
    distinct(&service, &form, |(name, _)| Some(name)).await
}

/// List the values of one label
#[utoipa::path(method(get, post), path = "/prometheus/api/v1/label/{name}/values", tag = "Prometheus", responses(Replies), params(
    ("match[]" = Option<Vec<String>>, Query, description = "Selectors"),
))]
async fn list_label_values(State(service): State<Arc<Service>>, Name(label): Name, form: QueryForm) -> Answer {
    // Grafana asks this of every data source that it opens, and it needs no model to be loaded.
    if label == METRIC_NAME && form.get("match[]").is_none() {
        return Ok(success(
            metric_names(&service).await?.into_iter().map(|(name, _)| name).take(form.limit()?).collect::<Value>(),
        ));
    }
    distinct(&service, &form, move |(name, value)| (name == label).then_some(value)).await
}

/// What `pick` finds among the matching series' labels, sorted.
async fn distinct(
    service: &Service,
    form: &QueryForm,
    pick: impl for<'a> Fn((&'a str, &'a str)) -> Option<&'a str> + Clone + Send + 'static,
) -> Answer {
    let add = move |found: &mut BTreeSet<String>, labels: &[(&str, &str)]| {
        found.extend(labels.iter().copied().filter_map(&pick).map(String::from));
        Ok(())
    };
    let found = select::fold_labels(service, form.selectors(service).await?, 20, BTreeSet::new(), add).await?;
    let (need, limit) = (cost::listing(100 * found.len()), form.limit()?);
    Ok(service.compute_reply(need, move |_| Ok(success(found.into_iter().take(limit).collect::<Value>()))).await?)
}

/// Describe the metrics
#[utoipa::path(method(get, post), path = "/prometheus/api/v1/metadata", tag = "Prometheus", responses(Replies), params(
    ("metric" = Option<String>, Query, description = "Only this one"),
))]
async fn get_metadata(State(service): State<Arc<Service>>, form: QueryForm) -> Answer {
    let all = metric_names(&service).await?.into_iter();
    let chosen = all.filter(|(name, _)| form.get("metric").is_none_or(|metric| metric == name)).take(form.limit()?);
    Ok(success(
        chosen.map(|(name, help)| (name, json!([{"type": "gauge", "help": help, "unit": ""}]))).collect::<Value>(),
    ))
}

/// Each with its help.
async fn metric_names(service: &Service) -> Result<BTreeSet<(String, &'static str)>> {
    let models = select::models(service, &[Selector::EVERYTHING]).await?;
    let (helps, with_threshold) = (metrics::KINDS.map(|(_, help)| help), service.models_with_threshold().await?);
    let of_model = |model: &ReadyModel| {
        let count = if with_threshold.contains(&model.metric_name) { helps.len() } else { metrics::USUAL_KINDS };
        metrics::names(&model.metric_name).into_iter().zip(helps).take(count)
    };
    Ok(models.iter().flat_map(of_model).collect())
}

/// Give the server's version
#[utoipa::path(method(get, post), path = "/prometheus/api/v1/status/buildinfo", tag = "Prometheus", responses(Replies))]
async fn get_build_info() -> Response {
    let version = env!("CARGO_PKG_VERSION");
    success(
        json!({"version": version, "revision": "", "branch": "", "buildUser": "", "buildDate": "", "goVersion": ""}),
    )
}

/// List no rules
///
/// Grafana's Alerting page asks every Prometheus data source for its rules.
#[utoipa::path(method(get, post), path = "/prometheus/api/v1/rules", tag = "Prometheus", responses(Replies))]
async fn list_rules() -> Response {
    success(json!({"groups": []}))
}

/// Give each metric's current value, for Prometheus to scrape
#[utoipa::path(get, path = "/prometheus/federate", tag = "Prometheus", params(
    ("match[]" = Option<Vec<String>>, Query, description = "Selectors; without any, every metric is given"),
), responses(
    (status = 200, description = "Prometheus's text format", body = String, content_type = "text/plain"),
    (status = 400, description = "A selector that is not understood", body = Refusal),
    (status = 413, description = "The page could not fit in the server's memory", body = Refusal),
    (status = 429, description = "Other work fills the server's memory", body = Refusal),
    (status = 503, description = "The database is out of reach", body = Refusal),
))]
async fn scrape_metrics(State(service): State<Arc<Service>>, form: QueryForm) -> Answer {
    let now = SampleTimes { asking: Asking::Scrape, ..form.instant()? };
    Ok(federate::scrape(&service, form.selectors(&service).await?, now).await?)
}

async fn refuse_other_routes() -> Refusal {
    let detail =
        "lagcast answers query, query_range, series, labels, label values, metadata, rules and status/buildinfo";
    Error::new(Kind::NotFound, "not_found", detail).into()
}
