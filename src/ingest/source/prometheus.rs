//! The reply to a Prometheus range query.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::json_items::{for_each, syntax};
use crate::error::{Error, Result, Warning};
use crate::ingest::messages::quoted;
use crate::ingest::table::{TableBuilder, TextTable};
use crate::limits::Limits;
use crate::series::Container;

pub(crate) const METRIC_NAME: &str = "__name__";
const MOST_WARNINGS: usize = 5;

#[derive(Deserialize)]
struct RangeReply<'a> {
    #[serde(borrow)]
    data: Option<RangeData<'a>>,
    error: Option<String>,
    warnings: Option<Vec<String>>,
    infos: Option<Vec<String>>,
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
    values: Option<&'a RawValue>,
    histograms: Option<IgnoredAny>,
}

impl RangeLine<'_> {
    /// Its seconds, and its value or "" for none. A ratio is infinite while nothing happens.
    fn samples(&self, mut visit: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        for_each(self.values.map_or("[]", RawValue::get), |(seconds, value): (&RawValue, &str)| {
            visit(seconds.get(), if value.ends_with("Inf") { "" } else { value })
        })
    }
}

/// The lines that have numbers, and what should be known of the reply.
fn open(text: &str) -> Result<(Vec<RangeLine<'_>>, Vec<Warning>)> {
    let reply: RangeReply = serde_json::from_str(text).map_err(|error| syntax(text, error))?;
    let Some(data) = reply.data.filter(|data| data.result_type == "matrix" && reply.error.is_none()) else {
        let cause = reply.error.map_or("not a range".to_owned(), |error| format!("an error, {}", quoted(&error)));
        let detail = format!("this Prometheus reply is {cause}; send the reply of /api/v1/query_range");
        return Err(Error::invalid("unsupported_format", detail));
    };
    let lines: Option<Vec<RangeLine>> = serde_json::from_str(data.result.get()).map_err(|error| syntax(text, error))?;
    let mut lines = lines.unwrap_or_default();
    let notes = reply.warnings.iter().chain(&reply.infos).flatten().take(MOST_WARNINGS);
    let mut warnings: Vec<_> =
        notes.map(|note| Warning::new("prometheus", format!("Prometheus says: {note:.500}"))).collect();
    if lines.iter().any(|line| line.histograms.is_some()) {
        let message = "native histograms are left out; ask for a number of each, as histogram_quantile() gives";
        lines.retain(|line| line.values.is_some());
        warnings.push(Warning::new("native_histograms", message));
    }
    Ok((lines, warnings))
}

/// A reply to the server's own query, in which nothing needs to be guessed.
pub(crate) struct PromReply {
    pub lines: Vec<PromLine>,
    pub warnings: Vec<Warning>,
}

pub(crate) struct PromLine {
    pub labels: BTreeMap<String, String>,
    /// Epoch milliseconds, and a finite value.
    pub samples: Vec<(i64, f64)>,
}

impl PromReply {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        let (lines, warnings) = open(&text)?;
        let read = |line: RangeLine| {
            let mut samples = Vec::new();
            line.samples(|seconds, value| {
                let sample = seconds.parse().ok().zip(value.parse().ok().filter(|value: &f64| value.is_finite()));
                samples.extend(sample.map(|(seconds, value): (f64, _)| ((seconds * 1000.0).round() as i64, value)));
                Ok(())
            })?;
            Ok(PromLine { labels: line.metric, samples })
        };
        Ok(Self { lines: lines.into_iter().map(read).collect::<Result<_>>()?, warnings })
    }
}

/// A row for each sample, with a column for each label. The labels that differ between lines are the keys.
pub(crate) fn read(text: &str, limits: &Limits) -> Result<TextTable> {
    let (lines, warnings) = open(text)?;
    if let ([], Some(warning)) = (&lines[..], warnings.last()) {
        return Err(Error::invalid("no_values", format!("this Prometheus reply has no samples: {}", warning.message)));
    }
    let labels: BTreeSet<&String> = lines.iter().flat_map(|line| line.metric.keys()).collect();
    let labels: Vec<&String> = labels.into_iter().collect();
    let differs = |label: &str| lines.iter().any(|line| line.metric.get(label) != lines[0].metric.get(label));

    let mut builder = TableBuilder::new(Container::Prometheus, text.len(), limits);
    let metric = lines
        .first()
        .and_then(|line| line.metric.get(METRIC_NAME))
        .filter(|name| !name.is_empty() && !differs(METRIC_NAME));
    let own = ["timestamp", metric.map_or("value", String::as_str)].map(|name| {
        let mut name = name.to_owned();
        while labels.iter().any(|label| label.eq_ignore_ascii_case(&name)) {
            name.push('_');
        }
        name
    });
    for (at, name) in own.iter().chain(labels.iter().copied()).enumerate() {
        name.clone_into(&mut builder.column(at)?.name);
    }
    (builder.table.is_named, builder.table.warnings) = (true, warnings);
    builder.table.columns[1].has_typed_fractions = true;
    builder.table.key_columns = labels.iter().filter(|label| differs(label)).map(|&label| label.clone()).collect();
    let shared = |&label: &&String| (label.clone(), lines[0].metric.get(label).filter(|_| !differs(label)).cloned());
    builder.table.reading.source_labels = Some(labels.iter().map(shared).collect());
    for line in &lines {
        let place = |label| 2 + labels.partition_point(|&other| other < label);
        let cells: Vec<(usize, &String)> = line.metric.iter().map(|(label, cell)| (place(label), cell)).collect();
        line.samples(|seconds, value| {
            builder.set(0, seconds)?;
            builder.set(1, value)?;
            cells.iter().try_for_each(|&(at, cell)| builder.set(at, cell))?;
            builder.end_row(builder.table.rows() + 1).map(drop)
        })?;
    }
    Ok(builder.table)
}
