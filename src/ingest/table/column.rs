//! One column of cells.

use std::ops::Range;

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
    pub(super) text: String,
    start: u32,
    /// Empty cells at the bottom have no entry.
    pub(super) ends: Vec<u32>,
}

impl TextColumn {
    pub(crate) fn of<T: AsRef<str>>(name: &str, cells: impl IntoIterator<Item = T>) -> Self {
        let mut column = Self { name: name.to_owned(), ..Self::default() };
        cells.into_iter().for_each(|cell| column.push(cell.as_ref()));
        column
    }

    pub(crate) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    pub(crate) fn get(&self, row: usize) -> &str {
        let Some(&end) = self.ends.get(row) else { return "" };
        let start = if row == 0 { self.start } else { self.ends[row - 1] };
        &self.text[start as usize..end as usize]
    }

    /// All the cells, run together.
    pub(crate) fn text(&self) -> &str {
        &self.text[self.start as usize..]
    }

    /// The filled cells of some rows, spread from the first to the last.
    pub(crate) fn sample(&self) -> impl Iterator<Item = &str> + Clone {
        let rows = self.ends.len();
        let count = rows.min(SAMPLE_ROWS);
        let spread = (0..count).map(move |at| at * (rows - 1) / (count - 1).max(1));
        // In a sparse column, a row stands for the next filled one.
        spread.filter_map(|row| {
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
        let rest = Self::of("", rows.take_while(|&row| row < self.ends.len()).map(|row| self.get(row)));
        (self.text, self.start, self.ends) = (rest.text, rest.start, rest.ends);
    }

    pub(super) fn keep(&mut self, rows: Range<usize>) {
        self.ends.truncate(rows.end);
        self.text.truncate(self.ends.last().map_or(self.start, |&end| end) as usize);
        self.start = self.ends.drain(..rows.start.min(self.ends.len())).next_back().unwrap_or(self.start);
    }
}
