//! How well a method did on some rows.

use ndarray::ArrayView2;
use serde::Serialize;

use super::target::{TargetEncoding, decide};
use crate::network::ColumnScaling;

/// The first three are for classes and the rest for a number; the others are null.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct TableScores {
    pub accuracy: Option<f64>,
    /// Counts, with a row for each true class and a column for each predicted one, in the order of `classes`.
    pub confusion: Option<Vec<Vec<usize>>>,
    /// For two classes: the chance that a row of the second outscores a row of the first.
    pub auc: Option<f64>,
    pub mae: Option<f64>,
    pub rmse: Option<f64>,
    pub r_squared: Option<f64>,
}

impl TableScores {
    /// `outputs` is `[output, row]`, and `truth` has each row's number or class index.
    pub(crate) fn new(target: &TargetEncoding, outputs: ArrayView2<f32>, truth: &[f64]) -> Self {
        match target {
            TargetEncoding::Number(scaling) => Self::of_numbers(*scaling, outputs, truth),
            TargetEncoding::Classes { .. } => Self::of_classes(outputs, truth),
        }
    }

    fn of_numbers(scaling: ColumnScaling, outputs: ArrayView2<f32>, truth: &[f64]) -> Self {
        let count = truth.len() as f64;
        let scaled = || truth.iter().map(|&value| scaling.apply(value));
        let errors = || outputs.iter().zip(scaled()).map(|(&output, value)| f64::from(output) - value);
        let mean = scaled().sum::<f64>() / count;
        let spread: f64 = scaled().map(|value| (value - mean).powi(2)).sum();
        let squares: f64 = errors().map(|error| error * error).sum();
        Self {
            mae: Some(errors().map(f64::abs).sum::<f64>() / count * scaling.scale),
            rmse: Some((squares / count).sqrt() * scaling.scale),
            r_squared: truth.iter().any(|value| *value != truth[0]).then(|| 1.0 - squares / spread),
            ..Self::default()
        }
    }

    fn of_classes(outputs: ArrayView2<f32>, truth: &[f64]) -> Self {
        let classes = outputs.nrows();
        let mut confusion = vec![vec![0; classes]; classes];
        let mut ranked = Vec::new();
        for (outputs, &class) in outputs.columns().into_iter().zip(truth) {
            confusion[class as usize][decide(outputs.iter().copied()).0] += 1;
            if classes == 2 {
                ranked.push((f64::from(outputs[1]) - f64::from(outputs[0]), class == 1.0));
            }
        }
        let right: usize = (0..classes).map(|class| confusion[class][class]).sum();
        let accuracy = Some(right as f64 / truth.len() as f64);
        Self { accuracy, confusion: Some(confusion), auc: area_under_curve(ranked), ..Self::default() }
    }
}

/// A tie counts as half.
fn area_under_curve(mut ranked: Vec<(f64, bool)>) -> Option<f64> {
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut noes, mut yeses) = (0.0, 0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let yes = tied.iter().filter(|(_, is_yes)| *is_yes).count() as f64;
        let no = tied.len() as f64 - yes;
        wins += yes * (noes + no / 2.0);
        (noes, yeses) = (noes + no, yeses + yes);
    }
    (noes * yeses > 0.0).then(|| wins / (noes * yeses))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn scores_match_those_worked_by_hand() {
        let classes =
            TableScores::of_classes(array![[0.9, 0.4, 0.4, 0.2], [0.1, 0.6, 0.6, 0.8]].view(), &[0.0, 0.0, 1.0, 1.0]);
        assert_eq!((classes.accuracy, classes.auc), (Some(0.75), Some(0.875)));
        assert_eq!(classes.confusion, Some(vec![vec![1, 1], vec![0, 2]]));
        let numbers = TableScores::of_numbers(
            ColumnScaling { center: 10.0, scale: 2.0 },
            array![[0.0, 1.0]].view(),
            &[10.0, 16.0],
        );
        assert_eq!((numbers.mae, numbers.r_squared), (Some(2.0), Some(1.0 - 4.0 / 4.5)));
        assert!((numbers.rmse.unwrap() - 8f64.sqrt()).abs() < 1e-12);
    }
}
