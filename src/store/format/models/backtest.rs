//! A model's backtest, which is made once, at training.

use crate::forecast::evaluate::backtest::KeyBacktest;
use crate::forecast::evaluate::metrics::{ErrorTally, RunningMean};
use crate::forecast::{BacktestWindows, Band, Path};
use crate::store::format::mirror::{Mirror, frozen};

frozen!(struct WindowsV1 = BacktestWindows { horizon: usize, count: usize, refit: bool });

frozen!(struct KeyBacktestV1 = KeyBacktest { key: String, paths: Vec<PathV1>, tallies: [TallyV1; 4] });

frozen!(struct PathV1 = Path {
    key: String,
    first_index: usize,
    first_step: i64,
    values: Vec<f64>,
    bands: Vec<BandV1>,
    actuals: Vec<f64>,
});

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
