//! The trained network, and the effect that it gives each step of a key.
//!
//! An effect is the sum of a direct path, which weighs each input, and of the hidden layers. All keys share both, and
//! a key that differs from the rest has direct weights of its own on top.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::dates::holidays::Holidays;
use super::dates::period_terms::PeriodTerms;
use super::dates::terms::TermFamily;
use super::hidden::{HiddenPath, KeySteps};
use super::inputs::{CovariateInputs, KeyRange};
use super::link::{CLOSED, EffectLink};
use crate::error::Warning;
use crate::forecast::prepare::stats;
use crate::series::Covariate;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Drivers {
    pub covariates: CovariateInputs,
    pub holidays: Holidays,
    pub direct: DirectPath,
    pub hidden: Option<HiddenPath>,
    /// Whether effects are added, even to a key that is never negative.
    pub adds: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct DirectPath {
    /// The covariates' inputs that have a weight. The two numbers after the last input stand for the shared effect of
    /// dates and that of the hidden layers, which a key may feel more or less than the others.
    pub slopes: Vec<(usize, f32)>,
    /// The standard deviation of their effect's error, as a share of that effect.
    pub slope_doubt: f32,
    pub dates: Vec<DateWeight>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct DateWeight {
    pub term: usize,
    pub weight: f32,
    /// Of the difference between the weight and the term's next occurrence.
    pub variance: f32,
}

/// What the network knows of one key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct KeyEffects {
    pub link: EffectLink,
    /// One for each covariate.
    pub ranges: Vec<KeyRange>,
    pub own: DirectPath,
}

/// A value for each step.
pub(crate) struct StepEffects {
    pub sizes: Vec<f32>,
    /// The standard deviation of each size's error.
    pub doubts: Vec<f32>,
}

/// What one direct path gives each step.
pub(crate) struct DirectSums {
    pub covariates: Vec<f32>,
    pub dates: Vec<f32>,
    pub holidays: Vec<f32>,
    pub variances: Vec<f32>,
}

impl DirectPath {
    pub(crate) fn is_empty(&self) -> bool {
        self.slopes.is_empty() && self.dates.is_empty()
    }

    pub(crate) fn weighs(&self, input: usize) -> bool {
        self.slopes.iter().any(|&(weighed, _)| weighed == input)
    }

    pub(crate) fn slope_sums(&self, columns: &[Vec<f32>], steps: usize) -> Vec<f32> {
        let mut sums = vec![0.0; steps];
        for &(input, slope) in &self.slopes {
            sums.iter_mut().zip(&columns[input]).for_each(|(sum, value)| *sum += slope * value);
        }
        sums
    }

    pub(crate) fn sums(
        &self,
        steps: KeySteps,
        columns: &[Vec<f32>],
        holidays: &Holidays,
        with_holidays: bool,
    ) -> DirectSums {
        let covariates = self.slope_sums(columns, steps.count);
        let usual = stats::mean(&covariates);
        let variances = covariates.iter().map(|sum| (self.slope_doubt * (sum - usual)).powi(2)).collect();
        let mut sums =
            DirectSums { covariates, variances, dates: vec![0.0; steps.count], holidays: vec![0.0; steps.count] };
        let Some(clock) = steps.clock.filter(|_| !self.dates.is_empty()) else { return sums };
        let first_holiday = TermFamily::AnyHoliday.first();
        let periods = clock.periods(steps.first_slot..steps.first_slot + steps.count as i64);
        let shared = steps.terms.filter(|terms| terms.covers(&periods));
        let terms = shared.map_or_else(|| Cow::Owned(PeriodTerms::new(&clock, holidays, periods)), Cow::Borrowed);
        // Each term's weight as a date, its weight as a holiday, and its variance.
        let mut weights = vec![[0.0; 3]; terms.count];
        for date in self.dates.iter().filter(|date| with_holidays || date.term < first_holiday) {
            weights[date.term][usize::from(date.term >= first_holiday)] = date.weight;
            weights[date.term][2] = date.variance;
        }
        let (mut period, mut of_period) = (i64::MIN, [0.0; 3]);
        for at in 0..steps.count {
            if std::mem::replace(&mut period, clock.period(steps.first_slot + at as i64)) != period {
                of_period = terms.of(period).fold([0.0; 3], |[dates, holidays, variances], (term, value)| {
                    let [date, holiday, variance] = weights[term];
                    [dates + value * date, holidays + value * holiday, variances + value * value * variance]
                });
            }
            (sums.dates[at], sums.holidays[at]) = (of_period[0], of_period[1]);
            sums.variances[at] += of_period[2];
        }
        sums
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.slopes[..]) + size_of_val(&self.dates[..])
    }
}

