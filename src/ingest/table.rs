//! Cells as text, column by column, whatever container they came from.

use std::ops::Range;

use super::too_large;
use crate::error::Result;
use crate::limits::Limits;
use crate::series::Reading;

const SAMPLE_ROWS: usize = 64;
const MAX_COLUMNS: usize = 1 << 18;

/// The cells lie end to end in one string, so that a cell costs four bytes more than its text.
#[derive(Debug, Clone, Default)]
pub struct Column {
    pub name: String,
    /// What the other header rows call it.
    pub aliases: Vec<String>,
    /// From a row of units under the header.
    pub unit: Option<String>,
    /// The container held fractions as numbers, so a point in this column is a decimal point.
    pub has_typed_fractions: bool,
    text: String,
    start: u32,
    /// Empty cells at the bottom have no entry.
    ends: Vec<u32>,
}

impl Column {
    pub fn of<T: AsRef<str>>(name: &str, cells: impl IntoIterator<Item = T>) -> Self {
        let mut column = Self { name: name.to_owned(), ..Self::default() };
        cells.into_iter().for_each(|cell| column.push(cell.as_ref()));
        column
    }

    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    pub fn get(&self, row: usize) -> &str {
        let Some(&end) = self.ends.get(row) else { return "" };
        let start = if row == 0 { self.start } else { self.ends[row - 1] };
        &self.text[start as usize..end as usize]
    }

    /// All the cells, run together.
    pub fn text(&self) -> &str {
        &self.text[self.start as usize..]
    }

    /// The filled cells of some rows, spread from the first to the last.
    pub fn sample(&self) -> impl Iterator<Item = &str> + Clone {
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
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self { name: self.name.clone(), ..Self::default() })
    }

    fn keep(&mut self, rows: Range<usize>) {
        self.ends.truncate(rows.end);
        self.text.truncate(self.ends.last().map_or(self.start, |&end| end) as usize);
        self.start = self.ends.drain(..rows.start.min(self.ends.len())).next_back().unwrap_or(self.start);
    }
}

#[derive(Debug, Default)]
pub struct Table {
    pub columns: Vec<Column>,
    /// The number of each row as its author sees it, from 1.
    pub lines: Vec<u32>,
    /// How many fields each of the first rows had, where rows can differ.
    pub widths: Vec<usize>,
    /// The container named the columns, and every row is data.
    pub is_named: bool,
    /// The columns that the container itself tells keys apart by.
    pub key_columns: Vec<String>,
    pub reading: Reading,
}

impl Table {
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(move |column| column.get(row))
    }

    /// Keeps a range of rows, but for some inside it, which are in order.
    pub fn keep(&mut self, rows: Range<usize>, except: &[usize]) {
        let kept = || rows.clone().filter(|row| except.binary_search(row).is_err());
        for column in &mut self.columns {
            if except.is_empty() {
                column.keep(rows.clone());
            } else {
                let rest = Column::of("", kept().take_while(|&row| row < column.ends.len()).map(|row| column.get(row)));
                (column.text, column.start, column.ends) = (rest.text, rest.start, rest.ends);
            }
        }
        let mut all = 0..;
        self.lines.retain(|_| all.next().is_some_and(|row| rows.contains(&row) && except.binary_search(&row).is_err()));
    }
}

/// Fills a table row by row, within the limits.
pub struct Builder<'a> {
    pub table: Table,
    limits: &'a Limits,
    /// A small body can describe a huge table, by leaving cells out or by sharing their text.
    cells_left: usize,
    bytes_left: usize,
    row_is_filled: bool,
}

impl<'a> Builder<'a> {
    pub fn new(format: &str, body_bytes: usize, limits: &'a Limits) -> Self {
        let reading = Reading { format: format.to_owned(), ..Reading::default() };
        let most = body_bytes.saturating_mul(64).saturating_add(1 << 22);
        Self {
            table: Table { reading, ..Table::default() },
            limits,
            cells_left: most.min(limits.max_points.saturating_mul(5).saturating_add(1 << 16)),
            bytes_left: most.min(limits.max_body_bytes.saturating_mul(2)).min(u32::MAX as usize / 2),
            row_is_filled: false,
        }
    }

    /// Sets a cell of the current row.
    #[inline]
    pub fn set(&mut self, at: usize, cell: &str) -> Result<()> {
        let cell = trim(cell);
        if cell.is_empty() {
            return Ok(());
        }
        let row = self.table.rows();
        self.column(at)?;
        let column = &mut self.table.columns[at];
        let Some(skipped) = row.checked_sub(column.ends.len()) else { return Ok(()) };
        if skipped >= self.cells_left || cell.len() > self.bytes_left {
            return Err(too_large("the table has too many cells", self.limits.max_points, "max-points"));
        }
        self.cells_left -= skipped + 1;
        self.bytes_left -= cell.len();
        column.ends.resize(row, column.text.len() as u32);
        column.push(cell);
        self.row_is_filled = true;
        Ok(())
    }

    /// Sets a cell that the container held as a number.
    pub fn set_number(&mut self, at: usize, cell: &str) -> Result<()> {
        self.column(at)?.has_typed_fractions |= cell.contains('.');
        self.set(at, cell)
    }

    #[inline]
    pub fn column(&mut self, at: usize) -> Result<&mut Column> {
        if at >= self.table.columns.len() {
            if at >= MAX_COLUMNS.max(self.limits.max_keys) {
                return Err(too_large("the table has too many columns", self.limits.max_keys, "max-keys"));
            }
            self.table.columns.resize_with(at + 1, Column::default);
        }
        Ok(&mut self.table.columns[at])
    }

    /// Drops the row if it is empty and a file's. Returns whether it was kept.
    #[inline]
    pub fn end_row(&mut self, line: usize) -> Result<bool> {
        let kept = std::mem::take(&mut self.row_is_filled) || self.table.is_named;
        if kept {
            self.check_rows(self.table.rows())?;
            self.table.lines.push(line as u32);
        }
        Ok(kept)
    }

    /// Makes room for the table to become this many times its size, which saves copying it as it grows.
    pub fn reserve(&mut self, times: usize) {
        self.table.lines.reserve(self.table.rows() * times);
        for column in &mut self.table.columns {
            column.text.reserve(column.text.len() * times);
            column.ends.reserve(column.ends.len() * times);
        }
    }

    pub fn check_rows(&self, rows: usize) -> Result<()> {
        // Titles and footnotes are not points.
        if rows > self.limits.max_points.saturating_add(1_000) {
            return Err(too_large("the table has too many rows", self.limits.max_points, "max-points"));
        }
        Ok(())
    }
}

/// Removes padding, the quotes that padding hid from the CSV reader, and the `="007"` that keeps zeros in Excel.
#[inline]
fn trim(cell: &str) -> &str {
    let plain = |byte: &u8| matches!(byte, b'#'..=b'~');
    if cell.as_bytes().first().is_some_and(plain) && cell.as_bytes().last().is_some_and(plain) {
        return cell;
    }
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}'));
    let inner = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).map_or(cell, str::trim)
}
