//! The parameters and the body of each operation, from the options that its route takes.

use axum::http::Method;
use serde_json::{Map, Value, json};

use crate::ingest::FileOptions;
use crate::options::{OptionGroup, OptionShape, OptionSpec};

/// What one route takes.
pub(super) struct Inputs {
    pub options: fn() -> Vec<OptionSpec>,
    pub payload: Payload,
}

/// Data that a body may hold beside options.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Payload {
    NoBody,
    OptionsOnly,
    Series,
    Points,
    Future,
    Table,
}

pub(super) fn schema(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

pub(crate) fn starts_training(method: &Method, path: &str) -> bool {
    method == Method::POST && (matches!(path, "/v1/models" | "/v1/networks") || path.ends_with("/train"))
}

/// Each option stands once as a parameter and once in its group's schema, and operations refer to those.
pub(crate) fn add_components(components: &mut Value, options: impl Iterator<Item = OptionSpec>) {
    for option in options {
        let mut parameter = json!({"name": option.name, "in": "query", "description": option.help});
        parameter["schema"] = in_query(option.shape, option.least);
        components["parameters"][format!("{}.{}", option.group, option.name)] = parameter;

        let mut field = in_body(option.shape, option.least);
        field["description"] = option.help.into();
        let group = &mut components["schemas"][option.group];
        group["type"] = "object".into();
        match option.name.split_once('.') {
            Some((outer, inner)) => group["properties"][outer]["properties"][inner] = field,
            None => group["properties"][option.name] = field,
        }
    }
    components["schemas"]["Row"] = json!({"type": "object", "description": "A row's cells, by their columns' names"});
    let header = |name, help, schema| json!({"name": name, "in": "header", "description": help, "schema": schema});
    let parameters = &mut components["parameters"];
    parameters["Prefer"] = header(
        "Prefer",
        "`wait=N` holds the reply until the training ends or N seconds pass, 55 at most",
        json!({"type": "string"}),
    );
    parameters["IdempotencyKey"] = header(
        "Idempotency-Key",
        "The same request with the same key, within a day, is not done twice",
        json!({"type": "string", "minLength": 1, "maxLength": 255}),
    );
    parameters["PathName"] =
        json!({"name": "name", "in": "path", "required": true, "schema": in_query(OptionShape::Name, None)});
}

pub(crate) fn describe(operation: &mut Value, method: &Method, path: &str, declared: Option<&Inputs>) {
    let (options, data) = declared.map_or((Vec::new(), Payload::NoBody), |inputs| ((inputs.options)(), inputs.payload));
    let mut names = Vec::new();
    if path.contains("{name}") {
        names.push("PathName".to_owned());
    }
    if starts_training(method, path)
        || (method == Method::GET && matches!(path, "/v1/models/{name}" | "/v1/networks/{name}"))
    {
        names.push("Prefer".to_owned());
    }
    if starts_training(method, path) || (data != Payload::NoBody && path.starts_with("/v1/series")) {
        names.push("IdempotencyKey".to_owned());
    }
    names.extend(options.iter().map(|option| format!("{}.{}", option.group, option.name)));
    if !names.is_empty() {
        let shared = names.iter().map(|name| json!({"$ref": format!("#/components/parameters/{name}")}));
        let declared = operation["parameters"].as_array().cloned().unwrap_or_default();
        operation["parameters"] = shared.chain(declared).collect();
    }
    if data != Payload::NoBody {
        operation["requestBody"] = body(&options, data, path);
    }
}

fn body(options: &[OptionSpec], data: Payload, path: &str) -> Value {
    let rows = json!({"type": "array", "items": schema("Row"), "description": "Rows, under any column names"});
    let values =
        json!({"type": "array", "items": {"type": ["number", "string", "null"]}, "description": "Null is missing"});
    let (fields, example) = match data {
        Payload::Series => {
            (json!({"values": values, "rows": rows}), json!({"values": [12, 15, 14, 18, 17, 21, 20, 24]}))
        }
        Payload::Points => (json!({"values": values, "rows": rows}), json!({"values": [23]})),
        Payload::Future => (json!({"future": rows}), json!({"horizon": 1, "future": [{"promo": 1}]})),
        Payload::Table if path.ends_with("predict") => (json!({"rows": rows}), json!({"rows": [{"x": 2.5}]})),
        Payload::Table => {
            let rows_example: Vec<_> = (1..=4).map(|x| json!({"x": x, "y": x * x})).collect();
            (json!({"rows": rows}), json!({"target": "y", "rows": rows_example}))
        }
        _ if path.ends_with("train") => (json!({}), json!({"repeats": 5})),
        _ => (json!({}), json!({"series": "sales", "lags": 2, "horizon": 20})),
    };
    // How to read a body cannot be told inside it.
    let in_json = options.iter().filter(|option| option.group != FileOptions::specs()[0].group);
    let mut parts: Vec<_> = in_json.map(|option| schema(option.group)).collect();
    parts.dedup();
    let mut content = Map::new();
    if data == Payload::OptionsOnly {
        content.insert("application/json".into(), json!({"schema": {"allOf": parts}, "example": example}));
        return json!({"required": false, "content": content});
    }
    parts.insert(0, json!({"type": "object", "properties": fields}));
    content.insert("application/json".into(), json!({"schema": {"allOf": parts}, "example": example}));
    let file = json!({"type": "string", "format": "binary"});
    content.insert("application/octet-stream".into(), json!({"schema": file}));
    content.insert("multipart/form-data".into(), json!({"schema": {"type": "object", "properties": {"file": file}}}));
    // Generated clients cannot tell a bare array from the other kinds of body, so only the words offer it.
    let description = "A JSON object, a bare array of the values or rows, or a file such as CSV, a workbook or Parquet, \
        compressed or not. The format is told from the bytes.";
    json!({"description": description, "required": data != Payload::Future, "content": content})
}

fn in_query(shape: OptionShape, least: Option<f64>) -> Value {
    match shape {
        OptionShape::Name => json!({"type": "string", "pattern": "^[A-Za-z0-9_.-]{1,128}$"}),
        OptionShape::Flag => json!({"type": "boolean"}),
        OptionShape::Count => json!({"type": "integer", "minimum": least.unwrap_or(0.0) as u64}),
        OptionShape::Number => json!({"type": "number"}),
        OptionShape::OneOf(words) => json!({"type": "string", "enum": words}),
        OptionShape::Text | OptionShape::Texts | OptionShape::Numbers | OptionShape::NumberOrWord => {
            json!({"type": "string"})
        }
    }
}

/// In a body, a list may also be an array.
fn in_body(shape: OptionShape, least: Option<f64>) -> Value {
    match shape {
        OptionShape::Texts => json!({"type": ["array", "string"], "items": {"type": "string"}}),
        OptionShape::Numbers => json!({"type": ["array", "number", "string"], "items": {"type": "number"}}),
        OptionShape::NumberOrWord => json!({"type": ["number", "string"]}),
        shape => in_query(shape, least),
    }
}
