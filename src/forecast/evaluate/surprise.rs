//! How far each actual value fell from what was forecast for it.

use crate::forecast::incidents::anomalies::AnomalyRule;
use crate::forecast::output::quantiles::normal_score;
use crate::forecast::output::rows::{Band, Path};
use crate::series::{Calendar, Series};

/// Where a band has no width, any error is endlessly unlikely, and JSON has no infinity.
const GREATEST_SCORE: f64 = 1e6;
const TWO_YEARS_IN_SECONDS: f64 = 2.0 * 365.25 * 86_400.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Surprise {
    pub is_anomaly: bool,
    /// The error in standard deviations, as the band's width on that side implies. NaN for a missing value.
    pub score: f64,
}

/// Takes the stamps off a series in which some dates come only once. A model that is fitted to the points that it
/// judges would else take an anomaly near Easter or Christmas for that date's effect.
pub(crate) fn forget_lone_dates(series: &mut Series) {
    let steps = series.steps().map_or(0, |steps| steps.end - steps.start);
    if series.calendar.step_seconds().is_some_and(|seconds| steps as f64 * seconds < TWO_YEARS_IN_SECONDS) {
        series.calendar =
            Calendar::counted(series.calendar.grid.frequency().filter(|_| series.calendar.days_per_week() == 7));
    }
}

/// One for each row of a path that has actual values, and one band of `level` per cent.
pub(crate) fn surprises(path: &Path, level: f64) -> impl Iterator<Item = Surprise> {
    let (rule, edge) = (AnomalyRule::new(path), normal_score(level));
    let rows = path.values.iter().zip(&path.actuals).zip(&path.bands);
    rows.map(move |((&value, &actual), &band): (_, &Band)| {
        let reach = if actual < value { value - band.lo } else { band.hi - value };
        let score = edge * ((actual - value) / reach.max(f64::MIN_POSITIVE));
        Surprise { is_anomaly: rule.flags(actual, band), score: score.clamp(-GREATEST_SCORE, GREATEST_SCORE) }
    })
}
