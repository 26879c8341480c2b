//! Simple rules for continuing an adjusted series, among which the prior chooses at every step.
//!
//! Weighing exact rules keeps a precision that a small network could not reach by regression:
//! a line, or a cycle with no noise, is continued exactly.

use std::cell::OnceCell;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::paths::{FILTERS, NIMBLE_TREND, filter, phase_means, phase_medians, trailing_means};
use super::trial::{FAR_RUN, RuleTrial};
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats::{self, Sums};

const PLAIN: usize = FILTERS.len() + 10;
pub(super) const PER_PERIOD: usize = 10;
pub(super) const COUNT: usize = PLAIN + 2 * PER_PERIOD;
/// The smoothed levels, which follow a series' mean and not its median.
pub(super) const MEAN_FOLLOWERS: Range<usize> = 1..4;

/// The rules are scored at these distances, and between them their errors are interpolated.
const RUNGS: [usize; 18] = [1, 2, 3, 4, 6, 8, 12, 18, 24, 36, 48, 72, 96, 144, 216, 336, 512, 768];
/// The share of a damped slope that is left after each step.
const DAMPING: f32 = 0.85;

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
    /// Whether the slope dies away.
    damped: bool,
    /// Whether it continues the series with its seasons in, and so owes nothing to their profiles.
    raw: bool,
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
    /// Over a longer stretch.
    pub far: f32,
}

type Scores = [Option<ExpertErrors>; COUNT];

pub(super) struct Experts {
    paths: Vec<Vec<f32>>,
    known: Vec<f32>,
    rules: Vec<Option<ExpertRule>>,
    /// Each period, with the path of its usual swing.
    swings: Vec<(usize, usize)>,
    /// How many origins each rule is scored on, and how many the long look spans.
    trials: usize,
    far_span: usize,
    scores: [OnceCell<Scores>; RUNGS.len()],
    /// The mean step of the whole history.
    drift: f32,
}

const SERIES: usize = 1;
const RAW: usize = 2;

impl Experts {
    pub(super) fn new(series: &Prepared, periods: [Option<usize>; 2]) -> Self {
        let longest = periods.into_iter().flatten().max().unwrap_or(0);
        let values = stats::last(&series.adjusted, (600 + 5 * longest).max(2048));
        let (count, raw) = (values.len(), series.unadjusted(values.len()));
        let drift = (values[count - 1] - values[0]) / (count - 1).max(1) as f32;
        let raw_median = stats::median(stats::last(&raw, 256));
        let mut experts = Self {
            paths: vec![vec![0.0; count], values.to_vec(), raw],
            known: stats::last(&series.known, count).to_vec(),
            rules: Vec::with_capacity(COUNT),
            swings: Vec::new(),
            trials: (2 * longest).clamp(192, 384),
            far_span: (3 * longest).max(1500),
            scores: Default::default(),
            drift,
        };

        let (plain, quick) = (ExpertRule::default(), experts.paths.len());
        for ((level, slope), (_, slope_gain, sloped)) in filter(values).into_iter().zip(FILTERS) {
            let level = experts.keep(level);
            let slope = if sloped { experts.keep(slope) } else { 0 };
            experts.add(ExpertRule { level, slope, fleeting: slope_gain > 0.0, ..plain });
        }
        let nimble = experts.rules[NIMBLE_TREND];
        experts.rules.push(nimble.map(|rule| ExpertRule { fleeting: false, damped: true, ..rule }));
        let (flat, sums) = (|value: f32| vec![value; count], Sums::new(values));
        let slope = experts.keep(flat(drift));
        experts.add(ExpertRule { level: SERIES, ..plain });
        experts.add(ExpertRule { level: SERIES, slope, ..plain });
        for path in [
            phase_medians(values, 1),
            flat(stats::median(stats::last(values, 32))),
            flat(stats::median(stats::last(values, 400))),
            trailing_means(&sums, count, longest.max(24)),
            trailing_means(&sums, count, experts.far_span),
        ] {
            let level = experts.keep(path);
            experts.add(ExpertRule { level, ..plain });
        }
        for level in [RAW, experts.keep(flat(raw_median))] {
            experts.add(ExpertRule { level, raw: true, ..plain });
        }
        let cycle_mean = experts.keep(trailing_means(&sums, count, periods[0].unwrap_or(1)));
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

        for path in [phase_medians(&self.paths[RAW], period), phase_means(self.paths[RAW].clone(), period)] {
            let echo = self.keep(path);
            self.add(ExpertRule { echo, period, raw: true, ..ExpertRule::default() });
        }

        let usual = phase_means(swing, period);
        let mut level = values[0];
        let follow = |at: usize| {
            level += 0.5 * (values[at] - at.checked_sub(period).map_or(0.0, |earlier| usual[earlier]) - level);
            level
        };
        let level = (0..values.len()).map(follow).collect();
        let (level, echo) = (self.keep(level), self.keep(usual));
        self.swings.push((period, echo));
        self.add(ExpertRule { level, echo, period, ..ExpertRule::default() });
        self.add(ExpertRule { level: cycle_mean, echo, period, ..ExpertRule::default() });
    }

    /// For each period, what the same phase of earlier cycles shows for a step: its last value and its usual swing.
    /// The history's last value is at 0.
    pub(super) fn echoes(&self, step: isize) -> [[f32; 2]; 2] {
        [0, 1].map(|nth| {
            let Some(&(period, swing)) = self.swings.get(nth) else { return [0.0; 2] };
            let lag = (step.max(1) as usize).next_multiple_of(period) as isize;
            let at = (self.known.len() - 1).checked_add_signed(step - lag);
            at.map_or([0.0; 2], |at| [self.paths[SERIES][at], self.paths[swing][at]])
        })
    }

