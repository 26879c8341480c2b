//! Seasonal periods: those that the calendar suggests, and those that only the data show.

use std::cell::RefCell;

use realfft::RealFftPlanner;

use super::stats;

const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;
const YEAR: f64 = 365.25 * DAY;
/// A longer cycle would make every forecast read too much history.
pub(crate) const LONGEST: usize = 20_160;

/// How often a series is sampled, as coarsely as its typical behaviour differs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    Yearly,
    Quarterly,
    Monthly,
    Weekly,
    Daily,
    Hourly,
    Minutely,
    Unknown,
}

impl Pace {
    pub(crate) const COUNT: usize = 8;

    pub(crate) fn of(step_seconds: Option<f64>) -> Self {
        let Some(seconds) = step_seconds else { return Self::Unknown };
        let shortest = [
            (Self::Yearly, 300.0 * DAY),
            (Self::Quarterly, 80.0 * DAY),
            (Self::Monthly, 25.0 * DAY),
            (Self::Weekly, 5.0 * DAY),
            (Self::Daily, DAY),
            (Self::Hourly, 900.0),
        ];
        shortest.into_iter().find(|&(_, least)| seconds >= least).map_or(Self::Minutely, |(pace, _)| pace)
    }
}

/// The periods that a step of this length usually has, the likeliest first.
pub(crate) fn from_calendar(step_seconds: Option<f64>, days_per_week: usize) -> Vec<usize> {
    let Some(step) = step_seconds else { return Vec::new() };
    let week = days_per_week as f64 * DAY;
    let whole = |span: f64| Some(span / step).filter(|steps| (steps - steps.round()).abs() < 1e-6);
    let year = Some(YEAR * week / (7.0 * DAY) / step).filter(|_| step >= DAY);
    let hour = whole(HOUR).filter(|_| step < 900.0);
    let periods = [whole(DAY), hour, whole(week), year].into_iter().flatten().map(|steps| steps.round() as usize);
    periods.filter(|period| (2..=LONGEST).contains(period)).collect()
}

/// A period needs this many cycles to be told from a wandering level.
const LEAST_CYCLES: usize = 3;
const HARMONICS: usize = 10;
/// What a harmonic's power, over its neighbours', must exceed to count in favour.
const HARMONIC_COST: f32 = 3.5;

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::default();
}

/// The period whose harmonics stand out most from the rest of the spectrum, if they do beyond chance.
pub(crate) fn from_data(values: &[f32]) -> Option<usize> {
    if values.len() < 16 {
        return None;
    }
    let whitened = whiten(values);
    let power = relative_power(&whitened);
    let bins = 2.0 * (power.len() - 1) as f32;
    let score = |period: usize| -> f32 {
        let harmonics =
            (1..=HARMONICS.min(period / 2)).map(|k| power[(k as f32 * bins / period as f32 + 0.5) as usize]);
        harmonics.map(|power| power - HARMONIC_COST).sum()
    };
    let longest = (values.len() / LEAST_CYCLES).min(LONGEST);
    let (rough, best) = (2..=longest).map(|period| (period, score(period))).max_by(|a, b| a.1.total_cmp(&b.1))?;
    if best < 12.0 + (values.len() as f32).ln() {
        return None;
    }
    // The spectrum blurs long periods, and a multiple can win by falling nearer a bin, so both are settled in time.
    let line = stats::slope(values);
    let level: Vec<f32> = values.iter().enumerate().map(|(at, value)| value - line * at as f32).collect();
    let best_of = |periods: Vec<usize>| {
        let scored = periods.into_iter().map(|period| (period, unexplained(&level, period)));
        scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
    };
    let blur = (rough * rough / (2 * values.len())).min(24);
    let exact = best_of(((rough - blur).max(2)..=(rough + blur).min(longest)).collect())?;
    let divisors = |whole: usize| {
        (1..=HARMONICS).rev().filter(move |&k| whole.is_multiple_of(k) && whole >= 2 * k).map(move |k| whole / k)
    };
    best_of(divisors(exact).chain(divisors(rough)).collect())
}

