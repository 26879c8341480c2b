//! Tells a table's rows of data from its titles, headers, units, totals and notes.

use foldhash::HashSet;

use super::date_parts::are_years;
use crate::ingest::cells::vocabulary::{self, TimeName};
use crate::ingest::cells::{Class, date};
use crate::ingest::columns::numbers::{self, NumberContext};
use crate::ingest::table::{HEAD_ROWS, TextTable};
use crate::limits::Limits;

pub(super) struct Outline<'a> {
    table: &'a TextTable,
    numeric: Vec<usize>,
    /// The columns that the rows of data fill, as against those that only a title reaches.
    live: Vec<usize>,
    /// The column that best tells data from other rows: the dates, or else the first numbers.
    anchor: Option<usize>,
    is_dated: bool,
    /// The anchor is a first column of years.
    is_by_years: bool,
}

impl<'a> Outline<'a> {
    pub(super) fn new(table: &'a TextTable) -> Self {
        let classes: Vec<(Class, usize)> = table.columns.iter().map(Class::of_column).collect();
        let rows: Vec<usize> = (1..=8).map(|eighth| (table.rows() - 1) * eighth / 8).collect();
        let filled = |at: usize| rows.iter().filter(|&&row| !table.columns[at].get(row).is_empty()).count();
        let live: Vec<usize> = (0..classes.len()).filter(|&at| filled(at) > 1).collect();
        let of_class = |class: Class| live.iter().copied().filter(|&at| classes[at].0 == class).collect::<Vec<_>>();
        let numeric = of_class(Class::Number);
        let dates = of_class(Class::Date).into_iter().rev().max_by_key(|&at| (filled(at), classes[at].1));
        // Above numbers that are all missing, a wide sheet's header is the only date in its column.
        let dates = dates.filter(|&at| numeric.iter().all(|&other| 2 * filled(at) >= filled(other)));
        let is_by_years = dates.is_none() && live.len() > 1 && are_years(&table.columns[live[0]]);
        Self {
            table,
            is_by_years,
            anchor: dates.or(numeric.first().copied()),
            is_dated: dates.is_some(),
            numeric,
            live,
        }
    }

