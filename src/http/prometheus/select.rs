//! Finds the series that selectors match, a model at a time, so that only one model need be in memory.

use std::sync::Arc;

use promql_parser::label::METRIC_NAME;
use serde_json::Value;

use super::answer::Sampled;
use super::metrics::{self, MetricLine, ModelMetrics};
use super::promql::{Comparison, Selector};
use super::sample::{Asking, CurveSources, SampleTimes, unless_unusable};
use crate::error::{Error, Result};
use crate::limits::Need;
use crate::progress::Progress;
use crate::series::Series;
use crate::service::{ReadyModel, Served, Service, cost, metric_name};

/// The models with timestamps whose metrics' names could match.
pub(crate) async fn models(service: &Service, selectors: &[Selector]) -> Result<Vec<ReadyModel>> {
    let is_admitted = |name: &String| selectors.iter().any(|selector| selector.admits_name(name));
    // A panel names one metric, so its cost does not grow with the models that are stored.
    let named = if let [only] = selectors { only.name().and_then(|name| name.split_once(':')) } else { None };
    let stem = named.map(|(stem, _)| metric_name(stem));
    let mut models = service.ready_models(stem.as_deref()).await?;
    models.retain(|model| model.stamped && metrics::names(&model.metric_name).iter().any(is_admitted));
    Ok(models)
}

/// Folds the labels of each matching series into `found`, which grows by about `bytes_each`.
pub(crate) async fn fold_labels<T: Send + 'static>(
    service: &Service,
    selectors: Vec<Selector>,
    bytes_each: usize,
    mut found: T,
    add: impl Fn(&mut T, &[(&str, &str)]) -> Result<()> + Clone + Send + 'static,
) -> Result<T> {
    let selectors: Arc<[Selector]> = selectors.into();
    for model in models(service, &selectors).await? {
        let Some(served) = unless_unusable(service.served(&model.name).await, |_| ())? else { continue };
        let (lines, add) = (matching(service, &model.metric_name, &served, &selectors).await?, add.clone());
        let need = Need { bytes: lines.len() * bytes_each, ..cost::sampling(lines.len(), 0) };
        let fold = move |_: &_| {
            let metrics = ModelMetrics::new(&model.metric_name, &served.series);
            lines.into_iter().try_for_each(|line| add(&mut found, &metrics.labels(line)))?;
            Ok(found)
        };
        found = service.compute_reply(need, fold).await?;
    }
    Ok(found)
}

async fn matching(
    service: &Service,
    stem: &str,
    served: &Served,
    selectors: &Arc<[Selector]>,
) -> Result<Vec<MetricLine>> {
    let (stem, series, selectors) = (stem.to_owned(), served.series.clone(), selectors.clone());
    let has_threshold = served.model.settings.threshold.is_some();
    let need = cost::matching(series.tracks.len(), selectors.len());
    let find = move |progress: &Progress| {
        ModelMetrics::new(&stem, &series).matching(&selectors, has_threshold, progress.whole())
    };
    service.compute(need, find).await
}

/// A model's matching lines, and what they are read from at the times, beside the lines that were `found` before.
/// None, with a warning, if it cannot answer.
pub(super) async fn sources(
    service: &Service,
    model: &ReadyModel,
    selectors: &Arc<[Selector]>,
    (times, found): (SampleTimes, usize),
    warnings: &mut Vec<String>,
) -> Result<Option<(Arc<Series>, Vec<MetricLine>, CurveSources)>> {
    let mut warn = |message: &str| warnings.push(format!("{}: {message}", model.name));
    let Some(served) = unless_unusable(service.served(&model.name).await, &mut warn)? else { return Ok(None) };
    let (series, lines) = (served.series.clone(), matching(service, &model.metric_name, &served, selectors).await?);
    if times.asking != Asking::Scrape {
        check_size(found + lines.len(), times.count, service.limits().max_reply_rows)?;
    }
    let sources = CurveSources::load(service, served, &lines, times, warn).await?;
    Ok(Some((series, lines, sources)))
}

/// The matching series that have a sample at the times, and warnings about the models that could not answer.
pub(crate) async fn samples(
    service: &Service,
    (selector, comparisons): (Selector, Vec<Comparison>),
    times: SampleTimes,
) -> Result<(Vec<Sampled>, Vec<String>)> {
    let selectors: Arc<[Selector]> = Arc::new([selector]);
    let (mut found, mut warnings) = (Vec::new(), Vec::new());
    for model in models(service, &selectors).await? {
        let loaded = sources(service, &model, &selectors, (times, found.len()), &mut warnings).await?;
        let Some((series, lines, sources)) = loaded else { continue };
        let (need, comparisons) = (cost::sampling(lines.len(), times.count), comparisons.clone());
        let sample = move |_: &_| {
            let (metrics, mut sampled) = (ModelMetrics::new(&model.metric_name, &series), Vec::new());
            let is_named = !comparisons.iter().any(|comparison| comparison.gives_truth);
            sources.sample(&lines, |line, mut values| {
                for comparison in &comparisons {
                    values.iter_mut().for_each(|value| *value = value.and_then(|value| comparison.apply(value)));
                }
                if values.iter().any(Option::is_some) {
                    let mut labels = metrics.labels(line);
                    labels.retain(|&(name, _)| is_named || name != METRIC_NAME);
                    sampled.push(Sampled { labels: object(&labels), values });
                }
            });
            Ok(sampled)
        };
        found.extend(service.compute_reply(need, sample).await?);
    }
    Ok((found, warnings))
}

pub(crate) fn object(labels: &[(&str, &str)]) -> Value {
    labels.iter().copied().collect()
}

/// Refuses a result past the limit on a reply's rows. A series' labels take as much memory as many samples.
pub(crate) fn check_size(series: usize, samples_each: usize, limit: usize) -> Result<()> {
    const SAMPLES_A_LABEL_SET: usize = 30;
    if series * (samples_each + SAMPLES_A_LABEL_SET) > limit {
        let detail = format!("{series} series are too many for one reply; narrow the selector or use a longer `step`");
        return Err(Error::invalid("too_many_rows", detail));
    }
    Ok(())
}
