//! What forecasts one key, and the way from its history to its estimates.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::blend::{Blend, BlendSettings, Contribution};
use super::effects::{self, Effects};
use super::history::{History, Source};
use super::lagged::Lagged;
use super::own::Lesson;
use super::periods::Pace;
use super::prepare::{Hints, Prepared};
use super::quantiles::{Estimate, error_correlation};
use super::scaling::{is_intermittent, range};
use super::stats;
use crate::error::Result;
use crate::progress::Share;
use crate::series::Covariate;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Forecaster {
    /// The key was new, constant or too short at training, so its forecasts come from the prior or a plain rule.
    Untrained,
    Automatic(Box<Automatic>),
    Lagged(Box<Lagged>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Automatic {
    pub blend: Blend,
    pub effects: Option<Effects>,
}

/// The names under which forecasts are labelled.
pub mod method {
    pub const AUTOMATIC: &str = "automatic";
    pub const NETWORK: &str = "network";
    pub const PRIOR: &str = "prior";
    pub const CONSTANT: &str = "constant";
    pub const LAST_VALUE: &str = "last_value";
}

/// How many of the latest points the automatic model chooses its seasons from.
pub fn survey(hints: &Hints) -> usize {
    hints.periods.iter().fold(effects::CONTEXT, |most, period| most.max(4 * period))
}

/// The plain rule that applies where there is nothing for a network to read.
pub fn plain_rule(values: &[f64]) -> Option<&'static str> {
    let (low, high) = range(values);
    if values.iter().filter(|value| !value.is_nan()).nth(2).is_none() {
        Some(method::LAST_VALUE)
    } else {
        (low == high).then_some(method::CONSTANT)
    }
}

impl Automatic {
    pub fn train(
        history: &History,
        covariates: &[Covariate],
        hints: &Hints,
        settings: BlendSettings,
        share: Share,
    ) -> Result<(Self, Option<Lesson>)> {
        // Cycles are sought only in what the covariates leave, lest an offer every tenth day pass for a season.
        let calendar = Hints { search: hints.search && covariates.is_empty(), ..hints.clone() };
        let (mut blend, mut effects) = (Blend::untrained(&history.values, &calendar), None);
        let mut rest = Cow::Borrowed(&history.values[..]);
        for _ in 0..if covariates.is_empty() { 0 } else { 2 } {
            effects = Effects::fit(history, covariates, &blend.seasons, settings.horizon, share)?;
            rest = without(effects.as_ref(), history, 0).0;
            let earlier = std::mem::replace(&mut blend, Blend::untrained(&rest, hints));
            if earlier.seasons.periods == blend.seasons.periods {
                break;
            }
        }
        let lesson = blend.train(&rest, hints.pace, settings, share)?;
        Ok((Self { blend, effects }, lesson))
    }
}

/// The history less the covariates' effects, and those effects on the steps to forecast.
fn without<'a>(effects: Option<&Effects>, history: &'a History, shift: i64) -> (Cow<'a, [f64]>, Vec<f32>) {
    let Some(effects) = effects else { return (Cow::Borrowed(&history.values), Vec::new()) };
    let mut sizes = effects.on(history, shift);
    let ahead = sizes.split_off(history.values.len());
    (history.values.iter().zip(sizes).map(|(&value, size)| effects.moved(value, -size)).collect(), ahead)
}

/// Spreadsheets mark the days of an offer or a holiday and leave the rest blank. Such a column is largely empty, and
/// holds names or one mark.
pub fn blanks_mean_off(column: &[f64], covariate: &Covariate) -> bool {
    let (low, high) = range(column);
    is_largely_blank(column) && (covariate.categories.is_some() || low == high)
}

pub fn is_largely_blank(column: &[f64]) -> bool {
    4 * column.iter().filter(|value| value.is_nan()).count() > column.len()
}

/// Gives every covariate a value at every step, past and forecast. A gap repeats the value before it, unless
/// blanks mean that nothing is on. A number that is not known ahead is forecast from its own past.
pub fn complete_covariates(history: &mut History, covariates: &[Covariate], hints: &Hints) {
    let (count, steps) = (history.values.len(), history.steps());
    for (column, covariate) in history.covariates.iter_mut().zip(covariates) {
        if blanks_mean_off(&column[..count], covariate) {
            // No category has a negative code.
            let off = if covariate.categories.is_some() { -1.0 } else { 0.0 };
            column.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = off);
        }
        let mut held = column.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
        column.resize(count + steps, f64::NAN);
        for value in column.iter_mut() {
            held = if value.is_nan() { held } else { *value };
            *value = held;
        }
        let (past, future) = column.split_at_mut(count);
        if steps > 0 && !covariate.known_ahead && covariate.categories.is_none() && plain_rule(past).is_none() {
            let blend = Blend::untrained(past, &Hints { search: false, signed: false, ..hints.clone() });
            let estimates = blend.forecast(&blend.prepare(past), hints.pace, steps, None);
            future.iter_mut().zip(estimates).for_each(|(value, estimate)| *value = estimate.value);
        }
    }
}

