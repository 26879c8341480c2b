//! Makes each reply one plain object. utoipa describes a flattened field as a part of an `allOf`, and client generators
//! drop, with no word, any part that is itself a choice or made of parts.

use serde_json::{Map, Value, json};

const SCHEMAS: &str = "#/components/schemas/";

#[derive(Default)]
struct ObjectFields {
    properties: Map<String, Value>,
    required: Vec<Value>,
}

/// Merges the parts of each named schema, and drops the schemas that were only parts.
pub(super) fn merge_parts(document: &mut Value) {
    rename_choices(document);
    let named = document["components"]["schemas"].clone();
    for schema in document["components"]["schemas"].as_object_mut().into_iter().flat_map(Map::values_mut) {
        let ObjectFields { properties, required } = fields(schema, &named);
        if let Some(schema) = schema.as_object_mut().filter(|schema| schema.contains_key("allOf")) {
            schema.shift_remove("allOf");
            schema.insert("type".into(), "object".into());
            schema.insert("required".into(), required.into());
            schema.insert("properties".into(), properties.into());
        }
    }
    let mut used = Vec::new();
    for root in [&document["paths"], &document["components"]["responses"]] {
        collect_names(root, &document["components"]["schemas"], &mut used);
    }
    if let Some(schemas) = document["components"]["schemas"].as_object_mut() {
        schemas.retain(|name, _| used.contains(name));
    }
}

/// An untagged enum's value may fit more than one variant.
fn rename_choices(node: &mut Value) {
    match node {
        Value::Array(items) => items.iter_mut().for_each(rename_choices),
        Value::Object(fields) => {
            fields.values_mut().for_each(rename_choices);
            if let Some(variants) = fields.shift_remove("oneOf") {
                fields.insert("anyOf".to_owned(), variants);
            }
        }
        _ => {}
    }
}

fn name_in(node: &Value) -> Option<&str> {
    node["$ref"].as_str()?.strip_prefix(SCHEMAS)
}

/// Every field that the object can have. One is required if any part requires it, or every variant does.
fn fields(schema: &Value, named: &Value) -> ObjectFields {
    if let Some(name) = name_in(schema) {
        return fields(&named[name], named);
    }
    let each = |list: &str| schema[list].as_array().into_iter().flatten().map(|part| fields(part, named));
    let own = ObjectFields {
        properties: schema["properties"].as_object().cloned().unwrap_or_default(),
        required: schema["required"].as_array().cloned().unwrap_or_default(),
    };
    let variants = each("anyOf").reduce(|mut any, variant| {
        any.required.retain(|name| variant.required.contains(name));
        any.add_properties(variant.properties);
        any
    });
    each("allOf").chain(variants).fold(own, |mut all, mut part| {
        part.required.retain(|name| !all.required.contains(name));
        all.required.append(&mut part.required);
        all.add_properties(part.properties);
        all
    })
}

impl ObjectFields {
    /// A field that two parts describe differently may be as either says.
    fn add_properties(&mut self, properties: Map<String, Value>) {
        let shape = |schema: &Value| ["type", "$ref", "anyOf", "items"].map(|word| schema[word].clone());
        let allows = |wide: &Value, narrow: &Value| {
            wide["anyOf"].as_array().into_iter().flatten().chain([wide]).any(|one| shape(one) == shape(narrow))
        };
        for (name, schema) in properties {
            match self.properties.get_mut(&name) {
                Some(known) if allows(known, &schema) => {}
                Some(known) if allows(&schema, known) => *known = schema,
                Some(known) => *known = json!({"anyOf": [known, schema]}),
                None => drop(self.properties.insert(name, schema)),
            }
        }
    }
}

fn collect_names(node: &Value, named: &Value, used: &mut Vec<String>) {
    if let Some(name) = name_in(node).filter(|name| !used.iter().any(|used| used == name)) {
        used.push(name.to_owned());
        collect_names(&named[name], named, used);
    }
    let children = node.as_array().into_iter().flatten().chain(node.as_object().into_iter().flat_map(Map::values));
    children.for_each(|child| collect_names(child, named, used));
}
