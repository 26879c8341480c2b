//! Bytes to a table, and a table to a series.
//!
//! A body goes one way: `source` opens its container, `frame` finds the data among titles and totals, `roles` says
//! what each column is, `records` reads the cells, `time` finds the calendar, and `assemble` or `append` gives the
//! result. Whatever could be read in two ways is refused, with the option that settles it.

mod align;
mod append;
mod assemble;
mod cells;
mod checks;
mod covariates;
mod frame;
mod keys;
mod merge;
mod numbers;
mod periods;
mod placeholders;
mod records;
mod roles;
mod settings;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod when;
mod words;

use bytes::Bytes;

use self::cells::{Class, number};
use self::records::Records;
use self::settings::{FileSettings, Settings};
pub use self::source::inflate;
use self::source::{Purpose, Source};
use self::table::Table;
use crate::error::{Error, Kind, Result};
use crate::limits::Limits;
use crate::options::Options;
use crate::series::{Future, Patch, Series};
use crate::tabular;

/// A request's body or a file: inflated, and out of any multipart form.
#[derive(Debug, Clone, Default)]
pub struct Body {
    pub bytes: Bytes,
}

/// What rows are being read for.
#[derive(Debug, Clone, Copy)]
enum Goal<'a> {
    New,
    Patch(&'a Series),
    Future(&'a Series),
}

impl<'a> Goal<'a> {
    fn series(self) -> Option<&'a Series> {
        match self {
            Self::New => None,
            Self::Patch(series) | Self::Future(series) => Some(series),
        }
    }
}

/// Moves a JSON object's other fields into `options`, and takes those that say how to read a series.
pub fn read_series(body: &Body, options: &mut Options, limits: &Limits) -> Result<Series> {
    let (source, file) = open(body, Purpose::Series, options, limits)?;
    let settings = Settings::take(options)?;
    match source {
        Source::Values(values) => assemble::from_values(values, &settings),
        Source::Table(table) => {
            assemble::from_records(records(*table, &file, &settings, Goal::New, limits)?, &settings, limits)
        }
        Source::Nothing => Err(no_data("`values` or `rows`")),
    }
}

/// Points to append, or to put in place of those that are there.
pub fn read_patch(body: &Body, options: &mut Options, series: &Series, limits: &Limits) -> Result<Patch> {
    let (source, file) = open(body, Purpose::Patch, options, limits)?;
    let mut settings = Settings::take_for_rows(options)?;
    settings.missing = settings.missing.or_else(|| series.reading.missing.clone());
    let key = options.text("key")?;
    match source {
        Source::Values(values) => append::patch_of_values(&values, key, series, &settings, limits),
        Source::Table(table) => append::patch(
            records(*table, &file, &settings, Goal::Patch(series), limits)?,
            key,
            series,
            &settings,
            limits,
        ),
        Source::Nothing => Err(no_data("`values` or `rows`")),
    }
}

/// The covariates of a scenario: `future` rows or a file of them. After [`read_series`], which leaves a body's `future`
/// among the options, pass an empty body.
pub fn read_future(body: &Body, options: &mut Options, series: &Series, limits: &Limits) -> Result<Future> {
    let (source, file) = open(body, Purpose::Future, options, limits)?;
    let table = match (source, options.raw("future")) {
        (Source::Table(table), None) => *table,
        (Source::Nothing, Some(rows)) if rows.is_array() => source::read_rows(&rows.to_string(), limits)?,
        (_, Some(_)) => {
            return Err(Error::invalid("invalid_option", "`future` must be a list of rows in the body, given once"));
        }
        (_, None) => return Ok(Future::default()),
    };
    if table.rows() == 0 {
        return Ok(Future::default());
    }
    let settings = Settings::take_for_rows(options)?;
    append::future(records(table, &file, &settings, Goal::Future(series), limits)?, series, &settings)
}

