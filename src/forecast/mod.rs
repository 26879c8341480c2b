//! From a series to its forecast: options become a [`Plan`], a plan is fitted to a [`Model`], and a model
//! gives [`Rows`].

pub(crate) mod automatic;
pub(crate) mod drivers;
pub(crate) mod evaluate;
pub(crate) mod fit;
pub(crate) mod incidents;
pub(crate) mod lagged;
pub(crate) mod model;
#[expect(unnameable_types, reason = "the crate root has yet to export them")]
pub(crate) mod output;
#[expect(unnameable_types, reason = "the crate root has yet to export them")]
pub(crate) mod plan;
pub(crate) mod prepare;
pub(crate) mod prior;
pub(crate) mod request;

pub use evaluate::backtest::{Backtest, BacktestReport, BacktestScores, BaselineMetrics, KeyScores};
pub use evaluate::metrics::ErrorMetrics;
pub use evaluate::windows::BacktestWindows;
pub(crate) use fit::learned::{METHOD_VERSION, method_warning};
pub use incidents::anomalies::AnomalyOptions;
pub(crate) use incidents::anomalies::{ANOMALY_LEVEL, AnomalyRule};
pub use model::Model;
pub use output::rows::{Band, Forecast, KeyError, Path, Rows, Total};
pub use output::summary::{ModelPart, ModelSummary, ModelTraining, PerKeyTraining};
pub(crate) use output::threshold::{Crossing, CrossingDirection};
pub use output::weights::ModelWeights;
pub use plan::checked::Plan;
pub use plan::options::{BacktestOptions, Lags, ModelOptions, Seasonality};
pub(crate) use prior::{Corpus, Pretrainer, Pretraining};
pub use request::{ForecastOptions, KeyList, KeyOptions, Origin, PointKind, Request};
