//! A stored network's predictions and weights.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::ingest::{self, Body};
use crate::options::Options;
use crate::render::open_object;
use crate::service::compute::cost;
use crate::service::failures::to_json;
use crate::service::instance::Service;
use crate::tabular::TablePrediction;

#[derive(Serialize, ToSchema)]
pub(crate) struct Predictions {
    network: String,
    version: i64,
    /// One for each row, in order.
    // Left out while they are written one by one in its place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = true)]
    predictions: Vec<TablePrediction>,
}

impl Service {
    /// [`Predictions`] as JSON.
    pub(crate) async fn predict(&self, name: String, body: Body, mut options: Options) -> Result<Vec<u8>> {
        let (network, version) = self.served_network(&name).await?;
        let read = self.compute_growing(cost::reading(&body), move |limits, progress| {
            let table = ingest::read_table(&body, &mut options, (limits, progress))?;
            options.finish().map(|()| Arc::new(table))
        });
        let (table, mut held) = read.await?;
        held.shrink_to(table.heap_bytes());

        let mut out = open_object(&Predictions { network: name, version, predictions: Vec::new() }, "predictions")?;
        let need = network.prediction_need(table.rows());
        self.limits.check_memory(need.bytes)?;
        let write = self.compute_growing(need, move |limits, progress| {
            out.push(b'[');
            network.predict(&table, limits, progress.whole(), |row, prediction| {
                out.extend((row > 0).then_some(b','));
                serde_json::to_writer(&mut out, &prediction).map_err(Error::internal)?;
                // Warnings can make it many times longer than was thought.
                limits
                    .check_memory(2 * out.len())
                    .or_else(|_| limits.check_memory(2 * out.len().div_ceil(row + 1) * table.rows()))
            })?;
            out.extend(b"]}");
            Ok(out)
        });
        let (reply, held) = write.await?;
        held.until_replied();
        Ok(reply)
    }

    /// As JSON.
    pub(crate) async fn network_weights(&self, name: &str) -> Result<String> {
        let (network, _) = self.served_network(name).await?;
        self.compute_reply(cost::writing(network.heap_bytes()), move |_| to_json(&network.weights())).await
    }
}
