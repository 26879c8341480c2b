//! Finds the table in a document that another program wrote, at any depth.

use serde_json::value::RawValue;

use super::fields::{JsonField, count, fields_of, first_items, is_list, is_object, is_rows, is_stamp};
use super::rows::{is_dated_rows, read_columns, read_indexed, read_indexed_columns, read_rows, read_split};
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::Class;
use crate::ingest::messages::{listed, quoted};
use crate::ingest::table::TextTable;

const DEEPEST: usize = 8;
const MOST_TABLES: usize = 50;
/// A list no longer than this may be a wrapping, such as a page's description and then its rows.
const WRAPPING_ITEMS: usize = 3;

pub(super) struct JsonTable<'a> {
    /// The names and the numbers from 1 that lead to it, joined by dots.
    path: String,
    /// The fields of the outermost object that it lies in.
    pub outer: Vec<String>,
    shape: JsonShape<'a>,
    is_dated: bool,
}

enum JsonShape<'a> {
    Rows(&'a RawValue),
    Columns(Vec<JsonField<'a>>),
    Indexed(Vec<JsonField<'a>>),
    IndexedColumns(Vec<JsonField<'a>>),
    Split { names: Vec<String>, index: Option<&'a RawValue>, rows: &'a RawValue },
}

impl JsonTable<'_> {
    pub(super) fn read(&self, limits: Allowance) -> Result<TextTable> {
        match &self.shape {
            JsonShape::Rows(rows) => read_rows(rows.get(), limits),
            JsonShape::Columns(fields) => read_columns(fields, limits),
            JsonShape::Indexed(fields) => read_indexed(fields, limits),
            JsonShape::IndexedColumns(fields) => read_indexed_columns(fields, limits),
            JsonShape::Split { names, index, rows } => read_split(names, *index, rows, limits),
        }
    }
}

/// The table at `path`, or the only one, or the only one with stamps.
pub(super) fn find<'a>(
    fields: &[JsonField<'a>],
    path: Option<&str>,
    limits: Allowance,
) -> Result<Option<JsonTable<'a>>> {
    let mut search = TableSearch { found: Vec::new(), limits };
    search.object(&[], fields)?;
    let mut tables = search.found;
    if let Some(at) = tables.iter().position(|table| Some(&*table.path) == path) {
        return Ok(Some(tables.swap_remove(at)));
    }
    if tables.iter().any(|table| table.is_dated) {
        tables.retain(|table| table.is_dated);
    }
    let paths: Vec<&str> = tables.iter().map(|table| table.path.as_str()).collect();
    let cause = match path {
        Some(path) if !tables.is_empty() => format!("the JSON has no table at {}", quoted(path)),
        _ if tables.len() > 1 => "the JSON holds several tables".to_owned(),
        _ => return Ok(tables.pop()),
    };
    let detail = format!("{cause}; set `json_path` to one of {}", listed(&paths));
    Err(Error::invalid("ambiguous_table", detail).with_choice("json_path", paths))
}

/// The items of a list that only wraps its tables, under their numbers.
pub(super) fn wrapped(list: &str) -> Option<Vec<JsonField<'_>>> {
    let items = first_items(list, WRAPPING_ITEMS + 1);
    let fields = fields_of(items.first()?.get()).ok().filter(|_| items.len() <= WRAPPING_ITEMS)?;
    let is_row = fields.iter().any(|(name, raw)| is_stamp(name, raw));
    let is_deeper = |raw: &RawValue| is_object(raw) || is_list(raw);
    let is_one_wrapping = items.len() == 1 && !is_row && fields.iter().any(|(_, raw)| is_deeper(raw));
    (is_one_wrapping || items.iter().any(|item| is_rows(item)))
        .then(|| (1..).zip(items).map(|(nth, item)| (format!("item {nth}").into(), item)).collect())
}

/// A field of an object that maps stamps or row numbers to something.
fn is_indexed((name, _): &JsonField) -> bool {
    name.parse::<f64>().is_ok_and(f64::is_finite) || Class::of(name) == Class::Date
}

struct TableSearch<'a, 'b> {
    found: Vec<JsonTable<'a>>,
    limits: Allowance<'b>,
}

