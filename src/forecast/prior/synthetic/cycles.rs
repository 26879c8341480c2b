//! Seasons of synthetic series: shapes that drift, weekends, holidays and the year.

use std::f64::consts::TAU;

use super::{Dice, Setting};
use crate::forecast::periods::Pace;

/// One cycle with mean 0 and deviation 1: a few harmonics, perhaps with peaks or opening hours.
pub fn shape(dice: &mut Dice, period: usize) -> Vec<f64> {
    let mut shape = vec![0.0; period];
    let fading = dice.uniform(if period <= 12 { 0.0 } else { 0.7 }, 2.5);
    for harmonic in 1..=(period / 2).min(10) {
        let size = if harmonic == 1 && period > 12 { 1.0 } else { dice.normal() / (harmonic as f64).powf(fading) };
        let (turn_sin, turn_cos) = (TAU * harmonic as f64 / period as f64).sin_cos();
        let (mut sin, mut cos) = dice.uniform(0.0, TAU).sin_cos();
        for value in &mut shape {
            *value += size * sin;
            (sin, cos) = (sin * turn_cos + cos * turn_sin, cos * turn_cos - sin * turn_sin);
        }
    }
    standardise(&mut shape);
    if dice.chance(0.25) {
        for _ in 0..=dice.below(3) {
            shape[dice.below(period)] += 2.0 * dice.normal() + 1.5;
        }
    }
    if period > 12 && dice.chance(0.15) {
        let (night, day) = (dice.uniform(-1.0, 0.3), dice.uniform(0.5, 3.0));
        shape.iter_mut().for_each(|value| *value = value.clamp(night, day));
    }
    standardise(&mut shape);
    shape
}

pub fn standardise(values: &mut [f64]) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt() + 1e-9;
    values.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
}

pub fn add(dice: &mut Dice, setting: &Setting, noise: f64, values: &mut [f64]) {
    let likelihood = match setting.pace {
        _ if setting.off_calendar => 1.0,
        Pace::Weekly => 0.5,
        Pace::Daily => 0.75,
        Pace::Hourly => 0.92,
        _ => 0.67,
    };
    if setting.period > 1 && dice.chance(likelihood) {
        let exact = if dice.chance(0.04) { dice.scale(2.0, 30.0) } else { 1.0 };
        let size = noise * exact * if setting.is_within_day() { dice.scale(0.7, 50.0) } else { dice.scale(0.3, 9.0) };
        if setting.period > 12 && dice.chance(0.1) {
            let size = noise * dice.scale(20.0, 600.0);
            add_smooth(dice, setting.period, size, values);
        } else {
            add_main(dice, setting, size, noise, values);
        }
    }
    if setting.pace == Pace::Daily && dice.chance(0.55) {
        let period = setting.calendar[1];
        let (year, size, start) = (shape(dice, period), noise * dice.scale(0.5, 7.0), dice.below(period));
        values.iter_mut().zip(year.iter().cycle().skip(start)).for_each(|(value, season)| *value += size * season);
    }
}

