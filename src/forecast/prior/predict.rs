//! The prior's quantiles for the steps after a series.

use std::cell::RefCell;

use super::embedded::NETWORK;
use super::head::StepOutputs;
use super::inputs::{self, PriorWindow};
use super::tails::Tails;
use crate::forecast::output::quantiles::{KNOTS, MIDDLE};
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats;
use crate::network::sequence::SequenceTrace;

/// Steps in one forward pass, which bounds the memory of a long horizon.
const BATCH: usize = 128;

thread_local! {
    static TRACE: RefCell<SequenceTrace> = RefCell::default();
}

/// One step's distribution, on the adjusted series' scale.
pub(crate) struct PriorStep {
    pub knots: [f32; KNOTS],
    pub mean: f32,
}

impl PriorStep {
    /// The step `ahead` of `series`, with `shift` added and its bands widened by a factor.
    pub(crate) fn moved(&self, series: &Prepared, ahead: usize, shift: f32, widening: f32) -> Self {
        let median = self.knots[MIDDLE];
        // A knot at or under zero says that zeros are likely, which a small shift must not undo.
        let zero = series.zero.filter(|_| series.zero_share > 0.0);
        let floor = zero.map_or(f32::MIN, |zero| zero - series.season(series.adjusted.len() - 1 + ahead));
        let moved = |knot: f32| {
            let moved = median + shift + widening * (knot - median);
            if knot <= floor && knot <= median { moved.min(knot) } else { moved }
        };
        let knots = self.knots.map(moved);
        // The median of small counts is a whole number, so a shift from it is mostly the way to the mean.
        Self { knots, mean: self.mean + if series.has_small_counts() { 0.0 } else { knots[MIDDLE] - median } }
    }
}

/// The steps that lie each of `aheads` (ascending) after the end of `series`.
pub(crate) fn forecast(series: &Prepared, pace: Pace, aheads: &[usize]) -> Vec<PriorStep> {
    let Some(&furthest) = aheads.last() else { return Vec::new() };
    let (mut window, reach) = (PriorWindow::new(series, pace, furthest), inputs::reach(pace));
    let growth = if furthest > reach { growth(&series.adjusted, reach) } else { 0.0 };
    // A short history shows a rate and little more, so the plain estimate of it is kept.
    let trust = 1.0 / (1.0 + 300.0 / series.adjusted.len() as f32);
    let tails = Tails::of(series);
    let mut steps = Vec::with_capacity(aheads.len());
    TRACE.with_borrow_mut(|trace| {
        NETWORK.read(&window.batch, trace);
        for aheads in aheads.chunks(BATCH) {
            window.batch.questions.clear();
            window.batch.subjects.clear();
            let frames: Vec<_> = aheads.iter().map(|&ahead| window.ask(ahead)).collect();
            let outputs = NETWORK.answer(&window.batch, trace).as_chunks().0;
            for ((frame, outputs), &ahead) in frames.iter().zip(outputs).zip(aheads) {
                let reading = StepOutputs::new(frame, *outputs);
                let rate = window.plain_rate(ahead);
                let step = PriorStep { knots: tails.limit(reading.knots()), mean: reading.mean(trust, rate) };
                let widening = || (ahead as f32 / reach as f32).powf(growth);
                steps.push(if ahead > reach { step.moved(series, ahead, 0.0, widening()) } else { step });
            }
        }
    });
    steps
}

/// The power of the horizon by which errors grow past `reach`: about 0 for noise, and 0.5 for a random walk.
fn growth(values: &[f32], reach: usize) -> f32 {
    let far = reach.min(values.len() / 3);
    if far < 8 {
        return 0.5;
    }
    let ratio = (stats::lag_distance(values, far) + 1e-6) / (stats::lag_distance(values, far / 4) + 1e-6);
    (0.1 + ratio.ln() / 4f32.ln()).clamp(0.15, 0.7)
}
