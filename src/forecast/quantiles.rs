//! A step's distribution as a few quantiles, and bands at any level from them.

use super::rows::Band;
use super::stats;

pub const KNOTS: usize = 9;
pub const MIDDLE: usize = KNOTS / 2;
pub const PROBABILITIES: [f64; KNOTS] = [0.0025, 0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975, 0.9975];
/// The standard normal's quantiles at those probabilities.
pub const NORMAL_SCORES: [f64; KNOTS] =
    [-2.807_034, -1.959_964, -1.281_552, -0.674_490, 0.0, 0.674_490, 1.281_552, 1.959_964, 2.807_034];

#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    /// The median, or the mean of intermittent demand.
    pub value: f64,
    /// Ascending.
    pub knots: [f64; KNOTS],
}

/// The normal score that bounds a central band of `level` per cent.
pub fn normal_score(level: f64) -> f64 {
    use std::f64::consts::{FRAC_2_SQRT_PI, SQRT_2};
    // Newton's method from zero cannot overshoot, as erf is concave there.
    let closer = |x: f64, _| x - (libm::erf(x) - level / 100.0) / (FRAC_2_SQRT_PI * (-x * x).exp());
    (0..16).fold(0.0, closer) * SQRT_2
}

/// The share of a one-step error that is passing noise, for [`Estimate::total`]. Such noise makes each change
/// undo part of the one before.
pub fn noise_share(adjusted: &[f32]) -> f64 {
    let rebound = -stats::autocorrelation(&stats::differences(stats::last(adjusted, 256)), 1);
    f64::from(2.0 * rebound).clamp(0.0, 0.9)
}

impl Estimate {
    pub fn normal(value: f64, deviation: f64) -> Self {
        Self { value, knots: NORMAL_SCORES.map(|score| value + score * deviation) }
    }

    /// `change` must keep order.
    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self { value: change(self.value), knots: self.knots.map(change) }
    }

    /// Linear in the normal score between knots and beyond the last, so that bands nest at every level.
    pub fn band(&self, score: f64) -> Band {
        let quantile = |score: f64| {
            let above = NORMAL_SCORES.partition_point(|&knot| knot < score).clamp(1, KNOTS - 1);
            let share = (score - NORMAL_SCORES[above - 1]) / (NORMAL_SCORES[above] - NORMAL_SCORES[above - 1]);
            let (low, high) = (self.knots[above - 1], self.knots[above]);
            low + (high / 2.0 - low / 2.0) * share * 2.0
        };
        Band { lo: quantile(-score).min(self.value), hi: quantile(score).max(self.value) }
    }

    /// The mean and standard deviation, taking the distribution as even between knots.
    fn moments(&self) -> (f64, f64) {
        let weight = |knot: usize| {
            let edge = |other: Option<&f64>, end| other.map_or(end, |other| f64::midpoint(*other, PROBABILITIES[knot]));
            edge(PROBABILITIES.get(knot + 1), 1.0) - edge(PROBABILITIES.get(knot.wrapping_sub(1)), 0.0)
        };
        let mean: f64 = (0..KNOTS).map(|knot| weight(knot) * self.knots[knot]).sum();
        let deviation =
            (0..KNOTS).fold(0.0, |norm: f64, knot| norm.hypot(weight(knot).sqrt() * (self.knots[knot] - mean)));
        // The same sum gives 1.08 for a standard normal.
        (mean, deviation / 1.08)
    }

    /// The distribution of the steps' sum. `noise` is the share of the first step's variance that is its own
    /// and cancels in a sum; the rest of each step's error stays in every later one.
    pub fn total(steps: &[Self], noise: f64) -> Self {
        let moments: Vec<(f64, f64)> = steps.iter().map(Self::moments).collect();
        let unit = moments.iter().fold(f64::MIN_POSITIVE, |largest, &(_, deviation)| largest.max(deviation));
        let passing = noise * moments.first().map_or(0.0, |(_, deviation)| (deviation / unit).powi(2));
        let (mut variance, mut carried) = (0.0, 0.0);
        for (_, deviation) in &moments {
            let own = (deviation / unit).powi(2);
            let lasting = (own - passing).max(own * (1.0 - noise));
            variance += own + 2.0 * carried * lasting.powf(0.25);
            carried += lasting.powf(0.75);
        }
        let sum = |part: &dyn Fn(&Self) -> f64| steps.iter().map(part).sum::<f64>();
        let (mean, median) = (moments.iter().map(|(mean, _)| mean).sum::<f64>(), sum(&|step| step.knots[MIDDLE]));
        // Between errors that all move together, whose quantiles add, and independent ones, whose sum is normal.
        let together =
            variance.sqrt() * unit / moments.iter().map(|(_, deviation)| deviation).sum::<f64>().max(f64::MIN_POSITIVE);
        let centre = median + (mean - median) * (1.0 - together.min(1.0));
        let knots = std::array::from_fn(|knot| centre + together.min(1.0) * (sum(&|step| step.knots[knot]) - median));
        Self { value: sum(&|step| step.value), knots }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_of_a_normal_estimate_are_exact_at_any_level() {
        for (level, half_width) in [(50.0, 0.6745), (90.0, 1.6449), (99.99, 3.8906)] {
            let band = Estimate::normal(10.0, 1.0).band(normal_score(level));
            assert!((band.hi - 10.0 - half_width).abs() < 1e-3 && (10.0 - band.lo - half_width).abs() < 1e-3);
        }
    }

    #[test]
    fn independent_errors_add_as_a_root_and_lasting_ones_in_full() {
        let steps = [Estimate::normal(5.0, 1.0); 16];
        let half_width = |noise| Estimate::total(&steps, noise).band(1.0).hi - 80.0;
        assert!((half_width(1.0) - 4.0).abs() < 0.01 && (half_width(0.0) - 16.0).abs() < 0.01);
    }
}
