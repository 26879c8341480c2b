//! Excel workbooks.

use std::io::{self, Cursor};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxFormulaMetadata};
use memchr::memmem;

use super::sheet::{SheetWriter, Spreadsheet, unreadable};
use crate::error::Result;
use crate::ingest::allowance::Allowance;
use crate::ingest::messages::too_large_inflated;
use crate::ingest::source::body::copy;
use crate::ingest::table::TextTable;
use crate::series::Container;

pub(super) struct XlsxFile<'a> {
    workbook: Xlsx<Cursor<&'a [u8]>>,
    survey: Survey,
    allowance: Allowance<'a>,
}

#[derive(Default)]
struct Survey {
    inflated_bytes: usize,
    has_formulas: bool,
    /// A library that cannot calculate asks Excel to, and may leave 0 as each result.
    asks_for_calculation: bool,
}

/// Looks for a mark in what is written to it.
struct Spotter {
    mark: &'static [u8],
    recent: Vec<u8>,
    has_seen: bool,
}

impl io::Write for Spotter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.recent.drain(..self.recent.len().saturating_sub(self.mark.len()));
        self.recent.extend_from_slice(bytes);
        self.has_seen |= memmem::find(&self.recent, self.mark).is_some();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An archive may understate its sizes, so they are also measured.
fn survey(bytes: &[u8], allowance: Allowance) -> Result<Survey> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut survey, mut held) = (Survey::default(), 0);
    for at in 0..archive.len() {
        let mut entry = archive.by_index(at).map_err(unreadable)?;
        let (stated, room) = (entry.size() as usize, allowance.max_body_bytes - survey.inflated_bytes);
        let is_sheet = entry.name_raw().starts_with(b"xl/worksheets/");
        let mark: &[u8] = if is_sheet { b"f>" } else { b"fullCalcOnLoad" };
        let mut spotter = Spotter { mark, recent: Vec::new(), has_seen: false };
        let size =
            if stated > room { stated } else { copy(&mut entry, &mut spotter, room.saturating_add(1), allowance)? };
        if size > room {
            return Err(too_large_inflated("the workbook", &allowance));
        }
        survey.inflated_bytes += size;
        *if is_sheet { &mut survey.has_formulas } else { &mut survey.asks_for_calculation } |= spotter.has_seen;
        // Sheets are streamed. Strings and styles are held, in several times their size.
        held += if is_sheet { 0 } else { 4 * size };
    }
    allowance.check_memory(held).map(|()| survey)
}

impl<'a> XlsxFile<'a> {
    pub(super) fn open(bytes: &'a [u8], allowance: Allowance<'a>) -> Result<Self> {
        let survey = survey(bytes, allowance)?;
        Ok(Self { workbook: Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?, survey, allowance })
    }

    /// A program calculates all formulas or none, so the first result ends the search.
    fn find_uncalculated(&mut self, name: &str, writer: &mut SheetWriter) -> Result<()> {
        for is_noting in [false, true] {
            let mut cells = self.workbook.worksheet_cells_reader(name).map_err(unreadable)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
                self.allowance.check_wanted()?;
                let formula = match &cell.formula {
                    None => continue,
                    Some(XlsxFormulaMetadata::Normal { formula } | XlsxFormulaMetadata::Shared { formula, .. }) => {
                        formula
                    }
                    Some(_) => "",
                };
                let is_zero = match cell.value {
                    DataRef::Float(result) => result == 0.0,
                    DataRef::DateTime(result) => result.as_f64() == 0.0,
                    _ => false,
                };
                if !(cell.value == DataRef::Empty || is_zero && self.survey.asks_for_calculation) {
                    return Ok(());
                } else if is_noting {
                    writer.note_uncalculated(cell.pos, formula)?;
                }
            }
        }
        Ok(())
    }
}

impl Spreadsheet for XlsxFile<'_> {
    fn sheets(&self) -> Vec<(String, bool)> {
        let sheets = self.workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
    }

    fn read(&mut self, name: &str, rows: usize) -> Result<TextTable> {
        let mut writer = SheetWriter::new(Container::Xlsx, name, self.survey.inflated_bytes, self.allowance);
        let mut cells = self.workbook.worksheet_cells_reader(name).map_err(unreadable)?;
        // A code such as 00042 is often the number 42 with a format of zeros.
        let zeros = |code: &str| if code.len() < 32 && code.bytes().all(|byte| byte == b'0') { code.len() } else { 0 };
        let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
        let widths: Vec<usize> = formats.map(|format| format.map_or(0, |format| zeros(&format.format_code))).collect();
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
            writer.set(cell.get_position(), cell.get_value(), widths.get(style).copied().unwrap_or(0))?;
            if writer.rows() >= rows {
                return Ok(writer.finish());
            }
        }
        drop(cells);
        writer.end_row()?;
        if self.survey.has_formulas {
            self.find_uncalculated(name, &mut writer)?;
        }
        Ok(writer.finish())
    }
}
