//! Series and patches as they are stored.

use serde::Serialize;

use super::envelope::{Payload, Storable, Unreadable};
use crate::series::{Patch, Series};

impl Storable for Series {
    const VERSION: u8 = 1;

    fn freeze(&self) -> impl Serialize {
        self
    }

    fn thaw(_: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        payload.parse()
    }
}

impl Storable for Patch {
    const VERSION: u8 = 1;

    fn freeze(&self) -> impl Serialize {
        self
    }

    fn thaw(_: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        payload.parse()
    }
}
