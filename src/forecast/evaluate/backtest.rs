//! Forecasts of the series' own past, each made with nothing from its window or after it.

use std::sync::Arc;

use serde::Serialize;

use super::baselines::Baselines;
use super::metrics::{ErrorMetrics, ErrorTally};
use super::origins::{Origins, Refit, roll};
use super::windows::{BACKTEST_LEVELS, BacktestWindows};
use crate::error::{Error, Result, Warning};
use crate::forecast::fit::predict::Fit;
use crate::forecast::fit::prediction::KeyPrediction;
use crate::forecast::fit::query::ForecastQuery;
use crate::forecast::output::paths;
use crate::forecast::output::quantiles::NormalScores;
use crate::forecast::output::rows::{Band, Path, Rows};
use crate::forecast::plan::checked::Plan;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::prepare::prepared::{SeasonHints, survey};
use crate::progress::Task;

/// One key's backtest, as a model keeps it.
#[derive(Debug, Clone)]
pub(crate) struct KeyBacktest {
    pub key: Arc<str>,
    pub(crate) paths: Vec<Path>,
    /// The model's errors, then the naive, seasonal naive and linear forecasts'.
    pub(crate) tallies: [ErrorTally; 4],
}

/// A model's forecasts of its series' own past, each made with nothing from its window or after it.
#[derive(Debug, Clone)]
pub struct Backtest {
    /// One path for each window of each key, with the actual values.
    pub rows: Rows,
    /// Their errors.
    pub report: BacktestReport,
}

/// A backtest's errors, beside those of simple forecasts.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct BacktestReport {
    /// Where the backtest lies.
    #[serde(flatten)]
    pub windows: BacktestWindows,
    /// Over all keys.
    #[serde(flatten)]
    pub overall: BacktestScores,
    /// Where the backtest says less about the served model than it seems to.
    pub warnings: Vec<Warning>,
    /// Only for a keyed series.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<Vec<KeyScores>>,
}

/// One key's errors in a backtest.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct KeyScores {
    /// The key that they belong to.
    pub key: String,
    /// Over all its windows.
    #[serde(flatten)]
    pub scores: BacktestScores,
}

/// The errors of the model and of the baselines on the same points.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct BacktestScores {
    /// The model's.
    pub metrics: ErrorMetrics,
    /// What the model has to beat.
    pub baselines: BaselineMetrics,
}

/// The errors of simple forecasts.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct BaselineMetrics {
    /// The last value, repeated.
    pub naive: ErrorMetrics,
    /// The last season, repeated.
    pub seasonal_naive: ErrorMetrics,
    /// A linear autoregression.
    pub linear: ErrorMetrics,
}

impl BacktestScores {
    /// In one line. None if nothing was scored.
    pub(crate) fn describe(&self) -> Option<String> {
        let (wape, bias, baseline) = (self.metrics.wape?, self.metrics.bias?, self.baselines.seasonal_naive.wape?);
        Some(format!(
            "backtest: WAPE {wape:.1}%, bias {bias:+.1}%; repeating the last season has a WAPE of {baseline:.1}%"
        ))
    }

    fn new(tallies: &[ErrorTally; 4]) -> Self {
        let [metrics, naive, seasonal_naive, linear] = tallies.each_ref().map(ErrorTally::metrics);
        Self { metrics, baselines: BaselineMetrics { naive, seasonal_naive, linear } }
    }
}

