//! A model's backtest, which is made once, at training.

use serde::{Deserialize, Serialize};

use crate::forecast::evaluate::backtest::KeyBacktest;
use crate::forecast::evaluate::metrics::{ErrorTally, RunningMean};
use crate::forecast::{BacktestWindows, Band, Path};
use crate::store::format::mirror::{Mirror, frozen};

#[derive(Serialize, Deserialize)]
pub(super) struct WindowsV1 {
    pub(super) horizon: usize,
    pub(super) count: usize,
    pub(super) refit: bool,
}

frozen!(struct WindowsV2 = BacktestWindows { horizon: usize, count: usize, step: usize, refit: bool });

impl From<WindowsV1> for WindowsV2 {
    fn from(WindowsV1 { horizon, count, refit }: WindowsV1) -> Self {
        Self { horizon, count, step: horizon, refit }
    }
}

frozen!(struct KeyBacktestV1 = KeyBacktest { key: String, paths: Vec<PathV1>, tallies: [TallyV1; 4] });

#[derive(Serialize, Deserialize)]
pub(in crate::store::format) struct PathV1 {
    key: String,
    first_index: usize,
    first_step: i64,
    values: Vec<f64>,
    bands: Vec<BandV1>,
    actuals: Vec<f64>,
}

/// A backtest's rows have only values, bands and actuals.
impl Mirror<Path> for PathV1 {
    fn of(live: &Path) -> Self {
        let Path { key, first_index, first_step, values, bands, actuals, .. } = live.clone();
        Self { key: key.to_string(), first_index, first_step, values, bands: Mirror::of(&bands), actuals }
    }

    fn live(self) -> Path {
        let Self { key, first_index, first_step, values, bands, actuals } = self;
        Path { key: key.into(), first_index, first_step, values, bands: bands.live(), actuals, ..Path::default() }
    }
}

frozen!(struct BandV1 = Band { lo: f64, hi: f64 });

frozen!(struct TallyV1 = ErrorTally {
    absolute: MeanV1,
    squared: MeanV1,
    signed: MeanV1,
    actual: MeanV1,
    relative: MeanV1,
    symmetric: MeanV1,
    scaled: MeanV1,
    inside: [MeanV1; 2],
});

frozen!(struct MeanV1 = RunningMean { sum: f64, count: u64 });
