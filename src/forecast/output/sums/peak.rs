//! The greatest of several uncertain steps.

use std::f64::consts::SQRT_2;

use crate::forecast::output::quantiles::{Estimate, KNOTS, MIDDLE, NORMAL_SCORES, PROBABILITIES};

/// Each halves a range of a few deviations.
const BISECTIONS: usize = 14;

/// The steps that have any chance of being the greatest.
pub(super) fn contenders(steps: &[Estimate]) -> Vec<Estimate> {
    let surely = steps.iter().map(|step| step.knots[1]).fold(f64::MIN, f64::max);
    steps.iter().filter(|step| step.knots[KNOTS - 1] >= surely).copied().collect()
}

/// Of at least one step, whose errors have this `correlation`. The part of the errors that is each step's own raises
/// the peak, and the part that they share only widens its band.
pub(super) fn greatest(steps: &[Estimate], correlation: f64) -> Estimate {
    let highest = steps.iter().max_by(|a, b| a.mean().total_cmp(&b.mean())).expect("a period has a step");
    if steps.len() == 1 {
        return highest.centred(true);
    }
    let own_part = |step: &Estimate| {
        step.map(|knot| step.knots[MIDDLE] + (1.0 - correlation).sqrt() * (knot - step.knots[MIDDLE]))
    };
    let own: Vec<Estimate> = steps.iter().map(own_part).collect();
    let top = |score: f64| own.iter().map(|step| step.quantile(score)).fold(f64::MIN, f64::max);
    let apart: [f64; KNOTS] = std::array::from_fn(|knot| {
        // No period has so many steps that their peak lies further out.
        let (mut low, mut high) = (top(NORMAL_SCORES[knot]), top(5.5));
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(low, high);
            let all_below: f64 = own.iter().map(|step| share_below(step, middle)).product();
            if all_below < PROBABILITIES[knot] { low = middle } else { high = middle }
        }
        low
    });
    let knots = std::array::from_fn(|knot| {
        let shared = correlation.sqrt() * (highest.knots[knot] - highest.knots[MIDDLE]);
        apart[MIDDLE] + (apart[knot] - apart[MIDDLE]).hypot(shared).copysign(NORMAL_SCORES[knot])
    });
    let peak = Estimate { value: knots[MIDDLE], is_median: true, knots }.centred(true);
    Estimate { value: peak.value.max(highest.mean()), ..peak }
}

/// The inverse of [`Estimate::quantile`], as a probability.
fn share_below(step: &Estimate, value: f64) -> f64 {
    let above = step.knots.partition_point(|&knot| knot <= value).clamp(1, KNOTS - 1);
    let (low, high) = (step.knots[above - 1], step.knots[above]);
    if low >= high {
        return f64::from(value >= high);
    }
    let score =
        NORMAL_SCORES[above - 1] + (value - low) / (high - low) * (NORMAL_SCORES[above] - NORMAL_SCORES[above - 1]);
    libm::erfc(-score / SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_peak_of_normal_steps_is_where_tables_put_it() {
        let steps = [Estimate::normal(100.0, 1.0); 10];
        // The greatest of ten standard normals has a mean of 1.539, and its 97.5% quantile at 2.803.
        let (apart, together) = (greatest(&steps, 0.0), greatest(&steps, 1.0));
        assert!((apart.value - 101.539).abs() < 0.02 && (apart.knots[7] - 102.803).abs() < 0.01, "{apart:?}");
        assert!((together.value - 100.0).abs() < 0.01 && (together.knots[7] - 101.96).abs() < 0.01, "{together:?}");
    }

    #[test]
    fn steps_far_below_the_highest_do_not_count() {
        let steps = [Estimate::normal(0.0, 0.0), Estimate::normal(50.0, 1.0), Estimate::normal(100.0, 1.0)];
        assert_eq!(contenders(&steps).len(), 1);
        assert!((greatest(&steps, 0.0).value - 100.0).abs() < 0.01);
    }
}