    /// Each rule's view of the step `ahead`, whose profiles add up to `season`. They are scored at the distance
    /// `judged`, which is no further.
    pub(super) fn opinions(&self, ahead: usize, judged: usize, season: f32) -> [Option<Opinion>; COUNT] {
        let origin = self.paths[SERIES].len() - 1;
        let errors = self.errors(judged.min(origin.div_ceil(3)).max(1));
        std::array::from_fn(|index| {
            let rule = self.rules[index]?;
            let (lag, span) = (rule.lag(ahead), rule.lag(judged));
            let path = |index: usize, at: usize| self.paths[index][at];
            let (level, slope) = (path(rule.level, origin), path(rule.slope, origin));
            let (before, echoed) = (path(rule.before, origin.checked_sub(span)?), (origin + ahead).checked_sub(lag)?);
            let run = if rule.fleeting { judged } else { ahead };
            let echo = |at: usize| path(rule.echo, at) + (span / rule.period) as f32 * path(rule.trend, at);
            let mut value = level + rule.run(run) * slope - before + if lag > 0 { echo(echoed) } else { 0.0 };
            if ahead > judged {
                // Further out, a rate measured lately goes on only as far as the whole history bears it out.
                let (rate, steps) = match lag {
                    0 => (slope, ahead - run),
                    _ if rule.before > 0 => ((level - before) / span as f32, lag - span),
                    _ => (path(rule.trend, echoed) / rule.period as f32, lag - span),
                };
                value += steps as f32 * stats::median_of_three(0.0, rate, self.drift);
            }
            Some(Opinion { value: if rule.raw { value - season } else { value }, errors: errors[index] })
        })
    }

    fn errors(&self, distance: usize) -> Scores {
        let scored = |rung: usize| {
            self.scores[rung].get_or_init(|| dispatch!(Level::new(), simd => self.score(simd, RUNGS[rung])))
        };
        let below = RUNGS.partition_point(|&rung| rung <= distance) - 1;
        let Some(&next) = RUNGS.get(below + 1).filter(|_| RUNGS[below] < distance) else { return *scored(below) };
        let (near, far) = (scored(below), scored(below + 1));
        let between =
            |near: f32, far: f32| near + (far - near) * (distance - RUNGS[below]) as f32 / (next - RUNGS[below]) as f32;
        std::array::from_fn(|rule| {
            let near = near[rule]?;
            let far = far[rule].unwrap_or(near);
            Some(ExpertErrors {
                overall: between(near.overall, far.overall),
                lately: between(near.lately, far.lately),
                far: between(near.far, far.far),
            })
        })
    }

    /// Inlined, with all that it calls, so that it is compiled for the widest vectors that the CPU has.
    #[inline(always)]
    fn score<S: Simd>(&self, simd: S, distance: usize) -> Scores {
        let (mut scores, end) = ([None; COUNT], self.paths[SERIES].len().saturating_sub(distance));
        for (score, rule) in scores.iter_mut().zip(&self.rules) {
            let Some(rule) = *rule else { continue };
            let lag = rule.lag(distance);
            let start = end.saturating_sub(self.trials).max(lag);
            if end < start + if lag > 0 { 4 } else { 1 } {
                continue;
            }
            let middle = end - (end - start).div_ceil(5);
            let earliest = end.saturating_sub(self.far_span).max(lag);
            let trial = self.trial(rule, distance, earliest..end);
            let [early, late] = [start..middle, middle..end].map(|run| run.start - earliest..run.end - earliest);
            let (early, late) = (trial.misses(simd, early), trial.misses(simd, late));
            if early[1] + late[1] == 0.0 {
                continue;
            }
            let overall = (early[0] + late[0]) / (early[1] + late[1]);
            // A mean that has few real targets, or none, leans on the overall one.
            let mean = |[sum, count]: [f32; 2]| (sum + 0.5 * overall) / (count + 0.5);
            let far = if earliest + FAR_RUN < start { trial.far_misses(simd) } else { [0.0; 2] };
            *score = Some(ExpertErrors { overall, lately: mean(late), far: mean(far) });
        }
        scores
    }

    #[inline(always)]
    fn trial(&self, rule: ExpertRule, distance: usize, origins: Range<usize>) -> RuleTrial<'_> {
        let (lag, start) = (rule.lag(distance), origins.start);
        let at = |path: usize, first: usize| &self.paths[path][first..first + origins.len()];
        let echoed = |path: usize| at(path, start + distance - lag);
        let (actual, level) = (at(if rule.raw { RAW } else { SERIES }, start + distance), at(rule.level, start));
        let ([level, added, removed], factor) = match lag {
            0 => ([level, at(rule.slope, start), at(0, 0)], rule.run(distance)),
            _ if rule.trend > 0 => ([echoed(rule.echo), echoed(rule.trend), level], (lag / rule.period) as f32),
            _ => ([level, echoed(rule.echo), at(rule.before, start - lag)], 1.0),
        };
        let known = &self.known[start + distance..][..origins.len()];
        RuleTrial { actual, level, added, removed, known, factor }
    }
}

impl ExpertRule {
    /// How many times the slope is added in this many steps.
    fn run(self, steps: usize) -> f32 {
        if self.damped { DAMPING * (1.0 - DAMPING.powi(steps as i32)) / (1.0 - DAMPING) } else { steps as f32 }
    }

    fn lag(self, ahead: usize) -> usize {
        if self.period == 0 { 0 } else { ahead.next_multiple_of(self.period) }
    }
}
