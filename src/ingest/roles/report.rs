//! Tells what became of each column, and what the unused ones could be.

use foldhash::{HashMap, HashSet};

use super::assign::Roles;
use super::candidates::Candidates;
use super::time_column::{TimeColumns, is_aside};
use crate::error::{ColumnRole, Preview, PreviewColumn, Warning};
use crate::ingest::cells::{Class, number, vocabulary};
use crate::ingest::messages::listed;
use crate::ingest::options::SeriesOptions;
use crate::ingest::table::{TextColumn, TextTable};
use crate::ingest::time::{Stamps, UNREAD};
use crate::limits::Limits;

const SHOWN_COLUMNS: usize = 200;
const SHOWN_ROWS: usize = 5;
const SHOWN_CHARS: usize = 80;
/// A plan is looked for in this many rows at the table's later end.
const PLAN_ROWS: usize = 1_000;

/// `roles` may be those of a search that failed midway.
pub(crate) fn preview(table: &TextTable, roles: &Roles, options: &SeriesOptions) -> Preview {
    let shown = &table.columns[..table.columns.len().min(SHOWN_COLUMNS)];
    let given = given_roles(table, roles, options);
    let guesses = given.contains(&ColumnRole::Unused).then(|| guesses(table, &given[..shown.len()]));
    let column = |(at, column): (usize, &TextColumn)| PreviewColumn {
        name: column.name.clone(),
        role: given[at],
        guess: guesses.as_ref().and_then(|guesses| guesses[at]),
    };
    let row = |row: usize| shown.iter().map(|column| column.get(row).chars().take(SHOWN_CHARS).collect()).collect();
    Preview {
        columns: shown.iter().enumerate().map(column).collect(),
        rows: (0..table.rows().min(SHOWN_ROWS)).map(row).collect(),
    }
}

/// The names of the unused columns, and a warning of those that hold more than row numbers or a part of the date.
pub(crate) fn unused(table: &TextTable, roles: &Roles, options: &SeriesOptions) -> (Vec<String>, Option<Warning>) {
    let given = given_roles(table, roles, options);
    let unused: Vec<usize> =
        (0..given.len()).filter(|&at| given[at] == ColumnRole::Unused).take(SHOWN_COLUMNS).collect();
    if unused.is_empty() {
        return (Vec::new(), None);
    }
    let columns = Candidates::new(table);
    let is_telling =
        |&at: &usize| columns.classes[at] != Class::Empty && !is_aside(&columns, at, roles.when != TimeColumns::Never);
    let telling: Vec<usize> = unused.iter().copied().filter(is_telling).collect();
    let message = format!("these columns were not used: {}", listed(&columns.names(&telling)));
    let names = unused.iter().map(|&at| columns.name(at).to_owned()).collect();
    (names, (!telling.is_empty()).then(|| Warning::new("columns_skipped", message)))
}

fn given_roles(table: &TextTable, roles: &Roles, options: &SeriesOptions) -> Vec<ColumnRole> {
    let mut given = vec![ColumnRole::Unused; table.columns.len()];
    roles.when.columns().for_each(|at| given[at] = ColumnRole::Date);
    roles.values.iter().for_each(|&at| given[at] = ColumnRole::Value);
    roles.by.iter().for_each(|&at| given[at] = ColumnRole::Key);
    let known_ahead = options.covariates.as_ref().map_or(0, Vec::len);
    for (nth, &at) in roles.covariates.iter().flatten().enumerate() {
        given[at] = if nth < known_ahead { ColumnRole::KnownAhead } else { ColumnRole::PastOnly };
    }
    given
}

