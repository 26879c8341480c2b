//! The terms of consecutive periods, worked out once for all the keys that span them.

use std::ops::Range;

use super::clock::DateClock;
use super::holidays::Holidays;
use super::terms::{set_terms, term_count};

#[derive(Debug, Clone)]
pub(crate) struct PeriodTerms {
    pub periods: Range<i64>,
    /// How many terms there are, set or not.
    pub count: usize,
    /// Where each period's cells start, and where the last one's end.
    edges: Vec<usize>,
    /// A term and its value. A period has each term once at most.
    cells: Vec<(u32, f32)>,
}

impl PeriodTerms {
    pub(crate) fn new(clock: &DateClock, holidays: &Holidays, periods: Range<i64>) -> Self {
        let (count, mut edges) = (term_count(holidays), vec![0]);
        let mut cells: Vec<(u32, f32)> = Vec::with_capacity(12 * periods.clone().count());
        let mut latest = vec![usize::MAX; count];
        for period in periods.clone() {
            let first = cells.len();
            set_terms(clock, holidays, period, |term, value| {
                if (first..cells.len()).contains(&latest[term]) {
                    cells[latest[term]].1 += value;
                } else {
                    latest[term] = cells.len();
                    cells.push((term as u32, value));
                }
            });
            edges.push(cells.len());
        }
        Self { periods, count, edges, cells }
    }

    pub(crate) fn covers(&self, periods: &Range<i64>) -> bool {
        self.periods.start <= periods.start && periods.end <= self.periods.end
    }

    /// Each term of a period, with its value.
    #[inline]
    pub(crate) fn of(&self, period: i64) -> impl Iterator<Item = (usize, f32)> {
        let place = (period - self.periods.start) as usize;
        self.cells[self.edges[place]..self.edges[place + 1]].iter().map(|&(term, value)| (term as usize, value))
    }
}
