//! What a model says about itself.

use std::collections::BTreeMap;

use serde::Serialize;

use super::bounds::Cap;
use super::method;
use crate::error::Warning;
use crate::forecast::evaluate::windows::BacktestWindows;
use crate::forecast::fit::forecaster::Forecaster;
use crate::forecast::fit::predict::Fit;
use crate::forecast::fit::train::{KeyReport, PER_KEY_REPEATS};
use crate::forecast::lagged::recursion::LagNetwork;
use crate::forecast::plan::checked::Plan;
use crate::forecast::plan::settings::ModelSettings;
use crate::forecast::prepare::plain::plain_rule;
use crate::forecast::prepare::prepared::survey;
use crate::forecast::prepare::stats;
use crate::forecast::prior;
use crate::network::{GradientCheck, StopReason, TrainingReport, extent};
use crate::series::{BlankMeaning, Series};

/// What is known only while training.
#[derive(Debug, Clone)]
pub(crate) struct TrainingNotes {
    pub(crate) lags: Option<Vec<usize>>,
    pub(crate) network: Option<TrainingReport>,
    pub(crate) per_key: PerKeyTraining,
    /// How many keys each method forecasts.
    pub(crate) methods: BTreeMap<String, usize>,
    pub(crate) warnings: Vec<Warning>,
    /// The greatest value of the key that stays lowest, if that decides the cap.
    greatest: f64,
}

/// The training of the automatic model's own networks.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(as = OwnTraining))]
pub struct PerKeyTraining {
    /// What the first weights were drawn from.
    pub seed: u64,
    /// How many networks are averaged.
    pub repeats: usize,
    /// Empty if the series was too short, constant or sparse to train any.
    pub loss_curve: Vec<f32>,
    /// Null if none was trained.
    pub stop_reason: Option<StopReason>,
    /// Null unless `check_gradient` was given.
    pub gradient_check: Option<GradientCheck>,
}

/// How a model's training went.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum ModelTraining {
    /// That of a network that the options specify.
    Network(Box<TrainingReport>),
    /// That of the automatic model.
    Automatic(PerKeyTraining),
}

/// The settings that a model resolved to. Of a keyed series, `seasonality`, `log`, the parts' lags and the
/// training are those of its first key.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ModelSummary {
    /// `automatic` or `network`, or the fallback that most keys took: `prior`, `constant` or `last_value`.
    pub method: String,
    /// How many keys each method forecasts.
    pub methods: BTreeMap<String, usize>,
    /// The steps that it forecasts by default.
    pub horizon: usize,
    /// Null for the automatic model, whose parts have their own.
    pub lags: Option<Vec<usize>>,
    /// The periods of its cycles, in steps.
    pub seasonality: Vec<usize>,
    /// Whether logarithms are modelled.
    pub log: bool,
    /// The least forecast, if there is a limit.
    pub floor: Option<f64>,
    /// The greatest forecast, if there is a limit.
    pub cap: Option<f64>,
    /// The networks whose forecasts are averaged.
    pub parts: Vec<ModelPart>,
    /// Null for a forecast in one call, which has none.
    pub backtest: Option<BacktestWindows>,
    /// How its training went.
    #[serde(flatten)]
    pub training: ModelTraining,
    /// What to know about the training.
    pub warnings: Vec<Warning>,
}

/// One of the networks whose forecasts a model averages.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ModelPart {
    /// `prior`, `own_networks`, `shared_network` or `network`.
    pub name: &'static str,
    /// Its share of the forecast, averaged over the keys.
    pub weight: f64,
    /// Whether it predicts one step and reads that as its next input.
    pub recursive: bool,
    /// The steps back that it reads.
    pub lags: Vec<usize>,
    /// The units in each hidden layer.
    pub hidden: Vec<usize>,
}

impl TrainingNotes {
    pub(crate) fn new(plan: &Plan, series: &Series, fit: &Fit, report: Option<KeyReport>) -> Self {
        let repeats = plan.recipe.repeats_given().unwrap_or(PER_KEY_REPEATS);
        let mut per_key = PerKeyTraining {
            seed: plan.recipe.seed(),
            repeats,
            loss_curve: Vec::new(),
            stop_reason: None,
            gradient_check: None,
        };
        let (mut network, mut warnings) = (None, Vec::new());
        match report {
            Some(KeyReport::Network(training)) => (network, warnings) = (Some(training.report), training.warnings),
            Some(KeyReport::PerKey(log)) => {
                (per_key.loss_curve, per_key.stop_reason, per_key.gradient_check) =
                    (log.outcome.curve, Some(log.outcome.stop), log.gradient_check)
            }
            None => {}
        }
        warnings.extend(doubtful_covariates(series));
        let mut methods = BTreeMap::<&str, usize>::new();
        for (track, key) in series.tracks.iter().filter_map(|track| Some((track, fit.find(&track.key)?))) {
            let method = match key.forecaster {
                _ if track.error.is_some() || key.failure.is_some() => "failed",
                Forecaster::Untrained => {
                    plain_rule(stats::last(&track.values, survey(&plan.settings.hints))).unwrap_or(method::PRIOR)
                }
                _ => key.forecaster.method(),
            };
            *methods.entry(method).or_default() += 1;
        }
        let methods = methods.into_iter().map(|(method, count)| (method.to_owned(), count)).collect();
        let capped = series.tracks.iter().filter(|_| plan.settings.bounds.cap == Cap::PerCent);
        let greatest = capped.map(|track| extent(&track.values).1).fold(f64::MAX, f64::min);
        Self { lags: plan.lags.clone(), network, per_key, methods, warnings, greatest }
    }
}

