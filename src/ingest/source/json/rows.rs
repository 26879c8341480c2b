//! JSON's shapes of a table.

use std::borrow::Cow;

use foldhash::HashMap;
use serde_json::value::RawValue;

use super::fields::{JsonField, JsonText, count, fields_of, first_items, is_list, is_object, is_rows, is_stamp};
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::messages::quoted;
use crate::ingest::source::json_items::{for_each, syntax};
use crate::ingest::table::{TableBuilder, TextTable};
use crate::series::Container;

/// A row's objects and short lists are opened this deep.
const DEEPEST: usize = 4;
const SHORT_LIST: usize = 16;
/// Names and labels are repeated for each cell or row under them, so they must be short and few.
const LONGEST_NAME: usize = 200;
const LONGEST_LABELS: usize = 1_000;

/// A list of objects, of lists or of single cells.
pub(crate) fn read_rows(text: &str, limits: Allowance) -> Result<TextTable> {
    let mut rows = JsonRows::new(Container::Json, text.len(), limits);
    for_each(text, |row| rows.add(row))?;
    Ok(rows.builder.table)
}

pub(super) fn read_lines(text: &str, limits: Allowance) -> Result<TextTable> {
    let mut rows = JsonRows::new(Container::Jsonl, text.len(), limits);
    for row in serde_json::Deserializer::from_str(text).into_iter() {
        rows.add(row.map_err(|error| syntax(text, error))?)?;
    }
    Ok(rows.builder.table)
}

/// A list for each column.
pub(super) fn read_columns(fields: &[JsonField], limits: Allowance) -> Result<TextTable> {
    let mut table = TableBuilder::new(Container::Json, 0, limits).table;
    let mut held = 0;
    for (name, raw) in fields {
        let mut one = read_rows(raw.get(), limits.holding(held))?;
        if one.columns.len() != 1 || !table.columns.is_empty() && one.rows() != table.rows() {
            let detail = format!("{} must be a list of single values, as long as the list of stamps", quoted(name));
            return Err(Error::invalid("invalid_option", detail));
        }
        one.columns[0].name = name.to_string();
        held += one.columns[0].bytes() + 4 * one.rows();
        table.columns.append(&mut one.columns);
        (table.lines, table.is_named) = (one.lines, true);
    }
    Ok(table)
}

/// An object from stamps or row numbers to values, or to rows.
pub(super) fn read_indexed(fields: &[JsonField], limits: Allowance) -> Result<TextTable> {
    let mut rows = JsonRows::new(Container::Json, bytes_of(fields), limits);
    let has_rows = fields.first().is_some_and(|(_, row)| is_object(row));
    rows.builder.table.is_named = has_rows;
    rows.position("", 0)?;
    for (at, (index, row)) in fields.iter().enumerate() {
        rows.builder.set(0, index)?;
        if has_rows {
            rows.set_fields("", &fields_of(row.get())?, 1)?;
        } else {
            set_cell(&mut rows.builder, 1, row)?;
        }
        rows.builder.end_row(at + 1)?;
    }
    Ok(rows.builder.table)
}

/// For each column an object from stamps or row numbers to its cells, as pandas writes a frame by default.
pub(super) fn read_indexed_columns(fields: &[JsonField], limits: Allowance) -> Result<TextTable> {
    // A cell takes six bytes or more, and is held as a field.
    let held = bytes_of(fields) / 6 * size_of::<JsonField>();
    limits.check_memory(held)?;
    let limits = limits.holding(held);
    let columns: Vec<Vec<JsonField>> = fields.iter().map(|(_, raw)| fields_of(raw.get())).collect::<Result<_>>()?;
    let mut builder = TableBuilder::new(Container::Json, bytes_of(fields), limits);
    builder.table.is_named = true;
    for (at, ((name, _), cells)) in fields.iter().zip(&columns).enumerate() {
        if !cells.iter().map(|cell| &cell.0).eq(columns[0].iter().map(|cell| &cell.0)) {
            let detail =
                format!("{} and {} must have the same rows, in the same order", quoted(&fields[0].0), quoted(name));
            return Err(Error::invalid("invalid_row", detail));
        }
        builder.column(1 + at)?.name = name.to_string();
    }
    for (row, (index, _)) in columns.first().into_iter().flatten().enumerate() {
        builder.set(0, index)?;
        columns.iter().enumerate().try_for_each(|(at, cells)| set_cell(&mut builder, 1 + at, cells[row].1))?;
        builder.end_row(row + 1)?;
    }
    Ok(builder.table)
}

