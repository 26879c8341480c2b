//! Simple rules for continuing an adjusted series, among which the prior chooses at every step.
//!
//! Weighing exact rules keeps a precision that a small network could not reach by regression:
//! a line, or a cycle with no noise, is continued exactly.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::forecast::prepare::stats::{self, Sums};

/// Level gain, slope gain, and whether the filter starts from the history's overall slope.
const FILTERS: [(f32, f32, bool); 8] = [
    (0.5, 0.0, false),
    (0.2, 0.0, false),
    (0.06, 0.0, false),
    (0.015, 0.0, false),
    (0.35, 0.0, true),
    (0.04, 0.0, true),
    (0.9, 0.3, true),
    (0.35, 0.03, true),
];
const PLAIN: usize = 5 + FILTERS.len();
pub(crate) const PER_PERIOD: usize = 8;
pub(crate) const COUNT: usize = PLAIN + 2 * PER_PERIOD;

/// From origin `t`, the forecast for `t + h` is `level[t] + h·slope[t] + echo[t + h − lag] − before[t − lag]`,
/// where `lag` is the fewest whole periods that reach from `t + h` back into the history.
/// To that, `trend[t + h − lag]` is added once for each of those periods.
/// The fields index [`Experts::paths`], whose first entry is all zeros.
#[derive(Clone, Copy, Default)]
struct ExpertRule {
    level: usize,
    slope: usize,
    echo: usize,
    before: usize,
    trend: usize,
    period: usize,
    /// Whether the slope follows the latest values.
    fleeting: bool,
}

/// A rule's forecast for one step, and its mean error at that distance in the history.
#[derive(Clone, Copy)]
pub(crate) struct Opinion {
    pub value: f32,
    /// None if the history is too short to tell.
    pub errors: Option<ExpertErrors>,
}

#[derive(Clone, Copy)]
pub(crate) struct ExpertErrors {
    pub overall: f32,
    pub lately: f32,
}

pub(crate) struct Experts {
    paths: Vec<Vec<f32>>,
    rules: Vec<Option<ExpertRule>>,
    /// How many origins each rule is scored on.
    origins: usize,
    /// The mean step of the whole history.
    drift: f32,
}

const SERIES: usize = 1;

impl Experts {
    pub(crate) fn new(adjusted: &[f32], periods: [Option<usize>; 2]) -> Self {
        let longest = periods.into_iter().flatten().max().unwrap_or(0);
        let values = stats::last(adjusted, 600 + 5 * longest);
        let paths = vec![vec![0.0; values.len()], values.to_vec()];
        let drift = (values[values.len() - 1] - values[0]) / (values.len() - 1).max(1) as f32;
        let mut experts =
            Self { paths, drift, rules: Vec::with_capacity(COUNT), origins: (2 * longest).clamp(192, 384) };

        let flat = |value: f32| vec![value; values.len()];
        experts.add(ExpertRule { level: SERIES, ..ExpertRule::default() });
        let slope = experts.keep(flat(drift));
        experts.add(ExpertRule { level: SERIES, slope, ..ExpertRule::default() });
        for path in [
            phase_medians(values, 1),
            flat(stats::median(stats::last(values, 32))),
            flat(stats::median(stats::last(values, 400))),
        ] {
            let level = experts.keep(path);
            experts.add(ExpertRule { level, ..ExpertRule::default() });
        }
        let quick = experts.paths.len();
        for ((level, slope), (_, slope_gain, sloped)) in filter(values).into_iter().zip(FILTERS) {
            let level = experts.keep(level);
            let slope = if sloped { experts.keep(slope) } else { 0 };
            experts.add(ExpertRule { level, slope, fleeting: slope_gain > 0.0, ..ExpertRule::default() });
        }
        let sums = Sums::new(values);
        let cycle = periods[0].unwrap_or(1);
        let cycle_mean = experts.keep((1..=values.len()).map(|end| sums.mean_before(end, cycle)).collect());
        for period in periods.into_iter().flatten() {
            experts.add_seasonal(values, period, [quick, cycle_mean]);
        }
        experts.rules.resize(COUNT, None);
        experts
    }

