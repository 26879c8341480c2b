//! A series, and the changes that it takes.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::calendar::Calendar;
use super::covariate::{BlankMeaning, Covariate};
use super::patch::{Patch, StepValues, TrackPatch};
use super::rules::ReadingRules;
use super::sliding::SlidingVec;
use super::track::Track;
use crate::error::Warning;

/// One upload: a calendar, and a track of values for each key.
#[derive(Debug, Clone)]
pub struct Series {
    /// When each step is.
    pub calendar: Calendar,
    /// The name of the column that the values came from, if that says anything.
    pub value_name: Option<String>,
    /// The unit that the values were written with.
    pub unit: Option<String>,
    /// The columns that tell keys apart; empty if there is one unkeyed track.
    pub by: Vec<String>,
    /// Those that are known ahead come first.
    pub covariates: Vec<Covariate>,
    /// One for each key.
    pub tracks: Vec<Track>,
    /// How the upload was read.
    pub reading: ReadingRules,
    /// What the upload left out or assumed.
    pub warnings: Vec<Warning>,
    /// Kept up to date by patches, so that the summary after an append does not scan the values.
    missing: u64,
    positions: OnceLock<HashMap<String, usize>>,
}

impl Series {
    pub(crate) fn new(calendar: Calendar, by: Vec<String>, covariates: Vec<Covariate>, mut tracks: Vec<Track>) -> Self {
        tracks.iter_mut().for_each(Track::tidy);
        Self {
            calendar,
            value_name: None,
            unit: None,
            by,
            covariates,
            missing: tracks.iter().map(Track::missing).sum(),
            tracks,
            reading: ReadingRules::default(),
            warnings: Vec::new(),
            positions: OnceLock::new(),
        }
    }

    /// An unkeyed series that starts at step 0. NaN is missing.
    pub fn from_values(calendar: Calendar, values: Vec<f64>) -> Self {
        Self::new(calendar, Vec::new(), Vec::new(), vec![Track { values: values.into(), ..Track::default() }])
    }

    /// Whether it has `by` columns.
    pub fn is_keyed(&self) -> bool {
        !self.by.is_empty()
    }

    /// The position of a key's track.
    pub fn find(&self, key: &str) -> Option<usize> {
        let index = || self.tracks.iter().enumerate().map(|(at, track)| (track.key.clone(), at)).collect();
        self.positions.get_or_init(index).get(key).copied()
    }

    /// A key's track.
    pub fn track(&self, key: &str) -> Option<&Track> {
        self.find(key).map(|at| &self.tracks[at])
    }

