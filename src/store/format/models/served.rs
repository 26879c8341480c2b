//! The forecast that a training keeps for its scorecard.

use serde::Serialize;

use super::backtest::PathV1;
use crate::forecast::evaluate::scorecard::ServedForecast;
use crate::store::format::calendar::CalendarV1;
use crate::store::format::envelope::{Payload, Storable, Unreadable};
use crate::store::format::mirror::{Mirror, OneByOne};

impl Storable for ServedForecast {
    const VERSION: u8 = 1;

    fn freeze(&self) -> impl Serialize {
        (CalendarV1::from(&self.calendar), OneByOne(&self.paths, PathV1::of))
    }

    fn thaw(_: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        let (calendar, paths): (CalendarV1, Vec<PathV1>) = payload.parse()?;
        Ok(Self { calendar: calendar.into(), paths: paths.live() })
    }
}
