//! A table of any layout as one row for each key, time and value, with its cells read.

use crate::error::{Error, Result, Warning};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::{Class, vocabulary};
use crate::ingest::columns::covariates;
use crate::ingest::columns::keys::Keys;
use crate::ingest::columns::numbers::{self, NumberContext};
use crate::ingest::messages::{quoted, too_large};
use crate::ingest::options::{Goal, SeriesOptions};
use crate::ingest::roles::{COLUMN_KEY, Roles, wide_headers};
use crate::ingest::table::{TextColumn, TextTable};
use crate::ingest::time::{self, Stamps, UNREAD};
use crate::series::{Covariate, DecimalMark, Layout};

/// With this many keys broken, and most of them, the fault is in the options and not in the keys.
const MANY_BROKEN: usize = 10;
/// What one value takes on its way into a series: itself, its stamp, its key and its place, and then their copies.
const RECORD_BYTES: usize = 56;

pub(crate) struct Records {
    /// The columns that had no role, and how the table was read.
    pub table: TextTable,
    pub by: Vec<String>,
    pub keys: Keys,
    pub stamps: Stamps,
    /// Empty if the rows bring only covariates.
    pub values: Vec<f64>,
    /// The rows whose value is JSON's `null`, which in an append erases a point. In order.
    pub nulls: Vec<u32>,
    /// The rows whose value was a placeholder. In order.
    pub placeholders: Vec<u32>,
    /// The first and the last moment of an append's values, if its series needs them.
    pub valued_moments: Option<(i64, i64)>,
    pub value_name: Option<String>,
    pub unit: Option<String>,
    pub covariates: Vec<Covariate>,
    /// For each of `covariates`; empty if the rows leave it out.
    pub covariate_values: Vec<Vec<f64>>,
    pub faults: Faults,
    pub warnings: Vec<Warning>,
    /// The columns that each row of the table had a value in.
    value_columns: Vec<String>,
    /// For messages: a cell for each record, for each row of the table, or in a wide one for each column.
    stamp_cells: Option<(TextColumn, StampsBy)>,
    /// The columns of words that had no role.
    pub label_columns: Vec<usize>,
}

#[derive(Clone, Copy)]
enum StampsBy {
    Record,
    Row,
    Column,
}

impl StampsBy {
    fn cell_of(self, record: usize, width: usize) -> usize {
        match self {
            Self::Record => record,
            Self::Row => record / width,
            Self::Column => record % width,
        }
    }
}

/// The first error of each key.
pub(crate) struct Faults {
    pub errors: Vec<Option<Error>>,
    /// How many keys may be broken before all are refused.
    tolerance: usize,
}

impl Faults {
    pub(crate) fn add(&mut self, key: usize, error: impl FnOnce() -> Error) -> Result<()> {
        if self.errors[key].is_some() {
            return Ok(());
        }
        let Some(tolerance) = self.tolerance.checked_sub(1) else {
            return Err(self.errors.iter_mut().find_map(Option::take).unwrap_or_else(error));
        };
        (self.errors[key], self.tolerance) = (Some(error()), tolerance);
        Ok(())
    }
}

impl Records {
    /// A bare list of values, in which NaN is null.
    pub(crate) fn of_values(values: Vec<f64>, options: &SeriesOptions, goal: Goal, limits: Allowance) -> Result<Self> {
        limits.check_memory(values.len() * RECORD_BYTES)?;
        let lists = [
            ("time", &options.rows.time),
            ("value", &options.rows.value),
            ("by", &options.rows.by),
            ("covariates", &options.covariates),
            ("past_covariates", &options.past_covariates),
        ];
        let given = lists.into_iter().find(|(_, list)| list.as_ref().is_some_and(|list| !list.is_empty()));
        if let (Some((name, _)), Goal::New) = (given, goal) {
            let detail = format!("`{name}` names a column, and a list of values has none; send `rows`");
            return Err(Error::invalid("invalid_option", detail));
        }
        if values.is_empty() {
            return Err(Error::invalid("no_values", "there are no values"));
        }
        let covariates = goal.series().map_or(Vec::new(), |series| series.covariates.clone());
        let mut records = Self {
            stamps: Stamps::of_rows((1..=values.len() as i64).collect()),
            nulls: (0..).zip(&values).filter(|(_, value)| value.is_nan()).map(|(row, _)| row).collect(),
            covariate_values: vec![Vec::new(); covariates.len()],
            covariates,
            values,
            ..Self::empty(TextTable::default(), Keys::single(), 0)
        };
        records.table.reading.rows = records.values.len() as u64;
        Ok(records)
    }

