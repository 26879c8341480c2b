//! What a model keeps of its plan.

use super::excluded::Excluded;
use crate::forecast::automatic::shared_net::MapAxes;
use crate::forecast::output::bounds::Bounds;
use crate::forecast::output::threshold::Threshold;
use crate::forecast::prepare::prepared::SeasonHints;

/// The part of a plan that forecasts need, and that a model therefore keeps.
#[derive(Debug, Clone)]
pub(crate) struct ModelSettings {
    pub horizon: usize,
    pub is_network: bool,
    pub hints: SeasonHints,
    pub bounds: Bounds,
    pub grid: Option<MapAxes>,
    pub excluded: Vec<Excluded>,
    pub threshold: Option<Threshold>,
}