/// Rows as lists, with their columns' names and perhaps an index beside them.
pub(super) fn read_split(
    names: &[String],
    index: Option<&RawValue>,
    rows: &RawValue,
    limits: Allowance,
) -> Result<TextTable> {
    let mut table = read_rows(rows.get(), limits)?;
    table.columns.iter_mut().zip(names).for_each(|(column, name)| column.name.clone_from(name));
    table.is_named = true;
    if let Some(index) = index.filter(|index| count(index) == table.rows()) {
        let mut index = read_rows(index.get(), limits)?.columns;
        index.iter_mut().for_each(|column| column.name.clear());
        table.columns.splice(..0, index);
    }
    Ok(table)
}

fn bytes_of(fields: &[JsonField]) -> usize {
    fields.iter().map(|(name, raw)| name.len() + raw.get().len()).sum()
}

/// How much of a row lies deeper than its own fields. The first row decides.
#[derive(Clone, PartialEq)]
enum RowDepth {
    Flat,
    /// It lacks a stamp or a number, so its objects and short lists are opened.
    Opened,
    /// It is one series, whose rows are in this field. Its other fields hold for them all.
    Series(String),
}

struct JsonRows<'a> {
    builder: TableBuilder<'a>,
    positions: HashMap<String, usize>,
    /// The first character of the first row, which all rows must be like.
    opening: Option<u8>,
    depth: Option<RowDepth>,
    count: usize,
}

impl RowDepth {
    fn of(fields: &[JsonField]) -> Self {
        let is_number = |(name, raw): &JsonField| {
            !is_stamp(name, raw) && (raw.get() == "null" || raw.get().trim_matches('"').parse::<f64>().is_ok())
        };
        let has_stamp = fields.iter().any(|(name, raw)| is_stamp(name, raw));
        match fields.iter().find(|(_, raw)| !has_stamp && is_dated_rows(raw)) {
            Some((name, _)) => Self::Series(name.to_string()),
            None if has_stamp && fields.iter().any(is_number) => Self::Flat,
            None if fields.iter().any(|(_, raw)| is_object(raw) || is_list(raw))
                && (has_stamp || !fields.iter().any(is_number)) =>
            {
                Self::Opened
            }
            None => Self::Flat,
        }
    }
}

/// A list whose first row has a stamp in it.
pub(super) fn is_dated_rows(raw: &RawValue) -> bool {
    is_rows(raw)
        && first_items(raw.get(), 1).first().is_some_and(|row| match fields_of(row.get()) {
            Ok(fields) => fields.iter().any(|(name, cell)| is_stamp(name, cell)),
            Err(_) => first_items(row.get(), SHORT_LIST).iter().any(|cell| is_stamp("", cell)),
        })
}

impl<'a> JsonRows<'a> {
    fn new(format: Container, bytes: usize, limits: Allowance<'a>) -> Self {
        let builder = TableBuilder::new(format, bytes, limits);
        Self { builder, positions: HashMap::default(), opening: None, depth: None, count: 0 }
    }

