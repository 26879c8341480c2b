//! From a series to its forecast: options become a [`Plan`], a plan is fitted to a [`Model`], and a model
//! gives [`Rows`].

mod answer;
mod backtest;
mod baselines;
mod blend;
mod bounds;
mod effects;
mod fit;
mod forecaster;
mod freaks;
mod history;
mod lagged;
mod metrics;
mod model;
mod own;
mod periods;
mod plan;
mod prepare;
mod prior;
mod profile;
mod quantiles;
mod recursion;
mod request;
mod rows;
mod scaling;
mod shared;
mod sharing;
mod spread;
mod stats;
mod summary;
mod trials;
mod weights;

pub use backtest::{Backtest, BacktestReport};
pub use model::{ANOMALY_LEVEL, Model};
pub use plan::Plan;
pub use prior::{Pretraining, pretrain};
pub use request::Request;
pub use rows::{Band, Forecast, KeyError, Path, Rows, Total};
pub use summary::Summary;
pub use weights::Weights;
