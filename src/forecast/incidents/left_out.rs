//! Which forecasts are made from before an open incident, so that trouble does not become the forecast.

use crate::forecast::plan::settings::ModelSettings;
use crate::series::Series;

/// At a day or more a step, a real change would be ignored for weeks. Covariates may explain what looks like trouble.
/// And a disk that has suddenly filled must count towards its threshold.
pub(crate) fn leaves_incidents_out(settings: &ModelSettings, series: &Series) -> bool {
    series.calendar.step_seconds().is_some_and(|seconds| seconds < 86_400.0)
        && series.covariates.is_empty()
        && settings.threshold.is_none()
}
