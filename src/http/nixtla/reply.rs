//! Rows as the client reads them: a list for each column, over all series in their order.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Number;

use super::frame::Frame;
use crate::forecast::Path;
use crate::forecast::evaluate::surprise::Surprise;
use crate::series::Series;

/// NaN is written as null.
#[derive(Default, Serialize)]
pub(super) struct NixtlaReply {
    mean: Vec<f64>,
    /// By `lo-80` and the like.
    intervals: Option<BTreeMap<String, Vec<f64>>>,
    /// Each feature's share of all their effects.
    weights_x: Option<Vec<f64>>,
    /// A list for each feature, and then one for the rest. They add up to `mean`.
    feature_contributions: Option<Vec<Vec<f64>>>,
    /// The rows of each series.
    #[serde(skip_serializing_if = "Option::is_none")]
    sizes: Option<Vec<usize>>,
    /// Each row's position in `y`.
    #[serde(skip_serializing_if = "Option::is_none")]
    idxs: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    anomaly: Option<Vec<bool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    anomaly_score: Option<Vec<f64>>,
}

impl NixtlaReply {
    /// `paths` are by series, with a band for each of `levels`. An `asked` level that they lack is 0, the median.
    pub(super) fn new(paths: &[Vec<Path>], asked: &[Number], levels: &[f64]) -> Self {
        let mean: Vec<f64> = paths.iter().flatten().flat_map(|path| path.values.iter().copied()).collect();
        let mut intervals = BTreeMap::new();
        for name in asked {
            let (lo, hi) = match levels.iter().position(|&level| Some(level) == name.as_f64()) {
                Some(level) => {
                    let bands = paths.iter().flatten().flat_map(|path| path.bands.chunks(levels.len()));
                    bands.map(|bands| (bands[level].lo, bands[level].hi)).unzip()
                }
                None => (mean.clone(), mean.clone()),
            };
            intervals.extend([(format!("lo-{name}"), lo), (format!("hi-{name}"), hi)]);
        }
        Self { mean, intervals: Some(intervals).filter(|intervals| !intervals.is_empty()), ..Self::default() }
    }

    pub(super) fn add_positions(&mut self, paths: &[Vec<Path>], series: &Series) {
        let (mut idxs, mut offset) = (Vec::with_capacity(self.mean.len()), 0);
        for (paths, track) in paths.iter().zip(&series.tracks) {
            idxs.extend(paths.iter().flat_map(|path| (offset + path.first_index - 1..).take(path.values.len())));
            offset += track.values.len();
        }
        self.idxs = Some(idxs);
        self.sizes = Some(paths.iter().map(|paths| paths.iter().map(|path| path.values.len()).sum()).collect());
    }

    pub(super) fn add_contributions(&mut self, paths: &[Vec<Path>], frame: &Frame) {
        let effects = |&covariate: &usize| parts(paths, frame).map(|(_, effects)| effects[covariate]).collect();
        let rest = parts(paths, frame).map(|(rest, _)| rest.iter().sum()).collect();
        self.feature_contributions = Some(frame.covariate_of.iter().map(effects).chain([rest]).collect());
    }

    pub(super) fn add_weights(&mut self, paths: &[Vec<Path>], frame: &Frame) {
        let size = |&covariate: &usize| parts(paths, frame).map(|(_, effects)| effects[covariate].abs()).sum();
        let sizes: Vec<f64> = frame.covariate_of.iter().map(size).collect();
        let total = sizes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.weights_x = Some(sizes.iter().map(|size| size / total).collect());
    }

    pub(super) fn add_anomalies(&mut self, surprises: impl Iterator<Item = Surprise>) {
        let (flags, scores) = surprises.map(|surprise| (surprise.is_anomaly, surprise.score)).unzip();
        (self.anomaly, self.anomaly_score) = (Some(flags), Some(scores));
    }
}

/// Each row's baseline and dates, and its covariates' effects.
fn parts<'a>(paths: &'a [Vec<Path>], frame: &Frame) -> impl Iterator<Item = (&'a [f64], &'a [f64])> {
    let rows = paths.iter().flatten().flat_map(|path| path.parts.chunks(path.parts.len() / path.values.len()));
    rows.map(|parts| parts.split_at(parts.len() - frame.covariate_of.len()))
}
