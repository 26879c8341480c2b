//! Values so far from their neighbours, and so rare, that they say nothing about the future.
//!
//! Left in, one such value bends the level, the profile and the scale for as long as it is in view. Spikes that are
//! common, or that recur with a season, are part of the series and stay.

use super::profile::Profile;
use super::stats;

/// In a shorter history there is no telling what is rare.
const LEAST_POINTS: usize = 28;
/// How many times larger than nearly every step an outlier is.
const FACTOR: f32 = 4.0;

/// How far a value is from the median of those around it. A jump at the very end counts until a second value joins it.
fn excursion(at: usize, count: usize, value: impl Fn(usize) -> f32) -> f32 {
    let usual = match (at, count - at) {
        (0 | 1, _) => stats::median_of_three(value(0), value(1), value(2)),
        // Up to twice the step before is allowed for, so that fast growth is no outlier.
        (_, 1) => {
            let line = value(at - 1) + 2.0 * (value(at - 1) - value(at - 2));
            stats::median_of_three(line, stats::median_of_three(value(at - 2), value(at - 1), value(at)), value(at))
        }
        (_, 2) => stats::median_of_three(value(at - 1), value(at), value(at + 1)),
        _ => stats::median_of_five([at - 2, at - 1, at, at + 1, at + 2].map(&value)),
    };
    (value(at) - usual).abs()
}

/// The positions of the outliers in `adjusted`, which is a series less `season`, the sum of `profiles`.
pub(crate) fn find(
    adjusted: &[f32],
    profiles: &[Profile],
    season: impl Fn(usize) -> f32,
    zero_share: f32,
) -> Vec<usize> {
    // Among mostly zeros, the spikes are the series.
    if zero_share > 0.5 {
        return Vec::new();
    }

    let count = adjusted.len();
    let mut steps: Vec<f32> = adjusted.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    let largest = stats::range(&steps).1;
    if count < LEAST_POINTS || largest < FACTOR * stats::mean(&steps) {
        return Vec::new();
    }
    let limit = FACTOR * stats::quantile_in_place(&mut steps, 0.99 - 5.5 / count as f32);
    if largest <= limit {
        return Vec::new();
    }
    let unadjusted = |at: usize| excursion(at, count, |at| adjusted[at] + season(at));
    let is_outlier = |&at: &usize| {
        let size = excursion(at, count, |at| adjusted[at]);
        let cycles = profiles.iter().flat_map(|profile| [at.wrapping_sub(profile.period()), at + profile.period()]);
        // An outlier leaves its mirror image in the other cycles, which the series itself does not show.
        size > limit
            && unadjusted(at) > 0.5 * size
            && cycles.filter(|&other| other < count).all(|other| unadjusted(other) < 0.2 * size)
    };
    (0..count).filter(is_outlier).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(spikes: &[usize], period: usize) -> Vec<usize> {
        let mut rng = fastrand::Rng::with_seed(1);
        let values: Vec<f32> = (0..300).map(|at| rng.f32() + if spikes.contains(&at) { 100.0 } else { 0.0 }).collect();
        find(&values, &[Profile { shape: vec![0.0; period] }], |_| 0.0, 0.0)
    }

    #[test]
    fn a_rare_spike_is_found_wherever_it_is() {
        for spikes in [&[0][..], &[150], &[150, 151], &[297], &[298], &[299], &[20, 299]] {
            assert_eq!(found(spikes, 7), spikes);
        }
    }

    #[test]
    fn shifts_and_spikes_that_are_common_or_seasonal_stay() {
        assert!(found(&[298, 299], 7).is_empty());
        assert!(found(&[10, 50, 75, 130, 160, 210, 280], 7).is_empty());
        assert!(found(&[100, 152], 52).is_empty());
    }
}
