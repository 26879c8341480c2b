//! The whole of openapi.yaml.

use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::http::{Method, header};
use axum::routing::get;
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::inputs::{self, schema};
use super::objects::merge_parts;
use super::routes::Routes;
use crate::http::middleware::Right;
use crate::http::problem::{self, Problem};
use crate::render::{
    AnomaliesReply, BacktestReply, Envelope, ForecastReply, ForecastRow, KeyListing, KeysReply, OneCallReply,
    ScorecardReply,
};
use crate::service::{ModelState, Service};
use crate::{forecast, tabular};

const INTRODUCTION: &str = "Time-series forecasting with back-propagation networks.

Options come from the query string and from the fields of a JSON body, merged. In a query, a list is `lags=1,2,24` and \
a nested option is `trainer.algorithm=lm`. An unknown option is an error. A key is needed only if the server was \
started with one.";

/// Status, name, and when.
const PROBLEMS: [(&str, &str, &str); 11] = [
    ("400", "Malformed", "The body is not what it claims to be"),
    ("401", "Unauthorized", "The key is missing or wrong"),
    ("403", "Forbidden", "The read key may not do this, or the request comes from another web site"),
    ("404", "NotFound", "There is no such series, model, network or key"),
    ("408", "TooSlow", "The body came too slowly"),
    ("409", "Conflict", "The name is in use, or the resource is in no state for this"),
    ("413", "TooLarge", "The request is over a limit, or could not fit in the server's memory"),
    ("415", "UnsupportedEncoding", "The Content-Encoding is neither gzip nor zstd"),
    ("422", "Invalid", "An option or the data is wrong or ambiguous"),
    ("429", "Busy", "The queue or the server's memory is full; see Retry-After"),
    ("503", "Unavailable", "The database is full or out of reach; see Retry-After"),
];

#[derive(OpenApi)]
#[openapi(components(schemas(
    Problem,
    ForecastRow,
    KeyListing,
    ModelState,
    forecast::ModelSummary,
    tabular::TableSummary
)))]
struct SharedSchemas;

/// The routes that show the spec of `described`, which is written when it is first asked for.
pub(crate) fn reference(described: fn() -> Routes) -> Router<Arc<Service>> {
    static YAML: OnceLock<String> = OnceLock::new();
    let yaml =
        move || YAML.get_or_init(|| yaml_serde::to_string(&document(described())).expect("JSON is YAML")).as_str();
    let page = SwaggerUi::new("/docs").config(Config::from("/openapi.yaml").validator_url("none").use_base_layout());
    Router::from(page).route("/openapi.yaml", get(async move || ([(header::CONTENT_TYPE, "application/yaml")], yaml())))
}

fn document(Routes { router, inputs }: Routes) -> Value {
    let mut document = json!(SharedSchemas::openapi().merge_from(router.into_openapi()));
    document["info"]["description"] = INTRODUCTION.into();
    let components = &mut document["components"];
    components["securitySchemes"] = json!({
        "bearer": {"type": "http", "scheme": "bearer"},
        "basic": {"type": "http", "scheme": "basic", "description": "The key as the password, with any user"},
        "token": {"type": "apiKey", "in": "query", "name": "token", "description": "The read key only"},
    });
    for (_, name, description) in PROBLEMS {
        let content = json!({problem::CONTENT_TYPE: {"schema": schema("Problem")}});
        components["responses"][name] = json!({"description": description, "content": content});
    }
    // Generators would call it `ModelOptions`, which is taken.
    let given = &mut components["schemas"]["ModelState"]["properties"]["options"];
    components["schemas"]["GivenOptions"] = std::mem::replace(given, schema("GivenOptions"));
    for (name, summary) in
        [("Model", name_of::<forecast::ModelSummary>()), ("Network", name_of::<tabular::TableSummary>())]
    {
        // Until a training has succeeded there is no summary.
        let version = json!({"anyOf": [schema(&summary), {}]});
        components["schemas"][name] = json!({"allOf": [schema("ModelState"), version]});
        components["schemas"][format!("{name}List")]["properties"][format!("{}s", name.to_lowercase())]["items"] =
            schema(name);
    }
    let envelopes = [
        add_rows::<ForecastReply, ForecastRow>(components),
        add_rows::<OneCallReply, ForecastRow>(components),
        add_rows::<BacktestReply, ForecastRow>(components),
        add_rows::<AnomaliesReply, ForecastRow>(components),
        add_rows::<ScorecardReply, ForecastRow>(components),
        add_rows::<KeysReply, KeyListing>(components),
    ];
    inputs::add_components(components, inputs.iter().flat_map(|(_, inputs)| (inputs.options)()));

    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in item.as_object_mut().into_iter().flatten() {
            let method = method.to_uppercase().parse().expect("a path item holds only operations");
            let declared = inputs.iter().find(|(id, _)| operation["operationId"] == **id);
            inputs::describe(operation, &method, path, declared.map(|(_, inputs)| inputs));
            describe_replies(operation, &method, path);
            // With `format=rows` the rows stand alone.
            if let Some(reply) = operation.pointer_mut("/responses/200/content/application~1json/schema")
                && let Some((_, rows)) = envelopes.iter().find(|(envelope, _)| envelope == reply)
            {
                *reply = json!({"anyOf": [reply, rows]});
            }
        }
    }
    merge_parts(&mut document);
    document
}

