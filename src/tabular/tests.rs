use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::error::Result;
use crate::limits::Limits;
use crate::options::Options;
use crate::progress::Progress;

fn numbers(name: &str, cells: impl IntoIterator<Item = f64>) -> TableColumn {
    TableColumn { name: name.into(), cells: ColumnCells::Numbers(cells.into_iter().collect()) }
}

fn texts<T: ToString>(name: &str, cells: impl IntoIterator<Item = T>) -> TableColumn {
    TableColumn {
        name: name.into(),
        cells: ColumnCells::Texts(cells.into_iter().map(|cell| cell.to_string()).collect()),
    }
}

fn uniform(rows: usize, seed: u64) -> Vec<f64> {
    let mut rng = Rng::with_seed(seed);
    (0..rows).map(|_| 2.0 * rng.f64() - 1.0).collect()
}

fn train(query: &str, columns: &[TableColumn]) -> Result<(TableModel, TableSummary)> {
    let table = DataTable { columns: columns.to_vec() };
    let plan = TablePlan::new(&Options::from_query(query)?.into_group()?, &table, &Limits::DEFAULT)?;
    plan.fit(&table, &Progress::default())
}

fn predict(model: &TableModel, columns: &[TableColumn]) -> Result<Vec<TablePrediction>> {
    let (table, mut predictions) = (DataTable { columns: columns.to_vec() }, Vec::new());
    model.predict(&table, &Limits::DEFAULT, Progress::default().whole(), |_, prediction| {
        predictions.push(prediction);
        Ok(())
    })?;
    Ok(predictions)
}

fn values(model: &TableModel, columns: &[TableColumn]) -> Vec<Value> {
    predict(model, columns).unwrap().into_iter().map(|prediction| prediction.value).collect()
}

fn gate(truth: [&str; 4], copies: usize) -> [TableColumn; 3] {
    [
        numbers("x", [0.0, 0.0, 1.0, 1.0].repeat(copies)),
        numbers("y", [0.0, 1.0, 0.0, 1.0].repeat(copies)),
        texts("is", truth.repeat(copies)),
    ]
}

