//! The entry points.

use std::sync::Arc;

use bytes::Bytes;

use super::allowance::Allowance;
use super::build::{Records, append, removal, scenario, upload};
use super::cells::{Class, composed, number};
use super::columns::numbers::{self, NumberContext};
use super::messages::too_many_cells;
use super::options::{
    AppendOptions, FileOptions, Goal, MissingOptions, ReadOptions, RemovalOptions, RowOptions, SeriesOptions,
};
use super::roles::{Roles, header, report, tables};
use super::source::{self, Body, BodyContent, Purpose, inflate};
use super::table::TextColumn;
use crate::error::{Error, Kind, Result};
use crate::forecast::Origin;
use crate::limits::Limits;
use crate::options::{OptionGroup, Options};
use crate::series::{Future, Patch, Series};
use crate::tabular;

/// Reads a file as it was saved: CSV, a workbook, Parquet, Arrow, JSON or a Prometheus reply, compressed or not.
///
/// A file that can be read in two ways is refused, and the error's `choices` name the option that settles it.
///
/// ```
/// use lagcast::{ReadOptions, read};
/// use lagcast::Limits;
///
/// let file = "day,shop,sold\n2024-01-01,north,12\n2024-01-02,north,15\n2024-01-01,south,7\n";
/// let mut options = ReadOptions::default();
/// options.series.rows.by = Some(vec!["shop".to_owned()]);
/// let series = read(file, &options, &Limits::DEFAULT)?;
/// assert_eq!(series.track("north").unwrap().values, [12.0, 15.0]);
/// # Ok::<(), lagcast::Error>(())
/// ```
pub fn read(file: impl Into<Bytes>, options: &ReadOptions, limits: &Limits) -> Result<Series> {
    let limits = Allowance::from(limits);
    options.check()?;
    let mut fields = Options::default();
    let content = source::read(&inflate(file.into(), limits)?, &options.file, Purpose::Series, &mut fields, limits)?;
    fields.finish()?;
    new_series(content, &options.file, &options.series, limits)
}

/// [`read`], for a body that may bring options of its own. Moves a JSON object's other fields into `options`, and takes
/// those that say how to read a series.
pub(crate) fn read_series<'a>(body: &Body, options: &mut Options, limits: impl Into<Allowance<'a>>) -> Result<Series> {
    let limits = limits.into();
    let (content, file) = open(body, Purpose::Series, options, limits)?;
    let options = SeriesOptions::take(options)?;
    new_series(content, &file, &options, limits)
}

/// Points to append, or to put in place of those that are there.
pub(crate) fn read_patch<'a>(
    body: &Body,
    options: &mut Options,
    series: &Series,
    limits: impl Into<Allowance<'a>>,
) -> Result<Patch> {
    let limits = limits.into();
    let (content, file) = open(body, Purpose::Patch, options, limits)?;
    let AppendOptions { key, rows } = AppendOptions::take(options)?;
    let options = SeriesOptions::following(series, rows);
    append::patch(records(content, &file, &options, Goal::Patch(series), limits)?, key, series, &options, limits)
}

/// The covariates of a scenario: `future` rows or a file of them. After [`read_series`], which leaves a body's `future`
/// among the options, pass an empty body.
pub(crate) fn read_future<'a>(
    body: &Body,
    options: &mut Options,
    series: &Series,
    limits: impl Into<Allowance<'a>>,
) -> Result<Future> {
    let limits = limits.into();
    let (content, file) = open(body, Purpose::Future, options, limits)?;
    let table = match (content, options.raw("future")) {
        (BodyContent::Table(table), None) => table,
        (BodyContent::Nothing, Some(rows)) if rows.is_array() => {
            Box::new(source::read_rows(&rows.to_string(), limits)?)
        }
        (_, Some(_)) => {
            return Err(Error::invalid("invalid_option", "`future` must be a list of rows in the body, given once"));
        }
        (_, None) => return Ok(Future::default()),
    };
    if table.rows() == 0 {
        return Ok(Future::default());
    }
    // The option is the forecast's, so it stays for that to take.
    let shared_step = Origin::shared_step(options.clone().take("origin")?, series);
    let options = SeriesOptions::following(series, RowOptions::take(options)?);
    scenario::future(
        records(BodyContent::Table(table), &file, &options, Goal::Future(series), limits)?,
        series,
        &options,
        shared_step,
    )
}

/// Deletes a key, a stretch of time, or that stretch of that key. A series that is refused may be partly changed.
pub(crate) fn remove_points(series: &mut Series, options: &RemovalOptions) -> Result<()> {
    removal::remove(series, options)
}

/// A JSON object of options, or an empty body.
pub(crate) fn read_options<'a>(body: &Body, options: &mut Options, limits: impl Into<Allowance<'a>>) -> Result<()> {
    let limits = limits.into();
    source::read_fields(&body.bytes, options, limits)
}

