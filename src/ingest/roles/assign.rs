//! Which columns hold the time, the values, the keys and the covariates.

use super::candidates::Candidates;
use super::time_column::{self, TimeColumns};
use super::{header, wide_headers};
use crate::error::{Error, Result};
use crate::ingest::cells::Class;
use crate::ingest::messages::{listed, quoted};
use crate::ingest::options::{Goal, SeriesOptions};
use crate::ingest::table::{TextColumn, TextTable};
use crate::series::{Container, Layout};

/// The `by` name for keys that are the names of columns.
pub(crate) const COLUMN_KEY: &str = "series";

#[derive(Debug, Default)]
pub(crate) struct Roles {
    pub layout: Layout,
    pub when: TimeColumns,
    /// In a wide table, the period of each of `values`.
    pub periods: Option<TextColumn>,
    /// Empty where rows bring only covariates.
    pub values: Vec<usize>,
    pub by: Vec<usize>,
    /// In the order of the series' covariates. Rows for a series that exists may leave some out.
    pub covariates: Vec<Option<usize>>,
}

impl Roles {
    /// Fills in as much as it can, even if it then fails.
    pub(crate) fn find(&mut self, table: &TextTable, options: &SeriesOptions, goal: Goal) -> Result<()> {
        let mut columns = Candidates::new(table);
        self.by = find_keys(&mut columns, options, goal)?;
        let time = options.rows.time.as_ref().map(|names| columns.claim("time", names)).transpose()?;
        let all_numbers = options.rows.value.as_ref().is_some_and(|names| names == &["*"]);
        let given = options
            .rows
            .value
            .as_ref()
            .filter(|_| !all_numbers)
            .map(|names| columns.claim("value", names))
            .transpose()?;
        self.values = given.clone().unwrap_or_default();
        let covariates = match goal.series() {
            None => {
                let ahead = columns.claim("covariates", options.covariates.as_deref().unwrap_or_default())?;
                ahead
                    .into_iter()
                    .chain(columns.claim("past_covariates", options.past_covariates.as_deref().unwrap_or_default())?)
                    .map(Some)
                    .collect()
            }
            Some(series) => {
                series.covariates.iter().map(|covariate| columns.find_free(&covariate.name)).collect::<Vec<_>>()
            }
        };
        columns.mark(covariates.iter().flatten().copied());
        self.covariates = covariates;

        let may_be_wide = options.rows.layout != Some(Layout::Long)
            && options.rows.value.is_none()
            && !matches!(goal, Goal::Future(_));
        let is_one_line = goal.series().is_none()
            && table.rows() == 1
            && table.reading.header_row.is_none()
            && columns.free_of(Class::Number).len() > 2;
        let is_wide = options.rows.layout == Some(Layout::Wide)
            || is_one_line && !table.is_named
            || goal.series().is_some_and(|series| series.reading.layout == Layout::Wide);
        let headers = may_be_wide
            .then(|| wide_headers::find(&columns, is_wide, options.rows.layout == Some(Layout::Wide)))
            .flatten();
        self.when = match time {
            Some(time) => TimeColumns::given(time, &columns)?,
            None if headers
                .as_ref()
                .is_some_and(|headers| headers.are_dates || options.rows.layout.is_some() && !headers.are_parts) =>
            {
                TimeColumns::Never
            }
            None => time_column::find(&columns, !self.by.is_empty() || headers.is_some(), given.is_some(), goal)?,
        };
        columns.mark(self.when.columns());
        match headers {
            Some(headers) if headers.fit(&self.when, !self.by.is_empty() || is_wide, &columns) => {
                columns.mark(headers.columns.iter().copied());
                self.layout = Layout::Wide;
                (self.values, self.periods) = (headers.columns, Some(headers.labels));
                self.check_wide(&columns)?;
            }
            _ if options.rows.layout == Some(Layout::Wide) => {
                let detail =
                    "`layout` is wide, which needs a column of numbers for each period, and no `value` or `time`";
                return Err(Error::invalid("invalid_option", detail));
            }
            _ => self.find_values(&columns, given, all_numbers, goal)?,
        }
        Ok(())
    }

    /// A formula with no result is stored as nothing or as 0. It can be left alone only in a column that is surely unused.
    pub(crate) fn check_calculated(&self, table: &TextTable, options: &SeriesOptions) -> Result<()> {
        let is_settled =
            options.rows.value.as_ref().is_some_and(|names| names != &["*"]) && self.when != TimeColumns::Never;
        let used = || {
            self.when
                .columns()
                .chain(self.values.iter().chain(&self.by).chain(self.covariates.iter().flatten()).copied())
        };
        header::check_calculated(table, |at| !is_settled || used().any(|used| used == at))
    }

    fn check_wide(&self, columns: &Candidates) -> Result<()> {
        if self.covariates.iter().any(Option::is_some) {
            return Err(Error::invalid(
                "invalid_option",
                "a table with a series a row cannot have `covariates`; send a row for each key and period",
            ));
        }
        if self.by.is_empty() && self.when == TimeColumns::Never && columns.table.rows() > 1 {
            let labels = columns.names(&columns.free().collect::<Vec<_>>());
            let detail = match labels.is_empty() {
                true => "each row is a series, but no column names them; add one, and set `by` to it".to_owned(),
                false => format!("each row is a series; set `by` to the column that names them: {}", listed(&labels)),
            };
            return Err(Error::invalid("ambiguous_keys", detail)
                .with_choice("by", columns.choices(&columns.free().collect::<Vec<_>>())));
        }
        Ok(())
    }

