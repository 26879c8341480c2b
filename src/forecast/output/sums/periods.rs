//! Which steps each row of a sum stands for.

use std::ops::Range;

use super::options::{Period, Summing};
use crate::series::civil::DAY;
use crate::series::{Calendar, Frequency, Series};

/// 5 January 1970.
const A_MONDAY: i64 = 4 * DAY;

pub(crate) struct Periods<'a> {
    summing: &'a Summing,
    steps: &'a Calendar,
    /// With a step for each period. None if the rows are the steps, or the one horizon.
    periods: Option<Calendar>,
    /// The series' first step, before which nothing is known.
    first_step: i64,
}

/// The rows of one key or group.
pub(super) struct PeriodRows {
    /// The first row's position among all that the key could have, from 1.
    pub first_index: usize,
    /// Its step on the rows' calendar.
    pub first_row: i64,
    pub rows: Vec<PeriodSteps>,
}

pub(super) struct PeriodSteps {
    pub steps: Range<i64>,
    /// Whether the period has other steps too.
    pub is_cut: bool,
}

impl<'a> Periods<'a> {
    pub(crate) fn new(summing: &'a Summing, series: &'a Series) -> Self {
        let steps = &series.calendar;
        let grid = match summing.per {
            None | Some(Period::Horizon) => None,
            Some(Period::Week) if steps.grid.frequency() == Some(Frequency::Days(7)) => None,
            // Days off would get rows of nothing.
            Some(Period::Day) if steps.grid.frequency() == Some(Frequency::WorkingDays) => None,
            Some(Period::Day) => Some((0, Frequency::Days(1))),
            Some(Period::Week) => Some((A_MONDAY, Frequency::Days(7))),
            Some(Period::Month) => Some((0, Frequency::Months(1))),
            Some(Period::Quarter) => Some((0, Frequency::Months(3))),
            Some(Period::Year) => Some((0, Frequency::Months(12))),
        };
        let periods = grid.map(|(start, length)| Calendar::starting(start, length, steps.zone.clone(), steps.style));
        Self { summing, steps, periods, first_step: series.steps().map_or(0, |steps| steps.start) }
    }

    /// What the rows are steps of.
    pub(super) fn calendar(&self) -> &Calendar {
        self.periods.as_ref().unwrap_or(self.steps)
    }

    /// How many rows a key has at most.
    pub(crate) fn count(&self, ahead: Range<i64>) -> usize {
        let shown = self.shown(self.first_step, &ahead);
        match self.summing.per {
            _ if shown.is_empty() => 0,
            Some(Period::Horizon) => 1,
            _ => (self.row_of(shown.end - 1) - self.row_of(shown.start) + 1) as usize,
        }
    }

    /// For a key that began at `start`, and is forecast for the steps `ahead`.
    pub(super) fn rows(&self, start: i64, ahead: Range<i64>) -> PeriodRows {
        let (shown, Summing { from, to, per, .. }) = (self.shown(start, &ahead), self.summing);
        if shown.is_empty() {
            return PeriodRows { first_index: 1, first_row: 0, rows: Vec::new() };
        }
        let first_row = self.row_of(shown.start);
        // A key that did not exist yet lacks nothing.
        let known_from = if shown.start == start { self.first_step } else { shown.start };
        let row = |period: Range<i64>| PeriodSteps {
            steps: period.start.max(shown.start)..period.end.min(shown.end),
            is_cut: period.start < known_from.max(from.unwrap_or(i64::MIN)) || period.end > shown.end,
        };
        if *per == Some(Period::Horizon) {
            let asked = from.unwrap_or(ahead.start)..to.map_or(ahead.end, |to| to + 1);
            // Every key's row has the same stamp, even that of one which begins later.
            let first_row = asked.start.max(self.first_step);
            return PeriodRows {
                first_index: (first_row - start).max(0) as usize + 1,
                first_row,
                rows: vec![row(asked)],
            };
        }
        let rows = (first_row..=self.row_of(shown.end - 1)).map(|at| row(self.start_of(at)..self.start_of(at + 1)));
        PeriodRows { first_index: (first_row - self.row_of(start)) as usize + 1, first_row, rows: rows.collect() }
    }