impl<'a> TableSearch<'a, '_> {
    fn add(&mut self, path: &[&str], fields: &[&JsonField], shape: JsonShape<'a>, is_dated: bool) {
        let outer = path
            .first()
            .map_or_else(|| fields.iter().map(|field| field.0.to_string()).collect(), |&first| vec![first.into()]);
        self.found.push(JsonTable { path: path.join("."), outer, shape, is_dated });
    }

    fn object(&mut self, path: &[&str], fields: &[JsonField<'a>]) -> Result<()> {
        self.limits.check_wanted()?;
        let all: Vec<&JsonField> = fields.iter().collect();
        let named = |names: &[&str]| fields.iter().find(|(name, raw)| names.contains(&&**name) && is_list(raw));
        if let Some(header) = named(&["columns", "column_names", "fields"])
            && let Some(rows) = named(&["data", "rows", "values"])
                .filter(|(_, rows)| first_items(rows.get(), 1).iter().all(|row| is_list(row)))
            && let Ok(names) = serde_json::from_str(header.1.get())
        {
            let index = named(&["index"]);
            let shape = JsonShape::Split { names, index: index.map(|field| field.1), rows: rows.1 };
            self.add(path, &[header, rows, index.unwrap_or(rows)], shape, true);
        } else if !fields.is_empty() && fields.iter().all(is_indexed) {
            let is_dated = fields[0].0.len() >= 4;
            self.add(path, &all, JsonShape::Indexed(fields.to_vec()), is_dated);
        } else if let Some(columns) =
            indexed_columns(fields).filter(|columns| path.is_empty() || columns.len() == fields.len())
        {
            self.add(path, &columns.iter().collect::<Vec<_>>(), JsonShape::IndexedColumns(columns.clone()), true);
        } else if let Some(length) = fields.iter().find(|(name, raw)| is_stamps(name, raw)).map(|(_, raw)| count(raw)) {
            let mut columns = Vec::new();
            lists_within(fields, length, DEEPEST, &mut columns);
            self.add(path, &all, JsonShape::Columns(columns), true);
        } else {
            for (name, raw) in fields.iter().take_while(|_| path.len() < DEEPEST) {
                if self.found.len() < MOST_TABLES {
                    self.value(&[path, &[name]].concat(), raw)?;
                }
            }
        }
        Ok(())
    }

    fn value(&mut self, path: &[&str], raw: &'a RawValue) -> Result<()> {
        let before = self.found.len();
        if is_object(raw) {
            self.object(path, &fields_of(raw.get())?)?;
        } else if let Some(items) = wrapped(raw.get()) {
            self.object(path, &items)?;
        }
        if self.found.len() == before && is_rows(raw) {
            let holds_series = |row: &&RawValue| {
                fields_of(row.get()).is_ok_and(|fields| fields.iter().any(|field| is_dated_rows(field.1)))
            };
            let is_dated = is_dated_rows(raw) && first_items(raw.get(), 2).len() > 1
                || first_items(raw.get(), 1).iter().any(holds_series);
            self.add(path, &[], JsonShape::Rows(raw), is_dated);
        }
        Ok(())
    }
}

fn indexed_columns<'a>(fields: &[JsonField<'a>]) -> Option<Vec<JsonField<'a>>> {
    let is_column = |(_, raw): &&JsonField| {
        let is_cell = |cell: &JsonField| is_indexed(cell) && !is_object(cell.1);
        is_object(raw) && fields_of(raw.get()).is_ok_and(|cells| !cells.is_empty() && cells.iter().all(is_cell))
    };
    Some(fields.iter().filter(is_column).cloned().collect::<Vec<_>>()).filter(|columns| !columns.is_empty())
}

fn is_stamps(name: &str, raw: &RawValue) -> bool {
    matches!(first_items(raw.get(), 2)[..], [first, _] if is_stamp(name, first))
}

/// The lists of single values of one length, here or deeper.
fn lists_within<'a>(fields: &[JsonField<'a>], length: usize, depth: usize, lists: &mut Vec<JsonField<'a>>) {
    for field in fields {
        if is_list(field.1) && !is_rows(field.1) {
            lists.extend((count(field.1) == length).then(|| field.clone()));
        } else if let Some(inner) =
            fields_of(field.1.get()).ok().or_else(|| wrapped(field.1.get())).filter(|_| depth > 0)
        {
            lists_within(&inner, length, depth - 1, lists);
        }
    }
}
