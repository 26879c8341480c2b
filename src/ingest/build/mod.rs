//! Rows to points. An upload finds its calendar and is then a write to an empty series, so that it, an append and a
//! scenario are cleaned by the same rules.

mod align;
pub(crate) mod append;
mod checks;
mod duplicates;
mod identity;
mod part_periods;
mod records;
pub(crate) mod removal;
pub(crate) mod scenario;
mod size;
pub(crate) mod upload;
mod write;

pub(crate) use self::records::Records;
