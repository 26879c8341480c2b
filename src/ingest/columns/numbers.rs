//! Reading a column of numbers: one decimal mark for all of it, and one unit for each key.

use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::number::{self, Written};
use crate::ingest::cells::{Class, date};
use crate::ingest::messages::quoted;
use crate::ingest::table::{TextColumn, TextTable, TypedValues};
use crate::options::list_text;
use crate::series::{DecimalMark, Separator};

/// Enough cells to outvote a few typing errors.
const VOTES: usize = 50;
/// A longer one would not fit a query.
const LONGEST_MARK: usize = 500;
const MOST_FAULTS: usize = 1_000;

/// What the file around a column says about its numbers.
#[derive(Debug)]
pub(crate) struct NumberContext<'a> {
    given: Option<u8>,
    /// From the other columns, or from the series that these rows add to.
    shown: Option<u8>,
    /// Whether only other columns speak for decimal commas, in a file where `1,2` could as well be a list.
    doubts_commas: bool,
    separator: Option<Separator>,
    has_dotted_dates: bool,
    pub missing: &'a [String],
    allowance: Allowance<'a>,
}

#[derive(Debug, Default)]
pub(crate) struct Numbers {
    /// NaN is missing or faulty.
    pub values: Vec<f64>,
    pub faults: Vec<(usize, NumberFault)>,
    /// If all keys share it.
    pub unit: Option<String>,
    pub decimal: Option<DecimalMark>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum NumberFault {
    NotANumber,
    /// It would be one with the other decimal mark.
    OtherMark,
    /// Its unit is not that of this earlier row.
    OtherUnit(usize),
}

impl<'a> NumberContext<'a> {
    pub(crate) fn of(
        table: &TextTable,
        given: Option<DecimalMark>,
        earlier: Option<DecimalMark>,
        missing: &'a [String],
        allowance: Allowance<'a>,
    ) -> Self {
        let separator = table.reading.separator;
        let cells = || table.columns.iter().take(32).flat_map(|column| column.sample().take(16));
        let foreign = separator.is_some_and(|separator| separator != Separator::Comma);
        let written = table.columns.iter().take(32).filter(|column| !column.has_typed_fractions);
        let marked = written.flat_map(|column| column.sample().take(16)).filter(|cell| has_mark(cell));
        let mut marks = marked.filter(|cell| Class::of(cell) == Class::Number).filter_map(shown_mark);
        // Between commas a point is the custom, which only a file of decimal commas throughout overrules.
        let shown = marks.next().filter(|&mark| foreign || mark == b',' && marks.all(|other| other == mark));
        Self {
            given: given.map(DecimalMark::byte),
            shown: shown.or(earlier.map(DecimalMark::byte)),
            doubts_commas: separator == Some(Separator::Comma) && shown.is_some() && earlier.is_none(),
            separator,
            has_dotted_dates: foreign
                && cells()
                    .any(|cell| cell.matches('.').count() >= 2 && !cell.contains(['-', '/']) && date::is_date(cell)),
            missing,
            allowance,
        }
    }

