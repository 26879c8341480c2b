//! Tables and fitted models as they are stored.

use serde::Serialize;

use super::envelope::{Payload, Storable, Unreadable};
use crate::{forecast, tabular};

impl Storable for tabular::Table {
    const VERSION: u8 = 1;

    fn freeze(&self) -> impl Serialize {
        self
    }

    fn thaw(_: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        payload.parse()
    }
}

impl Storable for tabular::Model {
    const VERSION: u8 = 1;

    fn freeze(&self) -> impl Serialize {
        self
    }

    fn thaw(_: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        payload.parse()
    }
}

impl Storable for forecast::Model {
    const VERSION: u8 = 1;

    fn freeze(&self) -> impl Serialize {
        self
    }

    fn thaw(_: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        payload.parse()
    }
}