    fn find_values(
        &mut self,
        columns: &Candidates,
        given: Option<Vec<usize>>,
        all_numbers: bool,
        goal: Goal,
    ) -> Result<()> {
        let mut numeric = columns.free_of(Class::Number);
        let is_aside = |&at: &usize| time_column::is_aside(columns, at, self.when != TimeColumns::Never);
        if !numeric.iter().all(is_aside) {
            numeric.retain(|at| !is_aside(at));
        }
        let series = goal.series();
        let by_column = series
            .is_some_and(|series| series.reading.layout == Layout::Columns && self.by.len() < series.by.len())
            && !self.by.iter().any(|&at| columns.name(at) == "key");
        // The name that the API itself uses, in its own rows.
        let is_ours =
            series.is_some() || columns.table.is_named && self.when.columns().all(|at| columns.name(at) == "timestamp");
        let stored = series.and_then(|series| columns.find_free(series.reading.value.as_deref()?));
        let known = stored.or_else(|| columns.find_free("value").filter(|_| is_ours));
        // What forecasting libraries call the value, beside a time called `ds`.
        let known =
            known.or_else(|| columns.find_free("y").filter(|_| self.when.columns().any(|at| columns.name(at) == "ds")));
        let known = (columns.table.reading.format == Container::Prometheus).then_some(1).or(known);
        self.values = match given {
            _ if matches!(goal, Goal::Future(_)) => {
                self.values.clear();
                return Ok(());
            }
            Some(given) => given,
            None if all_numbers || by_column && known.is_none() => {
                self.layout = Layout::Columns;
                numeric
            }
            None if let Some(known) = known => vec![known],
            None if numeric.len() > 1 => return Err(several_values(columns, &numeric, self)),
            None if numeric.is_empty() && self.covariates.iter().any(Option::is_some) && series.is_some() => {
                return Ok(());
            }
            None => numeric,
        };
        if self.values.len() > 1 {
            self.layout = Layout::Columns;
        }
        if self.values.is_empty() {
            // With one column left, reading it names the cell that is wrong.
            let free: Vec<usize> = columns.free().collect();
            if free.len() != 1 {
                let names = columns.names(&(0..columns.classes.len()).collect::<Vec<_>>());
                let detail = format!(
                    "no column of values was found among {}; set `value`, or `separator` if the columns are cut wrongly",
                    listed(&names)
                );
                return Err(Error::invalid("no_values", detail).with_choice("value", columns.choices(&free)));
            }
            self.values = free;
        }
        Ok(())
    }
}

fn several_values(columns: &Candidates, numeric: &[usize], roles: &Roles) -> Error {
    let names = columns.names(numeric);
    let mut detail = format!(
        "several columns hold numbers; set `value` to one of {}, or to * to make each a series",
        listed(&names)
    );
    let repeats = roles.by.is_empty()
        && matches!(roles.when, TimeColumns::Column(at) if time_column::repeats(&columns.table.columns[at]));
    if repeats {
        detail.push_str(". The stamps repeat, so also set `by` to the column that tells the series apart");
    }
    Error::invalid("ambiguous_value", detail)
        .with_choice("value", columns.choices(numeric).into_iter().chain(["*".to_owned()]))
}

/// Forecasting libraries call the key `unique_id`. Where neither it nor the dates repeat, it only numbers the rows.
fn conventional_key(columns: &Candidates, options: &SeriesOptions) -> Option<usize> {
    let at = columns.free().find(|&at| columns.name(at) == "unique_id" && columns.table.key_columns.is_empty())?;
    let others = [&options.rows.time, &options.rows.value, &options.covariates, &options.past_covariates];
    let is_taken = others.into_iter().flatten().flatten().any(|name| columns.find(name) == Some(at));
    let is_unique = |at: usize| columns.table.rows() > 1 && !time_column::repeats(&columns.table.columns[at]);
    let numbers_rows = is_unique(at) && columns.free_of(Class::Date).into_iter().any(is_unique);
    (!is_taken && !numbers_rows).then_some(at)
}

fn find_keys(columns: &mut Candidates, options: &SeriesOptions, goal: Goal) -> Result<Vec<usize>> {
    if let Some(names) = &options.rows.by {
        return columns.claim("by", names);
    }
    let Some(series) = goal.series() else {
        let Some(at) = conventional_key(columns, options) else {
            return columns.claim("by", &columns.table.key_columns);
        };
        columns.mark([at]);
        return Ok(vec![at]);
    };
    let all = |names: &[String]| names.iter().map(|name| columns.find(name)).collect::<Option<Vec<usize>>>();
    let without_column_key =
        series.by.split_last().filter(|_| series.reading.layout == Layout::Columns).map(|(_, rest)| rest);
    let by = all(&series.by).or_else(|| all(&["key".to_owned()])).or_else(|| all(without_column_key?));
    // A scenario for one store of many must not be taken as one for all.
    if by.is_none()
        && let Some(absent) = series.by.iter().find(|name| columns.find(name).is_none())
        && series.by.iter().any(|name| columns.find(name).is_some())
    {
        return Err(Error::invalid(
            "unknown_column",
            format!("the rows have no column {}, which is part of each key", quoted(absent)),
        ));
    }
    columns.mark(by.iter().flatten().copied());
    Ok(by.unwrap_or_default())
}
