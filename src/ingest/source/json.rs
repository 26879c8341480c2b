//! JSON and JSON Lines. Nothing is built for a row or a cell but its text in the table.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{Deserializer, Error as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::body::{BodyContent, Purpose};
use super::json_items::{for_each, syntax};
use super::prometheus;
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::vocabulary::{self, TimeName};
use crate::ingest::messages::{malformed, quoted, too_large};
use crate::ingest::options::is_list_option;
use crate::ingest::table::{TableBuilder, TextTable};
use crate::options::Options;
use crate::series::Container;

/// An option is parsed into a tree many times its size. The largest are a one-call forecast's `future` rows.
const MAX_OPTION_BYTES: usize = 8 << 20;
const TREE_TIMES: usize = 40;

#[derive(Deserialize)]
struct JsonText<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's fields, in order and not yet parsed.
struct JsonFields<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

pub(crate) fn read(text: &str, purpose: Purpose, options: &mut Options, limits: Allowance) -> Result<BodyContent> {
    if text.starts_with('[') && !is_lines(text) {
        return read_list(text, purpose, limits);
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<JsonFields>();
    let first =
        if text.starts_with('{') { stream.next().transpose().map_err(|error| syntax(text, error))? } else { None };
    let Some(JsonFields(mut fields)) = first.filter(|_| text[stream.byte_offset()..].trim().is_empty()) else {
        return read_lines(text, limits);
    };
    let position =
        |names: &[&str]| fields.iter().position(|(name, raw)| names.contains(&&**name) && raw.get() != "null");
    if position(&["status"]).is_some() && position(&["data", "errorType"]).is_some_and(|at| !is_list(fields[at].1)) {
        return Ok(BodyContent::Table(Box::new(prometheus::read(text, &limits)?)));
    }
    let named = position(if purpose == Purpose::Future { &["future", "rows"] } else { &["values", "rows", "points"] });
    let is_rows =
        |raw: &RawValue| raw.get().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[']));
    let rows = named.or_else(|| fields.iter().position(|(name, raw)| name != "future" && is_rows(raw)));
    let stamps = fields
        .iter()
        .find(|(name, raw)| is_list(raw) && name != "time" && vocabulary::time_name(name) == TimeName::Stamp);
    let stamps = stamps
        .or_else(|| fields.iter().find(|(name, raw)| name == "time" && count(raw) > 6))
        .map(|field| count(field.1));
    let source = match (stamps, rows) {
        (Some(length), _) => {
            let is_column = |(name, raw): &mut (Cow<str>, &RawValue)| {
                name == "values" || count(raw) == length && !is_list_option(name)
            };
            read_columns(&fields.extract_if(.., is_column).collect::<Vec<_>>(), text.len(), limits)?
        }
        (None, Some(at)) => {
            let (name, raw) = fields.remove(at);
            if !is_list(raw) {
                return Err(Error::invalid("invalid_option", format!("`{name}` must be a list")));
            }
            read_list(raw.get(), purpose, limits)?
        }
        (None, None) if fields.iter().any(is_stamped) => {
            let mut builder = TableBuilder::new(Container::Json, text.len(), limits);
            for (at, (stamp, value)) in fields.extract_if(.., |field| is_stamped(field)).enumerate() {
                builder.set(0, &stamp)?;
                set_cell(&mut builder, 1, value)?;
                builder.end_row(at + 1)?;
            }
            BodyContent::Table(Box::new(builder.table))
        }
        (None, None) if purpose == Purpose::Patch && !fields.is_empty() => return read_lines(text, limits),
        (None, None) => BodyContent::Nothing,
    };
    set_options(fields, options, limits)?;
    Ok(source)
}

/// A JSON object that holds only options.
pub(crate) fn read_fields(bytes: &[u8], options: &mut Options, limits: Allowance) -> Result<()> {
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
    match text.trim() {
        "" => Ok(()),
        text if text.starts_with('{') => set_options(
            serde_json::from_str::<JsonFields>(text).map_err(|error| syntax(text, error))?.0,
            options,
            limits,
        ),
        _ => Err(malformed("the body must be a JSON object of options, or empty")),
    }
}

fn set_options(fields: Vec<(Cow<str>, &RawValue)>, options: &mut Options, limits: Allowance) -> Result<()> {
    let bytes: usize = fields.iter().map(|(name, raw)| name.len() + raw.get().len()).sum();
    if bytes > MAX_OPTION_BYTES {
        return Err(Error::invalid("invalid_option", "the options are too long; data belongs in `values` or `rows`"));
    }
    limits.check_memory(TREE_TIMES * bytes)?;
    fields.into_iter().try_for_each(|(name, raw)| {
        options.set(&name, serde_json::from_str(raw.get()).map_err(|error| syntax(raw.get(), error))?)
    })
}

/// A field of an object that maps stamps to values.
fn is_stamped((name, _): &(Cow<str>, &RawValue)) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
}

fn is_list(raw: &RawValue) -> bool {
    raw.get().starts_with('[')
}

/// Lists, one a line.
fn is_lines(text: &str) -> bool {
    text.split_once('\n').is_some_and(|(first, rest)| first.trim_end().ends_with(']') && rest.starts_with('['))
}

fn count(raw: &RawValue) -> usize {
    let mut items = 0;
    for_each(raw.get(), |_: serde::de::IgnoredAny| {
        items += 1;
        Ok(())
    })
    .map_or(0, |()| items)
}

fn read_list(text: &str, purpose: Purpose, limits: Allowance) -> Result<BodyContent> {
    if matches!(purpose, Purpose::Series | Purpose::Patch) {
        let mut values = Vec::with_capacity((text.len() / 4).min(1 << 12));
        let numbers = for_each(text, |value: Option<f64>| {
            values.push(value.unwrap_or(f64::NAN));
            if values.len() > limits.max_points {
                Err(too_large("there are too many values", limits.max_points, "max-points"))
            } else {
                Ok(())
            }
        });
        if numbers.is_ok() || values.len() > limits.max_points {
            return numbers.map(|()| BodyContent::Values(values));
        }
    }
    Ok(BodyContent::Table(Box::new(read_rows(text, limits)?)))
}

/// A list of objects, of lists or of single cells.
pub(crate) fn read_rows(text: &str, limits: Allowance) -> Result<TextTable> {
    let mut rows = JsonRows::new(Container::Json, text, limits);
    for_each(text, |row| rows.add(row))?;
    Ok(rows.builder.table)
}

fn read_lines(text: &str, limits: Allowance) -> Result<BodyContent> {
    let mut rows = JsonRows::new(Container::Jsonl, text, limits);
    for row in serde_json::Deserializer::from_str(text).into_iter() {
        rows.add(row.map_err(|error| syntax(text, error))?)?;
    }
    Ok(BodyContent::Table(Box::new(rows.builder.table)))
}

/// A list for each column.
fn read_columns(fields: &[(Cow<str>, &RawValue)], bytes: usize, limits: Allowance) -> Result<BodyContent> {
    let mut table = TableBuilder::new(Container::Json, bytes, limits).table;
    for (name, raw) in fields {
        let mut one = read_rows(raw.get(), limits)?;
        if one.columns.len() != 1 || !table.columns.is_empty() && one.rows() != table.rows() {
            let detail = format!("{} must be a list of single values, as long as the list of stamps", quoted(name));
            return Err(Error::invalid("invalid_option", detail));
        }
        one.columns[0].name = name.to_string();
        table.columns.append(&mut one.columns);
        (table.lines, table.is_named) = (one.lines, true);
    }
    Ok(BodyContent::Table(Box::new(table)))
}

struct JsonRows<'a> {
    builder: TableBuilder<'a>,
    positions: HashMap<String, usize>,
    /// The first character of the first row, which all rows must be like.
    opening: Option<u8>,
    count: usize,
}

