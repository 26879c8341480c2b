//! The server's own figures, for `/metrics`.

use std::time::Duration;

use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RequestLabels {
    method: &'static str,
    route: String,
    status: u16,
}

type OutcomeLabel = [(&'static str, &'static str); 1];

pub(crate) struct ServerMetrics {
    requests: Family<RequestLabels, Counter>,
    request_seconds: Family<RequestLabels, Histogram>,
    training_seconds: Family<OutcomeLabel, Histogram>,
    pulls: Family<OutcomeLabel, Counter>,
    loads: Counter,
}

impl Default for ServerMetrics {
    fn default() -> Self {
        Self {
            requests: Family::default(),
            request_seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(1e-4, 4.0, 10))),
            training_seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(1e-3, 4.0, 12))),
            pulls: Family::default(),
            loads: Counter::default(),
        }
    }
}

impl ServerMetrics {
    /// `route` is a pattern and never a path, so that clients cannot multiply the labels.
    pub(crate) fn count_request(&self, method: &'static str, route: &str, status: u16, took: Duration) {
        let labels = RequestLabels { method, route: route.to_owned(), status };
        self.requests.get_or_create(&labels).inc();
        self.request_seconds.get_or_create(&labels).observe(took.as_secs_f64());
    }

    pub(super) fn count_training(&self, outcome: &'static str, took: Duration) {
        self.training_seconds.get_or_create(&[("outcome", outcome)]).observe(took.as_secs_f64());
    }

    pub(super) fn count_pull(&self, outcome: &'static str) {
        self.pulls.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub(super) fn count_load(&self) {
        self.loads.inc();
    }
}

/// What is read off the service at a scrape.
pub(super) struct Gauges {
    /// None if the database did not answer.
    pub queued: Option<i64>,
    pub running: usize,
    pub computations: usize,
    pub memory_bytes: usize,
    /// The bytes that work holds, and how many wait.
    pub memory_usage: (usize, usize),
    pub registry_entries: usize,
    pub registry_bytes: u64,
}

impl ServerMetrics {
    pub(super) fn render(&self, now: Gauges) -> Result<String> {
        let Self { requests, request_seconds, training_seconds, pulls, loads } = self;

        let mut all = Registry::with_prefix("lagcast");
        all.register("http_requests", "Requests answered", requests.clone());
        all.register("http_request_duration_seconds", "Time to the head of a reply", request_seconds.clone());
        all.register("training_duration_seconds", "Time from claim to end, by outcome", training_seconds.clone());
        all.register("pulls", "Pages asked of Prometheus, by outcome", pulls.clone());
        all.register("registry_loads", "Series and models read from the database", loads.clone());
        let gauges = [
            ("database_up", "Whether the database answered", Some(i64::from(now.queued.is_some()))),
            ("trainings_queued", "Trainings waiting, over all replicas", now.queued),
            ("trainings_running", "Trainings running in this process", Some(now.running as i64)),
            ("computations_running", "Trainings and requests at work on the lanes", Some(now.computations as i64)),
            ("memory_bytes", "The budget of memory", Some(now.memory_bytes as i64)),
            ("memory_held_bytes", "Bytes of the budget that work and replies hold", Some(now.memory_usage.0 as i64)),
            ("memory_waiting", "Requests and trainings that wait for memory", Some(now.memory_usage.1 as i64)),
            ("registry_entries", "Entries in memory", Some(now.registry_entries as i64)),
            ("registry_bytes", "Bytes of series and models in memory", Some(now.registry_bytes as i64)),
        ];
        for (name, help, value) in gauges {
            if let Some(value) = value {
                all.register(name, help, ConstGauge::new(value));
            }
        }
        let mut page = String::new();
        text::encode(&mut page, &all).map_err(Error::internal)?;
        Ok(page)
    }
}
