//! The passes against plain arithmetic, and one contract for every trainer.

use std::time::Duration;

use fastrand::Rng;
use ndarray::{Array2, Axis, array};

use super::gradient_check::plain_forward;
use super::*;
use crate::error::{Kind, Result};
use crate::limits::Limits;
use crate::options::Options;
use crate::progress::Progress;

struct Data(Array2<f32>, Array2<f32>);

impl Data {
    fn samples(&self) -> Samples<'_> {
        Samples::new(self.0.view(), self.1.view())
    }

    fn error_of(&self, ensemble: &Ensemble) -> f32 {
        (ensemble.predict(self.0.view()) - &self.1).pow2().mean().unwrap().sqrt()
    }
}

fn noise(lines: usize, rows: usize, seed: u64) -> Array2<f32> {
    let mut rng = Rng::with_seed(seed);
    Array2::from_shape_fn((lines, rows), |_| 3.4 * (rng.f32() - 0.5))
}

/// A parabola, on which the best line has an error of about 0.86.
fn parabola(rows: usize, seed: u64) -> Data {
    let inputs = noise(1, rows, seed);
    let targets = 1.0 - inputs.pow2();
    Data(inputs, targets)
}

fn recipe(query: &str) -> Result<Recipe> {
    let mut options = Options::from_query(query)?;
    let recipe = Recipe::take(&mut options)?;
    options.finish().map(|()| recipe)
}

fn fit(query: &str, data: &Data) -> Result<Fitted> {
    recipe(query)?.fit(data.samples(), None, Progress::default().whole())
}

/// Every activation, with and without the skip and residual paths, at widths that leave part of a tile over.
fn shapes() -> Vec<Shape> {
    let mut shapes = vec![Shape::new(3, &[], 1), Shape::new(70, &[67, 67], 2)];
    for activation in [Activation::Tanh, Activation::Sigmoid, Activation::Relu] {
        for (output_activation, extras) in
            [(Activation::Linear, true), (Activation::Sigmoid, false), (Activation::Softmax, true)]
        {
            let plain = Shape::new(5, &[7, 7, 7, 13], 3);
            shapes.push(Shape {
                activation,
                output_activation,
                steepness: 1.7,
                skip: extras,
                residual: extras,
                ..plain
            });
        }
    }
    shapes
}

fn busy_network(shape: &Shape, seed: u64) -> Network {
    let mut network = Network::seeded(shape.clone(), seed, 1.0);
    network.weights[shape.skip_weights()].fill_with({
        let mut rng = Rng::with_seed(seed);
        move || rng.f32() - 0.5
    });
    network
}

#[test]
fn hand_set_weights_give_the_sum_worked_by_hand() {
    let shape = Shape { activation: Activation::Relu, skip: true, ..Shape::new(2, &[2], 1) };
    let network =
        Network::with_weights(shape, vec![1.0, 2.0, 0.5, -1.0, 0.0, 0.0, 3.0, 7.0, 0.25, 10.0, 100.0]).unwrap();
    assert_eq!(network.forward(array![[1.0], [2.0]].view(), &mut Workspace::default()), array![[226.75]]);
    let exported = network.export();
    assert_eq!((&exported.layers[0].weights[0], &exported.layers[0].biases), (&vec![1.0, 2.0], &vec![0.5, 0.0]));
    assert_eq!(exported.skip, Some(vec![vec![10.0, 100.0]]));
}

#[test]
fn batches_and_single_rows_agree_with_plain_arithmetic() {
    let mut workspace = Workspace::default();
    for shape in shapes() {
        let networks: Vec<_> = (0..9).map(|seed| busy_network(&shape, seed)).collect();
        let weights: Vec<f64> = networks[0].weights.iter().map(|&weight| weight.into()).collect();
        let mut predictor = Predictor::new(&networks);
        for rows in [41, 1, 8, 17, 32] {
            let inputs = noise(rows, shape.inputs, 1);
            let batch = networks[0].forward(inputs.t(), &mut workspace);
            let means = Ensemble { networks: networks.clone() }.predict(inputs.t());
            for (row, inputs) in inputs.outer_iter().enumerate() {
                let expected = plain_forward(&shape, &weights, &inputs.mapv(f64::from).to_vec());
                let single = predictor.predict(&inputs.to_vec());
                for output in 0..shape.outputs {
                    assert!((f64::from(batch[[output, row]]) - expected[output]).abs() < 1e-5, "{shape:?}");
                    assert!((single[output] - means[[output, row]]).abs() < 1e-5, "{shape:?}");
                }
            }
        }
    }
}

