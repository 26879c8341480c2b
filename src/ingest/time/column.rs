//! Reading a column of stamps in one format, chosen by the evidence in all of it.

use super::arithmetic::{residual, share};
use super::days;
use super::format::ordinal;
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::Class;
use crate::ingest::cells::date::{DateFields, LAST_SHORT_YEAR, interval_start, iso};
use crate::ingest::cells::vocabulary::{self, DatePart};
use crate::ingest::messages::quoted;
use crate::ingest::table::{TextColumn, TypedValues, WholeMeaning};
use crate::series::civil::{DAY, SECOND, WRITABLE, date_of, month_of};
use crate::series::{DateFormat, DateOrder, Frequency, Zone};

/// The moment of a cell that is empty or cannot be read.
pub(crate) const UNREAD: i64 = i64::MIN;

/// A series with two-digit years that would end later than this ended a century before.
const LATEST_END: i16 = 2045;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum StampKind {
    /// No stamps: the rows are in order.
    #[default]
    Rows,
    /// Numbers that are not dates.
    Counts,
    Dates,
    /// Dates and times with no offset.
    Local,
    Instants,
}

#[derive(Debug, Default)]
pub(crate) struct Stamps {
    pub kind: StampKind,
    /// One for each row: wall-clock times until they are turned into instants.
    pub moments: Vec<i64>,
    /// Each offset with the first of a run of rows that have it.
    pub offsets: Vec<(usize, i32)>,
    /// What the labels stand for, if the cells are labels.
    pub period: Option<Frequency>,
    pub format: Option<DateFormat>,
    /// The zone that the container named.
    pub zone: Option<Zone>,
    unread: usize,
    /// Bit n says that a year was written as the two digits n.
    short_years: u128,
}

impl Stamps {
    pub(crate) fn of_rows(moments: Vec<i64>) -> Self {
        Self { moments, ..Self::default() }
    }

    /// `earlier` is the format of the series that these rows add to.
    pub(crate) fn read(
        column: &TextColumn,
        rows: usize,
        given: Option<&DateFormat>,
        earlier: Option<&DateFormat>,
        allowance: Allowance,
    ) -> Result<Self> {
        match column.typed_values() {
            Some(TypedValues::Whole(walls, WholeMeaning::Wall)) => return Ok(Self::typed(walls, None)),
            Some(TypedValues::Whole(instants, WholeMeaning::Instant(zone))) => {
                return Ok(Self::typed(instants, Some(zone)));
            }
            _ => {}
        }
        let sample: Vec<&str> = column.sample().collect();
        if are_intervals(&sample) {
            let starts = (0..rows).map(|row| column.get(row)).map(|cell| interval_start(cell).unwrap_or(cell));
            let starts = TextColumn::of(&column.name, starts);
            return Self::read_text(&starts, rows, given, earlier, allowance);
        }
        Self::read_text(column, rows, given, earlier, allowance)
    }