    /// The history that was asked for, the period that has begun, and the forecast, all between `from` and `to`.
    fn shown(&self, start: i64, ahead: &Range<i64>) -> Range<i64> {
        let first = match self.summing.per {
            Some(Period::Horizon) => self.summing.from.unwrap_or(ahead.start),
            _ => {
                let (begun, earliest) = (self.row_of(ahead.start), self.row_of(start.min(ahead.start)));
                self.start_of(begun - (self.summing.history.min((begun - earliest) as usize) as i64))
            }
        };
        let within = self.summing.steps();
        first.max(start).max(*within.start())..ahead.end.min(within.end() + 1)
    }

    /// A step belongs wholly to the period of its stamp.
    fn row_of(&self, step: i64) -> i64 {
        let row = |periods: &Calendar| Some(periods.first_step_from(self.steps.wall(step)? + 1) - 1);
        self.periods.as_ref().and_then(row).unwrap_or(step)
    }

    fn start_of(&self, row: i64) -> i64 {
        let wall = self.periods.as_ref().and_then(|periods| periods.wall(row));
        wall.map_or(row, |wall| self.steps.first_step_from(wall))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forecast::output::sums::options::Aggregate;
    use crate::series::Zone;

    /// Each row's stamp, its number of steps, and a `*` if it is cut.
    fn rows(calendar: Calendar, per: Period, history: usize, ahead: Range<i64>) -> String {
        let series = Series::from_values(calendar, vec![1.0; ahead.start as usize]);
        let summing = Summing { group: None, per: Some(per), aggregate: Aggregate::Sum, from: None, to: None, history };
        let periods = Periods::new(&summing, &series);
        let PeriodRows { first_row, rows, .. } = periods.rows(0, ahead.clone());
        assert_eq!(rows.len(), periods.count(ahead));
        let describe = |(row, PeriodSteps { steps, is_cut }): (i64, PeriodSteps)| {
            format!("{} {}{}", periods.calendar().stamp(row).unwrap(), steps.count(), if is_cut { "*" } else { "" })
        };
        (first_row..).zip(rows).map(describe).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn periods_follow_the_calendar_and_say_when_they_are_cut() {
        let from = |start, frequency| Calendar::parse(start, frequency).unwrap();
        let months = rows(from("2024-01-10", "daily"), Period::Month, 9, 30..60);
        assert_eq!(months, "2024-01-01 22*, 2024-02-01 29, 2024-03-01 9*");
        assert_eq!(rows(from("2024-01-01", "weekdays"), Period::Week, 0, 7..15), "2024-01-08 5, 2024-01-15 5");
        assert_eq!(rows(from("2024-01-01", "weekdays"), Period::Day, 0, 4..6), "2024-01-05 1, 2024-01-08 1");
        assert_eq!(rows(from("2024-01-04", "weekly"), Period::Week, 0, 2..3), "2024-01-18 1");
        assert_eq!(rows(from("2024-01-31", "monthly"), Period::Quarter, 0, 4..9), "2024-04-01 3, 2024-07-01 3");
        assert_eq!(rows(from("2024-01-01", "daily"), Period::Horizon, 0, 4..9), "2024-01-05 5");
    }

    #[test]
    fn a_day_on_which_the_clocks_change_has_23_hours() {
        let mut calendar = Calendar::parse("2026-03-27T23:00:00Z", "hourly").unwrap();
        calendar.zone = Zone::parse("Europe/Berlin").unwrap();
        assert_eq!(
            rows(calendar, Period::Day, 0, 24..71),
            "2026-03-29T00:00:00+01:00 23, 2026-03-30T00:00:00+02:00 24"
        );
    }
}
