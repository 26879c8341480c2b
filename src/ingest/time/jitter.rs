//! Samples that are meant to be evenly spaced, but come a little early or late, or from a clock that drifts.

use super::arithmetic::{median, mode, residual, share};
use super::timeline::Timeline;
use crate::series::TimeGrid;
use crate::series::civil::{HOUR, MILLISECOND, MINUTE, SECOND, div_round};

/// The phase at the end of a series is the median of this many samples.
const PHASE_SAMPLES: usize = 31;

/// The phase follows this fraction of each sample's error: quick enough for drift, too slow for jitter.
const FOLLOWING: i64 = 5;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sampler {
    /// The step that it was set to.
    pub every: i64,
    /// The step that it kept.
    actual: i64,
    /// The mean error of a gap.
    noise: i64,
    /// Most gaps are exact, so the odd one is a stray row and not jitter.
    pub is_steady: bool,
}

impl Sampler {
    /// None if the gaps are those of irregular events.
    pub(crate) fn of(gaps: &[i64]) -> Option<Self> {
        let usual = median(gaps.iter().copied());
        let single: Vec<i64> = gaps.iter().copied().filter(|gap| (gap - usual).abs() <= usual * 2 / 3).collect();
        let mean = (single.iter().map(|&gap| i128::from(gap)).sum::<i128>() / single.len() as i128) as i64;
        let commonest = mode(single.iter().copied());
        let is_steady = share(gaps, |gap| gap % commonest == 0) >= 0.9;
        let errors: Vec<i64> =
            gaps.iter().filter(|&&gap| gap < 4 * mean).map(|&gap| residual(gap, mean).abs()).collect();
        let noise = (errors.iter().map(|&error| i128::from(error)).sum::<i128>() / errors.len().max(1) as i128) as i64;
        let every = if is_steady { commonest } else { round_step(mean, 2 * noise / (single.len() as i64).isqrt()) };
        let is_even = share(gaps, |gap| 2 * gap < mean) <= 0.05
            && noise as f64 <= if gaps.len() < 10 { 0.1 } else { 0.21 } * mean as f64;
        let drifts = !is_steady && (mean - every).abs().saturating_mul(single.len() as i64) > every / 2;
        is_even.then_some(Self { every, actual: if drifts { mean } else { every }, noise, is_steady })
    }

    /// Numbers the samples of each key back from its last, so that the grid is right where the forecast starts.
    pub(crate) fn place(self, timeline: &mut Timeline) -> TimeGrid {
        let Some(latest) = timeline.runs().max_by_key(|run| run.last()).filter(|run| !run.is_empty()) else {
            return TimeGrid::Elapsed { anchor: 0, every: self.every, earlier_every: self.every };
        };
        let anchor = self.round_phase(self.last_phase(latest));
        let (steps, first) = self.count_back(latest).last().map_or((0, anchor), |steps| (steps, latest[0]));
        let drifts = steps > 0 && (anchor - first - steps * self.every).abs() > self.every / 2;
        let earlier_every = if drifts { ((anchor - first) / steps).max(1) } else { self.every };
        let grid = TimeGrid::Elapsed { anchor, every: self.every, earlier_every };
        timeline.replace_runs(|run| {
            let last = grid.nearest(self.last_phase(run)).0;
            let mut positions: Vec<i64> = self.count_back(run).map(|steps| last - steps).collect();
            positions.reverse();
            positions
        });
        grid
    }

    /// When the last sample was due.
    fn last_phase(self, run: &[i64]) -> i64 {
        let last = run[run.len() - 1];
        let count = if self.actual == self.every { PHASE_SAMPLES } else { 5 };
        last + median(run.iter().rev().take(count).map(|moment| residual(moment - last, self.actual)))
    }

    /// To a round time, if the jitter cannot tell the difference.
    fn round_phase(self, phase: i64) -> i64 {
        let tolerance = if self.is_steady { 0 } else { (2 * self.noise).min(self.every / 4) };
        let units = [self.every, MINUTE, SECOND, MILLISECOND].into_iter().filter(|&unit| unit <= self.every);
        phase - units.map(|unit| residual(phase, unit)).find(|error| error.abs() <= tolerance).unwrap_or(0)
    }

    /// For each sample from the last to the first, how many steps it is before the last.
    fn count_back(self, run: &[i64]) -> impl Iterator<Item = i64> {
        run.iter().rev().scan((self.last_phase(run), 0), move |(due, total), &moment| {
            let steps = div_round(*due - moment, self.actual).max(0);
            *due -= steps * self.actual;
            *due += (moment - *due) / FOLLOWING;
            *total += steps;
            Some(*total)
        })
    }
}

/// The step that someone would have set, for a measured one that may be off by `error`.
fn round_step(measured: i64, error: i64) -> i64 {
    let sixtieths = [1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30];
    let round = [SECOND, MINUTE]
        .into_iter()
        .flat_map(|unit| sixtieths.map(|count| count * unit))
        .chain([1, 2, 3, 4, 6, 8, 12].map(|count| count * HOUR))
        .chain([1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500].map(|count| count * MILLISECOND));
    let nearest =
        round.min_by_key(|step| (step - measured).abs()).filter(|step| (step - measured).abs() <= step / 25 + error);
    nearest.unwrap_or_else(|| {
        let unit = [MINUTE, SECOND, MILLISECOND].into_iter().find(|unit| measured >= 7 * unit).unwrap_or(1);
        div_round(measured, unit) * unit
    })
}
