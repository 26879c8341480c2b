//! What a model says about itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::backtest::Windows;
use super::fit::{Course, Fit, OWN_REPEATS};
use super::forecaster::{Forecaster, blanks_mean_off, is_largely_blank, method, plain_rule, survey};
use super::plan::{Plan, Settings};
use super::recursion::LagNetwork;
use super::scaling::range;
use super::{prior, stats};
use crate::error::Warning;
use crate::network::{GradientCheck, Report, Stop};
use crate::series::Series;

/// What is known only while training.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trained {
    lags: Option<Vec<usize>>,
    network: Option<Report>,
    own: OwnTraining,
    /// How many keys each method forecasts.
    methods: BTreeMap<String, usize>,
    warnings: Vec<Warning>,
}

/// The training of the automatic model's own networks.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OwnTraining {
    pub seed: u64,
    pub repeats: usize,
    /// Empty if the series was too short, constant or sparse to train any.
    pub loss_curve: Vec<f32>,
    pub stop_reason: Option<Stop>,
    pub gradient_check: Option<GradientCheck>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = ModelTraining)]
pub enum Training {
    Network(Box<Report>),
    Automatic(OwnTraining),
}

/// The settings that a model resolved to. Of a keyed series, `seasonality`, `log`, the parts' lags and the
/// training are those of its first key.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = ModelSummary)]
pub struct Summary {
    /// `automatic` or `network`, or the fallback that most keys took: `prior`, `constant` or `last_value`.
    pub method: String,
    /// How many keys each method forecasts.
    pub methods: BTreeMap<String, usize>,
    pub horizon: usize,
    /// Null for the automatic model, whose parts have their own.
    pub lags: Option<Vec<usize>>,
    pub seasonality: Vec<usize>,
    /// Whether logarithms are modelled.
    pub log: bool,
    pub floor: Option<f64>,
    pub cap: Option<f64>,
    pub parts: Vec<Part>,
    /// Null for a forecast in one call, which has none.
    pub backtest: Option<Windows>,
    #[serde(flatten)]
    pub training: Training,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = ModelPart)]
pub struct Part {
    /// `prior`, `own_networks`, `shared_network` or `network`.
    pub name: &'static str,
    /// Its share of the forecast, averaged over the keys.
    pub weight: f64,
    /// Whether it predicts one step and reads that as its next input.
    pub recursive: bool,
    pub lags: Vec<usize>,
    pub hidden: Vec<usize>,
}

impl Trained {
    pub fn new(plan: &Plan, series: &Series, fit: &Fit, course: Option<Course>) -> Self {
        let repeats = plan.recipe.repeats_given().unwrap_or(OWN_REPEATS);
        let mut own = OwnTraining {
            seed: plan.recipe.seed(),
            repeats,
            loss_curve: Vec::new(),
            stop_reason: None,
            gradient_check: None,
        };
        let (mut network, mut warnings) = (None, Vec::new());
        match course {
            Some(Course::Network(training)) => (network, warnings) = (Some(training.report), training.warnings),
            Some(Course::Own(lesson)) => {
                (own.loss_curve, own.stop_reason, own.gradient_check) =
                    (lesson.outcome.curve, Some(lesson.outcome.stop), lesson.gradient_check)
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
        Self { lags: plan.lags.clone(), network, own, methods, warnings }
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
        let (code, fault) = if pasts().any(|past| blanks_mean_off(past, covariate)) {
            ("blank_covariate", "is often blank, and a blank was taken to mean none")
        } else if pasts().all(|past| range(past).0 >= range(past).1) {
            ("constant_covariate", "never varies in the history, so it has no effect on the forecast")
        } else if pasts().any(is_largely_blank) {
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

impl Summary {
    pub(super) fn new(settings: &Settings, fit: &Fit, trained: &Trained, backtest: Option<Windows>) -> Self {
        let seasons = fit.keys.iter().find_map(|key| match &key.forecaster {
            Forecaster::Untrained => None,
            Forecaster::Automatic(model) => {
                Some((model.blend.seasons.periods.clone(), model.blend.seasons.multiplicative))
            }
            Forecaster::Lagged(model) => Some((
                model.fitted.profiles.iter().map(|profile| profile.period()).collect(),
                model.fitted.scaling.log.is_some(),
            )),
        });
        let (seasonality, log) = seasons.unwrap_or_default();
        let range = settings.bounds.range(fit.keys.iter().all(|key| key.has_negative));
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
            cap: settings.bounds.cap,
            backtest,
            training: trained
                .network
                .clone()
                .map_or_else(|| Training::Automatic(trained.own.clone()), |report| Training::Network(Box::new(report))),
            warnings: trained.warnings.clone(),
        }
    }
}

fn parts(fit: &Fit, periods: &[usize]) -> Vec<Part> {
    let rounded = |weight: f32| (f64::from(weight) * 1e4).round() / 1e4;
    let recursive = |name, weight: f32, network: &LagNetwork| Part {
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
    let own_weight = unshared * blends.iter().map(|blend| blend.own_weight).sum::<f32>() / blends.len() as f32;
    let own =
        blends.iter().find_map(|blend| blend.own.as_ref()).map(|own| recursive("own_networks", own_weight, &own.0));
    let shared = fit.shared.as_ref().map(|shared| recursive("shared_network", shared.weight, &shared.network));
    let lags =
        (1..=prior::RECENT_LAGS).chain(periods.iter().copied().filter(|&period| period > prior::RECENT_LAGS)).collect();
    let others: f64 = own.iter().chain(&shared).map(|part| part.weight).sum();
    let prior =
        Part { name: "prior", weight: rounded(1.0 - others as f32), recursive: false, lags, hidden: prior::hidden() };
    [Some(prior), own, shared].into_iter().flatten().collect()
}
