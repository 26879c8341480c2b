//! One key's network with explicit `lags`. It is the user's own, and gives the same numbers in every release.

use crate::forecast::drivers::encoding::CovariateInput;
use crate::forecast::lagged::calibration::Calibration;
use crate::forecast::lagged::explicit::{Lagged, LaggedFit};
use crate::forecast::lagged::recursion::{Guard, LagNetwork, LagWindow};
use crate::forecast::prepare::profile::Profile;
use crate::forecast::prepare::scaling::{LogScale, Scaling};
use crate::store::format::mirror::{Mirror, frozen};
use crate::store::format::networks::{ColumnScalingV1, EnsembleV1};

frozen!(struct LaggedV1 = Lagged { fitted: LaggedFitV1, calibration: CalibrationV1 });

frozen!(struct LaggedFitV1 = LaggedFit {
    scaling: ScalingV1,
    profiles: Vec<ProfileV1>,
    first_slot: i64,
    covariates: Vec<CovariateInputV1>,
    network: LagNetworkV1,
});

frozen!(struct ScalingV1 = Scaling { log: Option<LogScaleV1>, centre: f64, unit: f64 });

frozen!(struct LogScaleV1 = LogScale { offset: f64, knee: f64 });

frozen!(struct ProfileV1 = Profile { shape: Vec<f32> });

frozen!(struct CovariateInputV1 = CovariateInput {
    column: usize,
    lag: usize,
    category: Option<usize>,
    scaling: ColumnScalingV1,
});

frozen!(struct LagNetworkV1 = LagNetwork { window: LagWindowV1, guard: GuardV1, ensemble: EnsembleV1 });

frozen!(struct LagWindowV1 = LagWindow {
    lags: Vec<usize>,
    means: Vec<usize>,
    level_span: usize,
    anchor: [f32; 2],
    extras: usize,
});

frozen!(struct GuardV1 = Guard {
    unit: f32,
    input_limits: Vec<[f32; 2]>,
    output_limits: [f32; 2],
    output_offset: f32,
    output_gain: f32,
});

frozen!(struct CalibrationV1 = Calibration { sizes: Vec<f64>, growth: f64, shape: [f64; 9] });
