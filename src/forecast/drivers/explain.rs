//! Splits a forecast into a baseline and what each driver adds to it.

use super::effects::{Drivers, KeyEffects};
use super::hidden::KeySteps;
use super::link::{EffectLink, usual_effect};
use crate::forecast::output::quantiles::Estimate;
use crate::forecast::prepare::history::History;
use crate::series::Covariate;

/// The columns that `explain` adds.
pub(crate) fn part_names(covariates: &[Covariate]) -> Vec<String> {
    let mut names = ["baseline", "effect_calendar", "effect_holidays"].map(str::to_owned).to_vec();
    for covariate in covariates {
        let mut name = format!("effect_{}", covariate.name);
        while names.contains(&name) {
            name.push('_');
        }
        names.push(name);
    }
    names
}

/// The drivers come in one by one, in the order of [`part_names`]. Until its turn, a covariate is in its ordinary state.
pub(crate) struct Explanation {
    link: EffectLink,
    /// Each row's estimate with no effects.
    pub levels: Vec<Estimate>,
    /// For each part, each row's effect once that part is in.
    running: Vec<Vec<f32>>,
}

impl Explanation {
    /// `positions` are those of the rows among `steps`.
    pub(crate) fn new(
        drivers: &Drivers,
        key: &KeyEffects,
        steps: KeySteps,
        history: &History,
        positions: &[usize],
        levels: Vec<Estimate>,
    ) -> Self {
        let ordinary =
            history.covariates.iter().zip(&key.ranges).map(|(values, range)| vec![range.ordinary; values.len()]);
        let mut scene: Vec<Vec<f64>> = ordinary.collect();
        let rows = |sizes: &[f32]| positions.iter().map(|&at| sizes[at]).collect::<Vec<f32>>();
        let dates = drivers.effects(key, steps, &scene, false).sizes;
        let mut running = vec![vec![usual_effect(&dates[..history.values.len()]); positions.len()], rows(&dates)];
        running.push(rows(&drivers.effects(key, steps, &scene, true).sizes));
        for (column, values) in history.covariates.iter().enumerate() {
            scene[column].clone_from(values);
            running.push(rows(&drivers.effects(key, steps, &scene, true).sizes));
        }
        Self { link: key.link, levels, running }
    }

    /// A row's forecast as each part comes in, when its level is this.
    pub(crate) fn running_values(&self, row: usize, level: f64) -> impl Iterator<Item = f64> {
        self.running.iter().map(move |effects| self.link.apply(level, effects[row]))
    }
}