/// Rows are streamed after their envelope, so they are no field of its type. Gives the schemas of both.
fn add_rows<E: Envelope + utoipa::ToSchema, Row: utoipa::ToSchema>(components: &mut Value) -> (Value, Value) {
    let rows = json!({"type": "array", "items": schema(&name_of::<Row>())});
    let field = json!({"type": "object", "required": [E::ROWS], "properties": {E::ROWS: rows}});
    let envelope = &mut components["schemas"][name_of::<E>()];
    *envelope = json!({"allOf": [envelope, field]});
    (schema(&name_of::<E>()), rows)
}

fn describe_replies(operation: &mut Value, method: &Method, path: &str) {
    let needed = Right::needed(method, path);
    let mut statuses = match (needed, path) {
        (Right::None, "/readyz") => vec!["403", "503"],
        (Right::None, _) => vec!["403"],
        (_, "/metrics") => vec!["401", "403"],
        (_, path) if path.starts_with("/prometheus") => vec!["401", "403", "404"],
        _ => vec!["401", "403", "404", "409", "413", "422", "429", "503"],
    };
    if operation.get("requestBody").is_some() {
        statuses.extend(["400", "408", "413", "415", "429"]);
    }
    if needed != Right::None {
        let mut schemes = vec![json!({"bearer": []}), json!({"basic": []})];
        schemes.extend((needed == Right::Read).then(|| json!({"token": []})));
        // The empty requirement stands for a server with no key.
        operation["security"] = schemes.into_iter().chain([json!({})]).collect();
    }

    // One handler answers both of a Prometheus route's methods, and an id must be unique.
    if path.starts_with("/prometheus") && method == Method::POST {
        operation["operationId"] = format!("{}_by_post", operation["operationId"].as_str().unwrap_or_default()).into();
    }

    let replies = &mut operation["responses"];
    let state = schema(if path.starts_with("/v1/networks") { "Network" } else { "Model" });
    if let Some(reply) = replies.pointer_mut("/200/content/application~1json/schema")
        && *reply == schema("ModelState")
    {
        *reply = state.clone();
    }
    if inputs::starts_training(method, path) {
        let location = json!({"description": "What to poll", "schema": {"type": "string"}});
        for (status, description) in [("201", "It ended within `Prefer: wait`; `status` says how"), ("202", "Queued")] {
            let content = json!({"application/json": {"schema": state}});
            replies[status] =
                json!({"description": description, "headers": {"Location": location}, "content": content});
        }
    }
    for (status, name, _) in PROBLEMS {
        if statuses.contains(&status) && replies.get(status).is_none() {
            replies[status] = json!({"$ref": format!("#/components/responses/{name}")});
        }
    }
}

fn name_of<T: utoipa::ToSchema>() -> String {
    T::name().into_owned()
}
