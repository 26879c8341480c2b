//! From a column of stamps to steps on a calendar.

mod arithmetic;
mod clock;
mod column;
mod days;
mod format;
mod jitter;
mod mixed;
mod spacing;
mod timeline;

pub(crate) use self::clock::{extended_zone, guess_zone, to_instants};
pub(crate) use self::column::{StampKind, Stamps, UNREAD};
pub(crate) use self::format::ordinal;
pub(crate) use self::mixed::{EvenStretches, of_one_length};
pub(crate) use self::spacing::{FREQUENCIES, place};
pub(crate) use self::timeline::Timeline;
