//! Fills a table from a sheet's cells, whatever file they are in.

use std::fmt::{Display, Write};

use calamine::{DataRef, ExcelDateTime};

use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::Class;
use crate::ingest::messages::malformed;
use crate::ingest::table::{TableBuilder, TextTable};
use crate::series::Container;

pub(super) trait Spreadsheet {
    /// Each name, and whether that sheet is visible.
    fn sheets(&self) -> Vec<(String, bool)>;

    /// Stops after `rows` rows that hold anything.
    fn read(&mut self, name: &str, rows: usize) -> Result<TextTable>;
}

pub(super) fn unreadable(error: impl Display) -> Error {
    let cause: String = error.to_string().chars().take(200).collect();
    malformed(format!("the workbook cannot be read: {cause}"))
}

pub(super) fn has_password() -> Error {
    Error::invalid("unsupported_format", "the workbook has a password; save it without one")
}

pub(super) struct SheetWriter<'a> {
    builder: TableBuilder<'a>,
    line: usize,
    text: String,
}

impl<'a> SheetWriter<'a> {
    pub(super) fn new(format: Container, name: &str, file_bytes: usize, allowance: Allowance<'a>) -> Self {
        let mut builder = TableBuilder::new(format, file_bytes, allowance);
        builder.table.reading.sheet = Some(name.to_owned());
        Self { builder, line: 0, text: String::new() }
    }

    /// Those that are complete.
    pub(super) fn rows(&self) -> usize {
        self.builder.table.rows()
    }

    /// Cells come row by row, and are placed from 0. A number is padded with zeros to `width`, as a code's format does.
    pub(super) fn set(&mut self, (row, at): (u32, u32), cell: &DataRef, width: usize) -> Result<()> {
        if row as usize + 1 != self.line {
            self.builder.end_row(std::mem::replace(&mut self.line, row as usize + 1))?;
        }
        let text = &mut self.text;
        text.clear();
        // Writing to a String cannot fail.
        let _ = match cell {
            DataRef::Int(number) => write!(text, "{number:0width$}"),
            DataRef::Float(number) => write!(text, "{number:0width$}"),
            DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => text.write_str(cell),
            DataRef::SharedString(cell) => text.write_str(cell),
            DataRef::Bool(flag) => write!(text, "{flag}"),
            DataRef::DateTime(time) => write_time(time, text),
            DataRef::Error(_) => text.write_str("#N/A"),
            DataRef::Empty => Ok(()),
        };
        match cell {
            DataRef::Float(_) => self.builder.set_number(at as usize, text),
            _ => self.builder.set(at as usize, text),
        }
    }

    pub(super) fn end_row(&mut self) -> Result<()> {
        self.builder.end_row(self.line).map(drop)
    }

    /// Marks a formula that has no result, once every row has ended. A total under the data is not missed.
    pub(super) fn note_uncalculated(&mut self, (row, at): (u32, u32), formula: &str) -> Result<()> {
        let table = &self.builder.table;
        let is_dated = |row: usize| table.row(row).take(8).any(|cell| Class::of(cell) == Class::Date);
        let is_total = ["SUM(", "SUBTOTAL(", "AVERAGE("].iter().any(|name| formula.contains(name))
            && table.lines.last().is_none_or(|&last| row + 1 >= last)
            && !table.lines.binary_search(&(row + 1)).is_ok_and(is_dated);
        if !is_total {
            let last = &mut self.builder.column(at as usize)?.last_uncalculated;
            *last = (*last).max(Some(row + 1));
        }
        Ok(())
    }

    pub(super) fn finish(self) -> TextTable {
        self.builder.table
    }
}

pub(super) fn write_clock(seconds: f64, out: &mut String) -> std::fmt::Result {
    let seconds = seconds.round() as u64;
    write!(out, "{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60)
}

fn write_time(time: &ExcelDateTime, out: &mut String) -> std::fmt::Result {
    const LAST_SERIAL: f64 = 2_958_465.0;
    let days = time.as_f64();
    if !(0.0..LAST_SERIAL).contains(&days) {
        return write!(out, "{days}");
    }
    if time.is_duration() || days < 1.0 {
        return write_clock(days * 86_400.0, out);
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    write!(out, "{year:04}-{month:02}-{day:02}")?;
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => Ok(()),
        (.., 0) => write!(out, "T{hour:02}:{minute:02}:{second:02}"),
        _ => write!(out, "T{hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}
