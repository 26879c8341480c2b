//! What is asked of a model, from the options to the reply.

pub(super) mod cache;
mod monitored;
mod networks;
mod one_call;
mod review;
mod stored;

pub(crate) use networks::Predictions;
pub(crate) use one_call::{OneCall, OneCallOptions};
pub(crate) use stored::{AnomalyQuery, BacktestQuery, ForecastReplyOptions, Question};
