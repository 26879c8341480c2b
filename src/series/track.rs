//! One key's values and covariates.

use std::ops::Range;

use super::covariate::Covariate;
use super::patch::{StepValues, Tally, TrackPatch};
use super::rules::Gaps;
use super::sliding::SlidingVec;

/// One key's data. An unkeyed series has one, whose key is empty.
#[derive(Debug, Clone, Default)]
pub struct Track {
    /// Its labels, joined with `/`.
    pub key: String,
    /// One for each of the series' `by` columns.
    pub labels: Vec<String>,
    /// The calendar step of `values[0]`.
    pub start: i64,
    /// NaN is missing. Leading gaps are kept, and the last value is never missing.
    pub values: SlidingVec<f64>,
    /// A column for each covariate, from `start`. NaN is missing. Each is at least as long as `values`, and what runs
    /// past them is the future.
    pub covariates: Vec<SlidingVec<f64>>,
    /// Why this key cannot be forecast from its own history. A track with no values always has one.
    pub error: Option<String>,
    /// For the values and then each covariate, from `start`, as far as the series keeps them.
    pub(crate) tallies: Vec<SlidingVec<Tally>>,
    /// Steps before the first value or after the last that `gaps=zero` must leave missing. In order.
    pub(crate) unknown: Vec<i64>,
    /// The last step that was sent with a null or a placeholder.
    pub(crate) last_null: Option<i64>,
    /// The sums of periods that are not yet whole, by step and in order. They are gaps among `values`.
    pub(crate) withheld: Vec<(i64, f64)>,
}

impl Track {
    /// The step after the last value, at which a forecast starts.
    pub fn end(&self) -> i64 {
        self.start + self.values.len() as i64
    }

    /// Whether it has no value yet, but a plan for the step `origin` or a later one.
    pub(crate) fn is_only_planned(&self, covariates: &[Covariate], origin: i64) -> bool {
        let mut plans = covariates.iter().zip(&self.covariates).filter(|(covariate, _)| covariate.known_ahead);
        self.values.is_empty()
            && plans.any(|(_, plan)| plan.iter().skip(self.position(origin)).any(|cell| !cell.is_nan()))
    }

    /// The step after the last that was sent, to which a value with no stamp goes.
    pub(crate) fn next_step(&self) -> i64 {
        let sent = self.last_null.max(self.withheld.last().map(|&(step, _)| step));
        sent.map_or(self.end(), |last| self.end().max(last + 1))
    }

    /// The steps that it has room for, the future of its covariates included.
    pub(crate) fn extent(&self) -> Range<i64> {
        self.start..self.start + self.columns().map(|column| column.len()).max().unwrap_or(0) as i64
    }

    /// Column 0 is the values, and the covariates follow.
    pub(crate) fn column(&self, column: usize) -> &[f64] {
        column.checked_sub(1).map_or(&self.values, |nth| &self.covariates[nth])
    }

    /// A column's value at a step, if it has one, and the rows behind it if those were counted.
    pub(crate) fn cell(&self, column: usize, step: i64) -> Option<(f64, Option<Tally>)> {
        let at = usize::try_from(step - self.start).ok()?;
        let withheld = || self.withheld.iter().find(|held| column == 0 && held.0 == step).map(|held| held.1);
        let value = self.column(column).get(at).copied().filter(|value| !value.is_nan()).or_else(withheld)?;
        let tally = self.tallies.get(column).and_then(|tallies| tallies.get(at)).filter(|tally| tally.rows > 0);
        Some((value, tally.copied()))
    }

    pub(super) fn missing(&self) -> u64 {
        (self.values.len() - count_real(&self.values)) as u64
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let numbers = self.columns().map(SlidingVec::heap_bytes).chain(self.tallies.iter().map(SlidingVec::heap_bytes));
        // The key's text is held three times: as itself, as its labels and in the index.
        let texts = 3 * self.key.len() + (2 + self.labels.len()) * size_of::<String>();
        size_of::<Self>() + numbers.sum::<usize>() + size_of_val(&self.unknown[..]) + texts
    }

    /// Returns the change in the number of missing values.
    pub(super) fn apply(&mut self, change: &TrackPatch, gaps: Gaps, fills_every_gap: bool) -> i64 {
        let (old_length, old_steps) = (self.values.len(), self.start..self.end());
        let old_real = (gaps == Gaps::Zero).then(|| self.real_steps());
        if change.first < self.start {
            let added = (self.start - change.first) as usize;
            self.columns_mut().for_each(|column| column.grow_front(added, f64::NAN));
            self.tallies.iter_mut().for_each(|tallies| tallies.grow_front(added, Tally::default()));
            self.start = change.first;
        }
        let replaced = change.values.steps().take_while(|&step| step < old_steps.end);
        let replaced = replaced.filter(|&step| self.cell(0, step).is_some()).count();
        let mut added = count_real(&change.values.values);
        for (column, changes) in [&change.values].into_iter().chain(&change.covariates).enumerate() {
            self.write(column, changes);
        }
        if let Some(old_real) = old_real {
            self.unknown.extend(&change.unknown);
            self.unknown.sort_unstable();
            self.unknown.dedup();
            let (old, new) =
                if fills_every_gap { (old_steps, self.start..self.end()) } else { (old_real, self.real_steps()) };
            added += self.fill_with_zeros(&old, &new);
        }
        self.last_null = self.last_null.max(change.last_null);
        // What could not be read was stored as missing, so a key that is written to again can be forecast.
        if !change.values.values.is_empty() {
            self.error = None;
        }
        self.tidy();
        (self.values.len() as i64 - old_length as i64) - (added as i64 - replaced as i64)
    }

