//! What the product does, whichever way it is asked: keep series, queue trainings, and serve models.

mod compute;
mod failures;
mod forecasts;
mod instance;
mod jobs;
mod metrics;
mod models;
mod names;
mod precondition;
mod receipts;
mod registry;
mod series;

pub(crate) use compute::cost;
pub(crate) use compute::memory::{Account, Held, SLIGHT_BYTES};
pub(crate) use failures::public_detail;
pub(crate) use forecasts::{
    AnomalyQuery, BacktestQuery, ForecastReplyOptions, OneCall, OneCallOptions, Predictions, Question,
};
pub(crate) use instance::{Service, ServiceSettings};
pub(crate) use jobs::{ModelState, PullOptions};
pub(crate) use models::incidents::{IncidentList, IncidentQuery};
pub(crate) use models::orders::{ResetOptions, SourceOptions, TrainingOptions};
pub(crate) use models::serving::{ReadyModel, Served};
pub(crate) use names::NameOptions;
pub(crate) use names::{NAME_RULE, is_name, metric_name};
pub(crate) use precondition::{Precondition, States};
pub(crate) use series::{RevisedSeries, SeriesInfo, Stored};

pub(crate) use crate::store::{Family, Ticket};
