//! Time-series forecasting with back-propagation networks, as a library and an HTTP service.
//!
//! With `default-features = false` it is the library alone, which reads a file as it was saved and forecasts it:
//!
//! ```
//! use lagcast::{ForecastOptions, Future, Limits, ModelOptions, Plan, Progress, ReadOptions};
//!
//! let rows = (1..=28).map(|day| format!("{day:02}.02.2025;{},5\n", 100 + 10 * (day % 7)));
//! let file = format!("Tag;Umsatz\n{}", rows.collect::<String>());
//! let (limits, progress) = (Limits::DEFAULT, Progress::default());
//!
//! let series = lagcast::read(file, &ReadOptions::default(), &limits)?;
//! let plan = Plan::new(&ModelOptions { horizon: Some(7.into()), ..Default::default() }, &series, &limits)?;
//! let (model, _summary) = plan.fit(&series, &progress)?;
//! let request = model.request(&ForecastOptions::default(), &series, &limits)?;
//! let forecast = model.forecast(&series, &request, &Future::default(), &limits, progress.whole())?;
//!
//! let week = &forecast.rows.paths[0];
//! assert_eq!(series.calendar.stamp(week.first_step).as_deref(), Some("2025-03-01"));
//! assert!((week.values[0] - 110.5).abs() < 1.0);
//! # Ok::<(), lagcast::Error>(())
//! ```

#![warn(missing_docs, unreachable_pub, unnameable_types)]
// Appends, stored forms and the like serve only the server.
#![cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]

#[cfg(feature = "server")]
mod cli;
mod error;
mod forecast;
#[cfg(feature = "server")]
mod http;
mod ingest;
mod limits;
pub mod network;
mod options;
mod progress;
#[cfg(feature = "server")]
mod render;
mod series;
#[cfg(feature = "server")]
mod service;
#[cfg(feature = "server")]
mod store;
mod tabular;

#[cfg(feature = "server")]
pub use cli::run as run_command_line;
pub use error::{Choice, Error, Kind, Result, Warning};
pub use forecast::{
    Aggregate, AnomalyOptions, Backtest, BacktestOptions, BacktestReport, BacktestScores, BacktestWindows, Band,
    BaselineMetrics, Crossing, CrossingDirection, ErrorMetrics, Forecast, ForecastOptions, Horizon, KeyError, KeyList,
    KeyOptions, KeyScores, Lags, Model, ModelOptions, ModelPart, ModelSummary, ModelTraining, ModelWeights, Origin,
    Path, PerKeyTraining, Period, PeriodNote, Plan, PointKind, Request, Rows, Seasonality, SumOptions, Summed,
    ThresholdOptions, Total,
};
#[cfg(feature = "fuzzing")]
pub use ingest::fuzzing;
pub use ingest::{FileOptions, MissingOptions, ReadOptions, RowOptions, SeriesOptions, read};
pub use limits::{Limits, Need};
pub use options::{OptionGroup, OptionShape, OptionSpec, OptionValue, Options, OrNone, TimeSpan};
pub use progress::{Progress, Task};
pub use series::{
    BlankMeaning, Calendar, Container, Covariate, DateFormat, DateOrder, DecimalMark, Duplicates, Frequency, Future,
    Gaps, Layout, ReadingRules, Separator, Series, SeriesSummary, SlidingVec, Snap, StampStyle, Track, Zone,
};
