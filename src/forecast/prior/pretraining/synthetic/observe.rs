//! How a synthetic path is measured: as a price, a count, a rounded reading or sparse demand.

use super::cycles::standardise;
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prior::pretraining::kinds::SeriesTraits;
use crate::forecast::prior::pretraining::random::Random;

pub(crate) fn observe(random: &mut Random, traits: &SeriesTraits, values: &mut [f64]) {
    standardise(values);
    let counts = match traits.pace {
        Pace::Yearly | Pace::Quarterly => 0.03,
        Pace::Weekly => 0.3,
        _ => 0.13,
    };
    let signed = if traits.is_slow() { 0.05 } else { 0.15 };
    if random.chance(counts) {
        count(random, values);
    } else if random.chance(signed) {
        let offset = 2.0 * random.normal();
        values.iter_mut().for_each(|value| *value += offset);
    } else if random.chance(if traits.is_within_day() { 0.06 } else { 0.02 }) {
        let offset = random.uniform(-1.0, 1.5);
        values.iter_mut().for_each(|value| *value = (*value + offset).max(0.0));
    } else if random.chance(0.42) {
        let stretch = random.scale(0.05, 0.9);
        values.iter_mut().for_each(|value| *value = (stretch * value.min(8.0)).exp());
    } else {
        let margin = if random.chance(0.05) { random.scale(20.0, 1e5) } else { random.scale(0.3, 20.0) };
        let offset = margin - values.iter().copied().fold(f64::MAX, f64::min);
        values.iter_mut().for_each(|value| *value += offset);
    }
    if !traits.is_slow() && random.chance(0.15) {
        let step = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f64>() / values.len() as f64;
        let grain = step * random.scale(0.1, 1.5) + 1e-9;
        values.iter_mut().for_each(|value| *value = (*value / grain).round() * grain);
    }
}

/// A spare part or a slow seller, whose orders come at a low rate that hardly changes.
pub(crate) fn sparse_demand(random: &mut Random, length: usize) -> Vec<f64> {
    let (rate, scatter, size) = (random.scale(0.03, 4.0), random.maybe(0.6, 0.2, 1.0), random.maybe(0.5, 0.2, 4.0));
    let (ageing, drift) = (random.normal() / length as f64, random.maybe(0.6, 0.1, 1.2) / (length as f64).sqrt());
    let mut log_rate = 0.0;
    let next = |_| {
        log_rate += ageing + drift * random.normal();
        let expected = rate * (log_rate + scatter * random.normal()).exp();
        let orders = random.poisson(expected);
        orders + random.poisson(orders * size)
    };
    (0..length).map(next).collect()
}

fn count(random: &mut Random, values: &mut [f64]) {
    let (rate, stretch) = (random.scale(0.05, 80.0), random.scale(0.03, 0.9));
    let (scatter, lumps) = (random.maybe(0.4, 0.1, 0.7), if rate < 1.0 { random.maybe(0.5, 1.0, 20.0) } else { 0.0 });
    // A product may be launched late or withdrawn.
    let length = values.len();
    let launch = if random.chance(0.06) { random.below(length) } else { 0 };
    let withdrawal = if random.chance(0.04) { random.below(length) } else { length };
    for (at, value) in values.iter_mut().enumerate() {
        let expected = rate * (stretch * value.min(8.0) + scatter * random.normal()).exp();
        let orders = if (launch..withdrawal).contains(&at) { random.poisson(expected) } else { 0.0 };
        *value =
            if orders > 0.0 && lumps > 0.0 { (orders * lumps * (0.6 * random.normal()).exp()).ceil() } else { orders };
    }
}