    fn empty(table: TextTable, keys: Keys, tolerance: usize) -> Self {
        Self {
            table,
            by: Vec::new(),
            faults: Faults { errors: vec![None; keys.labels.len()], tolerance },
            keys,
            stamps: Stamps::default(),
            values: Vec::new(),
            nulls: Vec::new(),
            placeholders: Vec::new(),
            valued_moments: None,
            value_name: None,
            unit: None,
            covariates: Vec::new(),
            covariate_values: Vec::new(),
            warnings: Vec::new(),
            value_columns: Vec::new(),
            stamp_cells: None,
            label_columns: Vec::new(),
        }
    }

    pub(crate) fn read(
        mut table: TextTable,
        roles: Roles,
        options: &SeriesOptions,
        decimal: Option<DecimalMark>,
        goal: Goal,
        limits: Allowance,
    ) -> Result<Self> {
        let warnings = std::mem::take(&mut table.warnings);
        let earlier = goal.series().map(|series| &series.reading);
        let earlier = earlier.filter(|earlier| earlier.separator == table.reading.separator);
        let context =
            NumberContext::of(&table, decimal, earlier.and_then(|it| it.decimal), options.missing_marks(), limits);
        let (rows, width) = (table.rows(), roles.values.len().max(1));
        if rows.saturating_mul(width) > limits.max_points {
            return Err(too_large("there are too many values", limits.max_points, "max-points"));
        }
        let table_bytes: usize = table.columns.iter().map(|column| column.bytes() + 4 * rows).sum();
        limits.check_memory(table_bytes + rows * width * (RECORD_BYTES + 24 * roles.covariates.len()))?;
        let names = |columns: &mut dyn Iterator<Item = usize>| {
            columns.map(|at| table.columns[at].name.clone()).collect::<Vec<_>>()
        };
        let (mut by, value_columns) = (names(&mut roles.by.iter().copied()), names(&mut roles.values.iter().copied()));
        let time = names(&mut roles.when.columns());
        let all = names(&mut (0..table.columns.len()).filter(|_| roles.layout != Layout::Wide));
        let value = (roles.layout == Layout::Long).then(|| value_columns.first().cloned()).flatten();
        let reading = &mut table.reading;
        (reading.layout, reading.time, reading.columns) = (roles.layout, time, all);
        reading.value = value.clone().or_else(|| Some("*".to_owned()));

        // Each column is freed as soon as it is read.
        let key_columns: Vec<TextColumn> = roles.by.iter().map(|&at| table.columns[at].take()).collect();
        let keys = Keys::read(&key_columns, rows, !table.is_named, limits)?;
        drop(key_columns);
        let keys = if roles.layout == Layout::Columns {
            by.push(COLUMN_KEY.to_owned());
            keys.cross(rows, &value_columns.iter().map(String::as_str).collect::<Vec<_>>(), limits)?
        } else if width > 1 {
            keys.spread(rows, width)
        } else {
            keys
        };
        let count = keys.labels.len();
        let tolerance = if goal.series().is_some() { 0 } else { (count / 2).max(MANY_BROKEN).min(count - 1) };
        let value_name = value.filter(|name| name != "value" && !name.starts_with("column "));
        let mut records = Self { by, value_name, warnings, value_columns, ..Self::empty(table, keys, tolerance) };
        records.read_values(&roles, &context)?;
        records.read_covariates(&roles, options, &context, goal)?;
        records.read_stamps(roles, options, goal, limits)?;
        let columns = &records.table.columns;
        records.label_columns =
            (0..columns.len()).filter(|&at| Class::of_column(&columns[at]).0 == Class::Text).collect();
        Ok(records)
    }

    fn width(&self) -> usize {
        self.value_columns.len().max(1)
    }

