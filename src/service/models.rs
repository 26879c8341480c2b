//! Ordering trainings. Options are checked against the data before anything is queued.

use std::sync::Arc;
use std::time::Duration;

use super::compute::{cost, lane_of};
use super::failures::{not_found, to_json};
use super::instance::Service;
use super::jobs::ModelState;
use super::names::{NameOptions, ResourceName, metric_name};
use super::receipts::commit;
use super::registry::Fitted;
use crate::error::{Error, Kind, Result};
use crate::ingest::{self, Body};
use crate::limits::Limits;
use crate::options::{OptionGroup, Options, OrNone, TimeSpan, option_group};
use crate::progress::Progress;
use crate::series::Series;
use crate::store::{Encoded, Family, Head, Order, Ticket, Transaction};
use crate::{forecast, tabular};

option_group! {
    pub(crate) struct SourceOptions {
        /// The series to train on; required
        series: ResourceName,
    }
}

option_group! {
    pub(crate) struct ScheduleOptions {
        /// Train again this often when new points have come: `PT15M`, `6h`, `daily`, or `none`
        retrain: OrNone<TimeSpan>,
    }
}

option_group! {
    pub(crate) struct ResetOptions {
        /// Start from the defaults, and not from the last training's options
        reset: bool,
    }
}

/// What a training learns from.
pub(super) enum Data {
    Series { name: String, head: Head, series: Arc<Series> },
    Table(tabular::Table),
}

/// A training whose options are known to suit its data.
pub(super) struct Planned {
    pub order: Order,
    plan: Plan,
}

enum Plan {
    Model(Box<forecast::Plan>, Arc<Series>),
    Network(Box<tabular::Plan>, tabular::Table),
}

impl Planned {
    fn new(data: Data, mut options: Options, limits: &Limits) -> Result<Self> {
        let given = to_json(&options)?;
        let (cost, retrain_ms, plan) = match data {
            Data::Series { name, series, .. } => {
                let retrain_ms =
                    ScheduleOptions::take(&mut options)?.retrain.and_then(|every| Some(every.0?.micros() / 1000));
                let mut plan = forecast::Plan::new(&mut options, &series, limits)?;
                plan.hint_name(&name);
                (plan.fit_cost(), retrain_ms, Plan::Model(Box::new(plan), series))
            }
            Data::Table(table) => {
                let plan = tabular::Plan::new(&mut options, &table, limits)?;
                (plan.cost(), None, Plan::Network(Box::new(plan), table))
            }
        };
        options.finish()?;
        Ok(Self { order: Order { options: given, lane: lane_of(cost), retrain_ms }, plan })
    }

    /// The model, with its summary and its bytes for the store.
    pub fn fit(self, progress: &Progress) -> Result<(Fitted, String, Encoded)> {
        match self.plan {
            Plan::Model(plan, series) => {
                let model = Arc::new(plan.fit(&series, progress)?);
                Ok((Fitted::Model(model.clone()), to_json(&model.summary())?, Encoded::whole(&model)?))
            }
            Plan::Network(plan, table) => {
                let network = Arc::new(plan.fit(&table, progress)?);
                Ok((Fitted::Network(network.clone()), to_json(&network.summary())?, Encoded::whole(&network)?))
            }
        }
    }
}

impl Service {
    /// Queues the first training of a model of the `series` option, and gives the model's name.
    pub async fn create_model(&self, mut options: Options, ticket: Option<&Ticket>) -> Result<String> {
        let write = async {
            let name = NameOptions::take(&mut options)?.name_or_new("model");
            let series = SourceOptions::take(&mut options)?.series.map(String::from).ok_or_else(|| {
                Error::invalid("missing_option", "`series` is required: the name of a series sent to POST /v1/series")
            })?;
            let data = self.series_data(series).await?;
            let head = if let Data::Series { head, .. } = data { Some(head) } else { None };
            let order = self.plan(data, options).await?.order;
            let (transaction, _) = self.insert(Family::Model, &name, head, &order).await?;
            self.announce(transaction, &order, ticket, name).await
        };
        self.once(ticket, write).await
    }

    /// Stores a table, queues the first training of a network on it, and gives the network's name.
    pub async fn create_network(&self, body: Body, mut options: Options, ticket: Option<&Ticket>) -> Result<String> {
        let limits = self.limits;
        let write = async {
            let read = self.compute(cost::reading(&body), move |_| {
                let table = ingest::read_table(&body, &mut options, &limits)?;
                let name = NameOptions::take(&mut options)?.name_or_new("network");
                Ok((name, Encoded::whole(&table)?, Planned::new(Data::Table(table), options, &limits)?.order))
            });
            let (name, table, order) = read.await?;
            let (mut transaction, id) = self.insert(Family::Network, &name, None, &order).await?;
            transaction.attach_table(id, &table).await?;
            self.announce(transaction, &order, ticket, name).await
        };
        self.once(ticket, write).await
    }

