//! How columns become a network's inputs.

use ndarray::{Array2, ArrayViewMut2, Axis};
use serde::Serialize;

use super::table::{DataTable, TableColumn, brief};
use crate::error::{Result, Warning};
use crate::network::ColumnScaling;

/// A rarer category gets no input of its own.
const MOST_CATEGORIES: usize = 100;
/// Rows predicted at a time, which bounds the memory that a wide table's inputs take.
pub(crate) const ROWS_AT_ONCE: usize = 256;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Feature {
    pub name: String,
    pub encoding: FeatureEncoding,
    /// Whether training saw it missing, in which case a last input is 1 in such rows.
    pub has_gaps: bool,
}

/// A missing cell, or a category that is not listed, leaves these inputs at 0.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum FeatureEncoding {
    Number(ColumnScaling),
    /// Sorted. Each has an input, which is 1 in its rows.
    Categories(Vec<String>),
}

/// One of a network's inputs. It is 0 for a missing cell unless it is the one that marks those.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct TableInput {
    pub column: String,
    /// For a number.
    pub scaling: Option<ColumnScaling>,
    /// For an input that is 1 where the cell is this text. The empty text marks missing cells.
    pub equals: Option<String>,
}

impl Feature {
    /// From the training rows. A column that can teach nothing gives the reason instead.
    pub(crate) fn learn(column: &TableColumn, rows: &[usize], was_named: bool) -> Result<Result<Self, &'static str>> {
        let has_gaps = rows.iter().any(|&row| column.is_missing(row));
        let encoding = if column.is_numeric() {
            let numbers = column.numbers()?;
            let known: Vec<f64> = rows.iter().map(|&row| numbers[row]).filter(|number| number.is_finite()).collect();
            match (ColumnScaling::standard(&known), known.first()) {
                (Some(scaling), _) => FeatureEncoding::Number(scaling),
                // A tick or nothing.
                (None, Some(&center)) if has_gaps => FeatureEncoding::Number(ColumnScaling { center, scale: 1.0 }),
                (None, _) => return Ok(Err("never varies")),
            }
        } else {
            let tally = column.tally(rows);
            if tally.len() + usize::from(has_gaps) < 2 {
                return Ok(Err("never varies"));
            }
            if !was_named && tally.len() > 5 && tally.len() * 10 > rows.len() * 9 {
                return Ok(Err("has a different text in nearly every row"));
            }
            let mut categories: Vec<_> = tally.into_iter().take(MOST_CATEGORIES).collect();
            categories.sort_unstable();
            FeatureEncoding::Categories(categories)
        };
        Ok(Ok(Self { name: column.name.clone(), encoding, has_gaps }))
    }

    pub(crate) fn width(&self) -> usize {
        usize::from(self.has_gaps)
            + if let FeatureEncoding::Categories(categories) = &self.encoding { categories.len() } else { 1 }
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = TableInput> {
        let (scaling, categories) = match &self.encoding {
            FeatureEncoding::Number(scaling) => (Some(*scaling), &[][..]),
            FeatureEncoding::Categories(categories) => (None, &categories[..]),
        };
        let texts = categories.iter().cloned().chain(self.has_gaps.then(String::new));
        let kinds =
            scaling.map(|scaling| (Some(scaling), None)).into_iter().chain(texts.map(|text| (None, Some(text))));
        kinds.map(|(scaling, equals)| TableInput { column: self.name.clone(), scaling, equals })
    }

    /// Each row's number, or its category's index; not finite if it has neither.
    pub(crate) fn read(&self, column: &TableColumn) -> Result<Vec<f64>> {
        match &self.encoding {
            FeatureEncoding::Number(_) => Ok(column.numbers()?.into_owned()),
            FeatureEncoding::Categories(categories) => Ok(column.indexes(categories)),
        }
    }
}

/// A table's cells, read as some features.
pub(crate) struct FeatureValues<'a> {
    pub features: &'a [Feature],
    columns: Vec<&'a TableColumn>,
    /// As [`Feature::read`] gives them.
    pub values: Vec<Vec<f64>>,
}

impl<'a> FeatureValues<'a> {
    pub(crate) fn new(features: &'a [Feature], table: &'a DataTable) -> Result<Self> {
        let columns = table.find(features.iter().map(|feature| feature.name.as_str()), "the feature")?;
        let values =
            features.iter().zip(&columns).map(|(feature, column)| feature.read(column)).collect::<Result<_>>()?;
        Ok(Self { features, columns, values })
    }

    /// `[input, row]`
    pub(crate) fn encode(&self, rows: &[usize]) -> Array2<f32> {
        let mut inputs = Array2::zeros((self.features.iter().map(Feature::width).sum(), rows.len()));
        let mut rest = inputs.view_mut();
        for (index, feature) in self.features.iter().enumerate() {
            let own;
            (own, rest) = rest.split_at(Axis(0), feature.width());
            self.encode_feature(index, rows, own);
        }
        inputs
    }

    fn encode_feature(&self, index: usize, rows: &[usize], mut inputs: ArrayViewMut2<f32>) {
        let feature = &self.features[index];
        for (at, &row) in rows.iter().enumerate() {
            let value = self.values[index][row];
            match feature.encoding {
                FeatureEncoding::Number(scaling) if value.is_finite() => inputs[[0, at]] = scaling.apply(value) as f32,
                FeatureEncoding::Categories(_) if value.is_finite() => inputs[[value as usize, at]] = 1.0,
                _ if feature.has_gaps && self.columns[index].is_missing(row) => inputs[[feature.width() - 1, at]] = 1.0,
                _ => {}
            }
        }
    }

    /// What this row holds that training never saw.
    pub(crate) fn surprises(&self, row: usize) -> Vec<Warning> {
        let cells = self.features.iter().zip(&self.columns).zip(&self.values);
        let unread = cells.filter(|(_, values)| !values[row].is_finite()).map(|(pair, _)| pair);
        let describe = |(feature, column): (&Feature, &&TableColumn)| {
            let (code, what) = match column.is_missing(row) {
                true if feature.has_gaps => return None,
                true => ("missing_value", "is missing, which it never was in training".to_owned()),
                false => {
                    ("unknown_category", format!("is {}, which the network has not learned", brief(&column.text(row))))
                }
            };
            Some(Warning::new(code, format!("{} {what}; the prediction goes without it", brief(&feature.name))))
        };
        unread.filter_map(describe).collect()
    }
}
