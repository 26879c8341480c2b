//! The incidents of every key of a series, kept up to date at the cost of the points that are new.
//!
//! A key's detector stays a few points behind, and a copy of it judges the rest, since the latest points are often
//! corrected. A digest shows whether an earlier one was, and the key is then judged afresh.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::detector::{Detector, HIGHEST_SCORE};
use super::options::{AlertOptions, kept_steps};
use super::rule::{IncidentRule, KeyPoints, Trouble, trouble_at};
use crate::error::{Error, Result};
use crate::forecast::plan::settings::ModelSettings;
use crate::limits::Need;
use crate::progress::Task;
use crate::series::{Gaps, Series, Track};

/// The latest steps of a key, which may change at no cost.
pub(crate) const UNSETTLED_STEPS: i64 = 16;
/// A key that is judged afresh is judged from this many points before its end.
const FURTHEST_BACK: usize = 50_000;
/// The latest steps whose scores are kept.
const SCORED_STEPS: i64 = 512;
/// In hundredths, a score is never this high.
const NO_SCORE: u16 = u16::MAX;
const KEY_BYTES: usize = 4096;

#[derive(Debug, Clone)]
pub(crate) struct Watch {
    /// Stands for the rule and the calendar.
    pub basis: u64,
    /// The step after the series' last value.
    pub end: i64,
    /// That of its rule.
    pub lasting: usize,
    /// One for each track.
    pub keys: Vec<KeyWatch>,
}

#[derive(Debug, Clone)]
pub(crate) struct KeyWatch {
    pub key: String,
    /// It has seen the steps before `settled`, and `settled_troubles` of `troubles` had ended by then.
    pub detector: Detector,
    pub settled: i64,
    pub settled_troubles: usize,
    /// Of the values from `digested` to `settled`.
    pub digest: u64,
    pub digested: i64,
    /// In order. Only the last can be going on.
    pub troubles: Vec<Trouble>,
    /// The step after the last that was judged.
    pub end: i64,
    /// For the steps up to `end`, in hundredths.
    pub scores: Vec<u16>,
}

/// What the keys of one series share while they are judged.
pub(super) struct Judging<'a> {
    series: &'a Series,
    end: i64,
    pub rule: IncidentRule,
    clock: Vec<(i64, i64)>,
    task: Task<'a>,
}

impl Watch {
    /// Goes on from `earlier` for the keys whose past is as it was.
    pub(crate) fn new(
        earlier: Option<&Self>,
        (settings, options): (&ModelSettings, &AlertOptions),
        series: &Series,
        task: Task,
    ) -> Result<Self> {
        let (judging, calendar) = (Judging::new((settings, options), series, task), &series.calendar);
        let excluded: Vec<_> = settings.excluded.iter().map(|stretch| (stretch.first, stretch.last)).collect();
        let basis = (&judging.rule, excluded, calendar.epoch_ms(0), calendar.frequency(), series.reading.gaps);
        let basis = xxh3_64(&serde_json::to_vec(&basis).map_err(Error::internal)?);
        let earlier = earlier.iter().filter(|earlier| earlier.basis == basis).flat_map(|earlier| &earlier.keys);
        let earlier: HashMap<&str, &KeyWatch> = earlier.map(|watch| (&*watch.key, watch)).collect();
        let keys = series.tracks.par_iter().map(|track| judging.key(track, earlier.get(&*track.key).copied()));
        Ok(Self { basis, end: judging.end, lasting: judging.rule.lasting, keys: keys.collect::<Result<_>>()? })
    }

    /// What [`Self::new`] takes.
    pub(crate) fn need(earlier: Option<&Self>, series: &Series) -> Need {
        let keys = series.tracks.len();
        let all: usize = series.tracks.iter().map(|track| track.values.len().min(FURTHEST_BACK)).sum();
        let new = earlier.map_or(all, |earlier| keys.saturating_mul(series.end().abs_diff(earlier.end) as usize));
        // Any key may turn out to have been corrected.
        let seconds = new.clamp(all / 10, all) as f64 * 2e-7 + keys as f64 * 1e-5;
        let bytes = (keys * KEY_BYTES).max(earlier.map_or(0, Self::heap_bytes)) + all / 16;
        Need::new(seconds, bytes as f64).on_threads(keys, 0.0)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.keys.iter().map(|watch| KEY_BYTES + watch.key.len() + size_of_val(&watch.troubles[..])).sum()
    }

    /// How many steps may pass between stored copies. None if the series holds all that it takes to make one again.
    pub(crate) fn steps_between_copies(series: &Series) -> Option<i64> {
        let is_long = || series.tracks.iter().any(|track| track.values.len() > FURTHEST_BACK);
        let kept = kept_steps(series).or_else(|| is_long().then_some(usize::MAX))?;
        Some((kept / 16).clamp(1, 1024) as i64)
    }
}

impl KeyWatch {
    /// Whether an incident was open at a step.
    pub(crate) fn is_open_at(&self, step: i64) -> bool {
        trouble_at(&self.troubles, step).is_some_and(|trouble| trouble.is_open_at(step))
    }

    /// None for a step that has no point, or is not among the latest.
    pub(crate) fn score_at(&self, step: i64) -> Option<f64> {
        let score = *self.scores.get(usize::try_from(step - self.first_scored()).ok()?)?;
        (score != NO_SCORE).then(|| f64::from(score) / 100.0)
    }