    /// From the earliest start of any key to the step after the latest value.
    pub(crate) fn steps(&self) -> Option<Range<i64>> {
        let filled = self.tracks.iter().filter(|track| !track.values.is_empty());
        filled.map(|track| track.start..track.end()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// The step after the latest value of any key.
    pub fn end(&self) -> i64 {
        self.steps().map_or(0, |steps| steps.end)
    }

    /// Values in all tracks, gaps included.
    pub fn points(&self) -> usize {
        self.tracks.iter().map(|track| track.values.len()).sum()
    }

    /// How many of those are missing.
    pub fn missing(&self) -> u64 {
        self.missing
    }

    /// The memory that its tracks take.
    pub fn heap_bytes(&self) -> usize {
        self.tracks.iter().map(Track::heap_bytes).sum()
    }

    /// Roughly the memory that a patch would add, gaps included.
    pub(crate) fn growth(&self, patch: &Patch) -> usize {
        let steps = |change: &TrackPatch| {
            let old = self.track(&change.key).map_or(change.first..change.first, Track::extent);
            let ends = [&change.values].into_iter().chain(&change.covariates).filter_map(StepValues::end);
            (ends.fold(old.end, i64::max) - old.end + (old.start - change.first).max(0)) as usize
        };
        patch.tracks.iter().map(steps).sum::<usize>() * size_of::<f64>() * (1 + self.covariates.len())
    }

    /// The first step that `keep` spares, once the latest value is at `latest`.
    pub(crate) fn first_kept(&self, latest: i64) -> Option<i64> {
        self.calendar.first_within(self.reading.keep?.span(), latest)
    }

    /// Costs what is appended, unless the patch reaches back before a track's start.
    pub(crate) fn apply(&mut self, patch: &Patch) {
        if let Some(zone) = &patch.zone {
            self.calendar.zone = zone.clone();
        }
        if patch.source_labels.is_some() {
            self.reading.source_labels.clone_from(&patch.source_labels);
        }
        for (covariate, added) in self.covariates.iter_mut().zip(&patch.categories) {
            if let Some(categories) = &mut covariate.categories {
                categories.extend_from_slice(added);
            }
        }
        let gaps = self.reading.gaps;
        if patch.coverage.is_some() {
            self.missing =
                self.missing.saturating_add_signed(self.tracks.iter_mut().map(|track| track.release(gaps)).sum());
        }
        for change in &patch.tracks {
            let at = self.find(&change.key).unwrap_or_else(|| self.add_track(change));
            let missing = self.tracks[at].apply(change, gaps, patch.fills_every_gap);
            self.missing = self.missing.saturating_add_signed(missing);
        }
        for step in patch.coverage.iter().flat_map(|coverage| coverage.part_steps(&self.calendar)) {
            self.missing =
                self.missing.saturating_add_signed(self.tracks.iter_mut().map(|track| track.withhold(step)).sum());
        }
        self.reading.coverage = patch.coverage.or(self.reading.coverage);
        self.decide_blanks(patch);
        self.drop_old_points();
    }

    /// Removes some steps of one track, or of all. A key that has nothing left goes too.
    pub(crate) fn erase(&mut self, track: Option<usize>, steps: &Range<i64>) {
        let tracks = track.map_or(0..self.tracks.len(), |at| at..at + 1);
        self.tracks[tracks.clone()].iter_mut().for_each(|track| track.erase(steps));
        let (grid, origin) = (self.calendar.grid, self.calendar.origin);
        if let Some(coverage) = self.reading.coverage.as_mut().filter(|_| track.is_none())
            && steps.contains(&(grid.floor(coverage.last) - origin))
        {
            coverage.last = (grid.moment(steps.start.saturating_add(origin)).saturating_sub(1)).max(coverage.first);
        }
        let mut positions = 0..;
        self.retain(|track| positions.next().is_some_and(|at| !tracks.contains(&at)) || !track.extent().is_empty());
        self.missing = self.tracks.iter().map(Track::missing).sum();
    }

    fn add_track(&mut self, change: &TrackPatch) -> usize {
        let (key, labels) = (change.key.clone(), change.labels.clone());
        if let Some(positions) = self.positions.get_mut() {
            positions.insert(key.clone(), self.tracks.len());
        }
        let covariates = vec![SlidingVec::default(); self.covariates.len()];
        self.tracks.push(Track { key, labels, start: change.first, covariates, ..Track::default() });
        self.tracks.len() - 1
    }

    fn retain(&mut self, is_kept: impl FnMut(&Track) -> bool) {
        let count = self.tracks.len();
        self.tracks.retain(is_kept);
        if self.tracks.len() < count {
            self.positions.take();
        }
    }

    fn decide_blanks(&mut self, patch: &Patch) {
        let covariates = self.covariates.iter_mut().enumerate();
        for (nth, covariate) in covariates.filter(|(_, covariate)| covariate.blank == BlankMeaning::Undecided) {
            let changes = patch.tracks.iter().filter_map(|change| change.covariates.get(nth));
            covariate.blank = BlankMeaning::of_first_values(changes.flat_map(|changes| changes.values.iter().copied()));
            let Some(off) = covariate.off() else { continue };
            let cells = self.tracks.iter_mut().flat_map(|track| track.covariates[nth].iter_mut());
            cells.filter(|cell| cell.is_nan()).for_each(|cell| *cell = off);
        }
    }

    /// Keys whose points have all gone are dropped too, since label sets come and go.
    fn drop_old_points(&mut self) {
        let latest = self.reading.keep.and_then(|_| self.steps()).map(|steps| steps.end - 1);
        let Some(first) = latest.and_then(|latest| self.first_kept(latest)) else { return };
        let is_kept = |track: &Track| track.start >= first || track.extent().end > first;
        self.missing -= self.tracks.iter().filter(|track| !is_kept(track)).map(Track::missing).sum::<u64>();
        self.retain(is_kept);
        let old = self.tracks.iter_mut().filter(|track| track.start < first);
        self.missing -= old.map(|track| track.drop_before(first)).sum::<u64>();
    }
}
