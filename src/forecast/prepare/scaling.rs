//! The scale on which a series is modelled: plain or logarithmic, near zero, in a unit of its own.

use serde::{Deserialize, Serialize};

use super::stats;
use crate::network::extent;

/// Maps values to the scale on which they are modelled, and back.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Scaling {
    pub log: Option<LogScale>,
    pub centre: f64,
    pub unit: f64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct LogScale {
    /// Added first, so that values near zero do not become outliers.
    pub offset: f64,
    /// The logarithm is of the ratio to this, and goes on as a line above it so that no horizon overflows.
    pub knee: f64,
}

impl Scaling {
    /// Brings `values` (NaN where missing) to about ±1.
    pub(crate) fn fit(values: &[f64], log: Option<LogScale>) -> Self {
        let (low, high) = extent(values);
        let unscaled = Self { log, centre: 0.0, unit: 1.0 };
        let (low, high) = (unscaled.bend(low), unscaled.bend(high));
        // The latest value as the centre keeps f32's precision where the forecast starts.
        let latest = values.iter().rfind(|value| !value.is_nan()).map_or(0.0, |&value| unscaled.bend(value));
        Self { log, centre: latest, unit: (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE) }
    }

    fn bend(&self, value: f64) -> f64 {
        self.log.map_or(value, |log| {
            let shifted = value + log.offset;
            let ratio = shifted / log.knee;
            if ratio > 1.0 {
                ratio - 1.0
            } else if ratio < 1e-3 {
                1e-3f64.ln()
            } else {
                ratio.ln()
            }
        })
    }

    pub(crate) fn apply(&self, value: f64) -> f32 {
        (self.bend(value) / self.unit - self.centre / self.unit).clamp(-1e12, 1e12) as f32
    }

    pub(crate) fn apply_all(&self, values: &[f64]) -> Vec<f32> {
        let per_unit = 1.0 / self.unit;
        let scale = |bent: f64| ((bent / 2.0 - self.centre / 2.0) * per_unit * 2.0) as f32;
        match self.log {
            Some(_) => values.iter().map(|&value| scale(self.bend(value))).collect(),
            None => values.iter().map(|&value| scale(value)).collect(),
        }
    }

    /// What a distance of 1 among these scaled values typically is in the values' own unit.
    pub(crate) fn stretch(&self, scaled: &[f32]) -> f64 {
        self.unit * self.log.map_or(1.0, |log| self.undo(stats::mean(scaled)) + log.offset)
    }

    pub(crate) fn undo(&self, scaled: f32) -> f64 {
        self.unbend(f64::from(scaled) * self.unit + self.centre)
    }

    fn unbend(&self, bent: f64) -> f64 {
        let value = self.log.map_or(bent, |log| log.knee * (bent.min(0.0).exp() + bent.max(0.0)) - log.offset);
        value.clamp(f64::MIN, f64::MAX)
    }
}

pub(crate) fn log_for(values: &[f64]) -> Option<LogScale> {
    let (low, high) = extent(values);
    let fits = low >= 0.0 && high > low && (1e-280..1e280).contains(&high) && zero_share(values) < 0.2;
    fits.then(|| LogScale { offset: (0.05 * high - low).max(0.0), knee: 3.0 * high })
}

pub(crate) fn zero_share(values: &[f64]) -> f32 {
    let latest = stats::last(values, 1024).iter().filter(|value| !value.is_nan());
    let (zeros, count) = latest.fold((0, 0), |(zeros, count), &value| (zeros + u32::from(value == 0.0), count + 1));
    zeros as f32 / count.max(1) as f32
}

/// Mostly zeros, with the rest scattered among them. Long runs of values are something else: a launch, an end of
/// life, or opening hours.
pub(crate) fn is_intermittent(values: &[f64]) -> bool {
    let after_values = stats::last(values, 1024).windows(2).filter(|pair| pair[0] > 0.0 && !pair[1].is_nan());
    zero_share(values) > 0.5 && {
        let (stops, count) =
            after_values.fold((0, 0), |(stops, count), pair| (stops + usize::from(pair[1] == 0.0), count + 1));
        5 * stops >= count
    }
}
