//! Which keys get a forecast, and what there is to say about them.

use std::collections::BTreeMap;

use super::bounds::Limiter;
use super::method;
use super::rows::{Forecast, KeyError};
use crate::error::{Error, Result, Warning};
use crate::forecast::fit::predict::Fit;
use crate::forecast::fit::prediction::KeyPrediction;
use crate::forecast::fit::query::ForecastQuery;
use crate::series::Series;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum KeyState {
    Live,
    Ended,
    Failed,
    /// It was not asked for, or its launch lies past the horizon.
    Idle,
}

/// What one key's forecast has to say.
pub(super) struct KeyNotice {
    track: usize,
    method: &'static str,
    limiter: Limiter,
    /// Each with a number that is the same for the like warnings of other keys.
    warnings: Vec<(usize, Warning)>,
}

/// Gathers the keys' notices into a few warnings.
pub(crate) struct Notices {
    /// One for each track of the series.
    pub states: Vec<KeyState>,
    errors: Vec<(usize, Error)>,
    /// Those of the first keys that met the floor and the cap.
    floor: Option<Warning>,
    cap: Option<Warning>,
    /// For each subject: the first key's warning, that key, and how many more have one.
    about_keys: BTreeMap<usize, (Warning, usize, usize)>,
    /// For each method: its first key, and how many more it forecast.
    methods: BTreeMap<&'static str, (usize, usize)>,
}

impl KeyNotice {
    pub(super) fn new(track: usize, prediction: KeyPrediction, limiter: Limiter) -> Self {
        Self { track, method: prediction.method, limiter, warnings: prediction.warnings }
    }
}

impl Notices {
    /// Sorts `tracks` by whether they can be forecast.
    pub(crate) fn new(fit: &Fit, query: ForecastQuery, tracks: &[usize]) -> Result<Self> {
        let series = query.source.series;
        let (mut states, mut errors) = (vec![KeyState::Idle; series.tracks.len()], Vec::new());
        for &index in tracks.iter().filter(|&&index| query.steps_on_sale(index) > 0) {
            query.check()?;
            states[index] = if series.tracks[index].error.is_none() && query.source.has_ended(index) {
                KeyState::Ended
            } else if let Err(error) = check_key(fit, query, index) {
                errors.push((index, error));
                KeyState::Failed
            } else {
                KeyState::Live
            };
        }
        Ok(Self { states, errors, floor: None, cap: None, about_keys: BTreeMap::new(), methods: BTreeMap::new() })
    }

    /// The tracks that are in this state, ascending.
    pub(crate) fn those(&self, state: KeyState) -> impl Iterator<Item = usize> {
        (0..self.states.len()).filter(move |&index| self.states[index] == state)
    }

    /// Fails as the first key did, if no other is left to forecast.
    pub(super) fn check_any_live(&self, series: &Series) -> Result<()> {
        let Some((index, error)) = self.errors.first().filter(|_| self.those(KeyState::Live).next().is_none()) else {
            return Ok(());
        };
        let place = if series.is_keyed() { format!("key `{}`: ", series.tracks[*index].key) } else { String::new() };
        Err(Error { detail: place + &error.detail, ..error.clone() })
    }

    pub(super) fn add(&mut self, KeyNotice { track, method, limiter, warnings }: KeyNotice) {
        for (subject, warning) in warnings {
            self.about_keys.entry(subject).and_modify(|(_, _, more)| *more += 1).or_insert((warning, track, 0));
        }
        self.methods.entry(method).and_modify(|(_, more)| *more += 1).or_insert((track, 0));
        self.floor = self.floor.take().or_else(|| limiter.floor_warning());
        self.cap = self.cap.take().or_else(|| limiter.cap_warning());
    }

    /// Puts its warnings before the forecast's own, and lists the keys that failed.
    pub(super) fn tell(self, query: ForecastQuery, forecast: &mut Forecast) {
        let series = query.source.series;
        let about_keys = self.about_keys.values().map(|(warning, first, more)| about(series, *first, *more, warning));
        let mut warnings: Vec<Warning> = self.cap.iter().chain(&self.floor).cloned().chain(about_keys).collect();
        warnings.extend(self.fallbacks(series, query.settings.is_network));
        warnings
            .extend([self.ended_keys(series), self.short_plans(query), self.failures(series)].into_iter().flatten());
        forecast.warnings.splice(0..0, warnings);
        let listed =
            |(index, error): (usize, Error)| KeyError { key: series.tracks[index].key.clone(), message: error.detail };
        forecast.errors = self.errors.into_iter().map(listed).collect();
    }

