//! Cells that their container held as numbers or stamps. They are printed only where text is asked of them: for a
//! sample, a key or a message.

use std::fmt::Write;
use std::sync::OnceLock;

use crate::series::Zone;
use crate::series::civil::{DAY, MINUTE, SECOND, WRITABLE, datetime_of};

/// A null among whole numbers.
pub(crate) const NULL: i64 = i64::MIN;

/// Rows are printed this many at a time.
const BLOCK_ROWS: usize = 32;

#[derive(Debug, Clone)]
pub(crate) enum TypedValues {
    /// NaN is null.
    Floats(Vec<f64>),
    Whole(Vec<i64>, WholeMeaning),
}

/// Times are in microseconds.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum WholeMeaning {
    Signed,
    /// The bits of a `u64`.
    Unsigned,
    Flag,
    TimeOfDay,
    /// A date, or a date and a time with no zone.
    Wall,
    Instant(Zone),
}

#[derive(Debug, Clone)]
pub(super) struct TypedCells {
    pub values: TypedValues,
    /// Each block's text, and where its cells end.
    printed: Vec<OnceLock<(String, Vec<u32>)>>,
    /// A library with no type for dates holds them as midnights.
    has_times: bool,
}

impl TypedValues {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Floats(values) => values.len(),
            Self::Whole(values, _) => values.len(),
        }
    }

    pub(super) fn is_null(&self, row: usize) -> bool {
        match self {
            Self::Floats(values) => values.get(row).is_none_or(|value| value.is_nan()),
            Self::Whole(values, _) => values.get(row).is_none_or(|&value| value == NULL),
        }
    }

    /// None for times.
    pub(crate) fn numbers(&self) -> Option<Vec<f64>> {
        let convert = |values: &[i64], number: fn(i64) -> f64| {
            Some(values.iter().map(|&value| if value == NULL { f64::NAN } else { number(value) }).collect())
        };
        match self {
            Self::Floats(values) => Some(values.clone()),
            Self::Whole(values, WholeMeaning::Signed | WholeMeaning::Flag) => convert(values, |value| value as f64),
            Self::Whole(values, WholeMeaning::Unsigned) => convert(values, |value| value as u64 as f64),
            Self::Whole(..) => None,
        }
    }
}

impl TypedCells {
    pub(super) fn new(values: TypedValues) -> Self {
        let has_times = match &values {
            TypedValues::Whole(walls, WholeMeaning::Wall) => walls.iter().any(|&wall| wall != NULL && wall % DAY != 0),
            _ => false,
        };
        Self { printed: vec![OnceLock::new(); values.len().div_ceil(BLOCK_ROWS)], has_times, values }
    }

    #[cold]
    pub(super) fn text(&self, row: usize) -> &str {
        let (block, at) = (row / BLOCK_ROWS, row % BLOCK_ROWS);
        let print = || {
            let mut text = String::new();
            let end = |row: usize| {
                // Writing to a String cannot fail.
                let _ = self.print(row, &mut text);
                text.len() as u32
            };
            let ends = (block * BLOCK_ROWS..(block + 1) * BLOCK_ROWS).map(end).collect();
            (text, ends)
        };
        let Some((text, ends)) = self.printed.get(block).map(|printed| printed.get_or_init(print)) else { return "" };
        &text[at.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[at] as usize]
    }

    fn print(&self, row: usize, out: &mut String) -> std::fmt::Result {
        let (value, meaning) = match &self.values {
            values if values.is_null(row) => return Ok(()),
            TypedValues::Floats(values) if values[row] == 0.0 || (1e-9..1e21).contains(&values[row].abs()) => {
                return write!(out, "{}", values[row]);
            }
            TypedValues::Floats(values) => return write!(out, "{:e}", values[row]),
            TypedValues::Whole(values, meaning) => (values[row], meaning),
        };
        match meaning {
            WholeMeaning::Unsigned => write!(out, "{}", value as u64),
            WholeMeaning::Flag => write!(out, "{}", value != 0),
            WholeMeaning::Signed => write!(out, "{value}"),
            _ if !WRITABLE.contains(&value) => out.write_str("outside the years 1 to 9999"),
            WholeMeaning::TimeOfDay => write!(out, "{}", datetime_of(value).time()),
            WholeMeaning::Wall if self.has_times => write!(out, "{}", datetime_of(value)),
            WholeMeaning::Wall => write!(out, "{}", datetime_of(value).date()),
            WholeMeaning::Instant(zone) => {
                let minutes = i64::from(zone.offset_at(value)) * SECOND / MINUTE;
                let (wall, sign) = (datetime_of(value + minutes * MINUTE), if minutes < 0 { '-' } else { '+' });
                write!(out, "{wall}{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
            }
        }
    }
}
