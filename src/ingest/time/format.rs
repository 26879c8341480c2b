//! Reading a stamp in a given format.

use jiff::civil::Date;
use jiff::fmt::strtime;

use super::arithmetic::median;
use crate::error::{Error, Result};
use crate::ingest::cells::date::{self, DateFields, LAST_SHORT_YEAR, Stamp};
use crate::ingest::cells::number;
use crate::ingest::cells::vocabulary::{self, DatePart, TimeName};
use crate::ingest::messages::quoted;
use crate::series::civil::{DAY, SECOND, WRITABLE, day_of, first_day_of, micros_of};
use crate::series::{DateFormat, DateOrder, Frequency};

/// Excel's day 0, allowing for the leap day that it gives to 1900.
const EXCEL_EPOCH: i64 = -25_569;

/// Counts are held in millionths, since a column such as `t` may step by 0.1.
const COUNT_UNIT: f64 = 1e6;

impl DateFormat {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        if text.contains('%') {
            return Ok(Self::Pattern(text.to_owned()));
        }
        let word = vocabulary::folded(text);
        let named =
            Self::NAMED.into_iter().find(|(name, _)| vocabulary::folded(name) == word).map(|(_, format)| format);
        let order = match word.as_str() {
            "dayfirst" => Some(DateOrder::Dmy),
            "monthfirst" => Some(DateOrder::Mdy),
            // A picture such as DD/MM/YYYY.
            picture if picture.contains("yy") => order_of(picture),
            _ => None,
        };
        named.or(order.map(Self::Order)).ok_or_else(|| {
            let names = Self::NAMED.map(|(name, _)| name).join(", ");
            let detail =
                format!("`date_format` is {}, and must be a pattern such as %d/%m/%Y or one of {names}", quoted(text));
            Error::invalid("invalid_option", detail)
        })
    }

    /// The order of a pattern's fields, for cells that it does not fit exactly.
    pub(crate) fn order(&self) -> Option<DateOrder> {
        match self {
            Self::Order(order) => Some(*order),
            Self::Pattern(pattern) => order_of(&pattern.replace("%M", "").to_lowercase()),
            _ => None,
        }
    }

    /// The kind of date that a column of plain numbers holds, if any, by their size and the column's name.
    pub(crate) fn of_numbers(sample: &[&str], name: &str) -> Option<Self> {
        let counts = vocabulary::time_name(name) == TimeName::Index && !name.starts_with("column")
            || matches!(vocabulary::folded(name).as_str(), "t" | "step" | "timestep" | "index");
        let most = |holds: &dyn Fn(&str) -> bool| {
            !sample.is_empty() && 10 * sample.iter().filter(|cell| holds(cell)).count() >= 9 * sample.len()
        };
        let within = |low: f64, high: f64| {
            most(&|cell| plain_number(whole(cell)).is_some_and(|value| (low..high).contains(&value)))
        };
        let fits = |format: &Self| most(&|cell| format.read(cell, LAST_SHORT_YEAR).is_some());
        let is_year = vocabulary::part(name) == Some(DatePart::Year);
        if is_year && sample.iter().all(|cell| cell.len() == 2) {
            return Some(Self::Pattern("%y".to_owned())).filter(fits);
        }
        let first_year = if is_year || sample.iter().any(|cell| matches!(whole(cell).parse(), Ok(1950..=2050))) {
            1e3
        } else {
            *date::YEARS.start() as f64
        };
        let ymd = Self::Order(DateOrder::Ymd);
        let short_days = Self::Pattern("%y%m%d".to_owned());
        let candidates = if within(first_year, 2.2e3) && !counts {
            // 2024.01 is a month, and 2024.25 and 2024.5 are fractions.
            let is_month = sample.iter().all(|cell| !cell.contains('.') || cell.ends_with(".0"))
                || sample.iter().all(|cell| cell.len() == 7)
                || sample.iter().any(|cell| cell.ends_with(".12"));
            if is_month { vec![ymd, Self::DecimalYear] } else { vec![Self::DecimalYear] }
        } else if within(1.0, 13.0)
            && most(&|cell| matches!(cell.as_bytes(), [.., b'.', b'1', b'9', _, _] | [.., b'.', b'2', b'0', _, _]))
        {
            vec![ymd]
        } else if (within(2.5e4, 6e4) || within(1e4, 8e4) && name.to_lowercase().contains("dat")) && !counts {
            vec![Self::Excel]
        } else if within(1.6e5, 2.2e5) && name.to_lowercase().contains("week") {
            vec![Self::YearWeek]
        } else if within(1.6e5, 2.2e5) && !counts {
            vec![ymd, short_days, Self::YearWeek]
        } else if sample.iter().all(|cell| cell.len() == 6)
            && vocabulary::time_name(name) == TimeName::Stamp
            && !name.eq_ignore_ascii_case("time")
            && fits(&short_days)
        {
            vec![short_days]
        } else if within(1e6, 1e8) && !counts {
            vec![ymd, Self::Order(DateOrder::Dmy), Self::Order(DateOrder::Mdy)]
        } else {
            let epochs = [1_000_000_000, 1_000_000, 1_000, 1].into_iter();
            // By the middle size, since the years around 1970 are small numbers and those before it negative.
            let size = median(sample.iter().filter_map(|cell| Some(plain_number(cell)?.abs() as i64)).chain([i64::MAX]))
                as f64;
            let epoch = epochs.filter(|&unit| (1e17..9e18).contains(&(size * unit as f64))).map(Self::Epoch);
            // An epoch in the 2030s starts as a year does, but a column of them does not go on as dates do.
            let is_compact = within(1.9e9, 1e14)
                && sample.iter().all(|cell| !cell.contains('.') && ymd.read(cell, LAST_SHORT_YEAR).is_some());
            is_compact.then_some(ymd).into_iter().chain(epoch).collect()
        };
        candidates.into_iter().find(fits)
    }

    #[inline]
    pub(crate) fn read(&self, cell: &str, last_year: i16) -> Option<Stamp> {
        let stamp = match self {
            Self::Order(order) => {
                let quick = if *order == DateOrder::Ymd { date::iso(cell) } else { None };
                quick.or_else(|| DateFields::of(whole(cell))?.stamp(*order, last_year))?
            }
            Self::YearWeek => {
                let (year, week) = whole(cell).split_at_checked(4)?;
                Self::Order(DateOrder::Ymd)
                    .read(&format!("{year}W{}", week.trim_start_matches(['-', '/'])), last_year)?
            }
            Self::YearQuarter => {
                let (year, rest) = cell.split_at_checked(4)?;
                let label = rest.strip_prefix(['-', '/', '.', ':', ' '])?;
                let quarter =
                    ["1", "2", "3", "4", "I", "II", "III", "IV"].iter().position(|&known| known == label)? % 4;
                month(i64::from(year.parse::<u16>().ok()?) * 12 + 3 * quarter as i64, 3)
            }
            Self::YearSpan => {
                let (first, second) = cell.trim_start_matches(['F', 'Y', ' ']).split_once(['/', '-', '–'])?;
                let (year, next) = (first.parse::<u16>().ok()?, second.parse::<u16>().ok()?);
                let follows = first.len() == 4 && second.len() > 1 && (next == year + 1 || next == (year + 1) % 100);
                follows.then(|| month(i64::from(year) * 12, 12))?
            }
            // Rounding may leave a month's start a little short, and some sources give its middle.
            Self::DecimalYear => {
                month((plain_number(cell).filter(|year| (1.0..1e4).contains(year))? * 12.0 + 0.13) as i64, 1)
            }
            Self::Excel => {
                let days = plain_number(cell).filter(|days| (1.0..3e6).contains(days))?;
                let wall = EXCEL_EPOCH * DAY + (days * 86_400.0).round() as i64 * SECOND;
                Stamp { wall, has_time: wall % DAY != 0, ..Stamp::default() }
            }
            Self::Epoch(unit) => {
                let exact = cell
                    .parse::<i64>()
                    .ok()
                    .and_then(|count| i64::try_from(i128::from(count) * i128::from(*unit) / 1_000).ok());
                let wall = exact.or_else(|| Some((plain_number(cell)? * (*unit as f64 / 1e3)).round() as i64))?;
                Stamp { wall, offset: Some(0), has_time: true, ..Stamp::default() }
            }
            Self::Count => Stamp { wall: (ordinal(cell)?.1 * COUNT_UNIT).round() as i64, ..Stamp::default() },
            Self::Pattern(pattern) => by_pattern(pattern, cell)?,
        };
        WRITABLE.contains(&stamp.wall).then_some(stamp)
    }

    pub(crate) fn count_of(moment: i64) -> f64 {
        moment as f64 / COUNT_UNIT
    }
}

