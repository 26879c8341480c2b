//! Bands from the errors that a network made on data it was not trained on.

use crate::forecast::output::quantiles::{KNOTS, MIDDLE, NORMAL_SCORES, PROBABILITIES};
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats;

#[derive(Debug, Clone)]
pub(crate) struct Calibration {
    /// The root mean square error at each measured step, never falling, in values or their logarithms.
    pub(crate) sizes: Vec<f64>,
    /// The power of the horizon by which errors grow after the last measured step.
    pub(crate) growth: f64,
    /// Each knot's distance from the forecast, in sizes.
    pub(crate) shape: [f64; KNOTS],
}

impl Calibration {
    /// `errors` has the absolute errors for each step ahead, in `unit`s. None if there are too few.
    pub(crate) fn of_errors(mut errors: Vec<Vec<f32>>, unit: f64, trends: bool) -> Option<Self> {
        errors.truncate(errors.iter().take_while(|errors| errors.len() >= 2).count());
        let origins = errors.first()?.len();
        let (mut size, mut sizes, mut relative) = (1e-6f32, Vec::new(), Vec::new());
        for errors in &errors {
            size = size.max(stats::mean_of(errors, |error| error * error).sqrt());
            sizes.push(f64::from(size) * unit);
            relative.extend(errors.iter().map(|error| error / size));
        }
        let usual = if trends { 0.6 } else { 0.25 };
        let measured = (sizes.len() >= 4).then(|| (sizes[sizes.len() - 1] / sizes[sizes.len() / 2 - 1]).log2());
        let growth = measured
            .filter(|growth| growth.is_finite())
            .map_or(usual, |measured| f64::midpoint(measured.min(1.0), usual));

        // Errors from neighbouring origins overlap, so they count for fewer than they are.
        let mut shape = student(origins as f64 / 2.0);
        let trust = origins as f64 / (origins as f64 + 60.0);
        for out in 1..=MIDDLE {
            let seen =
                f64::from(stats::quantile_in_place(&mut relative, (1.0 - 2.0 * PROBABILITIES[MIDDLE - out]) as f32));
            let assumed = shape[MIDDLE + out];
            // The sample is too small to show that the far tail is thin.
            let seen = if out == MIDDLE { seen.max(assumed) } else { seen };
            shape[MIDDLE + out] = (assumed + trust * (seen - assumed)).max(shape[MIDDLE + out - 1]);
            shape[MIDDLE - out] = -shape[MIDDLE + out];
        }
        Some(Self { sizes, growth, shape })
    }

    /// For a history too short to hold any back: the errors of repeating the last value.
    pub(crate) fn of_last_value(series: &Prepared) -> Self {
        let size = stats::mean_of(&stats::differences(&series.adjusted), |step| step * step).sqrt();
        Self {
            sizes: vec![f64::from(size) * series.scaling.unit],
            growth: 0.5,
            shape: student(series.adjusted.len() as f64),
        }
    }

    /// Each knot's distance from the forecast of the step `ahead`.
    pub(crate) fn offsets(&self, ahead: usize) -> [f64; KNOTS] {
        let measured = ahead.min(self.sizes.len());
        let size = self.sizes[measured - 1] * (ahead as f64 / measured as f64).powf(self.growth);
        self.shape.map(|score| score * size)
    }
}

/// Student's t at the knots, by the first term of its expansion around the normal.
fn student(freedom: f64) -> [f64; KNOTS] {
    NORMAL_SCORES.map(|score| score * (1.0 + (score * score + 1.0) / (4.0 * freedom)))
}
