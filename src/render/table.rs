//! Aligned columns of rounded numbers, for a terminal.

use std::io::Write;

use unicode_width::UnicodeWidthStr;

use super::sheet::{Cell, Sheet, length, numbers};
use super::text::Syntax;

pub(super) struct AlignedText {
    /// Zero for a column that is left out.
    widths: Vec<usize>,
    decimals: usize,
}

impl AlignedText {
    /// The syntax, and its heading.
    pub(crate) fn new(sheet: &Sheet, columns: &[String]) -> (Self, Vec<u8>) {
        let paths = &sheet.rows.paths;
        let numbers = paths.iter().flat_map(|path| numbers(path).chain(path.parts.iter().copied()));
        let (least, most) = numbers.fold((0.0, 0.0), |(least, most), number| (number.min(least), number.max(most)));
        let decimals = decimals_for(most.max(-least) / 1000.0).max(2);
        let stamp = paths.first().and_then(|path| sheet.rows.calendar.stamp(path.first_step)).map(|stamp| stamp.len());
        let index = paths.iter().map(|path| (path.first_index + length(path)).ilog10() as usize + 1).max();

        let width = |name: &String| match name.as_str() {
            "timestamp" if !sheet.rows.calendar.is_stamped() => 0,
            "key" => paths.iter().map(|path| printable(&path.key).width()).fold(name.len(), usize::max),
            "index" => name.len().max(index.unwrap_or(0)),
            "timestamp" | "origin" => name.len().max(stamp.or(index).unwrap_or(0)),
            _ => [least, most]
                .map(|number| rounded(number, decimals).len())
                .into_iter()
                .fold(printable(name).width(), usize::max),
        };
        let table = Self { widths: columns.iter().map(width).collect(), decimals };
        let mut heading = Vec::new();
        for (column, name) in columns.iter().enumerate() {
            let shown = printable(name);
            table.cell(column, if name == "key" { Cell::Key(name) } else { Cell::Stamp(&shown) }, &mut heading);
        }
        heading.push(b'\n');
        (table, heading)
    }
}

impl Syntax for AlignedText {
    fn cell(&self, column: usize, cell: Cell, out: &mut Vec<u8>) {
        let width = self.widths[column];
        if width == 0 {
            return;
        }
        let text = match cell {
            Cell::Key(key) => {
                let key = printable(key);
                format!("{key}{}", " ".repeat(width - key.width()))
            }
            Cell::Index(index) => index.to_string(),
            Cell::Stamp(stamp) => stamp.to_owned(),
            Cell::Number(number) if number.is_finite() => rounded(number, self.decimals),
            Cell::Number(_) => String::new(),
        };
        let padding = width.saturating_sub(text.width()) + if column == 0 { 0 } else { 2 };
        write!(out, "{:padding$}{text}", "").expect("a vector takes any string");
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
