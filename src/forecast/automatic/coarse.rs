//! A second look at a long horizon, on the means of whole hours, days or weeks.
//!
//! The prior reads a few hundred steps closely, which on a fine series says little about the level weeks ahead. The
//! same series at a coarser step has that level as its near future.

use crate::forecast::output::quantiles::MIDDLE;
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::{Prepared, Seasons};
use crate::forecast::prepare::stats;
use crate::forecast::prior::{self, PriorStep};

/// For a series with no cycle to take means over.
const USUAL_BLOCK: usize = 16;
const LEAST_BLOCKS: usize = 12;
/// A shorter horizon gains too little to pay for a second pass.
const LEAST_STEPS: usize = 100;

/// The prior's forecast of the next `count` steps, with the far ones moved towards the coarse forecast.
pub(crate) fn forecast(series: &Prepared, seasons: &Seasons, pace: Pace, count: usize) -> Vec<PriorStep> {
    let mut steps = prior::forecast(series, pace, &(1..=count).collect::<Vec<_>>());
    let block = seasons.periods.iter().copied().find(|&period| period >= 4).unwrap_or(USUAL_BLOCK);
    // Within the prior's reach, only a series of under a day gains from it.
    let (coarser, near_share) = match pace {
        Pace::Minutely => (Pace::Hourly, 0.5),
        Pace::Hourly => (Pace::Daily, 0.5),
        Pace::Daily => (Pace::Weekly, 0.0),
        Pace::Unknown => (Pace::Unknown, 0.0),
        _ => return steps,
    };
    let (length, reach) = (series.adjusted.len(), prior::reach(pace));
    let is_far = count > reach || near_share > 0.0 && count >= LEAST_STEPS;
    if !is_far || length < LEAST_BLOCKS * block || series.is_intermittent() {
        return steps;
    }

    let whole_blocks = length - length % block;
    let means: Vec<f64> =
        series.unadjusted(whole_blocks).chunks(block).map(|block| series.scaling.undo(stats::mean(block))).collect();
    let periods = seasons.periods.iter().filter(|&&period| period > block && period % block == 0);
    let coarse_seasons = Seasons { periods: periods.map(|period| period / block).collect(), ..*seasons };
    let coarse = Prepared::new(&means, &coarse_seasons);
    let levels = forecast(&coarse, &coarse_seasons, coarser, count.div_ceil(block));

    // Medians lie this far from the mean of their block.
    let departures = stats::last(&series.adjusted, whole_blocks).chunks(block).flat_map(|block| {
        let mean = stats::mean(block);
        block.iter().map(move |value| value - mean)
    });
    let skew = stats::median(&departures.collect::<Vec<_>>());
    let gap = |(nth, (steps, level)): (usize, (&[PriorStep], &PriorStep))| {
        let fine = steps.iter().map(|step| step.knots[MIDDLE]).sum::<f32>() / steps.len() as f32;
        let season = (0..block).map(|at| series.season(length + nth * block + at)).sum::<f32>() / block as f32;
        let gap = series.scaling.apply(coarse.restore(level.knots[MIDDLE], nth + 1)) - season + skew - fine;
        // A series that is constant but for an outlier has no scale to measure it on.
        if gap.is_nan() { 0.0 } else { gap }
    };
    let gaps: Vec<f32> = steps.chunks(block).zip(&levels).enumerate().map(gap).collect();
    for (at, step) in steps.iter_mut().enumerate() {
        let place = ((at as f32 + 0.5) / block as f32 - 0.5).max(0.0);
        let [before, after] = [0, 1].map(|next| gaps[(place as usize + next).min(gaps.len() - 1)]);
        let near = near_share * (place / 3.0).min(1.0);
        let share = near + (1.0 - near) * (at as f32 / reach as f32 - 1.0).clamp(0.0, 1.0);
        let shift = share * (before + (after - before) * place.fract());
        *step = step.moved(series, at + 1, shift, 1.0);
    }
    steps
}
