//! Stretches of the past that are over and will not recur, and would otherwise pass for a season or a trend.

use std::ops::Range;

use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats;

/// With this many long cycles, their median leaves an episode out by itself.
const ENOUGH_CYCLES: usize = 4;
/// How many times further from the neighbouring days than nine values in ten an episode is.
const FACTOR: f32 = 3.0;

/// A collapse leaves less than this share of the level, and has ended once the level is within this share of its old one.
const COLLAPSED: f64 = 0.4;
const RECOVERED: f64 = 0.2;

/// The positions to leave out of `values`, of which `series` is the prepared form.
pub(super) fn find(values: &[f64], series: &Prepared) -> Vec<usize> {
    match &series.profiles[..] {
        [only] if series.zero.is_some() && series.zero_share < 0.3 => {
            collapse(values, only.period()).map_or_else(Vec::new, Vec::from_iter)
        }
        _ => outages(series),
    }
}

/// The latest whole cycles that were mostly lost, between steady cycles at the level that the series has again.
fn collapse(values: &[f64], period: usize) -> Option<Range<usize>> {
    let levels: Vec<f64> =
        values.rchunks_exact(period).map(|cycle| stats::mean_of_known(cycle.iter().copied())).collect();
    let is_usual = |level: &f64| (level / levels[0] - 1.0).abs() < RECOVERED;
    let deepest = levels.iter().position(|level| *level < COLLAPSED * levels[0])?;
    let first = levels.iter().position(|level| !is_usual(level))?;
    let end = deepest + levels[deepest..].iter().position(is_usual)?;
    let was_steady = levels.get(end..end + 3)?.iter().all(is_usual);
    (was_steady && 2 * (end - first) < levels.len()).then(|| values.len() - end * period..values.len() - first * period)
}

/// In a history of few long cycles, the positions that are far from the same phase of the short cycles around them, as
/// no other long cycle is there. The latest short cycle is spared, since what happened in it may go on.
fn outages(series: &Prepared) -> Vec<usize> {
    let count = series.adjusted.len();
    let [.., short, long] = &series.profiles[..] else { return Vec::new() };
    let (short, long) = (short.period(), long.period());
    if count >= ENOUGH_CYCLES * long || count < 5 * short || series.zero_share > 0.2 {
        return Vec::new();
    }
    let values = series.unadjusted(count);
    let departure = |at: usize| {
        let first = at - short * (at / short).min(2).max(4usize.saturating_sub((count - 1 - at) / short));
        (values[at] - stats::median_of_five(std::array::from_fn(|cycle| values[first + cycle * short]))).abs()
    };
    let departures: Vec<f32> = (0..count).map(departure).collect();
    let limit = FACTOR * stats::quantile_in_place(&mut departures.clone(), 0.9);
    let is_alone = |at: usize| {
        let others = [at.wrapping_sub(long), at + long].map(|other| departures.get(other));
        others.iter().any(Option::is_some) && others.into_iter().flatten().all(|&other| other < 0.3 * departures[at])
    };
    (0..count - short).filter(|&at| departures[at] > limit && is_alone(at)).collect()
}
