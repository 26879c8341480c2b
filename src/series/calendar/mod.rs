//! When each step of a series is.

pub(crate) mod civil;
mod date_format;
mod frequency;
mod grid;
mod steps;
mod zone;

pub use self::date_format::{DateFormat, DateOrder};
pub use self::frequency::Frequency;
pub(crate) use self::grid::{Days, MONDAY_TO_FRIDAY, MonthDay, TimeGrid};
pub use self::steps::{Calendar, StampStyle};
pub(crate) use self::zone::Instants;
pub use self::zone::Zone;
pub(crate) use zone::ZONES;
