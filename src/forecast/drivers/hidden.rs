//! The network's hidden layers, which learn how effects bend and how they vary with the key, the day and the hour.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::dates::clock::{DateClock, Grain};
use super::dates::period_terms::PeriodTerms;
use crate::network::sparse::{SparseNet, SparseRows};
use crate::series::civil::{DAY, HOUR, weekday_of};

/// A row's numbers: the direct path's three sums, the year's wave, two waves of the day, the weekend, and covariates.
const SUMS: usize = 0;
const YEAR: usize = 3;
const DAY_WAVES: usize = 5;
const WEEKEND: usize = 9;
const COVARIATES: usize = 10;
/// Its marks: the weekday, the hour, and labels.
const HOUR_OF_DAY: u32 = 7;
pub(crate) const FIRST_LABEL: u32 = HOUR_OF_DAY + 24;

const FOUR_YEARS: usize = 1461;
static YEAR_WAVE: LazyLock<Vec<[f32; 2]>> = LazyLock::new(|| {
    let wave = |day: usize| (TAU * day as f32 / 365.25).sin_cos();
    (0..FOUR_YEARS).map(wave).map(|(sin, cos)| [0.5 * sin, 0.5 * cos]).collect()
});

/// What the hidden layers read. They are given no single date, so they cannot learn one that does not come again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HiddenInputs {
    /// Which of the covariates' inputs.
    pub covariates: Vec<usize>,
    /// Whether the history is long enough to tell the time of year from a passing phase.
    pub reads_year: bool,
    /// Brings the direct path's sums to about 1.
    pub sum_gain: f32,
    /// For each `by` column, and last for the whole key, the mark of each label that was trained on.
    pub labels: Vec<BTreeMap<String, u32>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HiddenPath {
    pub inputs: HiddenInputs,
    pub network: SparseNet,
}

/// One key's steps, from `first_slot`.
#[derive(Clone, Copy)]
pub(crate) struct KeySteps<'a> {
    pub key: &'a str,
    pub labels: &'a [String],
    pub clock: Option<DateClock<'a>>,
    /// Those of many keys' periods, if they have been worked out already.
    pub terms: Option<&'a PeriodTerms>,
    pub first_slot: i64,
    pub count: usize,
}

impl KeySteps<'_> {
    /// Its labels, and then the whole key if that is more than one of them.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(String::as_str).chain((self.labels.len() > 1).then_some(self.key))
    }
}

impl HiddenInputs {
    pub(crate) fn numbers(&self) -> usize {
        COVARIATES + self.covariates.len()
    }

    /// Their common marks are the labels, the whole key last. `sums` are the effects of covariates, dates and holidays.
    pub(crate) fn rows(&self, steps: KeySteps, columns: &[Vec<f32>], sums: [&[f32]; 3]) -> SparseRows {
        let labels = self.labels.iter().zip(steps.names()).filter_map(|(known, name)| Some((*known.get(name)?, 0.5)));
        let width = self.numbers();
        let (mut numbers, mut marks) = (vec![0.0; steps.count * width], Vec::new());
        let covariates: Vec<&[f32]> = self.covariates.iter().map(|&input| &columns[input][..]).collect();
        for (at, row) in numbers.chunks_exact_mut(width).enumerate() {
            for (number, sums) in row[SUMS..].iter_mut().zip(sums) {
                *number = (self.sum_gain * sums[at]).clamp(-5.0, 5.0);
            }
            row[COVARIATES..].iter_mut().zip(&covariates).for_each(|(number, column)| *number = 0.6 * column[at]);
            let Some(clock) = steps.clock else { continue };
            let wall = clock.wall(steps.first_slot + at as i64);
            let (day, time) = (wall.div_euclid(DAY), wall.rem_euclid(DAY));
            if self.reads_year {
                row[YEAR..DAY_WAVES].copy_from_slice(&YEAR_WAVE[day.rem_euclid(FOUR_YEARS as i64) as usize]);
            }
            if clock.grain == Grain::Days {
                row[WEEKEND] = f32::from(weekday_of(day) > 4);
                marks.push((weekday_of(day) as u32, 1.0));
            }
            if clock.is_within_day() {
                let (sin, cos) = (TAU * time as f32 / DAY as f32).sin_cos();
                row[DAY_WAVES..WEEKEND].copy_from_slice(&[sin, cos, 2.0 * sin * cos, cos * cos - sin * sin]);
                marks.push((HOUR_OF_DAY + (time / HOUR) as u32, 0.7));
            }
        }
        SparseRows { count: steps.count, numbers, marks, common: labels.collect() }
    }
}

impl HiddenPath {
    pub(crate) fn heap_bytes(&self) -> usize {
        let labels = self.inputs.labels.iter().flat_map(BTreeMap::keys);
        self.network.heap_bytes() + labels.map(|label| label.len() + 48).sum::<usize>()
    }
}
