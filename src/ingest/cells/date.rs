//! A date, a time or a period's label, cut into fields. Which field is the day is for the whole column to say.

use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::text::plain;
use super::{cjk, names, number};
use crate::series::civil::{DAY, HOUR, MINUTE, SECOND, day_of, weekday_of};
use crate::series::{DateOrder, Frequency};

/// Two-digit years are first read as the hundred that end with this one.
pub(crate) const LAST_SHORT_YEAR: i16 = 2068;

/// Numbers are taken for years, or for dates that run together, only in these years.
pub(crate) const YEARS: std::ops::RangeInclusive<i64> = 1600..=2200;

/// Japan's eras by their letters and names, and Taiwan's, each with the year before its first.
const ERAS: [(&str, &str, u32); 6] = [
    ("M", "明治", 1867),
    ("T", "大正", 1911),
    ("S", "昭和", 1925),
    ("H", "平成", 1988),
    ("R", "令和", 2018),
    ("", "民國", 1911),
];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Stamp {
    /// Microseconds since 1970 on the wall clock.
    pub wall: i64,
    /// In seconds.
    pub offset: Option<i32>,
    pub has_time: bool,
    /// What a label such as `2024-Q1` stands for.
    pub period: Option<Frequency>,
    /// The year, if it had two digits.
    pub short_year: Option<u8>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Field {
    value: u32,
    digits: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Label {
    Week,
    /// Quarters and halves, by their months.
    Months(u32),
}

#[derive(Debug, Default)]
pub(crate) struct DateFields {
    numbers: [Field; 3],
    count: usize,
    month: Option<u8>,
    /// With how many numbers came before it.
    label: Option<(Label, usize)>,
    weekday: Option<u8>,
    time: Option<i64>,
    is_afternoon: Option<bool>,
    offset: Option<i32>,
}

pub(crate) fn is_date(cell: &str) -> bool {
    let valid = |fields: &DateFields| {
        [DateOrder::Ymd, DateOrder::Dmy, DateOrder::Mdy]
            .iter()
            .any(|&order| fields.stamp(order, LAST_SHORT_YEAR).is_some())
    };
    let is_year_label = || cell.ends_with(['年', '度']) || cell.starts_with("FY") || cell.starts_with("CY");
    // "1 234", "2024,5" "10,08M" and "2000 m" are numbers.
    let is_numeric = || cell.bytes().all(|byte| byte.is_ascii_digit() || b" ,.".contains(&byte));
    DateFields::of(cell).is_some_and(|fields| {
        let is_told = match (fields.count, fields.month, fields.label) {
            (1, None, None) => is_year_label() || fields.time.is_some(),
            (2, None, None) => !(is_numeric() || cell.ends_with(char::is_alphabetic) && number::is_number(cell)),
            _ => !cell.contains(',') || !is_numeric(),
        };
        is_told && valid(&fields)
    })
}

/// Of `13:00-13:15` or `2024-01-05 13:00-13:15`, the start.
pub(crate) fn interval_start(cell: &str) -> Option<&str> {
    let (start, end) = cell.rsplit_once(['-', '–'])?;
    (start.contains(':') && is_clock(end.trim())).then(|| start.trim_end())
}

pub(crate) fn is_clock(cell: &str) -> bool {
    cell.contains(':') && DateFields::of(cell).is_some_and(|fields| fields.count == 0 && fields.clock().is_some())
}

/// `2024-01-31`, with `T12:00:00` and `Z` or without: most stamps, so they skip the general reading.
#[inline]
pub(crate) fn iso(cell: &str) -> Option<Stamp> {
    let pair = |tens: u8, ones: u8| {
        (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| ((tens - b'0') * 10 + ones - b'0') as i8)
    };
    let [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2, ref rest @ ..] = *cell.as_bytes() else { return None };
    let (time, offset) = match *rest {
        [] => (None, None),
        [b'T' | b' ', h1, h2, b':', m1, m2, b':', s1, s2, ref zone @ ..] if matches!(zone, [] | [b'Z']) => {
            let [hour, minute, second] = [pair(h1, h2)?, pair(m1, m2)?, pair(s1, s2)?].map(i64::from);
            (Some(time_of_day(hour, minute, second)?), zone.first().map(|_| 0))
        }
        _ => return None,
    };
    let year = i16::from(pair(y1, y2)?) * 100 + i16::from(pair(y3, y4)?);
    let day = day_of(Date::new(year, pair(m1, m2)?, pair(d1, d2)?).ok()?);
    Some(Stamp { wall: day * DAY + time.unwrap_or(0), offset, has_time: time.is_some(), ..Stamp::default() })
}

/// 24:00 is the end of the day, and a leap second is the second before it.
fn time_of_day(hour: i64, minute: i64, second: i64) -> Option<i64> {
    let time = hour * HOUR + minute * MINUTE + second.min(59) * SECOND;
    (minute < 60 && second <= 60 && time <= DAY).then_some(time)
}

/// `H31.4.15`, `令和元年5月1日` or `113/01/05`, with its year of the common era.
fn in_western_years(cell: &str) -> Option<String> {
    let is_roc = matches!(cell.as_bytes(), [b'1', _, _, b'/', _, _, b'/', _, _, ..]);
    if !is_roc && cell.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (rest, before) = ERAS.iter().find_map(|&(letter, name, before)| {
        let by_letter = || {
            cell.strip_prefix(letter)
                .filter(|rest| if letter.is_empty() { is_roc } else { rest.matches(['.', '/']).count() == 2 })
        };
        Some((cell.strip_prefix(name).or_else(by_letter)?, before))
    })?;
    let mut cursor = Cursor(rest);
    let year: u8 = if cursor.take(|c| c == '元').is_empty() { cursor.digits().parse().ok()? } else { 1 };
    Some(format!("{}{}", before + u32::from(year), cursor.0))
}

struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !wanted(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    fn digits(&mut self) -> &'a str {
        self.take(|c| c.is_ascii_digit())
    }

    /// The digits after one of `marks`, if that is what comes next.
    fn digits_after(&mut self, marks: &[u8]) -> Option<&'a str> {
        let [mark, b'0'..=b'9', ..] = self.0.as_bytes() else { return None };
        marks.contains(mark).then(|| {
            self.0 = &self.0[1..];
            self.digits()
        })
    }
}