impl Drivers {
    /// Whether all keys have some effect in common.
    pub(crate) fn has_shared_effects(&self) -> bool {
        !self.direct.is_empty() || self.covariates.readings.iter().any(|reading| reading.closes_at.is_some())
    }

    fn reads(&self, key: &KeyEffects, input: usize) -> bool {
        let is_hidden = self.hidden.as_ref().is_some_and(|hidden| hidden.inputs.covariates.contains(&input));
        is_hidden || self.direct.weighs(input) || key.own.weighs(input)
    }

    /// What all keys share. Adds to `columns` the two inputs that only a key's own weights read.
    pub(crate) fn shared_effects(
        &self,
        steps: KeySteps,
        columns: &mut Vec<Vec<f32>>,
        with_holidays: bool,
    ) -> StepEffects {
        let sums = self.direct.sums(steps, columns, &self.holidays, with_holidays);
        let hidden = self.hidden.as_ref().map_or_else(
            || vec![0.0; steps.count],
            |hidden| {
                hidden.network.outputs(&hidden.inputs.rows(
                    steps,
                    columns,
                    [&sums.covariates, &sums.dates, &sums.holidays],
                ))
            },
        );
        let dates: Vec<f32> = sums.dates.iter().zip(&sums.holidays).map(|(date, holiday)| date + holiday).collect();
        let sizes = (0..steps.count).map(|at| sums.covariates[at] + dates[at] + hidden[at]).collect();
        columns.extend([dates, hidden]);
        StepEffects { sizes, doubts: sums.variances.into_iter().map(f32::sqrt).collect() }
    }

    /// `covariates` has no gaps.
    pub(crate) fn effects(
        &self,
        key: &KeyEffects,
        steps: KeySteps,
        covariates: &[Vec<f64>],
        with_holidays: bool,
    ) -> StepEffects {
        let mut columns = self.covariates.read(covariates, &key.ranges, steps.count, |input| self.reads(key, input));
        let shared = self.shared_effects(steps, &mut columns, with_holidays);
        self.with_own(key, steps, covariates, &columns, shared, with_holidays)
    }

    /// Adds a key's own effects to the `shared` ones, and marks the steps that are closed.
    pub(crate) fn with_own(
        &self,
        key: &KeyEffects,
        steps: KeySteps,
        covariates: &[Vec<f64>],
        columns: &[Vec<f32>],
        shared: StepEffects,
        with_holidays: bool,
    ) -> StepEffects {
        let StepEffects { mut sizes, mut doubts } = shared;
        let own = key.own.sums(steps, columns, &self.holidays, with_holidays);
        // A key that does not feel the shared dates has no share in their error.
        let felt = key.own.slopes.iter().find(|&&(input, _)| input == self.covariates.inputs.len());
        let share = felt.map_or(1.0, |(_, slope)| (1.0 + slope).powi(2));
        for at in 0..steps.count {
            sizes[at] += own.covariates[at] + own.dates[at] + own.holidays[at];
            doubts[at] = (share * doubts[at].powi(2) + own.variances[at]).sqrt();
        }
        self.covariates.closed(covariates, steps.count).for_each(|at| sizes[at] = CLOSED);
        StepEffects { sizes, doubts }
    }

    /// For each covariate, a warning if its plan holds a value whose effect is not known.
    pub(crate) fn warnings<'a>(
        &self,
        key: Option<&KeyEffects>,
        covariates: &[Covariate],
        plans: impl Iterator<Item = &'a [f64]>,
    ) -> Vec<(usize, Warning)> {
        let warning = |(column, plan): (usize, &[f64])| {
            let matters = |key: &&KeyEffects| {
                self.covariates
                    .inputs
                    .iter()
                    .enumerate()
                    .any(|(nth, input)| input.column == column && self.reads(key, nth))
            };
            let covariate = Some(&covariates[column]).filter(|covariate| covariate.known_ahead)?;
            let range = key.filter(matters).map(|key| key.ranges[column]);
            Some((column, self.covariates.readings[column].warning(covariate, range, plan)?))
        };
        plans.enumerate().filter_map(warning).collect()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.holidays.heap_bytes() + self.direct.heap_bytes() + self.hidden.as_ref().map_or(0, HiddenPath::heap_bytes)
    }
}

impl KeyEffects {
    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.ranges[..]) + self.own.heap_bytes()
    }
}
