//! Which version of a series or a patch is written, and how each is read.

use serde::Serialize;

use super::v1::{PatchV1, SeriesV1};
use super::v2::{PatchV2, SeriesV2};
use crate::series::{Patch, Series};
use crate::store::format::envelope::{Payload, Storable, Unreadable};

impl Storable for Series {
    const VERSION: u8 = 2;

    fn freeze(&self) -> impl Serialize {
        SeriesV2::from(self)
    }

    fn thaw(version: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        match version {
            1 => payload.parse::<SeriesV1>().map(Self::from),
            _ => payload.parse::<SeriesV2>().map(Self::from),
        }
    }
}

impl Storable for Patch {
    const VERSION: u8 = 2;

    fn freeze(&self) -> impl Serialize {
        PatchV2::from(self)
    }

    fn thaw(version: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        match version {
            1 => payload.parse::<PatchV1>().map(Self::from),
            _ => payload.parse::<PatchV2>().map(Self::from),
        }
    }
}
