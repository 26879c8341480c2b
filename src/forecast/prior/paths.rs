//! Filters that follow a series, which the experts are built from. Each value of a path uses nothing after it.

use crate::forecast::prepare::stats::{self, Sums};

/// Level gain, slope gain, and whether the filter starts from the history's overall slope.
pub(super) const FILTERS: [(f32, f32, bool); 8] = [
    (0.5, 0.0, false),
    (0.2, 0.0, false),
    (0.06, 0.0, false),
    (0.015, 0.0, false),
    (0.35, 0.0, true),
    (0.04, 0.0, true),
    (0.9, 0.3, true),
    (0.35, 0.03, true),
];
/// The filter whose slope is quickest to follow.
pub(super) const NIMBLE_TREND: usize = 6;

/// The median of each value and those up to four periods before it.
pub(super) fn phase_medians(values: &[f32], period: usize) -> Vec<f32> {
    let early = (0..values.len().min(4 * period)).map(|at| match at / period {
        0 => values[at],
        1 => f32::midpoint(values[at], values[at - period]),
        _ => stats::median_of_three(values[at], values[at - period], values[at - 2 * period]),
    });
    let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|cycles| values.get(cycles * period..).unwrap_or_default());
    let fives = a.iter().zip(b).zip(c).zip(d).zip(e);
    let mut medians = Vec::with_capacity(values.len());
    medians.extend(early);
    medians.extend(fives.map(|((((&a, &b), &c), &d), &e)| stats::median_of_five([a, b, c, d, e])));
    medians
}

/// The level and slope after each value, for each of [`FILTERS`].
pub(super) fn filter(values: &[f32]) -> [(Vec<f32>, Vec<f32>); FILTERS.len()] {
    let overall = stats::slope(values);
    let mut slopes = FILTERS.map(|(.., sloped)| if sloped { overall } else { 0.0 });
    let mut levels: [f32; FILTERS.len()] = std::array::from_fn(|lane| {
        let first = &values[..values.len().min((1.0 / FILTERS[lane].0) as usize)];
        stats::mean(first) - slopes[lane] * (first.len() + 1) as f32 / 2.0
    });
    let step = |&value: &f32| {
        for (lane, (level_gain, slope_gain, _)) in FILTERS.into_iter().enumerate() {
            let expected = levels[lane] + slopes[lane];
            levels[lane] = expected + level_gain * (value - expected);
            slopes[lane] += slope_gain * (value - expected);
        }
        (levels, slopes)
    };
    let states: Vec<_> = values.iter().map(step).collect();
    std::array::from_fn(|lane| states.iter().map(|(levels, slopes)| (levels[lane], slopes[lane])).unzip())
}

/// The mean of each value and those whole periods before it, the later weighing more.
pub(super) fn phase_means(mut values: Vec<f32>, period: usize) -> Vec<f32> {
    for (cycle, start) in (period..values.len()).step_by(period).enumerate() {
        let (gain, (earlier, later)) = ((1.0 / (2 + cycle) as f32).max(0.35), values.split_at_mut(start));
        later
            .iter_mut()
            .zip(&earlier[start - period..])
            .for_each(|(value, usual)| *value = usual + gain * (*value - usual));
    }
    values
}

pub(super) fn trailing_means(sums: &Sums, count: usize, width: usize) -> Vec<f32> {
    (1..=count).map(|end| sums.mean_before(end, width)).collect()
}