    fn read_text(
        column: &TextColumn,
        rows: usize,
        given: Option<&DateFormat>,
        earlier: Option<&DateFormat>,
        allowance: Allowance,
    ) -> Result<Self> {
        let sample: Vec<&str> = column.sample().collect();
        let fits = |format: &&DateFormat| share(&sample, |cell| format.read(cell, LAST_SHORT_YEAR).is_some()) > 0.5;
        let is_numeric = share(&sample, |cell| {
            Class::of(cell) == Class::Number && !cell.contains(char::is_alphabetic) || cell.parse::<f64>().is_ok()
        }) > 0.5;
        let format = match given {
            None if !sample.is_empty() && sample.iter().all(|cell| iso(cell).is_some()) => {
                DateFormat::Order(DateOrder::Ymd)
            }
            Some(format) if fits(&format) || format.order().is_none() => format.clone(),
            Some(format) => {
                let orders = [format.order().unwrap_or(DateOrder::Ymd), DateOrder::Ymd].map(DateFormat::Order);
                orders.iter().find(fits).unwrap_or(format).clone()
            }
            None if let Some(format) = earlier
                .filter(|format| {
                    matches!(
                        format,
                        DateFormat::Count | DateFormat::YearWeek | DateFormat::YearQuarter | DateFormat::Pattern(_)
                    )
                })
                .filter(fits) =>
            {
                format.clone()
            }
            None if is_quarters(&sample, &column.name) => DateFormat::YearQuarter,
            None if is_numeric => DateFormat::of_numbers(&sample, &column.name).unwrap_or(DateFormat::Count),
            None if share(&sample, |cell| DateFormat::YearSpan.read(cell, 0).is_some()) > 0.9
                && (sample.first() != sample.last() || earlier == Some(&DateFormat::YearSpan)) =>
            {
                DateFormat::YearSpan
            }
            None if is_weeks(&sample, &column.name) => DateFormat::YearWeek,
            None if is_counted(&sample) => DateFormat::Count,
            None => DateFormat::Order(DateOrder::Ymd),
        };
        let is_open = share(&sample, |cell| {
            iso(cell).is_none() && DateFields::of(cell).is_some_and(|fields| fields.needs_order())
        }) > 0.5;
        let mut stamps = match format {
            DateFormat::Order(_) if given.is_none() && is_open => {
                by_evidence(column, rows, earlier.and_then(DateFormat::order), allowance)?
            }
            _ => Self::read_as(column, rows, format, usize::MAX, allowance),
        };
        allowance.check_wanted()?;
        stamps.undo_drift();
        if given.is_none() {
            stamps.check_years(column)?;
        }
        if stamps.kind == StampKind::Counts {
            stamps.unwrap_cycle();
        }
        Ok(stamps)
    }

    /// Instants become what their text would: wall-clock times with offsets.
    fn typed(stored: &[i64], zone: Option<&Zone>) -> Self {
        let moments = stored.iter().map(|&moment| if WRITABLE.contains(&moment) { moment } else { UNREAD }).collect();
        let format = Some(DateFormat::Order(DateOrder::Ymd));
        let mut stamps = Self { kind: StampKind::Instants, moments, format, zone: zone.cloned(), ..Self::default() };
        let Some(zone) = zone else {
            let has_times = stamps.read_moments().any(|wall| wall % DAY != 0);
            return Self { kind: if has_times { StampKind::Local } else { StampKind::Dates }, ..stamps };
        };
        let (first, last) = (stamps.read_moments().min(), stamps.read_moments().max());
        let zone = zone.as_offsets(first.unwrap_or(0), last.unwrap_or(0));
        for (row, moment) in stamps.moments.iter_mut().enumerate().filter(|(_, moment)| **moment != UNREAD) {
            let offset = zone.offset_at(*moment);
            *moment += i64::from(offset) * SECOND;
            if stamps.offsets.last().is_none_or(|last| last.1 != offset) {
                stamps.offsets.push((row, offset));
            }
        }
        stamps
    }

    /// Gives up after `patience` cells that do not fit, or when it is no longer wanted.
    fn read_as(column: &TextColumn, rows: usize, format: DateFormat, patience: usize, allowance: Allowance) -> Self {
        let stamps = Self::read_until(column, rows, &format, LAST_SHORT_YEAR, patience, allowance);
        // Two-digit years are one stretch of time, which ends where the longest run of unused ones starts.
        let used: Vec<i16> = (0..100).filter(|year| stamps.short_years >> year & 1 == 1).collect();
        let unused_after = |at: usize| (used[(at + 1) % used.len()] - used[at] - 1).rem_euclid(100);
        let last = (0..used.len()).max_by_key(|&at| unused_after(at)).map(|at| 2000 + used[at]);
        let last = last.map(|last| if last > LATEST_END { last - 100 } else { last });
        let moves = |last: i16| used.iter().any(|year| last - (last - year).rem_euclid(100) <= LAST_SHORT_YEAR - 100);
        match last.filter(|&last| moves(last) && stamps.unread <= patience) {
            Some(last) => Self::read_until(column, rows, &format, last, patience, allowance),
            None => stamps,
        }
    }

