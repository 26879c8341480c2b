//! What a model was asked for, and of which series.

use serde::{Deserialize, Serialize};

use crate::forecast::automatic::shared_net::MapAxes;
use crate::forecast::output::bounds::{Bounds, Floor};
use crate::forecast::plan::settings::ModelSettings;
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::SeasonHints;
use crate::store::format::calendar::{CalendarV1, CovariateV1};
use crate::store::format::mirror::{Mirror, frozen};

#[derive(Serialize, Deserialize)]
pub(super) struct DescriptionV1 {
    pub(super) settings: SettingsV1,
    pub(super) calendar: CalendarV1,
    pub(super) by: Vec<String>,
    pub(super) covariates: Vec<CovariateV1>,
    pub(super) end: i64,
}

frozen!(struct SettingsV1 = ModelSettings {
    horizon: usize,
    is_network: bool,
    hints: SeasonHintsV1,
    bounds: BoundsV1,
    grid: Option<MapAxesV1>,
});

frozen!(struct SeasonHintsV1 = SeasonHints { pace: PaceV1, periods: Vec<usize>, search: bool, signed: bool });

frozen!(enum PaceV1 = Pace { Yearly, Quarterly, Monthly, Weekly, Daily, Hourly, Minutely, Unknown });

frozen!(struct BoundsV1 = Bounds { floor: FloorV1, cap: Option<f64> });

frozen!(enum FloorV1 = Floor { Natural, None, At(floor: f64) });

frozen!(struct MapAxesV1 = MapAxes { row: usize, column: usize });
