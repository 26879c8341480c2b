//! A forecast that is added up as it is made.

use rayon::prelude::*;

use super::groups::{Adder, GroupAnswer, GroupSum};
use super::options::Summing;
use super::periods::Periods;
use crate::error::{Result, Warning};
use crate::forecast::fit::predict::Fit;
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::output::notices::{KeyState, Notices};
use crate::forecast::output::quantiles::NormalScores;
use crate::forecast::output::rows::{Forecast, Rows, Summed};
use crate::forecast::plan::workload::keys_at_once;
use crate::forecast::request::{PointKind, Request};

/// Keys are forecast a batch at a time and added at once, so only the groups' rows are ever held. They are added in
/// order, so the sums are the same on any number of threads. `rows` has no paths yet.
pub(crate) fn forecast(
    fit: &Fit,
    query: ForecastQuery,
    (request, summing): (&Request, &Summing),
    rows: Rows,
    notices: &mut Notices,
) -> Result<Forecast> {
    let (query, series) = (ForecastQuery { point: PointKind::Mean, ..query }, query.source.series);
    let mut groups = summing.groups(series, &request.tracks(series)?);
    groups.truncate(request.most_keys);
    let (periods, scores) = (Periods::new(summing, series), NormalScores::new(&request.levels, &request.quantiles));
    let states = notices.states.clone();
    let adder = Adder { query, request, summing, periods, scores, states: &states, parts: rows.parts.len() };
    groups.iter().try_for_each(|members| adder.check_origins(members))?;

    let live = groups.iter().enumerate().flat_map(|(place, members)| members.iter().map(move |&track| (place, track)));
    let (places, live): (Vec<usize>, Vec<usize>) = live.filter(|&(_, track)| states[track] == KeyState::Live).unzip();
    let (mut answers, mut open) = (Vec::<GroupAnswer>::with_capacity(groups.len()), Vec::<GroupSum>::new());
    let (batch, mut done) = (keys_at_once(live.len(), request.horizon, fit.shared.is_some()), 0);
    while answers.len() < groups.len() {
        let end = (done + batch).min(live.len());
        let keys = fit.predict(query, &live[done..end], |track, prediction| Some(adder.key(track, prediction?)));
        query.check()?;
        // The group of the next key goes on in the next batch.
        let complete = places.get(end).copied().unwrap_or(groups.len());
        open.resize_with(complete + 1 - answers.len(), GroupSum::default);
        for (place, (key, notice)) in places[done..end].iter().zip(keys).filter_map(|(place, key)| Some((place, key?)))
        {
            open[place - answers.len()].merge(key);
            notices.add(notice);
        }
        let unfinished = open.split_off(open.len() - 1);
        let finished = open.into_par_iter().zip(&groups[answers.len()..complete]);
        answers.par_extend(finished.map(|(sum, members)| adder.answer(members, sum)));
        (open, done) = (unfinished, end);
    }
    query.check()?;

    let by = summing.kept(&series.by).into_iter().cloned().collect();
    let mut forecast = Forecast::from(Rows {
        calendar: adder.periods.calendar().clone(),
        by,
        summed: Some(if summing.per.is_some() { Summed::Periods } else { Summed::Keys }),
        ..rows
    });
    let mut crossings = Vec::new();
    for GroupAnswer { paths, total, crossing } in answers {
        forecast.rows.paths.extend(paths);
        forecast.totals.extend(total);
        crossings.extend(crossing);
    }
    forecast.crossings = request.threshold.map(|_| crossings);
    forecast.warnings.extend(partial_rows(&forecast.rows));
    if request.point == PointKind::Median {
        let message = "sums are of means, whatever `point` says, since medians do not add up; `quantiles=0.5` gives a sum's median";
        forecast.warnings.push(Warning::new("sum_of_means", message));
    }
    Ok(forecast)
}

fn partial_rows(rows: &Rows) -> Option<Warning> {
    let notes = rows.paths.iter().flat_map(|path| (path.first_step..).zip(&path.periods));
    let mut partial = notes.filter(|(_, note)| note.is_partial);
    let first = rows.calendar.stamp(partial.next()?.0).map_or_else(String::new, |stamp| format!(", such as {stamp}"));
    let message = format!(
        "{} of the rows{first} lack part of their period or of their keys, and have `partial`: the horizon, a plan, `from` or `to` cuts them short, an actual is missing, or a key failed",
        1 + partial.count()
    );
    Some(Warning::new("partial_period", message))
}
