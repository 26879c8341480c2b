//! Trains the hidden layers on what the direct path leaves, and keeps them if they help on stretches held out.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fastrand::Rng;
use rayon::prelude::*;

use super::lesson::Lesson;
use crate::error::Result;
use crate::forecast::drivers::effects::{DirectSums, Drivers};
use crate::forecast::drivers::hidden::{FIRST_LABEL, HiddenInputs, HiddenPath};
use crate::forecast::prepare::stats;
use crate::network::sparse::{SparseNet, SparseRows, SparseTrainer};
use crate::progress::Task;
use crate::series::civil::DAY;

/// With fewer rows there is nothing to learn that the direct path has not.
const LEAST_ROWS: usize = 600;
const BATCH: usize = 128;
/// The levels are taken again before each round. The last learns from the rows that were held out, too.
const ROUNDS: usize = 4;
const FOLDS: usize = 5;
/// The share of the held-out error that the layers must remove, and that at which they count in full. A stretch between
/// two that were seen is easier than the future, where a small gain turns into a loss.
const LEAST_GAIN: f32 = 0.08;
const SURE_GAIN: f32 = 0.3;
const EPOCHS: usize = 12;
const STEPS: RangeInclusive<usize> = 200..=1200;
const RATE: f32 = 0.008;
const DECAY: f32 = 0.4;
/// Of the Huber loss, in the residuals' deviations.
const BEND: f32 = 2.5;
const LEAST_DAYS_FOR_YEAR: i64 = 600;

/// One key's rows.
struct KeyRows {
    inputs: SparseRows,
    direct: Vec<f32>,
    /// What the layers gave when the level was last taken, and what they should have, in the residuals' deviations.
    outputs: Vec<f32>,
    targets: Vec<f32>,
}

fn choose_inputs(lessons: &[Lesson], drivers: &Drivers, sums: &[DirectSums]) -> (HiddenInputs, u32) {
    let inputs = &drivers.covariates.inputs;
    let is_kept = |column: usize| drivers.direct.slopes.iter().any(|&(input, _)| inputs[input].column == column);
    let spread = |sums: &DirectSums| {
        [&sums.covariates, &sums.dates, &sums.holidays].map(|sums| stats::deviation(sums)).iter().sum::<f32>()
    };
    let days = |lesson: &Lesson| {
        let (steps, clock) = (lesson.steps, lesson.steps.clock?);
        Some((clock.wall(steps.first_slot + steps.count as i64) - clock.wall(steps.first_slot)) / DAY)
    };
    let mut chosen = HiddenInputs {
        covariates: (0..inputs.len()).filter(|&input| is_kept(inputs[input].column)).collect(),
        reads_year: lessons.iter().filter_map(days).any(|days| days >= LEAST_DAYS_FOR_YEAR),
        sum_gain: sums.len() as f32 / (sums.iter().map(spread).sum::<f32>() + 1e-9),
        labels: Vec::new(),
    };
    let mut count = FIRST_LABEL;
    for lesson in lessons.iter().filter(|_| lessons.len() > 1) {
        chosen.labels.resize_with(lesson.steps.names().count(), BTreeMap::new);
        for (known, name) in chosen.labels.iter_mut().zip(lesson.steps.names()) {
            if !known.contains_key(name) {
                known.insert(name.to_owned(), count);
                count += 1;
            }
        }
    }
    (chosen, count)
}

