//! A step's distribution as a few quantiles, and bands at any level from them.

use super::rows::Band;

pub(crate) const KNOTS: usize = 9;
pub(crate) const MIDDLE: usize = KNOTS / 2;
pub(crate) const PROBABILITIES: [f64; KNOTS] = [0.0025, 0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975, 0.9975];
/// The standard normal's quantiles at those probabilities.
pub(crate) const NORMAL_SCORES: [f64; KNOTS] =
    [-2.807_034, -1.959_964, -1.281_552, -0.674_490, 0.0, 0.674_490, 1.281_552, 1.959_964, 2.807_034];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Estimate {
    pub value: f64,
    /// Whether the value is the middle knot. Otherwise it is the mean.
    pub is_median: bool,
    /// Ascending.
    pub knots: [f64; KNOTS],
}

/// Where in a distribution the numbers of a row lie.
pub(crate) struct NormalScores {
    /// Of each band's upper edge.
    pub bands: Vec<f64>,
    pub quantiles: Vec<f64>,
}

impl NormalScores {
    pub(crate) fn new(levels: &[f64], probabilities: &[f64]) -> Self {
        let quantile = |probability: &f64| normal_score(100.0 * (2.0 * probability - 1.0));
        Self {
            bands: levels.iter().copied().map(normal_score).collect(),
            quantiles: probabilities.iter().map(quantile).collect(),
        }
    }
}

/// The normal score that bounds a central band of `level` per cent.
pub(crate) fn normal_score(level: f64) -> f64 {
    use std::f64::consts::{FRAC_2_SQRT_PI, SQRT_2};
    // Newton's method from zero cannot overshoot, as erf is concave there.
    let closer = |x: f64, _| x - (libm::erf(x) - level / 100.0) / (FRAC_2_SQRT_PI * (-x * x).exp());
    (0..16).fold(0.0, closer) * SQRT_2
}

/// The share of the distribution that a knot stands for.
fn weight(knot: usize) -> f64 {
    let edge = |other: Option<&f64>, end| other.map_or(end, |other| f64::midpoint(*other, PROBABILITIES[knot]));
    edge(PROBABILITIES.get(knot + 1), 1.0) - edge(PROBABILITIES.get(knot.wrapping_sub(1)), 0.0)
}

impl Estimate {
    pub(crate) fn normal(value: f64, deviation: f64) -> Self {
        Self { value, is_median: true, knots: NORMAL_SCORES.map(|score| value + score * deviation) }
    }

    /// `change` must keep order.
    pub(crate) fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self { value: change(self.value), knots: self.knots.map(change), ..self }
    }

    /// With no quantile lower than the other's.
    pub(crate) fn at_least(self, other: &Self) -> Self {
        let knots = std::array::from_fn(|knot| self.knots[knot].max(other.knots[knot]));
        Self { value: self.value.max(other.value), knots, ..self }
    }

    /// Moved into `range`. A mean that is held at a limit together with the median has become the median.
    pub(crate) fn held_in(self, range: Band) -> Self {
        let median = self.knots[MIDDLE];
        let at_a_limit = self.value.max(median) <= range.lo || self.value.min(median) >= range.hi;
        Self { is_median: self.is_median || at_a_limit, ..self.map(|value| range.hold(value)) }
    }

    /// Linear in the normal score between knots and beyond the last, so that bands nest at every level.
    pub(crate) fn quantile(&self, score: f64) -> f64 {
        let above = NORMAL_SCORES.partition_point(|&knot| knot < score).clamp(1, KNOTS - 1);
        let share = (score - NORMAL_SCORES[above - 1]) / (NORMAL_SCORES[above] - NORMAL_SCORES[above - 1]);
        let (low, high) = (self.knots[above - 1], self.knots[above]);
        low + (high / 2.0 - low / 2.0) * share * 2.0
    }

    /// It holds the value, even a mean that lies far from the median.
    pub(crate) fn band(&self, score: f64) -> Band {
        Band { lo: self.quantile(-score).min(self.value), hi: self.quantile(score).max(self.value) }
    }

    /// The expected value: from the knots, unless the value is itself that.
    pub(crate) fn mean(&self) -> f64 {
        if self.is_median { self.mean_of_knots() } else { self.value }
    }

    fn mean_of_knots(&self) -> f64 {
        (0..KNOTS).map(|knot| weight(knot) * self.knots[knot]).sum()
    }

    /// With the mean as its value, or else the median.
    pub(crate) fn centred(self, on_mean: bool) -> Self {
        match (on_mean, self.is_median) {
            (true, _) => Self { value: self.mean(), is_median: false, ..self },
            (false, true) => self,
            (false, false) => Self { value: self.knots[MIDDLE], is_median: true, ..self },
        }
    }

    /// The standard deviation that it brings to a sum.
    pub(crate) fn deviation(&self) -> f64 {
        let mean = self.mean_of_knots();
        let deviation =
            (0..KNOTS).fold(0.0, |norm: f64, knot| norm.hypot(weight(knot).sqrt() * (self.knots[knot] - mean)));
        // The same sum gives 1.08 for a standard normal.
        let deviation = deviation / 1.08;
        // In sparse demand the rare steps are the point.
        if self.value > self.knots[MIDDLE + 1] {
            return deviation;
        }
        // The outermost knots allow for rare accidents, which would otherwise widen every band of a sum.
        deviation.min((self.knots[KNOTS - 2] - self.knots[1]) / (1.8 * NORMAL_SCORES[KNOTS - 2]))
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
}
