//! Filling a table.

use super::column::TextColumn;
use super::text_table::TextTable;
use crate::error::Result;
use crate::ingest::allowance::Allowance;
use crate::ingest::messages::{too_large, too_many_cells};
use crate::limits::Limits;
use crate::series::{Container, ReadingRules};

const MAX_COLUMNS: usize = 1 << 18;
/// What a cell takes beside its text, with the number that it will become.
const CELL_BYTES: usize = 16;
const COLUMN_BYTES: usize = 400;

/// Fills a table row by row, within the limits.
pub(crate) struct TableBuilder<'a> {
    pub table: TextTable,
    limits: Allowance<'a>,
    /// A small body can describe a huge table, by leaving cells out or by sharing their text.
    cells_left: usize,
    bytes_left: usize,
    /// Roughly what the table takes so far.
    memory: usize,
    rows_seen: usize,
    row_is_filled: bool,
}

impl<'a> TableBuilder<'a> {
    pub(crate) fn new(format: Container, body_bytes: usize, limits: impl Into<Allowance<'a>>) -> Self {
        let limits = limits.into();
        let reading = ReadingRules { format, ..ReadingRules::default() };
        let most = body_bytes.saturating_mul(64).saturating_add(1 << 22);
        Self {
            table: TextTable { reading, ..TextTable::default() },
            limits,
            cells_left: most.min(limits.max_points.saturating_mul(5).saturating_add(1 << 16)),
            bytes_left: most.min(Self::most_text_bytes(&limits)),
            memory: 0,
            rows_seen: 0,
            row_is_filled: false,
        }
    }

    pub(crate) fn most_text_bytes(limits: &Limits) -> usize {
        limits.max_body_bytes.saturating_mul(2).min(u32::MAX as usize / 2)
    }

    /// Sets a cell of the current row.
    #[inline]
    pub(crate) fn set(&mut self, at: usize, cell: &str) -> Result<()> {
        let cell = trim(cell);
        if cell.is_empty() {
            return Ok(());
        }
        let row = self.table.rows();
        self.column(at)?;
        let column = &mut self.table.columns[at];
        let Some(skipped) = row.checked_sub(column.ends.len()) else { return Ok(()) };
        if skipped >= self.cells_left || cell.len() > self.bytes_left {
            return Err(too_many_cells(&self.limits));
        }
        self.memory += 4 * skipped + CELL_BYTES + 2 * cell.len();
        self.limits.check_memory(self.memory)?;
        self.cells_left -= skipped + 1;
        self.bytes_left -= cell.len();
        column.ends.resize(row, column.text.len() as u32);
        column.push(cell);
        self.row_is_filled = true;
        Ok(())
    }

    /// Sets a cell that the container held as a number.
    pub(crate) fn set_number(&mut self, at: usize, cell: &str) -> Result<()> {
        self.column(at)?.has_typed_fractions |= cell.contains('.');
        self.set(at, cell)
    }

    #[inline]
    pub(crate) fn column(&mut self, at: usize) -> Result<&mut TextColumn> {
        if at >= self.table.columns.len() {
            self.check_width(at + 1)?;
            self.memory += COLUMN_BYTES * (at + 1 - self.table.columns.len());
            self.limits.check_memory(self.memory)?;
            self.table.columns.resize_with(at + 1, TextColumn::default);
        }
        Ok(&mut self.table.columns[at])
    }

    /// Drops the row if it is empty and a file's. Returns whether it was kept.
    #[inline]
    pub(crate) fn end_row(&mut self, line: usize) -> Result<bool> {
        self.limits.check_wanted_at(self.rows_seen)?;
        self.rows_seen += 1;
        let kept = std::mem::take(&mut self.row_is_filled) || self.table.is_named;
        if kept {
            self.check_rows(self.table.rows())?;
            self.memory += 8;
            self.limits.check_memory(self.memory)?;
            self.table.lines.push(line as u32);
        }
        Ok(kept)
    }

    /// Makes room for the table to become this many times its size, which saves copying it as it grows.
    pub(crate) fn reserve(&mut self, times: usize) {
        self.table.lines.reserve(self.table.rows() * times);
        for column in &mut self.table.columns {
            column.text.reserve(column.text.len() * times);
            column.ends.reserve(column.ends.len() * times);
        }
    }

    /// For a table whose size is known ahead.
    pub(crate) fn check_size(&self, rows: usize, columns: usize) -> Result<()> {
        self.check_rows(rows).and(self.check_width(columns))?;
        if rows.saturating_mul(columns) > self.cells_left { Err(too_many_cells(&self.limits)) } else { Ok(()) }
    }

    pub(crate) fn name_column(&mut self, at: usize, name: &str) -> Result<()> {
        self.bytes_left = self.bytes_left.checked_sub(name.len()).ok_or_else(|| too_many_cells(&self.limits))?;
        self.memory += 4 * name.len();
        name.clone_into(&mut self.column(at)?.name);
        Ok(())
    }

    pub(crate) fn check_width(&self, columns: usize) -> Result<()> {
        if columns > MAX_COLUMNS.max(self.limits.max_keys) {
            return Err(too_large("the table has too many columns", self.limits.max_keys, "max-keys"));
        }
        Ok(())
    }

    pub(crate) fn check_rows(&self, rows: usize) -> Result<()> {
        // Titles and footnotes are not points.
        if rows > self.limits.max_points.saturating_add(1_000) {
            return Err(too_large("the table has too many rows", self.limits.max_points, "max-points"));
        }
        Ok(())
    }
}

/// Removes padding, the quotes that padding hid from the CSV reader, and the `="007"` that keeps zeros in Excel.
#[inline]
pub(crate) fn trim(cell: &str) -> &str {
    let plain = |byte: &u8| matches!(byte, b'#'..=b'~');
    if cell.as_bytes().first().is_some_and(plain) && cell.as_bytes().last().is_some_and(plain) {
        return cell;
    }
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}'));
    let inner = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).map_or(cell, str::trim)
}
