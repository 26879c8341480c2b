//! Everything in a synthetic series that does not repeat: trend, wandering, noise and accidents.

use std::f64::consts::TAU;

use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::stats::mean_of_known;
use crate::forecast::prior::pretraining::kinds::SeriesTraits;
use crate::forecast::prior::pretraining::random::Random;

/// The path, and the size of its noise, against which the other parts are sized.
pub(crate) fn path(random: &mut Random, traits: &SeriesTraits, length: usize) -> (Vec<f64>, f64) {
    let (mut values, noise) = fluctuation(random, traits, length);
    add_trend(random, traits, noise, &mut values);
    if traits.is_slow() && random.chance(0.5) {
        add_booms(random, traits, &mut values);
    }
    add_accidents(random, traits, noise, &mut values);
    (values, noise)
}

/// A traded price: a random walk in the logarithm, with calm and wild spells.
pub(crate) fn market(random: &mut Random, length: usize) -> Vec<f64> {
    let (volatility, unrest) = (random.scale(0.002, 0.04), random.scale(0.03, 0.15));
    let drift = volatility * 0.04 * (random.normal() + 0.5);
    let (mut log_price, mut mood) = (0.0f64, 0.0f64);
    let next = |_| {
        mood = 0.96 * mood + unrest * random.normal();
        log_price += drift + volatility * mood.exp() * random.normal() * if random.chance(0.04) { 2.5 } else { 1.0 };
        log_price.exp()
    };
    (0..length).map(next).collect()
}

/// White noise, a random walk and a swing that reverts, under a volatility that may itself wander.
fn fluctuation(random: &mut Random, traits: &SeriesTraits, length: usize) -> (Vec<f64>, f64) {
    let (slow, yearly) = (traits.is_slow(), traits.pace == Pace::Yearly);
    let white = random.maybe(
        if yearly {
            0.6
        } else if traits.is_within_day() {
            0.8
        } else {
            0.88
        },
        0.05,
        1.5,
    ) + 0.01;
    let walk = match traits.pace {
        Pace::Yearly if random.chance(0.7) => random.scale(0.3, 1.5),
        Pace::Yearly | Pace::Quarterly => random.maybe(0.9, 0.05, 1.2),
        Pace::Monthly => random.maybe(0.8, 0.02, 1.0),
        Pace::Weekly | Pace::Daily => random.maybe(0.75, 0.02, 1.0),
        _ => random.maybe(0.7, 0.003, 0.4),
    };
    let swing = if traits.is_within_day() {
        random.maybe(0.85, 0.04, 1.5)
    } else {
        random.maybe(if slow { 0.45 } else { 0.7 }, 0.1, 1.5)
    };
    let longest_memory = if slow { 16.0 } else { 3.0 * traits.period as f64 + 20.0 };
    let memory = (-1.0 / random.scale(0.8, longest_memory)).exp();
    let smoothness =
        if random.chance(if traits.is_within_day() { 0.5 } else { 0.3 }) { random.uniform(0.0, 0.85) } else { 0.0 };
    let fresh_share = (1.0 - smoothness * smoothness).sqrt();
    let (heavy, unrest) = (random.maybe(0.45, 0.03, 0.12), random.maybe(0.35, 0.02, 0.2));
    let skew = if random.chance(0.3) { random.uniform(-0.35, 0.35) } else { 0.0 };

    let (mut walked, mut swung, mut push, mut log_volatility, mut volatility) = (0.0, 0.0, 0.0, 0.0f64, 1.0);
    let next = |at: usize| {
        if unrest > 0.0 && at.is_multiple_of(2) {
            log_volatility = 0.92 * log_volatility + 1.4 * unrest * random.normal();
            volatility = log_volatility.exp();
        }
        let size = if random.chance(heavy) { 2.5 * volatility } else { volatility };
        walked += walk * size * random.normal();
        push = smoothness * push + fresh_share * size * random.normal();
        swung = memory * swung + swing * push;
        let shock = random.normal();
        walked + swung + white * size * (shock + skew * (shock * shock - 1.0))
    };
    ((0..length).map(next).collect(), (white * white + walk * walk + swing * swing).sqrt())
}

