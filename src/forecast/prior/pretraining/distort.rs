//! Changes that make many series of a few, and the accidents that befall any series before it is forecast.

use super::random::Random;
use crate::forecast::prepare::stats::mean_of_known;
use crate::network::extent;

const DAY: f64 = 86_400.0;

/// The mean distance from the mean.
pub(super) fn spread(values: &[f64]) -> f64 {
    let mean = mean_of_known(values.iter().copied());
    mean_of_known(values.iter().map(|value| (value - mean).abs()))
}

/// Noise of size 1 that forgets over `memory` steps.
fn wander(random: &mut Random, memory: f64) -> impl FnMut() -> f64 {
    let (kept, mut own) = ((-1.0 / memory).exp(), Random(random.0.fork()));
    let (fresh, mut level) = ((1.0 - kept * kept).sqrt(), own.normal());
    move || {
        level = kept * level + fresh * own.normal();
        level
    }
}

/// Adds some of another series, cut to the shorter of the two unless that loses half.
pub(super) fn mix(random: &mut Random, values: &mut Vec<f64>, other: &[f64]) {
    let gain = random.scale(0.15, 1.5) * spread(values) / spread(other) * if random.chance(0.1) { -1.0 } else { 1.0 };
    if 2 * other.len() >= values.len() && gain.is_finite() {
        values.truncate(other.len());
        values.iter_mut().zip(other).for_each(|(value, other)| *value += gain * other);
    }
}

/// Keeps a network from learning a real series by heart.
pub(super) fn vary(random: &mut Random, values: &mut [f64], step_seconds: f64) {
    let (length, size) = (values.len() as f64, spread(values));
    if random.chance(0.2) {
        let relative = (size / mean_of_known(values.iter().map(|value| value.abs()))).min(0.5) * random.scale(0.1, 1.0);
        let memory = length * random.scale(0.1, 2.0);
        let mut drift = wander(random, memory);
        values.iter_mut().for_each(|value| *value *= (relative * drift()).exp());
    }
    if random.chance(0.3) {
        let (size, memory) = (size * random.scale(0.05, 1.2), random.scale(0.2, length));
        let (mut noise, floor) = (wander(random, memory), if extent(values).0 >= 0.0 { 0.0 } else { f64::MIN });
        values.iter_mut().for_each(|value| *value = (*value + size * noise()).clamp(floor, f64::MAX));
    }
    let (low, high) = extent(values);
    if random.chance(0.1) {
        let top = high + size * random.uniform(-2.0, 5.0);
        values.iter_mut().for_each(|value| *value = top - *value);
    } else if low >= 0.0 && random.chance(0.07) {
        let scale = random.scale(0.2, 50.0) / mean_of_known(values.iter().copied());
        values.iter_mut().filter(|value| **value > 0.0).for_each(|value| *value = random.poisson(scale * *value));
    }
    if step_seconds <= DAY && random.chance(0.08) {
        values.reverse();
    }
}

/// An hourly series as a sensor with `steps` readings an hour would see it.
pub(super) fn refined(random: &mut Random, hourly: &[f64], steps: usize) -> Vec<f64> {
    let (size, memory) = (spread(hourly) * random.scale(0.01, 0.3), random.scale(0.2, 4.0 * steps as f64));
    let (usual, by_level) =
        (mean_of_known(hourly.iter().map(|value| value.abs())), extent(hourly).0 >= 0.0 && random.chance(0.6));
    let (slope, mut noise) = (f64::from(random.chance(0.8)) / steps as f64, wander(random, memory));
    let between = |pair: &[f64; 2], step: usize| pair[0] + (pair[1] - pair[0]) * slope * step as f64;
    let smooth = hourly.array_windows().flat_map(|pair| (0..steps).map(move |step| between(pair, step)));
    smooth.map(|value| if by_level { value * (size / usual * noise()).exp() } else { value + size * noise() }).collect()
}

/// Quietens a series at weekends, and perhaps at night.
pub(super) fn keep_office_hours(random: &mut Random, values: &mut [f64], step_seconds: f64) {
    let (opens, days) = (random.uniform(0.1, 0.45), if random.chance(0.7) { 5.0 } else { 6.0 });
    let all_day = step_seconds >= DAY || random.chance(0.35);
    let hours = if all_day { 0.0..1.0 } else { opens..opens + random.uniform(0.25, 0.5) };
    let base = extent(values).0 - spread(values) * random.uniform(0.0, 3.0);
    let (closed, easing) = (random.maybe(0.6, 0.02, 0.6), (step_seconds / DAY / random.scale(0.003, 0.1)).min(1.0));
    let (start, mut gain) = (random.uniform(0.0, 7.0), 1.0);
    for (at, value) in values.iter_mut().enumerate() {
        let day = (start + at as f64 * step_seconds / DAY) % 7.0;
        gain += easing * (if day < days && hours.contains(&day.fract()) { 1.0 } else { closed } - gain);
        *value = (*value - base) * if gain < 0.01 { 0.0 } else { gain };
    }
}

/// An outage or a pandemic: much of the value is lost for a while, and then it comes back, at once or slowly.
pub(super) fn collapse(random: &mut Random, values: &mut [f64], history: usize, period: usize) {
    let span = random.scale(2.0, (3.0 * period as f64 + 6.0).min(history as f64 / 3.0).max(3.0));
    let (first, left) = (history.saturating_sub(random.scale(1.0, history as f64) as usize), random.scale(0.01, 0.6));
    let (recovery, factor) =
        (random.maybe(0.5, 0.1, 0.6) + 1e-9, if random.chance(0.75) { left } else { 1.0 / left.sqrt() });
    for (since, value) in values[first..].iter_mut().take(span as usize).enumerate() {
        *value *= 1.0 + (factor - 1.0) * ((1.0 - since as f64 / span) / recovery).min(1.0);
    }
}

/// Takes values out of a history, but never its last.
pub(super) fn leave_gaps(random: &mut Random, history: &mut [f64]) {
    let count = history.len() - 1;
    if random.chance(0.05) {
        let share = if random.chance(0.4) { random.uniform(0.5, 0.95) } else { random.scale(0.01, 0.5) };
        history[..count].iter_mut().filter(|_| random.chance(share)).for_each(|value| *value = f64::NAN);
    }
    if random.chance(0.05) {
        let end = count.saturating_sub(random.scale(1.0, count as f64 + 1.0) as usize - 1);
        let span = random.scale(1.0, 1.0 + count as f64 / 3.0) as usize;
        history[end.saturating_sub(span)..end].fill(f64::NAN);
    }
}
