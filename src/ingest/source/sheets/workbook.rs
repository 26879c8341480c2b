//! Which sheet of a workbook to read.

use super::ods::OdsFile;
use super::sheet::{Spreadsheet, unreadable};
use super::xls::XlsFile;
use super::xlsx::XlsxFile;
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::Class;
use crate::ingest::messages::{contained, listed, quoted};
use crate::ingest::table::TextTable;

/// A sheet with fewer numbers and dates than this is a cover or a page of notes.
const FEWEST_DATA_CELLS: usize = 6;
const TELLING_ROWS: usize = 200;
/// One that comes later is read only by its name.
const MOST_SHEETS: usize = 1_000;

pub(crate) fn read_xlsx(bytes: &[u8], sheet: Option<&str>, allowance: Allowance) -> Result<TextTable> {
    read(|| XlsxFile::open(bytes, allowance), sheet)
}

pub(crate) fn read_xls(bytes: &[u8], sheet: Option<&str>, allowance: Allowance) -> Result<TextTable> {
    read(|| XlsFile::open(bytes, allowance), sheet)
}

/// `content` is the archive's `content.xml`.
pub(crate) fn read_ods(content: &[u8], sheet: Option<&str>, allowance: Allowance) -> Result<TextTable> {
    read(|| OdsFile::open(content, allowance), sheet)
}

fn read<File: Spreadsheet>(open: impl FnOnce() -> Result<File>, wanted: Option<&str>) -> Result<TextTable> {
    contained(unreadable, || {
        let mut workbook = open()?;
        let name = wanted.map_or_else(|| Ok(None), |wanted| named(&workbook, wanted).map(Some))?;
        let name = name.map_or_else(|| with_data(&mut workbook), Ok)?;
        workbook.read(&name, usize::MAX)
    })
}

fn named(workbook: &dyn Spreadsheet, wanted: &str) -> Result<String> {
    let names: Vec<String> = workbook.sheets().into_iter().map(|(name, _)| name).collect();
    let alike = || names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
    let by_number = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    names.iter().find(|name| *name == wanted).or_else(alike).or_else(by_number).cloned().ok_or_else(|| {
        let detail = format!("`sheet` is {}, but the sheets are {}", quoted(wanted), listed(&names));
        Error::invalid("unknown_sheet", detail).with_choice("sheet", &names)
    })
}

fn with_data(workbook: &mut dyn Spreadsheet) -> Result<String> {
    let mut filled = Vec::new();
    for (name, _) in workbook.sheets().into_iter().filter(|(_, is_visible)| *is_visible).take(MOST_SHEETS) {
        let head = workbook.read(&name, TELLING_ROWS)?;
        let cells = head.columns.iter().flat_map(|column| (0..head.rows()).map(|row| column.get(row)));
        filled.push((name, cells.filter(|cell| Class::of(cell).is_data()).take(FEWEST_DATA_CELLS).count()));
    }
    let most = filled.iter().map(|&(_, cells)| cells).max();
    match &filled.into_iter().filter(|&(_, cells)| Some(cells) == most).map(|(name, _)| name).collect::<Vec<_>>()[..] {
        [] => Err(Error::invalid("no_data", "the workbook has no visible sheet; name one with `sheet`")),
        [name] => Ok(name.clone()),
        several => {
            let detail = format!("the workbook has several sheets; set `sheet` to one of {}", listed(several));
            Err(Error::invalid("ambiguous_sheet", detail).with_choice("sheet", several))
        }
    }
}
