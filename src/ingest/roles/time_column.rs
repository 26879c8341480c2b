//! Finds the column or columns that say when each row is.

use foldhash::HashSet;

use super::candidates::Candidates;
use super::date_parts::{self, are_years};
use crate::error::{Error, Result};
use crate::ingest::cells::vocabulary::{self, DatePart, TimeName};
use crate::ingest::cells::{Class, date, month_number};
use crate::ingest::messages::listed;
use crate::ingest::options::Goal;
use crate::ingest::table::{HEAD_ROWS, TextColumn, TextTable};
use crate::ingest::time::ordinal;
use crate::series::{DateFormat, DateOrder};

/// A time that only its cells give away is looked for in this many columns.
const LEADING_COLUMNS: usize = 8;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum TimeColumns {
    /// The rows are in order.
    #[default]
    Never,
    Column(usize),
    /// A date or a year, then the finer parts in order. A time of day is no one part.
    Parts(usize, Vec<(Option<DatePart>, usize)>),
}

impl TimeColumns {
    /// The columns that the `time` option names.
    pub(crate) fn given(time: Vec<usize>, columns: &Candidates) -> Result<Self> {
        let Some((&first, rest)) = time.split_first() else { return Ok(Self::Never) };
        if rest.is_empty() {
            return Ok(Self::Column(first));
        }
        if let Some(found) = date_parts::after(first, rest, columns).filter(|found| found.len() == rest.len())
            && rest.iter().all(|&at| vocabulary::part(columns.name(at)).is_none())
        {
            return Ok(Self::Parts(first, found));
        }
        let parts = [DatePart::Month, DatePart::Day, DatePart::Hour, DatePart::Minute, DatePart::Second];
        let by_position = &parts[if columns.classes[first] == Class::Date { 2 } else { 0 }..];
        if rest.len() > by_position.len() {
            return Err(Error::invalid(
                "invalid_option",
                "`time` lists a date and a time, or year, month, day, hour, minute and second",
            ));
        }
        let part = |(&at, &usual): (&usize, &DatePart)| {
            ((columns.classes[at] != Class::Clock).then(|| vocabulary::part(columns.name(at)).unwrap_or(usual)), at)
        };
        Ok(Self::Parts(first, rest.iter().zip(by_position).map(part).collect()))
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> + use<> {
        match self {
            Self::Never => Vec::new(),
            Self::Column(at) => vec![*at],
            Self::Parts(first, rest) => [*first].into_iter().chain(rest.iter().map(|&(_, at)| at)).collect(),
        }
        .into_iter()
    }

    /// Takes the cells out of the table, as one column of stamps.
    pub(crate) fn take(&self, table: &mut TextTable) -> Option<TextColumn> {
        let (first, parts) = match self {
            Self::Never => return None,
            Self::Column(at) => return Some(table.columns[*at].take()),
            Self::Parts(first, parts) => (table.columns[*first].take(), parts),
        };
        let parts: Vec<(Option<DatePart>, TextColumn)> =
            parts.iter().map(|&(part, at)| (part, table.columns[at].take())).collect();
        let name = parts.iter().fold(first.name.clone(), |name, (_, column)| format!("{name}, {}", column.name));
        let (mut stamps, mut text, mut above) = (TextColumn::of(&name, [""; 0]), String::new(), "");
        for row in 0..table.rows() {
            // A year or a date is often written only where it changes.
            above = Some(first.get(row)).filter(|cell| !cell.is_empty()).unwrap_or(above);
            text.clear();
            text.push_str(digits(above));
            for (at, (part, column)) in parts.iter().enumerate() {
                add_part(&mut text, *part, digits(column.get(row)), at == 0);
            }
            stamps.push(if parts.iter().all(|(_, column)| column.get(row).is_empty()) && first.get(row).is_empty() {
                ""
            } else {
                &text
            });
        }
        Some(stamps)
    }
}

fn digits(cell: &str) -> &str {
    cell.strip_suffix(".0").unwrap_or(cell)
}

fn add_part(text: &mut String, part: Option<DatePart>, cell: &str, follows_first: bool) {
    let is_number = cell.bytes().all(|byte| byte.is_ascii_digit());
    let (before, after) = match part {
        // No stamp has this in it, so the row is refused.
        _ if cell.is_empty() => (" ?", ""),
        // Statistics offices put the year's own figure among its parts.
        _ if follows_first && (matches!(cell, "M13" | "Q05" | "A01") || cell.to_lowercase().starts_with("annual")) => {
            return;
        }
        Some(DatePart::Quarter) if is_number => (" Q", ""),
        Some(DatePart::Week) if is_number => (" W", ""),
        Some(DatePart::Day) if follows_first => (["-", "-00", "-0", "-"][cell.len().min(3)], ""),
        Some(DatePart::Hour) if is_number && cell.len() <= 2 => (" ", ":"),
        Some(DatePart::Minute | DatePart::Second) => ("", ":"),
        Some(DatePart::Hour) | None => (" ", ""),
        _ => ("-", ""),
    };
    let cell = date::interval_start(cell).filter(|_| part.is_none()).unwrap_or(cell);
    if part.is_none()
        && let Some(date) = text.strip_suffix(" 00:00:00")
    {
        text.truncate(date.len());
    }
    text.extend([before, cell, after]);
}

/// `is_keyed` tables have no use for a running row number. If `has_value`, every free column may be the time.
pub(crate) fn find(columns: &Candidates, is_keyed: bool, has_value: bool, goal: Goal) -> Result<TimeColumns> {
    let stored = goal.series().filter(|series| {
        series.calendar.is_stamped()
            || series.reading.time.iter().all(|name| vocabulary::time_name(name) != TimeName::Index)
    });
    let stored =
        stored.and_then(|series| series.reading.time.iter().map(|name| columns.find(name)).collect::<Option<Vec<_>>>());
    if let Some(time) =
        stored.filter(|time| !time.is_empty() && time.iter().all(|at| columns.free().any(|free| free == *at)))
    {
        return TimeColumns::given(time, columns);
    }
    let column = |at: usize| &columns.table.columns[at];
    let named = |wanted: TimeName| columns.free().filter(move |&at| vocabulary::time_name(columns.name(at)) == wanted);
    let has_digits = |&at: &usize| {
        column(at).sample().any(|cell| cell.contains(char::is_numeric)) && columns.classes[at] != Class::Clock
    };
    let is_absolute = |&at: &usize| {
        columns.classes[at] == Class::Number
            && DateFormat::of_numbers(&column(at).sample().collect::<Vec<_>>(), columns.name(at)).is_some()
    };
    // The only numbers are the values, whatever they are called.
    let is_value = |at: usize| {
        goal.series()
            .is_some_and(|series| [Some("value"), series.reading.value.as_deref()].contains(&Some(columns.name(at))))
    };
    let needs_value =
        !has_value && (columns.classes.len() == 1 || goal.series().is_none_or(|series| series.covariates.is_empty()));
    let others = columns.free().filter(|&at| matches!(columns.classes[at], Class::Number | Class::Missing)).count();
    let can_spare = |&at: &usize| !needs_value || others > usize::from(columns.classes[at] == Class::Number);

    let mut dates = columns.free_of(Class::Date);
    let varies = |&at: &usize| column(at).sample().any(|cell| Some(cell) != column(at).sample().next());
    if dates.iter().any(varies) {
        dates.retain(varies);
    }
    if let [start, end] = dates[..]
        && is_interval(columns, start, end)
    {
        dates.pop();
    }
    let split =
        split_date(columns).or_else(|| dates.is_empty().then(|| unnamed_parts(columns)).flatten()).filter(|when| {
            !needs_value || others > when.columns().filter(|&at| columns.classes[at] == Class::Number).count()
        });
    let stamps: Vec<usize> = named(TimeName::Stamp).filter(is_absolute).filter(can_spare).collect();
    match (&dates[..], &stamps[..]) {
        // A column of month labels, beside the year, month and day.
        (&[at], _)
            if split
                .as_ref()
                .is_some_and(|when| when.columns().count() > 2 || when.columns().any(|part| part == at))
                && is_label(column(at)) => {}
        ([at], [stamp, ..]) if !varies(at) => return Ok(with_time_of_day(columns, *stamp)),
        (&[at], _) | ([], &[at, ..]) => return Ok(with_time_of_day(columns, at)),
        ([], []) => {}
        (several, _) => {
            let detail =
                format!("several columns hold dates; set `time` to one of {}", listed(&columns.names(several)));
            return Err(Error::invalid("ambiguous_time", detail).with_choice("time", columns.choices(several)));
        }
    }
    if let Some(split) = split {
        return Ok(split);
    }
    let compact =
        columns.free().take(LEADING_COLUMNS).filter(|&at| !is_value(at) && is_compact(columns, at)).find(can_spare);
    if let Some(at) = compact {
        return Ok(with_time_of_day(columns, at));
    }
    let first = columns.free().next().filter(|&at| !is_value(at));
    let is_plain = goal.series().is_none();
    let after_labels = columns.free().find(|at| columns.classes[*at] == Class::Number && varies(at));
    let candidates = named(TimeName::Period)
        .chain(named(TimeName::Mention))
        .filter(is_absolute)
        .chain(first.filter(|at| is_absolute(at) && (!is_plain || is_regular(columns.table, *at))))
        .chain(after_labels.filter(|&at| is_plain && are_years(column(at)) && is_regular(columns.table, at)))
        .chain(columns.free().take(4).filter(|&at| !is_value(at) && is_epoch(columns, at, is_keyed)))
        .chain(named(TimeName::Stamp).filter(has_digits))
        .chain(named(TimeName::Period).filter(has_digits).filter(|&at| columns.name(at) != "index" || !is_plain))
        // Dates that cannot be read must be refused, and not passed over.
        .chain(
            first
                .into_iter()
                .chain(named(TimeName::Mention))
                .filter(|&at| columns.classes[at] == Class::Garbled || has_years(column(at))),
        )
        .chain(first.filter(|&at| {
            is_plain
                && !is_keyed
                && (is_index(columns, at) || named(TimeName::Mention).next() == Some(at))
                && is_run(columns.table, at)
        }));
    Ok(candidates.into_iter().find(can_spare).map_or(TimeColumns::Never, TimeColumns::Column))
}

/// From and until, by their names or because each row ends where the next starts.
fn is_interval(columns: &Candidates, start: usize, end: usize) -> bool {
    let [starts, ends] = [start, end].map(|at| &columns.table.columns[at]);
    let rows = || 1..columns.table.rows().min(HEAD_ROWS);
    let share = |follows: &dyn Fn(&usize) -> bool| 10 * rows().filter(follows).count() > 9 * rows().len();
    vocabulary::are_start_and_end(&starts.name, &ends.name)
        || (starts.get(0).contains(':')
            && (share(&|&row| ends.get(row - 1) == starts.get(row))
                || share(&|&row| ends.get(row) == starts.get(row - 1))))
}

/// Eight digits or more that are dates in every cell are no amounts, whatever their name or place.
fn is_compact(columns: &Candidates, at: usize) -> bool {
    let sample = || columns.table.columns[at].sample();
    let is_date = |cell: &str| {
        matches!(cell.len(), 8 | 10 | 12 | 14)
            && DateFormat::Order(DateOrder::Ymd).read(cell, date::LAST_SHORT_YEAR).is_some()
    };
    columns.classes[at] == Class::Number && sample().all(is_date) && sample().collect::<HashSet<_>>().len() > 2
}

fn unnamed_parts(columns: &Candidates) -> Option<TimeColumns> {
    let (year, mut parts) = date_parts::find(columns, LEADING_COLUMNS)?;
    if parts.last().is_some_and(|&(part, _)| part == Some(DatePart::Day)) {
        parts.extend(clock_parts(columns));
    }
    Some(TimeColumns::Parts(year, parts))
}

/// Words and a year in every cell: months in a language that is not known, perhaps.
fn has_years(column: &TextColumn) -> bool {
    let is_year = |word: &str| word.parse().is_ok_and(|year| date::YEARS.contains(&year));
    let is_dated = |cell: &str| cell.contains(char::is_alphabetic) && cell.split([' ', '-', '/']).any(is_year);
    column.sample().all(is_dated) && column.sample().any(|cell| Some(cell) != column.sample().next())
}

fn is_label(column: &TextColumn) -> bool {
    column
        .sample()
        .filter_map(|cell| DateFormat::Order(DateOrder::Ymd).read(cell, date::LAST_SHORT_YEAR))
        .any(|stamp| stamp.period.is_some())
}

/// The part that a column is named after and holds: `day` may be weekdays, `min` a minimum and `hr` a heart rate.
fn part_of(columns: &Candidates, at: usize) -> Option<DatePart> {
    let part = vocabulary::part(columns.name(at))?;
    let most = match part {
        DatePart::Year => 9_999.0,
        DatePart::Quarter => 4.0,
        DatePart::Month => 12.0,
        DatePart::Week => 53.0,
        DatePart::Day => 366.0,
        DatePart::Hour => 24.0,
        DatePart::Minute | DatePart::Second => 59.0,
    };
    let fits = |cell: &&str| match ordinal(digits(cell)) {
        Some((_, count)) => count.fract() == 0.0 && (0.0..=most).contains(&count),
        None => part == DatePart::Month && month_number(cell).is_some(),
    };
    let sample = || columns.table.columns[at].sample();
    (4 * sample().filter(fits).count() > 3 * sample().count()).then_some(part)
}

fn find_part(columns: &Candidates, part: DatePart) -> Option<(Option<DatePart>, usize)> {
    columns.free().find(|&at| part_of(columns, at) == Some(part)).map(|at| (Some(part), at))
}

/// A column that numbers the rows, or repeats a part of their dates.
pub(crate) fn is_aside(columns: &Candidates, at: usize, is_dated: bool) -> bool {
    is_index(columns, at) || is_dated && is_calendar_field(columns, at)
}

/// A column that repeats a part of the date, and is not a value. `mm` is more often rain.
fn is_calendar_field(columns: &Candidates, at: usize) -> bool {
    part_of(columns, at).is_some_and(|part| !matches!(part, DatePart::Minute | DatePart::Second))
        && vocabulary::folded(columns.name(at)) != "mm"
}

fn clock_parts(columns: &Candidates) -> Vec<(Option<DatePart>, usize)> {
    match columns.free_of(Class::Clock).first() {
        Some(&clock) => vec![(None, clock)],
        None => [DatePart::Hour, DatePart::Minute, DatePart::Second]
            .into_iter()
            .map_while(|part| find_part(columns, part))
            .collect(),
    }
}

/// Dates that repeat are completed by a column of times or hours.
fn with_time_of_day(columns: &Candidates, at: usize) -> TimeColumns {
    let dates = &columns.table.columns[at];
    let has_time = dates.sample().any(|cell| cell.contains(':') && !cell.ends_with(" 00:00:00"));
    let parts = clock_parts(columns);
    let is_needed = matches!(parts[..], [(None, _)]) || !parts.is_empty() && repeats(dates);
    if is_needed && !has_time { TimeColumns::Parts(at, parts) } else { TimeColumns::Column(at) }
}

fn split_date(columns: &Candidates) -> Option<TimeColumns> {
    let (_, year) = find_part(columns, DatePart::Year)?;
    let part = |part| find_part(columns, part);
    let labels = || {
        columns.free().find(|&at| {
            columns.classes[at] == Class::Text
                && vocabulary::time_name(columns.name(at)) == TimeName::Period
                && columns.table.columns[at].sample().all(|cell| ordinal(cell).is_some())
        })
    };
    let parts = match (part(DatePart::Month), part(DatePart::Day), part(DatePart::Week)) {
        (Some(month), Some(day), _) => [month, day].into_iter().chain(clock_parts(columns)).collect(),
        (_, Some(day), Some(week)) => vec![week, day],
        (_, None, Some(week)) => vec![week],
        (None, Some(day), None) => [day].into_iter().chain(clock_parts(columns)).collect(),
        (month, None, None) => {
            vec![month.or_else(|| part(DatePart::Quarter)).or_else(|| Some((Some(DatePart::Month), labels()?)))?]
        }
    };
    Some(TimeColumns::Parts(year, parts))
}

/// Whether a cell comes twice among the first ones.
pub(crate) fn repeats(column: &TextColumn) -> bool {
    let mut seen = HashSet::default();
    (0..column.rows().min(20_000))
        .map(|row| column.get(row))
        .filter(|cell| !cell.is_empty())
        .any(|cell| !seen.insert(cell))
}

fn sorted_numbers(table: &TextTable, at: usize) -> Vec<f64> {
    let mut numbers: Vec<f64> =
        (0..table.rows()).filter_map(|row| Some(ordinal(table.columns[at].get(row))?.1)).collect();
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.dedup();
    numbers
}

/// Values may be the size of years or epochs, but are not evenly spaced.
fn is_regular(table: &TextTable, at: usize) -> bool {
    let mut gaps: Vec<f64> = sorted_numbers(table, at).windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.sort_unstable_by(f64::total_cmp);
    gaps.len() >= 2 && gaps[gaps.len() * 2 / 3] <= 1.15 * gaps[gaps.len() / 10]
}

/// Numbers the size of epochs that differ by little, and only rise or only fall, or do so for each key.
fn is_epoch(columns: &Candidates, at: usize, is_keyed: bool) -> bool {
    let sample: Vec<&str> = columns.table.columns[at].sample().collect();
    let numbers: Vec<f64> = sample.iter().filter_map(|cell| Some(ordinal(cell)?.1)).collect();
    let [first, _, .., last] = numbers[..] else { return false };
    let is_shared = || is_keyed && repeats(&columns.table.columns[at]) && is_regular(columns.table, at);
    (last - first).abs() < first / 50.0
        && matches!(DateFormat::of_numbers(&sample, ""), Some(DateFormat::Epoch(_)))
        && (numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b) || is_shared())
}

/// Each of a run of whole numbers once, in any order.
fn is_run(table: &TextTable, at: usize) -> bool {
    let numbers = sorted_numbers(table, at);
    numbers.len() == table.rows() && numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
}

/// Row numbers. Most names must be borne out by the cells, as `NO` is also a gas and `n` a count.
fn is_index(columns: &Candidates, at: usize) -> bool {
    let name = columns.name(at);
    if vocabulary::time_name(name) != TimeName::Index && !name.eq_ignore_ascii_case("index") {
        return false;
    }
    let sample = columns.table.columns[at].sample().map(|cell| digits(cell).parse::<u64>().ok());
    let Some(numbers) = sample.collect::<Option<Vec<u64>>>() else { return false };
    match vocabulary::folded(name).as_str() {
        "column1" if at == 0 && (columns.table.reading.header_row.is_some() || columns.table.is_named) => true,
        "unnamed0" => true,
        "id" | "idx" | "rowid" | "row" | "nr" if numbers.is_sorted() || numbers.iter().rev().is_sorted() => true,
        _ => is_run(columns.table, at),
    }
}