    fn add(&mut self, row: &RawValue) -> Result<()> {
        let text = row.get();
        let opening = text.bytes().next().filter(|byte| matches!(byte, b'{' | b'[')).unwrap_or(0);
        if *self.opening.get_or_insert(opening) != opening {
            let detail =
                format!("row {} is {}, which is not of the same kind as the first", self.count + 1, quoted(text));
            return Err(Error::invalid("invalid_row", detail));
        }
        self.builder.table.is_named = opening != b'[';
        match opening {
            b'{' => {
                let mut fields = fields_of(text)?;
                match self.depth.get_or_insert_with(|| RowDepth::of(&fields)) {
                    RowDepth::Series(name) => {
                        let at = fields.iter().position(|field| field.0 == *name);
                        return at.map_or(Ok(()), |at| self.add_series(fields.remove(at).1, &fields));
                    }
                    RowDepth::Opened => self.set_fields("", &fields, DEEPEST)?,
                    RowDepth::Flat => self.set_fields("", &fields, 0)?,
                }
            }
            b'[' => {
                let mut places = 0..;
                for_each(text, |cell| set_cell(&mut self.builder, places.next().unwrap_or_default(), cell))?;
            }
            _ => {
                self.position("value", 0)?;
                set_cell(&mut self.builder, 0, row)?;
            }
        }
        self.end_row()
    }

    fn add_series(&mut self, rows: &RawValue, shared: &[JsonField]) -> Result<()> {
        let shared = shared.iter().filter(|field| bytes_of(std::slice::from_ref(field)) <= LONGEST_LABELS);
        let shared: Vec<JsonField> = shared.take(2 * SHORT_LIST).cloned().collect();
        for_each(rows.get(), |row: &RawValue| {
            self.set_fields("", &parts(row, "item ")?, 0)?;
            self.set_fields("", &shared, 1)?;
            self.end_row()
        })
    }

    fn end_row(&mut self) -> Result<()> {
        self.count += 1;
        self.builder.end_row(self.count).map(drop)
    }

    /// An opened field's parts are named after it, as in `metrics.users`.
    fn set_fields(&mut self, prefix: &str, fields: &[JsonField], depth: usize) -> Result<()> {
        for (likely, (name, cell)) in fields.iter().enumerate() {
            let name = if prefix.is_empty() { Cow::Borrowed(&**name) } else { Cow::Owned(format!("{prefix}.{name}")) };
            if depth > 0
                && name.len() <= LONGEST_NAME
                && (is_object(cell) || is_list(cell) && count(cell) <= SHORT_LIST)
            {
                self.set_fields(&name, &parts(cell, "")?, depth - 1)?;
            } else {
                let at = self.position(&name, likely)?;
                set_cell(&mut self.builder, at, cell)?;
            }
        }
        Ok(())
    }

    fn position(&mut self, name: &str, likely: usize) -> Result<usize> {
        let columns = &self.builder.table.columns;
        if columns.get(likely).is_some_and(|column| column.name == name) {
            return Ok(likely);
        } else if let Some(&at) = self.positions.get(name) {
            return Ok(at);
        }
        let at = columns.len();
        self.builder.name_column(at, name)?;
        Ok(*self.positions.entry(name.to_owned()).or_insert(at))
    }
}

/// An object's fields, or a short list's items under their numbers.
fn parts<'a>(raw: &'a RawValue, word: &str) -> Result<Vec<JsonField<'a>>> {
    if !is_list(raw) {
        return fields_of(raw.get());
    }
    Ok((1..).zip(first_items(raw.get(), SHORT_LIST)).map(|(nth, item)| (format!("{word}{nth}").into(), item)).collect())
}

fn set_cell(builder: &mut TableBuilder, at: usize, cell: &RawValue) -> Result<()> {
    let raw = cell.get();
    match raw.as_bytes()[0] {
        b'"' => builder.set(at, &serde_json::from_str::<JsonText>(raw).map_err(|error| syntax(raw, error))?.0),
        b'-' | b'0'..=b'9' => builder.set_number(at, raw),
        _ => builder.set(at, raw),
    }
}
