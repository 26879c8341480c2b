//! Excel workbooks.

use std::fmt::{Display, Write};
use std::io::{Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::Class;
use crate::ingest::messages::{listed, malformed, quoted, too_large};
use crate::ingest::table::{TableBuilder, TextTable};
use crate::series::Container;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// A sheet with fewer numbers and dates than this is a cover or a page of notes.
const FEWEST_DATA_CELLS: usize = 6;

pub(crate) fn read(bytes: &[u8], sheet: Option<&str>, limits: Allowance) -> Result<TextTable> {
    let size = inflated_size(bytes, limits)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets: Vec<(String, bool)> =
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect();
    let names: Vec<&str> = sheets.iter().map(|(name, _)| name.as_str()).collect();
    if let Some(wanted) = sheet {
        let by_number = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let Some(name) =
            names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase()).or_else(by_number)
        else {
            let detail = format!("`sheet` is {}, but the sheets are {}", quoted(wanted), listed(&names));
            return Err(Error::invalid("unknown_sheet", detail).with_choice("sheet", names));
        };
        return read_sheet(&mut workbook, name, usize::MAX, size, limits);
    }
    let mut filled = Vec::new();
    for (name, _) in sheets.iter().filter(|(_, visible)| *visible) {
        let head = read_sheet(&mut workbook, name, 200, size, limits)?;
        let cells = head.columns.iter().flat_map(|column| (0..head.rows()).map(|row| column.get(row)));
        filled.push((name.as_str(), cells.filter(|cell| Class::of(cell).is_data()).take(FEWEST_DATA_CELLS).count()));
    }
    let most = filled.iter().map(|&(_, cells)| cells).max();
    match filled.iter().filter(|&&(_, cells)| Some(cells) == most).map(|&(name, _)| name).collect::<Vec<_>>()[..] {
        [] => Err(Error::invalid("no_data", "the workbook has no visible sheet; name one with `sheet`")),
        [name] => read_sheet(&mut workbook, name, usize::MAX, size, limits),
        ref several => {
            let detail = format!("the workbook has several sheets; set `sheet` to one of {}", listed(several));
            Err(Error::invalid("ambiguous_sheet", detail).with_choice("sheet", several.iter().copied()))
        }
    }
}

fn unreadable(error: impl Display) -> Error {
    malformed(format!("the body is a zip archive, but not an .xlsx workbook that can be read: {error}"))
}

/// An archive may understate its sizes, so they are also measured.
fn inflated_size(bytes: &[u8], limits: Allowance) -> Result<usize> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut size, mut held) = (0, 0);
    for at in 0..archive.len() {
        let entry = archive.by_index(at).map_err(unreadable)?;
        let (stated, room) = (entry.size(), (limits.max_body_bytes - size) as u64);
        // Sheets are streamed. Strings and styles are held, in several times their size.
        let times = if entry.name_raw().starts_with(b"xl/worksheets/") { 0 } else { 4 };
        let measure = || std::io::copy(&mut entry.take(room + 1), &mut std::io::sink()).map_err(unreadable);
        match if stated > room { stated } else { measure()? } {
            bytes if bytes <= room => (size, held) = (size + bytes as usize, held + times * bytes as usize),
            _ => {
                return Err(too_large(
                    "the workbook has too many bytes once inflated",
                    limits.max_body_bytes,
                    "max-body-bytes",
                ));
            }
        }
    }
    limits.check_memory(held).map(|()| size)
}

fn read_sheet(workbook: &mut Workbook, name: &str, rows: usize, size: usize, limits: Allowance) -> Result<TextTable> {
    let mut builder = TableBuilder::new(Container::Xlsx, size, limits);
    builder.table.reading.sheet = Some(name.to_owned());
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    // A code such as 00042 is often the number 42 with a format of zeros.
    let zeros = |code: &str| if code.len() < 32 && code.bytes().all(|byte| byte == b'0') { code.len() } else { 0 };
    let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
    let widths: Vec<usize> = formats.map(|format| format.map_or(0, |format| zeros(&format.format_code))).collect();
    let (mut line, mut text) = (0, String::new());
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
        let (row, at) = (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
        if row != line {
            builder.end_row(std::mem::replace(&mut line, row))?;
            if builder.table.rows() >= rows {
                break;
            }
        }
        text.clear();
        let width = widths.get(style).copied().unwrap_or(0);
        // Writing to a String cannot fail.
        let _ = match cell.get_value() {
            DataRef::Int(number) => write!(text, "{number:0width$}"),
            DataRef::Float(number) => write!(text, "{number:0width$}"),
            DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => text.write_str(cell),
            DataRef::SharedString(cell) => text.write_str(cell),
            DataRef::Bool(flag) => write!(text, "{flag}"),
            DataRef::DateTime(time) => write_time(time, &mut text),
            DataRef::Error(_) => text.write_str("#N/A"),
            DataRef::Empty => Ok(()),
        };
        match cell.get_value() {
            DataRef::Float(_) => builder.set_number(at, &text)?,
            _ => builder.set(at, &text)?,
        }
    }
    builder.end_row(line)?;
    Ok(builder.table)
}

fn write_time(time: &ExcelDateTime, out: &mut String) -> std::fmt::Result {
    const LAST_SERIAL: f64 = 2_958_465.0;
    let days = time.as_f64();
    if !(0.0..LAST_SERIAL).contains(&days) {
        return write!(out, "{days}");
    }
    if time.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return write!(out, "{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    write!(out, "{year:04}-{month:02}-{day:02}")?;
    if (hour, minute, second, milli) == (0, 0, 0, 0) {
        Ok(())
    } else {
        write!(out, "T{hour:02}:{minute:02}:{second:02}.{milli:03}")
    }
}
