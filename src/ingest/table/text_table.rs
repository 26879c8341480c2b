//! Columns, and the lines that their rows came from.

use std::ops::Range;

use super::column::TextColumn;
use crate::error::Warning;
use crate::series::ReadingRules;

/// The header is looked for in this many rows.
pub(crate) const HEAD_ROWS: usize = 300;

#[derive(Debug, Default)]
pub(crate) struct TextTable {
    pub columns: Vec<TextColumn>,
    /// The number of each row as its author sees it, from 1.
    pub lines: Vec<u32>,
    /// Where rows can differ in their number of fields: each number, and the line from which it holds.
    pub widths: Vec<(u32, usize)>,
    /// The container named the columns, and every row is data.
    pub is_named: bool,
    /// The columns that the container itself tells keys apart by.
    pub key_columns: Vec<String>,
    pub reading: ReadingRules,
    /// What has been left out so far.
    pub warnings: Vec<Warning>,
}

impl TextTable {
    pub(crate) fn rows(&self) -> usize {
        self.lines.len()
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(move |column| column.get(row))
    }

    /// How many fields a row had, if rows can differ.
    pub(crate) fn width(&self, row: usize) -> Option<usize> {
        self.widths[..self.widths.partition_point(|&(line, _)| line <= self.lines[row])].last().map(|&(_, width)| width)
    }

    /// Keeps a range of rows, but for some inside it, which are in order.
    pub(crate) fn keep(&mut self, rows: Range<usize>, except: &[usize]) {
        let kept = || rows.clone().filter(|row| except.binary_search(row).is_err());
        for column in &mut self.columns {
            if except.is_empty() { column.keep(rows.clone()) } else { column.keep_each(kept()) }
        }
        let mut all = 0..;
        self.lines.retain(|_| all.next().is_some_and(|row| rows.contains(&row) && except.binary_search(&row).is_err()));
    }
}
