//! From a series to its forecast: options become a [`Plan`], a plan is fitted to a [`Model`], and a model
//! gives [`Rows`].

pub(crate) mod automatic;
pub(crate) mod drivers;
pub(crate) mod evaluate;
pub(crate) mod fit;
pub(crate) mod incidents;
pub(crate) mod lagged;
pub(crate) mod model;
pub(crate) mod output;
pub(crate) mod plan;
pub(crate) mod prepare;
pub(crate) mod prior;
pub(crate) mod request;

pub use evaluate::backtest::{Backtest, BacktestReport, BacktestScores, BaselineMetrics, KeyScores};
pub use evaluate::metrics::ErrorMetrics;
pub use evaluate::windows::BacktestWindows;
pub(crate) use fit::learned::{METHOD_VERSION, method_warning};
pub use incidents::anomalies::AnomalyOptions;
pub use model::Model;
pub use output::rows::{Band, Forecast, KeyError, Path, PeriodNote, Rows, Summed, Total};
pub use output::summary::{ModelPart, ModelSummary, ModelTraining, PerKeyTraining};
pub use output::sums::options::{Aggregate, Period, SumOptions};
pub use output::threshold::{Crossing, CrossingDirection, ThresholdOptions};
pub use output::weights::ModelWeights;
pub use plan::checked::Plan;
pub use plan::horizon::Horizon;
pub use plan::options::{BacktestOptions, Lags, ModelOptions, Seasonality};
pub(crate) use prior::{Corpus, Pretrainer, Pretraining};
pub use request::{ForecastOptions, KeyList, KeyOptions, Origin, PointKind, Request};
