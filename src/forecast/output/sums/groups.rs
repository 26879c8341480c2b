//! The rows of each group: its past and its forecast, period by period.

use std::ops::Range;
use std::sync::Arc;

use super::options::{Aggregate, Period, Summing};
use super::periods::{PeriodRows, PeriodSteps, Periods};
use super::pool::Pooled;
use crate::error::{Error, Result};
use crate::forecast::fit::prediction::KeyPrediction;
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::output::bounds::{Limiter, without_float_error};
use crate::forecast::output::notices::{KeyNotice, KeyState};
use crate::forecast::output::quantiles::{Estimate, NormalScores};
use crate::forecast::output::rows::{Band, Path, PeriodNote, Total};
use crate::forecast::output::threshold::{CROSSING_LEVEL, Crossing};
use crate::forecast::output::{method, paths};
use crate::forecast::request::Request;

/// The steps that contend for a peak lie close together, so their errors are as alike as those of this many.
const PEAK_STEPS: usize = 4;
/// The history that tells on which side of a threshold a sum usually lies.
const STEPS_FOR_DIRECTION: i64 = 2048;

/// What has been added up of one group.
#[derive(Default)]
pub(super) struct GroupSum {
    pool: Pooled,
    /// Step by step, one for each part of an explanation.
    parts: Vec<f64>,
    has_fractions: bool,
    /// The sum of the keys' spans.
    span: f64,
    method: &'static str,
}

/// The keys' actuals at one step.
#[derive(Clone, Copy, Default)]
struct PastStep {
    sum: f64,
    is_known: bool,
    /// Whether a key that existed has no value.
    has_gap: bool,
}

/// A period's actuals.
struct PastPeriod {
    /// Their sum, or their greatest. NaN if there are none.
    value: f64,
    steps: usize,
    has_gap: bool,
}

pub(super) struct GroupAnswer {
    pub paths: Vec<Path>,
    pub total: Option<Total>,
    pub crossing: Option<Crossing>,
}

/// What every group of one forecast is made with.
pub(super) struct Adder<'a> {
    pub query: ForecastQuery<'a>,
    pub request: &'a Request,
    pub summing: &'a Summing,
    pub periods: Periods<'a>,
    pub scores: NormalScores,
    pub states: &'a [KeyState],
    /// How many parts an explanation has.
    pub parts: usize,
}

impl GroupSum {
    pub(super) fn merge(&mut self, key: Self) {
        self.parts.resize(self.parts.len().max(key.parts.len()), 0.0);
        self.parts.iter_mut().zip(key.parts).for_each(|(sum, part)| *sum += part);
        self.pool.merge(key.pool);
        self.has_fractions |= key.has_fractions;
        (self.span, self.method) = (self.span + key.span, key.method);
    }
}