/// A drift, mostly upwards, with a slope that wavers around it and now and then breaks.
fn add_trend(random: &mut Random, traits: &SeriesTraits, noise: f64, values: &mut [f64]) {
    let mut pace = noise * traits.years_a_step().powf(0.72).max(4e-4);
    // Totals, populations and disks fill with almost no noise, at any pace.
    let fills = random.chance(0.04);
    // A business that grows by a little each week has a drift that only a long look shows.
    let creeps = !fills && !traits.is_slow() && random.chance(0.07);
    let steady = fills || creeps;
    if steady {
        pace = noise * if fills { random.scale(0.3, 200.0) } else { random.scale(3.0, 100.0) / values.len() as f64 };
    }
    let has_drift = steady || random.chance(if traits.is_slow() { 0.85 } else { 0.4 });
    let mut drift = if has_drift { pace * random.scale(0.1, 2.2) * (0.9 * random.normal() + 0.62) } else { 0.0 };
    let waver = if fills { noise * random.maybe(0.5, 0.01, 1.0) } else { pace * random.maybe(0.55, 0.03, 0.8) };
    let persistence = 1.0 - random.scale(0.02, 0.5) * if traits.pace == Pace::Yearly { 1.0 } else { 0.5 };
    let break_rate = random.maybe(if steady { 0.1 } else { 0.45 }, 0.3, 3.0) / values.len() as f64;
    let (mut height, mut slope) = (0.0, 0.0);
    for value in values.iter_mut() {
        if random.chance(break_rate) {
            drift = drift * random.uniform(0.0, 1.0) + 0.5 * pace * random.normal();
        }
        slope = persistence * slope + waver * random.normal();
        height += drift + slope;
        *value += height;
    }
    if random.chance(if traits.is_slow() { 0.15 } else { 0.08 }) {
        let (cycle, size) = (random.uniform(3.0, 10.0) * traits.period as f64, noise * random.scale(0.5, 4.0));
        let (mut phase, wobble) = (random.uniform(0.0, TAU), 0.5 / (traits.period as f64).sqrt());
        for value in values {
            phase += TAU / cycle * (1.0 + wobble * random.normal());
            *value += size * phase.sin();
        }
    }
}

/// Booms, and now and then slumps, that gather pace for some years and then stall or are given back.
fn add_booms(random: &mut Random, traits: &SeriesTraits, values: &mut [f64]) {
    let year = 1.0 / traits.years_a_step();
    let changes = values.iter().zip(values.iter().skip(year.round() as usize)).map(|(before, after)| after - before);
    let usual_change = mean_of_known(changes.map(f64::abs));
    let mut start = -random.uniform(0.0, 15.0) * year;
    while start < values.len() as f64 && usual_change > 0.0 {
        let (rise, fall) = (random.uniform(2.0, 7.0) * year, random.uniform(1.0, 5.0) * year);
        let height = usual_change * random.scale(1.0, 10.0) * if random.chance(0.75) { 1.0 } else { -1.0 };
        let given_back = random.uniform(0.0, 1.0);
        for (at, value) in values.iter_mut().enumerate() {
            let since = at as f64 - start;
            let (risen, fallen) = ((since / rise).clamp(0.0, 1.0), ((since - rise) / fall).clamp(0.0, 1.0));
            *value += height * (risen * risen - given_back * fallen);
        }
        start += rise + fall + random.uniform(0.0, 12.0) * year;
    }
}

/// Lasting shifts, single outliers, and episodes that pass: promotions, outages, holiday weeks.
fn add_accidents(random: &mut Random, traits: &SeriesTraits, noise: f64, values: &mut [f64]) {
    let length = values.len();
    let count = |random: &mut Random, chance, low, high| {
        let rate = random.maybe(chance, low, high);
        random.poisson(rate) as usize
    };
    let extreme = |random: &mut Random| if random.chance(0.08) { random.scale(2.0, 40.0) } else { 1.0 };
    for _ in 0..count(random, 0.3, 0.2, 3.0) {
        let (at, jump) = (random.below(length), 6.0 * noise * random.normal() * extreme(random));
        values[at..].iter_mut().for_each(|value| *value += jump);
    }
    let (lean, size) = (1.5 * random.normal(), 4.0 * noise * extreme(random));
    for _ in 0..count(random, 0.42, 0.002 * length as f64, 0.05 * length as f64) {
        values[random.below(length)] += size * (random.normal() + lean);
    }
    let lean = 1.5 * random.normal() - f64::from(traits.pace == Pace::Daily);
    let usual_span = random.scale(2.0, 4.0 + 4.0 * traits.period.min(24) as f64);
    for _ in 0..count(random, if traits.is_slow() { 0.2 } else { 0.42 }, 0.5, 5.0) {
        let (at, span) = (random.below(length), usual_span * random.scale(0.5, 2.0));
        let (height, shape) = (2.5 * noise * (random.normal() + lean), random.below(3));
        for (since, value) in values[at..].iter_mut().take(span as usize + 1).enumerate() {
            let done = (since as f64 + 0.5) / (span + 1.0);
            *value += height * [1.0, (1.0 - done).powi(2), 4.0 * done * (1.0 - done)][shape];
        }
    }
}
