//! Reading a covariate's column, as numbers or as categories.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::numbers::{self, NumberContext, Numbers};
use crate::error::{Error, Result};
use crate::ingest::cells::{Class, composed, loosely, number};
use crate::ingest::messages::{listed, quoted};
use crate::ingest::options::Goal;
use crate::ingest::table::TextColumn;
use crate::series::{BlankMeaning, Covariate};

const MAX_CATEGORIES: usize = 1_000;

/// Room for each category in lower case, in capitals and with one.
const SPELLINGS: usize = 3;

/// Codes such as `0`, `a`, `b` are categories if there are no more than these.
const FEW_CODES: usize = 12;

/// Describes a new series' covariate, with its categories in sorted order, so that the order of rows does not matter.
pub(crate) fn describe(column: &TextColumn, rows: usize, known_ahead: bool, is_categorical: bool) -> Result<Covariate> {
    let is_amounts = !is_categorical && column.typed_values().is_some() && Class::of_column(column).0 == Class::Number;
    if is_amounts {
        return Ok(Covariate {
            name: column.name.clone(),
            known_ahead,
            categories: None,
            blank: BlankMeaning::Missing,
        });
    }
    let is_numeric = |cell: &str| {
        number::flag(cell).is_some() || matches!(Class::of(cell), Class::Number | Class::Missing | Class::Garbled)
    };
    let mut distinct: HashMap<&str, usize> = HashMap::default();
    let mut blanks = 0;
    for cell in (0..rows).map(|row| column.get(row)) {
        if number::is_blank(cell) {
            blanks += 1;
        } else if distinct.len() > SPELLINGS * MAX_CATEGORIES {
            break;
        } else {
            *distinct.entry(cell).or_default() += 1;
        }
    }
    // Of the spellings of one category, the commonest names it.
    let mut distinct: Vec<_> =
        distinct.into_iter().map(|(cell, count)| (loosely(cell), Reverse(count), cell)).collect();
    distinct.sort_unstable();
    distinct.dedup_by(|later, first| later.0 == first.0);
    let words = distinct.iter().filter(|(.., cell)| !is_numeric(cell)).count();
    let blank = BlankMeaning::of_marks(blanks, rows);
    let blank_means_none = blank == BlankMeaning::Off;
    let is_marker = blank_means_none && distinct.len() == 1 && words == 1;
    let is_categorical = is_categorical
        || is_marker
        || words > 0 && (2 * words >= distinct.len() || words > 1 && distinct.len() <= FEW_CODES);
    let names = distinct.iter().map(|(.., cell)| composed(cell).into_owned());
    let categories: Vec<String> = blank_means_none.then(String::new).into_iter().chain(names).collect();
    if is_categorical && categories.len() > MAX_CATEGORIES {
        return Err(too_many(column));
    }
    Ok(Covariate { name: column.name.clone(), known_ahead, categories: is_categorical.then_some(categories), blank })
}

fn too_many(column: &TextColumn) -> Error {
    let detail = format!(
        "covariate {} has more than {MAX_CATEGORIES} categories; group them, or leave it out",
        quoted(&column.name)
    );
    Error::invalid("too_many_categories", detail)
}

/// An upload's numbers show what a blank means. Any new categories are added to `covariate`, but for a scenario's.
pub(crate) fn read(
    column: &TextColumn,
    rows: usize,
    covariate: &mut Covariate,
    goal: Goal,
    keys: &[u32],
    context: &NumberContext,
) -> Result<Numbers> {
    let off = covariate.off();
    let Some(categories) = &mut covariate.categories else {
        let mut numbers = numbers::read(column, rows, keys, context)?;
        if let Goal::New = goal {
            let key = |row: usize| keys.get(row).map_or(0, |&key| key as usize);
            covariate.blank = BlankMeaning::of_numbers((0..).map(key).zip(numbers.values.iter().copied()));
        }
        if let Some(off) = covariate.off() {
            numbers.values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = off);
        }
        return Ok(numbers);
    };
    let may_grow = !matches!(goal, Goal::Future(_));
    let mut codes: HashMap<String, usize> = categories.iter().cloned().zip(0..).collect();
    let mut loose: HashMap<String, usize> = categories.iter().map(|name| loosely(name)).zip(0..).collect();
    let mut values = Vec::with_capacity(rows);
    for cell in (0..rows).map(|row| column.get(row)) {
        let name = composed(if number::is_blank(cell) { "" } else { cell });
        values.push(match codes.get(&*name) {
            Some(&code) => code as f64,
            None if name.is_empty() && (off.is_none() || !may_grow) => off.unwrap_or(f64::NAN),
            None if let Some(&code) = loose.get(&loosely(&name)).filter(|_| !name.is_empty()) => {
                *codes.entry(name.into_owned()).or_insert(code) as f64
            }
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
                loose.insert(loosely(&name), categories.len());
                categories.push(name.to_string());
                *codes.entry(name.into_owned()).or_insert(categories.len() - 1) as f64
            }
        });
    }
    Ok(Numbers { values, ..Numbers::default() })
}
