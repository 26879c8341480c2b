//! Time-series forecasting with back-propagation networks, as a library and an HTTP service.
//!
//! Imports point down this list only: `cli`, `http`, `service`, `store`, `ingest`, `forecast`,
//! `tabular`, `series`, `network`. Any of them may use `error`, `limits`, `options` and `progress`.

pub mod cli;
pub mod error;
pub mod forecast;
pub mod http;
pub mod ingest;
pub mod limits;
pub mod network;
pub mod options;
pub mod progress;
pub mod render;
pub mod series;
pub mod service;
pub mod store;
pub mod tabular;