    pub(crate) fn is_missing(&self, cell: &str) -> bool {
        number::is_missing(cell) || self.missing.iter().any(|mark| mark == cell)
    }
}

/// `keys` has the key of each row, or is empty.
pub(crate) fn read(column: &TextColumn, rows: usize, keys: &[u32], context: &NumberContext) -> Result<Numbers> {
    let placeholders: Vec<f64> = context.missing.iter().filter_map(|given| given.parse().ok()).collect();
    if let Some(mut values) = column.typed_values().and_then(TypedValues::numbers) {
        let mut faults = Vec::new();
        for (row, value) in values.iter_mut().enumerate() {
            if value.is_infinite() || placeholders.contains(value) {
                faults.extend(
                    (value.is_infinite() && !context.is_missing(column.get(row)))
                        .then_some((row, NumberFault::NotANumber)),
                );
                *value = f64::NAN;
            }
        }
        return Ok(Numbers { values, faults, ..Numbers::default() });
    }
    let decimal = decimal_mark(column, rows, context)?;
    let mark = decimal.unwrap_or(b'.');
    let decimal = decimal.map(|mark| if mark == b',' { DecimalMark::Comma } else { DecimalMark::Point });
    let mut numbers = Numbers { values: Vec::with_capacity(rows), decimal, ..Numbers::default() };
    let mut units = Units::default();
    for row in 0..rows {
        context.allowance.check_wanted_at(row)?;
        // One fault refuses a series with no keys, so there is no need to find a million.
        if keys.is_empty() && numbers.faults.len() > MOST_FAULTS {
            numbers.values.resize(rows, f64::NAN);
            break;
        }
        let cell = column.get(row);
        let value = number::simple(cell, mark).or_else(|| {
            if context.is_missing(cell) {
                return Some(f64::NAN);
            }
            let written = Written::of(cell);
            let value = written.as_ref().and_then(|written| written.value(mark)).or_else(|| number::flag(cell));
            match (written, value) {
                (Some(written), Some(_)) => units.note(row, written.unit),
                (_, None) if number::is_number(cell) => numbers.faults.push((row, NumberFault::OtherMark)),
                (_, None) => numbers.faults.push((row, NumberFault::NotANumber)),
                (None, Some(_)) => {}
            }
            value
        });
        numbers.values.push(value.filter(|value| !placeholders.contains(value)).unwrap_or(f64::NAN));
    }
    units.check(keys, &mut numbers);
    Ok(numbers)
}

impl NumberFault {
    /// `place` says where a row is, and `marks` are those that `missing` lists already.
    pub(crate) fn error(
        self,
        column: &TextColumn,
        row: usize,
        marks: &[String],
        place: impl Fn(usize) -> String,
    ) -> Error {
        let (here, cell) = (place(row), quoted(column.get(row)));
        match self {
            Self::NotANumber => {
                let detail = format!(
                    "{here}: {cell} is not a number; correct it, or list it in `missing` if it marks a missing value"
                );
                let error = Error::invalid("invalid_number", detail);
                let marks = marks.iter().map(String::as_str).chain([column.get(row)]);
                if column.get(row).len() > LONGEST_MARK {
                    error
                } else {
                    error.with_choice("missing", [list_text(marks)])
                }
            }
            Self::OtherMark => {
                let detail =
                    format!("{here}: {cell} does not have the column's decimal mark; correct it, or set `decimal`");
                Error::invalid("invalid_number", detail)
            }
            Self::OtherUnit(earlier) => {
                let (there, other) = (place(earlier), quoted(column.get(earlier)));
                Error::invalid(
                    "mixed_units",
                    format!("{here}: {cell} is not in the unit of {other} in {there}; write all values in one unit"),
                )
            }
        }
    }
}

/// The decimal mark, if the cell can be read with only one.
fn shown_mark(cell: &str) -> Option<u8> {
    let written = Written::of(cell)?;
    match (written.value(b'.'), written.value(b',')) {
        (Some(_), None) => Some(b'.'),
        (None, Some(_)) => Some(b','),
        _ => None,
    }
}

fn has_mark(cell: &str) -> bool {
    memchr::memchr2(b'.', b',', cell.as_bytes()).is_some()
}

/// None if it makes no difference.
fn decimal_mark(column: &TextColumn, rows: usize, context: &NumberContext) -> Result<Option<u8>> {
    if column.has_typed_fractions {
        return Ok(Some(b'.'));
    }
    if context.given.is_some() || !has_mark(column.text()) {
        return Ok(context.given);
    }
    let marked = || (0..rows).map(|row| column.get(row)).filter(|cell| has_mark(cell));
    // Most cells of a column with three decimals say nothing, and are passed over without being cut up.
    let is_silent = |cell: &str| matches!(cell.as_bytes(), [b'1'..=b'9', .., b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] if cell.len() <= 7);
    let votes: Vec<u8> = marked().filter(|cell| !is_silent(cell)).filter_map(shown_mark).take(VOTES).collect();
    if !votes.is_empty() {
        return Ok(Some(if 2 * votes.iter().filter(|&&mark| mark == b',').count() > votes.len() {
            b','
        } else {
            b'.'
        }));
    }
    let differs = |cell: &&str| Written::of(cell).is_some_and(|written| written.value(b'.') != written.value(b','));
    let Some(cell) = marked().find(differs) else { return Ok(None) };
    let (mark, other) = if cell.contains(',') { (b',', b'.') } else { (b'.', b',') };
    let by_custom = match (mark, context.separator) {
        _ if context.has_dotted_dates && mark == b',' => Some(b','),
        (b'.', Some(Separator::Semicolon)) => None,
        (b'.', _) => (!context.has_dotted_dates).then_some(b'.'),
        (_, Some(Separator::Semicolon)) => Some(b','),
        (_, Some(Separator::Comma)) => Some(b'.'),
        _ => cell.contains(['$', '£']).then_some(b'.'),
    };
    let by_size = || groups_thousands(column, rows, mark).map(|groups| if groups { other } else { mark });
    let is_clear = |_: &u8| !(context.doubts_commas && mark == b',');
    context.shown.filter(is_clear).or_else(by_size).or(by_custom.filter(is_clear)).map(Some).ok_or_else(|| {
        let detail = format!(
            "in column {}, the {} in {} may be a decimal mark or may separate thousands; set `decimal` to point or comma",
            quoted(&column.name),
            if mark == b',' { "comma" } else { "point" },
            quoted(cell)
        );
        Error::invalid("ambiguous_number", detail).with_choice("decimal", ["point", "comma"])
    })
}

/// Where `987` stands beside `1.012`, the mark separates thousands: with three fixed decimals no cell would lack it.
fn groups_thousands(column: &TextColumn, rows: usize, mark: u8) -> Option<bool> {
    let (mut bare, mut marked) = (Vec::new(), Vec::new());
    for cell in (0..rows.min(10_000)).map(|row| column.get(row)) {
        let size = Written::of(cell).and_then(|written| written.value(mark)).map(f64::abs);
        if has_mark(cell) { &mut marked } else { &mut bare }.extend(size.filter(|&size| size > 0.0 && size != 999.0));
    }
    let most = bare.iter().copied().reduce(f64::max)?;
    let least = marked.iter().copied().reduce(f64::min)?;
    if most >= 1_000.0 { Some(false) } else { (most >= 100.0 && most > 30.0 * least).then_some(true) }
}

/// The rows that have a unit, each with the first row that had the same.
#[derive(Default)]
struct Units {
    first_rows: foldhash::HashMap<String, usize>,
    rows: Vec<(usize, usize)>,
}

impl Units {
    fn note(&mut self, row: usize, mut unit: String) {
        if unit.len() > 3 && unit.ends_with('s') && !unit.contains('/') {
            unit.pop();
        }
        if !unit.is_empty() {
            self.rows.push((row, *self.first_rows.entry(unit).or_insert(row)));
        }
    }

    fn check(self, keys: &[u32], numbers: &mut Numbers) {
        if self.rows.is_empty() {
            return;
        }
        let key = |row: usize| keys.get(row).copied().unwrap_or(0);
        let optional: foldhash::HashSet<usize> =
            self.first_rows.iter().filter(|(unit, _)| number::may_be_left_out(unit)).map(|(_, &row)| row).collect();
        let mut firsts = foldhash::HashMap::default();
        self.rows.iter().for_each(|&(row, unit)| _ = firsts.entry(key(row)).or_insert((row, unit)));
        let mut with_units = self.rows.iter().peekable();
        for (row, value) in numbers.values.iter_mut().enumerate() {
            let unit = with_units.next_if(|&&(at, _)| at == row).map(|&(_, unit)| unit);
            let Some(&(first, expected)) = firsts.get(&key(row)) else { continue };
            let is_same = unit.map_or_else(|| optional.contains(&expected), |unit| unit == expected);
            if !is_same && *value != 0.0 && !value.is_nan() {
                numbers.faults.push((row, NumberFault::OtherUnit(first)));
                *value = f64::NAN;
            }
        }
        numbers.unit = (self.first_rows.len() == 1).then(|| self.first_rows.into_keys().collect());
    }
}
