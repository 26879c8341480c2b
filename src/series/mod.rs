//! Values, keys and calendars.

mod calendar;
mod covariate;
mod coverage;
mod data;
mod future;
mod patch;
mod rules;
mod sliding;
mod summary;
#[cfg(test)]
mod tests;
mod track;

pub use self::calendar::{Calendar, DateFormat, DateOrder, Frequency, StampStyle, Zone};
pub(crate) use self::calendar::{Days, Instants, MONDAY_TO_FRIDAY, MonthDay, TimeGrid, civil};
pub use self::covariate::{BlankMeaning, Covariate};
pub(crate) use self::coverage::Coverage;
pub use self::data::Series;
pub use self::future::Future;
pub(crate) use self::patch::Patch;
pub(crate) use self::patch::{StepValues, Tally, TrackPatch};
pub(crate) use self::rules::SourceLabels;
pub use self::rules::{Container, DecimalMark, Duplicates, Gaps, Layout, ReadingRules, Separator, Snap};
pub use self::sliding::SlidingVec;
pub use self::summary::SeriesSummary;
pub use self::track::Track;
pub(crate) use calendar::ZONES;