/// Removes what the previous value explains, and caps spikes, so that neither hides a cycle nor fakes one.
fn whiten(values: &[f32]) -> Vec<f32> {
    let memory = stats::autocorrelation(values, 1).max(0.0);
    let mut rest: Vec<f32> = values.windows(2).map(|pair| pair[1] - memory * pair[0]).collect();
    let centre = stats::mean(&rest);
    let limit = 5.0 * stats::mean_of(&rest, |value| (value - centre).abs());
    rest.iter_mut().for_each(|value| *value = stats::median_of_three(-limit, *value - centre, limit));
    rest
}

/// The periodogram over its local median, scaled so that noise averages 1.
fn relative_power(values: &[f32]) -> Vec<f32> {
    let length = (2 * values.len()).next_power_of_two();
    let transform = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(length));
    let (mut padded, mut spectrum) = (values.to_vec(), transform.make_output_vec());
    padded.resize(length, 0.0);
    transform.process(&mut padded, &mut spectrum).expect("the buffers have the planned lengths");
    let mut power: Vec<f32> = spectrum.iter().map(|bin| bin.norm_sqr()).collect();
    // Rounding error must not pass for a cycle in a series with no noise.
    let least = 1e-4 * stats::mean(&power) + 1e-6;
    let blocks = (values.len() / 64).clamp(1, 8);
    let block = power.len().div_ceil(blocks);
    for block in power.chunks_mut(block) {
        let mut sample: Vec<f32> = block.iter().step_by((block.len() / 64).max(1)).copied().collect();
        let noise = stats::quantile_in_place(&mut sample, 0.5) / std::f32::consts::LN_2 + least;
        block.iter_mut().for_each(|power| *power /= noise);
    }
    power
}

/// The variance left by the mean of each phase, charged for the number of means.
fn unexplained(values: &[f32], period: usize) -> f32 {
    let mut sums = vec![0.0f32; period];
    for cycle in values.chunks(period) {
        sums.iter_mut().zip(cycle).for_each(|(sum, value)| *sum += value);
    }
    let count = values.len();
    sums.iter_mut().enumerate().for_each(|(phase, sum)| *sum /= (count - phase).div_ceil(period) as f32);
    let left: f32 = values.chunks(period).map(|cycle| stats::sum_pairs(cycle, &sums, |a, b| (a - b).powi(2))).sum();
    (left + 1e-6) / (1.0 - period as f32 / count as f32).powi(2)
}

#[cfg(test)]
mod tests {
    use fastrand_contrib::RngExt;

    use super::*;

    #[test]
    fn the_calendar_gives_days_weeks_and_years() {
        let of = |seconds| from_calendar(Some(seconds), 7);
        assert_eq!(of(300.0), [288, 12, 2016]);
        assert_eq!(of(HOUR), [24, 168]);
        assert_eq!(of(DAY), [7, 365]);
        assert_eq!([of(7.0 * DAY), of(YEAR / 12.0), of(YEAR)], [vec![52], vec![12], vec![]]);
        assert_eq!(from_calendar(Some(DAY), 5), [5, 261]);
    }

    #[test]
    fn a_cycle_is_found_in_noise() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (period, count) in [(4, 40), (7, 100), (12, 72), (17, 200), (24, 500), (100, 1000)] {
            let wave = |t: usize| 4.0 * (t as f32 * std::f32::consts::TAU / period as f32).sin();
            let values: Vec<f32> = (0..count).map(|t| wave(t) + rng.f32_normal(0.0, 1.0)).collect();
            assert_eq!(from_data(&values), Some(period));
        }
    }

    #[test]
    fn random_walks_rarely_show_a_cycle() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut walk = |count| {
            let mut level = 0.0;
            let step = |_| {
                level += rng.f32_normal(0.0, 1.0);
                level
            };
            (0..count).map(step).collect::<Vec<f32>>()
        };
        let found = (0..200).filter(|k| from_data(&walk(40 + 5 * k)).is_some()).count();
        assert!(found <= 4, "{found} of 200");
    }
}