#[test]
fn activations_saturate_on_huge_sums() {
    let shape = Shape { output_activation: Activation::Tanh, ..Shape::new(1, &[], 1) };
    let network = Network::with_weights(shape, vec![1.0, 0.0]).unwrap();
    let outputs = network.forward(array![[-1e30, 0.0, 1e30]].view(), &mut Workspace::default()).to_owned();
    assert!((outputs - array![[-1.0, 0.0, 1.0]]).iter().all(|error| error.abs() < 2e-7));
}

fn one_hot(classes: usize, rows: usize) -> Array2<f32> {
    Array2::from_shape_fn((classes, rows), |(class, row)| f32::from(row % classes == class))
}

#[test]
fn gradients_agree_with_central_differences() {
    for shape in shapes() {
        let data = Data(noise(shape.inputs, 11, 2), one_hot(shape.outputs, 11));
        let check = check_gradient(&busy_network(&shape, 3), data.samples(), Progress::default().whole()).unwrap();
        assert!(check.max_relative_error > 0.0 && check.max_relative_error < 2e-4, "{check:?} for {shape:?}");
    }
}

#[test]
fn a_heavily_damped_lm_step_follows_the_gradient() {
    for shape in shapes().into_iter().filter(|shape| shape.weight_count() < 1000) {
        // More rows than one chunk.
        let data = Data(noise(shape.inputs, 530, 2), one_hot(shape.outputs, 530));
        let (start, mut workspace) = (busy_network(&shape, 3), Workspace::default());
        let mut gradient = vec![0.0; start.weights.len()];
        start.try_on(data.samples(), &mut workspace);
        start.add_gradient(&mut workspace, &mut gradient);
        let settings = LmSettings { decay: Decay::Relative(0.0), damping: 2e6, ..LmSettings::default() };
        let mut network = start.clone();
        Lm::default().fit(&mut network, data.samples(), &settings, 1, Progress::default().whole()).unwrap();
        let largest = gradient.iter().fold(0.0, |largest: f32, slope| largest.max(slope.abs()));
        for ((before, after), slope) in start.weights.iter().zip(&network.weights).zip(gradient) {
            assert!(((before - after) * 2e6 - slope).abs() < 0.03 * largest + 0.2, "{shape:?}");
        }
    }
}

#[test]
fn lm_solves_a_large_linear_problem_in_one_step() {
    // Enough weights for the factorisation to go by panels.
    let (shape, inputs) = (Shape::new(530, &[], 1), noise(530, 1200, 1));
    let truth = Network::seeded(shape.clone(), 1, 3.0);
    let data = Data(inputs.clone(), truth.forward(inputs.view(), &mut Workspace::default()).to_owned());
    let settings = LmSettings { decay: Decay::Relative(0.0), damping: 1e-4, ..LmSettings::default() };
    let mut network = Network::seeded(shape, 2, 1.0);
    let outcome = Lm::default().fit(&mut network, data.samples(), &settings, 1, Progress::default().whole()).unwrap();
    assert!(outcome.loss < 1e-8, "{outcome:?}");
}

#[test]
fn the_huber_loss_ignores_outliers() {
    let clean = parabola(200, 1);
    let mut spoiled = parabola(200, 1);
    spoiled.1.iter_mut().step_by(20).for_each(|target| *target += 20.0);
    let [plain, robust] = [None, Some(1.5)].map(|huber| {
        let mut network = Network::seeded(Shape { skip: true, ..Shape::new(1, &[3], 1) }, 1, 1.0);
        let settings = LmSettings { huber, ..LmSettings::default() };
        Lm::default().fit(&mut network, spoiled.samples(), &settings, 50, Progress::default().whole()).unwrap();
        clean.error_of(&Ensemble { networks: vec![network] })
    });
    assert!(plain > 0.5 && robust < 0.05, "{plain} and {robust}");
}

#[test]
fn adam_learns_quantiles_from_a_gradient_that_the_caller_gives() {
    let (inputs, targets) = (noise(1, 256, 1), noise(1, 256, 2));
    let mut network = Network::seeded(Shape::new(1, &[], 2), 1, 1.0);
    let (mut adam, mut workspace) = (Adam::new(&network.shape), Workspace::default());
    for _ in 0..400 {
        let outputs = network.forward(inputs.view(), &mut workspace);
        let pinball =
            Array2::from_shape_fn((2, 256), |at| f32::from(outputs[at] > targets[[0, at.1]]) - [0.1, 0.9][at.0]);
        let mut gradient = [0.0; 4];
        network.backward(pinball.view(), &mut workspace, &mut gradient);
        adam.step(&mut network, &gradient, 0.02, 0.0);
    }
    assert!((network.weights[1] + 1.36).abs() < 0.15 && (network.weights[3] - 1.36).abs() < 0.15, "{network:?}");
}

