//! Enough of Prometheus's HTTP API for Grafana's built-in data source to draw forecasts, and a page to scrape.

mod answer;
mod federate;
mod form;
mod metrics;
mod promql;
mod routes;
mod sample;
mod select;

pub(super) use routes::routes;
