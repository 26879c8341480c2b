//! From one key's prediction to the numbers that users get: its rows, its total and its crossing.

use std::sync::Arc;

use super::bounds::{Limiter, rounding, without_float_error};
use super::quantiles::{Estimate, NormalScores};
use super::rows::{Path, Total};
use super::sums::pool::{Pooled, StepSum};
use super::threshold::{Crossing, Threshold};
use crate::forecast::drivers::explain::part_names;
use crate::forecast::fit::prediction::KeyPrediction;
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::request::PointKind;

/// With the actual values, if the source hides any.
pub(crate) fn path(
    query: ForecastQuery,
    index: usize,
    prediction: &KeyPrediction,
    scores: &NormalScores,
) -> (Path, Limiter) {
    let (track, origin) = (&query.source.series.tracks[index], query.source.origin(index));
    let (mut limiter, rows) =
        (Limiter::new(prediction.range, prediction.is_whole, prediction.span), prediction.estimates.len());
    let mut path = Path {
        key: track.key.as_str().into(),
        first_index: origin + 1,
        first_step: track.start + origin as i64,
        values: Vec::with_capacity(rows),
        bands: Vec::with_capacity(rows * scores.bands.len()),
        quantiles: Vec::with_capacity(rows * scores.quantiles.len()),
        actuals: query.source.actuals(index, rows),
        ..Path::default()
    };
    for estimate in &prediction.estimates {
        let estimate = centred(estimate, query.point, prediction);
        limiter.add_row(limiter.value(&estimate), &estimate, scores, &mut path);
    }
    if query.explain {
        path.parts = parts(query, prediction, &path.values);
    }
    (path, limiter)
}

fn is_mean(point: PointKind, prediction: &KeyPrediction) -> bool {
    point == PointKind::Mean || (point == PointKind::Auto && prediction.adds_up)
}

/// With the number that `point` asks for as its value.
fn centred(estimate: &Estimate, point: PointKind, prediction: &KeyPrediction) -> Estimate {
    let mut centred = estimate.held_in(prediction.range).centred(is_mean(point, prediction));
    // The median of counts is a count.
    if point == PointKind::Median && prediction.adds_up && prediction.is_whole {
        centred.value = centred.value.round();
    }
    // The knots stay as they were, so that it shows where a limit binds.
    Estimate { knots: estimate.knots, ..centred }
}

/// Row by row, the baseline and each effect. The baseline takes up what rounding leaves, so they add up to the value.
fn parts(query: ForecastQuery, prediction: &KeyPrediction, values: &[f64]) -> Vec<f64> {
    let count = part_names(&query.source.series.covariates).len();
    let mut parts = vec![0.0; count * values.len()];
    for (row, (parts, &value)) in parts.chunks_mut(count).zip(values).enumerate() {
        let shorten = rounding(1e-6 * prediction.span.max(value.abs()));
        if let Some(explanation) = &prediction.explanation {
            let level = explanation.levels[row].centred(is_mean(query.point, prediction));
            let running: Vec<f64> =
                explanation.running_values(row, level.value).map(|value| prediction.range.hold(value)).collect();
            parts[1..]
                .iter_mut()
                .zip(running.windows(2))
                .for_each(|(part, pair)| *part = shorten(pair[1] - pair[0]) + 0.0);
        }
        let baseline = value - parts.iter().sum::<f64>();
        parts[0] = rounding(1e-13 * prediction.span.max(baseline.abs()))(baseline);
    }
    parts
}

/// `path` has the band of a crossing alone. Its direction is told from `history`.
pub(super) fn crossing(path: &Path, threshold: Threshold, history: &[f64]) -> Crossing {
    let rows: Vec<_> = path.values.iter().zip(&path.bands).map(|(&value, band)| [band.lo, value, band.hi]).collect();
    threshold.crossing(path.key.clone(), threshold.direction(history), (path.first_index, path.first_step), &rows)
}

/// A key's rows, ready to be added up. A sum is of the values as shown, so that a spreadsheet agrees.
pub(super) fn pool(path: &Path, prediction: &KeyPrediction) -> Pooled {
    let step = |(row, (&value, estimate)): (usize, (&f64, &Estimate))| {
        StepSum::new(value, estimate, prediction.doubts.get(row).copied().unwrap_or(0.0), prediction.range)
    };
    Pooled::new(
        path.values.iter().zip(&prediction.estimates).enumerate().map(step).collect(),
        prediction.residuals.clone(),
    )
}

/// The sum over all of a pool's steps. `limiter` is that of one step.
pub(super) fn total(
    key: Arc<str>,
    method: &'static str,
    pool: &Pooled,
    limiter: &Limiter,
    scores: &NormalScores,
) -> Total {
    let sum = pool.sum(0..pool.steps.len(), pool.correlation(pool.steps.len()));
    let (value, mut row) = (without_float_error(sum.value), Path::default());
    limiter.within(sum.range()).add_row(value, &sum.estimate(), scores, &mut row);
    Total { key, method, value, bands: row.bands, quantiles: row.quantiles }
}
