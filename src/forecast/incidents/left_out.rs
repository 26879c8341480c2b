//! Which forecasts are made from before an open incident, so that trouble does not become the forecast.

use rayon::prelude::*;

use super::options::AlertOptions;
use super::watch::{Judging, KeyWatch, UNSETTLED_STEPS, Watch};
use crate::error::{Result, Warning};
use crate::forecast::plan::settings::ModelSettings;
use crate::forecast::prepare::history::LONGEST_SILENCE;
use crate::forecast::request::Request;
use crate::progress::Task;
use crate::series::Series;

/// At a day or more a step, a real change would be ignored for weeks. Covariates may explain what looks like trouble.
/// A disk that has suddenly filled must count towards its threshold. And a user's own network reads the lags it was given.
pub(crate) fn leaves_incidents_out(settings: &ModelSettings, series: &Series) -> bool {
    series.calendar.step_seconds().is_some_and(|seconds| seconds < 86_400.0)
        && series.covariates.is_empty()
        && settings.threshold.is_none()
        && !settings.is_network
}

/// By track, the start of each open incident that a forecast can still cross.
pub(crate) fn open_starts(watch: &Watch) -> Vec<(usize, i64)> {
    watch
        .keys
        .iter()
        .enumerate()
        .filter_map(|(track, key)| Some((track, open_start(key, watch.end, watch.lasting)?)))
        .collect()
}

/// Where little is known, what looks like trouble may be the first morning.
fn open_start(key: &KeyWatch, end: i64, lasting: usize) -> Option<i64> {
    let trouble = key.troubles.last().filter(|trouble| trouble.opened.is_some() && trouble.end.is_none())?;
    let is_near = end - trouble.start < LONGEST_SILENCE as i64 - UNSETTLED_STEPS;
    (is_near && key.detector.values.learned >= lasting).then_some(trouble.start)
}

/// [`open_starts`] where there is no watch, as for a first training. It holds few keys' detectors at once.
pub(crate) fn open_afresh(
    options: (&ModelSettings, &AlertOptions),
    series: &Series,
    task: Task,
) -> Result<Vec<(usize, i64)>> {
    if !leaves_incidents_out(options.0, series) {
        return Ok(Vec::new());
    }
    let (judging, end) = (Judging::new(options, series, task), series.end());
    let open = |(at, track)| {
        judging.key(track, None).map(|key| Some((at, open_start(&key, end, judging.rule.lasting)?))).transpose()
    };
    series.tracks.par_iter().enumerate().filter_map(open).collect()
}

pub(crate) fn left_out_warning(series: &Series, request: &Request) -> Option<Warning> {
    let asked = request.open_incidents.first().and_then(|_| request.tracks(series).ok())?;
    let mut open = request.open_incidents.iter().filter(|(track, _)| asked.binary_search(track).is_ok());
    let (track, start) = open.next().map(|&(track, start)| (&series.tracks[track], start))?;
    let since = series.calendar.stamp(start).unwrap_or_else(|| format!("index {}", start - track.start + 1));
    let subject = match open.count() {
        _ if !series.is_keyed() => "the series".to_owned(),
        0 => format!("the key `{}`", track.key),
        more => format!("the key `{}`, like {more} more,", track.key),
    };
    let message = format!(
        "{subject} has had an incident since {since}, and is forecast from the points before that; a model with \
         `alert.sensitivity=0` follows such changes at once"
    );
    Some(Warning::new("open_incident", message))
}