impl Adder<'_> {
    /// The step at which a key's forecast begins, or would if it were on sale yet.
    fn origin(&self, track: usize) -> i64 {
        self.query.shared_origin.unwrap_or_else(|| self.query.source.series.tracks[track].end())
    }

    pub(super) fn check_origins(&self, members: &[usize]) -> Result<()> {
        let mut origins =
            members.iter().filter(|&&track| self.states[track] == KeyState::Live).map(|&track| self.origin(track));
        if origins.next().is_none_or(|first| origins.all(|origin| origin == first)) {
            return Ok(());
        }
        let detail = "`group` adds up keys that end at different steps, and each is forecast from its own end; give `origin=shared`";
        Err(Error::invalid("conflicting_option", detail).with_choice("origin", ["shared"]))
    }

    pub(super) fn key(&self, track: usize, prediction: KeyPrediction) -> (GroupSum, KeyNotice) {
        let (path, limiter) = paths::path(self.query, track, &prediction, &NormalScores::new(&[], &[]));
        let mut pool = paths::pool(&path, &prediction);
        if self.summing.group.is_some() {
            pool.weigh(self.request.horizon);
        }
        let waiting = (path.first_step - self.origin(track)) as usize;
        pool.delay(waiting);
        let parts = [vec![0.0; waiting * self.parts], path.parts].concat();
        let sum = GroupSum {
            pool,
            parts,
            has_fractions: !prediction.is_whole,
            span: prediction.span,
            method: prediction.method,
        };
        (sum, KeyNotice::new(track, prediction, limiter))
    }

    pub(super) fn answer(&self, members: &[usize], mut sum: GroupSum) -> GroupAnswer {
        let (tracks, horizon) = (&self.query.source.series.tracks, self.request.horizon);
        let mut answer = GroupAnswer { paths: Vec::new(), total: None, crossing: None };
        let has_failed = members.iter().any(|&track| self.states[track] == KeyState::Failed);
        // A key that cannot be forecast has still sold what it has, unless its rows could not be read.
        let (members, broken): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&track| tracks[track].error.is_none());
        let Some(start) = members.iter().map(|&track| tracks[track].start).min().filter(|_| self.query.check().is_ok())
        else {
            return answer;
        };
        let labels: Vec<String> = self.summing.kept(&tracks[members[0]].labels).into_iter().cloned().collect();
        let (key, method): (Arc<str>, _) = match self.summing.group {
            Some(_) => (labels.join("/").into(), method::SUM),
            None => (tracks[members[0]].key.as_str().into(), sum.method),
        };
        let live = members.iter().copied().find(|&track| self.states[track] == KeyState::Live);
        let (origin, has_ended) = (self.origin(live.unwrap_or(members[0])), sum.pool.keys == 0);
        sum.pool.settle(horizon);
        let limiter = Limiter::new(Band { lo: f64::MIN, hi: f64::MAX }, !sum.has_fractions, sum.span);
        answer.total = (!has_ended).then(|| paths::total(key.clone(), method, &sum.pool, &limiter, &self.scores));

        let ahead = origin..origin + if has_ended { horizon } else { sum.pool.steps.len() } as i64;
        let PeriodRows { first_index, first_row, rows } = self.periods.rows(start, ahead);
        let Some((first, last)) = rows.first().zip(rows.last()) else { return answer };
        let past_steps = first.steps.start.min(origin)..last.steps.end.min(origin);
        let actuals = self.actuals(&members, past_steps.clone());
        let actuals_of = |row: &PeriodSteps| {
            let place = |step: i64| (step.min(past_steps.end) - past_steps.start) as usize;
            self.past_period(&actuals[place(row.steps.start)..place(row.steps.end)])
        };
        let path_from = |row: usize| Path {
            key: key.clone(),
            labels: labels.clone(),
            first_index: first_index + row,
            first_step: first_row + row as i64,
            ..Path::default()
        };

        let is_horizon = self.summing.per == Some(Period::Horizon);
        let (over, coming) = rows.split_at(rows.partition_point(|row| row.steps.end <= origin && !is_horizon));
        let mut past = path_from(0);
        for (row, actuals) in over.iter().map(|row| (row, actuals_of(row))) {
            past.actuals.push(self.aggregate(&actuals));
            past.periods
                .push(PeriodNote { so_far: f64::NAN, is_partial: row.is_cut || actuals.has_gap || !broken.is_empty() });
        }
        let (mut path, mut edges) = (path_from(over.len()), Path::default());
        let longest =
            coming.iter().map(|row| row.steps.end - row.steps.start.max(origin)).max().unwrap_or(0).max(0) as usize;
        let correlation = sum.pool.correlation(if self.summing.aggregate == Aggregate::Max {
            longest.min(PEAK_STEPS)
        } else {
            longest
        });
        let crossing_scores = NormalScores::new(&[CROSSING_LEVEL], &[]);
        let lacks_steps = is_horizon && !has_ended && self.summing.to.is_none() && sum.pool.steps.len() < horizon;
        // Keys that have ended keep a row for the period in which they last sold, so that the levels add up.
        for (row, actuals) in
            coming.iter().map(|row| (row, actuals_of(row))).take_while(|(_, actuals)| !has_ended || actuals.steps > 0)
        {
            let place = |step: i64| ((step - origin).max(0) as usize).min(sum.pool.steps.len());
            let steps = place(row.steps.start)..place(row.steps.end);
            let (estimate, mut limiter) = self.period(&sum, steps.clone(), &actuals, correlation);
            limiter.add_row(estimate.value, &estimate, &self.scores, &mut path);
            if self.request.threshold.is_some() {
                limiter.add_row(estimate.value, &estimate, &crossing_scores, &mut edges);
            }
            let part = |part: usize| {
                let so_far = if part == 0 && actuals.steps > 0 { actuals.value } else { 0.0 };
                without_float_error(so_far + steps.clone().map(|step| sum.parts[step * self.parts + part]).sum::<f64>())
            };
            path.parts.extend((0..self.parts).map(part));
            let lacks_keys = has_failed || sum.pool.steps[steps].iter().any(|step| step.keys < sum.pool.keys);
            path.periods.push(PeriodNote {
                so_far: self.aggregate(&actuals),
                is_partial: row.is_cut || actuals.has_gap || lacks_keys || lacks_steps,
            });
        }
        answer.crossing = self.request.threshold.filter(|_| !has_ended).map(|threshold| {
            let edges = Path { values: edges.values, bands: edges.bands, ..path_from(over.len()) };
            let steps = self.actuals(&members, start.max(origin - STEPS_FOR_DIRECTION).min(origin)..origin);
            let length = coming.iter().map(|row| row.steps.clone().count()).fold(1, usize::max);
            let history = steps.chunks_exact(length).map(|steps| self.aggregate(&self.past_period(steps)));
            let history: Vec<f64> = history.filter(|value| !value.is_nan()).collect();
            paths::crossing(&edges, threshold, if history.is_empty() { &edges.values } else { &history })
        });
        let has_past = past.actuals.iter().any(|actual| !actual.is_nan());
        answer
            .paths
            .extend(has_past.then_some(past).into_iter().chain(Some(path).filter(|path| !path.values.is_empty())));
        // There may be one for each of 100,000 keys.
        answer.paths.shrink_to_fit();
        answer
    }

    fn actuals(&self, members: &[usize], steps: Range<i64>) -> Vec<PastStep> {
        let (source, mut past) = (self.query.source, vec![PastStep::default(); steps.clone().count()]);
        for &member in members.iter().filter(|_| !steps.is_empty()) {
            let track = &source.series.tracks[member];
            let Some(first) = track.values.iter().position(|value| !value.is_nan()) else { continue };
            let end = if self.states[member] == KeyState::Ended { track.end() } else { steps.end };
            for step in steps.start.max(track.start + first as i64)..steps.end.min(end) {
                let sum = &mut past[(step - steps.start) as usize];
                match source.value(member, (step - track.start) as usize) {
                    value if value.is_nan() => sum.has_gap = true,
                    value => (sum.sum, sum.is_known) = (sum.sum + value, true),
                }
            }
        }
        past
    }

    fn past_period(&self, steps: &[PastStep]) -> PastPeriod {
        let known = || steps.iter().filter(|step| step.is_known).map(|step| step.sum);
        let value = known().reduce(if self.summing.aggregate == Aggregate::Max { f64::max } else { |a, b| a + b });
        PastPeriod {
            value: value.unwrap_or(f64::NAN),
            steps: known().count(),
            has_gap: steps.iter().any(|step| step.has_gap),
        }
    }

    fn aggregate(&self, actuals: &PastPeriod) -> f64 {
        without_float_error(
            actuals.value / if self.summing.aggregate == Aggregate::Mean { actuals.steps as f64 } else { 1.0 },
        )
    }

    /// A period with its `actuals` and these `steps` still to come. The estimate's value is the one to show.
    fn period(
        &self,
        sum: &GroupSum,
        steps: Range<usize>,
        actuals: &PastPeriod,
        correlation: f64,
    ) -> (Estimate, Limiter) {
        let limiter = |range: Band, change: &dyn Fn(f64) -> f64| {
            let is_whole = !sum.has_fractions && self.summing.aggregate != Aggregate::Mean && !steps.is_empty();
            Limiter::new(Band { lo: change(range.lo), hi: change(range.hi) }, is_whole, sum.span)
        };
        if self.summing.aggregate == Aggregate::Max && !steps.is_empty() {
            let (peak, range) = sum.pool.peak(steps.clone(), correlation);
            // `max` passes over the NaN of a period with no actuals.
            let at_least = |value: f64| value.max(actuals.value);
            let (limiter, raised) = (limiter(range, &at_least), peak.map(at_least));
            let gain = Estimate { is_median: true, ..raised }.mean() - Estimate { is_median: true, ..peak }.mean();
            let peak = Estimate { value: peak.value + gain, ..raised };
            return (Estimate { value: limiter.value(&peak), ..peak }, limiter);
        }
        let count = if self.summing.aggregate == Aggregate::Mean { (actuals.steps + steps.len()).max(1) } else { 1 };
        let so_far = if actuals.steps > 0 { actuals.value } else { 0.0 };
        let whole = |value: f64| (value + so_far).clamp(f64::MIN, f64::MAX) / count as f64;
        let coming = sum.pool.sum(steps.clone(), correlation);
        let estimate = coming.estimate().map(whole);
        (Estimate { value: without_float_error(estimate.value), ..estimate }, limiter(coming.range(), &whole))
    }
}
