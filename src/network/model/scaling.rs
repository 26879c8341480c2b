//! Brings a column of numbers to the size that a network's inputs and targets should have.

use serde::Serialize;

/// Keeps a wild value at prediction from overflowing.
const LARGEST_INPUT: f64 = 1e12;

/// The network sees `(value - center) / scale`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ColumnScaling {
    /// The value that becomes 0.
    pub center: f64,
    /// The distance that becomes 1.
    pub scale: f64,
}

/// The least and greatest of the values that are not missing.
pub(crate) fn extent(values: &[f64]) -> (f64, f64) {
    let widen = |(low, high), &value| (if value < low { value } else { low }, if value > high { value } else { high });
    values.iter().fold((f64::MAX, f64::MIN), widen)
}

impl ColumnScaling {
    pub(crate) const NONE: Self = Self { center: 0.0, scale: 1.0 };

    /// To a mean of 0 and a deviation of 1. None unless there are two different values.
    pub(crate) fn standard(values: &[f64]) -> Option<Self> {
        let (low, high) = extent(values);
        // Sums are taken in units of the range, so that neither 1e300 nor 1e-300 is lost when squared.
        let unit = Self::onto((low, high), (-1.0, 1.0))?;
        let count = values.len() as f64;
        let mean = values.iter().map(|&value| unit.apply(value)).sum::<f64>() / count;
        let variance = values.iter().map(|&value| (unit.apply(value) - mean).powi(2)).sum::<f64>() / count;
        Some(Self { center: unit.undo(mean), scale: unit.scale * variance.sqrt() })
            .filter(|scaling| scaling.scale > 0.0)
    }

    /// Takes the first range onto the second. None if the first is empty.
    pub(crate) fn onto((low, high): (f64, f64), (bottom, top): (f64, f64)) -> Option<Self> {
        let scale = (high / (top - bottom) - low / (top - bottom)).min(f64::MAX);
        (low < high && scale > 0.0).then_some(Self { center: low - bottom * scale, scale })
    }

    pub(crate) fn apply(self, value: f64) -> f64 {
        ((value - self.center) / self.scale).clamp(-LARGEST_INPUT, LARGEST_INPUT)
    }

    pub(crate) fn undo(self, scaled: f64) -> f64 {
        (self.center + self.scale * scaled).clamp(f64::MIN, f64::MAX)
    }
}
