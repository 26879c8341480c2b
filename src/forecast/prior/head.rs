//! From the prior's outputs to a step's quantiles, and from the pinball loss back to those outputs.

use super::experts;
use crate::forecast::output::quantiles::{KNOTS, MIDDLE, NORMAL_SCORES, PROBABILITIES};

pub(crate) const CORRECTIONS: usize = 8;
/// The outputs: a gate for each expert, a factor for each correction, a shift, the gaps between knots, the mean.
const FACTORS: usize = experts::COUNT;
const SHIFT: usize = FACTORS + CORRECTIONS;
const GAPS: usize = SHIFT + 1;
const MEAN: usize = GAPS + KNOTS - 1;
pub(crate) const OUTPUTS: usize = MEAN + 1;

const CORRECTION_GAIN: f32 = 0.25;
/// How much each knot's loss moves the median. The tails are too noisy to have a say.
const PULL: [f32; KNOTS] = [0.0, 0.0, 0.3, 0.5, 2.0, 0.5, 0.3, 0.0, 0.0];

/// What one step's outputs refer to. `options` and `corrections` are in `unit`s from `reference`.
#[derive(Clone, Copy)]
pub(crate) struct StepFrame {
    pub reference: f32,
    pub unit: f32,
    pub options: [f32; experts::COUNT],
    /// Each expert's log-odds before the network speaks.
    pub odds: [f32; experts::COUNT],
    pub corrections: [f32; CORRECTIONS],
    /// Where zero is, for a series that never goes below it.
    pub floor: Option<f32>,
    /// The plain estimate of the mean's height above the floor, for intermittent demand.
    pub rate: Option<f32>,
}

/// One step's outputs, made sense of.
pub(crate) struct StepOutputs<'a> {
    frame: &'a StepFrame,
    outputs: [f32; OUTPUTS],
    gates: [f32; experts::COUNT],
    mixed: f32,
    /// In the frame's units.
    knots: [f32; KNOTS],
    mean_factor: f32,
}

impl<'a> StepOutputs<'a> {
    pub(crate) fn new(frame: &'a StepFrame, outputs: [f32; OUTPUTS]) -> Self {
        let mut gates: [f32; experts::COUNT] = std::array::from_fn(|expert| outputs[expert] + frame.odds[expert]);
        let top = gates.into_iter().fold(f32::MIN, f32::max);
        gates.iter_mut().for_each(|gate| *gate = if *gate > top - 25.0 { (*gate - top).exp() } else { 0.0 });
        let total: f32 = gates.iter().sum();
        gates.iter_mut().for_each(|gate| *gate /= total);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let mixed = dot(&gates, &frame.options);
        let corrected = dot(&outputs[FACTORS..SHIFT], &frame.corrections) + outputs[SHIFT];

        let gap = |below: usize| {
            1.4 * (NORMAL_SCORES[below + 1] - NORMAL_SCORES[below]) as f32
                * outputs[GAPS + below].clamp(-7.0, 4.0).exp()
        };
        let mut knots = [mixed + CORRECTION_GAIN * corrected; KNOTS];
        for out in 1..=MIDDLE {
            knots[MIDDLE + out] = knots[MIDDLE + out - 1] + gap(MIDDLE + out - 1);
            knots[MIDDLE - out] = knots[MIDDLE - out + 1] - gap(MIDDLE - out);
        }
        Self { frame, outputs, gates, mixed, knots, mean_factor: outputs[MEAN].clamp(-4.0, 2.0).exp() }
    }

    /// On the adjusted series' scale.
    pub(crate) fn knots(&self) -> [f32; KNOTS] {
        self.knots.map(|knot| self.frame.reference + self.frame.unit * knot)
    }

    /// The expected value of intermittent demand. `trust`, from 0 to 1, is the say that the network has in it.
    pub(crate) fn mean(&self, trust: f32) -> Option<f32> {
        let (floor, rate) = self.frame.floor.zip(self.frame.rate)?;
        // The quantiles bound the mean, tightly where the season says which steps are zero.
        let heights = self.knots().map(|knot| (knot - floor).max(0.0));
        let shares = PROBABILITIES.windows(2).map(|pair| (pair[1] - pair[0]) as f32);
        let sum = |heights: &[f32]| shares.clone().zip(heights).map(|(share, height)| share * height).sum::<f32>();
        // A sale too rare for any knot to show still adds up.
        let rare = if heights[KNOTS - 2] > 0.0 { 0.005 * heights[KNOTS - 1] } else { rate };
        Some(floor + (rate * self.mean_factor.powf(trust)).min(sum(&heights[1..]) + rare).max(sum(&heights)))
    }

    /// The loss's gradient by each output, and the median's error in the frame's units.
    pub(crate) fn gradient(&self, actual: f32) -> ([f32; OUTPUTS], f32) {
        let (frame, knots) = (self.frame, &self.knots);
        let target = (actual - frame.reference) / frame.unit;
        let at_floor = frame.floor.is_some_and(|floor| actual <= floor + 1e-4 * (1.0 + floor.abs()));
        let core = 0.1 + 0.5 * (knots[MIDDLE + 1] - knots[MIDDLE - 1]);
        // Each knot's loss is divided by its own distance, so that wild series do not drown calm ones.
        let slopes: [f32; KNOTS] = std::array::from_fn(|knot| {
            let probability = PROBABILITIES[knot] as f32;
            // A knot just under the floor will be lifted to it, so a zero proves it neither right nor wrong.
            let slope = if knots[knot] > target {
                1.0 - probability
            } else if at_floor && knots[knot] > target - 0.3 {
                0.0
            } else {
                -probability
            };
            slope / (core + 0.5 * (knots[knot] - knots[MIDDLE]).abs())
        });

        let mut gradient = [0.0; OUTPUTS];
        let pull: f32 = slopes.iter().zip(PULL).map(|(slope, weight)| slope * weight).sum();
        for (slot, (gate, option)) in gradient.iter_mut().zip(self.gates.iter().zip(&frame.options)) {
            *slot = (pull * gate * (option - self.mixed)).clamp(-4.0, 4.0);
        }
        for (slot, correction) in gradient[FACTORS..=SHIFT].iter_mut().zip(frame.corrections.into_iter().chain([1.0])) {
            *slot = pull * CORRECTION_GAIN * correction;
        }
        let (mut above, mut below) = (0.0, 0.0);
        for out in (1..=MIDDLE).rev() {
            // Rare events need a larger step to be learnt in the same time.
            let weight = 0.3 / (PROBABILITIES[MIDDLE - out] as f32).powf(0.35);
            above += weight * slopes[MIDDLE + out];
            below += weight * slopes[MIDDLE - out];
            gradient[GAPS + MIDDLE + out - 1] = above * (knots[MIDDLE + out] - knots[MIDDLE + out - 1]);
            gradient[GAPS + MIDDLE - out] = -below * (knots[MIDDLE - out + 1] - knots[MIDDLE - out]);
        }
        if let Some((floor, rate)) = frame.floor.zip(frame.rate) {
            // The Poisson deviance, whose optimum is the mean whatever the distribution.
            gradient[MEAN] = 0.15 * (self.mean_factor - ((actual - floor) / rate).min(40.0));
        }
        // Where a gap should be zero or a gate shut, the loss alone would drive its output on without end.
        for (slope, output) in gradient.iter_mut().zip(self.outputs) {
            *slope += 0.02 * (output - output.clamp(-4.0, 4.0));
        }
        (gradient, (knots[MIDDLE] - target).abs())
    }
}
