//! Everything in a synthetic series that does not repeat: trend, wandering, noise and accidents.

use std::f64::consts::TAU;

use super::{Dice, Setting};
use crate::forecast::periods::Pace;

/// The path, and the size of its noise, against which the other parts are sized.
pub fn path(dice: &mut Dice, setting: &Setting, length: usize) -> (Vec<f64>, f64) {
    let (mut values, noise) = fluctuation(dice, setting, length);
    add_trend(dice, setting, noise, &mut values);
    add_accidents(dice, setting, noise, &mut values);
    (values, noise)
}

/// A traded price: a random walk in the logarithm, with calm and wild spells.
pub fn market(dice: &mut Dice, length: usize) -> Vec<f64> {
    let (volatility, unrest) = (dice.scale(0.002, 0.04), dice.scale(0.03, 0.15));
    let drift = volatility * 0.04 * (dice.normal() + 0.5);
    let (mut log_price, mut mood) = (0.0f64, 0.0f64);
    let next = |_| {
        mood = 0.96 * mood + unrest * dice.normal();
        log_price += drift + volatility * mood.exp() * dice.normal() * if dice.chance(0.04) { 2.5 } else { 1.0 };
        log_price.exp()
    };
    (0..length).map(next).collect()
}

/// White noise, a random walk and a swing that reverts, under a volatility that may itself wander.
fn fluctuation(dice: &mut Dice, setting: &Setting, length: usize) -> (Vec<f64>, f64) {
    let (slow, yearly) = (setting.is_slow(), setting.pace == Pace::Yearly);
    let white = dice.maybe(
        if yearly {
            0.6
        } else if setting.is_within_day() {
            0.8
        } else {
            0.88
        },
        0.05,
        1.5,
    ) + 0.01;
    let walk = match setting.pace {
        Pace::Yearly if dice.chance(0.7) => dice.scale(0.3, 1.5),
        Pace::Yearly | Pace::Quarterly => dice.maybe(0.9, 0.05, 1.2),
        Pace::Monthly => dice.maybe(0.8, 0.02, 1.0),
        Pace::Weekly | Pace::Daily => dice.maybe(0.75, 0.02, 1.0),
        _ => dice.maybe(0.7, 0.003, 0.4),
    };
    let swing = if setting.is_within_day() {
        dice.maybe(0.85, 0.04, 1.5)
    } else {
        dice.maybe(if slow { 0.45 } else { 0.7 }, 0.1, 1.5)
    };
    let longest_memory = if slow { 16.0 } else { 3.0 * setting.period as f64 + 20.0 };
    let memory = (-1.0 / dice.scale(0.8, longest_memory)).exp();
    let smoothness =
        if dice.chance(if setting.is_within_day() { 0.5 } else { 0.3 }) { dice.uniform(0.0, 0.85) } else { 0.0 };
    let fresh_share = (1.0 - smoothness * smoothness).sqrt();
    let (heavy, unrest) = (dice.maybe(0.45, 0.03, 0.12), dice.maybe(0.35, 0.02, 0.2));
    let skew = if dice.chance(0.3) { dice.uniform(-0.35, 0.35) } else { 0.0 };

    let (mut walked, mut swung, mut push, mut log_volatility, mut volatility) = (0.0, 0.0, 0.0, 0.0f64, 1.0);
    let next = |at: usize| {
        if unrest > 0.0 && at.is_multiple_of(2) {
            log_volatility = 0.92 * log_volatility + 1.4 * unrest * dice.normal();
            volatility = log_volatility.exp();
        }
        let size = if dice.chance(heavy) { 2.5 * volatility } else { volatility };
        walked += walk * size * dice.normal();
        push = smoothness * push + fresh_share * size * dice.normal();
        swung = memory * swung + swing * push;
        let shock = dice.normal();
        walked + swung + white * size * (shock + skew * (shock * shock - 1.0))
    };
    ((0..length).map(next).collect(), (white * white + walk * walk + swing * swing).sqrt())
}