    fn keep(&mut self, path: Vec<f32>) -> usize {
        self.paths.push(path);
        self.paths.len() - 1
    }

    fn add(&mut self, rule: ExpertRule) {
        self.rules.push(Some(rule));
    }

    fn add_seasonal(&mut self, values: &[f32], period: usize, [quick, cycle_mean]: [usize; 2]) {
        // The last cycle as it was, or moved by how much the level has changed since.
        for level in [0, quick, cycle_mean] {
            self.add(ExpertRule { level, before: level, echo: SERIES, period, ..ExpertRule::default() });
        }
        let mut change = 0.0;
        let smooth_change = |at: usize| {
            change += 0.4 * (values[at] - values[at.checked_sub(period).unwrap_or(at)] - change);
            change
        };
        let trend = self.keep((0..values.len()).map(smooth_change).collect());
        self.add(ExpertRule { echo: SERIES, trend, period, ..ExpertRule::default() });
        let echo = self.keep(phase_medians(values, period));
        self.add(ExpertRule { echo, period, ..ExpertRule::default() });

        let swing: Vec<f32> = values.iter().zip(&self.paths[cycle_mean]).map(|(value, mean)| value - mean).collect();
        let echo = self.keep(phase_medians(&swing, period));
        self.add(ExpertRule { level: cycle_mean, echo, period, ..ExpertRule::default() });

        let mut usual = swing;
        for at in period..usual.len() {
            let gain = (1.0 / (1 + at / period) as f32).max(0.35);
            usual[at] = usual[at - period] + gain * (usual[at] - usual[at - period]);
        }
        let mut level = values[0];
        let follow = |at: usize| {
            level += 0.5 * (values[at] - at.checked_sub(period).map_or(0.0, |earlier| usual[earlier]) - level);
            level
        };
        let level = (0..values.len()).map(follow).collect();
        let (level, echo) = (self.keep(level), self.keep(usual));
        self.add(ExpertRule { level, echo, period, ..ExpertRule::default() });
        self.add(ExpertRule { level: cycle_mean, echo, period, ..ExpertRule::default() });
    }

    /// Each rule's view of the step `ahead`, scored at the distance `judged`, which is no further.
    pub(crate) fn opinions(&self, ahead: usize, judged: usize) -> [Option<Opinion>; COUNT] {
        let origin = self.paths[SERIES].len() - 1;
        let errors = dispatch!(Level::new(), _ => self.errors(judged.min(origin.div_ceil(3))));
        std::array::from_fn(|index| {
            let rule = self.rules[index]?;
            let (lag, span) = (rule.lag(ahead), rule.lag(judged));
            let path = |index: usize, at: usize| self.paths[index][at];
            let (level, slope) = (path(rule.level, origin), path(rule.slope, origin));
            let (before, echoed) = (path(rule.before, origin.checked_sub(span)?), (origin + ahead).checked_sub(lag)?);
            let run = if rule.fleeting { judged } else { ahead };
            let echo = |at: usize| path(rule.echo, at) + (span / rule.period) as f32 * path(rule.trend, at);
            let mut value = level + run as f32 * slope - before + if lag > 0 { echo(echoed) } else { 0.0 };
            if ahead > judged {
                // Further out, a rate measured lately goes on only as far as the whole history bears it out.
                let (rate, steps) = match lag {
                    0 => (slope, ahead - run),
                    _ if rule.before > 0 => ((level - before) / span as f32, lag - span),
                    _ => (path(rule.trend, echoed) / rule.period as f32, lag - span),
                };
                value += steps as f32 * stats::median_of_three(0.0, rate, self.drift);
            }
            Some(Opinion { value, errors: errors[index] })
        })
    }

