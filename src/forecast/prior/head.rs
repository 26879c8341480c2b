//! From the prior's outputs to a step's quantiles, and from the pinball loss back to those outputs.

use super::experts;
use crate::forecast::output::quantiles::{KNOTS, MIDDLE, NORMAL_SCORES, PROBABILITIES};

pub(crate) const CORRECTIONS: usize = 8;
/// The outputs: a gate for each expert, and how much more than usual each kind of their errors counts; a factor for each
/// correction, and a shift; the gaps between knots; the mean's factors, and that of intermittent demand.
const STRICTNESS: usize = experts::COUNT;
const FACTORS: usize = STRICTNESS + USUAL_STRICTNESS.len();
const SHIFT: usize = FACTORS + CORRECTIONS;
const GAPS: usize = SHIFT + 1;
const MEAN: usize = GAPS + KNOTS - 1;
const RATE: usize = MEAN + MEAN_TERMS;
pub(crate) const OUTPUTS: usize = RATE + 1;

const MEAN_TERMS: usize = 1 + experts::MEAN_FOLLOWERS.end - experts::MEAN_FOLLOWERS.start;
const USUAL_STRICTNESS: [f32; 3] = [2.0, 0.0, 1.5];
const CORRECTION_GAIN: f32 = 0.25;
/// How much each knot's loss moves the median. The tails are too noisy to have a say.
const PULL: [f32; KNOTS] = [0.0, 0.0, 0.3, 0.5, 2.0, 0.5, 0.3, 0.0, 0.0];

/// The share of the distribution that each knot stands for. The outermost are too uncertain to count.
const MEAN_WEIGHTS: [f32; KNOTS] = [0.0, 0.0625, 0.1125, 0.2, 0.25, 0.2, 0.1125, 0.0625, 0.0];

/// What one step's outputs refer to. `options` and `corrections` are in `unit`s from `reference`.
#[derive(Clone, Copy)]
pub(crate) struct StepFrame {
    pub reference: f32,
    pub unit: f32,
    pub options: [f32; experts::COUNT],
    /// The logarithms by which each expert's errors exceed the unit: overall, lately beyond that, and far back. None
    /// for an expert with no opinion.
    pub excesses: [Option<[f32; 3]>; experts::COUNT],
    pub corrections: [f32; CORRECTIONS],
    /// Where zero is, for a series that never goes below it.
    pub floor: Option<f32>,
    /// The plain estimate of the mean's height above the floor, for intermittent demand.
    pub rate: Option<f32>,
    /// The natural logarithms in a unit, if logarithms are modelled, and else 0.
    pub curvature: f32,
}

/// Allows for the rounding of scaled values.
pub(super) fn is_at_floor(value: f32, floor: f32) -> bool {
    value <= floor + 1e-4 * (1.0 + floor.abs())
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
        let mut gates: [f32; experts::COUNT] = std::array::from_fn(|expert| {
            let Some(excesses) = frame.excesses[expert] else { return -1e4 };
            outputs[expert]
                - (0..3).map(|kind| (USUAL_STRICTNESS[kind] + outputs[STRICTNESS + kind]) * excesses[kind]).sum::<f32>()
        });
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
        Self { frame, outputs, gates, mixed, knots, mean_factor: outputs[RATE].clamp(-4.0, 2.0).exp() }
    }

    /// On the adjusted series' scale.
    pub(crate) fn knots(&self) -> [f32; KNOTS] {
        self.knots.map(|knot| self.frame.reference + self.frame.unit * knot)
    }

    /// The expected value, on the adjusted series' scale. `trust`, from 0 to 1, is the say that the network has in the
    /// rate of intermittent demand. Other small counts have `plain_rate`, which its quantiles only bound.
    pub(crate) fn mean(&self, trust: f32, plain_rate: Option<f32>) -> f32 {
        let rate = self.frame.rate.map(|rate| rate * self.mean_factor.powf(trust)).or(plain_rate);
        self.mean_of_demand(rate).unwrap_or_else(|| self.frame.reference + self.frame.unit * self.mean_and_terms().0)
    }

    /// In the frame's units: the mean that the knots imply, corrected by terms of which the first is their spread.
    fn mean_and_terms(&self) -> (f32, [f32; MEAN_TERMS]) {
        let floor = self.frame.floor.map_or(f32::MIN, |floor| (floor - self.frame.reference) / self.frame.unit);
        let knots = self.knots.map(|knot| knot.max(floor));
        let implied: f32 = knots.iter().zip(MEAN_WEIGHTS).map(|(knot, weight)| knot * weight).sum();
        let mut terms = [0.05 + 0.25 * (knots[KNOTS - 2] - knots[1]); MEAN_TERMS];
        for (term, option) in terms[1..].iter_mut().zip(&self.frame.options[experts::MEAN_FOLLOWERS]) {
            *term = (option - implied).clamp(-2.0 * *term, 2.0 * *term);
        }
        let correction: f32 = terms.iter().zip(&self.outputs[MEAN..RATE]).map(|(term, factor)| term * factor).sum();
        (implied + CORRECTION_GAIN * correction, terms)
    }

    fn mean_of_demand(&self, rate: Option<f32>) -> Option<f32> {
        let (floor, rate) = self.frame.floor.zip(rate)?;
        // The quantiles bound the mean, tightly where the season says which steps are zero.
        let heights = self.knots().map(|knot| (knot - floor).max(0.0));
        let shares = PROBABILITIES.windows(2).map(|pair| (pair[1] - pair[0]) as f32);
        let sum = |heights: &[f32]| shares.clone().zip(heights).map(|(share, height)| share * height).sum::<f32>();
        // A sale too rare for any knot to show still adds up.
        let rare = if heights[KNOTS - 2] > 0.0 { 0.005 * heights[KNOTS - 1] } else { rate };
        Some(floor + rate.min(sum(&heights[1..]) + rare).max(sum(&heights)))
    }

    /// The loss's gradient by each output, and the median's error in the frame's units.
    pub(crate) fn gradient(&self, actual: f32) -> ([f32; OUTPUTS], f32) {
        let (frame, knots) = (self.frame, &self.knots);
        let target = (actual - frame.reference) / frame.unit;
        let at_floor = frame.floor.is_some_and(|floor| is_at_floor(actual, floor));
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
        for (expert, excesses) in frame.excesses.iter().enumerate() {
            for (kind, excess) in excesses.iter().flatten().enumerate() {
                gradient[STRICTNESS + kind] -= gradient[expert] * excess;
            }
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
            gradient[RATE] = 0.15 * (self.mean_factor - ((actual - floor) / rate).min(40.0));
        } else {
            let (mean, terms) = self.mean_and_terms();
            // The miss is taken in the series' own unit, in which the mean of logarithms is too low.
            let miss = if frame.curvature > 1e-4 {
                (frame.curvature * (target - mean)).min(10.0).exp_m1() / frame.curvature
            } else {
                target - mean
            };
            let slope = -0.15 * (miss / terms[0]).clamp(-8.0, 8.0) / terms[0];
            gradient[MEAN..RATE].iter_mut().zip(terms).for_each(|(slot, term)| *slot = slope * term);
        }
        // Where a gap should be zero or a gate shut, the loss alone would drive its output on without end.
        for (slope, output) in gradient.iter_mut().zip(self.outputs) {
            *slope += 0.02 * (output - output.clamp(-4.0, 4.0));
        }
        (gradient, (knots[MIDDLE] - target).abs())
    }
}