fn add_main(dice: &mut Dice, setting: &Setting, size: f64, noise: f64, values: &mut [f64]) {
    let period = setting.period;
    let [mut usual, drifted, rest_day] = [(); 3].map(|()| shape(dice, period));
    let works_weekdays = setting.pace == Pace::Daily && period == 7 && dice.chance(0.65);
    if works_weekdays {
        let weekdays = dice.scale(0.05, 0.5);
        usual.iter_mut().for_each(|value| *value *= weekdays);
        usual[5] -= dice.uniform(0.8, 2.0);
        usual[6] -= dice.uniform(1.4, 2.6);
    }
    let holiday_rate = match setting.pace {
        Pace::Daily => dice.maybe(if works_weekdays { 0.75 } else { 0.25 }, 0.015, 0.05),
        _ if setting.is_within_day() => dice.maybe(0.3, 0.01, 0.04),
        _ => 0.0,
    };
    let week = (setting.is_within_day() && dice.chance(0.55)).then(|| week(dice));
    let shape_drift = dice.maybe(0.6, 0.01, 0.3);
    let (size_drift, size_memory) = (dice.maybe(0.55, 0.01, 0.3), dice.uniform(0.0, 1.0));
    let phase_drift = noise * dice.maybe(0.4, 0.05, 0.6);

    let (start, first_day, easing) = (dice.below(period), dice.below(7), (4.0 / period as f64).min(1.0));
    let mut quirks = vec![0.0; period];
    let lulls = lulls(dice, works_weekdays, values.len());
    let (mut log_size, mut mix) = (0.0f64, 0.0);
    let (mut gain, mut eased_gain, mut eased_mix, mut holiday) = (1.0, 1.0, 0.0, false);
    for ((value, lull), at) in values.iter_mut().zip(lulls).zip(start..) {
        let phase = at % period;
        if phase == 0 {
            log_size = size_memory * log_size + size_drift * dice.normal();
            gain = log_size.exp();
            mix = 0.95 * mix + shape_drift * dice.normal();
        }
        if phase == 0 || !setting.is_within_day() {
            holiday = dice.chance(if holiday { 10.0 * holiday_rate } else { holiday_rate });
        }
        eased_gain += easing * (gain - eased_gain);
        eased_mix += easing * (mix - eased_mix);
        quirks[phase] = 0.95 * quirks[phase] + phase_drift * dice.normal();
        let mut season = usual[phase] + eased_mix * drifted[phase];
        if let Some(week) = &week {
            let (level, gain, rest) = week[if holiday { 6 } else { (at / period + first_day) % 7 }];
            season = level + gain * ((1.0 - rest) * season + rest * rest_day[phase]);
        } else if holiday && !setting.is_within_day() {
            season = if works_weekdays { usual[6] * dice.uniform(0.6, 1.2) } else { season - dice.uniform(0.5, 2.5) };
        }
        season -= lull * (season + 3.5);
        *value += size * eased_gain * season + quirks[phase];
    }
}

/// The share of activity that is lost on each day to holiday weeks and the summer.
fn lulls(dice: &mut Dice, works_weekdays: bool, length: usize) -> Vec<f64> {
    let mut lost = vec![0.0; length];
    let per_day = if works_weekdays { dice.maybe(0.7, 0.004, 0.015) } else { 0.0 };
    for _ in 0..dice.poisson(per_day * length as f64) as usize {
        let (at, span, depth) = (dice.below(length), dice.scale(4.0, 70.0), dice.uniform(0.1, 0.55));
        for (since, lost) in lost[at..].iter_mut().take(span as usize).enumerate() {
            // A short one starts at once; a long one deepens slowly and ends quickly.
            let done = (since as f64 + 0.5) / span;
            *lost = depth * if span < 16.0 { 1.0 } else { (done / 0.7).min((1.0 - done) / 0.3) };
        }
    }
    lost
}

/// A physical cycle, such as a tide or the sun's warmth: its level, size and shape go on changing as they last did.
fn add_smooth(dice: &mut Dice, period: usize, size: f64, values: &mut [f64]) {
    let [usual, other] = [(); 2].map(|()| shape(dice, period));
    let (pace, memory) = (dice.scale(0.003, 0.06), 1.0 - dice.scale(0.03, 0.4));
    let paces = [pace, pace * dice.scale(0.1, 0.7), pace * dice.scale(0.05, 0.7)];
    let (mut rates, mut amounts) = (paces.map(|pace| pace * dice.normal()), [0.0, 1.0, 0.0]);
    for (value, at) in values.iter_mut().zip(dice.below(period)..) {
        let phase = at % period;
        for ((rate, amount), pace) in rates.iter_mut().zip(&mut amounts).zip(paces) {
            if phase == 0 {
                *rate = memory * *rate + (1.0 - memory * memory).sqrt() * pace * dice.normal();
            }
            *amount += *rate / period as f64;
        }
        *value += size * (amounts[0] + amounts[1] * usual[phase] + amounts[2] * other[phase]);
    }
}

/// For each weekday: its level, the size of its cycle, and how much it has a rest day's shape.
fn week(dice: &mut Dice) -> [(f64, f64, f64); 7] {
    let (drop, gain, rest) = (dice.scale(0.1, 1.2), dice.uniform(0.3, 1.05), dice.uniform(0.0, 0.6));
    let (variety, sign) = (dice.maybe(0.6, 0.02, 0.2), if dice.chance(0.85) { -1.0 } else { 1.0 });
    let weekend = [0.0, 0.0, 0.0, 0.0, dice.uniform(0.0, 0.25), dice.uniform(0.5, 1.0), 1.0];
    weekend.map(|share| {
        (
            sign * drop * share + variety * dice.normal(),
            1.0 + (gain - 1.0) * share + 0.5 * variety * dice.normal(),
            rest * share,
        )
    })
}
