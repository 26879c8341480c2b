//! What forecasts one key, and the way from its history to its estimates.

use std::borrow::Cow;

use super::query::ForecastQuery;
use crate::error::Warning;
use crate::forecast::automatic::blend::{Blend, Contribution};
use crate::forecast::automatic::key_model::Automatic;
use crate::forecast::drivers::complete::{complete_covariates, forecast_covariates};
use crate::forecast::drivers::effects::{Drivers, KeyEffects, StepEffects};
use crate::forecast::drivers::explain::Explanation;
use crate::forecast::drivers::hidden::KeySteps;
use crate::forecast::drivers::learn::school::{key_steps, newcomer};
use crate::forecast::drivers::link::CLOSED;
use crate::forecast::lagged::explicit::Lagged;
use crate::forecast::output::method;
use crate::forecast::output::quantiles::{Estimate, MIDDLE};
use crate::forecast::output::sums::residuals::Residuals;
use crate::forecast::prepare::ending::OddEnding;
use crate::forecast::prepare::history::History;
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::plain::{plain_estimates, plain_rule};
use crate::forecast::prepare::prepared::{Prepared, survey};
use crate::progress::Task;
use crate::series::Covariate;

#[derive(Debug, Clone)]
pub(crate) enum Forecaster {
    /// The key was new, constant or too short at training, so its forecasts come from the prior or a plain rule.
    Untrained,
    Automatic(Box<Automatic>),
    Lagged(Box<Lagged>),
}

/// One key, made ready to forecast.
pub(crate) struct Staged<'a> {
    pub history: History<'a>,
    pub method: &'static str,
    way: StagedMethod<'a>,
    driven: Option<Driven<'a>>,
}

enum StagedMethod<'a> {
    /// With the values less their effects.
    Plain(Vec<f64>),
    Network {
        model: &'a Lagged,
        shift: i64,
        task: Option<Task<'a>>,
    },
    Blend {
        blend: Cow<'a, Blend>,
        series: Box<Prepared>,
        ending: Option<OddEnding>,
        pace: Pace,
    },
}

/// The drivers' effects on a key's history and forecast.
struct Driven<'a> {
    drivers: &'a Drivers,
    key: Cow<'a, KeyEffects>,
    steps: KeySteps<'a>,
    effects: StepEffects,
}

impl Forecaster {
    /// None if the key has no value yet, or has ended.
    pub(crate) fn stage<'a>(
        &'a self,
        query: ForecastQuery<'a>,
        track: usize,
        drivers: Option<&'a Drivers>,
    ) -> Option<Staged<'a>> {
        let (source, hints) = (query.source, &query.settings.hints);
        let context = match self {
            Self::Untrained => survey(hints),
            Self::Automatic(model) => model.blend.seasons.context(),
            Self::Lagged(model) => model.context(),
        };
        let mut history = source.history(track, context, query.horizon)?;
        let plain = plain_rule(&history.values);
        if drivers.is_some() || matches!(self, Self::Lagged(_)) {
            complete_covariates(&mut history, &source.series.covariates);
            forecast_covariates(&mut history, &source.series.covariates, hints, query.task);
        }
        let (blend, key) = match self {
            Self::Lagged(model) => {
                let way = StagedMethod::Network { model, shift: query.shift, task: query.task };
                return Some(Staged { history, method: method::NETWORK, way, driven: None });
            }
            // Nothing has moved a constant key, whatever moves the others.
            _ if plain == Some(method::CONSTANT) => (None, None),
            Self::Automatic(model) => (Some(&model.blend), model.effects.as_ref().map(Cow::Borrowed)),
            Self::Untrained => {
                let drivers = drivers.filter(|drivers| drivers.has_shared_effects());
                (None, drivers.map(|drivers| Cow::Owned(newcomer(drivers, source, track, &history, hints))))
            }
        };
        let driven = drivers.zip(key).map(|(drivers, key)| {
            let steps = KeySteps { terms: query.terms, ..key_steps(source, track, &history) };
            Driven { drivers, steps, effects: drivers.effects(&key, steps, &history.covariates, true), key }
        });
        let levels = driven.as_ref().map_or(Cow::Borrowed(&history.values[..]), |driven| {
            Cow::Owned(driven.key.link.remove(&history.values, &driven.effects.sizes))
        });
        let way = if plain_rule(&levels).is_some() {
            StagedMethod::Plain(levels.iter().copied().filter(|level| driven.is_none() || !level.is_nan()).collect())
        } else {
            let blend = blend.map_or_else(|| Cow::Owned(Blend::untrained(&levels, hints)), Cow::Borrowed);
            let (series, ending) = blend.prepare_with_ending(&levels);
            StagedMethod::Blend { series: Box::new(series), ending, blend, pace: hints.pace }
        };
        Some(Staged { history, method: plain.unwrap_or(self.method()), way, driven })
    }

    /// The periods of the seasons that it allows for.
    pub(crate) fn periods(&self) -> Vec<usize> {
        match self {
            Self::Untrained => Vec::new(),
            Self::Automatic(model) => model.blend.seasons.periods.clone(),
            Self::Lagged(model) => model.fitted.profiles.iter().map(|profile| profile.period()).collect(),
        }
    }

    pub(crate) fn method(&self) -> &'static str {
        match self {
            Self::Automatic(model) if model.blend.per_key.is_some() || model.effects.is_some() => method::AUTOMATIC,
            Self::Lagged(_) => method::NETWORK,
            _ => method::PRIOR,
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        match self {
            Self::Untrained => 0,
            Self::Automatic(model) => {
                let per_key = model.blend.per_key.as_ref().map_or(0, |per_key| per_key.0.heap_bytes());
                size_of::<Automatic>() + per_key + model.effects.as_ref().map_or(0, KeyEffects::heap_bytes)
            }
            Self::Lagged(model) => {
                let phases: usize = model.fitted.profiles.iter().map(|profile| profile.period()).sum();
                size_of::<Lagged>() + model.fitted.network.heap_bytes() + 4 * phases
            }
        }
    }
}

