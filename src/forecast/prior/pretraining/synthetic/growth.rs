//! Series that only grow: adoption that levels off, and running totals.

use crate::forecast::prior::pretraining::random::Random;

/// A logistic curve, at any stage of its life.
pub(super) fn adoption(random: &mut Random, length: usize) -> Vec<f64> {
    let (middle, rate) = (random.uniform(0.15, 1.0) * length as f64, random.scale(4.0, 25.0) / length as f64);
    let (scatter, base) = (random.scale(0.001, 0.06), random.maybe(0.4, 0.02, 1.0));
    let level = |at: usize| base + 1.0 / (1.0 + (rate * (middle - at as f64)).exp());
    (0..length).map(|at| level(at) * (scatter * random.normal()).exp()).collect()
}

/// The running total of arrivals whose rate is steady, or rises and falls in waves.
pub(super) fn running_total(random: &mut Random, length: usize, period: usize) -> Vec<f64> {
    let (rate, scatter) = (random.scale(0.1, 2000.0), random.scale(0.02, 0.6));
    let (pace, memory) = (random.maybe(0.8, 0.003, 0.08), 1.0 - random.scale(0.02, 0.2));
    let cycle: Vec<f64> = std::iter::repeat_with(|| scatter * random.normal()).take(period.min(24)).collect();
    let start = if random.chance(0.3) { random.below(length / 2) } else { 0 };
    let (mut log_rate, mut slope, mut total) = (0.0f64, 0.0, 0.0);
    let next = |at: usize| {
        slope = memory * slope + (1.0 - memory * memory).sqrt() * pace * random.normal();
        log_rate = (0.995 * log_rate + slope).min(5.0);
        let season = cycle[at % period * cycle.len() / period];
        let expected = rate * (log_rate + season + scatter * random.normal()).exp();
        total += if at < start { 0.0 } else { random.poisson(expected) };
        total
    };
    (0..length).map(next).collect()
}
