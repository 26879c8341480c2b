//! Creating a series from a query.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::change::check_limits;
use super::source::PullFault;
use super::state::{PullClock, PullState};
use crate::error::{Error, Result};
use crate::ingest::{self, Body};
use crate::options::{OptionGroup, Options, TimeSpan, option_group};
use crate::series::{Calendar, Container, Frequency, Gaps, Series, StampStyle, Zone};
use crate::service::compute::cost;
use crate::service::failures::to_json;
use crate::service::instance::Service;
use crate::service::names::NameOptions;
use crate::service::precondition::Precondition;
use crate::service::series::{NewSeries, Stored};
use crate::store::{Encoded, Ticket};

/// A body that is larger holds data.
const LONGEST_ORDER: usize = 128 << 10;
/// For the history, before the reply says that it is still coming.
const PATIENCE: Duration = Duration::from_secs(45);

option_group! {
    pub(crate) struct PullOptions {
        /// PromQL, with `frequency` and `keep`, in place of data: the server pulls it from its Prometheus at each step
        query: String,
    }
}

option_group! {
    struct PulledSeriesOptions {
        /// The step
        frequency: Frequency,
        /// How much history to fetch and to keep
        keep: TimeSpan,
        /// What a step with no sample means
        gaps: Gaps,
        /// The zone whose hours the series keeps
        timezone: Zone,
    } with {
        name: NameOptions,
    }
}

impl Service {
    /// Stores a series under its `name` option, or under a new name: the data in `body`, or what its `query` gives.
    pub(crate) async fn store_series(
        &self,
        body: Body,
        mut options: Options,
        replace: bool,
        precondition: &Precondition,
        ticket: Option<&Ticket>,
    ) -> Result<Stored> {
        if !self.has_query(&body, &options).await? {
            PullOptions::take(&mut options)?;
            return self.once(ticket, self.upload_series(body, options, replace, precondition, ticket)).await;
        }
        let began = Instant::now();
        let write = async {
            let read = self.compute_growing(cost::reading(&body), move |limits, _| {
                ingest::read_options(&body, &mut options, limits).map(|()| options)
            });
            self.order_pulls(read.await?.0, replace, precondition, ticket).await
        };
        let mut stored = self.once(ticket, write).await?;
        self.pull_waker.notify_one();
        // So that a model can be trained as soon as the reply is there.
        loop {
            let (head, info) = self.series_info(&stored.info.name).await?;
            let is_filling = info.pull.as_ref().is_some_and(|pull| !pull.current && pull.error.is_none());
            (stored.head, stored.info) = (Some(head), info);
            if !is_filling || began.elapsed() > PATIENCE || *self.stopping.borrow() {
                return Ok(stored);
            }
            sleep(Duration::from_millis(50)).await;
        }
    }

    /// A list by that name is a column, and a body that is no JSON object is data.
    async fn has_query(&self, body: &Body, options: &Options) -> Result<bool> {
        if options.clone().raw("query").is_some() {
            return Ok(true);
        }
        if body.bytes.len() > LONGEST_ORDER || memchr::memmem::find(&body.bytes, b"\"query\"").is_none() {
            return Ok(false);
        }
        let bytes = body.bytes.clone();
        let has_query =
            move |_: &_| Ok(serde_json::from_slice::<Value>(&bytes).is_ok_and(|body| body["query"].is_string()));
        self.compute(cost::reading(body), has_query).await
    }

    async fn order_pulls(
        &self,
        mut options: Options,
        replace: bool,
        precondition: &Precondition,
        ticket: Option<&Ticket>,
    ) -> Result<Stored> {
        let query = PullOptions::take(&mut options)?.query.unwrap_or_default();
        let options: PulledSeriesOptions = options.into_group()?;
        let Some(source) = &self.prometheus else {
            let detail = "`query` needs a Prometheus to ask; start the server with --prometheus URL";
            return Err(Error::invalid("no_prometheus", detail));
        };
        let (series, name) = (empty_series(&options)?, options.name.name_or_new("series"));
        let summary = to_json(&series.summary())?;
        // The same order again, as a deployment gives it, must not empty the series.
        if replace
            && let Some((head, info)) = self.series_info_if_any(&name).await?
            && info.query.as_ref() == Some(&query)
        {
            precondition.check(&name, Some(head))?;
            if !info.is_read_like(&summary) {
                let detail = "this query is pulled with other options, and Prometheus may no longer have all its points; delete the series first, or use another name";
                return Err(Error::conflict("would_lose_points", detail));
            }
            return Ok(Stored { info, is_new: false, head: Some(head) });
        }

        let clock = PullClock::of(&series.calendar);
        let latest = clock.latest();
        let (trial, _held) =
            self.fetch_page(source, &query, &clock, &(latest..=latest)).await.map_err(PullFault::into_error)?;
        let (keys, oldest) = (trial.lines.len(), series.first_kept(latest).unwrap_or(latest));
        check_limits(keys, keys.max(1).saturating_mul((latest - oldest + 1) as usize), &self.limits)?;

        let pull = PullState { query, next: oldest, page: PullState::page_for(keys), ..PullState::default() };
        let (snapshot, reply) = (Encoded::whole(&series)?, summary.clone());
        let new = NewSeries { name, reply, summary, snapshot, series: Arc::new(series), pull: Some(to_json(&pull)?) };
        self.put_series(new, None, replace, precondition, ticket).await
    }
}

/// Its steps are whole multiples of their length since 1970, so that those of two series meet.
fn empty_series(options: &PulledSeriesOptions) -> Result<Series> {
    let (Some(frequency), Some(keep)) = (options.frequency, options.keep) else {
        let detail = "`query` needs `frequency`, such as PT5M, and `keep`, such as 30d";
        return Err(Error::invalid("missing_option", detail));
    };
    let step = frequency.micros();
    let fault = match frequency {
        Frequency::Elapsed(_) | Frequency::Days(_) if step % 1_000_000 != 0 => Some("a `frequency` of whole seconds"),
        Frequency::Days(_) if options.timezone.is_some() => Some("a `frequency` under a day to go with `timezone`"),
        Frequency::Elapsed(_) | Frequency::Days(_) => (keep.micros() <= step).then_some("a `keep` of several steps"),
        _ => Some("steps of one length, as Prometheus has; give a `frequency` such as PT5M or P1D"),
    };
    if let Some(fault) = fault {
        return Err(Error::invalid("invalid_option", format!("`query` needs {fault}")));
    }
    let start = jiff::Timestamp::now().as_microsecond().saturating_sub(keep.micros()).div_euclid(step) * step;
    if start < 0 {
        return Err(Error::invalid("invalid_option", "`keep` reaches back before 1970; shorten it"));
    }
    let zone = options.timezone.clone().unwrap_or_else(|| Zone::fixed(0));
    let calendar = Calendar::starting(zone.wall_at(start), frequency, zone, StampStyle::Rfc3339);
    let mut series = Series::new(calendar, Vec::new(), Vec::new(), Vec::new());
    series.reading.timezone = series.calendar.zone.name().map(String::from);
    (series.reading.format, series.reading.keep) = (Container::Prometheus, Some(keep));
    series.reading.gaps = options.gaps.unwrap_or_default();
    Ok(series)
}