/// A number and the word before it: `7`, `W7`, `Week 7`, `第7周`.
pub(crate) fn ordinal(cell: &str) -> Option<(&str, f64)> {
    if let Some(value) = plain_number(cell) {
        return Some(("", value));
    }
    let rest = cell.trim_start_matches(|c: char| c.is_alphabetic() || matches!(c, ' ' | '_' | '-' | '#' | '.'));
    let count: u32 = rest.trim_end_matches(|c: char| !c.is_ascii()).parse().ok()?;
    Some((&cell[..cell.len() - rest.len()], count.into()))
}

fn plain_number(cell: &str) -> Option<f64> {
    number::simple(cell, b'.')
        .or_else(|| number::simple(cell, b','))
        .or_else(|| cell.parse().ok().filter(|value: &f64| value.is_finite()))
}

/// Without the flag of `2024*` or `2024 (p)`, and without the fraction that pandas gives to `2024.0`.
fn whole(cell: &str) -> &str {
    let flags = [".0", "*", " (p)", " (e)", " (r)", "(p)", " p", " e"];
    flags.iter().find_map(|flag| cell.strip_suffix(flag)).unwrap_or(cell)
}

fn month(month: i64, months: i64) -> Stamp {
    Stamp { wall: first_day_of(month) * DAY, period: Some(Frequency::Months(months)), ..Stamp::default() }
}