impl DateFields {
    pub(crate) fn of(cell: &str) -> Option<Self> {
        let western = in_western_years(cell);
        let cell = western.as_deref().unwrap_or(cell);
        let respelled = (!cell.is_ascii()).then(|| cjk::respell(&plain(cell)));
        let mut cursor = Cursor(respelled.as_deref().unwrap_or(cell));
        let mut fields = Self::default();
        while let Some(next) = cursor.0.chars().next() {
            match next {
                // The end of a range; its start names the period.
                ' ' | '-' | '/' | '~' | '.' if let Some(end) = fields.range_end(cursor.0) => return fields.until(end),
                '0'..='9' => fields.add_digits(&mut cursor)?,
                '-' if fields.time.is_some() && (fields.count == 0 || cursor.0.starts_with("- ")) => break,
                '+' | '-'
                    if fields.time.is_some()
                        && let Some(hours) = cursor.digits_after(b"+-") =>
                {
                    let (hours, minutes) = if hours.len() == 4 {
                        hours.split_at(2)
                    } else {
                        (hours, cursor.digits_after(b":").unwrap_or("0"))
                    };
                    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
                    let seconds =
                        (hours <= 14 && minutes < 60).then(|| i32::from(hours) * 3_600 + i32::from(minutes) * 60)?;
                    fields.offset = Some(if next == '-' { -seconds } else { seconds });
                }
                // The zone's name, after its offset.
                '(' | '[' if fields.offset.is_some() => break,
                ' ' | '-' | '/' | '.' | ',' | ':' | '\'' | '_' | '(' | ')' | '*' => cursor.0 = &cursor.0[1..],
                _ if next.is_alphabetic() => {
                    let word = cursor.take(char::is_alphabetic);
                    let dotted = cursor.0.get(..2).is_some_and(|next| next.eq_ignore_ascii_case(".m"));
                    fields.add_word(&word.to_lowercase(), dotted)?;
                }
                _ => return None,
            }
        }
        Some(fields)
    }

