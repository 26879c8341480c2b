//! Ordering trainings. Options are checked against the data before anything is queued.

use std::sync::Arc;

use crate::error::{Error, Kind, Result};
use crate::forecast::ModelOptions;
use crate::forecast::evaluate::scorecard::reach;
use crate::forecast::incidents::left_out::open_afresh;
use crate::forecast::incidents::options::AlertOptions;
use crate::ingest::{self, Body};
use crate::limits::{Limits, Need};
use crate::options::{OptionGroup, Options, OrNone, TimeSpan, option_group};
use crate::progress::Progress;
use crate::series::Series;
use crate::service::compute::cost;
use crate::service::compute::lanes::lane_of;
use crate::service::compute::memory::Held;
use crate::service::failures::{not_found, to_json};
use crate::service::instance::Service;
use crate::service::names::{NameOptions, ResourceName, metric_name};
use crate::service::receipts::commit;
use crate::service::registry::Fitted;
use crate::store::{Encoded, Family, Head, NewVersion, Ticket, TrainingOrder, Transaction, Unreadable};
use crate::{forecast, tabular};

option_group! {
    pub(crate) struct SourceOptions {
        /// The series to train on; required
        series: ResourceName,
    }
}

option_group! {
    pub(crate) struct TrainingOptions {
        /// Train again this often when new points have come: `PT15M`, `6h`, `daily`, or `none`
        retrain: OrNone<TimeSpan>,
    } with {
        model: ModelOptions,
        alert: AlertOptions,
    }
}

option_group! {
    pub(crate) struct ResetOptions {
        /// Start from the defaults, and not from the last training's options
        reset: bool,
    }
}

/// What a training learns from.
pub(in crate::service) enum TrainingData {
    Series { name: String, head: Head, series: Arc<Series> },
    Table(tabular::DataTable, Option<Held>),
}

/// A training whose options are known to suit its data.
pub(in crate::service) struct Planned {
    pub order: TrainingOrder,
    /// With its data, which may leave the registry meanwhile, and the stored form of what it makes.
    pub need: Need,
    plan: CheckedPlan,
}

enum CheckedPlan {
    Model(Box<(forecast::Plan, AlertOptions)>, Arc<Series>),
    Network(Box<tabular::TablePlan>, tabular::DataTable),
}

impl Planned {
    fn new(data: TrainingData, options: Options, limits: &Limits, threads: usize) -> Result<Self> {
        let given = to_json(&options)?;
        let (need, data_bytes, retrain_ms, plan) = match data {
            TrainingData::Series { name, series, .. } => {
                let TrainingOptions { retrain, model, alert } = options.into_group()?;
                alert.check_against(&series)?;
                let retrain_ms = retrain.and_then(|every| Some(every.0?.micros() / 1000));
                let mut plan = forecast::Plan::new(&model, &series, limits)?;
                plan.hint_name(&name);
                (
                    plan.fit_need().then(plan.whole_forecast_need()),
                    series.heap_bytes(),
                    retrain_ms,
                    CheckedPlan::Model(Box::new((plan, alert)), series),
                )
            }
            TrainingData::Table(table, _held) => {
                let plan = tabular::TablePlan::new(&options.into_group()?, &table, limits)?;
                (plan.need(), table.heap_bytes(), None, CheckedPlan::Network(Box::new(plan), table))
            }
        };
        let need = Need { bytes: need.bytes.saturating_mul(2).saturating_add(data_bytes), ..need };
        limits.check_memory(need.peak_bytes(threads))?;
        Ok(Self { order: TrainingOrder { options: given, lane: lane_of(need.seconds), retrain_ms }, need, plan })
    }

    /// The model, and what the store keeps of it.
    pub(crate) fn fit(self, progress: &Progress) -> Result<(Fitted, NewVersion)> {
        let (summary, encoded, method, forecast, fitted) = match self.plan {
            CheckedPlan::Model(plan, series) => {
                let (plan, alert) = *plan;
                let open = open_afresh((&plan.settings, &alert), &series, progress.whole())?;
                let (model, summary) = plan.fit_before(&series, &open, progress)?;
                let served = model.served_forecast(&series, open, &plan.limits, progress.whole())?;
                let rows = served.map(|served| Encoded::whole(&served)).transpose()?;
                let forecast = rows.map(|rows| (rows, reach(&series)));
                (to_json(&summary)?, Encoded::whole(&model)?, model.method, forecast, Fitted::Model(Arc::new(model)))
            }
            CheckedPlan::Network(plan, table) => {
                let (network, summary) = plan.fit(&table, progress)?;
                (to_json(&summary)?, Encoded::whole(&network)?, None, None, Fitted::Network(Arc::new(network)))
            }
        };
        let TrainingOrder { options, lane, .. } = self.order;
        Ok((fitted, NewVersion { options, summary, fitted: encoded, forecast, method, lane }))
    }
}

