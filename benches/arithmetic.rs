//! The trainers' arithmetic rate beside faer's large f32 product, on one core.

use std::hint::black_box;

use cpu_time::ThreadTime;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use lagcast::Options;
use lagcast::Progress;
use lagcast::network::{Lm, LmSettings, Network, NetworkShape, Recipe, Samples};
use ndarray::{Array2, s};

const ROUNDS: usize = 60;

struct Work<'a> {
    name: String,
    operations: usize,
    run: Box<dyn FnMut() + 'a>,
}

/// Inputs, and a noisy function of the first.
fn problem(inputs: usize, rows: usize) -> (Array2<f32>, Array2<f32>) {
    let mut rng = fastrand::Rng::with_seed(1);
    let inputs = Array2::from_shape_fn((inputs, rows), |_| 3.4 * (rng.f32() - 0.5));
    let targets = inputs.slice(s![..1, ..]).mapv(|x| (2.0 * x).sin() + rng.f32() - 0.5);
    (inputs, targets)
}

fn product() -> Work<'static> {
    const SIZE: usize = 384;
    let factor = Mat::from_fn(SIZE, SIZE, |row, column| (row + column) as f32);
    let mut result = factor.clone();
    let run = move || matmul(black_box(&mut result), Accum::Replace, &factor, &factor, 1.0, Par::Seq);
    Work { name: format!("faer, {SIZE} × {SIZE} product"), operations: 2 * SIZE.pow(3), run: Box::new(run) }
}

/// Counts the symmetric half of JᵀJ, the Cholesky factor, and the passes; not tanh, nor a rejected step.
fn levenberg_marquardt(shape: NetworkShape, rows: usize, progress: &Progress) -> Work<'_> {
    const EPOCHS: usize = 10;
    let (inputs, targets) = problem(shape.inputs, rows);
    let (weights, start, mut lm) = (shape.weight_count(), Network::seeded(shape, 1, 1.0), Lm::default());
    let settings = LmSettings { damping: rows as f32 / 10.0, stalls: EPOCHS, ..LmSettings::default() };
    let run = move || {
        let samples = Samples::new(inputs.view(), targets.view());
        let outcome = lm.fit(&mut start.clone(), samples, &settings, EPOCHS, progress.whole());
        assert_eq!(outcome.expect("nothing cancels it").epochs, EPOCHS);
    };
    Work {
        name: format!("LM, {rows} rows × {weights} weights"),
        operations: EPOCHS * (rows * weights * (weights + 1 + 5) + weights.pow(3) / 3),
        run: Box::new(run),
    }
}

/// The whole trainer, with its shuffling and its updates. Counts the three products of each layer.
fn adam(batch_size: usize, progress: &Progress) -> Work<'_> {
    const EPOCHS: usize = 12;
    const ROWS: usize = 1024;
    let (inputs, targets) = problem(48, ROWS);
    let trainer = format!("trainer.batch_size={batch_size}&trainer.epochs={EPOCHS}&trainer.validation=0");
    let options =
        Options::from_query(&format!("hidden=128,128&{trainer}")).and_then(Options::into_group).expect("a valid query");
    let recipe = Recipe::for_numbers(&options).expect("valid options");
    let run = move || {
        let fitted = recipe.fit(Samples::new(inputs.view(), targets.view()), None, progress.whole());
        assert_eq!(fitted.expect("nothing cancels it").report.epochs_run, EPOCHS);
    };
    let weights = NetworkShape::new(48, &[128, 128], 1).weight_count();
    // No gradient goes back to the inputs. The loss is also measured once before and once after.
    let operations = ROWS * (EPOCHS * (6 * weights - 2 * 48 * 128) + 2 * 2 * weights);
    Work { name: format!("Adam, 48-128-128-1, batches of {batch_size}"), operations, run: Box::new(run) }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("the first pool");
    let progress = Progress::default();
    let mut works = [
        product(),
        levenberg_marquardt(NetworkShape { skip: true, ..NetworkShape::new(11, &[6], 1) }, 900, &progress),
        levenberg_marquardt(NetworkShape::new(3, &[8], 1), 477, &progress),
        levenberg_marquardt(NetworkShape::new(24, &[8], 1), 2000, &progress),
        adam(256, &progress),
        adam(32, &progress),
    ];
    // Taking turns exposes each to the same load from other programs, and the best round has the least of it.
    let mut rates = works.each_ref().map(|_| 0.0f64);
    for _ in 0..ROUNDS {
        for (work, rate) in works.iter_mut().zip(&mut rates) {
            let start = ThreadTime::now();
            (work.run)();
            *rate = rate.max(work.operations as f64 / start.elapsed().as_secs_f64() / 1e9);
        }
    }
    println!("| work | GFLOP/s | of faer's |\n| --- | --- | --- |");
    for (work, rate) in works.iter().zip(rates) {
        println!("| {} | {rate:.1} | {:.0}% |", work.name, 100.0 * rate / rates[0]);
    }
}
