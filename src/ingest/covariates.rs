//! Reading a covariate's column, as numbers or as categories.

use foldhash::{HashMap, HashSet};

use super::cells::{Class, composed, number};
use super::numbers::{self, Context, Numbers};
use super::table::Column;
use super::{listed, quoted};
use crate::error::{Error, Result};
use crate::series::Covariate;

const MAX_CATEGORIES: usize = 1_000;

/// Codes such as `0`, `a`, `b` are categories if there are no more than these.
const FEW_CODES: usize = 12;

/// Describes a new series' covariate, with its categories in sorted order, so that the order of rows does not matter.
pub fn describe(column: &Column, rows: usize, known_ahead: bool, is_categorical: bool) -> Result<Covariate> {
    let is_numeric = |cell: &str| {
        number::flag(cell).is_some() || matches!(Class::of(cell), Class::Number | Class::Missing | Class::Garbled)
    };
    let mut distinct = HashSet::default();
    let mut blanks = 0;
    for cell in (0..rows).map(|row| column.get(row)) {
        if number::is_blank(cell) {
            blanks += 1;
        } else if distinct.insert(cell) && distinct.len() > MAX_CATEGORIES {
            break;
        }
    }
    let words = distinct.iter().filter(|cell| !is_numeric(cell)).count();
    // A holiday or a promotion is often written only where there is one.
    let blank_means_none = 10 * blanks >= 3 * rows && !distinct.is_empty();
    let is_marker = blank_means_none && distinct.len() == 1 && words == 1;
    let is_categorical = is_categorical
        || is_marker
        || words > 0 && (2 * words >= distinct.len() || words > 1 && distinct.len() <= FEW_CODES);
    let mut categories: Vec<String> =
        distinct.iter().map(|cell| composed(cell).into_owned()).chain(blank_means_none.then(String::new)).collect();
    categories.sort_unstable();
    categories.dedup();
    if is_categorical && categories.len() > MAX_CATEGORIES {
        return Err(too_many(column));
    }
    Ok(Covariate { name: column.name.clone(), known_ahead, categories: is_categorical.then_some(categories) })
}

fn too_many(column: &Column) -> Error {
    let detail = format!(
        "covariate {} has more than {MAX_CATEGORIES} categories; group them, or leave it out",
        quoted(&column.name)
    );
    Error::invalid("too_many_categories", detail)
}

/// Adds any new categories to `covariate`, if it `may_grow`.
pub fn read(
    column: &Column,
    rows: usize,
    covariate: &mut Covariate,
    may_grow: bool,
    keys: &[u32],
    context: &Context,
) -> Result<Numbers> {
    let Some(categories) = &mut covariate.categories else {
        let mut numbers = numbers::read(column, rows, keys, context)?;
        // A column of ones and blanks is a switch.
        let ones = numbers.values.iter().filter(|&&value| value == 1.0).count();
        if ones > 0
            && 10 * ones <= 7 * rows
            && (0..rows).all(|row| numbers.values[row] == 1.0 || column.get(row).is_empty())
        {
            numbers.values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        }
        return Ok(numbers);
    };
    let mut codes: HashMap<String, usize> = categories.iter().cloned().zip(0..).collect();
    let mut values = Vec::with_capacity(rows);
    for cell in (0..rows).map(|row| column.get(row)) {
        let name = composed(if number::is_blank(cell) { "" } else { cell });
        values.push(match codes.get(&*name) {
            Some(&code) => code as f64,
            None if name.is_empty() => f64::NAN,
            None if !may_grow => {
                let detail = format!(
                    "covariate {} has never been {}; it has been {}",
                    quoted(&column.name),
                    quoted(cell),
                    listed(categories)
                );
                return Err(Error::invalid("unknown_category", detail));
            }
            None if categories.len() >= MAX_CATEGORIES => return Err(too_many(column)),
            None => {
                categories.push(name.to_string());
                *codes.entry(name.into_owned()).or_insert(categories.len() - 1) as f64
            }
        });
    }
    Ok(Numbers { values, ..Numbers::default() })
}
