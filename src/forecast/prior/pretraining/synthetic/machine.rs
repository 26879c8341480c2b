//! Synthetic metrics of machines: a quiet baseline with scheduled jobs, bursts and plateaus.

use super::cycles::shape;
use crate::forecast::prior::pretraining::kinds::SeriesTraits;
use crate::forecast::prior::pretraining::random::Random;

pub(crate) fn series(random: &mut Random, traits: &SeriesTraits, length: usize) -> Vec<f64> {
    let day = shape(random, traits.period.max(2));
    let idle = random.chance(0.1);
    let mut values = if idle { vec![0.0; length] } else { baseline(random, &day, length) };
    if !idle {
        add_plateaus(random, &mut values);
    }
    for _ in 0..random.below(4) {
        add_job(random, traits, &mut values);
    }
    if idle || random.chance(0.5) {
        add_bursts(random, &day, &mut values);
    }
    let (grain, offset) = (random.maybe(0.25, 0.3, 3.0), if idle { 0.0 } else { random.scale(1.0, 100.0) });
    for value in &mut values {
        *value = (*value + offset).max(0.0);
        if grain > 0.0 {
            *value = (*value / grain).round() * grain;
        }
    }
    values
}

fn baseline(random: &mut Random, day: &[f64], length: usize) -> Vec<f64> {
    let (skew, daily) = (random.maybe(0.6, 0.1, 1.2), random.maybe(0.5, 0.1, 4.0));
    let (wander, memory) = (random.maybe(0.7, 0.01, 0.5), 1.0 - random.scale(0.002, 0.5));
    // A counter read at uneven times gives one step what the next then lacks.
    let rebound = if random.chance(0.25) { random.uniform(0.0, 0.9) } else { 0.0 };
    let (mut level, mut previous) = (0.0, 0.0);
    let next = |season: &f64| {
        level = memory * level + wander * random.normal();
        let shock = if skew > 0.0 { (skew * random.normal()).exp_m1() / skew } else { random.normal() };
        level + daily * season + shock - rebound * std::mem::replace(&mut previous, shock)
    };
    day.iter().cycle().take(length).map(next).collect()
}

/// Deploys and incidents: the level and the noise change at once, and may change back.
fn add_plateaus(random: &mut Random, values: &mut [f64]) {
    let rate = random.maybe(0.5, 0.5, 8.0) / values.len() as f64;
    let (size, return_rate) = (random.scale(2.0, 60.0), random.maybe(0.6, 0.003, 0.05));
    let (mut level, mut gain) = (0.0, 1.0);
    for value in values {
        if random.chance(rate) {
            (level, gain) = (size * (random.normal() + 0.5), random.scale(0.5, 2.0));
        } else if random.chance(return_rate) {
            (level, gain) = (0.0, 1.0);
        }
        *value = level + gain * *value;
    }
}

/// Something that runs on a schedule.
fn add_job(random: &mut Random, traits: &SeriesTraits, values: &mut [f64]) {
    let hour = traits.calendar.get(1).copied().filter(|&period| period < traits.period).unwrap_or(traits.period);
    let period = [hour, hour, hour / 2, hour / 4, traits.period, 2 + random.below(14)][random.below(6)].max(2);
    let (size, scatter, skipped) = (random.scale(0.5, 30.0), random.scale(0.02, 0.6), random.maybe(0.3, 0.02, 0.4));
    let (width, slip) = (1 + random.below(period.div_ceil(6).min(6)), random.maybe(0.25, 0.003, 0.2));
    let mut at = random.below(period);
    while at < values.len() {
        let height = if random.chance(skipped) { 0.0 } else { size * (scatter * random.normal()).exp() };
        values[at..].iter_mut().take(width).for_each(|value| *value += height);
        at += period + usize::from(random.chance(slip));
    }
}

/// Work that arrives at random, more often at some hours and soon after other work.
fn add_bursts(random: &mut Random, day: &[f64], values: &mut [f64]) {
    let (rate, ending) = (random.scale(0.001, 0.06), random.scale(0.08, 1.0));
    let (size, scatter) = (random.scale(4.0, 300.0), random.scale(0.1, 1.5));
    let (by_hour, contagion) = (random.maybe(0.5, 0.3, 1.5), random.maybe(0.6, 0.02, 0.15));
    let rates: Vec<f64> = day.iter().map(|season| rate * (by_hour * season).exp()).collect();
    let (mut height, mut excitement) = (0.0, 0.0);
    for (value, rate) in values.iter_mut().zip(rates.iter().cycle()) {
        excitement *= 0.93;
        if height > 0.0 && random.chance(ending) {
            height = 0.0;
        } else if height == 0.0 && random.chance(rate + excitement) {
            (height, excitement) = (size * (scatter * random.normal()).exp(), contagion);
        }
        *value += height * random.uniform(0.6, 1.0);
    }
}
