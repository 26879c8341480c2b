//! What forecasts one key, and the way from its history to its estimates.

use std::borrow::Cow;

use crate::forecast::automatic::blend::{Blend, Contribution};
use crate::forecast::automatic::key_model::{Automatic, without_effects};
use crate::forecast::drivers::complete::complete_covariates;
use crate::forecast::drivers::effects::Effects;
use crate::forecast::lagged::explicit::Lagged;
use crate::forecast::output::method;
use crate::forecast::output::quantiles::{Estimate, error_correlation};
use crate::forecast::prepare::history::{ForecastSource, History};
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::plain::{plain_estimates, plain_rule};
use crate::forecast::prepare::prepared::{Prepared, SeasonHints, survey};
use crate::forecast::prepare::scaling::is_intermittent;
use crate::forecast::prepare::stats;
use crate::progress::Task;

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
}

enum StagedMethod<'a> {
    Plain,
    Network { model: &'a Lagged, shift: i64, task: Option<Task<'a>> },
    Blend { blend: Cow<'a, Blend>, series: Box<Prepared>, effects: Option<(&'a Effects, Vec<f32>)>, pace: Pace },
}

impl Forecaster {
    /// None if the key has no value yet, or has ended. `shift` turns the series' local steps into those it had at training.
    pub(crate) fn stage<'a>(
        &'a self,
        source: ForecastSource<'a>,
        track: usize,
        hints: &SeasonHints,
        horizon: usize,
        shift: i64,
        task: Option<Task<'a>>,
    ) -> Option<Staged<'a>> {
        let context = match self {
            Self::Untrained => survey(hints),
            Self::Automatic(model) => model.blend.seasons.context(),
            Self::Lagged(model) => model.context(),
        };
        let mut history = source.history(track, context, horizon)?;
        if let Some(method) = plain_rule(&history.values).filter(|_| !matches!(self, Self::Lagged(_))) {
            return Some(Staged { history, method, way: StagedMethod::Plain });
        }
        if !matches!(self, Self::Untrained) {
            complete_covariates(&mut history, &source.series.covariates, hints);
        }
        let (blend, effects) = match self {
            Self::Lagged(model) => {
                return Some(Staged {
                    history,
                    method: method::NETWORK,
                    way: StagedMethod::Network { model, shift, task },
                });
            }
            Self::Automatic(model) => (Cow::Borrowed(&model.blend), model.effects.as_ref()),
            Self::Untrained => (Cow::Owned(Blend::untrained(&history.values, hints)), None),
        };
        let (rest, ahead) = without_effects(effects, &history, shift);
        let series = Box::new(blend.prepare(&rest));
        let way =
            StagedMethod::Blend { blend, series, effects: effects.map(|effects| (effects, ahead)), pace: hints.pace };
        Some(Staged { history, method: self.method(), way })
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
                size_of::<Automatic>() + per_key + model.effects.as_ref().map_or(0, Effects::heap_bytes)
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

    /// One for each step asked for, or none at all if the task was canceled meanwhile.
    pub(crate) fn estimates(&self, shared: Option<Contribution>) -> Vec<Estimate> {
        let history = &self.history;
        let by_slot = match &self.way {
            StagedMethod::Plain => plain_estimates(&history.values, history.steps()),
            StagedMethod::Network { model, shift, task } => match model.forecast(history, *shift, *task) {
                Some(estimates) => estimates,
                None => return Vec::new(),
            },
            StagedMethod::Blend { blend, series, effects, pace } => {
                let mut estimates = blend.forecast(series, *pace, history.steps(), shared);
                if let Some((effects, sizes)) = effects {
                    // Less its effects, sparse demand no longer looks sparse, but its mean is still what is wanted.
                    let mean =
                        is_intermittent(&history.values).then(|| stats::mean(stats::last(&series.adjusted, 128)));
                    for (index, (estimate, &size)) in estimates.iter_mut().zip(sizes).enumerate() {
                        if let Some(mean) = mean {
                            (estimate.value, estimate.is_median) = (series.restore(mean, index + 1), false);
                        }
                        *estimate = estimate.map(|value| effects.moved(value, size));
                    }
                }
                estimates
            }
        };
        history.aheads.iter().map(|ahead| by_slot[ahead - 1]).collect()
    }

    /// How alike the steps' errors are, which decides how much of them cancels in a sum.
    pub(crate) fn correlation(&self) -> f64 {
        let horizon = self.history.aheads.len();
        match &self.way {
            StagedMethod::Plain => 1.0,
            StagedMethod::Network { model, shift, .. } => {
                error_correlation(&model.adjusted(&self.history, *shift), horizon)
            }
            StagedMethod::Blend { series, .. } => error_correlation(&series.adjusted, horizon),
        }
    }
}
