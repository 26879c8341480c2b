//! A key's networks and scaling as JSON, enough to compute a user's network's forecast by hand.

use serde::Serialize;
use utoipa::ToSchema;

use crate::forecast::automatic::shared_net::SharedNet;
use crate::forecast::fit::forecaster::Forecaster;
use crate::forecast::fit::predict::KeyFit;
use crate::forecast::lagged::explicit::LaggedFit;
use crate::forecast::lagged::recursion::{Guard, LagNetwork, LagWindow};
use crate::forecast::prepare::scaling::Scaling;
use crate::network::NetworkWeights;
use crate::series::Covariate;

/// One key's networks and scaling: enough to compute a specified network's forecast by hand.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ModelWeights {
    /// Empty unless the series has keys.
    pub key: String,
    /// Null for the automatic model, which scales and adjusts the series afresh for each forecast.
    pub scaling: Option<Scaling>,
    /// Each seasonal profile, scaled, from the phase of the first value trained on.
    pub seasons: Vec<Vec<f32>>,
    /// The inputs that follow the lags.
    pub covariates: Vec<CovariateWeights>,
    /// A user's network, or the automatic model's own networks. Absent if the key has none.
    #[serde(flatten)]
    pub per_key: Option<RecursiveWeights>,
    /// The network for all keys, if the automatic model has one.
    pub shared: Option<RecursiveWeights>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct RecursiveWeights {
    pub window: LagWindow,
    pub guard: Guard,
    /// Their outputs are averaged.
    pub networks: Vec<NetworkWeights>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct CovariateWeights {
    pub name: String,
    pub lag: usize,
    /// If set, the input is 1 for this category and otherwise 0; if not, it is `(value − centre) / unit`.
    pub category: Option<String>,
    pub centre: f64,
    pub unit: f64,
}

impl RecursiveWeights {
    fn new(network: &LagNetwork) -> Self {
        Self { window: network.window.clone(), guard: network.guard.clone(), networks: network.ensemble.export() }
    }
}

impl ModelWeights {
    pub(crate) fn new(fit: &KeyFit, shared: Option<&SharedNet>, covariates: &[Covariate]) -> Self {
        let (per_key, fitted): (_, Option<&LaggedFit>) = match &fit.forecaster {
            Forecaster::Untrained => (None, None),
            Forecaster::Automatic(model) => (model.blend.per_key.as_ref().map(|per_key| &*per_key.0), None),
            Forecaster::Lagged(model) => (Some(&model.fitted.network), Some(&model.fitted)),
        };
        let inputs = fitted.into_iter().flat_map(|fitted| &fitted.covariates).map(|input| {
            let covariate = &covariates[input.column];
            let category = input.category.and_then(|code| covariate.categories.as_ref()?.get(code).cloned());
            CovariateWeights {
                name: covariate.name.clone(),
                lag: input.lag,
                category,
                centre: input.scaling.center,
                unit: input.scaling.scale,
            }
        });
        Self {
            key: fit.key.to_string(),
            scaling: fitted.map(|fitted| fitted.scaling),
            seasons: fitted
                .into_iter()
                .flat_map(|fitted| &fitted.profiles)
                .map(|profile| profile.shape.clone())
                .collect(),
            covariates: inputs.collect(),
            per_key: per_key.map(RecursiveWeights::new),
            shared: shared.map(|shared| RecursiveWeights::new(&shared.network)),
        }
    }
}