    fn read_until(
        column: &TextColumn,
        rows: usize,
        format: &DateFormat,
        last_year: i16,
        patience: usize,
        allowance: Allowance,
    ) -> Self {
        let sample: Vec<_> = column.sample().filter_map(|cell| format.read(cell, last_year)).collect();
        let period = sample
            .iter()
            .map(|stamp| stamp.period)
            .find(|&period| share(&sample, |stamp| stamp.period == period) >= 0.5)
            .flatten();
        let has_offsets = share(&sample, |stamp| stamp.offset.is_some()) > 0.5;
        let mut stamps =
            Self { moments: Vec::with_capacity(rows), period, format: Some(format.clone()), ..Self::default() };
        let (mut previous, mut has_time) = (("", None), false);
        for row in (0..rows).take_while(|&row| allowance.check_wanted_at(row).is_ok()) {
            let cell = column.get(row);
            if cell != previous.0 {
                previous = (cell, format.read(cell, last_year));
            }
            let Some(stamp) =
                previous.1.filter(|stamp| stamp.period == period && stamp.offset.is_some() == has_offsets)
            else {
                stamps.moments.push(UNREAD);
                stamps.unread += usize::from(!cell.is_empty());
                if stamps.unread > patience {
                    break;
                }
                continue;
            };
            stamps.moments.push(stamp.wall);
            stamps.short_years |= stamp.short_year.map_or(0, |year| 1 << year);
            has_time |= stamp.has_time;
            if let Some(offset) =
                stamp.offset.filter(|&offset| stamps.offsets.last().is_none_or(|last| last.1 != offset))
            {
                stamps.offsets.push((row, offset));
            }
        }
        stamps.kind = match format {
            DateFormat::Count => StampKind::Counts,
            _ if has_offsets => StampKind::Instants,
            _ if has_time => StampKind::Local,
            _ => StampKind::Dates,
        };
        stamps
    }

    /// Whether any cell is filled, but is no stamp in the column's format.
    pub(crate) fn has_unread(&self) -> bool {
        self.unread > 0
    }

    fn read_moments(&self) -> impl DoubleEndedIterator<Item = i64> + Clone {
        self.moments.iter().copied().filter(|&moment| moment != UNREAD)
    }

    /// A sheet that adds 1/24 to each time drifts from the whole second, always the same way.
    fn undo_drift(&mut self) {
        let errors = || self.read_moments().map(|moment| residual(moment, SECOND));
        if self.kind != StampKind::Local || errors().all(|error| error == 0) {
            return;
        }
        let (least, most) =
            errors().fold((i64::MAX, i64::MIN), |(least, most), error| (least.min(error), most.max(error)));
        let spans_seconds = self
            .read_moments()
            .next()
            .zip(self.read_moments().next_back())
            .is_some_and(|(a, b)| (a - b).abs() > SECOND);
        if (least == 0 || most == 0) && most - least <= SECOND / 10 && spans_seconds {
            self.moments
                .iter_mut()
                .filter(|moment| **moment != UNREAD)
                .for_each(|moment| *moment -= residual(*moment, SECOND));
        }
    }

    /// `Jan 15, Jan 16` could be read as two Januaries.
    fn check_years(&self, column: &TextColumn) -> Result<()> {
        if self.short_years == 0 || self.period != Some(Frequency::Months(1)) {
            return Ok(());
        }
        let months: Vec<i64> = self.read_moments().take(1_000).map(|moment| month_of(moment.div_euclid(DAY))).collect();
        let changes: Vec<i64> = months.windows(2).map(|pair| pair[1] - pair[0]).filter(|&change| change != 0).collect();
        if share(&changes, |change| change % 12 == 0) <= 0.5 || self.short_years >> 32 != 0 {
            return Ok(());
        }
        let detail = format!(
            "the dates in column {}, such as {}, seem to have no year; add it, or set `time` to none to take the rows in \
             order, or set `date_format` if they are months and years",
            quoted(&column.name),
            quoted(column.sample().next().unwrap_or(""))
        );
        Err(Error::invalid("ambiguous_dates", detail).with_choice("time", ["none"]))
    }