/// The lessons have been measured with the direct path's effects.
pub(super) fn train(
    lessons: &mut [Lesson],
    columns: &[Vec<Vec<f32>>],
    drivers: &Drivers,
    seed: u64,
    task: Task,
) -> Result<Option<HiddenPath>> {
    let block = (lessons[0].spans.narrow / 2)
        .min(lessons.iter().map(|lesson| lesson.steps.count).max().unwrap_or(0) / (4 * FOLDS))
        .max(1);
    let (mut rows, mut held_out) = (Vec::new(), Vec::new());
    for (key, lesson) in lessons.iter().enumerate() {
        for (fold, steps) in lesson.blocks(block, FOLDS) {
            if fold == 0 { &mut held_out } else { &mut rows }.extend(steps.map(|at| (key as u32, at as u32)));
        }
    }
    if rows.len() < LEAST_ROWS || held_out.is_empty() {
        return Ok(None);
    }
    let sums: Vec<DirectSums> = lessons
        .par_iter()
        .zip(columns)
        .map(|(lesson, columns)| drivers.direct.sums(lesson.steps, columns, &drivers.holidays, true))
        .collect();
    let (inputs, marks) = choose_inputs(lessons, drivers, &sums);
    let key_rows = |((lesson, columns), sums): ((&mut Lesson, &Vec<Vec<f32>>), DirectSums)| {
        lesson.look_closely();
        KeyRows {
            inputs: inputs.rows(lesson.steps, columns, [&sums.covariates, &sums.dates, &sums.holidays]),
            direct: (0..lesson.steps.count)
                .map(|at| sums.covariates[at] + sums.dates[at] + sums.holidays[at])
                .collect(),
            outputs: vec![0.0; lesson.steps.count],
            targets: lesson.surprises(&lesson.residuals),
        }
    };
    let mut keys: Vec<KeyRows> = lessons.par_iter_mut().zip(columns).zip(sums).map(key_rows).collect();
    let mean_of = |rows: &[(u32, u32)], term: &dyn Fn(usize, usize) -> f32| {
        (rows.iter().map(|&(key, at)| f64::from(term(key as usize, at as usize))).sum::<f64>() / rows.len() as f64)
            as f32
    };
    let usual_weight = mean_of(&rows, &|key, at| lessons[key].weights[at]);
    let unit = (mean_of(&rows, &|key, at| lessons[key].weights[at] * keys[key].targets[at].powi(2)) / usual_weight)
        .sqrt()
        + 1e-9;
    keys.iter_mut().flat_map(|key| &mut key.targets).for_each(|target| *target /= unit);

    let held_out_error = |lessons: &[Lesson], keys: &[KeyRows]| {
        mean_of(&held_out, &|key, at| {
            let miss = (keys[key].targets[at] - keys[key].outputs[at]).abs();
            lessons[key].weights[at] * miss.min(BEND) * (2.0 * miss - miss.min(BEND))
        })
    };
    let without = held_out_error(lessons, &keys);

    let mut random = Rng::with_seed(seed);
    let network = SparseNet::new(inputs.numbers(), marks as usize, FIRST_LABEL as usize, &mut random);
    let mut trainer = SparseTrainer::new(network);
    let steps = (EPOCHS * rows.len() / BATCH).clamp(*STEPS.start(), *STEPS.end()) / ROUNDS;
    let mut gain = 0.0;
    for round in 0..ROUNDS {
        for step in round * steps..(round + 1) * steps {
            task.check()?;
            let example = |_| {
                let (key, at) = rows[random.usize(..rows.len())];
                let (key, weight, at) = (&keys[key as usize], lessons[key as usize].weights[at as usize], at as usize);
                let mut example = key.inputs.example(at, key.targets[at], weight / usual_weight);
                // Now and then the key is withheld, so that the layers also serve one that they have not met.
                if !example.common.is_empty() && random.u8(..5) == 0 {
                    example.common = &example.common[..example.common.len() - 1];
                }
                example
            };
            let left = 1.0 - step as f32 / (ROUNDS * steps) as f32;
            let pace = ((step + 1) as f32 / 20.0).min(left / 0.6).min(1.0);
            trainer.step(&std::array::from_fn::<_, BATCH, _>(example), BEND, RATE * pace, DECAY);
        }
        if round + 1 == ROUNDS {
            break;
        }
        lessons.par_iter_mut().zip(&mut keys).for_each(|(lesson, key)| {
            key.outputs = trainer.network.outputs(&key.inputs);
            lesson.measure(
                &key.direct.iter().zip(&key.outputs).map(|(direct, output)| direct + unit * output).collect::<Vec<_>>(),
            );
            key.targets = lesson.surprises(&lesson.residuals);
            key.targets.iter_mut().zip(&key.outputs).for_each(|(target, output)| *target = *target / unit + output);
        });
        gain = 1.0 - held_out_error(lessons, &keys) / without;
        // Most of the gain comes early, so layers that will not pay are given up early.
        if gain.is_nan() || gain < LEAST_GAIN * (round + 2) as f32 / ROUNDS as f32 {
            return Ok(None);
        }
        if round + 2 == ROUNDS {
            rows.extend(&held_out);
        }
    }
    trainer.network.scale(unit * (gain / SURE_GAIN).sqrt().min(1.0));
    Ok(Some(HiddenPath { inputs, network: trainer.network }))
}
