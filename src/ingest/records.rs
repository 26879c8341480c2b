//! A table of any layout as one row for each key, time and value, with its cells read.

use foldhash::HashSet;

use super::cells::Class;
use super::keys::Keys;
use super::numbers::{self, Context};
use super::roles::{COLUMN_KEY, Roles};
use super::settings::{DECIMALS, Settings, word_for};
use super::table::{Column, Table};
use super::time::{Format, Stamps, UNREAD};
use super::{Goal, covariates, periods, quoted, too_large, words};
use crate::error::{Error, Result, Warning};
use crate::limits::Limits;
use crate::series::{Covariate, Layout};

/// With this many keys broken, and most of them, the fault is in the options and not in the keys.
const MANY_BROKEN: usize = 10;

pub struct Records {
    /// The columns that had no role, and how the table was read.
    pub table: Table,
    pub by: Vec<String>,
    pub keys: Keys,
    pub stamps: Stamps,
    /// Empty if the rows bring only covariates.
    pub values: Vec<f64>,
    /// The rows whose value is JSON's `null`, which in an append erases a point.
    pub nulls: HashSet<u32>,
    pub value_name: Option<String>,
    pub unit: Option<String>,
    pub covariates: Vec<Covariate>,
    /// For each of `covariates`; empty if the rows leave it out.
    pub covariate_values: Vec<Vec<f64>>,
    pub faults: Faults,
    pub warnings: Vec<Warning>,
    /// The columns that each row of the table had a value in.
    value_columns: Vec<String>,
    /// The columns of words that had no role.
    pub label_columns: Vec<usize>,
}

/// The first error of each key.
pub struct Faults {
    pub errors: Vec<Option<Error>>,
    /// How many keys may be broken before all are refused.
    tolerance: usize,
}