/// One key, made ready to forecast.
pub struct Staged<'a> {
    pub history: History<'a>,
    pub method: &'static str,
    way: Way<'a>,
}

enum Way<'a> {
    Plain,
    Network { model: &'a Lagged, shift: i64 },
    Blend { blend: Cow<'a, Blend>, series: Box<Prepared>, effects: Option<(&'a Effects, Vec<f32>)>, pace: Pace },
}

impl Forecaster {
    /// None if the key has no value yet. `shift` turns the series' local steps into those it had at training.
    pub fn stage<'a>(
        &'a self,
        source: Source<'a>,
        track: usize,
        hints: &Hints,
        horizon: usize,
        shift: i64,
    ) -> Option<Staged<'a>> {
        let context = match self {
            Self::Untrained => survey(hints),
            Self::Automatic(model) => model.blend.seasons.context(),
            Self::Lagged(model) => model.context(),
        };
        let mut history = source.history(track, context, horizon)?;
        if let Some(method) = plain_rule(&history.values).filter(|_| !matches!(self, Self::Lagged(_))) {
            return Some(Staged { history, method, way: Way::Plain });
        }
        if !matches!(self, Self::Untrained) {
            complete_covariates(&mut history, &source.series.covariates, hints);
        }
        let (blend, effects) = match self {
            Self::Lagged(model) => {
                return Some(Staged { history, method: method::NETWORK, way: Way::Network { model, shift } });
            }
            Self::Automatic(model) => (Cow::Borrowed(&model.blend), model.effects.as_ref()),
            Self::Untrained => (Cow::Owned(Blend::untrained(&history.values, hints)), None),
        };
        let (rest, ahead) = without(effects, &history, shift);
        let series = Box::new(blend.prepare(&rest));
        let way = Way::Blend { blend, series, effects: effects.map(|effects| (effects, ahead)), pace: hints.pace };
        Some(Staged { history, method: self.method(), way })
    }

    pub fn method(&self) -> &'static str {
        match self {
            Self::Automatic(model) if model.blend.own.is_some() || model.effects.is_some() => method::AUTOMATIC,
            Self::Lagged(_) => method::NETWORK,
            _ => method::PRIOR,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Untrained => 0,
            Self::Automatic(model) => {
                let own = model.blend.own.as_ref().map_or(0, |own| own.0.heap_bytes());
                size_of::<Automatic>() + own + model.effects.as_ref().map_or(0, Effects::heap_bytes)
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
    pub fn prepared(&self) -> Option<&Prepared> {
        match &self.way {
            Way::Blend { series, .. } => Some(series),
            _ => None,
        }
    }

    /// One for each step asked for.
    pub fn estimates(&self, shared: Option<Contribution>) -> Vec<Estimate> {
        let history = &self.history;
        let by_slot = match &self.way {
            Way::Plain => plain_estimates(&history.values, history.steps()),
            Way::Network { model, shift } => model.forecast(history, *shift),
            Way::Blend { blend, series, effects, pace } => {
                let mut estimates = blend.forecast(series, *pace, history.steps(), shared);
                if let Some((effects, sizes)) = effects {
                    // Less its effects, sparse demand no longer looks sparse, but its mean is still what is wanted.
                    let mean =
                        is_intermittent(&history.values).then(|| stats::mean(stats::last(&series.adjusted, 128)));
                    for (index, (estimate, &size)) in estimates.iter_mut().zip(sizes).enumerate() {
                        estimate.value = mean.map_or(estimate.value, |mean| series.restore(mean, index + 1));
                        *estimate = estimate.map(|value| effects.moved(value, size));
                    }
                }
                estimates
            }
        };
        history.aheads.iter().map(|ahead| by_slot[ahead - 1]).collect()
    }

    /// How alike the steps' errors are, which decides how much of them cancels in a sum.
    pub fn correlation(&self) -> f64 {
        let horizon = self.history.aheads.len();
        match &self.way {
            Way::Plain => 1.0,
            Way::Network { model, shift } => error_correlation(&model.adjusted(&self.history, *shift), horizon),
            Way::Blend { series, .. } => error_correlation(&series.adjusted, horizon),
        }
    }
}

/// The last value. A few points, even equal ones, say little, so their bands are a guess from their size.
fn plain_estimates(values: &[f64], steps: usize) -> Vec<Estimate> {
    let (last, (low, high)) = (values[values.len() - 1], range(values));
    let doubt = if values.len() < 8 { 0.3 * last.abs() / values.len() as f64 } else { 0.0 };
    (1..=steps).map(|ahead| Estimate::normal(last, doubt.max(high - low) * (ahead as f64).sqrt())).collect()
}
