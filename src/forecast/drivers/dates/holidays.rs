//! Public holidays by country and region. `assets/holidays/pack.py` makes the table, and describes its format.

use std::collections::BTreeMap;
use std::io::{Cursor, read_to_string};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use crate::error::{Error, Result};

/// Only the entries that are asked for are unpacked, and none is kept.
const TABLE: &[u8] = include_bytes!("../../../../assets/holidays/table.zip");
const MOST_PLACES: usize = 20;

/// The holidays of some places. A model keeps its own, so a newer table cannot renumber them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Holidays {
    /// By day.
    days: Vec<Holiday>,
    pub names: usize,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Holiday {
    pub day: i64,
    pub name: usize,
    /// False on the later days of one that lasts several.
    pub begins: bool,
}

fn entry(name: &str) -> Option<String> {
    read_to_string(ZipArchive::new(Cursor::new(TABLE)).ok()?.by_name(name).ok()?).ok()
}

fn fields(text: &str) -> impl Iterator<Item = [&str; 3]> {
    text.lines().filter_map(|line| line.split('\t').collect::<Vec<_>>().try_into().ok())
}

impl Holidays {
    /// The code of each country that the table has.
    pub(crate) fn countries() -> Vec<String> {
        fields(&entry("index").unwrap_or_default()).map(|[code, ..]| code.to_owned()).collect()
    }

    /// `codes` are of ISO 3166: `DE`, or `US-CA`.
    pub(crate) fn of(codes: &[String]) -> Result<Self> {
        if codes.len() > MOST_PLACES {
            let detail = format!("`holidays` has {} places; give at most {MOST_PLACES}", codes.len());
            return Err(Error::invalid("invalid_option", detail));
        }
        let mut by_name = BTreeMap::<String, Vec<i64>>::new();
        for code in codes {
            let (country, region) = code.split_once(['-', '_']).unwrap_or((code, ""));
            let text = entry(&country.to_uppercase()).ok_or_else(|| unknown_country(code))?;
            let is_asked = |place: &str| place.eq_ignore_ascii_case(region);
            if !region.is_empty() && !fields(&text).any(|[place, ..]| is_asked(place)) {
                return Err(unknown_region(code, &country.to_uppercase(), &text));
            }
            // A region's lines follow its country's, and replace them.
            let lines =
                fields(&text).filter(|[place, name, _]| !name.is_empty() && (place.is_empty() || is_asked(place)));
            for (name, steps) in lines.map(|[_, name, steps]| (name, steps)).collect::<BTreeMap<_, _>>() {
                let days = steps.split(' ').scan(0, |day, step| {
                    *day += step.parse::<i64>().ok()?;
                    Some(*day)
                });
                by_name.entry(name.to_owned()).or_default().extend(days);
            }
        }
        let mut holidays = Self { days: Vec::new(), names: by_name.len() };
        for (name, mut days) in by_name.into_values().enumerate() {
            days.sort_unstable();
            days.dedup();
            let begins = |day: i64| days.binary_search(&(day - 1)).is_err();
            holidays.days.extend(days.iter().map(|&day| Holiday { day, name, begins: begins(day) }));
        }
        holidays.days.sort_by_key(|holiday| holiday.day);
        Ok(holidays)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.days.is_empty()
    }

    pub(crate) fn within(&self, days: Range<i64>) -> &[Holiday] {
        let later = &self.days[self.days.partition_point(|holiday| holiday.day < days.start)..];
        &later[..later.iter().take_while(|holiday| holiday.day < days.end).count()]
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.days[..])
    }
}

fn unknown_country(code: &str) -> Error {
    let (index, asked) = (entry("index").unwrap_or_default(), code.to_lowercase());
    let initials = |name: &str| name.split(' ').filter_map(|word| word.chars().next()).collect::<String>();
    let closeness = |&[short, long, name]: &[&str; 3]| {
        let shared = name.chars().zip(asked.chars()).take_while(|(a, b)| a == b).count();
        let is_locale = asked.rsplit(['-', '_']).next().is_some_and(|end| short.eq_ignore_ascii_case(end));
        let is_named = name == asked || long.eq_ignore_ascii_case(&asked) || is_locale;
        (is_named, initials(name) == asked, shared)
    };
    let advice = match fields(&index).max_by_key(closeness).filter(|best| closeness(best) > (false, false, 1)) {
        Some([short, _, name]) => format!("did you mean `{short}` ({name})?"),
        None => "give one such as `DE` or `US-CA`".to_owned(),
    };
    Error::invalid(
        "invalid_option",
        format!("`holidays` has `{code:.40}`, which is no country's ISO 3166 code; {advice}"),
    )
}

fn unknown_region(code: &str, country: &str, text: &str) -> Error {
    let regions = fields(text).filter(|[_, name, _]| name.is_empty()).map(|[region, ..]| format!("{country}-{region}"));
    let known = std::iter::once(country.to_owned()).chain(regions).collect::<Vec<_>>().join(", ");
    Error::invalid("invalid_option", format!("`holidays` has `{code:.40}`, an unknown region; give one of {known}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::series::civil::day_of;

    fn of(code: &str) -> Result<Holidays> {
        Holidays::of(&[code.to_owned()])
    }

    #[test]
    fn a_region_adds_to_its_countrys_holidays() {
        let has = |code: &str, year, month, day| {
            let day = day_of(jiff::civil::date(year, month, day));
            !of(code).unwrap().within(day..day + 1).is_empty()
        };
        assert!(has("DE", 2050, 10, 3) && has("de-by", 2025, 10, 3) && has("US", 1990, 11, 22));
        assert!(has("DE-BY", 2025, 1, 6) && !has("DE", 2025, 1, 6) && !has("DE-HH", 2025, 1, 6));
    }

    #[test]
    fn an_unknown_code_gets_the_likely_one() {
        for (asked, likely) in
            [("China", "`CN`"), ("UK", "`GB`"), ("USA", "`US`"), ("en-US", "`US`"), ("US-ZZ", "US-CA")]
        {
            let detail = of(asked).unwrap_err().detail;
            assert!(detail.contains(likely), "{detail}");
        }
    }
}
