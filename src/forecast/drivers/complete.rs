//! Fills a covariate's gaps, and its unknown future.

use crate::forecast::automatic::blend::Blend;
use crate::forecast::prepare::history::History;
use crate::forecast::prepare::plain::plain_rule;
use crate::forecast::prepare::prepared::SeasonHints;
use crate::progress::Task;
use crate::series::Covariate;

/// Gives every covariate a value at every step, past and forecast, and one more. A gap repeats the value before it, unless
/// blanks mean that nothing is on.
pub(crate) fn complete_covariates(history: &mut History, covariates: &[Covariate]) {
    let length = history.values.len() + history.steps() + 1;
    for (column, covariate) in history.covariates.iter_mut().zip(covariates) {
        if let Some(off) = covariate.off() {
            column.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = off);
        }
        let mut held = column.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
        column.resize(length, f64::NAN);
        for value in column.iter_mut() {
            held = if value.is_nan() { held } else { *value };
            *value = held;
        }
    }
}

/// Forecasts each complete covariate that is a number and not known ahead from its own past, until `task` is canceled.
pub(crate) fn forecast_covariates(
    history: &mut History,
    covariates: &[Covariate],
    hints: &SeasonHints,
    task: Option<Task>,
) {
    let (count, steps) = (history.values.len(), history.steps());
    let columns = history.covariates.iter_mut().zip(covariates);
    for (column, covariate) in columns.take_while(|_| task.is_none_or(|task| task.check().is_ok())) {
        let (past, future) = column.split_at_mut(count);
        if steps > 0 && !covariate.known_ahead && covariate.categories.is_none() && plain_rule(past).is_none() {
            let blend = Blend::untrained(past, &SeasonHints { search: false, signed: false, ..hints.clone() });
            let series = blend.prepare(past);
            let estimates = blend.forecast(&series, hints.pace, steps, None);
            future
                .iter_mut()
                .zip(estimates)
                .for_each(|(value, estimate)| *value = estimate.centred(series.is_intermittent()).value);
        }
    }
}
