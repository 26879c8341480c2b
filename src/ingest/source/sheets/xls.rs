//! Excel workbooks from before 2007. The library reads all of one as it opens it.

use std::io::{Cursor, Read};

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xls, XlsError, XlsOptions};

use super::sheet::{SheetWriter, Spreadsheet, has_password, unreadable};
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::messages::{too_large_inflated, too_many_cells};
use crate::ingest::table::TextTable;
use crate::series::Container;

/// A place in a sheet's rectangle, filled or not, in the library and in the copy that it hands out.
const CELL_BYTES: usize = 2 * size_of::<Data>();
/// What the records of a file become, at most, besides shared strings.
const FILE_TIMES: usize = 12;

/// Record types, from [MS-XLS] 2.3.
const SHEET: u16 = 0x85;
const SHARED_STRINGS: u16 = 0xFC;
const CONTINUED: u16 = 0x3C;
const SHARED_STRING_CELL: u16 = 0xFD;
const START: u16 = 0x809;

pub(super) struct XlsFile<'a> {
    workbook: Xls<Cursor<&'a [u8]>>,
    file_bytes: usize,
    allowance: Allowance<'a>,
}

impl<'a> XlsFile<'a> {
    pub(super) fn open(bytes: &'a [u8], allowance: Allowance<'a>) -> Result<Self> {
        allowance.check_memory(FILE_TIMES * bytes.len())?;
        let text_bytes = shared_text_bytes(&workbook_stream(bytes)?).ok_or_else(|| unreadable("its sheets overlap"))?;
        if text_bytes > allowance.max_body_bytes {
            return Err(too_large_inflated("the workbook", &allowance));
        }
        let held = FILE_TIMES * bytes.len() + 6 * text_bytes;
        allowance.check_memory(held)?;
        let mut options = XlsOptions::default();
        options.max_cells = ((allowance.max_memory_bytes - held) / CELL_BYTES).min(allowance.max_points);
        let workbook = Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
            XlsError::Password => has_password(),
            XlsError::CellLimitExceeded { requested, .. } => {
                let memory = allowance.check_memory(requested.saturating_mul(CELL_BYTES).saturating_add(held));
                memory.err().unwrap_or_else(|| too_many_cells(&allowance))
            }
            error => unreadable(error),
        })?;
        Ok(Self { workbook, file_bytes: bytes.len() + text_bytes, allowance })
    }
}

/// Word's and PowerPoint's old files, and any Office file with a password, are the same kind of container.
fn workbook_stream(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(unreadable)?;
    let Some(name) = ["Workbook", "Book"].into_iter().find(|name| file.is_stream(name)) else {
        let other = || Error::invalid("unsupported_format", "the file is an Office document, but not a workbook");
        return Err(if file.exists("EncryptedPackage") { has_password() } else { other() });
    };
    let mut stream = Vec::new();
    file.open_stream(name)
        .and_then(|opened| opened.take(bytes.len() as u64).read_to_end(&mut stream))
        .map_err(unreadable)?;
    Ok(stream)
}

