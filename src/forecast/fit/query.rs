//! What is asked of every key's forecaster.

use crate::error::Result;
use crate::forecast::plan::settings::ModelSettings;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::request::{PointKind, Request};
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
    /// Whether a key whose plan ends before the horizon is forecast that far, instead of failing.
    pub stops_with_plan: bool,
}

impl<'a> ForecastQuery<'a> {
    /// For the series that was trained on, with the default point and no explanation.
    pub(crate) fn new(source: ForecastSource<'a>, settings: &'a ModelSettings, horizon: usize, task: Task<'a>) -> Self {
        let (point, explain, stops_with_plan) = (PointKind::Auto, false, false);
        Self { source, settings, horizon, shift: 0, task: Some(task), point, explain, stops_with_plan }
    }

    /// With what a request says of its rows.
    pub(crate) fn asked(self, request: &Request) -> Self {
        Self { point: request.point, explain: request.explain, stops_with_plan: request.stops_with_plan, ..self }
    }

    /// With the horizon that one key gets. A key with no plan at all keeps the whole, and fails for it.
    pub(crate) fn for_key(self, index: usize) -> Self {
        let gap = self.stops_with_plan.then(|| self.source.first_unplanned(index, self.horizon)).flatten();
        Self { horizon: gap.map(|(steps, _)| steps).filter(|&steps| steps > 0).unwrap_or(self.horizon), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.task.map_or(Ok(()), Task::check)
    }
}