    /// Inlined, with all that it calls, so that it is compiled for the widest vectors that the CPU has.
    #[inline(always)]
    fn errors(&self, distance: usize) -> [Option<ExpertErrors>; COUNT] {
        let (mut errors, end) = ([None; COUNT], self.paths[SERIES].len() - distance);
        for (errors, rule) in errors.iter_mut().zip(&self.rules) {
            let Some(rule) = *rule else { continue };
            let lag = rule.lag(distance);
            let start = end.saturating_sub(self.origins).max(lag);
            if end >= start + if lag > 0 { 4 } else { 1 } {
                let (count, lately) = (end - start, (end - start).div_ceil(5));
                let (early, late) = (
                    self.total_error(rule, distance, start..end - lately),
                    self.total_error(rule, distance, end - lately..end),
                );
                *errors = Some(ExpertErrors { overall: (early + late) / count as f32, lately: late / lately as f32 });
            }
        }
        errors
    }

    #[inline(always)]
    fn total_error(&self, rule: ExpertRule, distance: usize, origins: Range<usize>) -> f32 {
        let (lag, start) = (rule.lag(distance), origins.start);
        let at = |path: usize, first: usize| &self.paths[path][first..first + origins.len()];
        let echoed = |path: usize| at(path, start + distance - lag);
        let (actual, level) = (at(SERIES, start + distance), at(rule.level, start));
        let (paths, factor) = match lag {
            0 => ([actual, level, at(rule.slope, start), at(0, 0)], distance),
            _ if rule.trend > 0 => ([actual, echoed(rule.echo), echoed(rule.trend), level], lag / rule.period),
            _ => ([actual, level, echoed(rule.echo), at(rule.before, start - lag)], 1),
        };
        missed(paths, factor as f32)
    }
}

impl ExpertRule {
    fn lag(self, ahead: usize) -> usize {
        if self.period == 0 { 0 } else { ahead.next_multiple_of(self.period) }
    }
}

/// The sum of |actual − level − factor·added + removed|, in eight lanes.
#[inline(always)]
fn missed([actual, level, added, removed]: [&[f32]; 4], factor: f32) -> f32 {
    let (actual, level) = (actual.as_chunks::<8>(), level.as_chunks::<8>());
    let (added, removed) = (added.as_chunks::<8>(), removed.as_chunks::<8>());
    let error = |actual: f32, level: f32, added: f32, removed: f32| (actual - level - factor * added + removed).abs();
    let mut lanes = [0.0; 8];
    for ((a, b), (c, d)) in actual.0.iter().zip(level.0).zip(added.0.iter().zip(removed.0)) {
        for lane in 0..8 {
            lanes[lane] += error(a[lane], b[lane], c[lane], d[lane]);
        }
    }
    let rest = actual.1.iter().zip(level.1).zip(added.1.iter().zip(removed.1));
    lanes.iter().sum::<f32>() + rest.map(|((&a, &b), (&c, &d))| error(a, b, c, d)).sum::<f32>()
}

/// The median of each value and those up to four periods before it.
fn phase_medians(values: &[f32], period: usize) -> Vec<f32> {
    let early = (0..values.len().min(4 * period)).map(|at| match at / period {
        0 => values[at],
        1 => f32::midpoint(values[at], values[at - period]),
        _ => stats::median_of_three(values[at], values[at - period], values[at - 2 * period]),
    });
    let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|cycles| values.get(cycles * period..).unwrap_or_default());
    let fives = a.iter().zip(b).zip(c).zip(d).zip(e);
    early.chain(fives.map(|((((&a, &b), &c), &d), &e)| stats::median_of_five([a, b, c, d, e]))).collect()
}

/// The level and slope after each value, for each of [`FILTERS`].
fn filter(values: &[f32]) -> [(Vec<f32>, Vec<f32>); FILTERS.len()] {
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