impl Service {
    /// Queues the first training of a model of the `series` option, and gives the model's name.
    pub(crate) async fn create_model(&self, mut options: Options, ticket: Option<&Ticket>) -> Result<String> {
        let write = async {
            let name = NameOptions::take(&mut options)?.name_or_new("model");
            let series = SourceOptions::take(&mut options)?.series.map(String::from).ok_or_else(|| {
                Error::invalid("missing_option", "`series` is required: the name of a series sent to POST /v1/series")
            })?;
            let data = self.series_data(series).await?;
            let head = if let TrainingData::Series { head, .. } = data { Some(head) } else { None };
            let order = self.plan(data, options).await?.order;
            let (transaction, _) = self.insert(Family::Model, &name, head, &order).await?;
            self.announce(transaction, &order, ticket, name).await
        };
        self.once(ticket, write).await
    }

    /// Stores a table, queues the first training of a network on it, and gives the network's name.
    pub(crate) async fn create_network(
        &self,
        body: Body,
        mut options: Options,
        ticket: Option<&Ticket>,
    ) -> Result<String> {
        let write = async {
            let read = self.compute_growing(cost::reading(&body), move |limits, progress| {
                let table = ingest::read_table(&body, &mut options, (limits, progress))?;
                let name = NameOptions::take(&mut options)?.name_or_new("network");
                Ok((name, Encoded::whole(&table)?, table, options))
            });
            let ((name, encoded, table, options), mut held) = read.await?;
            held.shrink_to(encoded.size() + table.heap_bytes());
            let order = self.plan(TrainingData::Table(table, None), options).await?.order;
            let (mut transaction, id) = self.insert(Family::Network, &name, None, &order).await?;
            transaction.attach_table(id, &encoded).await?;
            self.announce(transaction, &order, ticket, name).await
        };
        self.once(ticket, write).await
    }

    /// Queues another training, with `changes` over the last one's options, in place of any that has not ended.
    pub(crate) async fn train(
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
            if !transaction.order_again(row.id, &order).await? {
                return Err(not_found(family.word(), name));
            }
            let name = self.announce(transaction, &order, ticket, row.name).await?;
            self.trainings.abandon_run(row.id, row.training.token);
            Ok(name)
        };
        self.once(ticket, write).await
    }

    pub(crate) async fn delete_model(&self, family: Family, name: &str) -> Result<()> {
        let mut transaction = self.store.begin().await?;
        let id = transaction.delete_model(family, name).await?.ok_or_else(|| not_found(family.word(), name))?;
        transaction.commit().await?;
        self.registry.forget_model(family, name);
        self.trainings.abandon(id);
        Ok(())
    }

    /// A model's series or, if it has none, its table.
    pub(in crate::service) async fn data(&self, id: i64, series: Option<String>) -> Result<TrainingData> {
        if let Some(name) = series {
            return self.series_data(name).await;
        }
        let (mut blobs, need, held) = self.fetch_blobs(id, 0..=0).await?;
        let read = move |_: &_| Ok(blobs.pop().ok_or(Unreadable::Damaged).and_then(|blob| blob.encoded.read()));
        let (table, held) = self.compute_holding(need, held, read).await?;
        table
            .map(|table| TrainingData::Table(table, Some(held)))
            .map_err(|cause| cause.explain("this network's table", "delete the network and send it again"))
    }

    async fn series_data(&self, name: String) -> Result<TrainingData> {
        let loaded = self.latest_series(&name).await?;
        Ok(TrainingData::Series { name, head: loaded.head, series: loaded.series })
    }

    pub(in crate::service) async fn plan(&self, data: TrainingData, options: Options) -> Result<Planned> {
        let bytes = match &data {
            TrainingData::Series { series, .. } => series.heap_bytes(),
            // Its rows are shuffled and its categories counted.
            TrainingData::Table(table, _) => 10 * table.heap_bytes(),
        };
        let (limits, threads) = (self.limits, self.lanes.threads);
        self.compute(cost::pass_over(bytes), move |_| Planned::new(data, options, &limits, threads)).await
    }

    async fn insert(
        &self,
        family: Family,
        name: &str,
        series: Option<Head>,
        order: &TrainingOrder,
    ) -> Result<(Transaction, i64)> {
        let unique_name = if family == Family::Model { metric_name(name) } else { name.to_owned() };
        let mut transaction = self.begin_with_room().await?;
        if let Some(id) = transaction.create_model(family, (name, &unique_name), series).await? {
            transaction.order_first(id, order).await?;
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
        if transaction.waiting_orders().await? >= most {
            let detail = format!("the queue is at its limit of {most} trainings (--max-queued); try again later");
            return Err(Error::new(Kind::Busy, "queue_full", detail));
        }
        Ok(transaction)
    }

    /// Commits an order and wakes its lane.
    async fn announce(
        &self,
        transaction: Transaction,
        order: &TrainingOrder,
        ticket: Option<&Ticket>,
        name: String,
    ) -> Result<String> {
        let name = commit(transaction, ticket, name).await?;
        self.trainings.wake(order.lane);
        Ok(name)
    }
}

pub(in crate::service) fn read_options(stored: &str) -> Result<Options> {
    let detail = "the stored options are damaged; train again with `reset=true`";
    serde_json::from_str(stored).map_err(|_| Error::conflict("unreadable", detail))
}
