//! Headers that are periods, as in a sheet with a row for each product and a column for each week.

use foldhash::HashMap;

use super::candidates::Candidates;
use super::time_column::TimeColumns;
use crate::ingest::cells::vocabulary::{self, DatePart};
use crate::ingest::cells::{Class, date, month_number};
use crate::ingest::table::TextColumn;
use crate::ingest::time::ordinal;
use crate::series::DateFormat;

pub(crate) struct WideHeaders {
    pub columns: Vec<usize>,
    /// The period of each.
    pub labels: TextColumn,
    /// They need nothing else to say when.
    pub are_dates: bool,
    /// They are months or times of day, which a year or a date in each row would complete.
    pub are_parts: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum HeaderFamily<'a> {
    Dates,
    Months,
    Clocks,
    /// By the word before the number.
    Counts(&'a str),
}

/// The largest family of headers in sequence. If the table `is_wide` for certain, one header is enough, and if the
/// user said so, any will do.
pub(crate) fn find(columns: &Candidates, is_wide: bool, is_told: bool) -> Option<WideHeaders> {
    let mut families: HashMap<HeaderFamily, Vec<(usize, &str)>> = HashMap::default();
    // A column of typing errors is still a period, and its cells are refused one by one.
    for at in columns.free().filter(|&at| columns.classes[at] != Class::Date) {
        let column = &columns.table.columns[at];
        // A year above the months.
        let grouped = column.aliases.first().filter(|alias| Class::of(alias) == Class::Date);
        let label = grouped.map_or(column.name.split(" (").next().unwrap_or(""), String::as_str);
        let family = match Class::of(label) {
            Class::Date => HeaderFamily::Dates,
            Class::Clock => HeaderFamily::Clocks,
            _ if month_number(label).is_some() => HeaderFamily::Months,
            _ if let Some((word, _)) = ordinal(label).filter(|(word, _)| is_wide || *word != "column ") => {
                HeaderFamily::Counts(word)
            }
            _ => continue,
        };
        let start = date::interval_start(label).filter(|_| family == HeaderFamily::Clocks);
        families.entry(family).or_default().push((at, start.unwrap_or(label)));
    }
    let largest = families.into_iter().max_by_key(|(_, members)| (members.len(), std::cmp::Reverse(members[0].0)));
    let numeric = columns.free_of(Class::Number);
    let Some((family, members)) = largest.filter(|(_, members)| !is_told || 2 * members.len() > numeric.len()) else {
        let labels = counting(numeric.len());
        return (is_told && !numeric.is_empty()).then_some(WideHeaders {
            columns: numeric,
            labels,
            are_dates: false,
            are_parts: false,
        });
    };
    let labels: Vec<&str> = members.iter().map(|&(_, label)| label).collect();
    let is_plain = family == HeaderFamily::Counts("");
    let are_dates = family == HeaderFamily::Dates
        || is_plain
            && DateFormat::of_numbers(&labels, "period")
                .is_some_and(|format| format != DateFormat::Excel || columns.free_of(Class::Date).is_empty());
    let fewest = if is_wide {
        1
    } else if are_dates {
        2
    } else {
        3
    };
    let are_parts = matches!(family, HeaderFamily::Months | HeaderFamily::Clocks | HeaderFamily::Counts("Q" | "q"));
    let counts: Vec<f64> = labels.iter().filter_map(|label| Some(ordinal(label)?.1)).collect();
    let in_sequence = are_dates
        || are_parts
        || is_wide
        || 2 * counts.windows(2).filter(|pair| (pair[1] - pair[0]).abs() == 1.0).count() + 1 >= counts.len();
    let wraps = !are_dates && !are_parts && !counts.is_sorted_by(|a, b| a < b) && !counts.is_sorted_by(|a, b| a > b);
    let labels = if wraps { counting(labels.len()) } else { TextColumn::of("period", labels) };
    (members.len() >= fewest && in_sequence).then(|| WideHeaders {
        columns: members.iter().map(|&(at, _)| at).collect(),
        labels,
        are_dates,
        are_parts,
    })
}

pub(crate) fn counting(periods: usize) -> TextColumn {
    TextColumn::of("t", (1..=periods).map(|count| count.to_string()))
}

impl WideHeaders {
    /// Whether the table is wide, given what else says when.
    pub(crate) fn fit(&self, when: &TimeColumns, is_keyed: bool, columns: &Candidates) -> bool {
        match *when {
            TimeColumns::Never => {
                let has_labels =
                    columns.free().any(|at| columns.classes[at] == Class::Text && !self.columns.contains(&at));
                is_keyed || self.are_dates || has_labels || columns.table.rows() == 1
            }
            TimeColumns::Column(at) if self.are_parts => match Class::of(self.labels.get(0)) {
                Class::Clock => columns.classes[at] == Class::Date,
                _ => {
                    vocabulary::part(columns.name(at)) == Some(DatePart::Year)
                        || columns.table.columns[at].sample().all(|cell| cell.len() == 4)
                }
            },
            _ => false,
        }
    }
}
