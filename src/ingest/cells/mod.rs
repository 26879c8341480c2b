//! Reading one cell.

mod cjk;
mod class;
pub(crate) mod date;
mod names;
pub(crate) mod number;
mod text;
pub(crate) mod vocabulary;

pub(crate) use self::class::{Class, is_calendar_word, month_number};
pub(crate) use self::text::{composed, loosely};
