//! What a point is expected to be: on the line through the latest points, or as in earlier cycles.

use super::rule::{ComparedSeason, KeyPoints, Trouble, trouble_at};

pub(super) const MOST_CYCLES: usize = 5;
/// The line is fitted to about this many points.
const LINE_POINTS: usize = 192;
/// A cycle counts once its level has been compared with the present over this many points.
const LEAST_COMPARED: usize = 6;

/// A least-squares line whose memory grows to [`LINE_POINTS`].
#[derive(Debug, Clone, Default)]
pub(crate) struct RunningLine {
    pub level: f64,
    pub slope: f64,
    /// Of the latest point.
    pub step: i64,
    pub points: usize,
}

impl RunningLine {
    pub(super) fn expect(&self, step: i64) -> Option<f64> {
        (self.points > 0).then(|| self.level + self.slope * (step - self.step) as f64)
    }

    pub(super) fn learn(&mut self, step: i64, value: f64) {
        let expected = self.expect(step).unwrap_or(value);
        self.points = (self.points + 1).min(LINE_POINTS);
        let count = self.points as f64;
        let share = (value - expected) / (count * (count + 1.0));
        self.level = expected + 2.0 * (2.0 * count - 1.0) * share;
        self.slope += 6.0 * share / (step - self.step).max(1) as f64;
        self.step = step;
    }
}

/// The level of late, and that of the same stretch some cycles earlier. Their ratio carries growth over.
#[derive(Debug, Clone, Default)]
pub(crate) struct EarlierCycle {
    pub now: f64,
    pub then: f64,
    pub points: usize,
    /// Whether `then` is from before the latest lasting change.
    pub precedes_change: bool,
}

/// Where a key stands, as far as its references need to know.
#[derive(Clone, Copy)]
pub(super) struct Situation<'a> {
    pub points: KeyPoints<'a>,
    /// Those that have ended.
    pub troubles: &'a [Trouble],
    /// The start of the trouble that is going on.
    pub troubled_since: Option<i64>,
    /// The start of the latest lasting change.
    pub changed_at: i64,
    pub has_negative: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct EarlierCycles {
    pub cycles: [EarlierCycle; MOST_CYCLES],
}

impl EarlierCycles {
    /// The median of what each cycle suggests. `simpler` is what the next simpler reference expects.
    pub(super) fn expect(
        &self,
        season: ComparedSeason,
        key: Situation,
        (step, value): (i64, f64),
        simpler: f64,
    ) -> Option<f64> {
        let (mut guesses, mut count, mut is_tainted) = ([0.0; MOST_CYCLES], 0, false);
        for (nth, cycle) in self.cycles[..season.cycles].iter().enumerate() {
            let earlier = key.points.earlier(step, (nth + 1) * season.period);
            let is_usable = cycle.points >= LEAST_COMPARED
                && cycle.precedes_change == (earlier < key.changed_at)
                && key.troubled_since.is_none_or(|start| earlier < start);
            let Some(then) = is_usable.then(|| key.points.at(earlier)).flatten() else { continue };
            let grows_by_ratio = !key.has_negative && cycle.then > 0.0;
            guesses[count] =
                if grows_by_ratio { then * (cycle.now / cycle.then) } else { then + cycle.now - cycle.then };
            count += 1;
            is_tainted |= count < 3 && trouble_at(key.troubles, earlier).is_some();
        }
        // Too few for a median to outvote trouble, which may or may not be a habit, so either outcome is expected.
        if is_tainted && count < 3 {
            let (first, second) = (guesses[0], if count == 1 { simpler } else { guesses[1] });
            return Some(if (first - value).abs() < (second - value).abs() { first } else { second });
        }
        guesses[..count].sort_unstable_by(f64::total_cmp);
        (count > 0).then(|| guesses[count / 2].midpoint(guesses[(count - 1) / 2]))
    }

    /// The levels are means over about `memory` points.
    pub(super) fn learn(&mut self, season: ComparedSeason, key: Situation, (step, value): (i64, f64), memory: usize) {
        for (nth, cycle) in self.cycles[..season.cycles].iter_mut().enumerate() {
            let earlier = key.points.earlier(step, (nth + 1) * season.period);
            let is_normal = |_: &f64| trouble_at(key.troubles, earlier).is_none_or(|trouble| trouble.is_accepted);
            let Some(then) = key.points.at(earlier).filter(is_normal) else { continue };
            let precedes_change = earlier < key.changed_at;
            if cycle.precedes_change != precedes_change {
                *cycle = EarlierCycle { precedes_change, ..EarlierCycle::default() };
            }
            cycle.points = (cycle.points + 1).min(memory);
            cycle.now += (value - cycle.now) / cycle.points as f64;
            cycle.then += (then - cycle.then) / cycle.points as f64;
        }
    }
}