    fn len(&self) -> usize {
        self.table.rows() * self.width()
    }

    /// The row of the table that a record came from.
    pub(crate) fn source_row(&self, record: usize) -> usize {
        record / self.width()
    }

    pub(crate) fn line(&self, record: usize) -> u32 {
        self.table.lines.get(self.source_row(record)).copied().unwrap_or(record as u32 + 1)
    }

    /// A record's stamp as the file has it.
    pub(crate) fn stamp_cell(&self, record: usize) -> Option<&str> {
        self.stamp_cells.as_ref().map(|(cells, by)| cells.get(by.cell_of(record, self.width())))
    }

    /// Breaks the record's key, or refuses the whole table.
    pub(crate) fn fault(&mut self, record: usize, error: impl FnOnce(&Self) -> Error) -> Result<()> {
        let key = self.keys.of(record);
        let error = self.faults.errors[key].is_none().then(|| error(self));
        error.map_or(Ok(()), |error| self.faults.add(key, || error))
    }

    fn read_values(&mut self, roles: &Roles, context: &NumberContext) -> Result<()> {
        let mut columns: Vec<TextColumn> = roles.values.iter().map(|&at| self.table.columns[at].take()).collect();
        let cells = if columns.len() > 1 {
            TextColumn::interleaved(&std::mem::take(&mut columns), self.table.rows())
        } else {
            let Some(cells) = columns.pop() else { return Ok(()) };
            cells
        };
        let numbers = numbers::read(&cells, self.len(), &self.keys.of_row, context)?;
        for (record, fault) in numbers.faults {
            self.fault(record, |records| {
                fault.error(&cells, record, context.missing, |at| {
                    place(records.line(at), &records.value_columns[at % records.width()])
                })
            })?;
        }
        if self.table.is_named && cells.typed_values().is_none() {
            let is_null = |&record: &usize| numbers.values[record].is_nan() && cells.get(record) == "null";
            self.nulls = (0..self.len()).filter(is_null).map(|record| record as u32).collect();
        }
        self.table.reading.decimal = numbers.decimal;
        (self.values, self.unit) = (numbers.values, numbers.unit.or(cells.unit));
        Ok(())
    }

    fn read_covariates(
        &mut self,
        roles: &Roles,
        options: &SeriesOptions,
        context: &NumberContext,
        goal: Goal,
    ) -> Result<()> {
        let (rows, width) = (self.table.rows(), self.width());
        let categorical = options.categorical.as_deref().unwrap_or_default();
        let known_ahead = options.covariates.as_ref().map_or(0, Vec::len);
        let is_named = |name: &String, column: &str| vocabulary::folded(name) == vocabulary::folded(column);
        for (nth, &at) in roles.covariates.iter().enumerate() {
            let column = at.map(|at| self.table.columns[at].take()).unwrap_or_default();
            let is_categorical = categorical.iter().any(|name| is_named(name, &column.name));
            let mut covariate = match goal.series() {
                Some(series) => series.covariates[nth].clone(),
                None => covariates::describe(&column, rows, nth < known_ahead, is_categorical)?,
            };
            let keys = if width == 1 { &self.keys.of_row[..] } else { &[] };
            let numbers =
                covariates::read(&column, if at.is_some() { rows } else { 0 }, &mut covariate, goal, keys, context)?;
            for (row, fault) in numbers.faults {
                for record in row * width..(row + 1) * width {
                    self.fault(record, |records| {
                        fault.error(&column, row, context.missing, |row| place(records.table.lines[row], &column.name))
                    })?;
                }
            }
            let spread =
                |values: Vec<f64>| values.into_iter().flat_map(|value| std::iter::repeat_n(value, width)).collect();
            self.covariate_values.push(if width == 1 { numbers.values } else { spread(numbers.values) });
            self.covariates.push(covariate);
        }
        match categorical.iter().find(|name| !self.covariates.iter().any(|covariate| is_named(name, &covariate.name))) {
            Some(name) => Err(Error::invalid(
                "unknown_column",
                format!("`categorical` names {}, which is not among the covariates", quoted(name)),
            )),
            None => Ok(()),
        }
    }

