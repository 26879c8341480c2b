//! Tells a JSON body's data from its options.

use super::fields::{JsonField, JsonFields, count, fields_of, is_list, is_rows};
use super::nested;
use super::rows::{read_columns, read_indexed, read_lines, read_rows};
use crate::error::{Error, Result, Warning};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::vocabulary::{self, TimeName};
use crate::ingest::messages::{listed, malformed, too_large};
use crate::ingest::options::{is_list_option, is_option};
use crate::ingest::source::body::{BodyContent, Purpose};
use crate::ingest::source::json_items::{for_each, syntax};
use crate::ingest::source::prometheus;
use crate::ingest::table::TextTable;
use crate::options::Options;

/// An option is parsed into a tree many times its size. The largest are a one-call forecast's `future` rows.
const MAX_OPTION_BYTES: usize = 8 << 20;
const TREE_TIMES: usize = 40;

pub(crate) fn read(
    text: &str,
    path: Option<&str>,
    purpose: Purpose,
    options: &mut Options,
    limits: Allowance,
) -> Result<BodyContent> {
    let content = |table: TextTable| BodyContent::Table(Box::new(table));
    if text.starts_with('[') && !is_lines(text) {
        let found = nested::wrapped(text).map(|items| nested::find(&items, path, limits)).transpose()?.flatten();
        return found.map_or_else(|| read_list(text, purpose, limits), |found| found.read(limits).map(content));
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<JsonFields>();
    let first =
        if text.starts_with('{') { stream.next().transpose().map_err(|error| syntax(text, error))? } else { None };
    let Some(JsonFields(mut fields)) = first.filter(|_| text[stream.byte_offset()..].trim().is_empty()) else {
        return read_lines(text, limits).map(content);
    };
    let position =
        |names: &[&str]| fields.iter().position(|(name, raw)| names.contains(&&**name) && raw.get() != "null");
    let is_result =
        |at: usize| fields_of(fields[at].1.get()).is_ok_and(|data| data.iter().any(|(name, _)| name == "resultType"));
    if position(&["status"]).is_some()
        && (position(&["errorType"]).is_some() || position(&["data"]).is_some_and(is_result))
    {
        return Ok(BodyContent::Table(Box::new(prometheus::read(text, &limits)?)));
    }
    let named = position(if purpose == Purpose::Future { &["future", "rows"] } else { &["values", "rows", "points"] });
    let has_header = position(&["columns", "column_names", "fields"]).is_some();
    let stamps = fields.iter().find(|(name, raw)| {
        is_list(raw) && !is_rows(raw) && name != "time" && vocabulary::time_name(name) == TimeName::Stamp
    });
    let stamps = stamps
        .or_else(|| fields.iter().find(|(name, raw)| name == "time" && count(raw) > 6))
        .map(|field| count(field.1));
    let source = match (stamps, named.filter(|_| !has_header)) {
        (Some(length), _) => {
            let is_column =
                |(name, raw): &mut JsonField| name == "values" || count(raw) == length && !is_list_option(name);
            content(read_columns(&fields.extract_if(.., is_column).collect::<Vec<_>>(), limits)?)
        }
        (None, Some(at)) if is_list(fields[at].1) => {
            let rows = read_list(fields.remove(at).1.get(), purpose, limits)?;
            // Other programs use these names too, beside their own descriptions.
            let is_foreign =
                fields.iter().any(|(name, _)| name.contains(char::is_uppercase)) && is_foreign(&fields, purpose);
            if let (BodyContent::Table(_), true) = (&rows, is_foreign) {
                return Ok(without_options(rows, &fields));
            }
            rows
        }
        _ if fields.iter().any(is_indexed) => {
            content(read_indexed(&fields.extract_if(.., |field| is_indexed(field)).collect::<Vec<_>>(), limits)?)
        }
        _ if let Some(found) = nested::find(&searched(&fields), path, limits)? => {
            fields.retain(|(name, _)| !found.outer.iter().any(|outer| outer == name));
            let rows = content(found.read(limits)?);
            if is_foreign(&fields, purpose) {
                return Ok(without_options(rows, &fields));
            }
            rows
        }
        (None, Some(at)) => return Err(Error::invalid("invalid_option", format!("`{}` must be a list", fields[at].0))),
        (None, None) if purpose == Purpose::Patch && !fields.is_empty() => {
            return read_lines(text, limits).map(content);
        }
        (None, None) => BodyContent::Nothing,
    };
    set_options(fields, options, limits)?;
    Ok(source)
}

/// No option starts with a digit.
fn is_indexed((name, _): &JsonField) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
}

/// The fields that may hold a table.
fn searched<'a>(fields: &[JsonField<'a>]) -> Vec<JsonField<'a>> {
    fields.iter().filter(|(name, _)| name != "future" && !is_list_option(name)).cloned().collect()
}

/// Whether the fields beside a series' rows are mostly no options.
fn is_foreign(fields: &[JsonField], purpose: Purpose) -> bool {
    let options = fields.iter().filter(|(name, _)| is_option(name)).count();
    matches!(purpose, Purpose::Series | Purpose::Patch) && 2 * options < fields.len()
}

/// Another program's `frequency` or `format` is not this one's option.
fn without_options(mut rows: BodyContent, fields: &[JsonField]) -> BodyContent {
    if let BodyContent::Table(table) = &mut rows {
        let names: Vec<&str> = fields.iter().map(|(name, _)| &**name).collect();
        let message =
            format!("the JSON seems to be another program's, so these were not taken as options: {}", listed(&names));
        table.warnings.push(Warning::new("fields_skipped", message));
    }
    rows
}

/// A JSON object that holds only options.
pub(crate) fn read_fields(bytes: &[u8], options: &mut Options, limits: Allowance) -> Result<()> {
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
    match text.trim() {
        "" => Ok(()),
        text if text.starts_with('{') => set_options(fields_of(text)?, options, limits),
        _ => Err(malformed("the body must be a JSON object of options, or empty")),
    }
}

fn set_options(fields: Vec<JsonField>, options: &mut Options, limits: Allowance) -> Result<()> {
    let bytes: usize = fields.iter().map(|(name, raw)| name.len() + raw.get().len()).sum();
    if bytes > MAX_OPTION_BYTES {
        return Err(Error::invalid("invalid_option", "the options are too long; data belongs in `values` or `rows`"));
    }
    limits.check_memory(TREE_TIMES * bytes)?;
    fields.into_iter().try_for_each(|(name, raw)| {
        options.set(&name, serde_json::from_str(raw.get()).map_err(|error| syntax(raw.get(), error))?)
    })
}

/// Lists, one a line.
fn is_lines(text: &str) -> bool {
    text.split_once('\n').is_some_and(|(first, rest)| first.trim_end().ends_with(']') && rest.starts_with('['))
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
