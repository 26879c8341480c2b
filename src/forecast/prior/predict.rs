//! The prior's quantiles for the steps after a series.

use std::cell::RefCell;

use ndarray::Array2;

use super::embedded::NETWORK;
use super::head::StepOutputs;
use super::inputs::{self, PriorWindow};
use super::tails::Tails;
use crate::forecast::output::quantiles::{KNOTS, MIDDLE};
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats;
use crate::network::Workspace;

/// Steps in one forward pass, which bounds the memory of a long horizon.
const BATCH: usize = 96;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// One step's distribution, on the adjusted series' scale.
pub(crate) struct PriorStep {
    pub knots: [f32; KNOTS],
    /// Only for intermittent demand.
    pub mean: Option<f32>,
}

/// The steps that lie each of `aheads` after the end of `series`.
pub(crate) fn forecast(series: &Prepared, pace: Pace, aheads: &[usize]) -> Vec<PriorStep> {
    let window = PriorWindow::new(series, pace);
    let reach = window.reach();
    let growth = aheads.last().filter(|&&furthest| furthest > reach).map_or(0.0, |_| growth(&series.adjusted, reach));
    // A short history shows a rate and little more, so the plain estimate of it is kept.
    let trust = 1.0 / (1.0 + 300.0 / series.adjusted.len() as f32);
    let tails = Tails::of(series);
    let mut steps = Vec::with_capacity(aheads.len());
    for aheads in aheads.chunks(BATCH) {
        let mut inputs = Array2::zeros((aheads.len(), inputs::COUNT));
        let rows = inputs.as_slice_mut().expect("a new array is contiguous").as_chunks_mut().0;
        let frames: Vec<_> = aheads.iter().zip(rows).map(|(&ahead, row)| window.step(ahead, row)).collect();
        WORKSPACE.with_borrow_mut(|workspace| {
            let outputs = NETWORK.forward(inputs.t(), workspace);
            for (row, (frame, &ahead)) in frames.iter().zip(aheads).enumerate() {
                let reading = StepOutputs::new(frame, std::array::from_fn(|output| outputs[[output, row]]));
                let mut knots = tails.limit(reading.knots());
                if ahead > reach {
                    let (median, widening) = (knots[MIDDLE], (ahead as f32 / reach as f32).powf(growth));
                    knots = knots.map(|knot| median + (knot - median) * widening);
                }
                steps.push(PriorStep { knots, mean: reading.mean(trust) });
            }
        });
    }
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