    /// Weeks 51, 52, 1, 2 follow each other.
    fn unwrap_cycle(&mut self) {
        let mut counts: Vec<i64> = self.read_moments().collect();
        counts.dedup();
        let [first, second, .., last] = counts[..] else { return };
        let (least, most) =
            counts.iter().fold((first, first), |(least, most), &count| (least.min(count), most.max(count)));
        let step = if first == most { counts[2] - second } else { second - first };
        let follows = |pair: &[i64]| pair[1] - pair[0] == step || pair == [most, least] || pair == [last, first];
        let ends_cycle = matches!(DateFormat::count_of(most) as i64, 7 | 12 | 23 | 24 | 28..=31 | 52 | 53 | 365 | 366);
        if last < first && step > 0 && least <= step && ends_cycle && counts.windows(2).all(follows) {
            self.moments
                .iter_mut()
                .filter(|count| (least..=last).contains(count))
                .for_each(|count| *count += most - least + step);
        }
    }

    /// The stamps of a table whose every row or column stood for several: `source` gives the one for each new row.
    pub(crate) fn spread(self, rows: usize, source: impl Fn(usize) -> usize) -> Self {
        let mut offsets: Vec<(usize, i32)> = Vec::new();
        for row in (0..rows).take_while(|_| !self.offsets.is_empty()) {
            let offset = self.offsets[self.offsets.partition_point(|&(from, _)| from <= source(row)).max(1) - 1].1;
            if offsets.last().is_none_or(|last| last.1 != offset) {
                offsets.push((row, offset));
            }
        }
        Self { moments: (0..rows).map(|row| self.moments[source(row)]).collect(), offsets, ..self }
    }

    /// The share of steps that this reading leaves empty, and how many days it spans.
    fn emptiness(&self) -> (f64, i64) {
        let mut moments: Vec<i64> = self.read_moments().collect();
        moments.sort_unstable();
        moments.dedup();
        let mut days: Vec<i64> = moments.iter().map(|moment| moment.div_euclid(DAY)).collect();
        days.dedup();
        let [first, .., last] = days[..] else { return (0.0, 0) };
        let steps = if moments.len() > 2 * days.len() { Some(last - first + 1) } else { days::steps_spanned(&days) };
        (steps.map_or(1.0, |steps| (1.0 - days.len() as f64 / steps as f64).abs()), last - first)
    }
}

/// Day first or month first: the order that fits the most cells, and then the one that gives a regular series.
fn by_evidence(column: &TextColumn, rows: usize, earlier: Option<DateOrder>, allowance: Allowance) -> Result<Stamps> {
    let mut readings: Vec<(DateOrder, Stamps)> = Vec::new();
    let fitting = |order: DateOrder| {
        column.sample().filter(|cell| DateFormat::Order(order).read(cell, LAST_SHORT_YEAR).is_some()).count()
    };
    let mut orders = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
    orders.sort_by_cached_key(|&order| std::cmp::Reverse(fitting(order)));
    for order in orders {
        let fewest = readings.first().map_or(usize::MAX, |(_, best)| best.unread);
        let stamps = Stamps::read_as(column, rows, DateFormat::Order(order), fewest, allowance);
        allowance.check_wanted()?;
        if stamps.unread < fewest {
            readings.clear();
        }
        if stamps.unread <= fewest {
            readings.push((order, stamps));
        }
    }
    let differs = |row: &usize| readings.iter().any(|(_, other)| other.moments[*row] != readings[0].1.moments[*row]);
    let Some(row) = (0..rows).find(differs) else {
        let (_, mut stamps) = readings.swap_remove(0);
        // A guess that made no difference must not decide a later append.
        let is_proven = readings.is_empty();
        stamps.format = stamps.format.filter(|_| is_proven).or(earlier.map(DateFormat::Order));
        return Ok(stamps);
    };
    if let Some(at) = readings.iter().position(|&(order, _)| Some(order) == earlier && order != DateOrder::Ymd) {
        return Ok(readings.swap_remove(at).1);
    }
    let mut ranked: Vec<_> = readings.into_iter().map(|(order, stamps)| (stamps.emptiness(), order, stamps)).collect();
    ranked.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
    let emptiest = 2.0 * ranked[0].0.0 + 0.01;
    ranked.retain(|((emptiness, _), ..)| *emptiness <= emptiest);
    // Years come last, unless that makes years of what could be days. No country puts the month first between dots.
    let shortest = ranked.iter().filter(|(_, order, _)| *order != DateOrder::Ymd).map(|((_, span), ..)| *span).min();
    ranked.retain(|((_, span), order, _)| *order != DateOrder::Ymd || shortest.is_none_or(|shortest| *span < shortest));
    let is_dotted = column.get(row).split(' ').next().is_some_and(|date| date.matches('.').count() >= 2);
    if is_dotted && ranked.iter().any(|(_, order, _)| *order == DateOrder::Dmy) {
        ranked.retain(|(_, order, _)| *order != DateOrder::Mdy);
    }
    if ranked.iter().all(|(.., other)| other.moments == ranked[0].2.moments) {
        return Ok(ranked.swap_remove(0).2);
    }
    let row = (0..rows)
        .find(|&row| ranked.iter().any(|(.., other)| other.moments[row] != ranked[0].2.moments[row]))
        .unwrap_or(row);
    let words: Vec<String> = ranked.iter().map(|&(_, order, _)| DateFormat::Order(order).to_string()).collect();
    let meanings = ranked
        .iter()
        .zip(&words)
        .map(|((.., stamps), word)| format!("{} ({word})", date_of(stamps.moments[row].div_euclid(DAY))));
    let detail = format!(
        "in column {}, {} may be {}, and nothing in the column says which; set `date_format` to {}",
        quoted(&column.name),
        quoted(column.get(row)),
        meanings.collect::<Vec<_>>().join(" or "),
        words.join(" or ")
    );
    Err(Error::invalid("ambiguous_dates", detail).with_choice("date_format", words))
}