    /// What follows a mark that joins this stamp to a later one.
    fn range_end<'a>(&self, rest: &'a str) -> Option<&'a str> {
        const JOINS: [&str; 12] =
            [" - ", " to ", " until ", " till ", " bis ", " au ", " al ", " a ", " ~ ", "~", "..", "/"];
        let parts = self.count + usize::from(self.month.is_some());
        // Most marks only stand between two fields.
        if parts < 2 || matches!(rest.as_bytes(), [b' ' | b'-' | b'.', b'0'..=b'9', ..]) {
            return None;
        }
        let join = JOINS.into_iter().find(|join| rest.starts_with(join))?;
        let end = &rest[join.len()..];
        // A dash may also stand between a date and its time, or between the fields of one date.
        let is_time = end.contains(':') || ["AM", "PM", "am", "pm"].iter().any(|half| end.ends_with(half));
        let is_range = self.time.is_some() || join != "/" && !is_time && end.len() > 4;
        (is_range && end.contains(|c: char| c.is_ascii_digit())).then_some(end)
    }

    /// In `Dec 30 - Jan 5, 2025` only the end has a year.
    fn until(mut self, end: &str) -> Option<Self> {
        if let (1, Some(month), 1..=2) = (self.count, self.month, self.numbers[0].digits)
            && let Some(year) = end.rsplit(' ').next().filter(|year| year.len() == 4)
        {
            let is_later = end
                .split(' ')
                .find_map(|word| names::month_number(&word.to_lowercase()))
                .is_some_and(|last| last < month);
            self.add_number(&year.parse::<u16>().ok()?.checked_sub(is_later.into())?.to_string())?;
        }
        Some(self)
    }

    fn add_digits(&mut self, cursor: &mut Cursor) -> Option<()> {
        let digits = cursor.digits();
        let is_complete = self.count + usize::from(self.month.is_some()) == 3 || self.numbers[0].digits == 8;
        let starts_time = digits.len() <= 2 && cursor.0.starts_with(':');
        if is_complete && !starts_time && self.time.is_none() && cursor.0.starts_with(['-', '/']) && cursor.0.len() >= 6
        {
            // The last day of a range; the first names the period.
            cursor.0 = "";
        } else if starts_time || is_complete {
            self.add_time(digits, cursor)?;
        } else if let 10 | 12 | 14 = digits.len() {
            self.add_number(&digits[..8])?;
            self.add_time(&digits[8..], cursor)?;
        } else {
            self.add_number(digits)?;
        }
        Some(())
    }

    fn add_number(&mut self, digits: &str) -> Option<()> {
        *self.numbers.get_mut(self.count)? = Field { value: digits.parse().ok()?, digits: digits.len() };
        self.count += 1;
        Some(())
    }

    fn add_time(&mut self, digits: &str, cursor: &mut Cursor) -> Option<()> {
        let parts = match digits.len() {
            1 | 2 => [digits, cursor.digits_after(b":.h").unwrap_or("0"), cursor.digits_after(b":.").unwrap_or("0")],
            4 => [&digits[..2], &digits[2..], "0"],
            6 => [&digits[..2], &digits[2..4], &digits[4..]],
            _ => return None,
        };
        let [hour, minute, second] = parts.map(|part| part.parse::<u8>().ok().map(i64::from));
        let fraction = cursor.digits_after(b".,").unwrap_or("").bytes().chain(std::iter::repeat(b'0'));
        let micros = fraction.take(6).fold(0, |micros, digit| micros * 10 + i64::from(digit - b'0'));
        self.time.replace(time_of_day(hour?, minute?, second?)? + micros).is_none().then_some(())
    }

    fn add_word(&mut self, word: &str, before_dotted_m: bool) -> Option<()> {
        let is_timed = self.time.is_some() || self.count == 3 || self.numbers[0].digits == 8;
        match word {
            "t" | "h" if is_timed => {}
            "am" | "pm" => self.is_afternoon = Some(word == "pm"),
            "a" | "p" if before_dotted_m => self.is_afternoon = Some(word == "p"),
            "q" | "qtr" | "quarter" | "quartal" | "t" => self.label = Some((Label::Months(3), self.count)),
            "h" | "s" => self.label = Some((Label::Months(6), self.count)),
            "w" | "wk" | "week" | "kw" | "cw" => self.label = Some((Label::Week, self.count)),
            _ if names::is_filler(word) => {}
            _ if let Some(hours) = names::zone_offset(word) => self.offset = self.offset.or(Some(hours * 3_600)),
            _ if let Some(month) = names::month_number(word) => self.month = Some(month),
            _ => self.weekday = Some(names::weekday_number(word)?),
        }
        Some(())
    }

    fn clock(&self) -> Option<i64> {
        match (self.time?, self.is_afternoon) {
            (time, Some(afternoon)) if time < 13 * HOUR => Some(time % (12 * HOUR) + i64::from(afternoon) * 12 * HOUR),
            (_, Some(false)) => None,
            (time, _) => Some(time),
        }
    }

    /// Whether the cell can be read in more than one order.
    pub(crate) fn needs_order(&self) -> bool {
        let has_full_year = self.numbers.iter().any(|field| field.digits == 4);
        match self.count {
            _ if self.label.is_some() => false,
            3 => self.numbers[0].digits != 4,
            2 => !has_full_year,
            _ => self.month.is_none() && !has_full_year,
        }
    }

    /// A two-digit year is one of the hundred that end with `last_year`.
    pub(crate) fn stamp(&self, order: DateOrder, last_year: i16) -> Option<Stamp> {
        let (year, day, period) = self.day(order, last_year)?;
        let short_year = (year.digits == 2).then_some(year.value as u8);
        // With a short year the century is not yet sure, and so neither is the weekday.
        let fits_weekday =
            short_year.is_some() || self.weekday.is_none_or(|weekday| i64::from(weekday) == weekday_of(day));
        let time = if self.time.is_some() { self.clock()? } else { 0 };
        let has_time = self.time.is_some() || self.offset.is_some();
        (fits_weekday && !(has_time && period.is_some())).then_some(Stamp {
            wall: day * DAY + time,
            offset: self.offset,
            has_time,
            period,
            short_year,
        })
    }

    fn day(&self, order: DateOrder, last_year: i16) -> Option<(Field, i64, Option<Frequency>)> {
        let full = |year: Field| match year.digits {
            4 => Some(year.value as i16),
            2 => Some(last_year - (last_year - year.value as i16).rem_euclid(100)),
            _ => None,
        };
        let on = |year: Field, month: u32, day: u32, period| {
            let date = Date::new(full(year)?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
            Some((year, day_of(date), period))
        };
        let monthly = Some(Frequency::Months(1));
        let year_first = |a: Field, b: Field, by_default: bool| {
            if a.digits == 4 || b.digits != 4 && by_default { (a, b) } else { (b, a) }
        };
        match (&self.numbers[..self.count], self.month.map(u32::from), self.label) {
            (&[a, b], None, Some((Label::Months(size), _))) => {
                let (year, part) = year_first(a, b, b.digits == 1);
                on(
                    year,
                    part.value.checked_sub(1)?.checked_mul(size)?.checked_add(1)?,
                    1,
                    Some(Frequency::Months(size.into())),
                )
            }
            (&[a, b, ref weekday @ ..], None, Some((Label::Week, before))) => {
                let (year, week) = year_first(a, b, before == 1);
                let nth = weekday.first().map_or(1, |day| day.value).try_into().ok()?;
                let date = ISOWeekDate::new(
                    full(year)?,
                    week.value.try_into().ok()?,
                    Weekday::from_monday_one_offset(nth).ok()?,
                );
                Some((year, day_of(date.ok()?.date()), weekday.is_empty().then_some(Frequency::Days(7))))
            }
            (_, _, Some(_)) => None,
            (&[year], Some(month), _) => on(year, month, 1, monthly),
            (&[a, b], Some(month), _) => {
                let (year, day) = year_first(a, b, order == DateOrder::Ymd);
                on(year, month, day.value, None)
            }
            (&[year @ Field { digits: 4, .. }], None, _) => on(year, 1, 1, Some(Frequency::Months(12))),
            (&[Field { value, digits: digits @ 6..=8 }], None, _) => {
                let (year, month, day) = match (digits, order) {
                    (6, DateOrder::Ymd) => (value / 100, value % 100, 1),
                    (8, DateOrder::Ymd) => (value / 10_000, value / 100 % 100, value % 100),
                    (7 | 8, DateOrder::Dmy) => (value % 10_000, value / 10_000 % 100, value / 1_000_000),
                    (7 | 8, DateOrder::Mdy) => (value % 10_000, value / 1_000_000, value / 10_000 % 100),
                    _ => return None,
                };
                YEARS.contains(&year.into()).then_some(())?;
                on(Field { value: year, digits: 4 }, month, day, monthly.filter(|_| digits == 6))
            }
            (&[year @ Field { digits: 4, .. }, Field { value: nth @ 1.., digits: 3 }], None, _) => {
                let (_, first, _) = on(year, 1, 1, None)?;
                let (_, last, _) = on(year, 12, 31, None)?;
                Some((year, first + i64::from(nth) - 1, None)).filter(|&(_, day, _)| day <= last)
            }
            (&[a, b], None, _) => {
                let (year, month) = year_first(a, b, order == DateOrder::Ymd);
                on(year, month.value, 1, monthly)
            }
            (&[a, b, c], None, _) if b.digits <= 2 => match order {
                DateOrder::Ymd if c.digits <= 2 => on(a, b.value, c.value, None),
                DateOrder::Dmy if a.digits <= 2 => on(c, b.value, a.value, None),
                DateOrder::Mdy if a.digits <= 2 => on(c, a.value, b.value, None),
                _ => None,
            },
            _ => None,
        }
    }
}
