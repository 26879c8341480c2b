//! The column to predict, and how it becomes a network's outputs.

use ndarray::Array2;
use serde::Serialize;

use super::table::{ColumnCells, TableColumn, brief};
use crate::error::{Error, Result};
use crate::network::{ColumnScaling, extent};

const MOST_CLASSES: usize = 256;
const MOST_PATTERNS: usize = 40;

/// What a network on a table gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "server", schema(as = Task))]
pub(crate) enum TableTask {
    /// One of the target's values.
    Classify,
    /// A number.
    Regress,
}

impl TableTask {
    /// Text, and numbers that are all 0 or 1, are classified.
    pub(crate) fn suited_to(column: &TableColumn) -> Self {
        let is_flag = |number: &f64| !number.is_finite() || *number == 0.0 || *number == 1.0;
        match &column.cells {
            ColumnCells::Numbers(numbers) if numbers.iter().all(is_flag) => Self::Classify,
            _ if column.is_numeric() => Self::Regress,
            _ => Self::Classify,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum TargetEncoding {
    Number(ColumnScaling),
    /// An output for each name. `numeric` says that they were given as numbers, and are given back as such.
    Classes {
        names: Vec<String>,
        numeric: bool,
    },
}

fn never_varies(column: &TableColumn) -> Error {
    let detail = format!("the target {} needs two different values in the rows to train on", brief(&column.name));
    Error::invalid("constant_target", detail)
}

impl TargetEncoding {
    /// `reach` is where the network's output can reach, if not everywhere.
    pub(crate) fn number(column: &TableColumn, rows: &[usize], reach: Option<(f32, f32)>) -> Result<Self> {
        let numbers = column.numbers()?;
        let values: Vec<f64> = rows.iter().map(|&row| numbers[row]).collect();
        let scaling = match reach {
            Some((bottom, top)) => ColumnScaling::onto(extent(&values), (bottom.into(), top.into())),
            None => ColumnScaling::standard(&values),
        };
        scaling.map(Self::Number).ok_or_else(|| never_varies(column))
    }

    pub(crate) fn classes(column: &TableColumn, rows: &[usize]) -> Result<Self> {
        let mut names = column.tally(rows);
        if names.len() < 2 {
            return Err(never_varies(column));
        }
        // Classes of one row each can be memorised and not learned, though a small set of patterns may be just that.
        let most = (rows.len() / 2).clamp(MOST_PATTERNS, MOST_CLASSES);
        if names.len() > most {
            let (name, count, rows) = (brief(&column.name), names.len(), rows.len());
            let detail = format!(
                "the target {name} has {count} classes in {rows} rows, and may have {most}; merge some, or choose another `target`"
            );
            return Err(Error::invalid("too_many_classes", detail));
        }
        let number = |name: &str| name.parse().unwrap_or(f64::INFINITY);
        names.sort_by(|a, b| number(a).total_cmp(&number(b)).then_with(|| a.cmp(b)));
        Ok(Self::Classes { names, numeric: matches!(column.cells, ColumnCells::Numbers(_)) })
    }

    pub(crate) fn class_names(&self) -> Option<&[String]> {
        match self {
            Self::Classes { names, .. } => Some(names),
            Self::Number(_) => None,
        }
    }

    pub(crate) fn outputs(&self) -> usize {
        self.class_names().map_or(1, <[String]>::len)
    }

    /// Each row's number, or its class's index.
    pub(crate) fn read(&self, column: &TableColumn) -> Result<Vec<f64>> {
        match self {
            Self::Number(_) => Ok(column.numbers()?.into_owned()),
            Self::Classes { names, .. } => Ok(column.indexes(names)),
        }
    }

    /// `[output, row]`, from what [`Self::read`] gives.
    pub(crate) fn encode(&self, values: &[f64], rows: &[usize]) -> Array2<f32> {
        Array2::from_shape_fn((self.outputs(), rows.len()), |(output, at)| match self {
            Self::Number(scaling) => scaling.apply(values[rows[at]]) as f32,
            Self::Classes { .. } => f32::from(values[rows[at]] as usize == output),
        })
    }
}

/// The class with the highest output, and scores that sum to 1. Outputs trained on squared error only roughly do.
pub(crate) fn decide(outputs: impl Iterator<Item = f32> + Clone) -> (usize, Vec<f64>) {
    let class = outputs.clone().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(class, _)| class);
    let mut scores: Vec<_> = outputs.map(|output| f64::from(output.max(0.0))).collect();
    scores[class] = scores[class].max(f64::MIN_POSITIVE);
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    (class, scores)
}
