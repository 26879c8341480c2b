//! One contract for every trainer, and what recipes choose and refuse.

use std::time::Duration;

use ndarray::Axis;

use super::*;
use crate::error::{Kind, Result};
use crate::limits::Limits;
use crate::options::Options;

fn recipe(query: &str) -> Result<Recipe> {
    Recipe::for_numbers(&Options::from_query(query)?.into_group()?)
}

fn fit(query: &str, data: &Dataset) -> Result<TrainedEnsemble> {
    recipe(query)?.fit(data.samples(), None, Progress::default().whole())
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
        let TrainedEnsemble { ensemble, report, warnings } =
            recipe(query).unwrap().fit(data.samples(), None, progress.whole()).unwrap();
        assert!(unseen.error_of(&ensemble) < limit, "{query}: {}", unseen.error_of(&ensemble));
        let first = Ensemble { networks: ensemble.networks[..1].to_vec() };
        assert!((data.error_of(&first).powi(2) / report.loss - 1.0).abs() < 0.01, "{query}: {report:?}");
        assert!(report.loss_curve.len() <= 200 && report.loss_curve == progress.losses(), "{query}");
        assert!(progress.fraction() > 0.999 && warnings.is_empty(), "{query}");
    });
}

#[test]
fn every_trainer_stops_at_its_goal_or_its_epochs() {
    let data = parabola(64, 1);
    for_each_trainer(|query, _| {
        let report = fit(&format!("{query}&trainer.goal=0.1"), &data).unwrap().report;
        assert!(report.stop_reason == StopReason::Goal && report.loss <= 0.11, "{query}: {report:?}");
        let missed =
            fit(&format!("{query}&trainer.goal=1e-20&trainer.epochs=2&trainer.backprop_epochs=2"), &data).unwrap();
        assert_eq!(missed.report.stop_reason, StopReason::Epochs, "{query}");
        assert!(missed.warnings.iter().any(|warning| warning.code == "goal_not_reached"));
    });
}

#[test]
fn every_trainer_stops_early_when_the_last_rows_get_worse() {
    let mut data = parabola(64, 1);
    data.1.slice_axis_mut(Axis(1), (48..).into()).mapv_inplace(|target| -target);
    for_each_trainer(|query, _| {
        let query = format!("{query}&trainer.patience=3&trainer.validation=0.25&repeats=1");
        let TrainedEnsemble { ensemble, report, .. } = fit(&query, &data).unwrap();
        assert_eq!(report.stop_reason, StopReason::Patience, "{query}");
        let last = data.samples().slice(48..64);
        let kept = Dataset(last.inputs.to_owned(), last.targets.to_owned()).error_of(&ensemble).powi(2);
        assert!((kept / report.validation_loss.unwrap() - 1.0).abs() < 1e-3, "{query}");
    });
}

#[test]
fn every_trainer_decays_weights_and_spares_biases() {
    let inputs = noise(1, 64, 1);
    let data = Dataset(inputs.clone(), 0.9 + 0.3 * inputs + 0.5 * noise(1, 64, 2));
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
    let data = Dataset(noise(20, 3000, 1), noise(1, 3000, 2));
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
            Dataset(inputs, targets)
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
        Dataset(inputs, targets)
    };
    for query in ["", "hidden=search", "trainer=bayesian"] {
        let error = wave(200, 2).error_of(&fit(query, &wave(40, 1)).unwrap().ensemble);
        assert!(error < 0.05, "{query}: {error}");
    }
}

#[test]
fn a_goal_below_the_noise_falls_back_on_validated_weights() {
    let mut noisy = parabola(120, 1);
    noisy.1 += &(0.4 * noise(1, 120, 3));
    let fitted = fit("hidden=16&repeats=1&trainer.goal=0.001&trainer.epochs=200", &noisy).unwrap();
    assert!(fitted.warnings[0].code == "goal_not_reached" && parabola(200, 2).error_of(&fitted.ensemble) < 0.2);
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
    let straight = Dataset(curved.0.clone(), &curved.0 + 0.3 * noise(1, 80, 3));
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

#[test]
fn options_written_as_a_struct_are_checked_as_text_is() {
    let refusal = |options: NetworkOptions| Recipe::for_numbers(&options).unwrap_err().detail;
    let trainer = TrainerOptions { momentum: Some(f32::NAN), ..Default::default() };
    assert!(refusal(NetworkOptions { trainer, ..Default::default() }).contains("`trainer.momentum`"));
    let hidden = Some(HiddenLayers::Sizes(vec![4, 0]));
    assert!(refusal(NetworkOptions { hidden, ..Default::default() }).contains("`hidden`"));
    let activation = Some(Activation::Softmax);
    assert!(refusal(NetworkOptions { activation, ..Default::default() }).contains("`activation`"));
}
