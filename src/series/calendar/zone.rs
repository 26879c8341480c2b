//! How a series' wall clock relates to UTC.

use std::sync::{Arc, LazyLock};

use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

use super::civil::{SECOND, datetime_of, timestamp_of};
use crate::error::{Error, Result};

/// The host's own zones would make a series mean one thing on one replica, and another or nothing on the next.
pub(crate) static ZONES: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

/// How a wall clock relates to UTC.
#[derive(Debug, Clone, PartialEq)]
pub enum Zone {
    /// The offsets that the stamps carried, in seconds, each with the instant from which it holds. Never empty. The
    /// first also holds before its instant, and the last for ever.
    Offsets(Arc<[(i64, i32)]>),
    /// A zone of the IANA database.
    Named(TimeZone),
}

/// When a wall-clock time happened.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Instants {
    One(i64),
    /// The clock went back over it.
    Two(i64, i64),
    /// The clock jumped over it; this is where it would have fallen without the jump.
    Skipped(i64),
}

impl Zone {
    /// One offset from UTC, for ever.
    pub fn fixed(offset_seconds: i32) -> Self {
        Self::Offsets(Arc::new([(0, offset_seconds)]))
    }

    /// An IANA name, or an offset such as `+05:30`.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        // A query string turns an unescaped plus sign into a space.
        let signed = if text.starts_with(|c: char| c.is_ascii_digit()) { format!("+{text}") } else { text.to_owned() };
        match jiff::fmt::temporal::DateTimeParser::new().parse_time_zone_with(&ZONES, &signed) {
            Ok(zone) if zone.iana_name().is_some() => Ok(Self::Named(zone)),
            Ok(zone) if let Ok(offset) = zone.to_fixed_offset() => Ok(Self::fixed(offset.seconds())),
            _ => {
                let text: String = text.chars().take(40).collect();
                let detail = format!(
                    "`timezone` is {text:?}, and must be a name such as Europe/Berlin or an offset such as -05:00"
                );
                Err(Error::invalid("invalid_option", detail))
            }
        }
    }

    /// Its IANA name, if it has one.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(zone) => zone.iana_name(),
            Self::Offsets(_) => None,
        }
    }

    /// The same between two instants, as a list that is quicker to ask than the zone's rules.
    pub(crate) fn as_offsets(&self, first: i64, last: i64) -> Self {
        let Self::Named(zone) = self else { return self.clone() };
        let changes = zone.following(timestamp_of(first)).map(|change| change.timestamp().as_microsecond());
        let instants = [first].into_iter().chain(changes.take_while(|&instant| instant <= last));
        Self::Offsets(instants.map(|instant| (instant, self.offset_at(instant))).collect())
    }

    /// In seconds.
    pub(crate) fn offset_at(&self, instant: i64) -> i32 {
        match self {
            Self::Offsets(changes) => changes[changes.partition_point(|&(from, _)| from <= instant).max(1) - 1].1,
            Self::Named(zone) => zone.to_offset(timestamp_of(instant)).seconds(),
        }
    }

    pub(crate) fn wall_at(&self, instant: i64) -> i64 {
        instant.saturating_add(i64::from(self.offset_at(instant)) * SECOND)
    }

    pub(crate) fn instants_at(&self, wall: i64) -> Instants {
        let at = |seconds: i32| wall.saturating_sub(i64::from(seconds) * SECOND);
        match self {
            Self::Offsets(changes) => {
                let passed = changes.partition_point(|&(from, offset)| from <= at(offset));
                Instants::One(at(changes[passed.max(1) - 1].1))
            }
            Self::Named(zone) => {
                let at = |offset: Offset| at(offset.seconds());
                match zone.to_ambiguous_timestamp(datetime_of(wall)).offset() {
                    AmbiguousOffset::Unambiguous { offset } => Instants::One(at(offset)),
                    AmbiguousOffset::Fold { before, after } => Instants::Two(at(before), at(after)),
                    AmbiguousOffset::Gap { before, .. } => Instants::Skipped(at(before)),
                }
            }
        }
    }

    /// The earlier one, where there are two.
    pub(crate) fn instant_at(&self, wall: i64) -> i64 {
        let (Instants::One(instant) | Instants::Two(instant, _) | Instants::Skipped(instant)) = self.instants_at(wall);
        instant
    }
}