impl<'a> JsonRows<'a> {
    fn new(format: Container, text: &str, limits: Allowance<'a>) -> Self {
        Self {
            builder: TableBuilder::new(format, text.len(), limits),
            positions: HashMap::default(),
            opening: None,
            count: 0,
        }
    }

    fn add(&mut self, row: &RawValue) -> Result<()> {
        self.count += 1;
        let text = row.get();
        let opening = text.bytes().next().filter(|byte| matches!(byte, b'{' | b'[')).unwrap_or(0);
        if *self.opening.get_or_insert(opening) != opening {
            let detail = format!("row {} is {}, which is not of the same kind as the first", self.count, quoted(text));
            return Err(Error::invalid("invalid_row", detail));
        }
        self.builder.table.is_named = opening != b'[';
        match opening {
            b'{' => {
                let JsonFields(fields) = serde_json::from_str(text).map_err(|error| syntax(text, error))?;
                for (at, (name, cell)) in fields.into_iter().enumerate() {
                    let at = self.position(&name, at)?;
                    set_cell(&mut self.builder, at, cell)?;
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
        self.builder.end_row(self.count).map(drop)
    }

    fn position(&mut self, name: &str, likely: usize) -> Result<usize> {
        let columns = &self.builder.table.columns;
        if columns.get(likely).is_some_and(|column| column.name == name) {
            return Ok(likely);
        }
        let next = columns.len();
        let at = *self.positions.entry(name.to_owned()).or_insert(next);
        name.clone_into(&mut self.builder.column(at)?.name);
        Ok(at)
    }
}

fn set_cell(builder: &mut TableBuilder, at: usize, cell: &RawValue) -> Result<()> {
    let raw = cell.get();
    match raw.as_bytes()[0] {
        b'"' => builder.set(at, &serde_json::from_str::<JsonText>(raw).map_err(|error| syntax(raw, error))?.0),
        b'-' | b'0'..=b'9' => builder.set_number(at, raw),
        _ => builder.set(at, raw),
    }
}

impl<'a> Deserialize<'a> for JsonFields<'a> {
    fn deserialize<D: Deserializer<'a>>(parser: D) -> Result<Self, D::Error> {
        struct InOrder;

        impl<'a> Visitor<'a> for InOrder {
            type Value = JsonFields<'a>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<JsonFields<'a>, A::Error> {
                let mut fields = Vec::with_capacity(8);
                while let Some((JsonText(name), raw)) = map.next_entry()? {
                    if fields.len() == 1 << 20 {
                        return Err(A::Error::custom("an object has too many fields"));
                    }
                    fields.push((name, raw));
                }
                Ok(JsonFields(fields))
            }
        }

        parser.deserialize_map(InOrder)
    }
}
