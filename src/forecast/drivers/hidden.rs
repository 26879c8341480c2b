//! The network's hidden layers, which learn how effects bend and how they vary with the key, the day and the hour.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::dates::clock::{DateClock, Grain};
use crate::network::sparse::{SparseNet, SparseRows};
use crate::series::civil::{DAY, HOUR, weekday_of};

/// The first inputs: the direct path's three sums, the year's wave, and two waves of the day.
const SUMS: usize = 0;
const YEAR: usize = 3;
const DAY_WAVES: usize = 5;
const WEEKEND: usize = 9;
const WEEKDAY: usize = 10;
const HOUR_OF_DAY: usize = 17;
const COVARIATES: usize = 41;

/// What the hidden layers read. They are given no single date, so they cannot learn one that does not come again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HiddenInputs {
    /// Which of the covariates' inputs.
    pub covariates: Vec<usize>,
    /// Whether the history is long enough to tell the time of year from a passing phase.
    pub reads_year: bool,
    /// Brings the direct path's sums to about 1.
    pub sum_gain: f32,
    /// For each `by` column, and last for the whole key, the input of each label that was trained on.
    pub labels: Vec<BTreeMap<String, usize>>,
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
    /// The number of the first label's input.
    pub(crate) fn first_label(&self) -> usize {
        COVARIATES + self.covariates.len()
    }

    /// A row ends with its labels, the whole key last. `sums` are the effects of covariates, dates and holidays.
    pub(crate) fn rows(&self, steps: KeySteps, columns: &[Vec<f32>], sums: [&[f32]; 3]) -> SparseRows {
        let labels: Vec<usize> =
            self.labels.iter().zip(steps.names()).filter_map(|(known, name)| known.get(name)).copied().collect();
        let mut rows = SparseRows::default();
        let (mut today, mut year) = (i64::MIN, (0.0, 0.0));
        for at in 0..steps.count {
            for (nth, sums) in sums.iter().enumerate() {
                rows.set(SUMS + nth, (self.sum_gain * sums[at]).clamp(-5.0, 5.0));
            }
            if let Some(clock) = steps.clock {
                let wall = clock.wall(steps.first_slot + at as i64);
                let (day, time) = (wall.div_euclid(DAY), wall.rem_euclid(DAY));
                if self.reads_year && day != today {
                    (today, year) = (day, (TAU * (day as f64 / 365.2425).fract() as f32).sin_cos());
                }
                rows.set(YEAR, 0.5 * year.0);
                rows.set(YEAR + 1, 0.5 * year.1);
                if clock.grain == Grain::Days {
                    rows.set(WEEKEND, f32::from(weekday_of(day) > 4));
                    rows.set(WEEKDAY + weekday_of(day) as usize, 1.0);
                }
                if clock.is_within_day() {
                    let (sin, cos) = (TAU * time as f32 / DAY as f32).sin_cos();
                    let waves = [sin, cos, 2.0 * sin * cos, cos * cos - sin * sin];
                    waves.into_iter().enumerate().for_each(|(nth, wave)| rows.set(DAY_WAVES + nth, wave));
                    rows.set(HOUR_OF_DAY + (time / HOUR) as usize, 0.7);
                }
            }
            self.covariates
                .iter()
                .enumerate()
                .for_each(|(nth, &input)| rows.set(COVARIATES + nth, 0.6 * columns[input][at]));
            labels.iter().for_each(|&label| rows.set(label, 0.5));
            rows.end_row();
        }
        rows
    }
}

impl HiddenPath {
    pub(crate) fn heap_bytes(&self) -> usize {
        let labels = self.inputs.labels.iter().flat_map(BTreeMap::keys);
        self.network.heap_bytes() + labels.map(|label| label.len() + 48).sum::<usize>()
    }
}