impl Staged<'_> {
    /// The adjusted series, where the automatic model applies.
    pub(crate) fn prepared(&self) -> Option<&Prepared> {
        match &self.way {
            StagedMethod::Blend { series, .. } => Some(series),
            _ => None,
        }
    }

    /// Without the effects, one for each step asked for, or none at all if the task was canceled meanwhile.
    pub(crate) fn levels(&self, shared: Option<Contribution>) -> Vec<Estimate> {
        let history = &self.history;
        let by_slot = match &self.way {
            StagedMethod::Plain(levels) => plain_estimates(levels, history.steps()),
            StagedMethod::Network { model, shift, task } => match model.forecast(history, *shift, *task) {
                Some(estimates) => estimates,
                None => return Vec::new(),
            },
            StagedMethod::Blend { blend, series, pace, .. } => blend.forecast(series, *pace, history.steps(), shared),
        };
        history.aheads.iter().map(|ahead| by_slot[ahead - 1]).collect()
    }

    /// The position of each step asked for, from the start of the history.
    fn positions(&self) -> impl Iterator<Item = usize> {
        self.history.aheads.iter().map(|ahead| self.history.values.len() + ahead - 1)
    }

    pub(crate) fn with_effects(&self, levels: &[Estimate]) -> Vec<Estimate> {
        let Some(Driven { key, effects, .. }) = &self.driven else { return levels.to_vec() };
        let apply = |(&level, at): (&Estimate, usize)| key.link.apply_to(level, effects.sizes[at], effects.doubts[at]);
        levels.iter().zip(self.positions()).map(apply).collect()
    }

    /// None if the key has no effects.
    pub(crate) fn explanation(&self, levels: Vec<Estimate>) -> Option<Explanation> {
        let Driven { drivers, key, steps, .. } = self.driven.as_ref()?;
        Some(Explanation::new(drivers, key, *steps, &self.history, &self.positions().collect::<Vec<_>>(), levels))
    }

    /// Each with a number that is the same for the like warnings of other keys.
    pub(crate) fn warnings(&self, drivers: Option<&Drivers>, covariates: &[Covariate]) -> Vec<(usize, Warning)> {
        let mut warnings = drivers.map_or_else(Vec::new, |drivers| self.plan_warnings(drivers, covariates));
        if let StagedMethod::Blend { ending: Some(ending), .. } = self.way {
            warnings.push((covariates.len() + ending as usize, ending.warning()));
        }
        warnings
    }

    /// For the covariates whose plan holds a value that has no known effect.
    fn plan_warnings(&self, drivers: &Drivers, covariates: &[Covariate]) -> Vec<(usize, Warning)> {
        let (Some(first), Some(last)) = (self.positions().next(), self.positions().last()) else { return Vec::new() };
        let plans = self.history.covariates.iter().map(|values| &values[first..=last]);
        drivers.warnings(self.driven.as_ref().map(|driven| &*driven.key), covariates, plans)
    }

    /// The history's values, without those that are missing or that a covariate such as `open` accounts for.
    pub(crate) fn open_values(&self) -> impl DoubleEndedIterator<Item = f64> {
        let is_closed = |at: usize| self.driven.as_ref().is_some_and(|driven| driven.effects.sizes[at] == CLOSED);
        let values = self.history.values.iter().copied().enumerate();
        values.filter(move |&(at, value)| !value.is_nan() && !is_closed(at)).map(|(_, value)| value)
    }

    pub(crate) fn residuals(&self) -> Residuals {
        let gap = self.history.aheads.first().map_or(0, |ahead| ahead - 1);
        match &self.way {
            StagedMethod::Plain(_) => Residuals::default(),
            StagedMethod::Network { model, shift, .. } => Residuals::new(&model.adjusted(&self.history, *shift), gap),
            StagedMethod::Blend { series, .. } => Residuals::new(&series.adjusted, gap),
        }
    }

    /// For each step, the standard deviation of its effects' error. Empty if there are none.
    pub(crate) fn doubts(&self, levels: &[Estimate]) -> Vec<f64> {
        let Some(Driven { key, effects, .. }) = &self.driven else { return Vec::new() };
        let doubt = |(level, at): (&Estimate, usize)| {
            let median = key.link.apply(level.knots[MIDDLE], effects.sizes[at]);
            if effects.sizes[at] == CLOSED { 0.0 } else { (key.link.apply(median, effects.doubts[at]) - median).abs() }
        };
        levels.iter().zip(self.positions()).map(doubt).collect()
    }
}
