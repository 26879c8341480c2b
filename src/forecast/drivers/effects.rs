//! What covariates add to a series. The automatic model takes it out, forecasts the rest, and puts it back.
//!
//! Effects are measured after trend and seasons are removed from both the series and the covariates, so a price
//! that merely rises with the years, or a temperature that follows the day, is not credited with them.

use std::f32::consts::TAU;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::encoding::{CovariateForm, MOST_CATEGORIES, covariate_scaling, encode_covariate};
use crate::error::Result;
use crate::forecast::prepare::history::History;
use crate::forecast::prepare::prepared::{Seasons, filled, remove_seasons};
use crate::forecast::prepare::scaling::{Scaling, log_for};
use crate::forecast::prepare::stats::{self, Sums};
use crate::network::train::least_squares;
use crate::network::{ColumnScaling, Decay, LmSettings, Network, NetworkShape, Samples};
use crate::progress::Task;
use crate::series::Covariate;

const MOST_TERMS: usize = 300;
/// Scales a bend or an interaction, so that it needs more evidence than a plain slope does.
const MINOR: f32 = 0.4;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Effects {
    pub(crate) scaling: Scaling,
    pub(crate) terms: Vec<Term>,
    /// The main season's shape, with phase 0 at the local step `first_slot`.
    pub(crate) season: Vec<f32>,
    pub(crate) first_slot: i64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Term {
    pub(crate) column: usize,
    pub(crate) lag: usize,
    pub(crate) form: CovariateForm,
    pub(crate) by: Interaction,
    #[serde(with = "TermScaling")]
    pub(crate) scaling: ColumnScaling,
    pub(crate) weight: f32,
}

/// `ColumnScaling` is also a reply, and a field added for that must not change what is stored.
#[derive(Serialize, Deserialize)]
#[serde(remote = "ColumnScaling")]
struct TermScaling {
    center: f64,
    scale: f64,
}

/// What else a term's effect varies with.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Interaction {
    Nothing,
    Season,
    /// A harmonic of the main period, and its phase in turns.
    Wave(f32, f32),
}

impl Effects {
    /// None if no covariate varies. `history` has no gap in its covariates.
    pub(crate) fn fit(
        history: &History,
        covariates: &[Covariate],
        seasons: &Seasons,
        horizon: usize,
        task: Task,
    ) -> Result<Option<Self>> {
        let mut best: Option<(f64, Self)> = None;
        let logs = log_for(&history.values).filter(|_| !seasons.signed).map(Some);
        for log in [None].into_iter().chain(logs) {
            let scaling = Scaling::fit(&history.values, log);
            let (mut target, known) = filled(scaling.apply_all(&history.values));
            let stretch = scaling.stretch(&target);
            let profiles =
                remove_seasons(&mut target.clone(), &known, &seasons.periods[..seasons.periods.len().min(1)]);
            let season = profiles.first().map_or(vec![0.0], |profile| {
                profile.shape.iter().map(|value| value / (profile.size() + 1e-9)).collect()
            });
            let filter = |values: &mut [f32]| keep_surprises(values, &known, &seasons.periods);
            filter(&mut target);
            let mut effects = Self { scaling, terms: Vec::new(), season, first_slot: history.first_slot };
            for (column, covariate) in covariates.iter().enumerate() {
                let lead = (!covariate.known_ahead && covariate.categories.is_none())
                    .then(|| best_lead(history, column, &target, horizon, filter));
                effects.add_terms(history, column, covariate, lead.flatten());
            }
            if effects.terms.is_empty() {
                return Ok(None);
            }
            let error = f64::from(effects.regress(history, &target, filter, task)?) * stretch;
            best = best.filter(|(least, _)| *least <= error).or(Some((error, effects)));
        }
        Ok(best.map(|(_, effects)| effects))
    }

    fn add_terms(&mut self, history: &History, column: usize, covariate: &Covariate, lead: Option<usize>) {
        let values = &history.covariates[column][..history.values.len()];
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let levels: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
        let (count, period) = (values.len(), self.season.len());
        let mut wanted = Vec::new();
        if covariate.categories.is_some() && levels.len() > 2 {
            let mut common = levels.clone();
            common.sort_by_key(|level| std::cmp::Reverse(level.len()));
            wanted.extend(
                common.iter().take(MOST_CATEGORIES).map(|level| (0, CovariateForm::Is(level[0]), Interaction::Nothing)),
            );
        } else {
            let form = if covariate.categories.is_some() {
                CovariateForm::Is(sorted[count - 1])
            } else {
                CovariateForm::Slope
            };
            wanted.extend([0].into_iter().chain(lead).map(|lag| (lag, form, Interaction::Nothing)));
            if period > 1 && count >= 8 * period {
                wanted.push((0, form, Interaction::Season));
            }
            if levels.len() > 4 && count >= 60 {
                let bends =
                    [0.15, 0.4, 0.6, 0.85].map(|share| CovariateForm::Above(sorted[(share * count as f64) as usize]));
                wanted.extend(bends.map(|bend| (0, bend, Interaction::Nothing)));
                wanted.extend(
                    bends.map(|bend| (0, bend, Interaction::Season)).into_iter().filter(|_| period > 1 && count >= 500),
                );
            } else if levels.len() == 2 && period >= 12 && count >= 20 * period {
                // A day off changes the day's shape as well as its level.
                wanted.extend((1..=5).flat_map(|harmonic| {
                    [0.0, 0.25].map(|phase| (0, form, Interaction::Wave(harmonic as f32, phase)))
                }));
            }
        }
        for (lag, form, by) in wanted.into_iter().take(if levels.len() > 1 { MOST_TERMS - self.terms.len() } else { 0 })
        {
            let scaling = covariate_scaling(&values.iter().map(|&value| form.of(value)).collect::<Vec<_>>());
            self.terms.push(Term { column, lag, form, by, scaling, weight: 1.0 });
        }
    }

