//! One file a resource.

pub(super) mod forecasts;
pub(super) mod health;
pub(super) mod incidents;
pub(super) mod models;
pub(super) mod networks;
pub(super) mod page;
mod paging;
pub(super) mod points;
pub(super) mod series;
mod training;
