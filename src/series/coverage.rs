//! Which sums are of whole periods.

use super::calendar::Calendar;

/// The stretch of time that the rows of a series of sums cover, in moments of its grid. A sum is too low if the rows
/// start late in its period or end early, so it is withheld until the rest has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Coverage {
    pub first: i64,
    pub last: i64,
    /// How long after its start a whole period may have its first row.
    pub lead: i64,
    /// How long before its end it may have its last.
    pub tail: i64,
}

impl Coverage {
    /// The first step and the last, if they are covered only in part.
    pub(crate) fn part_steps(self, calendar: &Calendar) -> Vec<i64> {
        let grid = calendar.grid;
        let (first, last) = (grid.floor(self.first), grid.floor(self.last));
        let ends = [
            (first, self.first - grid.moment(first) > self.lead),
            (last, grid.moment(last + 1) - self.last > self.tail),
        ];
        let mut steps: Vec<i64> =
            ends.iter().filter(|(_, is_part)| *is_part).map(|(at, _)| at - calendar.origin).collect();
        steps.dedup();
        steps
    }
}
