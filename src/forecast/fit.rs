//! One training over every key of a series, and the forecasts that follow from it.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blend::{BlendSettings, Contribution};
use super::forecaster::{Automatic, Forecaster, Staged, complete_covariates, plain_rule, survey};
use super::history::Source;
use super::lagged::{CovariateInput, Lagged, LaggedSettings, Training, covariate_inputs};
use super::own::Lesson;
use super::plan::{Plan, Settings};
use super::quantiles::Estimate;
use super::scaling::range;
use super::shared::{Member, Shared};
use super::sharing;
use crate::error::{Kind, Result};
use crate::progress::Share;

/// Networks that the automatic model averages unless `repeats` says otherwise.
pub const OWN_REPEATS: usize = 1;
/// Keys that one thread forecasts at a time.
const CHUNK: usize = 16;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fit {
    /// Sorted by key.
    pub keys: Vec<KeyFit>,
    pub shared: Option<Shared>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KeyFit {
    pub key: Arc<str>,
    pub has_negative: bool,
    pub forecaster: Forecaster,
    /// Why its training failed, if it did.
    pub failure: Option<String>,
}

/// How one key's training went.
pub enum Course {
    Network(Box<Training>),
    Own(Lesson),
}

/// One key's forecast, before its bounds.
pub struct Prediction {
    pub method: &'static str,
    pub estimates: Vec<Estimate>,
    pub correlation: f64,
    pub has_negative: bool,
    pub is_whole: bool,
    /// The distance between the history's least and greatest value.
    pub span: f64,
}

/// What to forecast from, and how far.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub source: Source<'a>,
    pub settings: &'a Settings,
    pub horizon: usize,
    /// Turns the series' local steps into those it had at training.
    pub shift: i64,
    /// Once it is canceled, the keys that remain get no prediction.
    pub share: Option<Share<'a>>,
}

impl Query<'_> {
    pub fn check(&self) -> Result<()> {
        self.share.map_or(Ok(()), Share::check)
    }
}

impl Fit {
    /// With `warm`, a fit on less of the same data, a user's network goes on from its weights.
    /// The course is that of the first key that trained.
    pub fn train(plan: &Plan, source: Source, warm: Option<&Self>, share: Share) -> Result<(Self, Option<Course>)> {
        let (series, count) = (source.series, source.series.tracks.len());
        let shares_a_network = plan.lags.is_none() && count > 1;
        let own_share = share.part(if shares_a_network { 0.9 } else { 1.0 });
        let inputs = plan.lags.as_ref().map_or_else(Vec::new, |lags| covariate_inputs(series, lags));
        let train = |index: usize| {
            let (track, share) = (&series.tracks[index], own_share.nth(index, count));
            share.check()?;
            let earlier = warm.and_then(|warm| warm.find(&track.key)).map(|earlier| &earlier.forecaster);
            let (forecaster, course, failure) = match train_key(plan, source, index, &inputs, earlier, share) {
                Ok((forecaster, course)) => (forecaster, course, None),
                Err(error) if error.code == "series_too_short" && (series.is_keyed() || source.hidden > 0) => {
                    (Forecaster::Untrained, None, None)
                }
                Err(error) if error.kind == Kind::Invalid => (Forecaster::Untrained, None, Some(error)),
                Err(error) => return Err(error),
            };
            let has_negative = range(&track.values[..source.visible(index)]).0 < 0.0;
            let fit = KeyFit {
                key: track.key.as_str().into(),
                has_negative,
                forecaster,
                failure: failure.as_ref().map(|error| error.detail.clone()),
            };
            // Only one course is reported, and a curve for each of 100,000 keys is worth not holding.
            Ok((fit, (course.filter(|_| index < 256), failure)))
        };
        let (mut keys, notes): (Vec<KeyFit>, Vec<_>) = (0..count).into_par_iter().map(train).collect::<Result<_>>()?;
        let (courses, failures): (Vec<_>, Vec<_>) = notes.into_iter().unzip();
        if let Some(error) = failures
            .into_iter()
            .flatten()
            .next()
            .filter(|_| keys.iter().all(|key| matches!(key.forecaster, Forecaster::Untrained)))
        {
            return Err(error);
        }
        keys.sort_by(|a, b| a.key.cmp(&b.key));
        let mut fit = Self { keys, shared: None };
        if shares_a_network {
            fit.shared = sharing::train(&fit, plan, source, share.part(0.1).quiet())?;
        }
        Ok((fit, courses.into_iter().flatten().next()))
    }

    pub fn find(&self, key: &str) -> Option<&KeyFit> {
        self.keys.binary_search_by(|fit| (*fit.key).cmp(key)).ok().map(|index| &self.keys[index])
    }

    /// None for a key that is broken or has no value yet.
    pub fn stage<'a>(&'a self, query: Query<'a>, index: usize) -> Option<Staged<'a>> {
        let track = &query.source.series.tracks[index];
        let fit = self.find(&track.key);
        if track.error.is_some() || fit.is_some_and(|fit| fit.failure.is_some()) || query.check().is_err() {
            return None;
        }
        let forecaster = fit.map_or(&Forecaster::Untrained, |fit| &fit.forecaster);
        forecaster.stage(query.source, index, &query.settings.hints, query.horizon, query.shift)
    }

