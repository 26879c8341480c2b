//! A key's networks and scaling as JSON, enough to compute a user's network's forecast by hand.

use serde::Serialize;

use crate::forecast::automatic::shared_net::SharedNet;
use crate::forecast::fit::forecaster::Forecaster;
use crate::forecast::fit::predict::KeyFit;
use crate::forecast::lagged::explicit::LaggedFit;
use crate::forecast::lagged::recursion::{Guard, LagNetwork, LagWindow};
use crate::forecast::prepare::scaling::{LogScale, Scaling};
use crate::network::NetworkWeights;
use crate::series::Covariate;

/// One key's networks and scaling: enough to compute a specified network's forecast by hand.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ModelWeights {
    /// Empty unless the series has keys.
    key: String,
    /// Null for the automatic model, which scales and adjusts the series afresh for each forecast.
    scaling: Option<ScalingWeights>,
    /// Each seasonal profile, scaled, from the phase of the first value trained on.
    seasons: Vec<Vec<f32>>,
    /// The inputs that follow the lags.
    covariates: Vec<CovariateWeights>,
    /// A user's network, or the automatic model's own networks. Absent if the key has none.
    #[serde(flatten)]
    per_key: Option<RecursiveWeights>,
    /// The network for all the cells of a map, if there is one.
    shared: Option<RecursiveWeights>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
struct RecursiveWeights {
    window: WindowWeights,
    guard: GuardWeights,
    /// Their outputs are averaged.
    networks: Vec<NetworkWeights>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
struct CovariateWeights {
    name: String,
    lag: usize,
    /// If set, the input is 1 for this category and otherwise 0; if not, it is `(value − centre) / unit`.
    category: Option<String>,
    centre: f64,
    unit: f64,
}

/// Which past values a network reads. Each is given less the level, divided by the unit.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(as = LagWindow))]
struct WindowWeights {
    lags: Vec<usize>,
    /// Widths of recent means, read after the lags.
    means: Vec<usize>,
    /// The level is how far the mean of this many recent values lies outside `anchor`.
    level_span: usize,
    /// `[0, 0]` for a series that wanders, so that only its shape is read. For one that stays in a range it is
    /// that range, so that values are read as they are until the series leaves it.
    anchor: [f32; 2],
    /// How many further inputs follow: covariates, the season, or neighbouring cells.
    extras: usize,
}

/// The scale of the training rows, and their range. Outside it a network's answer is arbitrary, and fed back
/// it can explode, so inputs and outputs are held inside.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(as = Guard))]
struct GuardWeights {
    unit: f32,
    input_limits: Vec<[f32; 2]>,
    /// Applied to `output_offset + output_gain × output`.
    output_limits: [f32; 2],
    output_offset: f32,
    output_gain: f32,
}

/// Maps values to the scale on which they are modelled, and back.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(as = Scaling))]
struct ScalingWeights {
    log: Option<LogWeights>,
    centre: f64,
    unit: f64,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(as = Log))]
struct LogWeights {
    /// Added first, so that values near zero do not become outliers.
    offset: f64,
    /// The logarithm is of the ratio to this, and goes on as a line above it so that no horizon overflows.
    knee: f64,
}

impl From<Scaling> for ScalingWeights {
    fn from(Scaling { log, centre, unit }: Scaling) -> Self {
        Self { log: log.map(|LogScale { offset, knee }| LogWeights { offset, knee }), centre, unit }
    }
}

impl RecursiveWeights {
    fn new(network: &LagNetwork) -> Self {
        let LagWindow { lags, means, level_span, anchor, extras } = network.window.clone();
        let Guard { unit, input_limits, output_limits, output_offset, output_gain } = network.guard.clone();
        Self {
            window: WindowWeights { lags, means, level_span, anchor, extras },
            guard: GuardWeights { unit, input_limits, output_limits, output_offset, output_gain },
            networks: network.ensemble.export(),
        }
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
            scaling: fitted.map(|fitted| fitted.scaling.into()),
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
