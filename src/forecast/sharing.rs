//! Decides by backtest how much say the shared network gets.

use rayon::prelude::*;

use super::blend::Contribution;
use super::fit::{Fit, Query, members};
use super::history::Source;
use super::plan::Plan;
use super::recursion::LagNetwork;
use super::shared::Shared;
use super::stats;
use crate::error::Result;
use crate::progress::Share;

/// Off a map, this many keys spread over the series stand for all of them.
const MOST_TO_LEARN_FROM: usize = 1000;
const MOST_TO_TRY: usize = 200;
const TRIALS: usize = 3;
/// It must cut the error by this share, or its gain may be luck.
const LEAST_GAIN: f64 = 0.01;

/// None unless the trials favour it.
pub fn train(fit: &Fit, plan: &Plan, source: Source, share: Share) -> Result<Option<Shared>> {
    let (settings, count) = (&plan.settings, source.series.tracks.len());
    let spread = |most: usize| -> Vec<usize> {
        (0..count).step_by(if settings.grid.is_some() { 1 } else { count.div_ceil(most) }).collect()
    };
    let (teachers, tried) = (spread(MOST_TO_LEARN_FROM), spread(MOST_TO_TRY));
    let mut lengths: Vec<f32> = teachers.iter().map(|&index| source.visible(index) as f32).collect();
    let span = settings.horizon.min(stats::quantile_in_place(&mut lengths, 0.5) as usize / (3 * TRIALS));
    let query = |back: usize, horizon: usize| Query {
        source: Source { hidden: source.hidden + back, ..source },
        settings,
        horizon,
        shift: 0,
        share: Some(share),
    };
    let learn = |back: usize, warm: Option<&LagNetwork>| -> Result<Option<(LagNetwork, i64)>> {
        let staged: Vec<_> = teachers.par_iter().map(|&index| fit.stage(query(back, 0), index)).collect();
        let (_, members) = members(query(back, 0), &teachers, &staged);
        let window = warm.map_or_else(
            || Shared::window(&members, &settings.hints.periods, settings.grid),
            |warm| warm.window.clone(),
        );
        let network = Shared::train(&members, &window, settings.grid, plan.recipe.seed(), warm, share.part(0.5))?;
        Ok(network.zip(members.iter().map(|member| member.next_slot).max()))
    };
    let Some((early, _)) = learn(TRIALS * span, None)?.filter(|_| span > 0) else { return Ok(None) };

    let mut steps = Vec::new();
    for back in (1..=TRIALS).map(|trial| trial * span) {
        steps.extend(trial(fit, &early, query(back, span), &tried));
        share.check()?;
    }
    let error = |weight: f64| steps.iter().map(|[own, shared]| (own + weight * (shared - own)).abs()).sum::<f64>();
    let best =
        (0..=10).map(|tenths| f64::from(tenths) / 10.0).min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap_or(0.0);
    let ratio = error(best) / error(0.0);
    if ratio.is_nan() || ratio > 1.0 - LEAST_GAIN {
        return Ok(None);
    }
    // A small gain is trusted less: the weight that was best in the trials is partly fitted to them.
    let weight = best * (0.5 + 5.0 * (1.0 - ratio)).min(1.0);
    let shared = |(network, trained_until)| Shared {
        network,
        weight: weight as f32,
        band_factor: ratio.max(0.3) as f32,
        trained_until,
    };
    Ok(learn(0, Some(&early))?.map(shared))
}

/// For each step with a value, the error of the key's own blend and of the shared network, in typical steps.
fn trial(fit: &Fit, network: &LagNetwork, query: Query, tracks: &[usize]) -> Vec<[f64; 2]> {
    let staged: Vec<_> = tracks.par_iter().map(|&index| fit.stage(query, index)).collect();
    let (places, members) = members(query, tracks, &staged);
    let steps = staged.iter().flatten().map(|staged| staged.history.steps()).max().unwrap_or(0);
    let forecasts = Shared::forecast(network, &members, query.settings.grid, steps);
    let errors = |((&place, member), forecasts): ((&usize, &super::shared::Member), &Vec<f32>)| {
        let Some(staged) = staged[place].as_ref().filter(|_| !member.series.is_intermittent()) else {
            return Vec::new();
        };
        let unit = member.series.scaling.stretch(&member.series.adjusted);
        let (own, shared) =
            (staged.estimates(None), staged.estimates(Some(Contribution { forecasts, weight: 1.0, band_factor: 1.0 })));
        let actuals = &query.source.series.tracks[tracks[place]].values[query.source.visible(tracks[place])..];
        // Capped, so that one key's freak month does not decide for all.
        let miss = |value: f64, actual: f64| ((value - actual) / unit).clamp(-20.0, 20.0);
        let pairs = own
            .iter()
            .zip(shared)
            .zip(actuals)
            .map(|((own, shared), &actual)| [miss(own.value, actual), miss(shared.value, actual)]);
        pairs.filter(|pair| pair.iter().all(|miss| miss.is_finite())).collect()
    };
    places.par_iter().zip(&members).zip(&forecasts).flat_map_iter(errors).collect()
}