fn guesses(table: &TextTable, given: &[ColumnRole]) -> Vec<Option<ColumnRole>> {
    let columns = Candidates::new(table);
    let column = |at: usize| &table.columns[at];
    let with_role = |role| given.iter().position(|&other| other == role);
    let unused = || (0..given.len()).filter(|&at| given[at] == ColumnRole::Unused);
    let date = with_role(ColumnRole::Date).or_else(|| unused().find(|&at| columns.classes[at] == Class::Date));
    let is_amount = |&at: &usize| columns.classes[at] == Class::Number && !is_aside(&columns, at, date.is_some());

    let is_falling = date.is_some_and(|at| falls(column(at)));
    let latest = (0..table.rows().min(PLAN_ROWS)).map(|nth| if is_falling { nth } else { table.rows() - 1 - nth });
    let is_blank = |at: usize, row: usize| number::is_blank(column(at).get(row));
    let planned = |value: usize| latest.clone().take_while(move |&row| is_blank(value, row));
    // What is to be forecast is what ends first, but for a flag, which is blank in most rows.
    let is_filled = |at: usize| {
        2 * (0..table.rows().min(PLAN_ROWS)).filter(|&row| is_blank(at, row)).count() < table.rows().min(PLAN_ROWS)
    };
    // Failing that, its name tells, or that it varies more than a price does.
    let likelihood = |&at: &usize| {
        (is_filled(at), planned(at).count(), vocabulary::is_outcome(&column(at).name), distinct(column(at)))
    };
    let value = with_role(ColumnRole::Value).or_else(|| unused().filter(is_amount).rev().max_by_key(likelihood));

    let keys: Vec<usize> = (0..given.len()).filter(|&at| given[at] == ColumnRole::Key).collect();
    let twins = date.and_then(|date| twin_rows(table, date, &keys));
    let guess = |at: usize| match columns.classes[at] {
        _ if given[at] != ColumnRole::Unused => None,
        _ if date == Some(at) => Some(ColumnRole::Date),
        _ if value == Some(at) => Some(ColumnRole::Value),
        Class::Empty | Class::Missing | Class::Date | Class::Clock => None,
        _ if is_aside(&columns, at, date.is_some()) => None,
        Class::Text | Class::Garbled if twins.is_some_and(|[a, b]| column(at).get(a) != column(at).get(b)) => {
            Some(ColumnRole::Key)
        }
        class if !can_explain(column(at), class, is_filled(at)) => None,
        Class::Text if groups_keys(table, at, &keys) => Some(ColumnRole::Key),
        _ if value.is_some_and(|value| planned(value).any(|row| !is_blank(at, row))) => Some(ColumnRole::KnownAhead),
        _ => Some(ColumnRole::PastOnly),
    };
    (0..given.len()).map(guess).collect()
}

fn distinct(column: &TextColumn) -> usize {
    column.sample().collect::<HashSet<_>>().len()
}

/// A constant explains nothing, and nor do words that never come again.
fn can_explain(column: &TextColumn, class: Class, is_filled: bool) -> bool {
    let (distinct, cells) = (distinct(column), column.sample().count());
    (distinct > 1 || !is_filled) && (class == Class::Number || !is_filled || 2 * distinct <= cells)
}

/// Whether each key has one cell throughout, as a product has its category. Totals can then be had by it.
fn groups_keys(table: &TextTable, at: usize, keys: &[usize]) -> bool {
    let (column, mut cells) = (&table.columns[at], HashMap::default());
    let mut rows = (0..table.rows()).step_by(table.rows() / (20 * PLAN_ROWS) + 1);
    let compared = rows.len();
    let is_constant = rows.all(|row| {
        let key: Vec<&str> = keys.iter().map(|&key| table.columns[key].get(row)).collect();
        *cells.entry(key).or_insert(column.get(row)) == column.get(row)
    });
    is_constant && !keys.is_empty() && 2 * cells.len() <= compared
}

fn falls(dates: &TextColumn) -> bool {
    let sample = TextColumn::of("", dates.sample());
    Stamps::read(&sample, sample.rows(), None, None, (&Limits::DEFAULT).into())
        .is_ok_and(|stamps| stamps.moments.last().is_some_and(|&last| last != UNREAD && last < stamps.moments[0]))
}

/// The first row, and another with its date and its keys.
fn twin_rows(table: &TextTable, date: usize, keys: &[usize]) -> Option<[usize; 2]> {
    let is_twin =
        |&row: &usize| [date].iter().chain(keys).all(|&at| table.columns[at].get(row) == table.columns[at].get(0));
    (1..table.rows().min(20 * PLAN_ROWS)).find(is_twin).map(|row| [0, row])
}
