//! Finds the series that selectors match, a model at a time, so that only one model need be in memory.

use std::sync::Arc;

use serde_json::Value;

use super::answer::Sampled;
use super::metrics::{self, MetricLine, ModelMetrics};
use super::promql::Selector;
use super::sample::{Forecasts, SampleTimes, unless_unusable};
use crate::error::{Error, Result};
use crate::limits::Need;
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
        let Some(Served { series, .. }) = unless_unusable(service.served(&model.name).await, |_| ())? else { continue };
        let (lines, add) = (matching(service, &model.metric_name, &series, &selectors).await?, add.clone());
        let need = Need { bytes: lines.len() * bytes_each, ..cost::sampling(lines.len(), 0) };
        let fold = move |_: &_| {
            let metrics = ModelMetrics::new(&model.metric_name, &series);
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
    series: &Arc<Series>,
    selectors: &Arc<[Selector]>,
) -> Result<Vec<MetricLine>> {
    let (stem, series, selectors) = (stem.to_owned(), series.clone(), selectors.clone());
    let need = cost::matching(series.tracks.len(), selectors.len());
    service
        .compute(need, move |progress| ModelMetrics::new(&stem, &series).matching(&selectors, progress.whole()))
        .await
}

/// The matching series that have a sample at the times, and warnings about the models that could not answer.
pub(crate) async fn samples(
    service: &Service,
    selector: Selector,
    times: SampleTimes,
) -> Result<(Vec<Sampled>, Vec<String>)> {
    let selectors: Arc<[Selector]> = Arc::new([selector]);
    let (mut found, mut warnings) = (Vec::new(), Vec::new());
    for ReadyModel { name, metric_name: stem, .. } in models(service, &selectors).await? {
        let mut warn = |message: &str| warnings.push(format!("{name}: {message}"));
        let Some(served) = unless_unusable(service.served(&name).await, &mut warn)? else { continue };
        let lines = matching(service, &stem, &served.series, &selectors).await?;
        check_size(found.len() + lines.len(), times.count, service.limits().max_reply_rows)?;

        let forecasts = Forecasts::load(service, &served, &lines, times, warn).await?;
        let need = cost::sampling(lines.len(), times.count);
        let sample = move |_: &_| {
            let metrics = ModelMetrics::new(&stem, &served.series);
            let sampled = lines.iter().zip(forecasts.sample(&served.series, &lines, times));
            let labeled = |(&line, values): (&MetricLine, _)| Sampled { labels: object(&metrics.labels(line)), values };
            Ok(sampled.filter(|(_, values)| values.iter().any(Option::is_some)).map(labeled).collect::<Vec<_>>())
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