#[test]
fn exclusive_or_needs_a_hidden_layer_under_either_loss() {
    let truth = ["same", "differ", "differ", "same"];
    for (copies, options) in [
        (1, ""),
        (10, "&hidden=4"),
        (1, "&loss=squared_error"),
        (10, "&hidden=4&output_activation=linear"),
        (1, "&trainer=adam"),
    ] {
        let (model, _) = train(&format!("target=is{options}"), &gate(truth, copies)).unwrap();
        assert_eq!(values(&model, &gate(truth, 1)), truth, "{options}");
        for prediction in predict(&model, &gate(truth, 1)).unwrap() {
            assert!((prediction.scores.unwrap().values().sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
    assert_ne!(values(&train("target=is&hidden=none", &gate(truth, 10)).unwrap().0, &gate(truth, 1)), truth);
}

#[test]
fn the_perceptron_settles_only_on_what_a_line_can_part() {
    let and = ["no", "no", "no", "yes"];
    let (model, summary) = train("target=is&trainer.algorithm=perceptron", &gate(and, 1)).unwrap();
    assert_eq!(values(&model, &gate(and, 1)), and);
    assert_eq!(json!(summary)["stop_reason"], "converged");
    let (_, unsettled) = train("target=is&trainer.algorithm=perceptron", &gate(["a", "b", "b", "a"], 1)).unwrap();
    assert_eq!(json!(unsettled)["stop_reason"], "patience");
}

#[test]
fn a_curve_is_regressed_better_than_by_the_line_beside_it() {
    let (a, b) = (uniform(300, 1), uniform(300, 2));
    let y = a.iter().zip(&b).map(|(a, b)| 1e9 + (3.0 * a).sin() * b);
    let columns =
        [numbers("y", y), numbers("a", a.iter().map(|a| a * 1e-200)), numbers("b", b.iter().map(|b| b * 1e200))];
    for options in ["", "&output_activation=sigmoid"] {
        let report = train(&format!("target=y{options}"), &columns).unwrap().1.report;
        assert_eq!((report.training_rows, report.held_out_rows), (240, 60));
        assert!(
            report.scores.r_squared.unwrap() > 0.99 && report.second_method.unwrap().scores.r_squared.unwrap() < 0.2
        );
    }
}

#[test]
fn linear_regression_gives_its_equation_in_the_columns_units() {
    let (mut a, kinds) = (uniform(90, 1), ["p", "q", "r"].repeat(30));
    let y: Vec<_> = (0..90).map(|row| 7.0 + 3.0 * (a[row] + 5.0) + 2.0 * f64::from(kinds[row] == "q")).collect();
    a.iter_mut().for_each(|a| *a += 5.0);
    let columns = [numbers("a", a), texts("kind", kinds), numbers("y", y)];
    let equation = train("target=y", &columns).unwrap().1.report.second_method.unwrap().equations.unwrap().remove(0);
    let weights: Vec<_> = equation.coefficients.iter().map(|coefficient| coefficient.weight).collect();
    for (found, expected) in [(weights[0], 3.0), (equation.intercept + weights[1], 7.0), (weights[2] - weights[1], 2.0)]
    {
        assert!((found - expected).abs() < 1e-4, "{equation:?}");
    }
}

#[test]
fn a_flag_is_classified_beside_its_weights_of_evidence() {
    let (fault, noise) = (uniform(400, 1), uniform(400, 2));
    let deposit = fault.iter().map(|fault| f64::from(*fault > 0.6));
    let columns = [numbers("deposit", deposit), numbers("fault", fault.clone()), numbers("noise", noise)];
    let (model, summary) = train("target=deposit", &columns).unwrap();
    assert_eq!(values(&model, &[numbers("fault", [0.9, 0.0]), numbers("noise", [0.0, 0.0])]), [1, 0]);
    let report = summary.report;
    let second = report.second_method.unwrap();
    assert!(report.scores.accuracy.unwrap() > 0.95 && second.scores.auc.unwrap() > 0.9);
    let evidence = second.evidence.unwrap();
    assert!(evidence.class == "1" && evidence.patterns[0].contrast > 4.0 && evidence.patterns[1].contrast.abs() < 2.0);
}

#[test]
fn held_out_rows_take_no_part_in_training() {
    let columns = [numbers("x", uniform(100, 1)), numbers("z", uniform(100, 3)), numbers("y", uniform(100, 2))];
    let report = train("target=y&hidden=40&trainer.goal=0.01", &columns).unwrap().1;
    assert!(report.training.loss <= 0.01 && report.report.scores.r_squared.unwrap() < 0.0);
}

#[test]
fn every_class_is_trained_on_and_held_out_in_proportion() {
    let classes = [vec!["common"; 80], vec!["rare"; 10], vec!["unique"]].concat();
    let scores = train("target=c", &[numbers("x", uniform(91, 1)), texts("c", classes)]).unwrap().1.report.scores;
    assert_eq!(scores.confusion.unwrap().iter().map(|row| row.iter().sum()).collect::<Vec<usize>>(), [16, 2, 0]);
}

#[test]
fn a_prediction_can_be_worked_out_from_the_weights() {
    let x = uniform(60, 1);
    let columns = [numbers("y", x.iter().map(|x| 40.0 + x * x)), numbers("x", x), texts("kind", ["p", "q"].repeat(30))];
    let (model, _) = train("target=y&hidden=3&activation=sigmoid&steepness=2&repeats=1", &columns).unwrap();
    let TableWeights { inputs, networks, output, .. } = model.weights();
    let input = |input: &features::TableInput| match input.scaling {
        Some(scaling) => (0.3 - scaling.center) / scaling.scale,
        None => f64::from(input.equals.as_deref() == Some("q")),
    };
    let mut signal: Vec<f64> = inputs.iter().map(input).collect();
    for layer in &networks[0].layers {
        let dot = |row: &Vec<f32>| row.iter().zip(&signal).map(|(&weight, x)| f64::from(weight) * x).sum::<f64>();
        let sums = layer.weights.iter().zip(&layer.biases).map(|(row, &bias)| dot(row) + f64::from(bias));
        signal = sums.map(|sum| layer.steepness.map_or(sum, |k| 1.0 / (1.0 + (-f64::from(k) * sum).exp()))).collect();
    }
    let by_hand = output.unwrap().center + output.unwrap().scale * signal[0];
    let served = values(&model, &[numbers("x", [0.3]), texts("kind", ["q"])])[0].as_f64().unwrap();
    assert!((served - by_hand).abs() < 1e-5 && (served - 40.09).abs() < 0.01, "{served} and {by_hand}");
}

#[test]
fn identifiers_are_left_out_and_gaps_are_learned_from() {
    let x: Vec<_> =
        uniform(40, 1).into_iter().enumerate().map(|(row, x)| if row < 20 { f64::NAN } else { x }).collect();
    let columns = [
        numbers("column 1", (0..40).map(f64::from)),
        numbers("PassengerId", (1..=40).rev().map(f64::from)),
        texts("who", (0..40).map(|row| format!("p{row}"))),
        numbers("same", [3.0; 40]),
        numbers("x", x),
        texts("c", [vec!["gone"; 20], vec!["there"; 19], vec![""]].concat()),
    ];
    let (model, summary) = train("target=c", &columns).unwrap();
    let codes: Vec<_> = summary.warnings.iter().map(|warning| &*warning.code).collect();
    assert_eq!(
        (summary.features.as_slice(), codes),
        (&["x".to_owned()][..], vec!["rows_left_out", "nothing_held_out", "columns_left_out"])
    );
    assert_eq!(values(&model, &[texts("x", ["", "0.1"])]), ["gone", "there"]);
}

#[test]
fn spellings_of_one_word_are_one_category() {
    let open = ["TRUE", "FALSE", "TRUE", "FALSE", "true", "False"];
    let (model, _) =
        train("target=c", &[texts("open", open), texts("c", ["Yes", "No", "Yes", "No", "yes", "NO"])]).unwrap();
    assert_eq!(values(&model, &[texts("open", ["True", "false"])]), ["Yes", "No"]);
    assert_eq!(texts("grade", ["a", "A", "07", "7"]).tally(&[0, 1, 2, 3]), ["07", "A", "a"]);
}

#[test]
fn a_handful_of_rows_on_a_line_is_followed() {
    let (model, _) =
        train("target=y", &[numbers("x", [1.0, 2.0, 3.0, 4.0, 5.0]), numbers("y", [3.0, 5.0, 7.0, 9.0, 11.0])])
            .unwrap();
    assert!((values(&model, &[numbers("x", [4.5])])[0].as_f64().unwrap() - 10.0).abs() < 0.1);
}

#[test]
fn a_row_unlike_any_in_training_is_flagged_or_refused() {
    let (model, _) = train(
        "target=y",
        &[numbers("x", uniform(20, 1)), texts("k", ["p", "q"].repeat(10)), numbers("y", uniform(20, 2))],
    )
    .unwrap();
    let odd = predict(&model, &[numbers("x", [f64::NAN, 1e308]), texts("k", ["p", "r"])]).unwrap();
    assert_eq!([&odd[0].warnings[0].code, &odd[1].warnings[0].code], ["missing_value", "unknown_category"]);
    assert!(odd[1].value.is_f64());
    assert!(predict(&model, &[numbers("x", [0.0])]).unwrap_err().detail.contains("`k`"));
    assert!(predict(&model, &[texts("x", ["1", "one"]), texts("k", ["p", "p"])]).unwrap_err().detail.contains("row 2"));
}

#[test]
fn bad_tables_and_options_are_refused_with_the_cause() {
    let stray = (0..20).map(|row| if row == 4 { "oops".to_owned() } else { format!("{row}.5") });
    let columns = [
        numbers("x", uniform(20, 1)),
        numbers("one", [1.0; 20]),
        texts("c", ["a", "b"].repeat(10)),
        texts("stray", stray),
    ];
    for (query, cause) in [
        ("", "give `target`"),
        ("target=z", "`x`, `one`"),
        ("target=one&features=x", "two different values"),
        ("target=c", "`oops` in data row 5"),
        ("target=stray&features=x", "`oops` in data row 5"),
        ("target=c&task=regress&features=x", "`a` in data row 1"),
        ("target=c&features=one", "`one` never varies"),
        ("target=c&features=x,c", "includes the target"),
        ("target=c&features=x&trainer=perceptron&hidden=3", "no hidden layer"),
        ("target=c&features=x&loss=cross_entropy&output_activation=tanh", "softmax"),
        ("target=x&features=c&hidden=2000,2000", "limit"),
    ] {
        let error = train(query, &columns).unwrap_err();
        assert!(error.detail.contains(cause), "{query}: {error}");
    }
}
