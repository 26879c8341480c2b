//! Calendars and covariates as format 1 wrote them. Series and models both hold these.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::series::{BlankMeaning, Calendar, Covariate, Days, Frequency, MonthDay, StampStyle, TimeGrid, Zone};

/// Converts each way between a frozen enum and a live one whose variants are alike.
macro_rules! mirror {
    ($frozen:ty, $live:ty { $($variant:ident $(($($item:ident),+))? $({ $($field:ident),+ })?),+ $(,)? }) => {
        mirror!(@from $frozen, $live { $($variant $(($($item),+))? $({ $($field),+ })?),+ });
        mirror!(@from $live, $frozen { $($variant $(($($item),+))? $({ $($field),+ })?),+ });
    };
    (@from $from:ty, $to:ty { $($variant:ident $(($($item:ident),+))? $({ $($field:ident),+ })?),+ }) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                type Other = $from;
                match value {
                    $(Other::$variant $(($($item),+))? $({ $($field),+ })? => {
                        Self::$variant $(($($item.into()),+))? $({ $($field: $field.into()),+ })?
                    })+
                }
            }
        }
    };
}

pub(super) use mirror;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct CalendarV1 {
    grid: GridV1,
    origin: i64,
    zone: ZoneV1,
    style: StyleV1,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum GridV1 {
    Counted { first: i64, every: i64, frequency: Option<FrequencyV1> },
    Elapsed { anchor: i64, every: i64, earlier_every: i64 },
    Dated { days: DaysV1, time: i64 },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum FrequencyV1 {
    Elapsed(i64),
    Days(i64),
    WorkingDays,
    HalfMonths,
    Months(i64),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum DaysV1 {
    Every { anchor: i64, every: i64 },
    Weekdays(u8),
    HalfMonths([u8; 2]),
    Months { anchor: i64, every: i64, day: MonthDayV1 },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum MonthDayV1 {
    Day(u8),
    FirstWorking,
    LastWorking,
    Weekday { weekday: u8, nth: u8 },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum ZoneV1 {
    Offsets(Vec<(i64, i32)>),
    /// Written as its IANA name.
    Named(#[serde(with = "jiff::fmt::serde::tz::required")] TimeZone),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum StyleV1 {
    Date,
    Local,
    Rfc3339,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct CovariateV1 {
    name: String,
    known_ahead: bool,
    categories: Option<Vec<String>>,
}

mirror!(FrequencyV1, Frequency { Elapsed(micros), Days(days), WorkingDays, HalfMonths, Months(months) });
mirror!(DaysV1, Days { Every { anchor, every }, Weekdays(mask), HalfMonths(days), Months { anchor, every, day } });
mirror!(MonthDayV1, MonthDay { Day(day), FirstWorking, LastWorking, Weekday { weekday, nth } });
mirror!(StyleV1, StampStyle { Date, Local, Rfc3339 });

impl From<&Calendar> for CalendarV1 {
    fn from(calendar: &Calendar) -> Self {
        let grid = match calendar.grid {
            TimeGrid::Counted { first, every, frequency } => {
                GridV1::Counted { first, every, frequency: frequency.map(Into::into) }
            }
            TimeGrid::Elapsed { anchor, every, earlier_every } => GridV1::Elapsed { anchor, every, earlier_every },
            TimeGrid::Dated { days, time } => GridV1::Dated { days: days.into(), time },
        };
        Self { grid, origin: calendar.origin, zone: (&calendar.zone).into(), style: calendar.style.into() }
    }
}

impl From<CalendarV1> for Calendar {
    fn from(stored: CalendarV1) -> Self {
        let grid = match stored.grid {
            GridV1::Counted { first, every, frequency } => {
                TimeGrid::Counted { first, every, frequency: frequency.map(Into::into) }
            }
            GridV1::Elapsed { anchor, every, earlier_every } => TimeGrid::Elapsed { anchor, every, earlier_every },
            GridV1::Dated { days, time } => TimeGrid::Dated { days: days.into(), time },
        };
        Self { grid, origin: stored.origin, zone: stored.zone.into(), style: stored.style.into() }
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
