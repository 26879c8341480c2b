//! Seasons of synthetic series: shapes that drift, weekends, holidays and the year.

use std::f64::consts::TAU;

use crate::forecast::prepare::periods::Pace;
use crate::forecast::prior::pretraining::distort::spread;
use crate::forecast::prior::pretraining::kinds::SeriesTraits;
use crate::forecast::prior::pretraining::random::Random;

/// One cycle with mean 0 and deviation 1: a few harmonics, perhaps with peaks or opening hours.
pub(crate) fn shape(random: &mut Random, period: usize) -> Vec<f64> {
    let mut shape = vec![0.0; period];
    let fading = random.uniform(if period <= 12 { 0.0 } else { 0.7 }, 2.5);
    for harmonic in 1..=(period / 2).min(10) {
        let size = if harmonic == 1 && period > 12 { 1.0 } else { random.normal() / (harmonic as f64).powf(fading) };
        let (turn_sin, turn_cos) = (TAU * harmonic as f64 / period as f64).sin_cos();
        let (mut sin, mut cos) = random.uniform(0.0, TAU).sin_cos();
        for value in &mut shape {
            *value += size * sin;
            (sin, cos) = (sin * turn_cos + cos * turn_sin, cos * turn_cos - sin * turn_sin);
        }
    }
    standardise(&mut shape);
    if random.chance(0.25) {
        for _ in 0..=random.below(3) {
            shape[random.below(period)] += 2.0 * random.normal() + 1.5;
        }
    }
    if period > 12 && random.chance(0.15) {
        let (night, day) = (random.uniform(-1.0, 0.3), random.uniform(0.5, 3.0));
        shape.iter_mut().for_each(|value| *value = value.clamp(night, day));
    }
    standardise(&mut shape);
    shape
}

pub(crate) fn standardise(values: &mut [f64]) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt() + 1e-9;
    values.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
}

pub(crate) fn add(random: &mut Random, traits: &SeriesTraits, noise: f64, values: &mut [f64]) {
    let likelihood = match traits.pace {
        _ if traits.off_calendar => 1.0,
        Pace::Weekly => 0.5,
        Pace::Daily => 0.75,
        Pace::Hourly => 0.92,
        _ => 0.67,
    };
    if traits.period > 1 && random.chance(likelihood) {
        let exact = if random.chance(0.04) { random.scale(2.0, 30.0) } else { 1.0 };
        let size =
            noise * exact * if traits.is_within_day() { random.scale(0.7, 50.0) } else { random.scale(0.3, 9.0) };
        if traits.period > 12 && random.chance(0.1) {
            let size = noise * random.scale(20.0, 600.0);
            add_smooth(random, traits.period, size, values);
        } else {
            add_main(random, traits, size, noise, values);
        }
    }
    // The sun's year, which a history of a few months shows only as a trend that bends.
    if traits.step_seconds <= 86_400.0 && random.chance(0.3) {
        let turn = TAU * traits.step_seconds / (365.25 * 86_400.0);
        let (size, start) = (spread(values) * random.scale(0.5, 5.0), random.uniform(0.0, TAU));
        values.iter_mut().enumerate().for_each(|(at, value)| *value += size * (start + turn * at as f64).sin());
    }
    if traits.pace == Pace::Daily && random.chance(0.45) {
        let period = traits.calendar[1];
        let (year, size, start) = (shape(random, period), noise * random.scale(0.5, 7.0), random.below(period));
        values.iter_mut().zip(year.iter().cycle().skip(start)).for_each(|(value, season)| *value += size * season);
    }
}

