//! A request's answer: the forecast of each key or their sums, or a hindcast.

use rayon::prelude::*;

use super::notices::{KeyNotice, KeyState, Notices};
use super::paths::{self, path};
use super::quantiles::NormalScores;
use super::rows::{Forecast, Path, Rows};
use super::sums::batches;
use super::threshold::CROSSING_LEVEL;
use crate::error::Result;
use crate::forecast::drivers::explain::part_names;
use crate::forecast::evaluate::origins::Origins;
use crate::forecast::fit::predict::Fit;
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::request::{Request, check_rows};
use crate::limits::Limits;
use crate::series::Series;

/// Each row of a hindcast is a forecast of its own, so far fewer fit in a reply.
const MOST_HINDCASTS: usize = 200_000;
/// A band made from fewer points would flag ordinary ones.
const LEAST_BEFORE_HINDCAST: usize = 12;
/// Further into a gap, a missing point gets no hindcast: each would cost the whole gap before it.
const DEEPEST_MISSING_HINDCAST: usize = 12;

fn no_rows(series: &Series, request: &Request) -> Rows {
    Rows {
        quantiles: request.quantiles.clone(),
        parts: if request.explain { part_names(&series.covariates) } else { Vec::new() },
        ..Rows::new(&series.calendar, &series.by, &request.levels)
    }
}

pub(crate) fn forecast(fit: &Fit, query: ForecastQuery, request: &Request, limits: &Limits) -> Result<Forecast> {
    let query = query.asked(request);
    let series = query.source.series;
    request.key_count(series, limits)?;
    let mut notices = Notices::new(fit, query, &request.tracks(series)?)?;
    notices.check_any_live(series)?;
    let rows = no_rows(series, request);
    let mut forecast = match &request.summing {
        Some(summing) => batches::forecast(fit, query, (request, summing), rows, &mut notices)?,
        None => each_key(fit, query, request, rows, &mut notices)?,
    };
    notices.tell(query, &mut forecast);
    Ok(forecast)
}

fn each_key(fit: &Fit, query: ForecastQuery, request: &Request, rows: Rows, notices: &mut Notices) -> Result<Forecast> {
    let tracks: Vec<usize> = notices.those(KeyState::Live).take(request.most_keys).collect();
    let (scores, crossing_scores) =
        (NormalScores::new(&request.levels, &request.quantiles), NormalScores::new(&[CROSSING_LEVEL], &[]));
    let answers = fit.predict(query, &tracks, |index, prediction| {
        let (track, prediction) = (&query.source.series.tracks[index], prediction?);
        let (rows, limiter) = path(query, index, &prediction, &scores);
        let total =
            paths::total(rows.key.clone(), prediction.method, &paths::pool(&rows, &prediction), &limiter, &scores);
        let crossing = request.threshold.map(|threshold| {
            let (edges, _) = path(ForecastQuery { explain: false, ..query }, index, &prediction, &crossing_scores);
            paths::crossing(&edges, threshold, &track.values)
        });
        Some((
            Path { labels: track.labels.clone(), ..rows },
            total,
            crossing,
            KeyNotice::new(index, prediction, limiter),
        ))
    });
    query.check()?;
    let (mut forecast, mut crossings) = (Forecast::from(rows), Vec::new());
    for (path, total, crossing, notice) in answers.into_iter().flatten() {
        forecast.rows.paths.push(path);
        forecast.totals.push(total);
        crossings.extend(crossing);
        notices.add(notice);
    }
    Ok(Forecast { crossings: request.threshold.map(|_| crossings), ..forecast })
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
