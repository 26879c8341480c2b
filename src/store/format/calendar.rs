//! Calendars and covariates as format 1 wrote them. Series and models both hold these.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::mirror::{Mirror, frozen};
use crate::series::{BlankMeaning, Calendar, Covariate, Days, Frequency, MonthDay, StampStyle, TimeGrid, ZONES, Zone};

#[derive(Serialize, Deserialize)]
pub(super) struct CalendarV1 {
    grid: GridV1,
    origin: i64,
    zone: ZoneV1,
    style: StyleV1,
}

frozen!(enum GridV1 = TimeGrid {
    Counted { first: i64, every: i64, frequency: Option<FrequencyV1> },
    Elapsed { anchor: i64, every: i64, earlier_every: i64 },
    Dated { days: DaysV1, time: i64 },
});

frozen!(enum FrequencyV1 = Frequency {
    Elapsed(held: i64),
    Days(held: i64),
    WorkingDays,
    HalfMonths,
    Months(held: i64),
});

frozen!(enum DaysV1 = Days {
    Every { anchor: i64, every: i64 },
    Weekdays(held: u8),
    HalfMonths(held: [u8; 2]),
    Months { anchor: i64, every: i64, day: MonthDayV1 },
});

frozen!(enum MonthDayV1 = MonthDay {
    Day(held: u8),
    FirstWorking,
    LastWorking,
    Weekday { weekday: u8, nth: u8 },
});

#[derive(Serialize, Deserialize)]
pub(super) enum ZoneV1 {
    Offsets(Vec<(i64, i32)>),
    /// Written as its IANA name.
    Named(
        #[serde(serialize_with = "jiff::fmt::serde::tz::required::serialize", deserialize_with = "named_zone")]
        TimeZone,
    ),
}

/// The first release took names from its host, which may have had them under `posix/` or `right/`, or alone.
fn named_zone<'de, D: serde::Deserializer<'de>>(stored: D) -> Result<TimeZone, D::Error> {
    let name = String::deserialize(stored)?;
    let plain = ["posix/", "right/"].iter().find_map(|folder| name.strip_prefix(folder)).unwrap_or(&name);
    ZONES.get(plain).or_else(|_| TimeZone::get(&name)).map_err(serde::de::Error::custom)
}

frozen!(enum StyleV1 = StampStyle {
    Date,
    Local,
    Rfc3339,
});

#[derive(Serialize, Deserialize)]
pub(super) struct CovariateV1 {
    name: String,
    known_ahead: bool,
    categories: Option<Vec<String>>,
}

impl From<&Calendar> for CalendarV1 {
    fn from(calendar: &Calendar) -> Self {
        let Calendar { grid, origin, zone, style } = calendar;
        Self { grid: GridV1::of(grid), origin: *origin, zone: zone.into(), style: StyleV1::of(style) }
    }
}

impl From<CalendarV1> for Calendar {
    fn from(stored: CalendarV1) -> Self {
        Self { grid: stored.grid.live(), origin: stored.origin, zone: stored.zone.into(), style: stored.style.live() }
    }
}

impl From<&Zone> for ZoneV1 {
    fn from(zone: &Zone) -> Self {
        match zone {
            Zone::Offsets(changes) => Self::Offsets(changes.to_vec()),
            Zone::Named(zone) => Self::Named(zone.clone()),
        }
    }
}

impl From<ZoneV1> for Zone {
    fn from(stored: ZoneV1) -> Self {
        match stored {
            ZoneV1::Offsets(changes) => Self::Offsets(changes.into()),
            ZoneV1::Named(zone) => Self::Named(zone),
        }
    }
}

impl From<&Covariate> for CovariateV1 {
    fn from(covariate: &Covariate) -> Self {
        let Covariate { name, known_ahead, categories, .. } = covariate.clone();
        Self { name, known_ahead, categories }
    }
}

/// What a blank means is not part of it.
impl From<CovariateV1> for Covariate {
    fn from(CovariateV1 { name, known_ahead, categories }: CovariateV1) -> Self {
        Self { name, known_ahead, categories, blank: BlankMeaning::default() }
    }
}