    fn first_scored(&self) -> i64 {
        self.end - self.scores.len() as i64
    }
}

impl<'a> Judging<'a> {
    pub(super) fn new(
        (settings, options): (&ModelSettings, &AlertOptions),
        series: &'a Series,
        task: Task<'a>,
    ) -> Self {
        Self { series, end: series.end(), rule: options.rule(settings, series), clock: clock(series), task }
    }

    pub(super) fn key(&self, track: &Track, earlier: Option<&KeyWatch>) -> Result<KeyWatch> {
        let has_zeros = self.series.reading.gaps == Gaps::Zero && self.series.calendar.is_stamped();
        let zeros = if has_zeros && !track.values.is_empty() { 2 * self.rule.lasting as i64 } else { 0 };
        let end = self.end.min(track.end() + zeros).max(track.end());
        let points = KeyPoints { rule: &self.rule, start: track.start, values: &track.values, end, clock: &self.clock };
        let earlier = earlier.filter(|earlier| earlier.settled <= end && self.is_unchanged(track, earlier));

        let (mut detector, mut troubles, first) = match earlier {
            Some(earlier) => {
                (earlier.detector.clone(), earlier.troubles[..earlier.settled_troubles].to_vec(), earlier.settled)
            }
            None => {
                let mut real = (0..track.values.len()).rev().filter(|&at| !track.values[at].is_nan());
                (Detector::new(&self.rule), Vec::new(), track.start + real.nth(FURTHEST_BACK - 1).unwrap_or(0) as i64)
            }
        };
        let first_scored = track.start.max(end - SCORED_STEPS);
        let kept_score = |step: i64| {
            let earlier = earlier.filter(|_| step < first)?;
            earlier.scores.get(usize::try_from(step - earlier.first_scored()).ok()?).copied()
        };
        let mut scores: Vec<u16> = (first_scored..end).map(|step| kept_score(step).unwrap_or(NO_SCORE)).collect();
        let mut judge = |detector: &mut Detector, troubles: &mut Vec<Trouble>, steps: Range<i64>| {
            for step in steps.start.max(track.start)..steps.end {
                if step % 4096 == 0 {
                    self.task.check()?;
                }
                let Some(value) = points.at(step) else { continue };
                let score = detector.judge(points, (step, value), troubles);
                if step >= first_scored {
                    scores[(step - first_scored) as usize] = (score.min(HIGHEST_SCORE) * 100.0).ceil() as u16;
                }
            }
            self.task.check()
        };

        let settled = first.max(end - UNSETTLED_STEPS);
        judge(&mut detector, &mut troubles, first..settled)?;
        troubles.retain(|trouble| trouble.end.is_some_and(|end| end > track.start));
        let (settled_troubles, mut latest) = (troubles.len(), detector.clone());
        judge(&mut latest, &mut troubles, settled..end)?;
        // A key that has long been silent has gone, and its trouble with it.
        let is_gone = self.series.calendar.is_stamped() && self.end - end > self.rule.lasting as i64;
        troubles.extend(latest.ongoing.map(|ongoing| Trouble { end: is_gone.then_some(end), ..ongoing.trouble }));

        let digested = self.first_digested(track, settled);
        let (key, digest) = (track.key.clone(), digest(track, digested..settled));
        Ok(KeyWatch { key, detector, settled, settled_troubles, digest, digested, troubles, end, scores })
    }

    fn first_digested(&self, track: &Track, settled: i64) -> i64 {
        let span = kept_steps(self.series).map_or(FURTHEST_BACK, |kept| FURTHEST_BACK.min(kept / 2));
        track.start.max(settled - span as i64)
    }

    /// What `keep` has dropped cannot be checked, and nothing would be gained by forgetting it.
    fn is_unchanged(&self, track: &Track, earlier: &KeyWatch) -> bool {
        let first = self.first_digested(track, earlier.settled);
        (self.series.reading.keep.is_some() && track.start > earlier.digested)
            || (first == earlier.digested && digest(track, first..earlier.settled) == earlier.digest)
    }
}

/// The same for any kind of NaN, and in every release.
fn digest(track: &Track, steps: Range<i64>) -> u64 {
    let position = |step: i64| ((step - track.start).max(0) as usize).min(track.values.len());
    let values = &track.values[position(steps.start.min(steps.end))..position(steps.end)];
    values.iter().fold(values.len() as u64, |digest, value| {
        let bits = if value.is_nan() { u64::MAX } else { value.to_bits() };
        (digest.rotate_left(29) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

/// See [`KeyPoints::clock`]. Empty if the offset never changes. It never changes and back within a week.
fn clock(series: &Series) -> Vec<(i64, i64)> {
    let (calendar, steps) = (&series.calendar, series.steps().unwrap_or_default());
    let Some(seconds) = calendar.step_seconds().filter(|&seconds| seconds < 86_400.0) else { return Vec::new() };
    let (week, offset) = ((7.0 * 86_400.0 / seconds) as i64, |step: i64| calendar.local_step(step) - step);
    let (mut changes, mut before) = (Vec::new(), steps.start);
    while before < steps.end {
        let (old, mut after) = (offset(before), before + week);
        if offset(after) != old {
            while after - before > 1 {
                let middle = before.midpoint(after);
                if offset(middle) == old { before = middle } else { after = middle }
            }
            changes.extend(changes.is_empty().then_some((i64::MIN, old)));
            changes.push((after, offset(after)));
        }
        before = after;
    }
    changes
}
