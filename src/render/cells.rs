//! What every format is written from: typed columns, and rows of cells.

use crate::series::Calendar;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CellKind {
    Text,
    Count,
    Stamp,
    Number,
    Flag,
    Words,
}

pub(crate) struct ReplyColumn {
    pub name: String,
    pub kind: CellKind,
}

pub(crate) enum Cell<'a> {
    Text(&'a str),
    Count(usize),
    /// A step and its stamp, which is empty in a series with no stamps.
    Stamp(i64, &'a str),
    /// NaN where there is none.
    Number(f64),
    Flag(bool),
    /// Ours, so they need no escaping.
    Words(&'a [&'static str]),
}

/// The rows of one reply.
pub(crate) trait RowSource: Send + 'static {
    fn columns(&self) -> Vec<ReplyColumn>;

    fn row_count(&self) -> usize;

    /// What the steps of its stamps are on.
    fn calendar(&self) -> &Calendar;

    /// Hands `cell` the next row, a cell of each column's kind, or returns false after the last.
    fn next_row(&mut self, cell: impl FnMut(Cell)) -> bool;

    /// Goes back to before the first row.
    fn rewind(&mut self);
}

impl ReplyColumn {
    pub(crate) fn new(name: impl Into<String>, kind: CellKind) -> Self {
        Self { name: name.into(), kind }
    }
}

/// The `by` columns that rows show. One that is called `key` and stands alone is there already.
pub(super) fn shown_labels(by: &[String]) -> &[String] {
    if by == ["key"] { &[] } else { by }
}

/// Adds columns for users' names. One that is taken gets an underscore.
pub(super) fn add_labels(columns: &mut Vec<ReplyColumn>, by: &[String]) {
    for name in shown_labels(by) {
        let mut name = name.clone();
        while columns.iter().any(|column| column.name == name) {
            name.push('_');
        }
        columns.push(ReplyColumn::new(name, CellKind::Text));
    }
}