/// Rows of features for a network. A column is numbers if all its cells are.
pub(crate) fn read_table<'a>(
    body: &Body,
    options: &mut Options,
    limits: impl Into<Allowance<'a>>,
) -> Result<tabular::DataTable> {
    let limits = limits.into();
    let (BodyContent::Table(mut table), file) = open(body, Purpose::Table, options, limits)? else {
        return Err(no_data("`rows`"));
    };
    header::trim(&mut table, file.header_row, &[])?;
    header::check_calculated(&table, |_| true)?;
    let missing = MissingOptions::take(options)?.missing.unwrap_or_default();
    let (rows, context) = (table.rows(), NumberContext::of(&table, file.decimal, None, &missing, limits));
    if rows.saturating_mul(table.columns.len()) > limits.max_points {
        return Err(too_many_cells(&limits));
    }
    // A cell of text is a string of its own, and the table is then stored.
    let bytes = |column: &TextColumn| 4 * column.bytes() + rows * if has_numbers(column) { 32 } else { 56 };
    limits.check_memory(table.columns.iter().map(bytes).sum())?;
    let read = |column: TextColumn| {
        let numbers = has_numbers(&column).then(|| numbers::read(&column, rows, &[], &context)).transpose()?;
        let text = |row: usize| {
            Some(column.get(row)).filter(|cell| !number::is_blank(cell) && !missing.iter().any(|mark| mark == cell))
        };
        let cells = match numbers.filter(|numbers| numbers.faults.is_empty()) {
            Some(numbers) => tabular::ColumnCells::Numbers(numbers.values),
            None => tabular::ColumnCells::Texts(
                (0..rows).map(|row| composed(text(row).unwrap_or("")).into_owned()).collect(),
            ),
        };
        Ok(tabular::TableColumn { name: column.name, cells })
    };
    Ok(tabular::DataTable { columns: table.columns.into_iter().map(read).collect::<Result<_>>()? })
}

/// Classes such as "yes" and "x" are words here.
fn has_numbers(column: &TextColumn) -> bool {
    column.sample().any(|cell| Class::of(cell) == Class::Number)
}

fn open(body: &Body, purpose: Purpose, options: &mut Options, limits: Allowance) -> Result<(BodyContent, FileOptions)> {
    let mut file = FileOptions::take(options)?;
    let content = source::read(&body.bytes, &file, purpose, options, limits)?;
    // A JSON body may have brought these.
    let late = FileOptions::take(options)?;
    (file.decimal, file.header_row) = (file.decimal.or(late.decimal), file.header_row.or(late.header_row));
    Ok((content, file))
}

fn new_series(content: BodyContent, file: &FileOptions, options: &SeriesOptions, limits: Allowance) -> Result<Series> {
    let BodyContent::Table(mut table) = content else {
        return upload::series(records(content, file, options, Goal::New, limits)?, options, limits);
    };
    let mut roles = Roles::default();
    tables::keep_one(&mut table, file.header_row)?;
    header::trim(&mut table, file.header_row, &[])?;
    let found = roles.find(&table, options, Goal::New);
    let preview = Arc::new(report::preview(&table, &roles, options));
    let series = roles.check_calculated(&table, options).and(found).and_then(|()| {
        let (unused, warning) = report::unused(&table, &roles, options);
        (table.reading.unused, table.reading.preview) = (unused, Some(preview.clone()));
        table.warnings.extend(warning);
        upload::series(Records::read(*table, roles, options, file.decimal, Goal::New, limits)?, options, limits)
    });
    series.map_err(|mut error| {
        error.choices.retain(|choice| !choice.values.is_empty());
        Error { preview: (error.kind == Kind::Invalid).then_some(preview), ..error }
    })
}

fn records(
    content: BodyContent,
    file: &FileOptions,
    options: &SeriesOptions,
    goal: Goal,
    limits: Allowance,
) -> Result<Records> {
    match content {
        BodyContent::Values(values) => Records::of_values(values, options, goal, limits),
        BodyContent::Table(mut table) => {
            let mut roles = Roles::default();
            let known = goal.series().map_or(&[][..], |series| &series.reading.columns);
            tables::keep_one(&mut table, file.header_row)?;
            header::trim(&mut table, file.header_row, known)?;
            let found = roles.find(&table, options, goal);
            roles.check_calculated(&table, options).and(found)?;
            Records::read(*table, roles, options, file.decimal, goal, limits)
        }
        BodyContent::Nothing => Err(no_data("`values` or `rows`")),
    }
}

fn no_data(fields: &str) -> Error {
    Error::invalid(
        "no_data",
        format!("the body has no data; send a file such as CSV, a workbook or Parquet, or JSON with {fields}"),
    )
}
