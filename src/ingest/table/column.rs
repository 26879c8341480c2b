//! One column of cells.

use std::ops::Range;

use super::typed::{TypedCells, TypedValues};

const SAMPLE_ROWS: usize = 64;

/// The cells lie end to end in one string, so that a cell costs four bytes more than its text.
#[derive(Debug, Clone, Default)]
pub(crate) struct TextColumn {
    pub name: String,
    /// What the other header rows call it.
    pub aliases: Vec<String>,
    /// From a row of units under the header.
    pub unit: Option<String>,
    /// The container held fractions as numbers, so a point in this column is a decimal point.
    pub has_typed_fractions: bool,
    /// The last line on which it has a formula with no result.
    pub last_uncalculated: Option<u32>,
    pub(super) text: String,
    start: u32,
    /// Empty cells at the bottom have no entry.
    pub(super) ends: Vec<u32>,
    /// In place of the text.
    typed: Option<Box<TypedCells>>,
}

impl TextColumn {
    pub(crate) fn of<T: AsRef<str>>(name: &str, cells: impl IntoIterator<Item = T>) -> Self {
        let mut column = Self { name: name.to_owned(), ..Self::default() };
        cells.into_iter().for_each(|cell| column.push(cell.as_ref()));
        column
    }

    pub(crate) fn typed(values: TypedValues) -> Self {
        let has_typed_fractions = matches!(values, TypedValues::Floats(_));
        Self { typed: Some(Box::new(TypedCells::new(values))), has_typed_fractions, ..Self::default() }
    }

    /// The cells of several columns, row by row.
    pub(crate) fn interleaved(columns: &[Self], rows: usize) -> Self {
        let numbers: Option<Vec<Vec<f64>>> = columns.iter().map(|column| column.typed_values()?.numbers()).collect();
        let mut joined = match &numbers {
            Some(numbers) => Self::typed(TypedValues::Floats(
                (0..rows).flat_map(|row| numbers.iter().map(move |column| column[row])).collect(),
            )),
            None => Self::of("", (0..rows).flat_map(|row| columns.iter().map(move |column| column.get(row)))),
        };
        joined.name.clone_from(&columns[0].name);
        joined.has_typed_fractions = columns.iter().any(|column| column.has_typed_fractions);
        joined
    }

    pub(crate) fn typed_values(&self) -> Option<&TypedValues> {
        self.typed.as_ref().map(|typed| &typed.values)
    }

    #[inline]
    pub(crate) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> &str {
        let Some(&end) = self.ends.get(row) else { return self.typed.as_ref().map_or("", |typed| typed.text(row)) };
        let start = if row == 0 { self.start } else { self.ends[row - 1] };
        &self.text[start as usize..end as usize]
    }

    /// Whether a cell is known to be the one above it, without a look at their text.
    #[inline]
    pub(crate) fn repeats_at(&self, row: usize) -> bool {
        matches!(self.typed_values(), Some(TypedValues::Whole(values, _)) if row > 0 && values[row] == values[row - 1])
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.typed_values().map_or(self.text().is_empty(), |typed| (0..typed.len()).all(|row| typed.is_null(row)))
    }

    /// What its cells take.
    pub(crate) fn bytes(&self) -> usize {
        self.typed_values().map_or(self.text().len(), |typed| 8 * typed.len())
    }

    /// Up to the last filled cell, at least.
    pub(crate) fn rows(&self) -> usize {
        self.typed_values().map_or(self.ends.len(), TypedValues::len)
    }

    /// All the cells that are text, run together.
    pub(crate) fn text(&self) -> &str {
        &self.text[self.start as usize..]
    }

    /// The filled cells of some rows, spread from the first to the last.
    pub(crate) fn sample(&self) -> impl Iterator<Item = &str> + Clone {
        let rows = self.rows();
        let count = rows.min(SAMPLE_ROWS);
        let spread = (0..count).map(move |at| at * (rows - 1) / (count - 1).max(1));
        // In a sparse column, a row stands for the next filled one.
        spread.filter_map(move |row| {
            if let Some(typed) = self.typed_values() {
                return (row..=row + rows / (count - 1).max(1))
                    .find(|&row| !typed.is_null(row))
                    .map(|row| self.get(row));
            }
            let start = if row == 0 { self.start } else { self.ends[row - 1] };
            let filled = if self.ends[row] > start { row } else { self.ends.partition_point(|&end| end <= start) };
            (filled < self.ends.len()).then(|| self.get(filled))
        })
    }

    /// Frees the cells, and leaves the name.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self { name: self.name.clone(), ..Self::default() })
    }

    pub(super) fn keep_each(&mut self, rows: impl Iterator<Item = usize>) {
        let rest = Self::of("", rows.take_while(|&row| row < self.rows()).map(|row| self.get(row)));
        (self.text, self.start, self.ends, self.typed) = (rest.text, rest.start, rest.ends, None);
    }

    pub(super) fn keep(&mut self, rows: Range<usize>) {
        self.ends.truncate(rows.end);
        self.text.truncate(self.ends.last().map_or(self.start, |&end| end) as usize);
        self.start = self.ends.drain(..rows.start.min(self.ends.len())).next_back().unwrap_or(self.start);
    }
}
