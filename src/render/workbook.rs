//! Rows as an Excel workbook, with real dates and numbers, and text that stays text.

use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::cells::{Cell, CellKind, RowSource};
use crate::error::{Error, Result, Warning};
use crate::progress::Task;
use crate::series::civil::datetime_of;
use crate::series::{Calendar, StampStyle};

/// Below the heading.
const MOST_ROWS: usize = 1_048_575;
/// Excel has no earlier dates.
const FIRST_YEAR: i16 = 1900;

/// Refuses what a sheet has no room for.
pub(super) fn check_size(rows: usize) -> Result<()> {
    if rows <= MOST_ROWS {
        return Ok(());
    }
    let detail = format!(
        "that makes {rows} rows, and an Excel sheet holds {MOST_ROWS}; ask for fewer, or for `format=csv` or `parquet`"
    );
    Err(Error::invalid("too_many_rows", detail))
}

/// Any warnings get a second sheet, since a file travels without its headers.
pub(super) fn workbook(mut rows: impl RowSource, warnings: &[Warning], task: Task) -> Result<Vec<u8>> {
    check_size(rows.row_count())?;
    let (mut book, file) = (Workbook::new(), SharedBytes::default());
    let mut write = || {
        book.save_to_writer_start(file.clone())?;
        write_rows(book.add_worksheet_with_low_memory_streaming()?.set_name("Rows")?, &mut rows, task)?;
        if !warnings.is_empty() {
            let sheet = book.add_worksheet().set_name("Warnings")?.set_column_width(0, 24)?;
            sheet.write_string(0, 0, "code")?.write_string(0, 1, "message")?;
            for (row, Warning { code, message }) in (1..).zip(warnings) {
                sheet.write_string(row, 0, &**code)?.write_string(row, 1, message)?;
            }
        }
        book.save_to_writer_finish()
    };
    write().map_err(Error::internal)?;
    task.check()?;
    Ok(std::mem::take(&mut file.0.lock()))
}

fn write_rows(sheet: &mut Worksheet, rows: &mut impl RowSource, task: Task) -> Result<(), XlsxError> {
    let (columns, calendar) = (rows.columns(), rows.calendar().clone());
    let (last_row, last_column) = (rows.row_count() as u32, columns.len() as u16 - 1);
    let pattern = date_pattern(&calendar);
    // Without the text format, Excel turns `007` into a number as soon as the cell is edited.
    let (text, date) = (Format::new().set_num_format("@"), Format::new().set_num_format(pattern));
    sheet.set_used_range(0, 0, last_row, last_column)?.set_freeze_panes(1, 0)?;
    sheet.autofilter(0, 0, last_row, last_column)?;
    for (place, column) in (0..).zip(&columns) {
        let content = if column.kind == CellKind::Stamp { pattern.len() } else { 10 };
        sheet.set_column_width(place, (column.name.chars().count() + 2).clamp(content, 60) as f64 + 2.0)?;
    }
    let heading = text.clone().set_bold();
    for (place, column) in (0..).zip(&columns) {
        sheet.write_string_with_format(0, place, &column.name, &heading)?;
    }
    for row in (1..=last_row).take_while(|_| task.check().is_ok()) {
        let (mut place, mut outcome) = (0, Ok(()));
        rows.next_row(|cell| {
            let written = match cell {
                Cell::Text(cell) => sheet.write_string_with_format(row, place, cell, &text).map(drop),
                Cell::Count(count) => sheet.write_number(row, place, count as f64).map(drop),
                Cell::Number(number) if number.is_finite() => sheet.write_number(row, place, number).map(drop),
                Cell::Number(_) => Ok(()),
                Cell::Flag(flag) => sheet.write_boolean(row, place, flag).map(drop),
                Cell::Words(words) => sheet.write_string(row, place, words.join(" ")).map(drop),
                Cell::Stamp(step, stamp) => match calendar.wall(step).map(datetime_of) {
                    Some(time) if time.year() >= FIRST_YEAR => {
                        sheet.write_datetime_with_format(row, place, time, &date).map(drop)
                    }
                    _ => sheet.write_string(row, place, stamp).map(drop),
                },
            };
            if written.is_err() {
                outcome = written;
            }
            place += 1;
        });
        outcome?;
    }
    Ok(())
}

/// Excel has no time zones, so times are those of the series' own clock.
fn date_pattern(calendar: &Calendar) -> &'static str {
    match calendar.step_seconds() {
        _ if calendar.style == StampStyle::Date => "yyyy-mm-dd",
        Some(..1.0) => "yyyy-mm-dd hh:mm:ss.000",
        _ => "yyyy-mm-dd hh:mm:ss",
    }
}

/// A workbook keeps the writer that it streams to.
#[derive(Clone, Default)]
struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
