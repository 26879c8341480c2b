//! What kind of thing a cell holds.

use super::{date, names, number};
use crate::ingest::table::TextColumn;

/// What a cell looks like, before anything is known about its column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Empty,
    /// A mark such as `NA`.
    Missing,
    Number,
    Date,
    /// A time of day.
    Clock,
    /// Mostly digits, but none of the above.
    Garbled,
    Text,
}

impl Class {
    pub(crate) fn of(cell: &str) -> Self {
        if number::is_bare_number(cell) {
            return Self::Number;
        } else if date::iso(cell).is_some() {
            return Self::Date;
        }
        let digits = cell.chars().filter(|c| c.is_numeric()).count();
        if cell.is_empty() {
            Self::Empty
        } else if number::is_missing(cell) && !matches!(cell, "x" | "X" | "m" | "M") {
            // Those letters mark gaps among numbers, but are more often a name.
            Self::Missing
        } else if digits == 0 || cell.len() > 80 {
            Self::Text
        } else if date::is_date(cell) {
            Self::Date
        } else if date::is_clock(cell) {
            Self::Clock
        } else if number::is_number(cell) {
            Self::Number
        } else if 2 * digits >= cell.chars().count() && !cell.starts_with(char::is_alphabetic) {
            Self::Garbled
        } else {
            Self::Text
        }
    }

    /// What a column holds, and how many sampled cells say so. A quarter of them is enough for numbers or dates, so
    /// that a column with many typing errors is refused and not passed over.
    pub(crate) fn of_column(column: &TextColumn) -> (Self, usize) {
        let mut counts = [0; 7];
        column.sample().for_each(|cell| counts[Self::of(cell) as usize] += 1);
        let filled = counts[Self::Number as usize..].iter().sum::<usize>();
        let counted = |class: Self| (class, counts[class as usize]);
        let most = [Self::Clock, Self::Date, Self::Number].map(counted).into_iter().max_by_key(|&(_, count)| count);
        match most {
            _ if filled == 0 => counted(if counts[Self::Missing as usize] > 0 { Self::Missing } else { Self::Empty }),
            Some(typed) if 4 * typed.1 >= filled => typed,
            _ if 2 * counts[Self::Garbled as usize] >= filled => counted(Self::Garbled),
            _ => counted(Self::Text),
        }
    }

    pub(crate) fn is_data(self) -> bool {
        matches!(self, Self::Number | Self::Date | Self::Clock)
    }
}

/// The name of a month or a weekday.
pub(crate) fn is_calendar_word(cell: &str) -> bool {
    month_number(cell).is_some()
        || names::weekday_number(&cell.to_lowercase()).is_some()
        || cell.starts_with(['周', '星'])
}

/// From 1, if the cell is the name of a month.
pub(crate) fn month_number(cell: &str) -> Option<u8> {
    names::month_number(&cell.trim_end_matches('.').to_lowercase())
}
