//! What a model was asked for, and of which series.

use serde::{Deserialize, Serialize};

use crate::forecast::automatic::shared_net::MapAxes;
use crate::forecast::output::bounds::{Bounds, Cap, Floor};
use crate::forecast::output::threshold::{CrossingDirection, Threshold};
use crate::forecast::plan::excluded::Excluded;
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

#[derive(Serialize, Deserialize)]
pub(super) struct SettingsV1 {
    pub(super) horizon: usize,
    pub(super) is_network: bool,
    pub(super) hints: SeasonHintsV1,
    pub(super) bounds: BoundsV1,
    pub(super) grid: Option<MapAxesV1>,
}

/// The settings that version 2 adds.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct SettingsV2 {
    is_per_cent: bool,
    excluded: Vec<ExcludedV2>,
    threshold: Option<ThresholdV2>,
}

impl Mirror<ModelSettings> for (SettingsV1, SettingsV2) {
    fn of(ModelSettings { horizon, is_network, hints, bounds, grid, excluded, threshold }: &ModelSettings) -> Self {
        let is_per_cent = bounds.cap == Cap::PerCent;
        let cap = if let Cap::At(cap) = bounds.cap { Some(cap) } else { None };
        let bounds = BoundsV1 { floor: Mirror::of(&bounds.floor), cap };
        let first = SettingsV1 {
            horizon: *horizon,
            is_network: *is_network,
            hints: Mirror::of(hints),
            bounds,
            grid: Mirror::of(grid),
        };
        (first, SettingsV2 { is_per_cent, excluded: Mirror::of(excluded), threshold: Mirror::of(threshold) })
    }

    fn live(self) -> ModelSettings {
        let (SettingsV1 { horizon, is_network, hints, bounds, grid }, SettingsV2 { is_per_cent, excluded, threshold }) =
            self;
        let cap = bounds.cap.map_or(if is_per_cent { Cap::PerCent } else { Cap::None }, Cap::At);
        let bounds = Bounds { floor: bounds.floor.live(), cap };
        ModelSettings {
            horizon,
            is_network,
            hints: hints.live(),
            bounds,
            grid: grid.live(),
            excluded: excluded.live(),
            threshold: threshold.live(),
        }
    }
}

frozen!(struct ThresholdV2 = Threshold { value: f64, direction: Option<DirectionV2> });

frozen!(enum DirectionV2 = CrossingDirection { Up, Down });

frozen!(struct ExcludedV2 = Excluded { first: i64, last: i64 });

frozen!(struct SeasonHintsV1 = SeasonHints { pace: PaceV1, periods: Vec<usize>, search: bool, signed: bool });

frozen!(enum PaceV1 = Pace { Yearly, Quarterly, Monthly, Weekly, Daily, Hourly, Minutely, Unknown });

#[derive(Serialize, Deserialize)]
pub(super) struct BoundsV1 {
    pub(super) floor: FloorV1,
    pub(super) cap: Option<f64>,
}

frozen!(enum FloorV1 = Floor { Natural, None, At(floor: f64) });

frozen!(struct MapAxesV1 = MapAxes { row: usize, column: usize });
