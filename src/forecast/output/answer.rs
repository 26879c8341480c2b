//! From predictions to the rows that users get: bounded, with bands at their levels, totals and warnings.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::bounds::{Limiter, rounding};
use super::method;
use super::quantiles::{Estimate, NormalScores};
use super::rows::{Band, Forecast, KeyError, Path, Rows, Total};
use super::threshold::{CROSSING_LEVEL, Crossing, Threshold};
use crate::error::{Error, Result, Warning};
use crate::forecast::drivers::explain::part_names;
use crate::forecast::evaluate::origins::Origins;
use crate::forecast::fit::predict::{Fit, KeyPrediction};
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::request::{PointKind, Request, check_rows};
use crate::limits::Limits;
use crate::series::Series;

/// Each row of a hindcast is a forecast of its own, so far fewer fit in a reply.
const MOST_HINDCASTS: usize = 200_000;
/// A band made from fewer points would flag ordinary ones.
const LEAST_BEFORE_HINDCAST: usize = 12;
/// Further into a gap, a missing point gets no hindcast: each would cost the whole gap before it.
const DEEPEST_MISSING_HINDCAST: usize = 12;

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

fn crossing(query: ForecastQuery, index: usize, prediction: &KeyPrediction, threshold: Threshold) -> Crossing {
    let scores = NormalScores::new(&[CROSSING_LEVEL], &[]);
    let (path, _) = path(ForecastQuery { explain: false, ..query }, index, prediction, &scores);
    let rows: Vec<_> = path.values.iter().zip(&path.bands).map(|(&value, band)| [band.lo, value, band.hi]).collect();
    let direction = threshold.direction(&query.source.series.tracks[index].values);
    threshold.crossing(path.key, direction, (path.first_index, path.first_step), &rows)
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

fn total(path: &Path, prediction: &KeyPrediction, limiter: &Limiter, scores: &NormalScores) -> Total {
    let steps: Vec<Estimate> = prediction.estimates.iter().map(|estimate| estimate.held_in(limiter.range)).collect();
    let times_steps = |limit: f64| (limit * steps.len() as f64).clamp(f64::MIN, f64::MAX);
    let range = Band { lo: times_steps(limiter.range.lo), hi: times_steps(limiter.range.hi) };
    let mut row = Path::default();
    let mut limiter = Limiter::new(range, limiter.whole, prediction.span);
    // The sum of the values as shown, so that a spreadsheet agrees.
    let sum = limiter.hold(path.values.iter().sum());
    let value = rounding(1e-13 * sum.abs())(sum);
    limiter.add_row(value, &Estimate { value, ..Estimate::total(&steps, prediction.correlation) }, scores, &mut row);
    Total { key: path.key.clone(), method: prediction.method, value, bands: row.bands, quantiles: row.quantiles }
}

fn no_rows(series: &Series, request: &Request) -> Rows {
    Rows {
        quantiles: request.quantiles.clone(),
        parts: if request.explain { part_names(&series.covariates) } else { Vec::new() },
        ..Rows::new(&series.calendar, &series.by, &request.levels)
    }
}

pub(crate) fn forecast(fit: &Fit, query: ForecastQuery, request: &Request, limits: &Limits) -> Result<Forecast> {
    let query = query.asked(request);
    let (source, series) = (query.source, query.source.series);
    request.key_count(series, limits)?;
    let (ended, mut tracks): (Vec<usize>, Vec<usize>) = (request.tracks(series)?.into_iter())
        .partition(|&index| series.tracks[index].error.is_none() && source.has_ended(index));
    let mut errors = Vec::new();
    tracks.retain(|&index| {
        let checked = query.check().and_then(|()| check_key(fit, source, index, query.for_key(index).horizon));
        checked.map_err(|error| errors.push((index, error))).is_ok()
    });
    query.check()?;
    if let (true, Some((index, error))) = (tracks.is_empty(), errors.first()) {
        let place = if series.is_keyed() { format!("key `{}`: ", series.tracks[*index].key) } else { String::new() };
        return Err(Error { detail: place + &error.detail, ..error.clone() });
    }
    tracks.truncate(request.most_keys);

    let scores = NormalScores::new(&request.levels, &request.quantiles);
    let answers = fit.predict(query, &tracks, |index, prediction| {
        let prediction = prediction?;
        let (path, limiter) = path(query, index, &prediction, &scores);
        let crossing = request.threshold.map(|threshold| crossing(query, index, &prediction, threshold));
        Some((total(&path, &prediction, &limiter, &scores), crossing, path, limiter, prediction.warnings))
    });
    query.check()?;
    let (mut rows, mut totals, mut warnings) = (no_rows(series, request), Vec::new(), Vec::<Warning>::new());
    let (mut bound, mut crossings) = ((false, false), Vec::new());
    // For each subject, the first key's warning, and how many more keys have one.
    let mut about_keys = BTreeMap::new();
    for (total, crossing, path, limiter, own_warnings) in answers.into_iter().flatten() {
        for (column, warning) in own_warnings {
            about_keys.entry(column).and_modify(|(_, _, more)| *more += 1).or_insert((warning, path.key.clone(), 0));
        }
        if (limiter.floor_bound && !bound.0) || (limiter.cap_bound && !bound.1) {
            bound = (bound.0 || limiter.floor_bound, bound.1 || limiter.cap_bound);
            warnings.extend(limiter.warnings());
        }
        totals.push(total);
        crossings.extend(crossing);
        rows.paths.push(path);
    }
    warnings.sort_by(|a, b| a.code.cmp(&b.code));
    warnings.dedup();
    warnings.extend(about_keys.into_values().map(|(warning, key, more)| match more {
        _ if !series.is_keyed() => warning,
        0 => Warning { message: format!("for the key `{key}`, {}", warning.message), ..warning },
        _ => Warning { message: format!("for the key `{key}`, like {more} more, {}", warning.message), ..warning },
    }));
    warnings.extend(fallbacks(&totals, series.is_keyed(), query.settings.is_network));
    warnings.extend(ended_keys(series, &ended));
    warnings.extend(short_plans(query, &tracks));
    rows.label(series);
    if !errors.is_empty() {
        let (index, error) = &errors[0];
        let message = format!(
            "{} of the keys have no forecast, and `errors` lists them; the first is `{}`: {error}",
            errors.len(),
            series.tracks[*index].key
        );
        warnings.push(Warning::new("keys_failed", message));
    }
    let errors = errors
        .into_iter()
        .map(|(index, error)| KeyError { key: series.tracks[index].key.clone(), message: error.detail });
    let crossings = request.threshold.map(|_| crossings);
    Ok(Forecast { rows, totals, crossings, errors: errors.collect(), warnings })
}

fn check_key(fit: &Fit, source: ForecastSource, index: usize, horizon: usize) -> Result<()> {
    let track = &source.series.tracks[index];
    if let Some(reason) = track.error.as_ref().or_else(|| fit.find(&track.key)?.failure.as_ref()) {
        return Err(Error::invalid("broken_key", reason));
    }
    if source.is_excluded(index) {
        return Err(Error::invalid("invalid_option", "`exclude` leaves no recent value to forecast from; shorten it"));
    }
    source.series.calendar.check_step(track.start + (source.origin(index) + horizon) as i64 - 1)?;
    source.check_future(index, horizon)
}

fn short_plans(query: ForecastQuery, tracks: &[usize]) -> Option<Warning> {
    let (series, horizon) = (query.source.series, query.horizon);
    let mut short = tracks.iter().filter_map(|&index| Some((index, query.source.first_unplanned(index, horizon)?)));
    let (index, (steps, covariate)) = short.next()?;
    let whose = match short.count() {
        _ if !series.is_keyed() => String::new(),
        0 => format!("for the key `{}`, ", series.tracks[index].key),
        more => format!("for the key `{}`, like {more} more, ", series.tracks[index].key),
    };
    let message = format!(
        "{whose}the plan of `{}` covers {steps} of the {horizon} steps, so the forecast ends there; append rows for the steps after",
        covariate.name
    );
    Some(Warning::new("plan_ends_early", message))
}

fn ended_keys(series: &Series, ended: &[usize]) -> Option<Warning> {
    const MOST_NAMED: usize = 10;
    let named = ended.iter().take(MOST_NAMED).map(|&index| format!("`{}`", series.tracks[index].key));
    let mut keys = named.reduce(|keys, key| format!("{keys}, {key}"))?;
    if ended.len() > MOST_NAMED {
        keys = format!("{keys} and {} more", ended.len() - MOST_NAMED);
    }
    let message = format!(
        "keys that have long had no value have ended, and get no forecast: {keys}; `origin=key` forecasts each key from its own last value"
    );
    Some(Warning::new("keys_ended", message))
}

/// Says so wherever a forecast does not come from the model that was asked for.
fn fallbacks(totals: &[Total], keyed: bool, is_network: bool) -> impl Iterator<Item = Warning> {
    let reasons = [
        (method::LAST_VALUE, "has fewer than three values, so the last is repeated and the bands are a guess"),
        (method::CONSTANT, "is constant, so its value is repeated"),
        (method::PRIOR, "was too short or constant when the network was trained, so the pretrained prior forecasts it"),
    ];
    reasons.into_iter().take(2 + usize::from(is_network)).filter_map(move |(method, reason)| {
        let mut affected = totals.iter().filter(|total| total.method == method);
        let subject = match (affected.next()?, affected.count()) {
            _ if !keyed => "the series".to_owned(),
            (first, 0) => format!("the key `{}`", first.key),
            (first, others) => format!("the key `{}`, like {others} more,", first.key),
        };
        Some(Warning::new("fallback", format!("{subject} {reason} (method `{method}`)")))
    })
}

fn judgeable(series: &Series, index: usize, last: usize) -> usize {
    series.tracks[index].values.len().saturating_sub(LEAST_BEFORE_HINDCAST).min(last)
}

/// How many rows a hindcast of these keys has at most. Fails if they pass the limit.
pub(crate) fn hindcast_rows(series: &Series, tracks: &[usize], last: usize) -> Result<usize> {
    let rows = tracks.iter().map(|&index| judgeable(series, index, last)).sum();
    check_rows(rows, MOST_HINDCASTS, "lower `last`, or ask for some keys with `key`").map(|()| rows)
}

/// Each of the `last` points, as it was forecast from those before it. Each key has an origin of its own.
pub(crate) fn hindcast(fit: &Fit, query: ForecastQuery, request: &Request, last: usize) -> Result<Rows> {
    let series = query.source.series;
    let tracks = request.tracks(series)?;
    hindcast_rows(series, &tracks, last)?;
    let scores = NormalScores::new(&request.levels, &[]);
    let one_step = |hidden: usize| {
        let query = ForecastQuery { source: query.source.hiding(hidden), horizon: 1, ..query };
        query.check()?;
        let is_judged = |&index: &usize| {
            judgeable(series, index, last) >= hidden
                && (!series.tracks[index].values[query.source.origin(index)].is_nan()
                    || query.source.silence(index, DEEPEST_MISSING_HINDCAST).is_some())
        };
        let judged: Vec<usize> = tracks.iter().copied().filter(is_judged).collect();
        let row = |index, prediction: Option<_>| Some((index, path(query, index, &prediction?, &scores).0));
        Ok(if judged.is_empty() { Vec::new() } else { fit.predict(query, &judged, row) })
    };
    let deepest = tracks.iter().map(|&index| judgeable(series, index, last)).max().unwrap_or(0);
    let origins: Vec<usize> = Origins::windows(deepest, 1).hidden().collect();
    let steps: Vec<_> = origins.into_par_iter().map(one_step).collect::<Result<_>>()?;
    query.check()?;
    let mut steps: Vec<(usize, Path)> = steps.into_iter().flatten().flatten().collect();
    steps.sort_by_key(|(index, path)| (*index, path.first_index));
    let mut rows = no_rows(series, request);
    for (_, step) in steps {
        match rows
            .paths
            .last_mut()
            .filter(|run| run.key == step.key && run.first_index + run.values.len() == step.first_index)
        {
            Some(run) => {
                run.values.extend(step.values);
                run.bands.extend(step.bands);
                run.actuals.extend(step.actuals);
            }
            None => rows.paths.push(step),
        }
    }
    Ok(rows)
}
