//! Options checked against a table, and the training that they describe.

use fastrand::Rng;
use ndarray::{Array2, ArrayView2, Axis};

use super::evidence::WeightsOfEvidence;
use super::features::{Feature, FeatureValues, ROWS_AT_ONCE};
use super::linear::{self, LinearFit};
use super::model::{SecondMethod, SecondMethodName, TableModel, TableReport, TableSummary};
use super::options::TableOptions;
use super::scores::TableScores;
use super::table::{DataTable, TableColumn, brief};
use super::target::{TableTask, TargetEncoding};
use crate::error::{Error, Kind, Result, Warning};
use crate::limits::{Limits, Need};
use crate::network::{Loss, Recipe, Samples, TrainedEnsemble};
use crate::options::OptionGroup;
use crate::progress::{Progress, Task};

const USUAL_TEST_FRACTION: f64 = 0.2;
/// With fewer rows than this, none are held out unless the user asks.
const LEAST_ROWS_TO_SPARE: usize = 50;
/// Scaled inputs are half the size of a series' points, and categories spread into several.
const INPUTS_PER_POINT: usize = 5;

/// A table network's options, checked against the table and with their defaults.
#[derive(Debug, Clone)]
pub(crate) struct TablePlan {
    target_name: String,
    target: TargetEncoding,
    features: Vec<Feature>,
    recipe: Recipe,
    /// Shuffled.
    training: Vec<usize>,
    held_out: Vec<usize>,
    warnings: Vec<Warning>,
}

impl TablePlan {
    /// Checks the options against the table and the limits, and chooses the rows to hold out.
    pub(crate) fn new(options: &TableOptions, table: &DataTable, limits: &Limits) -> Result<Self> {
        options.check()?;
        let column = find_target(options.target.as_deref(), table)?;
        let mut warnings = Vec::new();
        let rows: Vec<_> = (0..table.rows()).filter(|&row| !column.is_missing(row)).collect();
        if rows.len() < table.rows() {
            let message =
                format!("{} rows have no {} and are left out", table.rows() - rows.len(), brief(&column.name));
            warnings.push(Warning::new("rows_left_out", message));
        }
        let test_fraction =
            options.test_fraction.unwrap_or(if rows.len() < LEAST_ROWS_TO_SPARE { 0.0 } else { USUAL_TEST_FRACTION });
        let (recipe, target, (training, held_out)) = match options.task.unwrap_or_else(|| TableTask::suited_to(column))
        {
            TableTask::Classify => {
                let (recipe, target) =
                    (Recipe::for_classes(&options.network, options.loss)?, TargetEncoding::classes(column, &rows)?);
                let mut classes = vec![Vec::new(); target.outputs()];
                let indexes = target.read(column)?;
                rows.iter().for_each(|&row| classes[indexes[row] as usize].push(row));
                let parts = split(classes, test_fraction, recipe.seed());
                (recipe, target, parts)
            }
            TableTask::Regress => {
                if options.loss == Some(Loss::CrossEntropy) {
                    let detail = "`loss=cross_entropy` is for classes; leave it out, or give `task=classify`";
                    return Err(Error::invalid("invalid_option", detail));
                }
                let recipe = Recipe::for_numbers(&options.network)?;
                let parts = split(vec![rows], test_fraction, recipe.seed());
                let target = TargetEncoding::number(column, &parts.0, recipe.target_range())?;
                (recipe, target, parts)
            }
        };
        if held_out.is_empty() {
            let message = "no rows were held out, so the report scores the training rows and flatters both methods";
            warnings.push(Warning::new("nothing_held_out", message));
        }
        let features = learn_features(table, &column.name, options.features.as_deref(), &training, &mut warnings)?;
        let plan = Self { target_name: column.name.clone(), target, features, recipe, training, held_out, warnings };
        plan.check_size(limits).map(|()| plan)
    }

    fn inputs(&self) -> usize {
        self.features.iter().map(Feature::width).sum()
    }

    fn check_size(&self, limits: &Limits) -> Result<()> {
        let (lines, rows) = (self.inputs() + self.target.outputs(), self.training.len() + self.held_out.len());
        let most = limits.max_points.saturating_mul(INPUTS_PER_POINT);
        if lines * rows > most {
            let detail = format!(
                "{rows} rows of {lines} inputs and outputs (one for each category) pass the limit of {most} values; \
                 send fewer rows or choose fewer `features`"
            );
            return Err(Error::new(Kind::TooLarge, "table_too_large", detail));
        }
        self.recipe.check(self.inputs(), self.target.outputs(), limits)
    }

    /// What [`Self::fit`] takes.
    pub(crate) fn need(&self) -> Need {
        let (rows, lines) = (self.training.len() + self.held_out.len(), self.inputs() + self.target.outputs());
        let samples = rows as f64 * (4 * lines + 8 * self.features.len() + 32) as f64;
        self.recipe.need(self.training.len(), self.inputs(), self.target.outputs()).then(Need::new(0.0, samples))
    }

