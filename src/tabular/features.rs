//! How columns become a network's inputs.

use ndarray::{Array2, ArrayViewMut2, Axis};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::table::brief;
use super::{Column, Table};
use crate::error::{Result, Warning};

/// A rarer category gets no input of its own.
const MOST_CATEGORIES: usize = 100;
/// Rows predicted at a time, which bounds the memory that a wide table's inputs take.
pub(super) const ROWS_AT_ONCE: usize = 256;
/// Keeps a wild value at prediction from overflowing.
const LARGEST_INPUT: f64 = 1e12;

/// The network sees `(value - center) / scale`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ColumnScaling)]
pub struct Scaling {
    pub center: f64,
    pub scale: f64,
}

pub(super) fn extent(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
}

impl Scaling {
    /// To a mean of 0 and a deviation of 1. None unless there are two different values.
    pub(super) fn standard(values: &[f64]) -> Option<Self> {
        let (low, high) = extent(values);
        // Sums are taken in units of the range, so that neither 1e300 nor 1e-300 is lost when squared.
        let unit = Self::onto((low, high), (-1.0, 1.0))?;
        let count = values.len() as f64;
        let mean = values.iter().map(|&value| unit.apply(value)).sum::<f64>() / count;
        let variance = values.iter().map(|&value| (unit.apply(value) - mean).powi(2)).sum::<f64>() / count;
        Some(Self { center: unit.undo(mean), scale: unit.scale * variance.sqrt() })
            .filter(|scaling| scaling.scale > 0.0)
    }

    /// Takes the first range onto the second. None if the first is empty.
    pub(super) fn onto((low, high): (f64, f64), (bottom, top): (f64, f64)) -> Option<Self> {
        let scale = (high / (top - bottom) - low / (top - bottom)).min(f64::MAX);
        (low < high && scale > 0.0).then_some(Self { center: low - bottom * scale, scale })
    }

    pub(super) fn apply(self, value: f64) -> f64 {
        ((value - self.center) / self.scale).clamp(-LARGEST_INPUT, LARGEST_INPUT)
    }

    pub(super) fn undo(self, scaled: f64) -> f64 {
        (self.center + self.scale * scaled).clamp(f64::MIN, f64::MAX)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Feature {
    pub name: String,
    pub encoding: Encoding,
    /// Whether training saw it missing, in which case a last input is 1 in such rows.
    pub has_gaps: bool,
}

/// A missing cell, or a category that is not listed, leaves these inputs at 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Encoding {
    Number(Scaling),
    /// Sorted. Each has an input, which is 1 in its rows.
    Categories(Vec<String>),
}

/// One of a network's inputs. It is 0 for a missing cell unless it is the one that marks those.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = TableInput)]
pub struct Input {
    pub column: String,
    /// For a number.
    pub scaling: Option<Scaling>,
    /// For an input that is 1 where the cell is this text. The empty text marks missing cells.
    pub equals: Option<String>,
}

impl Feature {
    /// From the training rows. A column that can teach nothing gives the reason instead.
    pub fn learn(column: &Column, rows: &[usize], was_named: bool) -> Result<Result<Self, &'static str>> {
        let has_gaps = rows.iter().any(|&row| column.is_missing(row));
        let encoding = if column.is_numeric() {
            let numbers = column.numbers()?;
            let known: Vec<f64> = rows.iter().map(|&row| numbers[row]).filter(|number| number.is_finite()).collect();
            match (Scaling::standard(&known), known.first()) {
                (Some(scaling), _) => Encoding::Number(scaling),
                // A tick or nothing.
                (None, Some(&center)) if has_gaps => Encoding::Number(Scaling { center, scale: 1.0 }),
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
            Encoding::Categories(categories)
        };
        Ok(Ok(Self { name: column.name.clone(), encoding, has_gaps }))
    }

    pub fn width(&self) -> usize {
        usize::from(self.has_gaps)
            + if let Encoding::Categories(categories) = &self.encoding { categories.len() } else { 1 }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        let (scaling, categories) = match &self.encoding {
            Encoding::Number(scaling) => (Some(*scaling), &[][..]),
            Encoding::Categories(categories) => (None, &categories[..]),
        };
        let texts = categories.iter().cloned().chain(self.has_gaps.then(String::new));
        let kinds =
            scaling.map(|scaling| (Some(scaling), None)).into_iter().chain(texts.map(|text| (None, Some(text))));
        kinds.map(|(scaling, equals)| Input { column: self.name.clone(), scaling, equals })
    }

    /// Each row's number, or its category's index; not finite if it has neither.
    pub fn read(&self, column: &Column) -> Result<Vec<f64>> {
        match &self.encoding {
            Encoding::Number(_) => Ok(column.numbers()?.into_owned()),
            Encoding::Categories(categories) => Ok(column.indexes(categories)),
        }
    }
}

/// A table's cells, read as some features.
pub(super) struct Readings<'a> {
    pub features: &'a [Feature],
    columns: Vec<&'a Column>,
    /// As [`Feature::read`] gives them.
    pub values: Vec<Vec<f64>>,
}

impl<'a> Readings<'a> {
    pub fn new(features: &'a [Feature], table: &'a Table) -> Result<Self> {
        let columns = table.find(features.iter().map(|feature| feature.name.as_str()), "the feature")?;
        let values =
            features.iter().zip(&columns).map(|(feature, column)| feature.read(column)).collect::<Result<_>>()?;
        Ok(Self { features, columns, values })
    }

    /// `[input, row]`
    pub fn encode(&self, rows: &[usize]) -> Array2<f32> {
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
                Encoding::Number(scaling) if value.is_finite() => inputs[[0, at]] = scaling.apply(value) as f32,
                Encoding::Categories(_) if value.is_finite() => inputs[[value as usize, at]] = 1.0,
                _ if feature.has_gaps && self.columns[index].is_missing(row) => inputs[[feature.width() - 1, at]] = 1.0,
                _ => {}
            }
        }
    }

    /// What this row holds that training never saw.
    pub fn surprises(&self, row: usize) -> Vec<Warning> {
        let cells = self.features.iter().zip(&self.columns).zip(&self.values);
        let unread = cells.filter(|(_, values)| !values[row].is_finite()).map(|(pair, _)| pair);
        let describe = |(feature, column): (&Feature, &&Column)| {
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