/// `2024-01-05 03:00-04:00` ends in an offset, unless each such end is the same short time after its start.
fn are_intervals(sample: &[&str]) -> bool {
    let minutes = |clock: &str| {
        let (hour, minute) = clock.trim().split_once(':')?;
        Some(60 * i64::from(hour.parse::<u8>().ok()?) + i64::from(minute.parse::<u8>().ok()?))
    };
    let times = |cell: &&str| {
        let start = minutes(interval_start(cell)?.rsplit([' ', 'T']).next()?)?;
        Some((start, (minutes(cell.rsplit(['-', '–']).next()?)? - start).rem_euclid(24 * 60)))
    };
    let Some(times) = sample.iter().map(times).collect::<Option<Vec<_>>>() else { return false };
    times.iter().any(|&(start, _)| (start - times[0].0).abs() > 60)
        && share(&times, |(_, length)| length == times[0].1) > 0.9
}

/// `2024-07` is a week if the column is called so, or if it goes past 12.
fn is_weeks(sample: &[&str], name: &str) -> bool {
    let is_week = |cell: &str| {
        matches!(cell.as_bytes(), [_, _, _, _, b'-' | b'/', _, _]) && DateFormat::YearWeek.read(cell, 0).is_some()
    };
    share(sample, is_week) > 0.9
        && (name.to_lowercase().contains("week") || share(sample, |cell| Class::of(cell) == Class::Date) < 0.7)
}

/// `2024-1` is a quarter if the column is called so, or if one year after another stops at 4.
fn is_quarters(sample: &[&str], name: &str) -> bool {
    let spans_years = || {
        sample.iter().any(|cell| cell.ends_with(['4', 'V']))
            && sample.iter().any(|cell| cell.get(..4) != sample[0].get(..4))
    };
    sample.iter().all(|cell| DateFormat::YearQuarter.read(cell, 0).is_some())
        && (vocabulary::part(name) == Some(DatePart::Quarter) || spans_years())
}

/// `W1`, `W2`: numbers after one and the same word.
fn is_counted(sample: &[&str]) -> bool {
    let word =
        |cell: &str| ordinal(cell).filter(|_| Class::of(cell) != Class::Date).map(|(word, _)| word.to_lowercase());
    sample
        .get(sample.len() / 2)
        .and_then(|cell| word(cell))
        .is_some_and(|usual| share(sample, |cell| word(cell).as_ref() == Some(&usual)) > 0.8)
}
