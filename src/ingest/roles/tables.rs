//! A sheet may hold several tables, one under another, or a list of facts above its table. Each starts at a row of words
//! that has data under it.

use std::ops::Range;

use crate::error::{Error, Result, Warning};
use crate::ingest::cells::{Class, date, vocabulary};
use crate::ingest::messages::quoted;
use crate::ingest::table::TextTable;

/// Fewer rows of data than this are facts or a summary.
const FEWEST_ROWS: usize = 3;
/// A block is judged by this many rows and columns.
const TELLING: usize = 16;
const MOST_CHOICES: usize = 50;

/// Rows of words, and the data under them.
struct RowBlock {
    words: Range<usize>,
    header: Option<usize>,
    end: usize,
    /// Words inside it, where it goes on under the same header.
    page_breaks: Vec<usize>,
}

/// Leaves the table whose header is on `header_line`, or else the only one that can be a series.
pub(crate) fn keep_one(table: &mut TextTable, header_line: Option<usize>) -> Result<()> {
    let mut blocks = if table.is_named { Vec::new() } else { blocks(table) };
    let is_asked = |block: &RowBlock| header_line.is_some_and(|line| line <= table.lines[block.end - 1] as usize);
    let at = match &blocks[..] {
        [] => return Ok(()),
        [_] => 0,
        _ if header_line == Some(0) => return Ok(()),
        _ if let Some(at) = blocks.iter().position(is_asked) => at,
        _ => choose(table, &blocks)?,
    };
    let block = blocks.remove(at);
    let mut others = blocks.iter().filter(|other| {
        other.header.is_some()
            && (other.end > block.end || other.data().len() >= FEWEST_ROWS || other.has_stamps(table))
    });
    if let Some(other) = others.next() {
        let message = format!("another table was left out, from {}", other.described(table));
        table.warnings.push(Warning::new("rows_skipped", message));
    }
    let rows = table.rows();
    if block.end - block.words.start < rows || !block.page_breaks.is_empty() {
        table.keep(block.words.start..block.end, &block.page_breaks);
        table.reading.skipped_rows += (rows - table.rows()) as u64;
    }
    Ok(())
}

fn choose(table: &TextTable, blocks: &[RowBlock]) -> Result<usize> {
    let rank = |block: &RowBlock| match block.data().len() {
        rows @ ..FEWEST_ROWS => rows,
        _ if block.has_stamps(table) => FEWEST_ROWS + 2,
        _ => FEWEST_ROWS + usize::from(block.has_column(table, is_rising)),
    };
    let ranks: Vec<usize> = blocks.iter().map(rank).collect();
    let top = ranks.iter().max();
    let best: Vec<usize> = (0..blocks.len()).filter(|&at| Some(&ranks[at]) == top).take(MOST_CHOICES).collect();
    if let [only] = best[..] {
        return Ok(only);
    }
    let described: Vec<String> = best.iter().take(8).map(|&at| blocks[at].described(table)).collect();
    let detail =
        format!("the file holds several tables; set `header_row` to the start of one: {}", described.join("; "));
    let lines = best.iter().map(|&at| table.lines[blocks[at].first_row()].to_string());
    Err(Error::invalid("ambiguous_table", detail).with_choice("header_row", lines))
}

fn blocks(table: &TextTable) -> Vec<RowBlock> {
    let (mut blocks, mut likely, mut row) = (Vec::<RowBlock>::new(), 0, 0);
    // The column that showed data last is asked first, so that most rows cost one cell.
    let mut is_data = |row: usize| {
        is_datum(table.columns[likely].get(row))
            || table.row(row).take(4 * TELLING).position(is_datum).map(|at| likely = at).is_some()
    };
    while row < table.rows() && !table.columns.is_empty() {
        let words = row..(row..table.rows()).find(|&row| is_data(row)).unwrap_or(table.rows());
        row = (words.end..table.rows()).find(|&row| !is_data(row)).unwrap_or(table.rows());
        let is_header = |&row: &usize| {
            filled(table, row) > 1
                && !table.row(row).take(2).any(|cell| cell.starts_with('#') || vocabulary::is_only_total(cell))
        };
        let names_data = |&row: &usize| {
            table.row(row).zip(table.row(words.end)).any(|(name, cell)| !name.is_empty() && is_datum(cell))
        };
        let header = words
            .clone()
            .rev()
            .take(TELLING)
            .filter(is_header)
            .filter(names_data)
            .max_by_key(|&row| filled(table, row));
        let block = RowBlock { header: header.filter(|_| words.end < row), words, end: row, page_breaks: Vec::new() };
        match blocks.last_mut() {
            Some(last) if block.goes_on_from(last, table) => {
                last.page_breaks
                    .extend(block.words.filter(|_| block.header.is_some()).filter(|&row| filled(table, row) == 1));
                last.end = row;
            }
            Some(last) if !block.is_apart_from(last, table) => last.end = row,
            _ => blocks.push(block),
        }
    }
    blocks
}