fn add_main(random: &mut Random, traits: &SeriesTraits, size: f64, noise: f64, values: &mut [f64]) {
    let period = traits.period;
    let [mut usual, drifted, rest_day] = [(); 3].map(|()| shape(random, period));
    let works_weekdays = traits.pace == Pace::Daily && period == 7 && random.chance(0.65);
    if works_weekdays {
        let weekdays = random.scale(0.05, 0.5);
        usual.iter_mut().for_each(|value| *value *= weekdays);
        usual[5] -= random.uniform(0.8, 2.0);
        usual[6] -= random.uniform(1.4, 2.6);
    }
    let holiday_rate = match traits.pace {
        Pace::Daily => random.maybe(if works_weekdays { 0.75 } else { 0.25 }, 0.015, 0.05),
        _ if traits.is_within_day() => random.maybe(0.3, 0.01, 0.04),
        _ => 0.0,
    };
    let week = (traits.is_within_day() && random.chance(0.55)).then(|| week(random));
    let shape_drift = random.maybe(0.6, 0.01, 0.3);
    let (size_drift, size_memory) = (random.maybe(0.55, 0.01, 0.3), random.uniform(0.0, 1.0));
    let phase_drift = noise * random.maybe(0.4, 0.05, 0.6);

    let (start, first_day, easing) = (random.below(period), random.below(7), (4.0 / period as f64).min(1.0));
    let mut quirks = vec![0.0; period];
    let lulls = lulls(random, works_weekdays, values.len());
    let (mut log_size, mut mix) = (0.0f64, 0.0);
    let (mut gain, mut eased_gain, mut eased_mix, mut holiday) = (1.0, 1.0, 0.0, false);
    for ((value, lull), at) in values.iter_mut().zip(lulls).zip(start..) {
        let phase = at % period;
        if phase == 0 {
            log_size = size_memory * log_size + size_drift * random.normal();
            gain = log_size.exp();
            mix = 0.95 * mix + shape_drift * random.normal();
        }
        if phase == 0 || !traits.is_within_day() {
            holiday = random.chance(if holiday { 10.0 * holiday_rate } else { holiday_rate });
        }
        eased_gain += easing * (gain - eased_gain);
        eased_mix += easing * (mix - eased_mix);
        quirks[phase] = 0.95 * quirks[phase] + phase_drift * random.normal();
        let mut season = usual[phase] + eased_mix * drifted[phase];
        if let Some(week) = &week {
            let (level, gain, rest) = week[if holiday { 6 } else { (at / period + first_day) % 7 }];
            season = level + gain * ((1.0 - rest) * season + rest * rest_day[phase]);
        } else if holiday && !traits.is_within_day() {
            season =
                if works_weekdays { usual[6] * random.uniform(0.6, 1.2) } else { season - random.uniform(0.5, 2.5) };
        }
        season -= lull * (season + 3.5);
        *value += size * eased_gain * season + quirks[phase];
    }
}

/// The share of activity that is lost on each day to holiday weeks and the summer.
fn lulls(random: &mut Random, works_weekdays: bool, length: usize) -> Vec<f64> {
    let mut lost = vec![0.0; length];
    let per_day = if works_weekdays { random.maybe(0.7, 0.004, 0.015) } else { 0.0 };
    for _ in 0..random.poisson(per_day * length as f64) as usize {
        let (at, span, depth) = (random.below(length), random.scale(4.0, 70.0), random.uniform(0.1, 0.55));
        for (since, lost) in lost[at..].iter_mut().take(span as usize).enumerate() {
            // A short one starts at once; a long one deepens slowly and ends quickly.
            let done = (since as f64 + 0.5) / span;
            *lost = depth * if span < 16.0 { 1.0 } else { (done / 0.7).min((1.0 - done) / 0.3) };
        }
    }
    lost
}

/// A physical cycle, such as a tide or the sun's warmth: its level, size and shape go on changing as they last did.
fn add_smooth(random: &mut Random, period: usize, size: f64, values: &mut [f64]) {
    let [usual, other] = [(); 2].map(|()| shape(random, period));
    let (pace, memory) = (random.scale(0.003, 0.06), 1.0 - random.scale(0.03, 0.4));
    let paces = [pace, pace * random.scale(0.1, 0.7), pace * random.scale(0.05, 0.7)];
    let (mut rates, mut amounts) = (paces.map(|pace| pace * random.normal()), [0.0, 1.0, 0.0]);
    for (value, at) in values.iter_mut().zip(random.below(period)..) {
        let phase = at % period;
        for ((rate, amount), pace) in rates.iter_mut().zip(&mut amounts).zip(paces) {
            if phase == 0 {
                *rate = memory * *rate + (1.0 - memory * memory).sqrt() * pace * random.normal();
            }
            *amount += *rate / period as f64;
        }
        *value += size * (amounts[0] + amounts[1] * usual[phase] + amounts[2] * other[phase]);
    }
}

/// For each weekday: its level, the size of its cycle, and how much it has a rest day's shape.
fn week(random: &mut Random) -> [(f64, f64, f64); 7] {
    let (drop, gain, rest) = (random.scale(0.1, 1.2), random.uniform(0.3, 1.05), random.uniform(0.0, 0.6));
    let (variety, sign) = (random.maybe(0.6, 0.02, 0.2), if random.chance(0.85) { -1.0 } else { 1.0 });
    let weekend = [0.0, 0.0, 0.0, 0.0, random.uniform(0.0, 0.25), random.uniform(0.5, 1.0), 1.0];
    weekend.map(|share| {
        (
            sign * drop * share + variety * random.normal(),
            1.0 + (gain - 1.0) * share + 0.5 * variety * random.normal(),
            rest * share,
        )
    })
}
