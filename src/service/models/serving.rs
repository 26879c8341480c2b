//! From a name to the version that serves, with as little asked of the database as it allows.

use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::error::{Error, Result};
use crate::series::Series;
use crate::service::failures::not_found;
use crate::service::instance::Service;
use crate::service::names::is_name;
use crate::service::registry::Fitted;
use crate::store::{Family, ModelHead};
use crate::{forecast, tabular};

/// A model with the latest points of its series. Hold it briefly: an append must copy a series that is held.
#[derive(Clone)]
pub(crate) struct Served {
    pub name: Arc<str>,
    pub id: i64,
    /// Of the series.
    pub revision: i64,
    pub version: i64,
    pub model: Arc<forecast::Model>,
    pub series: Arc<Series>,
    /// Changes with the model, its version, the series' points and the release, and is the same on every replica.
    pub identity: u64,
}

pub(crate) struct ReadyModel {
    pub name: String,
    pub metric_name: String,
    pub stamped: bool,
}

impl Service {
    pub(crate) async fn served(&self, name: &str) -> Result<Served> {
        let head = self.model_head(Family::Model, name).await?;
        let (fitted, version) = self.fitted(Family::Model, name, &head).await?;
        let (Fitted::Model(model), Some((series_name, series_head))) = (fitted, &head.series) else {
            return Err(Error::internal("a model has no series"));
        };
        let loaded = match self.registry.series(series_name).filter(|loaded| loaded.head == *series_head) {
            Some(loaded) => loaded,
            None => Box::pin(self.latest_series(series_name)).await?,
        };
        if loaded.head.id != series_head.id {
            return Err(not_found("model", name));
        }
        let state = [head.id, version, loaded.head.revision, forecast::METHOD_VERSION.into()].map(i64::to_le_bytes);
        let identity = xxh3_64_with_seed(state.as_flattened(), xxh3_64(env!("CARGO_PKG_VERSION").as_bytes()));
        Ok(Served {
            name: name.into(),
            id: head.id,
            revision: loaded.head.revision,
            version,
            model,
            series: loaded.series,
            identity,
        })
    }

    /// A network on a table, and its version.
    pub(crate) async fn served_network(&self, name: &str) -> Result<(Arc<tabular::TableModel>, i64)> {
        let head = self.model_head(Family::Network, name).await?;
        match self.fitted(Family::Network, name, &head).await? {
            (Fitted::Network(network), version) => Ok((network, version)),
            (Fitted::Model(_), _) => Err(Error::internal("a network is a model")),
        }
    }

    /// Every model that has a version, by metric name; or only the one with this metric name.
    pub(crate) async fn ready_models(&self, metric_name: Option<&str>) -> Result<Vec<ReadyModel>> {
        if metric_name.is_some_and(|name| !is_name(name)) {
            return Ok(Vec::new());
        }
        let rows = self.store.served_models(metric_name).await?;
        Ok(rows
            .into_iter()
            .map(|(name, metric_name, stamped)| ReadyModel { name, metric_name, stamped: stamped == 1 })
            .collect())
    }

    async fn model_head(&self, family: Family, name: &str) -> Result<Arc<ModelHead>> {
        if let Some((head, tick)) = self.registry.head(family, name)
            && self.store.is_unchanged(name, tick)
            && head.series.as_ref().is_none_or(|(series, _)| self.store.is_unchanged(series, tick))
        {
            return Ok(head);
        }
        let tick = self.store.tick();
        // The slow paths are boxed, so that the future of a warm request stays small.
        let Some(head) = Box::pin(self.store.model_head(family, name)).await?.map(Arc::new) else {
            self.registry.forget_model(family, name);
            return Err(not_found(family.word(), name));
        };
        if !self.store.is_shared() {
            self.registry.keep_head(family, name, head.clone(), tick);
        }
        Ok(head)
    }

    async fn fitted(&self, family: Family, name: &str, head: &ModelHead) -> Result<(Fitted, i64)> {
        let Some(version) = head.version else {
            let what = family.word();
            let detail =
                format!("{what} `{name}` has not finished a training; GET /v1/{what}s/{name} gives its status");
            return Err(Error::conflict("not_trained", detail));
        };
        match self.registry.fitted(family, name, (head.id, version)) {
            Some(found) => Ok(found),
            None => Box::pin(self.load_fitted(family, name, (head.id, version))).await,
        }
    }

    async fn load_fitted(&self, family: Family, name: &str, (id, version): (i64, i64)) -> Result<(Fitted, i64)> {
        let _turn = self.registry.turn(name).await;
        if let Some(found) = self.registry.fitted(family, name, (id, version)) {
            return Ok(found);
        }
        // A later version may have replaced this one since the head was read.
        let (mut blobs, need, held) = self.fetch_blobs(id, version..=i64::MAX).await?;
        let Some(blob) = blobs.pop() else {
            return Err(not_found(family.word(), name));
        };
        self.metrics.count_load();
        let version = blob.revision;
        let decode = self.compute_holding(need, held, move |_| {
            Ok(match family {
                Family::Model => blob.encoded.read().map(Fitted::Model),
                Family::Network => blob.encoded.read().map(Fitted::Network),
            })
        });
        let fitted = decode.await?.0.map_err(|cause| {
            let what = family.word();
            cause.explain(&format!("{what} `{name}`"), &format!("POST /v1/{what}s/{name}/train"))
        })?;
        self.registry.keep_fitted(name, (id, version), fitted.clone());
        Ok((fitted, version))
    }
}