    /// Forecasts `tracks` (ascending) in parallel. `finish` takes each at once, so that few are ever held.
    pub fn predict<T: Send>(
        &self,
        query: Query,
        tracks: &[usize],
        finish: impl Fn(usize, Option<Prediction>) -> T + Sync,
    ) -> Vec<T> {
        let series = query.source.series;
        let finish = |index: usize, staged: Option<&Staged>, shared: Option<&Vec<f32>>| {
            let contribution = self.shared.as_ref().zip(shared).map(|(shared, forecasts)| Contribution {
                forecasts,
                weight: shared.weight,
                band_factor: shared.band_factor,
            });
            let predict = |(staged, (low, high)): (&Staged, (f64, f64))| Prediction {
                method: if contribution.is_some() { super::forecaster::method::AUTOMATIC } else { staged.method },
                estimates: staged.estimates(contribution),
                correlation: staged.correlation(),
                span: high - low,
                has_negative: low < 0.0 || self.find(&series.tracks[index].key).is_some_and(|fit| fit.has_negative),
                is_whole: staged.history.values.iter().all(|&value| value.is_nan() || value == (value as i64) as f64),
            };
            finish(
                index,
                staged.filter(|_| query.check().is_ok()).map(|staged| predict((staged, range(&staged.history.values)))),
            )
        };
        if self.shared.is_some() && query.settings.grid.is_some() {
            // Within a few steps every cell depends on every other.
            let all: Vec<usize> = (0..series.tracks.len()).collect();
            let staged: Vec<_> = all.par_iter().map(|&index| self.stage(query, index)).collect();
            let shared = self.shared_forecasts(query, &all, &staged);
            return tracks
                .par_iter()
                .map(|&index| finish(index, staged[index].as_ref(), shared[index].as_ref()))
                .collect();
        }
        let chunk = |tracks: &[usize]| -> Vec<T> {
            let staged: Vec<_> = tracks.iter().map(|&index| self.stage(query, index)).collect();
            let shared = self.shared_forecasts(query, tracks, &staged);
            tracks
                .iter()
                .zip(&staged)
                .zip(&shared)
                .map(|((&index, staged), shared)| finish(index, staged.as_ref(), shared.as_ref()))
                .collect()
        };
        tracks.par_chunks(CHUNK).flat_map_iter(chunk).collect()
    }

    fn shared_forecasts(&self, query: Query, tracks: &[usize], staged: &[Option<Staged>]) -> Vec<Option<Vec<f32>>> {
        let mut forecasts = vec![None; tracks.len()];
        let Some(shared) = &self.shared else { return forecasts };
        let (places, members) = members(query, tracks, staged);
        let steps = staged.iter().flatten().map(|staged| staged.history.steps()).max().unwrap_or(0);
        let made = Shared::forecast(&shared.network, &members, query.settings.grid, steps);
        for ((place, member), forecast) in places.into_iter().zip(&members).zip(made) {
            // Trained on other keys' later steps, it would flatter the backtest of a key that ends early.
            let sees_ahead = query.source.hidden > 0 && member.next_slot + query.shift < shared.trained_until;
            forecasts[place] = Some(forecast).filter(|_| !sees_ahead && !member.series.is_intermittent());
        }
        forecasts
    }
}

/// The staged keys that a shared network can read, and their places in `tracks`.
pub fn members<'a>(query: Query<'a>, tracks: &[usize], staged: &'a [Option<Staged>]) -> (Vec<usize>, Vec<Member<'a>>) {
    let member = |(place, (&index, staged)): (usize, (&usize, &'a Option<Staged>))| {
        let staged = staged.as_ref()?;
        let labels = &query.source.series.tracks[index].labels;
        Some((place, Member { series: staged.prepared()?, labels, next_slot: staged.history.next_slot() }))
    };
    tracks.iter().zip(staged).enumerate().filter_map(member).unzip()
}

fn train_key(
    plan: &Plan,
    source: Source,
    index: usize,
    inputs: &[CovariateInput],
    warm: Option<&Forecaster>,
    share: Share,
) -> Result<(Forecaster, Option<Course>)> {
    let (Settings { hints, horizon, grid, .. }, series) = (&plan.settings, source.series);
    let context = if plan.lags.is_some() { usize::MAX } else { survey(hints) };
    let usable = source
        .history(index, context, 0)
        .filter(|history| series.tracks[index].error.is_none() && plain_rule(&history.values).is_none());
    let Some(mut history) = usable else {
        share.advance(1.0);
        return Ok((Forecaster::Untrained, None));
    };
    complete_covariates(&mut history, &series.covariates, hints);
    if let Some(lags) = &plan.lags {
        let settings = LaggedSettings { lags, covariates: inputs, recipe: &plan.recipe, hints, horizon: *horizon };
        let warm = warm.and_then(|warm| if let Forecaster::Lagged(model) = warm { Some(&**model) } else { None });
        let (model, training) = Lagged::train(&history, &settings, warm, share)?;
        return Ok((Forecaster::Lagged(Box::new(model)), Some(Course::Network(Box::new(training)))));
    }
    // Demand that moves between cells adds up, so a map is never modelled in logarithms.
    let settings = BlendSettings {
        horizon: *horizon,
        repeats: plan.recipe.repeats_given().unwrap_or(OWN_REPEATS),
        seed: plan.recipe.seed(),
        check_gradient: plan.recipe.checks_gradient() && index == 0 && source.hidden == 0,
        additive: grid.is_some(),
    };
    let (model, lesson) = Automatic::train(&history, &series.covariates, hints, settings, share)?;
    Ok((Forecaster::Automatic(Box::new(model)), lesson.map(Course::Own)))
}