/// Says what was made of a covariate that is largely blank, or that gives nothing to learn from.
fn doubtful_covariates(series: &Series) -> impl Iterator<Item = Warning> {
    series.covariates.iter().enumerate().filter_map(|(column, covariate)| {
        let pasts = || {
            series
                .tracks
                .iter()
                .map(|track| &track.covariates[column][..track.values.len().min(track.covariates[column].len())])
        };
        let (code, fault) = if covariate.blank == BlankMeaning::Off {
            ("blank_covariate", "is often blank, and a blank was taken to mean none")
        } else if pasts().all(|past| extent(past).0 >= extent(past).1) {
            ("constant_covariate", "never varies in the history, so it has no effect on the forecast")
        } else if pasts()
            .any(|past| BlankMeaning::is_common(past.iter().filter(|value| value.is_nan()).count(), past.len()))
        {
            (
                "blank_covariate",
                "is often blank, and a blank was taken to repeat the value before; write 0 where it means none",
            )
        } else {
            return None;
        };
        Some(Warning::new(code, format!("the covariate `{}` {fault}", covariate.name)))
    })
}

impl ModelSummary {
    pub(crate) fn new(
        settings: &ModelSettings,
        fit: &Fit,
        trained: &TrainingNotes,
        backtest: Option<BacktestWindows>,
    ) -> Self {
        let seasons = fit.keys.iter().find_map(|key| match &key.forecaster {
            Forecaster::Untrained => None,
            Forecaster::Automatic(model) => Some((key.forecaster.periods(), model.blend.seasons.multiplicative)),
            Forecaster::Lagged(model) => Some((key.forecaster.periods(), model.fitted.scaling.log.is_some())),
        });
        let (seasonality, log) = seasons.unwrap_or_default();
        let range = settings.bounds.range(fit.keys.iter().all(|key| key.has_negative), trained.greatest);
        let commonest = trained.methods.iter().max_by_key(|&(_, count)| count).map(|(method, _)| method.clone());
        Self {
            method: commonest.unwrap_or_default(),
            methods: trained.methods.clone(),
            horizon: settings.horizon,
            lags: trained.lags.clone(),
            parts: parts(fit, &seasonality),
            seasonality,
            log,
            floor: Some(range.lo).filter(|&floor| floor > f64::MIN),
            cap: Some(range.hi).filter(|&cap| cap < f64::MAX),
            backtest,
            training: trained.network.clone().map_or_else(
                || ModelTraining::Automatic(trained.per_key.clone()),
                |report| ModelTraining::Network(Box::new(report)),
            ),
            warnings: trained.warnings.clone(),
        }
    }
}

fn parts(fit: &Fit, periods: &[usize]) -> Vec<ModelPart> {
    let rounded = |weight: f32| (f64::from(weight) * 1e4).round() / 1e4;
    let recursive = |name, weight: f32, network: &LagNetwork| ModelPart {
        name,
        weight: rounded(weight),
        recursive: true,
        lags: network.window.lags.clone(),
        hidden: network.ensemble.shape().hidden.clone(),
    };
    let mut blends = Vec::new();
    for key in &fit.keys {
        match &key.forecaster {
            Forecaster::Lagged(model) => return vec![recursive("network", 1.0, &model.fitted.network)],
            Forecaster::Automatic(model) => blends.push(&model.blend),
            Forecaster::Untrained => {}
        }
    }
    if blends.is_empty() {
        return Vec::new();
    }
    let unshared = 1.0 - fit.shared.as_ref().map_or(0.0, |shared| shared.weight);
    let per_key_weight = unshared * blends.iter().map(|blend| blend.per_key_weight).sum::<f32>() / blends.len() as f32;
    let per_key = blends
        .iter()
        .find_map(|blend| blend.per_key.as_ref())
        .map(|per_key| recursive("own_networks", per_key_weight, &per_key.0));
    let shared = fit.shared.as_ref().map(|shared| recursive("shared_network", shared.weight, &shared.network));
    let lags =
        (1..=prior::RECENT_LAGS).chain(periods.iter().copied().filter(|&period| period > prior::RECENT_LAGS)).collect();
    let others: f64 = per_key.iter().chain(&shared).map(|part| part.weight).sum();
    let prior = ModelPart {
        name: "prior",
        weight: rounded(1.0 - others as f32),
        recursive: false,
        lags,
        hidden: prior::hidden(),
    };
    [Some(prior), per_key, shared].into_iter().flatten().collect()
}
