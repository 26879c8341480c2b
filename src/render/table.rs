//! Aligned columns of rounded numbers, for a terminal.

use std::io::Write;

use unicode_width::UnicodeWidthStr;

use super::cells::{Cell, CellKind, RowSource};
use super::text::Syntax;

pub(super) struct AlignedText {
    /// Zero for a column that is left out.
    widths: Vec<usize>,
    decimals: usize,
}

impl AlignedText {
    /// The syntax, and its heading.
    pub(crate) fn new(rows: &mut impl RowSource) -> (Self, Vec<u8>) {
        let columns = rows.columns();
        let mut widths: Vec<usize> = columns.iter().map(|column| printable(&column.name).width()).collect();
        let (mut least, mut most, mut place) = (0.0, 0.0, 0);
        while rows.next_row(|cell| {
            if let Cell::Number(number) = cell {
                (least, most) = (number.min(least), number.max(most));
            } else {
                widths[place] = widths[place].max(spelled(cell, 0).width());
            }
            place = (place + 1) % columns.len();
        }) {}
        rows.rewind();
        let decimals = decimals_for(most.max(-least) / 1000.0).max(2);
        let number_width = rounded(least, decimals).len().max(rounded(most, decimals).len());
        for (width, column) in widths.iter_mut().zip(&columns) {
            match column.kind {
                CellKind::Stamp if !rows.calendar().is_stamped() => *width = 0,
                CellKind::Number => *width = number_width.max(*width),
                _ => {}
            }
        }
        let (table, mut heading) = (Self { widths, decimals }, Vec::new());
        for (place, column) in columns.iter().enumerate() {
            table.pad(
                place,
                &printable(&column.name),
                matches!(column.kind, CellKind::Text | CellKind::Words),
                &mut heading,
            );
        }
        heading.push(b'\n');
        (table, heading)
    }

    fn pad(&self, column: usize, text: &str, is_left: bool, out: &mut Vec<u8>) {
        if self.widths[column] == 0 {
            return;
        }
        let (gap, room) = (if column == 0 { 0 } else { 2 }, self.widths[column].saturating_sub(text.width()));
        let is_last = column + 1 == self.widths.len();
        let (before, after) = if is_left { (gap, if is_last { 0 } else { room }) } else { (gap + room, 0) };
        write!(out, "{:before$}{text}{:after$}", "", "").expect("a vector takes any string");
    }
}

impl Syntax for AlignedText {
    fn cell(&self, column: usize, cell: Cell, out: &mut Vec<u8>) {
        let is_left = matches!(cell, Cell::Text(_) | Cell::Words(_));
        self.pad(column, &spelled(cell, self.decimals), is_left, out);
    }
}

fn spelled(cell: Cell, decimals: usize) -> String {
    match cell {
        Cell::Text(text) => printable(text),
        Cell::Count(count) => count.to_string(),
        Cell::Stamp(_, stamp) => stamp.to_owned(),
        Cell::Number(number) if number.is_finite() => rounded(number, decimals),
        Cell::Number(_) => String::new(),
        Cell::Flag(flag) => flag.to_string(),
        Cell::Words(words) => words.join(" "),
    }
}

/// Users' text without the control characters that a terminal would obey and XML forbids.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// The decimals that show a difference of `step`.
pub(super) fn decimals_for(step: f64) -> usize {
    if step > 0.0 { -step.log10().floor() as usize } else { 0 }
}

pub(super) fn rounded(number: f64, decimals: usize) -> String {
    if decimals > 9 || number.abs() >= 1e15 { format!("{number:.3e}") } else { format!("{number:.decimals$}") }
}