    /// Adds a term, times its weight, to each of `sums`, which start where the history does.
    fn add(&self, term: &Term, history: &History, shift: i64, sums: &mut [f32]) {
        let period = self.season.len();
        let by: Vec<f32> = match term.by {
            Interaction::Nothing => {
                vec![if matches!(term.form, CovariateForm::Above(_)) { MINOR } else { 1.0 }; period]
            }
            Interaction::Season => self.season.iter().map(|value| MINOR * value).collect(),
            Interaction::Wave(harmonic, phase) => {
                (0..period).map(|at| (TAU * (harmonic * at as f32 / period as f32 + phase)).sin()).collect()
            }
        };
        let phase = (history.first_slot + shift - self.first_slot).rem_euclid(period as i64) as usize;
        let column = &history.covariates[term.column];
        for ((position, sum), by) in sums.iter_mut().enumerate().zip(by.iter().cycle().skip(phase)) {
            *sum +=
                term.weight * by * encode_covariate(column[position.saturating_sub(term.lag)], term.form, term.scaling);
        }
    }

    /// Sets the weights by a robust ridge regression, and gives its mean absolute error.
    fn regress(&mut self, history: &History, target: &[f32], filter: impl Fn(&mut [f32]), task: Task) -> Result<f32> {
        let mut inputs = Array2::zeros((self.terms.len(), target.len()));
        for (term, mut column) in self.terms.iter().zip(inputs.rows_mut()) {
            let column = column.as_slice_mut().expect("a row is contiguous");
            self.add(term, history, 0, column);
            filter(column);
        }
        let unit = stats::deviation(target) + 1e-9;
        let scaled: Vec<f32> = target.iter().map(|value| value / unit).collect();
        let targets = ArrayView2::from_shape((1, scaled.len()), &scaled).expect("one row");
        let mut network = Network::seeded(NetworkShape::new(self.terms.len(), &[], 1), 0, 0.0);
        let settings =
            LmSettings { decay: Decay::Relative(10.0), huber: Some(4.0), damping: 1e-3, ..LmSettings::default() };
        least_squares::iterate(
            &mut network,
            Samples::new(inputs.view(), targets),
            &settings,
            6,
            task.part(0.0).quiet(),
        )?;
        self.terms.iter_mut().zip(&network.weights).for_each(|(term, weight)| term.weight = weight * unit);
        let explained = ndarray::aview1(&network.weights[..self.terms.len()]).dot(&inputs).to_vec();
        Ok(unit * stats::sum_pairs(&scaled, &explained, |a, b| (a - b).abs()) / scaled.len() as f32)
    }

    /// The covariates' effect on each step of the history and of the forecast.
    pub(crate) fn on(&self, history: &History, shift: i64) -> Vec<f32> {
        let mut sums = vec![0.0; history.values.len() + history.steps()];
        self.terms.iter().for_each(|term| self.add(term, history, shift, &mut sums));
        sums
    }

    /// `value` as it would be with `effect` added.
    pub(crate) fn moved(&self, value: f64, effect: f32) -> f64 {
        self.scaling.moved(value, effect)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.terms[..]) + size_of_val(&self.season[..])
    }
}

/// Leaves what neither the slow level nor the seasons explain, and zero at the gaps.
fn keep_surprises(values: &mut [f32], known: &[f32], periods: &[usize]) {
    let width = periods.first().map_or(0, |&period| period * 28usize.div_ceil(period).max(7)).max(29);
    let level = Sums::new(values).centred_means(width);
    values.iter_mut().zip(level).zip(known).for_each(|((value, level), known)| *value = (*value - level) * known);
    for &period in periods.iter().filter(|&&period| 4 * period <= known.len()) {
        for phase in 0..period {
            let sum = |column: &[f32]| column[phase..].iter().step_by(period).sum::<f32>();
            let mean = sum(values) / sum(known).max(1.0);
            values[phase..]
                .iter_mut()
                .zip(&known[phase..])
                .step_by(period)
                .for_each(|(value, known)| *value -= mean * known);
        }
    }
}

/// How many steps a covariate runs ahead of the series, if it clearly does.
fn best_lead(
    history: &History,
    column: usize,
    target: &[f32],
    horizon: usize,
    filter: impl Fn(&mut [f32]),
) -> Option<usize> {
    let raw = &history.covariates[column][..target.len()];
    let mut values = Scaling::fit(raw, None).apply_all(raw);
    filter(&mut values);
    let norm = stats::deviation(&values) * stats::deviation(target) * target.len() as f32 + 1e-20;
    let strength = |lag: usize| stats::sum_pairs(&target[lag..], &values, |a, b| a * b).abs() / norm;
    let lead = (1..=(2 * horizon).clamp(24, 400).min(target.len() / 4))
        .max_by(|&a, &b| strength(a).total_cmp(&strength(b)))?;
    (strength(lead) > 4.0 / (target.len() as f32).sqrt()).then_some(lead)
}
