//! What is asked of every key's forecaster.

use crate::error::Result;
use crate::forecast::plan::settings::ModelSettings;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::request::PointKind;
use crate::progress::Task;

/// What to forecast from, and how far.
#[derive(Clone, Copy)]
pub(crate) struct ForecastQuery<'a> {
    pub source: ForecastSource<'a>,
    pub settings: &'a ModelSettings,
    pub horizon: usize,
    /// Turns the series' local steps into those it had at training.
    pub shift: i64,
    /// Once it is canceled, the keys that remain get no prediction.
    pub task: Option<Task<'a>>,
    pub point: PointKind,
    pub explain: bool,
}

impl<'a> ForecastQuery<'a> {
    /// For the series that was trained on, with the default point and no explanation.
    pub(crate) fn new(source: ForecastSource<'a>, settings: &'a ModelSettings, horizon: usize, task: Task<'a>) -> Self {
        Self { source, settings, horizon, shift: 0, task: Some(task), point: PointKind::Auto, explain: false }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.task.map_or(Ok(()), Task::check)
    }
}
