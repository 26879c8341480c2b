//! Which series each row belongs to.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::error::{Error, Result, Warning};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::{composed, loosely};
use crate::ingest::messages::{quoted, too_large};
use crate::ingest::table::TextColumn;

pub(crate) const BLANK: &str = "(blank)";
const LONGEST_LABEL: usize = 1_000;

/// A label as a series keeps it, whether it came in a cell or in an option.
pub(crate) fn label(text: &str) -> Result<String> {
    if text.len() > LONGEST_LABEL {
        let detail = format!("the key {} is longer than {LONGEST_LABEL} bytes", quoted(text));
        return Err(Error::invalid("invalid_key", detail));
    }
    Ok(composed(text).into_owned())
}

#[derive(Debug)]
pub(crate) struct Keys {
    /// For each key, its cell in each key column.
    pub labels: Vec<Vec<String>>,
    /// Empty if there is only the one key with no labels.
    pub of_row: Vec<u32>,
}

impl Keys {
    /// The one key of rows that have no labels.
    pub(crate) fn single() -> Self {
        Self { labels: vec![Vec::new()], of_row: Vec::new() }
    }

    /// In the order of their first rows. In a sheet that `may_have_merged_cells`, a label written once covers the
    /// empty cells below it.
    pub(crate) fn read(
        columns: &[TextColumn],
        rows: usize,
        may_have_merged_cells: bool,
        limits: Allowance,
    ) -> Result<Self> {
        if columns.is_empty() {
            return Ok(Self::single());
        }
        let fills_down: Vec<bool> = columns
            .iter()
            .enumerate()
            .map(|(at, column)| may_have_merged_cells && is_merged(column, rows, at == 0))
            .collect();
        let mut keys = Self { labels: Vec::new(), of_row: Vec::with_capacity(rows) };
        let mut ids: HashMap<String, u32> = HashMap::default();
        let (mut cells, mut joined, mut id) = (vec![""; columns.len()], String::new(), 0);
        for row in 0..rows {
            limits.check_wanted_at(row)?;
            let mut has_changed = false;
            for ((cell, column), &fills_down) in cells.iter_mut().zip(columns).zip(&fills_down) {
                if column.repeats_at(row) {
                    continue;
                }
                let new = match column.get(row) {
                    "" if fills_down => continue,
                    "" => BLANK,
                    new => new,
                };
                has_changed |= std::mem::replace(cell, new) != new;
            }
            if has_changed {
                joined.clear();
                cells.iter().for_each(|cell| joined.extend([&composed(cell), "\0"]));
                id = match ids.get(&joined) {
                    Some(&id) => id,
                    None => *ids.entry(joined.clone()).or_insert(keys.add(&cells, limits)?),
                };
            }
            keys.of_row.push(id);
        }
        Ok(keys)
    }

    fn add(&mut self, cells: &[&str], limits: Allowance) -> Result<u32> {
        if self.labels.len() >= limits.max_keys {
            return Err(too_large("there are too many keys", limits.max_keys, "max-keys"));
        }
        self.labels.push(cells.iter().map(|cell| label(cell)).collect::<Result<_>>()?);
        Ok(self.labels.len() as u32 - 1)
    }

    pub(crate) fn of(&self, row: usize) -> usize {
        self.of_row.get(row).map_or(0, |&key| key as usize)
    }

    /// The keys of a table whose every row became `width` rows.
    pub(crate) fn spread(self, rows: usize, width: usize) -> Self {
        let of_row = if self.of_row.is_empty() {
            Vec::new()
        } else {
            (0..rows * width).map(|at| self.of_row[at / width]).collect()
        };
        Self { of_row, ..self }
    }

    /// The same, where each of those rows is for another series, named by its column.
    pub(crate) fn cross(self, rows: usize, names: &[&str], limits: Allowance) -> Result<Self> {
        let mut keys = Self { labels: Vec::new(), of_row: Vec::new() };
        for labels in &self.labels {
            for &name in names {
                keys.add(&labels.iter().map(String::as_str).chain([name]).collect::<Vec<_>>(), limits)?;
            }
        }
        keys.of_row = (0..rows * names.len())
            .map(|at| (self.of(at / names.len()) * names.len() + at % names.len()) as u32)
            .collect();
        Ok(keys)
    }

    /// Folds a rare spelling such as `NORTH` or `north.` into the usual `north`, where it only fills that key's gaps.
    /// Returns the ids of those that went, in order.
    pub(crate) fn merge_spellings(
        &mut self,
        moments: &[i64],
        errors: &[Option<Error>],
        warnings: &mut Vec<Warning>,
    ) -> Vec<usize> {
        let mut groups: HashMap<String, Vec<usize>> = HashMap::default();
        for (key, labels) in self.labels.iter().enumerate() {
            groups
                .entry(labels.iter().flat_map(|label| [loosely(label), "\0".to_owned()]).collect())
                .or_default()
                .push(key);
        }
        groups.retain(|_, keys| keys.len() > 1);
        let mut times: HashMap<usize, HashSet<i64>> =
            groups.values().flatten().map(|&key| (key, HashSet::default())).collect();
        for (row, &moment) in moments.iter().enumerate().take_while(|_| !groups.is_empty()) {
            times.get_mut(&self.of(row)).map(|times| times.insert(moment));
        }
        let mut merged = BTreeMap::new();
        for keys in groups.values() {
            let usual = keys.iter().copied().max_by_key(|key| times[key].len()).unwrap_or_default();
            let is_slip = |key: &&usize| {
                errors[**key].is_none()
                    && !times[key].is_empty()
                    && 8 * times[key].len() <= times[&usual].len()
                    && times[key].is_disjoint(&times[&usual])
            };
            merged.extend(keys.iter().filter(is_slip).map(|&key| (key, usual)));
        }
        let Some((&rare, &usual)) = merged.first_key_value() else { return Vec::new() };
        let [rare, usual] = [rare, usual].map(|key| quoted(&self.labels[key].join("/")));
        warnings.push(Warning::new(
            "keys_merged",
            format!("{rare} was taken for another spelling of {usual} ({} such keys in all)", merged.len()),
        ));
        let gone: Vec<usize> = merged.keys().copied().collect();
        for key in &mut self.of_row {
            let kept = merged.get(&(*key as usize)).copied().unwrap_or(*key as usize);
            *key = (kept - gone.partition_point(|&other| other < kept)) as u32;
        }
        remove(&mut self.labels, &gone);
        gone
    }
}

/// Most cells are empty, or this is the outer column of a pivot table, and no label follows itself.
fn is_merged(column: &TextColumn, rows: usize, is_outer: bool) -> bool {
    let head = || (0..rows.min(2_000)).map(|row| column.get(row));
    let filled: Vec<&str> = head().filter(|cell| !cell.is_empty()).collect();
    let is_distinct = || {
        if is_outer {
            filled.iter().collect::<HashSet<_>>().len() == filled.len()
        } else {
            filled.windows(2).all(|pair| pair[0] != pair[1])
        }
    };
    !column.get(0).is_empty() && 2 * filled.len() <= head().count() && is_distinct()
}

/// Sorts `P2` before `P10`.
pub(crate) fn natural_order(key: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = key.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec())).collect()
}

/// Removes the items at some positions, which are in order.
pub(crate) fn remove<T>(items: &mut Vec<T>, positions: &[usize]) {
    let mut all = 0..;
    items.retain(|_| all.next().is_some_and(|at| positions.binary_search(&at).is_err()));
}