/// Each trainer, and the error that it reaches on the parabola.
const TRAINERS: [(&str, f32); 10] = [
    ("trainer.algorithm=lm", 0.005),
    ("trainer.algorithm=bayesian", 0.005),
    ("trainer.algorithm=adam", 0.08),
    ("trainer.algorithm=batch", 0.08),
    ("trainer.algorithm=online", 0.08),
    ("trainer.schedule=ga_then_bp", 0.005),
    ("trainer.schedule=bp_then_ga", 0.005),
    ("trainer.schedule=interleaved", 0.005),
    ("trainer.schedule=ga_only", 0.2),
    ("trainer.schedule=ga_then_bp&trainer.backprop=batch", 0.08),
];

fn for_each_trainer(check: impl Fn(&str, f32)) {
    TRAINERS.iter().for_each(|(trainer, limit)| check(&format!("hidden=4&{trainer}"), *limit));
}

#[test]
fn every_trainer_learns_with_its_defaults_and_reports_it() {
    let (data, unseen) = (parabola(64, 1), parabola(64, 2));
    for_each_trainer(|query, limit| {
        let progress = Progress::default();
        let Fitted { ensemble, report, warnings } =
            recipe(query).unwrap().fit(data.samples(), None, progress.whole()).unwrap();
        assert!(unseen.error_of(&ensemble) < limit, "{query}: {}", unseen.error_of(&ensemble));
        let first = Ensemble { networks: ensemble.networks[..1].to_vec() };
        assert!((data.error_of(&first).powi(2) / report.loss - 1.0).abs() < 0.01, "{query}: {report:?}");
        assert!(report.loss_curve.len() <= 200 && report.loss_curve == progress.losses(), "{query}");
        assert!(progress.fraction() > 0.999 && warnings.is_empty(), "{query}");
        assert_eq!(postcard::from_bytes::<Report>(&postcard::to_stdvec(&report).unwrap()).unwrap(), report);
    });
}

#[test]
fn every_trainer_stops_at_its_goal_or_its_epochs() {
    let data = parabola(64, 1);
    for_each_trainer(|query, _| {
        let report = fit(&format!("{query}&trainer.goal=0.1"), &data).unwrap().report;
        assert!(report.stop_reason == Stop::Goal && report.loss <= 0.11, "{query}: {report:?}");
        let missed =
            fit(&format!("{query}&trainer.goal=1e-20&trainer.epochs=2&trainer.backprop_epochs=2"), &data).unwrap();
        assert_eq!(missed.report.stop_reason, Stop::Epochs, "{query}");
        assert!(missed.warnings.iter().any(|warning| warning.code == "goal_not_reached"));
    });
}

#[test]
fn every_trainer_stops_early_when_the_last_rows_get_worse() {
    let mut data = parabola(64, 1);
    data.1.slice_axis_mut(Axis(1), (48..).into()).mapv_inplace(|target| -target);
    for_each_trainer(|query, _| {
        let query = format!("{query}&trainer.patience=3&trainer.validation=0.25&repeats=1");
        let Fitted { ensemble, report, .. } = fit(&query, &data).unwrap();
        assert_eq!(report.stop_reason, Stop::Patience, "{query}");
        let last = data.samples().slice(48..64);
        let kept = Data(last.inputs.to_owned(), last.targets.to_owned()).error_of(&ensemble).powi(2);
        assert!((kept / report.validation_loss.unwrap() - 1.0).abs() < 1e-3, "{query}");
    });
}

#[test]
fn every_trainer_decays_weights_and_spares_biases() {
    let inputs = noise(1, 64, 1);
    let data = Data(inputs.clone(), 0.9 + 0.3 * inputs + 0.5 * noise(1, 64, 2));
    // The evidence overrules the decay that `bayesian` is given.
    for (trainer, _) in TRAINERS.iter().filter(|(trainer, _)| !trainer.contains("bayesian")) {
        let [free, decayed] = [0, 500].map(|decay| {
            let fitted =
                fit(&format!("hidden=none&{trainer}&trainer.decay={decay}&trainer.epochs=100"), &data).unwrap();
            fitted.ensemble.networks[0].weights.clone()
        });
        assert!(
            decayed[0].abs() < 0.6 * free[0] && (decayed[1] - free[1]).abs() < 0.15,
            "{trainer}: {free:?} {decayed:?}"
        );
    }
}

#[test]
fn every_trainer_repeats_exactly_on_any_number_of_threads() {
    let data = parabola(40, 1);
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for_each_trainer(|query, _| {
        let query = format!("{query}&repeats=3&trainer.epochs=3&trainer.backprop_epochs=3");
        let [one, three] = pools.each_ref().map(|pool| pool.install(|| fit(&query, &data).unwrap().ensemble));
        assert!(one == three && one.networks[0] != one.networks[1], "{query}");
        assert_ne!(one, fit(&format!("{query}&seed=7"), &data).unwrap().ensemble, "{query}");
    });
}

