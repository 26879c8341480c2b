//! Outages and surges in a history of few long cycles, where nothing could outvote them and they would pass for a season.

use super::prepared::Prepared;
use super::stats;

/// With this many long cycles, their median leaves an episode out by itself.
const ENOUGH_CYCLES: usize = 4;
/// How many times further from the neighbouring days than nine values in ten an episode is.
const FACTOR: f32 = 3.0;

/// The positions that are far from the same phase of the short cycles around them, as no other long cycle is there. The
/// latest short cycle is spared, since what happened in it may go on.
pub(crate) fn find(series: &Prepared) -> Vec<usize> {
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
