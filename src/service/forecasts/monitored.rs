//! The forecasts behind a model's Prometheus metrics.

use std::sync::Arc;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::stored::identity;
use crate::error::{Error, Kind, Result};
use crate::forecast::{Forecast, Request};
use crate::progress::Progress;
use crate::series::Future;
use crate::service::compute::memory::Held;
use crate::service::instance::Service;
use crate::service::models::serving::Served;

/// The share of a core that forecasting a model at each of its steps may take.
const CORE_SHARE: f64 = 0.02;
const MOST_SLICES: usize = 256;
/// Past its turn, for a series that is late.
const SPARE_STEPS: usize = 8;
/// Well within the ten seconds that Prometheus gives a scrape.
const PATIENCE: Duration = Duration::from_secs(3);

/// Forecasts that were each made at some recent step.
pub(crate) struct StandingForecasts {
    pub slices: Vec<(Arc<Forecast>, Held)>,
    /// False if there was no time for some.
    pub is_complete: bool,
}

impl Service {
    /// Each of the `last` points, as the model forecasts it from those before it or before its incident.
    pub(crate) async fn hindcast(
        &self,
        served: &Served,
        request: Request,
        last: usize,
    ) -> Result<(Arc<Forecast>, Held)> {
        let identity = identity(served, ("hindcast", last, &request));
        let (watch, Served { model, series, .. }) = (self.watch(served).await?, served.clone());
        let need = model.hindcast_around_need(&series, &watch, &request, last)?;
        let compute = move |progress: &Progress| {
            model.hindcast_around(&series, &watch, &request, last, progress.whole()).map(Into::into)
        };
        self.shared(Some(identity), need, compute).await
    }

    /// For a model that is too costly to forecast at every step: its keys take turns, in slices, and a slice's forecast
    /// stands until its next turn. None for any other model. `request` is for all keys, and `tracks` are those wanted.
    pub(crate) async fn standing_forecasts(
        &self,
        served: &Served,
        request: &Request,
        tracks: &[usize],
    ) -> Result<Option<StandingForecasts>> {
        let (began, series, keys) = (Instant::now(), &served.series, served.series.tracks.len());
        let seconds = served.model.workload(series).forecast(keys, request.horizon, 1).seconds;
        let steps = seconds / (CORE_SHARE * series.calendar.step_seconds().unwrap_or(f64::INFINITY));
        let count = (steps.ceil() as usize).min(keys / 16).min(MOST_SLICES).next_power_of_two();
        if count == 1 {
            return Ok(None);
        }
        let slice_of = |track: usize| xxh3_64(series.tracks[track].key.as_bytes()) as usize % count;
        let (mut members, mut is_wanted) = (vec![Vec::new(); count], vec![false; count]);
        (0..keys).for_each(|track| members[slice_of(track)].push(track));
        tracks.iter().for_each(|&track| is_wanted[slice_of(track)] = true);

        let (end, rows) = (series.end(), count + SPARE_STEPS);
        let mut standing = StandingForecasts { slices: Vec::new(), is_complete: true };
        for (slice, members) in members.into_iter().enumerate().filter(|&(slice, _)| is_wanted[slice]) {
            let turn = (end + slice as i64).div_euclid(count as i64);
            let identity = |turn: i64| {
                let identity = (served.id, served.version, series.calendar.epoch_ms(0), count, slice, turn);
                serde_json::to_vec(&(identity, request.threshold))
                    .map(|bytes| xxh3_128(&bytes))
                    .map_err(Error::internal)
            };
            let mut found = self.answers.find::<Forecast>(identity(turn)?);
            if found.is_none() && began.elapsed() > PATIENCE {
                found = self.answers.find(identity(turn - 1)?);
                standing.is_complete &= found.is_some();
            } else if found.is_none() {
                let keys = members.into_iter().map(|track| series.tracks[track].key.clone()).collect();
                let request = Request { keys, horizon: request.horizon.max(rows), ..request.clone() };
                found = self.slice_forecast(served, identity(turn)?, request, rows).await?;
                self.answers.computed.remove(&identity(turn - 2)?);
            }
            if let Some(forecast) = found {
                let held = self.hold(forecast.rows.paths.iter().map(|path| path.heap_bytes()).sum()).await?;
                standing.slices.push((forecast, held));
            }
        }
        Ok(Some(standing))
    }

    /// Cut to `rows`, once its crossings are known. None if none of its keys can be forecast.
    async fn slice_forecast(
        &self,
        served: &Served,
        identity: u128,
        request: Request,
        rows: usize,
    ) -> Result<Option<Arc<Forecast>>> {
        let request = self.without_incidents(served, request).await?;
        let (Served { model, series, .. }, limits) = (served.clone(), self.limits);
        let need = model.forecast_need(&series, &request, &limits)?;
        let compute = move |progress: &Progress| {
            let mut forecast = model.forecast(&series, &request, &Future::default(), &limits, progress.whole())?;
            for path in &mut forecast.rows.paths {
                path.values = path.values.iter().copied().take(rows).collect();
                path.bands = path.bands.iter().copied().take(rows * request.levels.len()).collect();
            }
            Ok(Forecast { totals: Vec::new(), ..forecast })
        };
        match self.shared(Some(identity), need, compute).await {
            Err(error) if error.kind == Kind::Invalid => Ok(None),
            outcome => outcome.map(|(forecast, _)| Some(forecast)),
        }
    }
}
