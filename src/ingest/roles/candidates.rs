//! A table's columns, as they are given their roles.

use crate::error::{Error, Result};
use crate::ingest::cells::vocabulary::folded;
use crate::ingest::cells::{Class, composed};
use crate::ingest::messages::{listed, quoted};
use crate::ingest::table::{TextColumn, TextTable};
use crate::options::list_text;

/// The most choices that an error offers.
const CHOICES: usize = 50;
const MOST_COMMAS: usize = 8;

/// A table's columns, and which of them have a role so far.
pub(crate) struct Candidates<'a> {
    pub table: &'a TextTable,
    pub classes: Vec<Class>,
    taken: Vec<bool>,
}

impl<'a> Candidates<'a> {
    pub(crate) fn new(table: &'a TextTable) -> Self {
        let classes = table.columns.iter().map(|column| Class::of_column(column).0).collect();
        Self { table, classes, taken: vec![false; table.columns.len()] }
    }

    pub(crate) fn name(&self, at: usize) -> &'a str {
        &self.table.columns[at].name
    }

    pub(crate) fn names(&self, columns: &[usize]) -> Vec<&'a str> {
        columns.iter().take(CHOICES).map(|&at| self.name(at)).collect()
    }

    /// As an option's value names each.
    pub(crate) fn choices(&self, columns: &[usize]) -> Vec<String> {
        let choice = |&at: &usize| match self.name(at) {
            "*" => (at + 1).to_string(),
            name => list_text([name]),
        };
        columns.iter().take(CHOICES).map(choice).collect()
    }

    pub(crate) fn free(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.taken.len()).filter(|&at| !self.taken[at])
    }

    pub(crate) fn free_of(&self, class: Class) -> Vec<usize> {
        self.free().filter(|&at| self.classes[at] == class).collect()
    }

    /// By its name, which may differ in case, spaces and punctuation if only one column's does.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let name = composed(name.trim());
        let only = |matches: &dyn Fn(&TextColumn) -> bool| {
            let mut found = self.table.columns.iter().enumerate().filter(|(_, column)| matches(column));
            found.next().filter(|_| found.next().is_none()).map(|(at, _)| at)
        };
        let loose = folded(&name);
        only(&|column| column.name == name)
            .or_else(|| only(&|column| !loose.is_empty() && folded(&column.name) == loose))
            .or_else(|| only(&|column| column.aliases.iter().any(|alias| !loose.is_empty() && folded(alias) == loose)))
    }

    pub(crate) fn find_free(&self, name: &str) -> Option<usize> {
        self.find(name).filter(|&at| !self.taken[at])
    }

    /// The columns that an option names, by name or by number from 1.
    pub(crate) fn claim(&mut self, option: &str, names: &[String]) -> Result<Vec<usize>> {
        let (mut found, mut rest) = (Vec::new(), names);
        while let [name, ..] = rest {
            // A query string cuts a name such as "Sales, net" in two.
            let joined = |parts: usize| Some((self.find(&rest[..parts].join(", "))?, parts));
            let is_cut = |&parts: &usize| rest[..parts].iter().any(|part| self.find(part).is_none());
            let whole = (2..=rest.len().min(MOST_COMMAS)).rev().filter(is_cut).find_map(joined);
            let by_number = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < self.taken.len());
            let (at, parts) = whole.or_else(|| Some((self.find(name).or_else(by_number)?, 1))).ok_or_else(|| {
                let all = self.names(&(0..self.taken.len()).collect::<Vec<_>>());
                let detail = format!("`{option}` names {}, but the columns are {}", quoted(name), listed(&all));
                Error::invalid("unknown_column", detail)
                    .with_choice(option, self.choices(&self.free().collect::<Vec<_>>()))
            })?;
            found.push(at);
            rest = &rest[parts..];
        }
        for &at in &found {
            if std::mem::replace(&mut self.taken[at], true) {
                let detail = format!(
                    "`{option}` names column {}, which is already in use; give each column one role",
                    quoted(self.name(at))
                );
                return Err(Error::invalid("conflicting_option", detail));
            }
        }
        Ok(found)
    }

    pub(crate) fn mark(&mut self, columns: impl IntoIterator<Item = usize>) {
        columns.into_iter().for_each(|at| self.taken[at] = true);
    }
}
