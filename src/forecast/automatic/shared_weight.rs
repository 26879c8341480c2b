//! Decides by backtest how much say the shared network gets.

use rayon::prelude::*;

use super::blend::Contribution;
use super::shared_net::{MapAxes, SharedMember, SharedNet};
use crate::error::Result;
use crate::forecast::evaluate::origins::{Origins, Refit, roll};
use crate::forecast::fit::predict::{Fit, members};
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::lagged::recursion::LagNetwork;
use crate::forecast::plan::checked::Plan;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::prepare::stats;
use crate::progress::Task;

const ORIGINS: usize = 3;
/// It must cut the error by this share, or its gain may be luck.
const LEAST_GAIN: f64 = 0.01;

/// None unless the trials favour it.
pub(crate) fn train(
    fit: &Fit,
    plan: &Plan,
    grid: MapAxes,
    source: ForecastSource,
    task: Task,
) -> Result<Option<SharedNet>> {
    let (settings, count) = (&plan.settings, source.series.tracks.len());
    let cells: Vec<usize> = (0..count).collect();
    let mut lengths: Vec<f32> = cells.iter().map(|&index| source.visible(index) as f32).collect();
    let span = settings.horizon.min(stats::quantile_in_place(&mut lengths, 0.5) as usize / (3 * ORIGINS));
    let query = |back: usize, horizon: usize| ForecastQuery::new(source.hiding(back), settings, horizon, task);
    let learn = |back: usize, warm: Option<&LagNetwork>| -> Result<Option<(LagNetwork, i64)>> {
        let staged: Vec<_> = cells.par_iter().map(|&index| fit.stage(query(back, 0), index)).collect();
        let (_, members) = members(query(back, 0), &cells, &staged);
        let window =
            warm.map_or_else(|| SharedNet::window(&members, &settings.hints.periods), |warm| warm.window.clone());
        let network = SharedNet::train(&members, &window, grid, plan.recipe.seed(), warm, task.part(0.5))?;
        Ok(network.zip(members.iter().map(|member| member.next_slot).max()))
    };
    let mut steps = Vec::new();
    let early = roll(
        Origins::windows(ORIGINS, span).hidden(),
        Refit::AtFirst,
        |&back, _| Ok(learn(back, None)?.map(|(network, _)| network)),
        |&back, network| {
            steps.extend(errors_from(fit, network, grid, query(back, span), &cells));
            task.check()
        },
    )?;
    let Some(early) = early else { return Ok(None) };
    let error =
        |weight: f64| steps.iter().map(|[blend, shared]| (blend + weight * (shared - blend)).abs()).sum::<f64>();
    let best =
        (0..=10).map(|tenths| f64::from(tenths) / 10.0).min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap_or(0.0);
    let ratio = error(best) / error(0.0);
    if ratio.is_nan() || ratio > 1.0 - LEAST_GAIN {
        return Ok(None);
    }
    // A small gain is trusted less: the weight that was best in the trials is partly fitted to them.
    let weight = best * (0.5 + 5.0 * (1.0 - ratio)).min(1.0);
    let shared = |(network, trained_until)| SharedNet {
        network,
        weight: weight as f32,
        band_factor: ratio.max(0.3) as f32,
        trained_until,
    };
    Ok(learn(0, Some(&early))?.map(shared))
}

/// For each step with a value, the error of the key's own blend and of the shared network, in typical steps.
fn errors_from(
    fit: &Fit,
    network: &LagNetwork,
    grid: MapAxes,
    query: ForecastQuery,
    tracks: &[usize],
) -> Vec<[f64; 2]> {
    let staged: Vec<_> = tracks.par_iter().map(|&index| fit.stage(query, index)).collect();
    let (places, members) = members(query, tracks, &staged);
    let steps = staged.iter().flatten().map(|staged| staged.history.steps()).max().unwrap_or(0);
    let forecasts = SharedNet::forecast(network, &members, grid, steps, query.task).unwrap_or_default();
    let errors = |((&place, member), forecasts): ((&usize, &SharedMember), &Vec<f32>)| {
        let Some(staged) = staged[place].as_ref().filter(|_| !member.series.is_intermittent()) else {
            return Vec::new();
        };
        let unit = member.series.scaling.stretch(&member.series.adjusted);
        let [blend, shared] = [None, Some(Contribution { forecasts, weight: 1.0, band_factor: 1.0 })]
            .map(|shared| staged.with_effects(&staged.levels(shared)));
        let actuals = &query.source.series.tracks[tracks[place]].values[query.source.visible(tracks[place])..];
        // Capped, so that one key's extreme month does not decide for all.
        let miss = |value: f64, actual: f64| ((value - actual) / unit).clamp(-20.0, 20.0);
        let pairs = blend
            .iter()
            .zip(shared)
            .zip(actuals)
            .map(|((blend, shared), &actual)| [miss(blend.value, actual), miss(shared.value, actual)]);
        pairs.filter(|pair| pair.iter().all(|miss| miss.is_finite())).collect()
    };
    places.par_iter().zip(&members).zip(&forecasts).flat_map_iter(errors).collect()
}
