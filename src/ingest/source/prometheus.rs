//! The reply to a Prometheus range query.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json_items::{for_each, syntax};
use crate::error::{Error, Result};
use crate::ingest::messages::quoted;
use crate::ingest::table::{TableBuilder, TextTable};
use crate::limits::Limits;
use crate::series::Container;

const METRIC_NAME: &str = "__name__";

#[derive(Deserialize)]
struct RangeReply<'a> {
    #[serde(borrow)]
    data: Option<RangeData<'a>>,
    error: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RangeData<'a> {
    result_type: String,
    #[serde(borrow)]
    result: &'a RawValue,
}

#[derive(Deserialize)]
struct RangeLine<'a> {
    metric: BTreeMap<String, String>,
    #[serde(borrow)]
    values: &'a RawValue,
}

/// A row for each sample, with a column for each label. The labels that differ between lines are the keys.
pub(crate) fn read(text: &str, limits: &Limits) -> Result<TextTable> {
    let reply: RangeReply = serde_json::from_str(text).map_err(|error| syntax(text, error))?;
    let Some(data) = reply.data.filter(|data| data.result_type == "matrix") else {
        let cause = reply.error.map_or("not a range".to_owned(), |error| format!("an error, {}", quoted(&error)));
        let detail = format!("this Prometheus reply is {cause}; send the reply of /api/v1/query_range");
        return Err(Error::invalid("unsupported_format", detail));
    };
    let lines: Vec<RangeLine> = serde_json::from_str(data.result.get()).map_err(|error| syntax(text, error))?;
    let labels: BTreeSet<&String> = lines.iter().flat_map(|line| line.metric.keys()).collect();
    let labels: Vec<&String> = labels.into_iter().collect();
    let differs = |label: &str| lines.iter().any(|line| line.metric.get(label) != lines[0].metric.get(label));

    let mut builder = TableBuilder::new(Container::Prometheus, text.len(), limits);
    let metric = lines
        .first()
        .and_then(|line| line.metric.get(METRIC_NAME))
        .filter(|name| !name.is_empty() && !differs(METRIC_NAME));
    let names = ["timestamp", metric.map_or("value", String::as_str)];
    for (at, name) in names.into_iter().chain(labels.iter().map(|label| label.as_str())).enumerate() {
        name.clone_into(&mut builder.column(at)?.name);
    }
    builder.table.is_named = true;
    builder.table.columns[1].has_typed_fractions = true;
    builder.table.key_columns = labels.iter().filter(|label| differs(label)).map(|&label| label.clone()).collect();
    let shared = |&label: &&String| (label.clone(), lines[0].metric.get(label).filter(|_| !differs(label)).cloned());
    builder.table.reading.source_labels = Some(labels.iter().map(shared).collect());
    for line in &lines {
        let place = |label| 2 + labels.partition_point(|&other| other < label);
        let cells: Vec<(usize, &String)> = line.metric.iter().map(|(label, cell)| (place(label), cell)).collect();
        for_each(line.values.get(), |(seconds, value): (&RawValue, &str)| {
            builder.set(0, seconds.get())?;
            // A ratio is infinite while nothing happens.
            builder.set(1, if value.ends_with("Inf") { "" } else { value })?;
            cells.iter().try_for_each(|&(at, cell)| builder.set(at, cell))?;
            builder.end_row(builder.table.rows() + 1).map(drop)
        })?;
    }
    Ok(builder.table)
}