/// A drift, mostly upwards, with a slope that wavers around it and now and then breaks.
fn add_trend(dice: &mut Dice, setting: &Setting, noise: f64, values: &mut [f64]) {
    let years = setting.step_seconds / (365.25 * 86_400.0);
    let mut pace = noise * years.powf(0.72).max(4e-4);
    // Totals, populations and disks fill with almost no noise, at any pace.
    let steady = dice.chance(0.04);
    if steady {
        pace = noise * dice.scale(0.3, 200.0);
    }
    let has_drift = steady || dice.chance(if setting.is_slow() { 0.85 } else { 0.4 });
    let mut drift = if has_drift { pace * dice.scale(0.1, 2.2) * (0.9 * dice.normal() + 0.62) } else { 0.0 };
    let waver = if steady { noise * dice.maybe(0.5, 0.01, 1.0) } else { pace * dice.maybe(0.55, 0.03, 0.8) };
    let persistence = 1.0 - dice.scale(0.02, 0.5) * if setting.pace == Pace::Yearly { 1.0 } else { 0.5 };
    let break_rate = dice.maybe(if steady { 0.1 } else { 0.45 }, 0.3, 3.0) / values.len() as f64;
    let (mut height, mut slope) = (0.0, 0.0);
    for value in values.iter_mut() {
        if dice.chance(break_rate) {
            drift = drift * dice.uniform(0.0, 1.0) + 0.5 * pace * dice.normal();
        }
        slope = persistence * slope + waver * dice.normal();
        height += drift + slope;
        *value += height;
    }
    if dice.chance(if setting.is_slow() { 0.15 } else { 0.08 }) {
        let (cycle, size) = (dice.uniform(3.0, 10.0) * setting.period as f64, noise * dice.scale(0.5, 4.0));
        let (mut phase, wobble) = (dice.uniform(0.0, TAU), 0.5 / (setting.period as f64).sqrt());
        for value in values {
            phase += TAU / cycle * (1.0 + wobble * dice.normal());
            *value += size * phase.sin();
        }
    }
}

/// Lasting shifts, single outliers, and episodes that pass: promotions, outages, holiday weeks.
fn add_accidents(dice: &mut Dice, setting: &Setting, noise: f64, values: &mut [f64]) {
    let length = values.len();
    let count = |dice: &mut Dice, chance, low, high| {
        let rate = dice.maybe(chance, low, high);
        dice.poisson(rate) as usize
    };
    let extreme = |dice: &mut Dice| if dice.chance(0.08) { dice.scale(2.0, 40.0) } else { 1.0 };
    for _ in 0..count(dice, 0.3, 0.2, 3.0) {
        let (at, jump) = (dice.below(length), 6.0 * noise * dice.normal() * extreme(dice));
        values[at..].iter_mut().for_each(|value| *value += jump);
    }
    let (lean, size) = (1.5 * dice.normal(), 4.0 * noise * extreme(dice));
    for _ in 0..count(dice, 0.42, 0.002 * length as f64, 0.05 * length as f64) {
        values[dice.below(length)] += size * (dice.normal() + lean);
    }
    let lean = 1.5 * dice.normal() - f64::from(setting.pace == Pace::Daily);
    let usual_span = dice.scale(2.0, 4.0 + 4.0 * setting.period.min(24) as f64);
    for _ in 0..count(dice, if setting.is_slow() { 0.2 } else { 0.42 }, 0.5, 5.0) {
        let (at, span) = (dice.below(length), usual_span * dice.scale(0.5, 2.0));
        let (height, shape) = (2.5 * noise * (dice.normal() + lean), dice.below(3));
        for (since, value) in values[at..].iter_mut().take(span as usize + 1).enumerate() {
            let done = (since as f64 + 0.5) / (span + 1.0);
            *value += height * [1.0, (1.0 - done).powi(2), 4.0 * done * (1.0 - done)][shape];
        }
    }
}
