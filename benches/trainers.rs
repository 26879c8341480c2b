//! Every trainer on the same problems over 30 seeds, and each genetic schedule against restarts of
//! Levenberg–Marquardt that take as long.

use std::f32::consts::PI;

use cpu_time::ThreadTime;
use fastrand::Rng;
use lagcast::Options;
use lagcast::Progress;
use lagcast::network::{Recipe, Samples, TrainedEnsemble};
use ndarray::{Array1, Array2, Axis};

const SEEDS: usize = 30;
const TRAINING_ROWS: usize = 300;
const TEST_ROWS: usize = 1000;
const ALGORITHMS: [&str; 5] = ["lm", "bayesian", "adam", "batch", "online"];
const SCHEDULES: [&str; 4] = ["ga_only", "ga_then_bp", "bp_then_ga", "interleaved"];

struct LmProblem {
    name: &'static str,
    hidden: usize,
    inputs: Array2<f32>,
    /// Noisy in the training rows, which come first, and exact in the test rows.
    targets: Array2<f32>,
}

impl LmProblem {
    /// `truth` takes inputs from 0 to 1. `noise` is a fraction of its standard deviation.
    fn new(name: &'static str, (inputs, hidden): (usize, usize), noise: f32, truth: fn(&[f32]) -> f32) -> Self {
        let mut rng = Rng::with_seed(1);
        let unit_variance = |uniform: f32| 12f32.sqrt() * (uniform - 0.5);
        let inputs = Array2::from_shape_fn((inputs, TRAINING_ROWS + TEST_ROWS), |_| rng.f32());
        let exact: Array1<f32> = inputs.columns().into_iter().map(|row| truth(&row.to_vec())).collect();
        let mut targets = (&exact - exact.mean().unwrap_or(0.0)) / exact.std(0.0);
        targets.iter_mut().take(TRAINING_ROWS).for_each(|target| *target += noise * unit_variance(rng.f32()));
        Self { name, hidden, inputs: inputs.mapv(unit_variance), targets: targets.insert_axis(Axis(0)) }
    }

    fn run(&self, trainer: &str, seed: usize) -> TrainerRun {
        let query = format!("hidden={}&repeats=1&seed={seed}&{trainer}", self.hidden);
        let recipe = Options::from_query(&query)
            .and_then(|options| Recipe::for_numbers(&options.into_group()?))
            .expect("valid options");
        let all = Samples::new(self.inputs.view(), self.targets.view());
        let start = ThreadTime::now();
        let fitted = recipe.fit(all.slice(0..TRAINING_ROWS), None, Progress::default().whole());
        let milliseconds = start.elapsed().as_secs_f32() * 1e3;
        let TrainedEnsemble { ensemble, report, .. } = fitted.expect("the defaults do not diverge");
        let test = all.slice(TRAINING_ROWS..all.rows());
        let error = (ensemble.predict(test.inputs) - test.targets).pow2().mean().unwrap_or(0.0).sqrt();
        TrainerRun { error, training_loss: report.loss, milliseconds, decay: report.trainer.decay }
    }

    /// Of as many starts as fit in the rival's time (one at least), the one with the least training loss.
    fn restart(&self, rival: &TrainerRun, seed: usize) -> (TrainerRun, usize) {
        // The first start chooses the decay, as the rival did once, and the others reuse it.
        let mut best = self.run("trainer.algorithm=lm", seed);
        let (trainer, mut spent) = (format!("trainer.algorithm=lm&trainer.decay={}", best.decay), best.milliseconds);
        let mut starts = 1;
        loop {
            let run = self.run(&trainer, seed + starts * SEEDS);
            spent += run.milliseconds;
            if spent > rival.milliseconds {
                return (best, starts);
            }
            starts += 1;
            if run.training_loss < best.training_loss {
                best = run;
            }
        }
    }
}

struct TrainerRun {
    error: f32,
    training_loss: f32,
    milliseconds: f32,
    decay: f32,
}

/// The 10th, 50th and 90th percentiles.
fn spread(values: impl Iterator<Item = f32>) -> [f32; 3] {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f32::total_cmp);
    [1, 5, 9].map(|tenths| values[(values.len() - 1) * tenths / 10])
}

fn errors<'a>(runs: impl Iterator<Item = &'a TrainerRun>) -> String {
    let [low, median, high] = spread(runs.map(|run| run.error));
    let show = |error: f32| format!("{error:.*}", (1.0 - error.log10().floor()) as usize);
    format!("{} ({}–{})", show(median), show(low), show(high))
}

fn print_head(first: &str, problems: &[LmProblem], columns: &str) {
    let names: Vec<_> = problems.iter().map(|problem| format!("{}: {columns}", problem.name)).collect();
    let head = format!("{first} | {}", names.join(" | "));
    println!("| {head} |\n|{}", " --- |".repeat(head.split('|').count()));
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("the first pool");
    let problems = [
        LmProblem::new("map", (1, 8), 0.0, |x| 3.9 * x[0] * (1.0 - x[0])),
        LmProblem::new("waves", (1, 6), 0.05, |x| (7.0 * PI * x[0]).sin() * (1.0 + x[0])),
        LmProblem::new("Friedman", (8, 8), 0.2, |x| {
            10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4]
        }),
    ];
    let compare = |option: &str, name: &str| {
        let trainer = format!("trainer.{option}={name}");
        let runs =
            problems.each_ref().map(|problem| (0..SEEDS).map(|seed| problem.run(&trainer, seed)).collect::<Vec<_>>());
        let cells = runs
            .each_ref()
            .map(|runs| format!("{} | {:.1}", errors(runs.iter()), spread(runs.iter().map(|run| run.milliseconds))[1]));
        println!("| `{name}` | {} |", cells.join(" | "));
        runs
    };
    print_head("trainer", &problems, "error | ms");
    for algorithm in ALGORITHMS {
        compare("algorithm", algorithm);
    }
    let genetic = SCHEDULES.map(|schedule| compare("schedule", schedule));

    println!();
    print_head("in the time of", &problems, "restarted `lm` | starts | schedule wins");
    // `ga_only` loses to a single start, so restarting would show nothing new.
    for (schedule, runs) in SCHEDULES.iter().zip(&genetic).skip(1) {
        let cells = problems.iter().zip(runs).map(|(problem, runs)| {
            let restarted: Vec<_> = runs.iter().enumerate().map(|(seed, rival)| problem.restart(rival, seed)).collect();
            let wins = runs.iter().zip(&restarted).filter(|(own, (other, _))| own.error < other.error).count();
            let starts = spread(restarted.iter().map(|(_, starts)| *starts as f32))[1];
            format!("{} | {starts} | {wins}", errors(restarted.iter().map(|(run, _)| run)))
        });
        println!("| `{schedule}` | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
}