fn order_of(picture: &str) -> Option<DateOrder> {
    match picture.chars().find(|c| "dmyb".contains(*c))? {
        'y' => Some(DateOrder::Ymd),
        'd' => Some(DateOrder::Dmy),
        _ => Some(DateOrder::Mdy),
    }
}

fn by_pattern(pattern: &str, cell: &str) -> Option<Stamp> {
    let parsed = strtime::parse(pattern, cell).ok()?;
    if let Some(instant) = parsed.timestamp() {
        return Some(Stamp { wall: instant.as_microsecond(), offset: Some(0), has_time: true, ..Stamp::default() });
    }
    let is_label = parsed.day().is_none()
        && parsed.day_of_year().is_none()
        && parsed.iso_week().is_none()
        && parsed.monday_based_week().is_none()
        && parsed.sunday_based_week().is_none();
    if is_label {
        let first = Date::new(parsed.year()?, parsed.month().unwrap_or(1), 1).ok()?;
        let period = Frequency::Months(if parsed.month().is_some() { 1 } else { 12 });
        return Some(Stamp { wall: day_of(first) * DAY, period: Some(period), ..Stamp::default() });
    }
    let offset = parsed.offset().map(|offset| offset.seconds());
    let has_time = parsed.hour().is_some() || offset.is_some();
    Some(Stamp { wall: micros_of(parsed.to_datetime().ok()?), offset, has_time, ..Stamp::default() })
}