#[test]
fn every_trainer_can_be_canceled() {
    let data = Data(noise(20, 3000, 1), noise(1, 3000, 2));
    for_each_trainer(|query, _| {
        let recipe = recipe(&format!("{query}&trainer.epochs=1000000&trainer.goal=1e-9&repeats=100")).unwrap();
        let progress = Progress::default();
        std::thread::scope(|scope| {
            let training = scope.spawn(|| recipe.fit(data.samples(), None, progress.whole()));
            std::thread::sleep(Duration::from_millis(5));
            progress.cancel();
            assert_eq!(training.join().unwrap().unwrap_err().kind, Kind::Canceled, "{query}");
        });
    });
}

#[test]
fn a_short_noisy_sample_is_not_overfitted() {
    for algorithm in ["lm", "bayesian"] {
        let noisy = |rows, seed| {
            let inputs = noise(2, rows, seed);
            let targets = 0.5 * &inputs.row(0) + 0.85 * noise(1, rows, seed + 100);
            Data(inputs, targets)
        };
        let query = format!("hidden=8&trainer.algorithm={algorithm}");
        let error = |seed| noisy(500, 50).error_of(&fit(&query, &noisy(34, seed)).unwrap().ensemble);
        let mean = (0..10).map(error).sum::<f32>() / 10.0;
        // The noise alone gives 0.83.
        assert!(mean < 0.93, "{algorithm}: {mean}");
    }
}

#[test]
fn a_short_exact_wave_is_not_mistaken_for_noise() {
    let wave = |rows, seed| {
        let inputs = noise(1, rows, seed);
        let targets = inputs.mapv(|x| 1.4 * (3.0 * x).sin());
        Data(inputs, targets)
    };
    for query in ["", "hidden=search", "trainer=bayesian"] {
        let error = wave(200, 2).error_of(&fit(query, &wave(40, 1)).unwrap().ensemble);
        assert!(error < 0.05, "{query}: {error}");
    }
}

#[test]
fn a_warm_start_goes_on_from_the_given_weights() {
    let (data, once) = (parabola(64, 1), recipe("hidden=4&trainer.epochs=1").unwrap());
    let trained = fit("hidden=4", &data).unwrap();
    let [cold, warm] =
        [None, Some(&trained.ensemble)].map(|warm| once.fit(data.samples(), warm, Progress::default().whole()));
    assert!(cold.unwrap().report.loss > 0.01 && warm.unwrap().report.loss < 1e-4);
}

#[test]
fn the_search_prefers_a_line_only_where_a_line_will_do() {
    let curved = parabola(80, 1);
    assert!(parabola(80, 2).error_of(&fit("hidden=search", &curved).unwrap().ensemble) < 0.01);
    let straight = Data(curved.0.clone(), &curved.0 + 0.3 * noise(1, 80, 3));
    assert!(fit("hidden=search", &straight).unwrap().report.hidden.is_empty());
    let report = fit("hidden=search&trainer.algorithm=batch&trainer.epochs=50", &curved).unwrap().report;
    let tried = report.search.unwrap();
    assert!(tried.len() > 5 && tried[0].learning_rate == report.trainer.learning_rate);
}

#[test]
fn divergence_names_the_setting_to_change() {
    for algorithm in ["batch", "online"] {
        let error =
            fit(&format!("trainer.algorithm={algorithm}&trainer.learning_rate=20"), &parabola(64, 1)).unwrap_err();
        assert!(error.code == "diverged" && error.detail.contains("trainer.learning_rate"), "{error}");
    }
}

#[test]
fn each_layer_learns_at_its_own_rate() {
    let data = parabola(64, 1);
    let [early, late] = [2, 20].map(|epochs| {
        let query = format!("hidden=3&trainer.algorithm=batch&trainer.learning_rate=1e-9,0.1&trainer.epochs={epochs}");
        fit(&query, &data).unwrap().ensemble.export().swap_remove(0).layers
    });
    assert!(early[0].weights == late[0].weights && early[1].weights != late[1].weights);
}

#[test]
fn bad_recipes_are_refused_with_the_cause() {
    for (query, cause) in [
        ("hidden=100000,100000", "the limit is 1000000"),
        ("hidden=100,100&trainer.algorithm=lm", "`adam`"),
        ("hidden=900,900&repeats=100", "`repeats`"),
        ("hidden=4&trainer.learning_rate=1,2,3", "one a layer"),
        ("trainer.algorithm=perceptron", "classifies"),
        ("hidden=0", "`hidden`"),
    ] {
        let error = recipe(query).and_then(|recipe| recipe.check(3, 1, &Limits::DEFAULT)).unwrap_err();
        assert!(error.detail.contains(cause), "{query}: {error}");
    }
    let unused = fit("trainer.algorithm=lm&trainer.momentum=0.5", &parabola(20, 1)).unwrap().warnings;
    assert!(unused[0].message.contains("trainer.momentum"));
}
