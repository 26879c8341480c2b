//! One training over every key of a series.

use parking_lot::Mutex;
use rayon::prelude::*;

use super::forecaster::Forecaster;
use super::predict::{Fit, KeyFit};
use crate::error::{Kind, Result};
use crate::forecast::automatic::blend::BlendSettings;
use crate::forecast::automatic::key_model::Automatic;
use crate::forecast::automatic::shared_weight;
use crate::forecast::drivers::complete::complete_covariates;
use crate::forecast::drivers::encoding::{CovariateInput, covariate_inputs};
use crate::forecast::drivers::learn::school::{DriverSettings, School, lesson_length};
use crate::forecast::lagged::explicit::{KeyFailure, Lagged, LaggedSettings, LaggedTraining};
use crate::forecast::lagged::small_net::TrainingLog;
use crate::forecast::plan::checked::Plan;
use crate::forecast::plan::settings::ModelSettings;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::prepare::plain::plain_rule;
use crate::forecast::prepare::prepared::survey;
use crate::forecast::prepare::stats;
use crate::network::extent;
use crate::progress::Task;

/// Networks that the automatic model averages unless `repeats` says otherwise.
pub(crate) const PER_KEY_REPEATS: usize = 1;

/// How one key's training went.
pub(crate) enum KeyReport {
    Network(Box<LaggedTraining>),
    PerKey(TrainingLog),
}

impl Fit {
    /// With `warm`, a fit on less of the same data, a user's network goes on from its weights.
    /// The report is that of the first key that trained.
    pub(crate) fn train(
        plan: &Plan,
        source: ForecastSource,
        warm: Option<&Self>,
        task: Task,
    ) -> Result<(Self, Option<KeyReport>)> {
        let (series, count) = (source.series, source.series.tracks.len());
        let ModelSettings { hints, horizon, grid, .. } = &plan.settings;
        let drivers = DriverSettings { hints, holidays: &plan.holidays, horizon: *horizon, seed: plan.recipe.seed() };
        let school = if plan.lags.is_none() { School::open(source, &drivers, task)? } else { None };
        let keys_task = task.part(if grid.is_some() { 0.9 } else { 1.0 });
        let inputs = plan.lags.as_ref().map_or_else(Vec::new, |lags| covariate_inputs(series, lags));
        // Only one report is shown, and a curve for each of 100,000 keys is worth not holding.
        let first_report = Mutex::new(None::<(usize, KeyReport)>);
        let train = |index: usize| {
            let (track, task) = (&series.tracks[index], keys_task.nth(index, count));
            task.check()?;
            let earlier = warm.and_then(|warm| warm.find(&track.key)).map(|earlier| &earlier.forecaster);
            let (forecaster, report, failure) =
                match train_key(plan, source, index, &inputs, school.as_ref(), earlier, task) {
                    Ok((forecaster, report)) => (forecaster, report, None),
                    Err(KeyFailure::TooShort(_)) if series.is_keyed() || source.hidden > 0 => {
                        (Forecaster::Untrained, None, None)
                    }
                    Err(KeyFailure::TooShort(error) | KeyFailure::Failed(error)) => match error.kind {
                        Kind::Invalid => (Forecaster::Untrained, None, Some(error)),
                        _ => return Err(error),
                    },
                };
            if let Some(report) = report {
                let mut first = first_report.lock();
                if first.as_ref().is_none_or(|(earliest, _)| index < *earliest) {
                    *first = Some((index, report));
                }
            }
            let fit = KeyFit {
                key: track.key.as_str().into(),
                has_negative: extent(&track.values[..source.visible(index)]).0 < 0.0,
                forecaster,
                failure: failure.as_ref().map(|error| error.detail.clone()),
            };
            Ok((fit, failure))
        };
        let (mut keys, failures): (Vec<KeyFit>, Vec<_>) =
            (0..count).into_par_iter().map(train).collect::<Result<_>>()?;
        let none_trained = keys.iter().all(|key| matches!(key.forecaster, Forecaster::Untrained));
        if let Some(error) = failures.into_iter().flatten().next().filter(|_| none_trained) {
            return Err(error);
        }
        keys.sort_by(|a, b| a.key.cmp(&b.key));
        let mut fit = Self { keys, shared: None, drivers: school.map(|school| school.drivers) };
        if let Some(grid) = *grid {
            fit.shared = shared_weight::train(&fit, plan, grid, source, task.part(0.1).quiet())?;
        }
        Ok((fit, first_report.into_inner().map(|(_, report)| report)))
    }
}

fn train_key(
    plan: &Plan,
    source: ForecastSource,
    index: usize,
    inputs: &[CovariateInput],
    school: Option<&School>,
    warm: Option<&Forecaster>,
    task: Task,
) -> Result<(Forecaster, Option<KeyReport>), KeyFailure> {
    let (ModelSettings { hints, horizon, grid, .. }, series) = (&plan.settings, source.series);
    let (context, judged) =
        if plan.lags.is_some() { (usize::MAX, usize::MAX) } else { (lesson_length(hints), survey(hints)) };
    let usable = source.history(index, context, 0).filter(|history| {
        series.tracks[index].error.is_none() && plain_rule(stats::last(&history.values, judged)).is_none()
    });
    let Some(mut history) = usable else {
        task.advance(1.0);
        return Ok((Forecaster::Untrained, None));
    };
    complete_covariates(&mut history, &series.covariates);
    if let Some(lags) = &plan.lags {
        let settings = LaggedSettings { lags, covariates: inputs, recipe: &plan.recipe, hints, horizon: *horizon };
        let warm = warm.and_then(|warm| if let Forecaster::Lagged(model) = warm { Some(&**model) } else { None });
        let (model, training) = Lagged::train(&history, &settings, warm, task)?;
        return Ok((Forecaster::Lagged(Box::new(model)), Some(KeyReport::Network(Box::new(training)))));
    }
    // Demand that moves between cells adds up, so a map is never modelled in logarithms.
    let settings = BlendSettings {
        horizon: *horizon,
        repeats: plan.recipe.repeats_given().unwrap_or(PER_KEY_REPEATS),
        seed: plan.recipe.seed(),
        check_gradient: plan.recipe.checks_gradient() && index == 0 && source.hidden == 0,
        additive: grid.is_some(),
    };
    let (model, log) = Automatic::train(index, &history, school, hints, settings, task)?;
    Ok((Forecaster::Automatic(Box::new(model)), log.map(KeyReport::PerKey)))
}