    fn cell(&self, row: usize, at: usize) -> &'a str {
        self.table.columns[at].get(row)
    }

    fn anchor_cell(&self, row: usize) -> &'a str {
        self.anchor.map_or("", |at| self.cell(row, at))
    }

    fn has(&self, row: usize, classes: &[Class]) -> bool {
        self.numeric.iter().any(|&at| classes.contains(&Class::of(self.cell(row, at))))
    }

    fn filled(&self, row: usize) -> usize {
        self.live.iter().filter(|&&at| !self.cell(row, at).is_empty()).count()
    }

    fn is_data(&self, row: usize) -> bool {
        match Class::of(self.anchor_cell(row)) {
            class if self.is_dated => class == Class::Date,
            Class::Text | Class::Date => false,
            _ => {
                self.has(row, &[Class::Number])
                    && !self.is_titled_number(row)
                    && !self.is_units(row)
                    && !self.is_dates(row)
            }
        }
    }

    /// A wide sheet's periods, of which the first may be years.
    fn is_dates(&self, row: usize) -> bool {
        2 * self.numeric.iter().filter(|&&at| Class::of(self.cell(row, at)) == Class::Date).count() > self.numeric.len()
    }

    /// `2024 sales` above plain numbers.
    fn is_titled_number(&self, row: usize) -> bool {
        let letters = |row: usize| self.anchor_cell(row).chars().filter(|c| c.is_alphabetic()).count();
        row == 0 && letters(0) > 3 && letters(self.table.rows() / 2) == 0
    }

    /// Words, or such as `1000 t` and `2015=100` with no label beside them, above plain numbers.
    pub(super) fn is_units(&self, row: usize) -> bool {
        let is_wordy = |cell: &str| cell.contains(|c: char| c.is_alphabetic() || matches!(c, '=' | '%' | '(' | '['));
        let has_no_date = self.is_dated && self.anchor_cell(row).matches(char::is_numeric).count() < 3;
        let is_unlabelled = has_no_date || self.live.len() > 1 && self.cell(row, self.live[0]).is_empty();
        let mut cells = self
            .numeric
            .iter()
            .map(|&at| (self.cell(row, at), self.cell(self.table.rows() / 2, at)))
            .filter(|(cell, _)| !cell.is_empty());
        let is_label = !self.anchor_cell(row).contains(char::is_numeric);
        row < HEAD_ROWS
            && cells.clone().next().is_some()
            && cells.all(|(cell, usual)| {
                is_unlabelled && is_wordy(cell) && !is_wordy(usual)
                    || is_label && self.is_dated && Class::of(cell) == Class::Text
            })
    }

    /// Data, or a row that was meant as data, which must be refused and not skipped.
    fn is_meant_as_data(&self, row: usize) -> bool {
        let cell = self.anchor_cell(row);
        if vocabulary::is_footnote(self.cell(row, 0)) && !self.is_data(row) {
            false
        } else if self.is_dated {
            let has_numbers = self.has(row, &[Class::Number, Class::Garbled]);
            self.is_data(row) || has_numbers && (cell.is_empty() || cell.contains(|c: char| c.is_ascii_digit()))
        } else {
            let is_blank = !self.has(row, &[Class::Text, Class::Date])
                && (self.filled(row) > 1 || self.has(row, &[Class::Missing]));
            self.has(row, &[Class::Number, Class::Garbled]) || is_blank
        }
    }

    fn is_total(&self, row: usize) -> bool {
        !(self.is_dated && self.is_data(row)) && self.table.row(row).take(8).any(vocabulary::is_total)
    }

    /// Years or other rising whole numbers over the columns of a wide sheet.
    fn is_period_header(&self, row: usize) -> bool {
        let numbers: Vec<i64> = self.table.row(row).filter_map(|cell| cell.parse().ok()).collect();
        let steps = || numbers.windows(2).map(|pair| pair[1].saturating_sub(pair[0]));
        let are_dates = numbers.iter().all(|number| {
            date::YEARS.contains(number) || matches!(number, 190_001..=210_053 | 19_000_101..=21_001_231)
        });
        let are_serials = numbers.iter().all(|number| matches!(number, 25_000..60_000))
            && (steps().all(|step| step == 7) || steps().all(|step| matches!(step, 28..=31)));
        let in_sequence = numbers.len() >= 3 && (are_serials || steps().all(|step| step == 1))
            || numbers.len() >= 2 && are_dates && (steps().all(|step| step > 0) || steps().all(|step| step == -1));
        in_sequence && 3 * numbers.len() >= 2 * self.numeric.len() && !Class::of(self.cell(row, 0)).is_data()
    }

    /// The header, if any, and the first row of data.
    pub(super) fn find_header(&self) -> (Option<usize>, usize) {
        let head = 0..self.table.rows().min(HEAD_ROWS);
        // An export's date or row count above the header looks like data.
        let above_header = |row: usize| {
            Class::of(self.anchor_cell(row + 1)) == Class::Text
                && self.filled(row + 1) >= self.filled(row).max(2)
                && !self.has(row + 1, &[Class::Number])
                && self.is_data(row + 2)
        };
        let Some(mut first) = head.clone().find(|&row| self.is_data(row) && !above_header(row)) else {
            let fullest = head.take(10).rev().max_by_key(|&row| self.filled(row));
            return (fullest, fullest.map_or(0, |row| row + 1));
        };
        let is_named = |first: usize| (0..first).any(|row| self.filled(row) >= self.filled(first));
        // What pandas writes above a series with no name.
        if !self.is_dated && self.table.row(0).eq(["", "0"]) {
            return (Some(0), 1);
        }
        if !self.is_dated && self.is_period_header(first) && !is_named(first) {
            first += 1;
        }
        let header = (0..first).filter_map(|row| Some((self.header_rank(row)?, row))).max().map(|(_, row)| row);
        let below = header.map_or(0, |row| row + 1);
        let is_lost = |&row: &usize| {
            self.is_meant_as_data(row) && !self.is_total(row) && !above_header(row) && !self.is_units(row)
        };
        (header, (below..first).find(is_lost).unwrap_or(first))
    }

    /// Of several rows above the data, the header names the time, and else the most columns.
    fn header_rank(&self, row: usize) -> Option<(bool, usize, bool)> {
        let anchor = self.anchor_cell(row);
        let is_periods = self.is_period_header(row);
        let is_coded = self.is_units(row) && self.has(row, &[Class::Number, Class::Garbled]);
        let is_title = self.live.len() > 1 && self.table.width(row) == Some(1) && !self.is_dated;
        match Class::of(anchor) {
            Class::Garbled | Class::Missing if !self.has(row, &[Class::Text]) => return None,
            Class::Date | Class::Number if self.is_dated => return None,
            _ if is_title
                || is_coded && row > 0
                || self.is_dated && self.is_total(row) && self.has(row, &[Class::Number]) =>
            {
                return None;
            }
            _ if self.is_dated && self.is_meant_as_data(row) && !anchor.is_empty() => return None,
            _ => {}
        }
        let cells = || self.live.iter().map(|&at| self.cell(row, at)).filter(|cell| !cell.is_empty());
        let is_name =
            |cell: &&str| self.is_dated || is_periods || !matches!(Class::of(cell), Class::Number | Class::Missing);
        let names = cells().filter(is_name).collect::<HashSet<_>>().len();
        let names_time =
            matches!(vocabulary::time_name(anchor), TimeName::Stamp | TimeName::Period) && 2 * names > self.live.len();
        let is_units = row > 0 && self.numeric.iter().all(|&at| is_unit(self.cell(row, at)));
        (names > 0).then_some((names_time, names, !(is_units || self.is_dated && self.is_dates(row))))
    }

    pub(super) fn find_end(&self, first: usize) -> usize {
        if self.anchor.is_none() {
            return self.table.rows();
        }
        let is_footer = |row: usize| {
            let is_label = || {
                !self.is_dated
                    || self.anchor_cell(row).contains(char::is_alphabetic)
                    || !self.has(row, &[Class::Number])
            };
            // A product called "Total Care" is not a total, and nor is a class called "mean".
            let is_unique = || {
                self.table.row(row).position(vocabulary::is_only_total).is_some_and(|at| {
                    at <= self.anchor.unwrap_or(0).max(1)
                        && (first..row).take(HEAD_ROWS).all(|above| self.cell(above, at) != self.cell(row, at))
                })
            };
            let is_export_time = || {
                self.is_dated
                    && self.filled(row) == 1
                    && row > first
                    && Class::of(self.anchor_cell(row - 1)) == Class::Text
            };
            let is_below_years = || {
                self.is_by_years
                    && !self.anchor_cell(row).is_empty()
                    && !self.anchor_cell(row).contains(char::is_numeric)
            };
            self.is_total(row) && (self.is_dated || is_unique())
                || is_below_years()
                || is_export_time()
                || !self.is_meant_as_data(row) && is_label()
        };
        let end = (first..self.table.rows()).rev().find(|&row| !is_footer(row)).map_or(first, |row| row + 1);
        if self.ends_with_sum(first, end) { end - 1 } else { end }
    }

    /// Whether the last row is the sum of the others, and has no label or one such as `Total sales`.
    fn ends_with_sum(&self, first: usize, end: usize) -> bool {
        let is_alone = self.live.len() == 1 && (first + 8..first + 100_000).contains(&end);
        if end < first + 3 || !(is_alone || self.cell(end - 1, self.live[0]).is_empty() || self.is_total(end - 1)) {
            return false;
        }
        let Some(&at) = self.numeric.iter().find(|&&at| !self.cell(end - 1, at).is_empty()) else { return false };
        numbers::read(
            &self.table.columns[at],
            end,
            &[],
            &NumberContext::of(self.table, None, None, &[], (&Limits::DEFAULT).into()),
        )
        .is_ok_and(|numbers| {
            let (total, rest) =
                (numbers.values[end - 1], numbers.values[first..end - 1].iter().filter(|value| !value.is_nan()));
            let stands_out = !is_alone || rest.clone().all(|value| 4.0 * value.abs() < total.abs());
            stands_out && (rest.sum::<f64>() - total).abs() <= 1e-4 * total.abs()
        })
    }

    /// Subtotals, notes and the header again, as in files that were joined.
    pub(super) fn inner_rows(&self, header: Option<usize>, rows: std::ops::Range<usize>) -> Vec<usize> {
        let is_inner = |&row: &usize| {
            let cell = self.anchor_cell(row);
            if matches!(cell.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'9' | b'-', .., b'0'..=b'9' | b'Z'])
                || self.anchor.is_none()
            {
                return false;
            }
            let first = self.cell(row, 0);
            let is_note = (self.is_dated || self.is_by_years)
                && self.filled(row) == 1
                && Class::of(cell) == Class::Text
                && !cell.starts_with(char::is_numeric)
                && cell.contains(' ');
            header.is_some_and(|header| !cell.is_empty() && self.table.row(row).eq(self.table.row(header)))
                || is_note
                || first.starts_with('#') && Class::of(first) != Class::Missing && !self.is_data(row)
                || (self.is_dated || vocabulary::is_total(cell)) && !self.is_data(row) && self.is_total(row)
        };
        rows.filter(is_inner).collect()
    }
}

fn is_unit(cell: &str) -> bool {
    cell.starts_with(['(', '[', '°', '%', '$', '€', '£', '-'])
        || cell.contains('/') && cell.len() < 8 && !cell.contains(char::is_numeric)
        || ["kg", "t", "mm", "kWh", "MWh", "kW", "MW", "EUR", "USD", "pcs", "degC"].contains(&cell)
}