    /// Returns the change in the number of missing values.
    pub(super) fn withhold(&mut self, step: i64) -> i64 {
        let (length, at) = (self.values.len(), self.position(step));
        let Some(value) = self.values.get_mut(at).filter(|value| step >= self.start && !value.is_nan()) else {
            return 0;
        };
        self.withheld.push((step, std::mem::replace(value, f64::NAN)));
        self.tidy();
        self.values.len() as i64 - length as i64 + 1
    }

    /// Undoes [`Self::withhold`].
    pub(super) fn release(&mut self, gaps: Gaps) -> i64 {
        let Some(&(first, _)) = self.withheld.first() else { return 0 };
        let mut change = TrackPatch { first, ..TrackPatch::default() };
        self.withheld.drain(..).for_each(|(step, value)| change.values.push(step, value, None));
        let error = self.error.take().filter(|_| !self.values.is_empty());
        let missing = self.apply(&change, gaps, false);
        self.error = error;
        missing
    }

    /// Returns how many of the steps that went were missing.
    pub(super) fn drop_before(&mut self, step: i64) -> u64 {
        let count = self.position(step);
        let gone = &self.values[..count.min(self.values.len())];
        let missing = gone.len() - count_real(gone);
        self.columns_mut().for_each(|column| column.drop_front(count));
        self.tallies.iter_mut().for_each(|tallies| tallies.drop_front(count));
        self.unknown.retain(|&unknown| unknown >= step);
        self.withheld.retain(|&(held, _)| held >= step);
        self.start = self.start.max(step);
        self.tidy();
        missing as u64
    }

    /// Steps between others stay, as gaps.
    pub(super) fn erase(&mut self, steps: &Range<i64>) {
        let positions = self.position(steps.start)..self.position(steps.end);
        self.columns_mut().for_each(|column| clear(column, &positions, f64::NAN));
        self.tallies.iter_mut().for_each(|tallies| clear(tallies, &positions, Tally::default()));
        self.unknown.retain(|step| !steps.contains(step));
        self.withheld.retain(|(step, _)| !steps.contains(step));
        self.last_null = self.last_null.filter(|step| !steps.contains(step));
        if positions.start == 0 && !self.extent().is_empty() {
            self.drop_before(steps.end);
        }
        self.tidy();
    }

    /// Restores the invariants.
    pub(super) fn tidy(&mut self) {
        let length = self.values.iter().rposition(|value| !value.is_nan()).map_or(0, |last| last + 1);
        self.values.truncate(length);
        self.covariates.iter_mut().for_each(|column| column.grow(length, f64::NAN));
        if length == 0 {
            let cause = if self.withheld.is_empty() { "there are no values" } else { "no period is whole yet" };
            self.error.get_or_insert_with(|| cause.to_owned());
        }
    }

    fn columns(&self) -> impl Iterator<Item = &SlidingVec<f64>> {
        [&self.values].into_iter().chain(&self.covariates)
    }

    fn columns_mut(&mut self) -> impl Iterator<Item = &mut SlidingVec<f64>> {
        [&mut self.values].into_iter().chain(&mut self.covariates)
    }

    /// 0 for a step before the start.
    fn position(&self, step: i64) -> usize {
        step.saturating_sub(self.start).max(0) as usize
    }

    /// From the first value to the last.
    fn real_steps(&self) -> Range<i64> {
        let is_real = |value: &f64| !value.is_nan();
        let ends = self.values.iter().position(is_real).zip(self.values.iter().rposition(is_real));
        ends.map_or(0..0, |(first, last)| self.start + first as i64..self.start + last as i64 + 1)
    }

    fn write(&mut self, column: usize, changes: &StepValues) {
        let target = column.checked_sub(1).map_or(&mut self.values, |nth| &mut self.covariates[nth]);
        scatter(target, self.start, changes, &changes.values, f64::NAN);
        if !changes.tallies.is_empty() {
            self.tallies.resize_with(1 + self.covariates.len(), SlidingVec::default);
            scatter(&mut self.tallies[column], self.start, changes, &changes.tallies, Tally::default());
        }
    }

    /// Fills the gaps in the steps that are `new` and not `old`, and returns how many there were.
    fn fill_with_zeros(&mut self, old: &Range<i64>, new: &Range<i64>) -> usize {
        let old = if old.is_empty() { &(new.start..new.start) } else { old };
        let mut filled = 0;
        for step in (new.start..old.start.min(new.end)).chain(old.end.max(new.start)..new.end) {
            let value = &mut self.values[(step - self.start) as usize];
            if value.is_nan() && self.unknown.binary_search(&step).is_err() {
                (*value, filled) = (0.0, filled + 1);
            }
        }
        self.unknown.retain(|step| !new.contains(step));
        filled
    }
}

fn count_real(values: &[f64]) -> usize {
    values.iter().filter(|value| !value.is_nan()).count()
}

/// Puts `items` at the steps of `changes`, in a column that begins at `start`.
fn scatter<T: Copy>(column: &mut SlidingVec<T>, start: i64, changes: &StepValues, mut items: &[T], pad: T) {
    let Some(end) = changes.end() else { return };
    column.grow((end - start) as usize, pad);
    for &(first, length) in &changes.runs {
        let run;
        (run, items) = items.split_at(length);
        column[(first - start) as usize..][..length].copy_from_slice(run);
    }
}

fn clear<T: Copy>(column: &mut SlidingVec<T>, positions: &Range<usize>, blank: T) {
    if positions.end >= column.len() {
        column.truncate(positions.start);
    } else {
        column[positions.clone()].fill(blank);
    }
}
