//! Which options and which body each route takes.

use axum::http::Method;
use serde_json::{Map, Value, json};

use super::options::{self as groups, Group, Shape};
use super::schema;

/// Data that a body may hold beside options.
#[derive(Clone, Copy, PartialEq)]
enum Data {
    NoBody,
    OptionsOnly,
    Series,
    Points,
    Future,
    Table,
}

fn inputs(method: &Method, path: &str) -> (&'static [&'static Group], Data) {
    use groups::*;
    match (method.as_str(), path.trim_start_matches("/v1/")) {
        ("POST", "forecast") => (&ONE_CALL, Data::Series),
        ("POST", "series") => (&[&NAME, &ROWS, &SERIES, &MISSING, &FILE], Data::Series),
        ("PUT", "series/{name}") => (&[&ROWS, &SERIES, &MISSING, &FILE], Data::Series),
        ("DELETE", "series/{name}") => (&[&CASCADE], Data::NoBody),
        ("POST", "series/{name}/points") => (&[&APPEND, &ROWS, &MISSING, &FILE], Data::Points),
        ("GET", "series/{name}/points") => (&[&POINTS], Data::NoBody),
        ("GET", "series" | "models" | "networks") => (&[&PAGE], Data::NoBody),
        ("POST", "models") => (&[&OF_SERIES, &NAME, &HORIZON, &MODEL, &NETWORK, &RETRAIN], Data::OptionsOnly),
        ("POST", "models/{name}/train") => (&[&HORIZON, &MODEL, &NETWORK, &RETRAIN, &RESET], Data::OptionsOnly),
        ("GET", "models/{name}/forecast") => (&[&HORIZON, &FORECAST, &KEY, &VIEW], Data::NoBody),
        ("POST", "models/{name}/forecast") => {
            (&[&HORIZON, &FORECAST, &KEY, &VIEW, &ROWS, &MISSING, &FILE], Data::Future)
        }
        ("GET", "models/{name}/backtest") => (&[&KEY, &VIEW], Data::NoBody),
        ("GET", "models/{name}/anomalies") => (&[&ANOMALIES, &KEY, &VIEW], Data::NoBody),
        ("GET", "models/{name}/weights") => (&[&KEY], Data::NoBody),
        ("POST", "networks") => (&[&NAME, &TABLE, &NETWORK, &MISSING, &FILE], Data::Table),
        ("POST", "networks/{name}/train") => (&[&TABLE, &NETWORK, &RESET], Data::OptionsOnly),
        ("POST", "networks/{name}/predict") => (&[&MISSING, &FILE], Data::Table),
        _ => (&[], Data::NoBody),
    }
}

pub fn starts_training(method: &Method, path: &str) -> bool {
    method == Method::POST && (matches!(path, "/v1/models" | "/v1/networks") || path.ends_with("/train"))
}

/// Each option stands once as a parameter and once in its group's schema, and operations refer to those.
pub fn add_components(components: &mut Value) {
    for group in groups::ALL {
        let mut properties = json!({});
        for option in group.options {
            let mut parameter = json!({"name": option.name, "in": "query", "description": option.help});
            parameter["schema"] = in_query(option.shape);
            components["parameters"][format!("{}.{}", group.name, option.name)] = parameter;

            let mut field = in_body(option.shape);
            field["description"] = option.help.into();
            match option.name.split_once('.') {
                Some((outer, inner)) => properties[outer]["properties"][inner] = field,
                None => properties[option.name] = field,
            }
        }
        components["schemas"][format!("{}Options", group.name)] = json!({"type": "object", "properties": properties});
    }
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
    parameters["PathName"] = json!({"name": "name", "in": "path", "required": true, "schema": in_query(Shape::Name)});
}