    fn read_stamps(&mut self, roles: Roles, options: &SeriesOptions, goal: Goal, limits: Allowance) -> Result<()> {
        let (width, len) = (self.width(), self.len());
        let is_wide = roles.periods.is_some();
        let (mut cells, count) = match (roles.when.take(&mut self.table), roles.periods) {
            (None, None) => {
                self.stamps = Stamps::of_rows(self.row_numbers());
                return Ok(());
            }
            (Some(cells), None) => (cells, self.table.rows()),
            (None, Some(labels))
                if !labels.get(0).contains(char::is_numeric)
                    || Class::of(labels.get(0)) == Class::Clock
                    || labels.get(4) == "Q1"
                    || options.rows.time.is_some() =>
            {
                (wide_headers::counting(width), width)
            }
            (None, Some(labels)) => (labels, width),
            (Some(cells), Some(labels)) => (
                TextColumn::of(
                    &cells.name,
                    (0..len).map(|at| format!("{} {}", cells.get(at / width), labels.get(at % width))),
                ),
                len,
            ),
        };
        let by = match () {
            () if count == len => StampsBy::Record,
            () if is_wide => StampsBy::Column,
            () => StampsBy::Row,
        };
        let source = |record: usize| by.cell_of(record, width);
        let earlier = goal.series().and_then(|series| series.reading.date_format.as_ref());
        let read = |cells: &TextColumn| Stamps::read(cells, count, options.rows.date_format.as_ref(), earlier, limits);
        let mut stamps = read(&cells)?;
        let wanted = options.rows.frequency.or(goal.series().and_then(|series| series.calendar.grid.frequency()));
        if stamps.has_unread()
            && let Some((kept, warning)) = time::of_one_length(&cells, count, wanted)?
        {
            for record in (0..self.values.len()).filter(|&record| kept.get(source(record)) != cells.get(source(record)))
            {
                self.values[record] = f64::NAN;
            }
            (stamps, cells) = (read(&kept)?, kept);
            self.warnings.push(warning);
        }
        self.stamps = if count == len { stamps } else { stamps.spread(len, source) };
        self.table.reading.date_format.clone_from(&self.stamps.format);
        let example =
            (0..len).find(|&record| self.stamps.moments[record] != UNREAD).map(|record| cells.get(source(record)));
        for record in 0..len {
            if self.stamps.moments[record] != UNREAD {
                continue;
            }
            let cell = cells.get(source(record));
            if !cell.is_empty() || self.values.get(record).is_none_or(|value| !value.is_nan()) {
                self.fault(record, |records| unreadable(&place(records.line(record), &cells.name), cell, example))?;
            }
        }
        self.stamp_cells = Some((cells, by));
        Ok(())
    }

    /// From 1 within each key.
    fn row_numbers(&self) -> Vec<i64> {
        let lines = &self.table.lines;
        // An empty cell in a lone column is saved as an empty line, which is a gap unless the file is double-spaced.
        if self.table.columns.len() == 1
            && 2 * lines.windows(2).filter(|pair| pair[1] == pair[0] + 1).count() + 1 >= lines.len()
        {
            return lines.iter().map(|&line| i64::from(line - lines[0]) + 1).collect();
        }
        let mut counts = vec![0; self.keys.labels.len()];
        let count = |record: usize| {
            counts[self.keys.of(record)] += 1;
            counts[self.keys.of(record)]
        };
        (0..self.len()).map(count).collect()
    }
}

fn place(line: u32, column: &str) -> String {
    format!("row {line}, column {}", quoted(column))
}

fn unreadable(place: &str, cell: &str, example: Option<&str>) -> Error {
    let advice = match example {
        _ if cell.is_empty() => {
            return Error::invalid(
                "invalid_date",
                format!("{place}: there is a value but no stamp; add one, or remove the row"),
            );
        }
        Some(example) => {
            format!("a date in the column's format, that of {}; correct it, or set `date_format`", quoted(example))
        }
        None => {
            "a date that can be read; set `date_format`, such as %d/%m/%Y, or set `time` to another column or to none"
                .to_owned()
        }
    };
    let error = Error::invalid("invalid_date", format!("{place}: {} is not {advice}", quoted(cell)));
    if example.is_none() { error.with_choice("time", ["none"]) } else { error }
}