/// The characters in all cells that refer to a shared string, of which each gets a copy. None unless each sheet starts
/// at a record of its own, so that no cell is read twice or is missed here.
fn shared_text_bytes(stream: &[u8]) -> Option<usize> {
    let (mut rest, mut records) = (stream, Vec::new());
    while let [k1, k2, l1, l2, ref after @ ..] = *rest
        && let Some((data, after)) = after.split_at_checked(u16::from_le_bytes([l1, l2]).into())
    {
        let kind = u16::from_le_bytes([k1, k2]);
        if [SHEET, SHARED_STRINGS, CONTINUED, SHARED_STRING_CELL, START].contains(&kind) {
            records.push((kind, stream.len() - rest.len(), data));
        }
        rest = after;
    }
    let number = |data: &[u8], at: usize| Some(u32::from_le_bytes(*data.get(at..)?.first_chunk()?) as usize);
    let of_kind = |wanted: u16| records.iter().filter(move |(kind, ..)| *kind == wanted);
    let mut starts: foldhash::HashSet<usize> = of_kind(START).map(|&(_, at, _)| at).collect();
    of_kind(SHEET).try_for_each(|(.., data)| starts.remove(&number(data, 0)?).then_some(()))?;

    let mut table = records.iter().skip_while(|(kind, ..)| *kind != SHARED_STRINGS);
    let first = table.next().and_then(|(.., data)| data.get(8..)).unwrap_or_default();
    let mut strings =
        SharedStrings { data: first, more: table.map_while(|&(kind, _, data)| (kind == CONTINUED).then_some(data)) };
    let lengths: Vec<usize> = std::iter::from_fn(|| strings.next_length()).collect();
    let length = |data: &[u8]| lengths.get(number(data, 6)?).copied();
    (of_kind(SHARED_STRINGS).count() <= 1)
        .then(|| of_kind(SHARED_STRING_CELL).filter_map(|(.., data)| length(data)).sum())
}

/// The table of shared strings, which goes on over further records ([MS-XLS] 2.5.293).
struct SharedStrings<'a, More> {
    data: &'a [u8],
    more: More,
}

impl<'a, More: Iterator<Item = &'a [u8]>> SharedStrings<'a, More> {
    fn next_length(&mut self) -> Option<usize> {
        let (length, mut flags) = (self.number(2)?, self.number(1)?);
        let runs = if flags & 8 == 0 { 0 } else { self.number(2)? };
        let extra = if flags & 4 == 0 { 0 } else { self.number(4)? };
        for _ in 0..length {
            // Each record says again how wide its characters are.
            if self.data.is_empty() {
                flags = self.number(1)?;
            }
            self.number(1 + (flags & 1))?;
        }
        (0..4 * runs + extra).try_for_each(|_| self.number(1).map(drop)).map(|()| length)
    }

    fn number(&mut self, bytes: usize) -> Option<usize> {
        (0..bytes).try_fold(0, |number, nth| {
            while self.data.is_empty() {
                self.data = self.more.next()?;
            }
            Some(number | usize::from(*self.data.split_off_first()?) << (8 * nth))
        })
    }
}

impl Spreadsheet for XlsFile<'_> {
    fn sheets(&self) -> Vec<(String, bool)> {
        let sheets = self.workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
    }

    fn read(&mut self, name: &str, rows: usize) -> Result<TextTable> {
        let mut writer = SheetWriter::new(Container::Xls, name, self.file_bytes, self.allowance);
        let cells = self.workbook.worksheet_range(name).map_err(unreadable)?;
        let place = |start: Option<(u32, u32)>, row: usize, at: usize| {
            start.map_or((0, 0), |(top, left)| (top + row as u32, left + at as u32))
        };
        for (row, at, cell) in cells.used_cells() {
            let cell = match cell {
                Data::Int(number) => DataRef::Int(*number),
                Data::Float(number) => DataRef::Float(*number),
                Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => DataRef::SharedString(text),
                Data::Bool(flag) => DataRef::Bool(*flag),
                Data::DateTime(time) => DataRef::DateTime(*time),
                Data::Error(error) => DataRef::Error(error.clone()),
                Data::Empty => DataRef::Empty,
            };
            writer.set(place(cells.start(), row, at), &cell, 0)?;
            if writer.rows() >= rows {
                return Ok(writer.finish());
            }
        }
        writer.end_row()?;
        let formulas = self.workbook.worksheet_formula(name).map_err(unreadable)?;
        let formulas = || formulas.used_cells().map(|(row, at, formula)| (place(formulas.start(), row, at), formula));
        let has_result = |place| cells.get_value(place).is_some_and(|cell| *cell != Data::Empty && *cell != "");
        if !formulas().any(|(place, _)| has_result(place)) {
            formulas().try_for_each(|(place, formula)| writer.note_uncalculated(place, formula))?;
        }
        Ok(writer.finish())
    }
}
