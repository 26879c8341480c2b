//! Synthetic metrics of machines: a quiet baseline with scheduled jobs, bursts and plateaus.

use super::cycles::shape;
use super::{Dice, Setting};

pub fn series(dice: &mut Dice, setting: &Setting, length: usize) -> Vec<f64> {
    let day = shape(dice, setting.period.max(2));
    let idle = dice.chance(0.1);
    let mut values = if idle { vec![0.0; length] } else { baseline(dice, &day, length) };
    if !idle {
        add_plateaus(dice, &mut values);
    }
    for _ in 0..dice.below(4) {
        add_job(dice, setting, &mut values);
    }
    if idle || dice.chance(0.5) {
        add_bursts(dice, &day, &mut values);
    }
    let (grain, offset) = (dice.maybe(0.25, 0.3, 3.0), if idle { 0.0 } else { dice.scale(1.0, 100.0) });
    for value in &mut values {
        *value = (*value + offset).max(0.0);
        if grain > 0.0 {
            *value = (*value / grain).round() * grain;
        }
    }
    values
}

fn baseline(dice: &mut Dice, day: &[f64], length: usize) -> Vec<f64> {
    let (skew, daily) = (dice.maybe(0.6, 0.1, 1.2), dice.maybe(0.5, 0.1, 4.0));
    let (wander, memory) = (dice.maybe(0.7, 0.01, 0.5), 1.0 - dice.scale(0.002, 0.5));
    // A counter read at uneven times gives one step what the next then lacks.
    let rebound = if dice.chance(0.25) { dice.uniform(0.0, 0.9) } else { 0.0 };
    let (mut level, mut previous) = (0.0, 0.0);
    let next = |season: &f64| {
        level = memory * level + wander * dice.normal();
        let shock = if skew > 0.0 { (skew * dice.normal()).exp_m1() / skew } else { dice.normal() };
        level + daily * season + shock - rebound * std::mem::replace(&mut previous, shock)
    };
    day.iter().cycle().take(length).map(next).collect()
}

/// Deploys and incidents: the level and the noise change at once, and may change back.
fn add_plateaus(dice: &mut Dice, values: &mut [f64]) {
    let rate = dice.maybe(0.5, 0.5, 8.0) / values.len() as f64;
    let (size, return_rate) = (dice.scale(2.0, 60.0), dice.maybe(0.6, 0.003, 0.05));
    let (mut level, mut gain) = (0.0, 1.0);
    for value in values {
        if dice.chance(rate) {
            (level, gain) = (size * (dice.normal() + 0.5), dice.scale(0.5, 2.0));
        } else if dice.chance(return_rate) {
            (level, gain) = (0.0, 1.0);
        }
        *value = level + gain * *value;
    }
}

/// Something that runs on a schedule.
fn add_job(dice: &mut Dice, setting: &Setting, values: &mut [f64]) {
    let hour = setting.calendar.get(1).copied().filter(|&period| period < setting.period).unwrap_or(setting.period);
    let period = [hour, hour, hour / 2, hour / 4, setting.period, 2 + dice.below(14)][dice.below(6)].max(2);
    let (size, scatter, skipped) = (dice.scale(0.5, 30.0), dice.scale(0.02, 0.6), dice.maybe(0.3, 0.02, 0.4));
    let (width, slip) = (1 + dice.below(period.div_ceil(6).min(6)), dice.maybe(0.25, 0.003, 0.2));
    let mut at = dice.below(period);
    while at < values.len() {
        let height = if dice.chance(skipped) { 0.0 } else { size * (scatter * dice.normal()).exp() };
        values[at..].iter_mut().take(width).for_each(|value| *value += height);
        at += period + usize::from(dice.chance(slip));
    }
}

/// Work that arrives at random, more often at some hours and soon after other work.
fn add_bursts(dice: &mut Dice, day: &[f64], values: &mut [f64]) {
    let (rate, ending) = (dice.scale(0.001, 0.06), dice.scale(0.08, 1.0));
    let (size, scatter) = (dice.scale(4.0, 300.0), dice.scale(0.1, 1.5));
    let (by_hour, contagion) = (dice.maybe(0.5, 0.3, 1.5), dice.maybe(0.6, 0.02, 0.15));
    let rates: Vec<f64> = day.iter().map(|season| rate * (by_hour * season).exp()).collect();
    let (mut height, mut excitement) = (0.0, 0.0);
    for (value, rate) in values.iter_mut().zip(rates.iter().cycle()) {
        excitement *= 0.93;
        if height > 0.0 && dice.chance(ending) {
            height = 0.0;
        } else if height == 0.0 && dice.chance(rate + excitement) {
            (height, excitement) = (size * (scatter * dice.normal()).exp(), contagion);
        }
        *value += height * dice.uniform(0.6, 1.0);
    }
}
