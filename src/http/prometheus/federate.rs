//! Every metric's current value in Prometheus's text format, so that a real Prometheus can scrape and alert on them.

use std::fmt::Write;
use std::sync::Arc;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use promql_parser::label::METRIC_NAME;

use super::answer::number_text;
use super::metrics::{MetricLine, ModelMetrics};
use super::promql::Selector;
use super::sample::{CurveSources, SampleTimes};
use super::select;
use crate::error::Result;
use crate::limits::Need;
use crate::render::Content;
use crate::service::{Service, cost};

/// The samples have no times, so Prometheus takes yesterday's total as the present state, and sees a key go at once.
pub(super) async fn scrape(service: &Service, selectors: Vec<Selector>, now: SampleTimes) -> Result<Response> {
    let selectors: Arc<[Selector]> = selectors.into();
    let (mut pages, mut warnings, mut count) = (Vec::new(), Vec::new(), 0);
    for model in select::models(service, &selectors).await? {
        let found = select::sources(service, &model, &selectors, (now, count), &mut warnings).await?;
        let Some((series, lines, sources)) = found else { continue };
        count += lines.len();
        // A key's text is there as itself and as its labels, and escaping can double it.
        let text = lines.iter().map(|line| 4 * series.tracks[line.track].key.len());
        let each = 100 + model.metric_name.len() + series.by.iter().map(|name| name.len() + 8).sum::<usize>();
        let need = Need { bytes: text.sum::<usize>() + lines.len() * each, ..cost::sampling(lines.len(), 1) };
        let write = move |_: &_| Ok(page(&ModelMetrics::new(&model.metric_name, &series), &lines, &sources));
        pages.push(service.compute_reply(need, write).await?);
    }
    pages.extend(warnings.iter().map(|warning| format!("# warning: {}\n", warning.replace(['\n', '\r'], " "))));
    let is_small = pages.iter().map(String::len).sum::<usize>() < 1 << 19;
    let content = Content::new(Box::new(pages.into_iter().map(String::into_bytes)), is_small);
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], Body::from(content)).into_response())
}

/// The lines of one metric are together, as the format asks.
fn page(metrics: &ModelMetrics, lines: &[MetricLine], sources: &CurveSources) -> String {
    let (mut out, mut described, mut digits) = (String::new(), "", zmij::Buffer::new());
    sources.sample(lines, |line, values| {
        let [Some(value)] = values[..] else { return };
        let (name, help) = metrics.describe(line.curve);
        if std::mem::replace(&mut described, name) != name {
            write!(out, "# HELP {name} {help}\n# TYPE {name} gauge\n").expect("a string takes any text");
        }
        out.push_str(name);
        let mut separator = "{";
        for (label, text) in metrics.labels(line).into_iter().filter(|&(label, _)| label != METRIC_NAME) {
            out.extend([std::mem::replace(&mut separator, ","), label, "=\""]);
            for character in text.chars() {
                match character {
                    '\\' | '"' => out.extend(['\\', character]),
                    '\n' => out.push_str("\\n"),
                    _ => out.push(character),
                }
            }
            out.push('"');
        }
        out.extend([if separator == "," { "} " } else { " " }, number_text(value, &mut digits), "\n"]);
    });
    out
}