    /// Queues another training, with `changes` over the last one's options, in place of any that has not ended.
    pub async fn train(
        &self,
        family: Family,
        name: &str,
        mut changes: Options,
        ticket: Option<&Ticket>,
    ) -> Result<String> {
        let write = async {
            let row = self.store.model(family, name).await?.ok_or_else(|| not_found(family.word(), name))?;
            if ResetOptions::take(&mut changes)?.reset != Some(true) {
                let newer = changes.clone();
                changes.overlay(read_options(&row.options)?);
                changes.overlay(newer);
            }
            let order = self.plan(self.data(row.id, row.series).await?, changes).await?.order;

            let mut transaction = self.begin_with_room().await?;
            let void = transaction.enqueue(row.id, &order).await?.ok_or_else(|| not_found(family.word(), name))?;
            let name = self.announce(transaction, &order, ticket, row.name).await?;
            self.trainings.abandon_up_to(row.id, void);
            Ok(name)
        };
        self.once(ticket, write).await
    }

    /// The version that serves, if there is one, goes on serving.
    pub async fn cancel(&self, family: Family, name: &str) -> Result<ModelState> {
        let id = self.model_state(family, name, Duration::ZERO).await?.id;
        if let Some(void) = self.store.cancel(id).await? {
            self.trainings.abandon_up_to(id, void);
        }
        self.model_state(family, name, Duration::ZERO).await
    }

    pub async fn delete_model(&self, family: Family, name: &str) -> Result<()> {
        let mut transaction = self.store.begin().await?;
        let id = transaction.delete_model(family, name).await?.ok_or_else(|| not_found(family.word(), name))?;
        transaction.commit().await?;
        self.registry.forget_model(family, name);
        self.trainings.abandon(id);
        Ok(())
    }

    /// A model's series or, if it has none, its table.
    pub(super) async fn data(&self, id: i64, series: Option<String>) -> Result<Data> {
        if let Some(name) = series {
            return self.series_data(name).await;
        }
        let blob = self.store.blobs(id, 0..=0).await?.pop();
        let cost = cost::pass_over(blob.as_ref().map_or(0, |blob| blob.encoded.size()));
        let table = self.compute(cost, move |_| Ok(blob.and_then(|blob| blob.encoded.decode()))).await?;
        let detail = "the stored copy of this network's table is damaged; delete the network and send it again";
        table.map(Data::Table).ok_or_else(|| Error::conflict("unreadable", detail))
    }

    async fn series_data(&self, name: String) -> Result<Data> {
        let loaded = self.latest_series(&name).await?;
        Ok(Data::Series { name, head: loaded.head, series: loaded.series })
    }

    pub(super) async fn plan(&self, data: Data, options: Options) -> Result<Planned> {
        let bytes = match &data {
            Data::Series { series, .. } => series.heap_bytes(),
            Data::Table(table) => table.rows() * table.columns.len() * size_of::<String>(),
        };
        let limits = self.limits;
        self.compute(cost::pass_over(bytes), move |_| Planned::new(data, options, &limits)).await
    }

    async fn insert(
        &self,
        family: Family,
        name: &str,
        series: Option<Head>,
        order: &Order,
    ) -> Result<(Transaction, i64)> {
        let unique_name = if family == Family::Model { metric_name(name) } else { name.to_owned() };
        let mut transaction = self.begin_with_room().await?;
        if let Some(id) = transaction.create_model(family, (name, &unique_name), series, order).await? {
            return Ok((transaction, id));
        }
        let what = family.word();
        let detail = match transaction.holder_of(family, &unique_name).await?.filter(|holder| holder != name) {
            Some(holder) => format!("`{name}` and the model `{holder}` would both be `{unique_name}` in Prometheus"),
            None => format!("a {what} named `{name}` exists, which POST /v1/{what}s/{name}/train trains again"),
        };
        Err(Error::conflict("name_in_use", format!("{detail}; choose another name")))
    }

    async fn begin_with_room(&self) -> Result<Transaction> {
        let mut transaction = self.store.begin().await?;
        let most = self.limits.max_queued;
        if transaction.queue_length().await? >= most {
            let detail = format!("the queue is at its limit of {most} trainings (--max-queued); try again later");
            return Err(Error::new(Kind::Busy, "queue_full", detail));
        }
        Ok(transaction)
    }

    /// Commits an order and wakes its lane.
    async fn announce(
        &self,
        transaction: Transaction,
        order: &Order,
        ticket: Option<&Ticket>,
        name: String,
    ) -> Result<String> {
        let name = commit(transaction, ticket, name).await?;
        self.trainings.wake(order.lane);
        Ok(name)
    }
}

pub(super) fn read_options(stored: &str) -> Result<Options> {
    let detail = "the stored options are damaged; train again with `reset=true`";
    serde_json::from_str(stored).map_err(|_| Error::conflict("unreadable", detail))
}
