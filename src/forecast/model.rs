//! A trained model, as the store keeps it. What can be asked of one is in `output` and `incidents`.

use super::evaluate::backtest::KeyBacktest;
use super::evaluate::windows::BacktestWindows;
use super::fit::predict::Fit;
use super::plan::settings::ModelSettings;
use crate::series::{Calendar, Covariate};

/// A plan, fitted to a series.
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) settings: ModelSettings,
    /// The series' calendar, key columns and covariates at training.
    pub(crate) calendar: Calendar,
    pub(crate) by: Vec<String>,
    pub(crate) covariates: Vec<Covariate>,
    /// The step after the series' last value at training.
    pub(crate) end: i64,
    /// The version of the automatic method that made it. None for a network with explicit `lags`.
    pub(crate) method: Option<u32>,
    pub(crate) fit: Fit,
    pub(crate) windows: BacktestWindows,
    /// Sorted by key.
    pub(crate) backtest: Vec<KeyBacktest>,
}

impl Model {
    /// The steps that it forecasts unless a request says otherwise.
    pub fn horizon(&self) -> usize {
        self.settings.horizon
    }

    /// Roughly the memory that it takes.
    pub fn heap_bytes(&self) -> usize {
        let keys = self.fit.keys.iter().map(|key| size_of_val(key) + 2 * key.key.len() + key.forecaster.heap_bytes());
        let drivers = self.fit.drivers.as_ref().map_or(0, |drivers| drivers.heap_bytes());
        size_of::<Self>() + drivers + keys.chain(self.backtest.iter().map(KeyBacktest::heap_bytes)).sum::<usize>()
    }
}
