//! Sums of errors, and the usual measures made from them.

use serde::Serialize;

use crate::forecast::output::rows::Band;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ErrorTally {
    pub(crate) absolute: RunningMean,
    pub(crate) squared: RunningMean,
    pub(crate) signed: RunningMean,
    pub(crate) actual: RunningMean,
    pub(crate) relative: RunningMean,
    pub(crate) symmetric: RunningMean,
    pub(crate) scaled: RunningMean,
    pub(crate) inside: [RunningMean; 2],
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct RunningMean {
    pub(crate) sum: f64,
    pub(crate) count: u64,
}

impl RunningMean {
    /// Leaves out what is undefined, such as a percentage of zero.
    fn add(&mut self, value: f64) {
        if value.is_finite() {
            self.merge(Self { sum: value, count: 1 });
        }
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    fn get(self) -> f64 {
        self.sum / self.count as f64
    }
}

/// Each is null where it is undefined.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(as = Metrics))]
pub struct ErrorMetrics {
    /// The mean absolute error.
    pub mae: Option<f64>,
    /// The root mean square error.
    pub rmse: Option<f64>,
    /// In per cent, over the points that are not zero.
    pub mape: Option<f64>,
    /// In per cent, from 0 to 200.
    pub smape: Option<f64>,
    /// The error over that of repeating the last season within the history.
    pub mase: Option<f64>,
    /// The sum of absolute errors, in per cent of the sum of absolute values.
    pub wape: Option<f64>,
    /// The sum of errors on the same scale; positive when forecasts are too high.
    pub bias: Option<f64>,
    /// The share of points inside the band, from 0 to 1.
    pub coverage_80: Option<f64>,
    /// The same for the 95% band.
    pub coverage_95: Option<f64>,
}

impl ErrorTally {
    /// `bands` are the 80% and 95% ones, if there are any. A missing `actual` counts for nothing.
    pub(crate) fn add(&mut self, value: f64, actual: f64, scale: f64, bands: &[Band]) {
        if actual.is_nan() {
            return;
        }
        let error = value - actual;
        self.absolute.add(error.abs());
        self.squared.add(error * error);
        self.signed.add(error);
        self.actual.add(actual.abs());
        self.relative.add((error / actual).abs());
        self.symmetric.add(if error == 0.0 { 0.0 } else { 2.0 * error.abs() / (value.abs() + actual.abs()) });
        self.scaled.add(error.abs() / scale);
        self.inside.iter_mut().zip(bands).for_each(|(inside, band)| inside.add(f64::from(band.holds(actual))));
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.absolute.merge(other.absolute);
        self.squared.merge(other.squared);
        self.signed.merge(other.signed);
        self.actual.merge(other.actual);
        self.relative.merge(other.relative);
        self.symmetric.merge(other.symmetric);
        self.scaled.merge(other.scaled);
        self.inside.iter_mut().zip(other.inside).for_each(|(inside, other)| inside.merge(other));
    }

    pub(crate) fn metrics(&self) -> ErrorMetrics {
        let defined = |value: f64| value.is_finite().then_some(value);
        ErrorMetrics {
            mae: defined(self.absolute.get()),
            rmse: defined(self.squared.get().sqrt()).filter(|_| self.squared.count == self.absolute.count),
            mape: defined(100.0 * self.relative.get()),
            smape: defined(100.0 * self.symmetric.get()),
            mase: defined(self.scaled.get()),
            wape: defined(100.0 * self.absolute.sum / self.actual.sum),
            bias: defined(100.0 * self.signed.sum / self.actual.sum),
            coverage_80: defined(self.inside[0].get()),
            coverage_95: defined(self.inside[1].get()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_match_a_calculation_by_hand() {
        let mut tally = ErrorTally::default();
        let band = [Band { lo: 0.0, hi: 10.0 }];
        for (value, actual) in [(12.0, 10.0), (16.0, 20.0), (3.0, 0.0), (5.0, f64::NAN)] {
            tally.add(value, actual, 2.0, &band);
        }
        let ErrorMetrics { mae, mape, mase, wape, bias, coverage_80, coverage_95, .. } = tally.metrics();
        assert_eq!([mae, mape, mase, wape], [3.0, 20.0, 1.5, 30.0].map(Some));
        assert_eq!([bias, coverage_80, coverage_95], [Some(100.0 / 30.0), Some(2.0 / 3.0), None]);
    }
}
