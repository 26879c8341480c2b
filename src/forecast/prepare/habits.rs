//! What a series has always done, and so is taken to go on doing: a total that never falls, and hours or days that are
//! always zero. A network only ever comes close to such rules.

use std::borrow::Cow;

use super::stats;
use crate::forecast::output::quantiles::Estimate;

/// With fewer steps, a series may have risen at each by chance.
const LEAST_RISING_STEPS: usize = 24;
/// A reset is this many times the size of a usual step.
const RESET_SIZE: f64 = 8.0;
/// How unlikely it must be that a phase was always zero by chance.
const CHANCE: f64 = 1e-3;
const MOST_CYCLES: usize = 12;

#[derive(Debug, Clone, Default)]
pub(crate) struct Habits {
    /// The last value, if the series has never fallen.
    rises_from: Option<f64>,
    /// For each period, which of the steps in its next cycle have always been zero.
    zero_phases: Vec<Vec<bool>>,
}

impl Habits {
    pub(crate) fn of(values: &[f64], periods: &[usize]) -> Self {
        let has_zeros = stats::last(values, 1024).contains(&0.0);
        Self {
            rises_from: values.iter().copied().rfind(|value| !value.is_nan()).filter(|_| never_falls(values)),
            zero_phases: periods
                .iter()
                .filter(|_| has_zeros)
                .filter_map(|&period| zero_phases(values, period))
                .collect(),
        }
    }

    pub(crate) fn only_rises(&self) -> bool {
        self.rises_from.is_some()
    }

    /// `estimates` are of consecutive steps from the end of the series.
    pub(crate) fn impose(&self, estimates: &mut [Estimate]) {
        for phases in &self.zero_phases {
            let always_zero = estimates.iter_mut().zip(phases.iter().cycle()).filter(|(_, is_zero)| **is_zero);
            always_zero.for_each(|(estimate, _)| *estimate = estimate.map(|_| 0.0));
        }
        let Some(last) = self.rises_from else { return };
        let mut before = Estimate::normal(last, 0.0);
        for estimate in estimates {
            *estimate = estimate.at_least(&before);
            before = *estimate;
        }
    }
}

pub(crate) fn never_falls(values: &[f64]) -> bool {
    let count = |is_counted: fn(f64) -> bool| steps(values).filter(|&(_, step)| is_counted(step)).count();
    steps(values).all(|(_, step)| step >= 0.0) && count(|_| true) >= LEAST_RISING_STEPS && count(|step| step > 0.0) >= 5
}

/// Each change from one known value to the next, with the position of the later.
fn steps(values: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    let known = || values.iter().copied().enumerate().filter(|(_, value)| !value.is_nan());
    known().zip(known().skip(1)).map(|((_, before), (at, after))| (at, after - before))
}

fn zero_phases(values: &[f64], period: usize) -> Option<Vec<bool>> {
    let (mut zeros, mut others) = (vec![0; period], vec![0; period]);
    for (back, &value) in stats::last(values, MOST_CYCLES * period).iter().rev().enumerate() {
        zeros[period - 1 - back % period] += i32::from(value == 0.0);
        others[period - 1 - back % period] += i32::from(value.abs() > 0.0);
    }
    let open = || zeros.iter().zip(&others).filter(|(_, others)| **others > 0);
    let (open_zeros, open_count) =
        open().fold((1, 2), |(sum, count), (zeros, others)| (sum + zeros, count + zeros + others));
    let zero_share = f64::from(open_zeros) / f64::from(open_count);
    let is_always_zero = |(&zeros, &others): (&i32, &i32)| {
        others == 0 && zeros >= 3 && zero_share.powi(zeros) * (period as f64) < CHANCE
    };
    Some(zeros.iter().zip(&others).map(is_always_zero).collect()).filter(|phases: &Vec<bool>| phases.contains(&true))
}

/// A counter that was restarted, or a disk that was cleaned, with its past moved down to join its present. Resets that
/// keep a rhythm are a season, and stay.
pub(crate) fn without_resets(values: &[f64]) -> Cow<'_, [f64]> {
    let (count, total) =
        steps(values).fold((0.0, 0.0), |(count, total), (_, step)| (count + 1.0, total + step.max(0.0)));
    let is_reset = |step: f64| -step > RESET_SIZE * total / count;
    let resets: Vec<(usize, f64)> = steps(values).filter(|&(_, step)| is_reset(step)).collect();
    if resets.is_empty() {
        return Cow::Borrowed(values);
    }
    let usual_step = stats::mean_of_known(steps(values).map(|(_, step)| step).filter(|&step| !is_reset(step)));
    let spans: Vec<f64> = resets.array_windows().map(|[(before, _), (after, _)]| (after - before) as f64).collect();
    let keeps_a_rhythm = spans.len() >= 2 && spans.iter().all(|span| (span / spans[0] - 1.0).abs() < 0.12);
    // It climbs to each reset step by step, unlike a series that falls back after a spike or an outage.
    let leaps = steps(values).any(|(_, step)| is_reset(-step / 3.0));
    let mostly_rises = 2.0 * steps(values).filter(|&(_, step)| step > 0.0).count() as f64 > count;
    if usual_step < 0.6 * total / count || !mostly_rises || keeps_a_rhythm || leaps {
        return Cow::Borrowed(values);
    }
    let mut joined = values.to_vec();
    let (mut end, mut drop) = (values.len(), 0.0);
    for &(at, step) in resets.iter().rev().chain(&[(0, 0.0)]) {
        joined[at..end].iter_mut().for_each(|value| *value += drop);
        (end, drop) = (at, drop + step - usual_step);
    }
    Cow::Owned(joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sawtooth(resets: &[usize]) -> Vec<f64> {
        (0..100).map(|at| (at - resets.iter().rfind(|&&reset| reset <= at).unwrap_or(&0)) as f64).collect()
    }

    #[test]
    fn odd_resets_are_joined_and_regular_ones_stay() {
        let line: Vec<f64> = (-70..30).map(f64::from).collect();
        assert_eq!(*without_resets(&sawtooth(&[15, 55, 70])), line);
        assert_eq!(*without_resets(&sawtooth(&[20, 40, 60, 80])), sawtooth(&[20, 40, 60, 80]));
    }

    #[test]
    fn a_spike_or_a_shift_in_a_level_series_is_no_reset() {
        let spike: Vec<f64> = (0..100).map(|at| f64::from(at + 200 * i32::from(at == 40))).collect();
        let shift: Vec<f64> = (0..100).map(|at| f64::from(at % 2 + 50 * i32::from(at < 40))).collect();
        assert_eq!((&*without_resets(&spike), &*without_resets(&shift)), (&spike[..], &shift[..]));
    }

    #[test]
    fn a_rare_sale_is_no_climb_and_reset() {
        let sales: Vec<f64> = (0..40).map(|week| f64::from([3, 11, 25, 30].contains(&week))).collect();
        assert_eq!(*without_resets(&sales), sales);
    }

    #[test]
    fn a_closed_day_is_told_from_sparse_demand() {
        let shop: Vec<f64> = (0..66).map(|day| f64::from(day % 7 != 6)).collect();
        assert_eq!(zero_phases(&shop, 7).unwrap(), [false, false, false, true, false, false, false]);
        let sparse: Vec<f64> = (0..66).map(|day| f64::from(day % 20 == 0)).collect();
        assert_eq!(zero_phases(&sparse, 7), None);
    }
}