/// A JSON object of options, or an empty body.
pub fn read_options(body: &Body, options: &mut Options) -> Result<()> {
    source::read_fields(&body.bytes, options)
}

/// Rows of features for a network. A column is numbers if all its cells are.
pub fn read_table(body: &Body, options: &mut Options, limits: &Limits) -> Result<tabular::Table> {
    let (Source::Table(mut table), file) = open(body, Purpose::Table, options, limits)? else {
        return Err(no_data("`rows`"));
    };
    frame::trim(&mut table, file.header_row, &mut Vec::new())?;
    let missing = options.texts("missing")?.unwrap_or_default();
    let (rows, context) = (table.rows(), numbers::Context::of(&table, file.decimal, None, &missing));
    if rows.saturating_mul(table.columns.len()) > limits.max_points {
        return Err(too_large("the table has too many cells", limits.max_points, "max-points"));
    }
    let read = |column: table::Column| {
        // Classes such as "yes" and "x" are words here.
        let is_number = |cell: &str| Class::of(cell) == Class::Number;
        let numbers =
            column.sample().any(is_number).then(|| numbers::read(&column, rows, &[], &context)).transpose()?;
        let text = |row: usize| {
            Some(column.get(row)).filter(|cell| !number::is_blank(cell) && !missing.iter().any(|mark| mark == cell))
        };
        let cells = match numbers.filter(|numbers| numbers.faults.is_empty()) {
            Some(numbers) => tabular::Cells::Numbers(numbers.values),
            None => tabular::Cells::Texts(
                (0..rows).map(|row| cells::composed(text(row).unwrap_or("")).into_owned()).collect(),
            ),
        };
        Ok(tabular::Column { name: column.name, cells })
    };
    Ok(tabular::Table { columns: table.columns.into_iter().map(read).collect::<Result<_>>()? })
}

fn open(body: &Body, purpose: Purpose, options: &mut Options, limits: &Limits) -> Result<(Source, FileSettings)> {
    let mut file = FileSettings::take(options)?;
    let source = source::read(&body.bytes, &file, purpose, options, limits)?;
    // A JSON body may have brought these.
    let late = FileSettings::take(options)?;
    (file.decimal, file.header_row) = (file.decimal.or(late.decimal), file.header_row.or(late.header_row));
    Ok((source, file))
}

fn records(mut table: Table, file: &FileSettings, settings: &Settings, goal: Goal, limits: &Limits) -> Result<Records> {
    let mut warnings = Vec::new();
    frame::trim(&mut table, file.header_row, &mut warnings)?;
    // Lines appended with no header have the columns of the first upload. Two columns explain themselves.
    let names = goal.series().map_or(&[][..], |series| &series.reading.columns);
    if !table.is_named && table.reading.header_row.is_none() && names.len() == table.columns.len() && names.len() > 2 {
        table.columns.iter_mut().zip(names).for_each(|(column, name)| column.name.clone_from(name));
    }
    Records::read(table, settings, file.decimal, goal, warnings, limits)
}

fn no_data(fields: &str) -> Error {
    Error::invalid("no_data", format!("the body has no data; send a CSV or .xlsx file, or JSON with {fields}"))
}

fn malformed(detail: impl Into<String>) -> Error {
    Error::new(Kind::Malformed, "malformed_body", detail)
}

fn too_large(what: &str, limit: usize, flag: &str) -> Error {
    Error::new(Kind::TooLarge, "too_large", format!("{what}: the limit is {limit} (--{flag})"))
}

/// A user's text, short enough for a message.
fn quoted(text: &str) -> String {
    const SHOWN_CHARS: usize = 60;
    let shown: String = text.chars().take(SHOWN_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(SHOWN_CHARS).is_some() { "…" } else { "" })
}

fn listed(texts: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 16;
    let shown: Vec<String> = texts.iter().take(SHOWN).map(|text| quoted(text.as_ref())).collect();
    shown.join(", ") + if texts.len() > SHOWN { " and more" } else { "" }
}