    pub(crate) fn failures(&self, series: &Series) -> Option<Warning> {
        let (index, error) = self.errors.first()?;
        let message = format!(
            "{} of the keys have no forecast, and a forecast's `errors` lists them; the first is `{}`: {error}",
            self.errors.len(),
            series.tracks[*index].key
        );
        Some(Warning::new("keys_failed", message))
    }

    fn short_plans(&self, query: ForecastQuery) -> Option<Warning> {
        let gap = |index| Some((index, query.source.first_unplanned(index, query.steps_on_sale(index))?));
        let mut short = self.those(KeyState::Live).filter_map(gap);
        let (index, (steps, covariate)) = short.next()?;
        let message = format!(
            "the plan of `{}` covers {steps} of the {} steps, so the forecast ends there; append rows for the steps after",
            covariate.name,
            query.steps_on_sale(index)
        );
        Some(about(query.source.series, index, short.count(), &Warning::new("plan_ends_early", message)))
    }

    fn ended_keys(&self, series: &Series) -> Option<Warning> {
        const MOST_NAMED: usize = 10;
        let named = self.those(KeyState::Ended).take(MOST_NAMED).map(|index| format!("`{}`", series.tracks[index].key));
        let mut keys = named.reduce(|keys, key| format!("{keys}, {key}"))?;
        if let more @ 1.. = self.those(KeyState::Ended).skip(MOST_NAMED).count() {
            keys = format!("{keys} and {more} more");
        }
        let message = format!(
            "keys that have long had no value have ended, and get no forecast: {keys}; `origin=key` forecasts each key from its own last value"
        );
        Some(Warning::new("keys_ended", message))
    }

    /// Says so wherever a forecast does not come from the model that was asked for.
    fn fallbacks(&self, series: &Series, is_network: bool) -> impl Iterator<Item = Warning> {
        let reasons = [
            (method::LAST_VALUE, "has fewer than three values, so the last is repeated and the bands are a guess"),
            (method::CONSTANT, "is constant, so its value is repeated"),
            (method::PEERS, "has a plan and no history, so it is forecast from the keys that share its labels"),
            (
                method::PRIOR,
                "was too short or constant when the network was trained, so the pretrained prior forecasts it",
            ),
        ];
        reasons.into_iter().take(3 + usize::from(is_network)).filter_map(move |(method, reason)| {
            let subject = match *self.methods.get(method)? {
                _ if !series.is_keyed() => "the series".to_owned(),
                (first, 0) => format!("the key `{}`", series.tracks[first].key),
                (first, others) => format!("the key `{}`, like {others} more,", series.tracks[first].key),
            };
            Some(Warning::new("fallback", format!("{subject} {reason} (method `{method}`)")))
        })
    }
}

fn check_key(fit: &Fit, query: ForecastQuery, index: usize) -> Result<()> {
    let (source, horizon) = (query.source, query.for_key(index).horizon);
    let track = &source.series.tracks[index];
    if !(query.is_unlaunched(index) && source.series.tracks.iter().any(|peer| fit.failure(peer).is_none())) {
        if let Some(reason) = fit.failure(track) {
            return Err(Error::invalid("broken_key", reason));
        }
        if source.is_excluded(index) {
            return Err(Error::invalid(
                "invalid_option",
                "`exclude` leaves no recent value to forecast from; shorten it",
            ));
        }
    }
    source.series.calendar.check_step(track.start + (source.origin(index) + horizon) as i64 - 1)?;
    source.check_future(index, horizon)
}

/// The warning of the `first` key, which `more` keys share.
fn about(series: &Series, first: usize, more: usize, warning: &Warning) -> Warning {
    let (key, Warning { code, message }) = (&series.tracks[first].key, warning.clone());
    let message = match more {
        _ if !series.is_keyed() => message,
        0 => format!("for the key `{key}`, {message}"),
        _ => format!("for the key `{key}`, like {more} more, {message}"),
    };
    Warning { code, message }
}
