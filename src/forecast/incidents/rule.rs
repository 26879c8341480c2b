//! What decides a key's incidents: the rule's settings in steps, and the points as it sees them.

use std::ops::Range;

use serde::Serialize;

/// Squares of larger values would overflow.
const LARGEST: f64 = 1e150;

/// The side on which a series left what was expected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    Down,
    Up,
}

/// The least departure from what was expected that is worth an incident.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) enum MinChange {
    InUnits(f64),
    ShareOfExpected(f64),
}

/// A season, and how many of its earlier cycles are compared.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct ComparedSeason {
    pub period: usize,
    pub cycles: usize,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct IncidentRule {
    /// The shorter first.
    pub seasons: Vec<ComparedSeason>,
    /// The points in one block of records.
    pub block: usize,
    /// This many normal points in a row end an incident.
    pub calm: usize,
    /// After this many points, trouble is taken for the new normal.
    pub lasting: usize,
    /// Multiplies every score.
    pub gain: f64,
    /// None for both.
    pub direction: Option<Direction>,
    pub min_change: Option<MinChange>,
    /// The steps for which trouble must go on before it is an incident.
    pub wait: i64,
    /// In order. They are cut to the series' extent, which moves.
    #[serde(skip)]
    pub excluded: Vec<Range<i64>>,
}

/// A stretch in which a key was not as expected. It is an incident if the `alert` options let it open.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Trouble {
    /// In hindsight, the first step that was off.
    pub start: i64,
    pub opened: Option<i64>,
    /// The step at which it was known to be over.
    pub end: Option<i64>,
    /// Whether it ended by becoming the new normal.
    pub is_accepted: bool,
    pub direction: Direction,
    /// Of its worst point, as are the next two.
    pub score: f64,
    pub actual: f64,
    pub expected: f64,
}

impl Trouble {
    pub(crate) fn is_open_at(&self, step: i64) -> bool {
        self.opened.is_some_and(|opened| opened <= step) && self.end.is_none_or(|end| step < end)
    }
}

/// The trouble that a step lies in. They are in order, and do not overlap.
pub(crate) fn trouble_at(troubles: &[Trouble], step: i64) -> Option<&Trouble> {
    let begun = &troubles[..troubles.partition_point(|trouble| trouble.start <= step)];
    begun.last().filter(|trouble| trouble.end.is_none_or(|end| step < end))
}

/// One key's values by step.
#[derive(Clone, Copy)]
pub(crate) struct KeyPoints<'a> {
    pub rule: &'a IncidentRule,
    pub start: i64,
    pub values: &'a [f64],
    /// Under `gaps=zero`, a key that stopped has had zeros since, up to this step.
    pub end: i64,
    /// Each step from which the local clock has another offset, and that offset in steps.
    pub clock: &'a [(i64, i64)],
}

impl KeyPoints<'_> {
    /// None where it is missing or excluded.
    pub(crate) fn at(&self, step: i64) -> Option<f64> {
        let stored = self.values.get(usize::try_from(step - self.start).ok()?).copied();
        let value = stored.or((step < self.end).then_some(0.0)).filter(|value| !value.is_nan())?;
        let begun = self.rule.excluded.partition_point(|stretch| stretch.start <= step);
        let is_excluded = self.rule.excluded[..begun].last().is_some_and(|stretch| step < stretch.end);
        (!is_excluded).then(|| value.clamp(-LARGEST, LARGEST))
    }

    /// The step that was `steps` earlier by the local clock, since people keep their hours when the clocks change.
    pub(crate) fn earlier(&self, step: i64, steps: usize) -> i64 {
        let offset = |step| self.clock[..self.clock.partition_point(|&(from, _)| from <= step)].last().map(|at| at.1);
        let then = step - steps as i64;
        (then + offset(step).zip(offset(then)).map_or(0, |(now, then)| now - then)).min(step - 1)
    }
}