impl RowBlock {
    fn data(&self) -> Range<usize> {
        self.words.end..self.end
    }

    fn first_row(&self) -> usize {
        self.header.unwrap_or(self.words.end.min(self.end - 1))
    }

    fn described(&self, table: &TextTable) -> String {
        let cells: Vec<&str> = table.row(self.first_row()).filter(|cell| !cell.is_empty()).take(TELLING).collect();
        format!("row {}, {}", table.lines[self.first_row()], quoted(&cells.join(", ")))
    }

    /// The same header over other rows is the next page, or a file that was joined on.
    fn goes_on_from(&self, last: &Self, table: &TextTable) -> bool {
        let Some((header, earlier)) = self.header.zip(last.header) else { return false };
        let is_title = |row: usize| filled(table, row) == 1 && !table.row(row).any(|cell| cell.starts_with('#'));
        let starts_again = table.row(self.words.end).next() == table.row(last.words.end).next();
        table.row(header).eq(table.row(earlier)) && !(starts_again && self.words.clone().any(is_title))
    }

    /// A row of words inside a table is more often a fault, unless a gap or a title sets it off, or the stamps start there.
    fn is_apart_from(&self, last: &Self, table: &TextTable) -> bool {
        let Some(header) = self.header else { return false };
        let has_gap = |rows: Range<usize>| table.lines[rows.end] - table.lines[rows.start] > rows.len() as u32;
        let is_spaced = last.end > last.words.end + 1 && has_gap(last.end - 2..last.end - 1);
        self.words.start < header
            || has_gap(self.words.start - 1..header) && !is_spaced
            || self.has_stamps(table) && !last.has_stamps(table)
    }

    fn has_column(&self, table: &TextTable, holds: fn(&[&str]) -> bool) -> bool {
        let rows = || self.data().step_by(self.data().len() / TELLING + 1);
        table
            .columns
            .iter()
            .take(TELLING)
            .any(|column| holds(&rows().map(|row| column.get(row)).filter(|cell| !cell.is_empty()).collect::<Vec<_>>()))
    }

    /// A column of dates, and one of numbers.
    fn has_stamps(&self, table: &TextTable) -> bool {
        let are_dates = |cells: &[&str]| {
            let is_year = |cell: &str| {
                matches!(cell.len(), 4 | 6 | 8)
                    && cell.get(..4).is_some_and(|year| year.parse().is_ok_and(|year| date::YEARS.contains(&year)))
            };
            most(cells, |cell| Class::of(cell) == Class::Date || is_year(cell))
        };
        self.has_column(table, are_dates)
            && self.has_column(table, |cells| most(cells, |cell| Class::of(cell) == Class::Number))
    }
}

fn most(cells: &[&str], holds: impl Fn(&str) -> bool) -> bool {
    4 * cells.iter().filter(|cell| holds(cell)).count() > 3 * cells.len()
}

fn is_rising(cells: &[&str]) -> bool {
    let counts: Vec<i64> = cells.iter().filter_map(|cell| cell.parse().ok()).collect();
    counts.len() >= FEWEST_ROWS && counts.len() + 1 >= cells.len() && counts.is_sorted_by(|a, b| a < b)
}

fn filled(table: &TextTable, row: usize) -> usize {
    table.row(row).take(4 * TELLING).filter(|cell| !cell.is_empty()).count()
}

/// `30 days` is more likely a name.
#[inline]
fn is_datum(cell: &str) -> bool {
    match cell.as_bytes() {
        [] => false,
        [b'0'..=b'9'] | [b'0'..=b'9' | b'-', .., b'0'..=b'9' | b'Z'] => true,
        _ => match Class::of(cell) {
            Class::Text | Class::Empty => false,
            Class::Number => cell.chars().filter(|c| c.is_alphabetic()).count() < 3,
            _ => true,
        },
    }
}
