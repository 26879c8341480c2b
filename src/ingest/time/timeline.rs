//! The rows of a table in order of key and time.

use std::ops::Range;

use foldhash::HashSet;

use super::column::UNREAD;
use crate::ingest::columns::keys;

/// Enough neighbours to tell a frequency by.
const SAMPLE_PAIRS: usize = 20_000;

#[derive(Debug)]
pub(crate) struct Timeline {
    /// Rows with the same key and time stay in the order of the file. Those with no time are left out.
    pub rows: Vec<u32>,
    /// One for each of `rows`: its moment, and later its step.
    pub times: Vec<i64>,
    /// The rows that came to the step of the row before them from another moment.
    pub near: HashSet<u32>,
    /// Where each key's rows start, and where the last key's end.
    bounds: Vec<usize>,
}

impl Timeline {
    /// `keys` has the key of each row, or is empty if there is one.
    pub(crate) fn new(moments: Vec<i64>, keys: &[u32], key_count: usize) -> Self {
        // The usual case: one series, in order. Unread rows would sort first.
        if key_count == 1 && moments.first() != Some(&UNREAD) && moments.is_sorted() {
            let (rows, bounds) = ((0..moments.len() as u32).collect(), vec![0, moments.len()]);
            return Self { rows, times: moments, near: HashSet::default(), bounds };
        }
        let key = |row: usize| keys.get(row).map_or(0, |&key| key as usize);
        let read = || (0..moments.len()).filter(|&row| moments[row] != UNREAD);
        let mut bounds = vec![0; key_count + 1];
        read().for_each(|row| bounds[key(row) + 1] += 1);
        (0..key_count).for_each(|key| bounds[key + 1] += bounds[key]);
        let (mut rows, mut next) = (vec![0; bounds[key_count]], bounds.clone());
        for row in read() {
            rows[next[key(row)]] = row as u32;
            next[key(row)] += 1;
        }
        for run in bounds.windows(2) {
            rows[run[0]..run[1]].sort_by_key(|&row| moments[row as usize]);
        }
        let is_in_order = rows.len() == moments.len() && rows.is_sorted();
        let times = if is_in_order { moments } else { rows.iter().map(|&row| moments[row as usize]).collect() };
        Self { rows, times, near: HashSet::default(), bounds }
    }

    /// Where each key is in `rows` and `times`.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = Range<usize>> + Clone + use<'_> {
        self.bounds.windows(2).map(|run| run[0]..run[1])
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = &[i64]> + Clone {
        self.ranges().map(|range| &self.times[range])
    }

    /// A key's steps, each with its rows.
    pub(crate) fn steps(&self, key: usize) -> impl Iterator<Item = (i64, &[u32])> + Clone {
        let range = self.bounds[key]..self.bounds[key + 1];
        self.times[range.clone()].chunk_by(|a, b| a == b).scan(range.start, |start, same| {
            *start += same.len();
            Some((same[0], &self.rows[*start - same.len()..*start]))
        })
    }

    /// A sample of the different times that are neighbours within a key.
    pub(crate) fn pairs(&self) -> Vec<(i64, i64)> {
        let all = || {
            self.runs().flat_map(|run| run.windows(2)).filter(|pair| pair[0] != pair[1]).map(|pair| (pair[0], pair[1]))
        };
        // Stretches, and not every nth, which could fall in step with the week.
        let stride = all().count().div_ceil(SAMPLE_PAIRS).max(1);
        all().enumerate().filter(|(at, _)| (at / 100).is_multiple_of(stride)).map(|(_, pair)| pair).collect()
    }

    /// The same for all keys as one.
    pub(crate) fn pooled_pairs(&self) -> Vec<(i64, i64)> {
        Self::new(self.times.clone(), &[], 1).pairs()
    }

    /// Takes out the rows at some times, and returns them.
    pub(crate) fn remove(&mut self, is_unwanted: impl Fn(i64) -> bool) -> Vec<u32> {
        let places: Vec<usize> = (0..self.times.len()).filter(|&at| is_unwanted(self.times[at])).collect();
        let removed = places.iter().map(|&at| self.rows[at]).collect();
        if !places.is_empty() {
            self.bounds.iter_mut().for_each(|bound| *bound -= places.partition_point(|at| at < bound));
            keys::remove(&mut self.rows, &places);
            keys::remove(&mut self.times, &places);
        }
        removed
    }

    /// Replaces each time, given its key. The order must not change.
    pub(crate) fn replace(&mut self, mut step: impl FnMut(usize, i64) -> i64) {
        for (key, run) in self.bounds.windows(2).enumerate() {
            let mut previous = None;
            for at in run[0]..run[1] {
                let (old, new) = (self.times[at], step(key, self.times[at]));
                if previous.is_some_and(|(other_old, other_new)| other_new == new && other_old != old) {
                    self.near.insert(self.rows[at]);
                }
                (self.times[at], previous) = (new, Some((old, new)));
            }
        }
    }

    /// Replaces the times a key at a time.
    pub(crate) fn replace_runs(&mut self, steps: impl FnMut(&[i64]) -> Vec<i64>) {
        let mut steps = self.runs().filter(|run| !run.is_empty()).flat_map(steps).collect::<Vec<_>>().into_iter();
        self.replace(|_, time| steps.next().unwrap_or(time));
    }
}
