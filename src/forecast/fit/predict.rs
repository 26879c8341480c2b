//! What a training leaves for every key of a series, and the forecasts that follow from it.

use std::sync::Arc;

use rayon::prelude::*;

use super::forecaster::{Forecaster, Staged};
use super::peers::Peers;
use super::prediction::KeyPrediction;
use super::query::ForecastQuery;
use super::stock_out;
use crate::forecast::automatic::blend::Contribution;
use crate::forecast::automatic::shared_net::{SharedMember, SharedNet};
use crate::forecast::drivers::effects::Drivers;
use crate::forecast::drivers::learn::school::latest_terms;
use crate::forecast::output::method;
use crate::network::extent;
use crate::series::Track;

#[derive(Debug, Clone)]
pub(crate) struct Fit {
    /// Sorted by key.
    pub keys: Vec<KeyFit>,
    pub shared: Option<SharedNet>,
    /// None if there are neither covariates nor dates to learn from.
    pub drivers: Option<Drivers>,
}

#[derive(Debug, Clone)]
pub(crate) struct KeyFit {
    pub key: Arc<str>,
    pub has_negative: bool,
    pub forecaster: Forecaster,
    /// Why its training failed, if it did.
    pub failure: Option<String>,
}

impl Fit {
    pub(crate) fn find(&self, key: &str) -> Option<&KeyFit> {
        self.keys.binary_search_by(|fit| (*fit.key).cmp(key)).ok().map(|index| &self.keys[index])
    }

    /// Why a key cannot be forecast from its own history.
    pub(crate) fn failure<'a>(&'a self, track: &'a Track) -> Option<&'a String> {
        track.error.as_ref().or_else(|| self.find(&track.key)?.failure.as_ref())
    }

    /// None for a key that is broken, has no value yet or has ended.
    pub(crate) fn stage<'a>(&'a self, query: ForecastQuery<'a>, index: usize) -> Option<Staged<'a>> {
        let track = &query.source.series.tracks[index];
        if self.failure(track).is_some() || query.check().is_err() {
            return None;
        }
        let forecaster = self.find(&track.key).map_or(&Forecaster::Untrained, |fit| &fit.forecaster);
        forecaster.stage(query.for_key(index), index, self.drivers.as_ref())
    }

    /// Forecasts `tracks` in parallel. `finish` takes each at once, so that few are ever held.
    pub(crate) fn predict<T: Send>(
        &self,
        query: ForecastQuery,
        tracks: &[usize],
        finish: impl Fn(usize, Option<KeyPrediction>) -> T + Sync,
    ) -> Vec<T> {
        let drivers = self.drivers.as_ref().filter(|_| tracks.len() > 1);
        let terms =
            drivers.and_then(|drivers| latest_terms(drivers, query.source, &query.settings.hints, query.horizon));
        let (query, series) = (ForecastQuery { terms: terms.as_ref(), ..query }, query.source.series);
        let peers = tracks.iter().any(|&index| query.is_unlaunched(index)).then(|| {
            let can_lend =
                |&index: &usize| self.failure(&series.tracks[index]).is_none() && !query.source.has_ended(index);
            Peers::new(query, (0..series.tracks.len()).filter(can_lend))
        });
        let finish = |index: usize, staged: Option<&Staged>, shared: Option<&Vec<f32>>| {
            let prediction = match peers.as_ref().filter(|_| query.is_unlaunched(index)) {
                Some(peers) => peers
                    .lend(query, index, |query, peer| self.prediction(query, peer, &self.stage(query, peer)?, None)),
                None => staged.and_then(|staged| self.prediction(query, index, staged, shared)),
            };
            finish(index, prediction)
        };
        if self.shared.is_some() {
            // Within a few steps every cell depends on every other.
            let all: Vec<usize> = (0..series.tracks.len()).collect();
            let staged: Vec<_> = all.par_iter().map(|&index| self.stage(query, index)).collect();
            let shared = self.shared_forecasts(query, &all, &staged);
            return tracks
                .par_iter()
                .map(|&index| finish(index, staged[index].as_ref(), shared[index].as_ref()))
                .collect();
        }
        tracks.par_iter().map(|&index| finish(index, self.stage(query, index).as_ref(), None)).collect()
    }

    /// None if the task is canceled.
    fn prediction(
        &self,
        query: ForecastQuery,
        index: usize,
        staged: &Staged,
        shared: Option<&Vec<f32>>,
    ) -> Option<KeyPrediction> {
        query.check().ok()?;
        let series = query.source.series;
        let contribution = self.shared.as_ref().zip(shared).map(|(shared, forecasts)| Contribution {
            forecasts,
            weight: shared.weight,
            band_factor: shared.band_factor,
        });
        let (low, high) = extent(&staged.history.values);
        let has_negative = low < 0.0 || self.find(&series.tracks[index].key).is_some_and(|fit| fit.has_negative);
        let is_whole = staged.history.values.iter().all(|&value| value.is_nan() || value == (value as i64) as f64);
        let looks_sold_out = !has_negative && stock_out::looks_sold_out(staged.open_values().rev());
        let mut warnings = staged.warnings(self.drivers.as_ref(), &series.covariates);
        warnings.extend((looks_sold_out && is_whole).then(|| (usize::MAX, stock_out::warning())));
        let levels = staged.levels(contribution);
        let prediction = KeyPrediction {
            method: if contribution.is_some() { method::AUTOMATIC } else { staged.method },
            estimates: staged.with_effects(&levels),
            doubts: staged.doubts(&levels),
            residuals: staged.residuals(),
            span: high - low,
            range: query.settings.bounds.range(has_negative, high),
            is_whole,
            adds_up: staged.prepared().is_some_and(|series| series.is_intermittent() || is_whole && !has_negative),
            looks_sold_out,
            warnings,
            explanation: query.explain.then(|| staged.explanation(levels)).flatten(),
        };
        query.check().ok().map(|()| prediction)
    }

    fn shared_forecasts(
        &self,
        query: ForecastQuery,
        tracks: &[usize],
        staged: &[Option<Staged>],
    ) -> Vec<Option<Vec<f32>>> {
        let mut forecasts = vec![None; tracks.len()];
        let Some((shared, grid)) = self.shared.as_ref().zip(query.settings.grid).filter(|_| query.check().is_ok())
        else {
            return forecasts;
        };
        let (places, members) = members(query, tracks, staged);
        let steps = staged.iter().flatten().map(|staged| staged.history.steps()).max().unwrap_or(0);
        let made = SharedNet::forecast(&shared.network, &members, grid, steps, query.task).unwrap_or_default();
        for ((place, member), forecast) in places.into_iter().zip(&members).zip(made) {
            // Trained on other keys' later steps, it would flatter the backtest of a key that ends early.
            let sees_ahead = query.source.hidden > 0 && member.next_slot + query.shift < shared.trained_until;
            forecasts[place] = Some(forecast).filter(|_| !sees_ahead && !member.series.is_intermittent());
        }
        forecasts
    }
}

/// The staged keys that a shared network can read, and their places in `tracks`.
pub(crate) fn members<'a>(
    query: ForecastQuery<'a>,
    tracks: &[usize],
    staged: &'a [Option<Staged>],
) -> (Vec<usize>, Vec<SharedMember<'a>>) {
    let member = |(place, (&index, staged)): (usize, (&usize, &'a Option<Staged>))| {
        let staged = staged.as_ref()?;
        let labels = &query.source.series.tracks[index].labels;
        Some((place, SharedMember { series: staged.prepared()?, labels, next_slot: staged.history.next_slot() }))
    };
    tracks.iter().zip(staged).enumerate().filter_map(member).unzip()
}
