//! What is asked of every key's forecaster.

use crate::error::Result;
use crate::forecast::drivers::dates::period_terms::PeriodTerms;
use crate::forecast::plan::settings::ModelSettings;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::request::{Origin, PointKind, Request};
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
    /// The step at which a request's keys all begin, if they do.
    pub shared_origin: Option<i64>,
    /// The dates' terms, where they are worked out for many keys at once.
    pub terms: Option<&'a PeriodTerms>,
}

impl<'a> ForecastQuery<'a> {
    /// For the series that was trained on, with the default point and no explanation.
    pub(crate) fn new(source: ForecastSource<'a>, settings: &'a ModelSettings, horizon: usize, task: Task<'a>) -> Self {
        let (point, explain, stops_with_plan) = (PointKind::Auto, false, false);
        Self {
            source,
            settings,
            horizon,
            shift: 0,
            task: Some(task),
            point,
            explain,
            stops_with_plan,
            shared_origin: None,
            terms: None,
        }
    }

    /// With what a request says of its rows.
    pub(crate) fn asked(self, request: &Request) -> Self {
        let Request { point, explain, stops_with_plan, origin, .. } = *request;
        Self { point, explain, stops_with_plan, shared_origin: Origin::shared_step(origin, self.source.series), ..self }
    }

    /// Whether a key has no history but a plan, so that its peers can lend it a forecast.
    pub(crate) fn is_unlaunched(&self, index: usize) -> bool {
        let (series, origin) = (self.source.series, self.shared_origin);
        origin.is_some_and(|origin| series.tracks[index].is_only_planned(&series.covariates, origin))
    }

    /// The steps of the horizon from a key's launch on.
    pub(crate) fn steps_on_sale(&self, index: usize) -> usize {
        let origin = self.shared_origin.filter(|_| self.is_unlaunched(index));
        let waiting = origin.map_or(0, |origin| (self.source.series.tracks[index].start - origin).max(0));
        self.horizon.saturating_sub(waiting as usize)
    }

    /// With the horizon that one key gets. A key with no plan at all keeps the whole, and fails for it.
    pub(crate) fn for_key(self, index: usize) -> Self {
        let most = self.steps_on_sale(index);
        let gap = self.stops_with_plan.then(|| self.source.first_unplanned(index, most)).flatten();
        Self { horizon: gap.map(|(steps, _)| steps).filter(|&steps| steps > 0).unwrap_or(most), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.task.map_or(Ok(()), Task::check)
    }
}
