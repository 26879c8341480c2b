//! Spreadsheets.

mod ods;
mod sheet;
mod workbook;
mod xls;
mod xlsx;

pub(super) use self::workbook::{read_ods, read_xls, read_xlsx};