pub fn describe(operation: &mut Value, method: &Method, path: &str) {
    let (groups, data) = inputs(method, path);
    let mut names = Vec::new();
    if path.contains("{name}") {
        names.push("PathName".to_owned());
    }
    if starts_training(method, path)
        || (method == Method::GET && matches!(path, "/v1/models/{name}" | "/v1/networks/{name}"))
    {
        names.push("Prefer".to_owned());
    }
    if starts_training(method, path) || (data != Data::NoBody && path.starts_with("/v1/series")) {
        names.push("IdempotencyKey".to_owned());
    }
    names.extend(
        groups.iter().flat_map(|group| group.options.iter().map(|option| format!("{}.{}", group.name, option.name))),
    );
    if !names.is_empty() {
        let shared = names.iter().map(|name| json!({"$ref": format!("#/components/parameters/{name}")}));
        let declared = operation["parameters"].as_array().cloned().unwrap_or_default();
        operation["parameters"] = shared.chain(declared).collect();
    }
    if data != Data::NoBody {
        operation["requestBody"] = body(groups, data, path);
    }
}

fn body(groups: &[&Group], data: Data, path: &str) -> Value {
    let rows = json!({"type": "array", "items": {"type": "object"}, "description": "Rows, under any column names"});
    let values =
        json!({"type": "array", "items": {"type": ["number", "string", "null"]}, "description": "Null is missing"});
    let (fields, example) = match data {
        Data::Series => (json!({"values": values, "rows": rows}), json!({"values": [12, 15, 14, 18, 17, 21, 20, 24]})),
        Data::Points => (json!({"values": values, "rows": rows}), json!({"values": [23]})),
        Data::Future => (json!({"future": rows}), json!({"horizon": 1, "future": [{"promo": 1}]})),
        Data::Table if path.ends_with("predict") => (json!({"rows": rows}), json!({"rows": [{"x": 2.5}]})),
        Data::Table => {
            let rows_example: Vec<_> = (1..=4).map(|x| json!({"x": x, "y": x * x})).collect();
            (json!({"rows": rows}), json!({"target": "y", "rows": rows_example}))
        }
        _ if path.ends_with("train") => (json!({}), json!({"repeats": 5})),
        _ => (json!({}), json!({"series": "sales", "lags": 2, "horizon": 20})),
    };
    // How to read a body cannot be told inside it.
    let in_json = groups.iter().filter(|group| group.name != groups::FILE.name);
    let mut parts: Vec<_> = in_json.map(|group| schema(&format!("{}Options", group.name))).collect();
    let mut content = Map::new();
    if data == Data::OptionsOnly {
        content.insert("application/json".into(), json!({"schema": {"allOf": parts}, "example": example}));
        return json!({"required": false, "content": content});
    }
    parts.insert(0, json!({"type": "object", "properties": fields}));
    let bare = json!({"type": "array", "items": {}, "description": "The values or the rows alone"});
    content
        .insert("application/json".into(), json!({"schema": {"anyOf": [{"allOf": parts}, bare]}, "example": example}));
    let file = json!({"type": "string", "format": "binary"});
    content.insert("text/csv".into(), json!({"schema": {"type": "string"}}));
    content.insert("application/octet-stream".into(), json!({"schema": file}));
    content.insert("multipart/form-data".into(), json!({"schema": {"type": "object", "properties": {"file": file}}}));
    let description =
        "JSON, or a file (CSV, TSV, xlsx, JSON Lines), gzipped or not. The format is told from the bytes.";
    json!({"description": description, "required": data != Data::Future, "content": content})
}

fn in_query(shape: Shape) -> Value {
    match shape {
        Shape::Name => json!({"type": "string", "pattern": "^[A-Za-z0-9_.-]{1,128}$"}),
        Shape::Flag => json!({"type": "boolean"}),
        Shape::Count(least) => json!({"type": "integer", "minimum": least}),
        Shape::Number => json!({"type": "number"}),
        Shape::OneOf(words) => json!({"type": "string", "enum": words}),
        Shape::Text | Shape::Texts | Shape::Numbers | Shape::NumberOrNone => json!({"type": "string"}),
    }
}

/// In a body, a list may also be an array.
fn in_body(shape: Shape) -> Value {
    match shape {
        Shape::Texts => json!({"type": ["array", "string"], "items": {"type": "string"}}),
        Shape::Numbers => json!({"type": ["array", "number", "string"], "items": {"type": "number"}}),
        Shape::NumberOrNone => json!({"type": ["number", "string"]}),
        shape => in_query(shape),
    }
}