    /// `table` is the one that the plan was made for.
    pub(crate) fn fit(&self, table: &DataTable, progress: &Progress) -> Result<(TableModel, TableSummary)> {
        let task = progress.whole();
        let readings = FeatureValues::new(&self.features, table)?;
        let truth = self.target.read(table.find([self.target_name.as_str()], "the target")?[0])?;
        let (inputs, targets) = (readings.encode(&self.training), self.target.encode(&truth, &self.training));
        let samples = Samples::new(inputs.view(), targets.view());
        let TrainedEnsemble { ensemble, report, warnings } = self.recipe.fit(samples, None, task)?;

        let scored_truth: Vec<_> = self.scored().iter().map(|&row| truth[row]).collect();
        let outputs = self.outputs_on_scored(&readings, task, |inputs| ensemble.predict(inputs))?;
        let scores = TableScores::new(&self.target, outputs.view(), &scored_truth);
        let second_method = self.second_method(&readings, samples, (&truth, &scored_truth), task)?;
        let mut warnings = [self.warnings.clone(), warnings].concat();
        if second_method.is_none() {
            let message =
                format!("linear regression is run beside the network on up to {} inputs", linear::MOST_INPUTS);
            warnings.push(Warning::new("no_second_method", message));
        }
        let model = TableModel {
            target_name: self.target_name.clone(),
            target: self.target.clone(),
            features: self.features.clone(),
            ensemble,
        };
        let (training_rows, held_out_rows) = (self.training.len(), self.held_out.len());
        let summary =
            model.summary(report, TableReport { training_rows, held_out_rows, scores, second_method }, warnings);
        Ok((model, summary))
    }

    fn scored(&self) -> &[usize] {
        if self.held_out.is_empty() { &self.training } else { &self.held_out }
    }

    fn outputs_on_scored(
        &self,
        readings: &FeatureValues,
        task: Task,
        predict: impl Fn(ArrayView2<f32>) -> Array2<f32>,
    ) -> Result<Array2<f32>> {
        let mut outputs = Array2::zeros((self.target.outputs(), self.scored().len()));
        for (rows, mut outputs) in
            self.scored().chunks(ROWS_AT_ONCE).zip(outputs.axis_chunks_iter_mut(Axis(1), ROWS_AT_ONCE))
        {
            task.check()?;
            outputs.assign(&predict(readings.encode(rows).view()));
        }
        Ok(outputs)
    }

    fn second_method(
        &self,
        readings: &FeatureValues,
        samples: Samples,
        (truth, scored_truth): (&[f64], &[f64]),
        task: Task,
    ) -> Result<Option<SecondMethod>> {
        let (method, outputs, equations, evidence) = match self.target.class_names() {
            Some(names @ [_, _]) => {
                let (evidence, outputs) =
                    WeightsOfEvidence::fit(readings, names, truth, (&self.training, self.scored()), task)?;
                (SecondMethodName::WeightsOfEvidence, outputs, None, Some(evidence))
            }
            _ if self.inputs() > linear::MOST_INPUTS => return Ok(None),
            _ => {
                let linear = LinearFit::fit(samples, task)?;
                let outputs = self.outputs_on_scored(readings, task, |inputs| linear.predict(inputs))?;
                (
                    SecondMethodName::LinearRegression,
                    outputs,
                    Some(linear.equations(&self.features, &self.target)),
                    None,
                )
            }
        };
        Ok(Some(SecondMethod {
            method,
            scores: TableScores::new(&self.target, outputs.view(), scored_truth),
            equations,
            evidence,
        }))
    }
}

fn find_target<'a>(name: Option<&str>, table: &'a DataTable) -> Result<&'a TableColumn> {
    let found = match name {
        Some(name) => table.find([name], "the `target`"),
        None => Err(Error::invalid(
            "missing_option",
            format!("give `target`, the column to predict: one of {}", table.listing()),
        )),
    };
    found.map(|columns| columns[0]).map_err(|error| error.with_choice("target", table.names()))
}

fn learn_features(
    table: &DataTable,
    target: &str,
    named: Option<&[String]>,
    rows: &[usize],
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Feature>> {
    let columns = match named {
        Some(names) if names.iter().any(|name| name == target) => {
            return Err(Error::invalid(
                "conflicting_option",
                format!("`features` includes the target {}; take it out", brief(target)),
            ));
        }
        Some(names) => table.find(names.iter().map(String::as_str), "the feature")?,
        None => table.columns.iter().filter(|column| column.name != target).collect(),
    };
    let (mut features, mut left_out) = (Vec::new(), Vec::new());
    let mut seen = foldhash::HashSet::default();
    for column in columns.into_iter().filter(|column| seen.insert(&column.name)) {
        let is_row_number = named.is_none() && table.is_row_number(column);
        let learned =
            if is_row_number { Err("only numbers the rows") } else { Feature::learn(column, rows, named.is_some())? };
        match learned {
            Ok(feature) => features.push(feature),
            Err(reason) => left_out.push(format!("{} {reason}", brief(&column.name))),
        }
    }
    const SHOWN: usize = 20;
    let reasons = left_out[..left_out.len().min(SHOWN)].join("; ");
    if features.is_empty() {
        let reasons = if left_out.is_empty() { "there is none but the target" } else { &reasons };
        return Err(Error::invalid("no_features", format!("no column can be learned from: {reasons}")));
    }
    if !left_out.is_empty() {
        warnings.push(Warning::new(
            "columns_left_out",
            format!("columns not used as features ({}): {reasons}", left_out.len()),
        ));
    }
    Ok(features)
}

/// Shuffles the rows so that every stretch of them holds each group in proportion, and cuts off the last
/// `test_fraction`. A group's only row is always trained on.
fn split(groups: Vec<Vec<usize>>, test_fraction: f64, seed: u64) -> (Vec<usize>, Vec<usize>) {
    let mut rng = Rng::with_seed(seed);
    let mut placed = Vec::new();
    for mut group in groups {
        rng.shuffle(&mut group);
        placed.extend(group.iter().enumerate().map(|(rank, &row)| ((rank as f64 + 0.5) / group.len() as f64, row)));
    }
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut rows: Vec<_> = placed.iter().map(|&(_, row)| row).collect();
    let held_out = rows.split_off(placed.partition_point(|&(place, _)| place <= 1.0 - test_fraction));
    (rows, held_out)
}
