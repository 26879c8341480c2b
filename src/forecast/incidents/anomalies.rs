//! Points that fell outside the band forecast for them.

use crate::error::Result;
use crate::forecast::model::Model;
use crate::forecast::output::rows::{Band, Path, Rows};
use crate::forecast::prepare::history::end_of;
use crate::forecast::request::{KeyOptions, LEVEL_RANGE, Request, sorted_levels};
use crate::limits::{Limits, Need};
use crate::network::extent;
use crate::options::{InRange, OptionGroup, option_group};
use crate::progress::Task;
use crate::series::{Series, Track};

/// The level, in per cent, of the band that a point must leave to be an anomaly.
const ANOMALY_LEVEL: f64 = 99.5;

/// By default at least this many of each key's latest points are judged, if they fit in the share below.
const LEAST_ANOMALY_POINTS: usize = 500;
/// By default at most this many are judged, shared among the keys.
const USUAL_ANOMALY_POINTS: usize = 20_000;

option_group! {
    /// Which points to judge, and how strictly.
    pub struct AnomalyOptions {
        /// The level of the band, in per cent; 99.5 by default
        level: Vec<f64> where LEVEL_RANGE,
        /// How many of each key's latest points to examine
        last: usize where 1..=usize::MAX,
    } with {
        keys: KeyOptions,
    }
}

impl Model {
    /// The points that fell outside the band forecast for them.
    pub fn anomalies(&self, series: &Series, options: &AnomalyOptions, limits: &Limits, task: Task) -> Result<Rows> {
        let (request, last) = self.points_to_judge(series, options, limits)?;
        let mut rows = self.hindcast(series, &request, last, task)?;
        rows.paths = rows.paths.iter().flat_map(|path| outside(path, request.levels.len())).collect();
        rows.paths
            .retain(|point| !series.track(&point.key).is_some_and(|track| keeps_its_pace(track, point.first_step)));
        Ok(rows)
    }

    /// What [`Self::anomalies`] takes. Fails as that would, if the options are past a limit.
    pub fn anomalies_need(&self, series: &Series, options: &AnomalyOptions, limits: &Limits) -> Result<Need> {
        let (request, last) = self.points_to_judge(series, options, limits)?;
        self.hindcast_need(series, &request, last)
    }

    fn points_to_judge(&self, series: &Series, options: &AnomalyOptions, limits: &Limits) -> Result<(Request, usize)> {
        options.check()?;
        options.last.check_range("last", &(1..=limits.max_points))?;
        let levels =
            sorted_levels(options.level.as_deref().filter(|levels| !levels.is_empty()).unwrap_or(&[ANOMALY_LEVEL]))?;
        let request = Request::of(1, levels, options.keys.asked().to_vec());
        let keys = if request.keys.is_empty() { series.tracks.len() } else { request.keys.len() };
        let since_training = usize::try_from(end_of(series) + self.shift(series) - self.end).unwrap_or(0);
        let usual = since_training.max(LEAST_ANOMALY_POINTS).min(USUAL_ANOMALY_POINTS.div_ceil(keys.max(1)));
        Ok((request, options.last.unwrap_or(usual)))
    }
}

/// The one rule for whether a point of a hindcast is an anomaly.
#[derive(Debug, Clone, Copy)]
pub(crate) struct AnomalyRule {
    slack: f64,
}

impl AnomalyRule {
    /// For the rows of `path`.
    pub(crate) fn new(path: &Path) -> Self {
        // The networks' own rounding must not make an anomaly of a series that repeats exactly.
        let (low, high) = extent(&path.values);
        Self { slack: 1e-4 * (high - low) }
    }

    /// Whether `actual` is outside the band that was forecast for it. A missing value is not.
    pub(crate) fn flags(self, actual: f64, band: Band) -> bool {
        actual < band.lo - self.slack || actual > band.hi + self.slack
    }
}

/// Whether a point moves by just as much as each of the three before it did, as an exact counter does. The band of
/// such a series has no width, so the least error of the forecast would flag it.
fn keeps_its_pace(track: &Track, step: i64) -> bool {
    let at = (step - track.start) as usize;
    let Some(points) = at.checked_sub(4).and_then(|first| track.values.get(first..=at)) else { return false };
    let pace = points[1] - points[0];
    points.windows(2).all(|pair| (pair[1] - pair[0] - pace).abs() < 1e-4 * pace.abs())
}

/// The rows whose actual value is outside their narrowest band, each as a path.
fn outside(path: &Path, levels: usize) -> impl Iterator<Item = Path> {
    let rule = AnomalyRule::new(path);
    let rows = path.actuals.iter().zip(path.bands.chunks(levels.max(1))).enumerate();
    rows.filter(move |&(_, (&actual, bands))| rule.flags(actual, bands[0])).map(|(row, (&actual, bands))| Path {
        key: path.key.clone(),
        first_index: path.first_index + row,
        first_step: path.first_step + row as i64,
        values: vec![path.values[row]],
        bands: bands.to_vec(),
        actuals: vec![actual],
        ..Path::default()
    })
}
