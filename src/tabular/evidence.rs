//! Weights of evidence: the second method for a yes-or-no target.
//!
//! Each feature is cut into patterns. A row's log-odds are the prior's plus the weight of each pattern that it shows.

use ndarray::Array2;
use serde::Serialize;

use super::features::{FeatureEncoding, FeatureValues};
use crate::error::Result;
use crate::progress::Task;

/// Added to each count, so that a pattern never seen with one class has a finite weight.
const SMOOTHING: f64 = 0.5;
/// A number is cut at one of this many quantiles.
const CUTS: usize = 20;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct WeightsOfEvidence {
    /// The class that the weights speak for.
    pub class: String,
    pub prior_log_odds: f64,
    pub patterns: Vec<EvidencePattern>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct EvidencePattern {
    pub column: String,
    /// A number shows the pattern when it is above this. The cut is the one of the largest studentised contrast.
    pub above: Option<f64>,
    /// A text shows it when it is this.
    pub equals: Option<String>,
    /// Added to the log-odds where the pattern shows.
    pub w_plus: f64,
    /// Added where a number does not show it. A text adds only its own category's `w_plus`, and a missing cell nothing.
    pub w_minus: f64,
    pub contrast: f64,
    /// The contrast over its standard error. Under about 2 in size, it may be chance.
    pub studentized_contrast: f64,
}

/// Rows of each kind, `[no, yes]`.
type ClassCounts = [f64; 2];

fn weigh(present: ClassCounts, known: ClassCounts) -> EvidencePattern {
    let cells = [present[0], present[1], known[0] - present[0], known[1] - present[1]].map(|count| count + SMOOTHING);
    let odds = (known[1] + 2.0 * SMOOTHING) / (known[0] + 2.0 * SMOOTHING);
    let (w_plus, w_minus) = ((cells[1] / cells[0] / odds).ln(), (cells[3] / cells[2] / odds).ln());
    let contrast = w_plus - w_minus;
    let studentized_contrast = contrast / cells.iter().map(|count| count.recip()).sum::<f64>().sqrt();
    EvidencePattern {
        column: String::new(),
        above: None,
        equals: None,
        w_plus,
        w_minus,
        contrast,
        studentized_contrast,
    }
}

fn count(cells: &[(f64, bool)]) -> ClassCounts {
    let yes = cells.iter().filter(|(_, is_yes)| *is_yes).count();
    [(cells.len() - yes) as f64, yes as f64]
}

/// The cells are sorted, and there is at least one.
fn best_cut(cells: &[(f64, bool)]) -> EvidencePattern {
    let known = count(cells);
    let cut_at = |above: f64| {
        let present = count(&cells[cells.partition_point(|cell| cell.0 <= above)..]);
        EvidencePattern { above: Some(above), ..weigh(present, known) }
    };
    // The last value below the largest is tried too, or a pattern rarer than one quantile could not be found.
    let below_largest = cells.partition_point(|cell| cell.0 < cells[cells.len() - 1].0);
    let Some(last) = below_largest.checked_sub(1) else {
        return EvidencePattern { above: Some(cells[0].0), ..weigh([0.0; 2], [0.0; 2]) };
    };
    let others = (0..CUTS).map(|nth| cut_at(cells[(nth * cells.len() / CUTS).min(last)].0));
    let strength = |pattern: &EvidencePattern| pattern.studentized_contrast.abs();
    others.fold(cut_at(cells[last].0), |best, other| if strength(&other) > strength(&best) { other } else { best })
}

/// The index of the class that is sought: the one that says yes, or else the rarer.
fn sought(names: &[String], truth: &[f64], rows: &[usize]) -> usize {
    let says_yes = |name: &String| ["1", "true", "yes", "y"].iter().any(|yes| name.eq_ignore_ascii_case(yes));
    let second_is_rarer = || rows.iter().filter(|&&row| truth[row] == 1.0).count() * 2 <= rows.len();
    names.iter().position(says_yes).unwrap_or_else(|| usize::from(second_is_rarer()))
}

impl WeightsOfEvidence {
    /// Learns from `training`, and gives the scores of `scored` as `[class, row]`. `truth` has each row's class.
    pub(crate) fn fit(
        readings: &FeatureValues,
        names: &[String],
        truth: &[f64],
        (training, scored): (&[usize], &[usize]),
        task: Task,
    ) -> Result<(Self, Array2<f32>)> {
        let yes = sought(names, truth, training);
        let is_yes = |row: usize| truth[row] as usize == yes;
        let found = training.iter().filter(|&&row| is_yes(row)).count() as f64;
        let prior_log_odds = (found / (training.len() as f64 - found)).ln();
        let mut log_odds = vec![prior_log_odds; scored.len()];
        let mut patterns = Vec::new();
        for (feature, values) in readings.features.iter().zip(&readings.values) {
            task.check()?;
            let mut cells: Vec<_> = training.iter().map(|&row| (values[row], is_yes(row))).collect();
            cells.retain(|cell| cell.0.is_finite());
            cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let own: Vec<EvidencePattern> = match &feature.encoding {
                FeatureEncoding::Number(_) => vec![best_cut(&cells)],
                FeatureEncoding::Categories(categories) => {
                    // Every category comes from the training rows, so each has a run of cells.
                    let (known, runs) = (count(&cells), cells.chunk_by(|a, b| a.0 == b.0));
                    runs.zip(categories)
                        .map(|(run, name)| EvidencePattern { equals: Some(name.clone()), ..weigh(count(run), known) })
                        .collect()
                }
            };
            for (sum, value) in log_odds.iter_mut().zip(scored.iter().map(|&row| values[row])) {
                *sum += match own[0].above {
                    _ if !value.is_finite() => 0.0,
                    Some(cut) if value > cut => own[0].w_plus,
                    Some(_) => own[0].w_minus,
                    None => own[value as usize].w_plus,
                };
            }
            patterns.extend(own.into_iter().map(|pattern| EvidencePattern { column: feature.name.clone(), ..pattern }));
        }
        let score = |(class, at): (usize, usize)| {
            let against: f64 = if class == yes { -log_odds[at] } else { log_odds[at] };
            (1.0 + against.exp()).recip() as f32
        };
        Ok((
            Self { class: names[yes].clone(), prior_log_odds, patterns },
            Array2::from_shape_fn((2, scored.len()), score),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_match_those_worked_by_hand() {
        // The pattern shows at 9 of 10 deposits, and at 20 of 90 barren sites.
        let pattern = weigh([20.0, 9.0], [90.0, 10.0]);
        assert!((pattern.w_plus - ((9.5 / 11.0f64) / (20.5 / 91.0)).ln()).abs() < 1e-12);
        assert!((pattern.w_minus - ((1.5 / 11.0f64) / (70.5 / 91.0)).ln()).abs() < 1e-12);
        assert!((pattern.studentized_contrast - 3.372).abs() < 1e-3, "{pattern:?}");
    }

    #[test]
    fn a_number_is_cut_where_the_classes_part() {
        let cells: Vec<_> = (0..100).map(|at| (f64::from(at), (at > 70) != (at % 10 == 3))).collect();
        assert_eq!(best_cut(&cells).above, Some(70.0));
    }
}
