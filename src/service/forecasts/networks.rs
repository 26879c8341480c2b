//! A stored network's predictions and weights.

use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;
use crate::ingest::{self, Body};
use crate::options::Options;
use crate::service::compute::cost;
use crate::service::failures::to_json;
use crate::service::instance::Service;
use crate::tabular::TablePrediction;

#[derive(Serialize, ToSchema)]
pub(crate) struct Predictions {
    network: String,
    version: i64,
    /// One for each row, in order.
    predictions: Vec<TablePrediction>,
}

impl Service {
    /// [`Predictions`] as JSON.
    pub(crate) async fn predict(&self, name: String, body: Body, mut options: Options) -> Result<String> {
        let (network, version) = self.served_network(&name).await?;
        let (limits, reading) = (self.limits, cost::reading(&body));
        let read = move |_: &_| {
            let table = ingest::read_table(&body, &mut options, &limits)?;
            options.finish().map(|()| table)
        };
        let table = self.compute(reading, read).await?;

        let cost = reading + cost::predicting(&network, table.rows());
        let answer = move |_: &_| {
            to_json(&Predictions { network: name, version, predictions: network.predict(&table, &limits)? })
        };
        self.compute(cost, answer).await
    }

    /// As JSON.
    pub(crate) async fn network_weights(&self, name: &str) -> Result<String> {
        let (network, _) = self.served_network(name).await?;
        self.compute(cost::writing(network.heap_bytes()), move |_| to_json(&network.weights())).await
    }
}