impl Faults {
    pub fn add(&mut self, key: usize, error: impl FnOnce() -> Error) -> Result<()> {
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
    pub fn read(
        mut table: Table,
        settings: &Settings,
        decimal: Option<u8>,
        goal: Goal,
        mut warnings: Vec<Warning>,
        limits: &Limits,
    ) -> Result<Self> {
        let roles = Roles::find(&table, settings, goal, &mut warnings)?;
        let earlier = goal.series().map(|series| &series.reading);
        let earlier_decimal = DECIMALS.iter().find(|(word, _)| {
            earlier
                .is_some_and(|read| read.decimal.as_deref() == Some(word) && read.separator == table.reading.separator)
        });
        let missing = settings.missing.as_deref().unwrap_or_default();
        let context = Context::of(&table, decimal, earlier_decimal.map(|&(_, mark)| mark), missing);
        let (rows, width) = (table.rows(), roles.values.len().max(1));
        if rows.saturating_mul(width) > limits.max_points {
            return Err(too_large("there are too many values", limits.max_points, "max-points"));
        }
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
        let key_columns: Vec<Column> = roles.by.iter().map(|&at| table.columns[at].take()).collect();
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
        let mut records = Self {
            table,
            by,
            keys,
            stamps: Stamps::default(),
            values: Vec::new(),
            nulls: HashSet::default(),
            value_name: value.filter(|name| name != "value" && !name.starts_with("column ")),
            unit: None,
            covariates: Vec::new(),
            covariate_values: Vec::new(),
            faults: Faults { errors: vec![None; count], tolerance },
            warnings,
            value_columns,
            label_columns: Vec::new(),
        };
        records.read_values(&roles, &context, goal)?;
        records.read_covariates(&roles, settings, &context, goal)?;
        records.read_stamps(roles, settings, goal)?;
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
    pub fn source_row(&self, record: usize) -> usize {
        record / self.width()
    }

    pub fn line(&self, record: usize) -> u32 {
        self.table.lines[self.source_row(record)]
    }

    /// Breaks the record's key, or refuses the whole table.
    pub fn fault(&mut self, record: usize, error: impl FnOnce(&Self) -> Error) -> Result<()> {
        let key = self.keys.of(record);
        let error = self.faults.errors[key].is_none().then(|| error(self));
        error.map_or(Ok(()), |error| self.faults.add(key, || error))
    }

    fn read_values(&mut self, roles: &Roles, context: &Context, goal: Goal) -> Result<()> {
        let mut columns: Vec<Column> = roles.values.iter().map(|&at| self.table.columns[at].take()).collect();
        let cells = if columns.len() > 1 {
            let mut cells = Column::of(
                &columns[0].name,
                (0..self.table.rows()).flat_map(|row| columns.iter().map(move |column| column.get(row))),
            );
            cells.has_typed_fractions = columns.drain(..).any(|column| column.has_typed_fractions);
            cells
        } else {
            let Some(cells) = columns.pop() else { return Ok(()) };
            cells
        };
        let numbers = numbers::read(&cells, self.len(), &self.keys.of_row, context)?;
        for (record, fault) in numbers.faults {
            self.fault(record, |records| {
                fault.error(&cells, record, |at| place(records.line(at), &records.value_columns[at % records.width()]))
            })?;
        }
        if matches!(goal, Goal::Patch(_)) && self.table.is_named {
            self.nulls =
                (0..self.len()).filter(|&record| cells.get(record) == "null").map(|record| record as u32).collect();
        }
        self.table.reading.decimal = numbers.decimal.map(|mark| word_for(mark).to_owned());
        (self.values, self.unit) = (numbers.values, numbers.unit.or(cells.unit));
        Ok(())
    }

    fn read_covariates(&mut self, roles: &Roles, settings: &Settings, context: &Context, goal: Goal) -> Result<()> {
        let (rows, width) = (self.table.rows(), self.width());
        let is_named = |name: &String, column: &str| words::folded(name) == words::folded(column);
        for (nth, &at) in roles.covariates.iter().enumerate() {
            let column = at.map(|at| self.table.columns[at].take()).unwrap_or_default();
            let is_categorical = settings.categorical.iter().any(|name| is_named(name, &column.name));
            let mut covariate = match goal.series() {
                Some(series) => series.covariates[nth].clone(),
                None => covariates::describe(&column, rows, nth < settings.covariates.len(), is_categorical)?,
            };
            let keys = if width == 1 { &self.keys.of_row[..] } else { &[] };
            let may_grow = !matches!(goal, Goal::Future(_));
            let numbers = covariates::read(
                &column,
                if at.is_some() { rows } else { 0 },
                &mut covariate,
                may_grow,
                keys,
                context,
            )?;
            for (row, fault) in numbers.faults {
                for record in row * width..(row + 1) * width {
                    self.fault(record, |records| {
                        fault.error(&column, row, |row| place(records.table.lines[row], &column.name))
                    })?;
                }
            }
            let spread =
                |values: Vec<f64>| values.into_iter().flat_map(|value| std::iter::repeat_n(value, width)).collect();
            self.covariate_values.push(if width == 1 { numbers.values } else { spread(numbers.values) });
            self.covariates.push(covariate);
        }
        match settings
            .categorical
            .iter()
            .find(|name| !self.covariates.iter().any(|covariate| is_named(name, &covariate.name)))
        {
            Some(name) => Err(Error::invalid(
                "unknown_column",
                format!("`categorical` names {}, which is not among the covariates", quoted(name)),
            )),
            None => Ok(()),
        }
    }

    fn read_stamps(&mut self, roles: Roles, settings: &Settings, goal: Goal) -> Result<()> {
        let (width, len) = (self.width(), self.len());
        let is_wide = roles.periods.is_some();
        let (cells, count) = match (roles.when.take(&mut self.table), roles.periods) {
            (None, None) => {
                self.stamps = Stamps::of_rows(self.row_numbers());
                return Ok(());
            }
            (Some(cells), None) => (cells, self.table.rows()),
            (None, Some(labels))
                if !labels.get(0).contains(char::is_numeric)
                    || Class::of(labels.get(0)) == Class::Clock
                    || labels.get(4) == "Q1" =>
            {
                (periods::counting(width), width)
            }
            (None, Some(labels)) => (labels, width),
            (Some(cells), Some(labels)) => (
                Column::of(
                    &cells.name,
                    (0..len).map(|at| format!("{} {}", cells.get(at / width), labels.get(at % width))),
                ),
                len,
            ),
        };
        let source = |record: usize| {
            if count == len {
                record
            } else if is_wide {
                record % width
            } else {
                record / width
            }
        };
        let earlier = goal.series().and_then(|series| Format::parse(series.reading.date_format.as_deref()?).ok());
        let stamps = Stamps::read(&cells, count, settings.date_format.as_ref(), earlier.as_ref())?;
        self.stamps = if count == len { stamps } else { stamps.spread(len, source) };
        self.table.reading.date_format = self.stamps.format.as_ref().map(Format::to_string);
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