/// One record for each key, sorted by key.
pub(crate) fn run(plan: &Plan, source: ForecastSource, task: Task) -> Result<Vec<KeyBacktest>> {
    let (windows, tracks) = (plan.windows, &source.series.tracks);
    let empty = |key: &str| KeyBacktest {
        key: key.into(),
        paths: Vec::with_capacity(windows.count),
        tallies: Default::default(),
    };
    let mut records: Vec<KeyBacktest> = tracks.iter().map(|track| empty(&track.key)).collect();
    let (all, scores): (Vec<usize>, _) = ((0..tracks.len()).collect(), NormalScores::new(&BACKTEST_LEVELS, &[]));
    let train = |&source: &ForecastSource, earlier: Option<Fit>| {
        // Only a user's network goes on from the last fit, and 50,000 keys' fits are worth not holding twice.
        let warm = earlier.filter(|_| plan.lags.is_some());
        Ok(Some(Fit::train(plan, source, warm.as_ref(), task.part(0.8 / windows.fits() as f64))?.0))
    };
    let judge = |&source: &ForecastSource, fit: &Fit| {
        let query = ForecastQuery::new(source, &plan.settings, windows.horizon, task);
        let score = |index: usize, prediction: Option<KeyPrediction>| {
            task.check()?;
            let Some(prediction) = prediction else { return Ok(None) };
            let ((path, _), lags) = (paths::path(query, index, &prediction, &scores), plan.lags.as_deref());
            let tallies = tally(&path, source, index, &plan.settings.hints, lags, prediction.range, task.part(0.0))?;
            Ok::<_, Error>(Some((path, tallies)))
        };
        for (record, scored) in records.iter_mut().zip(fit.predict(query, &all, score)) {
            let Some((path, tallies)) = scored? else { continue };
            record.paths.push(Path { key: record.key.clone(), ..path });
            merge(&mut record.tallies, &tallies);
        }
        task.advance(0.2 / windows.count as f64);
        Ok(())
    };
    let origins = Origins::stepping(windows.count, windows.horizon, windows.step);
    let origins = origins.hidden().map(|hidden| source.hiding(hidden));
    roll(origins, if windows.refit { Refit::AtEach } else { Refit::AtFirst }, train, judge)?;
    records.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(records)
}

/// The errors of a path, and of the baselines on its points. `source` ends where the path begins. The baselines keep
/// within `range`, and have no errors if the key has no history there.
pub(super) fn tally(
    path: &Path,
    source: ForecastSource,
    index: usize,
    hints: &SeasonHints,
    lags: Option<&[usize]>,
    range: Band,
    task: Task,
) -> Result<[ErrorTally; 4]> {
    let (history, period) = (source.history(index, survey(hints), path.values.len()), hints.periods.first().copied());
    let baselines = history.map(|history| Baselines::new(&history, period.unwrap_or(1), lags, task)).transpose()?;
    let scale = baselines.as_ref().map_or(f64::NAN, |baselines| baselines.scale);
    let mut tallies = [ErrorTally::default(); 4];
    for (row, (&actual, bands)) in path.actuals.iter().zip(path.bands.chunks(BACKTEST_LEVELS.len())).enumerate() {
        tallies[0].add(path.values[row], actual, scale, bands);
        let others = baselines.iter().flat_map(|made| [&made.naive, &made.seasonal_naive, &made.linear]);
        tallies[1..]
            .iter_mut()
            .zip(others)
            .for_each(|(tally, values)| tally.add(range.hold(values[row]), actual, scale, &[]));
    }
    Ok(tallies)
}

fn merge(tallies: &mut [ErrorTally; 4], others: &[ErrorTally; 4]) {
    tallies.iter_mut().zip(others).for_each(|(tally, other)| tally.merge(other));
}

impl KeyBacktest {
    /// A season takes two whole cycles to learn, which the served model may have and the earliest window lack.
    pub(crate) fn unseen_season(&self, periods: &[usize], windows: BacktestWindows) -> Option<Warning> {
        let (seen, all) = (self.paths.first()?.first_index - 1, self.paths.last()?.first_index - 1 + windows.horizon);
        let period = periods.iter().find(|&period| (seen + 1..=all).contains(&(2 * period)))?;
        let subject = if self.key.is_empty() { String::new() } else { format!(" of the key `{}`", self.key) };
        let message = format!(
            "the backtest's first window{subject} had {seen} points before it, too few for the season of {period} steps that the served model allows for, so that model may do better than its backtest"
        );
        Some(Warning::new("backtest_lacks_season", message))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.paths.iter().map(Path::heap_bytes).sum::<usize>()
    }
}

impl Backtest {
    /// `rows` has no paths yet.
    pub(crate) fn new<'a>(
        windows: BacktestWindows,
        mut rows: Rows,
        warnings: Vec<Warning>,
        records: impl Iterator<Item = &'a KeyBacktest>,
    ) -> Self {
        let (mut overall, mut keys) = ([ErrorTally::default(); 4], Vec::new());
        for record in records {
            merge(&mut overall, &record.tallies);
            keys.push(KeyScores { key: record.key.to_string(), scores: BacktestScores::new(&record.tallies) });
            rows.paths.extend_from_slice(&record.paths);
        }
        let report = BacktestReport {
            windows,
            overall: BacktestScores::new(&overall),
            warnings,
            keys: rows.is_keyed().then_some(keys),
        };
        Self { rows, report }
    }
}
