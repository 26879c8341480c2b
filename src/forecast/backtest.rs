//! Forecasts of the series' own past, each made with nothing from its window or after it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::answer;
use super::baselines::Baselines;
use super::fit::{Fit, Prediction, Query};
use super::forecaster::survey;
use super::history::Source;
use super::metrics::{Metrics, Tally};
use super::plan::Plan;
use super::quantiles::normal_score;
use super::rows::{Path, Rows};
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::options::Options;
use crate::progress::Share;

pub const LEVELS: [f64; 2] = [80.0, 95.0];
const USUAL_WINDOWS: usize = 4;

/// Consecutive windows that end at each key's last point.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[schema(as = BacktestWindows)]
pub struct Windows {
    pub horizon: usize,
    #[serde(rename = "windows")]
    pub count: usize,
    /// Whether each window has a fit of its own, or all share the one made before the first.
    pub refit: bool,
}

impl Windows {
    /// For a series of `length` points and a model that needs `least` to train.
    pub(super) fn take(
        options: &mut Options,
        planned: usize,
        length: usize,
        least: usize,
        limits: &Limits,
    ) -> Result<Self> {
        let horizon = options.number("backtest.horizon", 1..=limits.max_horizon)?;
        let count = options.number("backtest.windows", 0..=limits.max_reply_rows)?;
        let refit = options.flag("backtest.refit")?.unwrap_or(true);
        // By default half the history is kept for training, so that the fits resemble the one that serves.
        let (most, room) = (length.saturating_sub(least), length.saturating_sub(least.max(length.div_ceil(2))));
        let shortened = planned.min(count.map_or(room, |count| most / count.max(1))).max(1);
        let (asked, horizon) = (horizon.is_some() || count.is_some(), horizon.unwrap_or(shortened));
        let count = count.unwrap_or((room / horizon).clamp(usize::from(asked), USUAL_WINDOWS));
        if count.saturating_mul(horizon) > most {
            let detail = format!(
                "`backtest` asks for {count} windows of {horizon} steps, but the series has {length} points and the model needs {least} to train; ask for fewer or shorter windows"
            );
            return Err(Error::invalid("backtest_too_long", detail));
        }
        Ok(Self { horizon, count, refit })
    }

    pub(super) fn fits(&self) -> usize {
        if self.refit { self.count } else { self.count.min(1) }
    }
}

/// One key's backtest, as a model keeps it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub key: Arc<str>,
    paths: Vec<Path>,
    /// The model's errors, then the naive, seasonal naive and linear forecasts'.
    tallies: [Tally; 4],
}

#[derive(Debug, Clone)]
pub struct Backtest {
    pub rows: Rows,
    pub report: BacktestReport,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct BacktestReport {
    #[serde(flatten)]
    pub windows: Windows,
    #[serde(flatten)]
    pub overall: Scores,
    /// Only for a keyed series.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<Vec<KeyScores>>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct KeyScores {
    pub key: String,
    #[serde(flatten)]
    pub scores: Scores,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = BacktestScores)]
pub struct Scores {
    pub metrics: Metrics,
    pub baselines: BaselineMetrics,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct BaselineMetrics {
    pub naive: Metrics,
    pub seasonal_naive: Metrics,
    pub linear: Metrics,
}

impl Scores {
    fn new(tallies: &[Tally; 4]) -> Self {
        let [metrics, naive, seasonal_naive, linear] = tallies.each_ref().map(Tally::metrics);
        Self { metrics, baselines: BaselineMetrics { naive, seasonal_naive, linear } }
    }
}

/// One record for each key, sorted by key.
pub fn run(plan: &Plan, source: Source, share: Share) -> Result<Vec<Record>> {
    let (windows, tracks) = (plan.windows, &source.series.tracks);
    let empty =
        |key: &str| Record { key: key.into(), paths: Vec::with_capacity(windows.count), tallies: Default::default() };
    let mut records: Vec<Record> = tracks.iter().map(|track| empty(&track.key)).collect();
    let (all, scores): (Vec<usize>, _) = ((0..tracks.len()).collect(), LEVELS.map(normal_score));
    let mut fit: Option<Fit> = None;
    for back in (1..=windows.count).rev() {
        let source = Source { hidden: back * windows.horizon, ..source };
        let current = match fit.take() {
            Some(earlier) if !windows.refit => earlier,
            earlier => {
                // Only a user's network goes on from the last fit, and 50,000 keys' fits are worth not holding twice.
                let warm = earlier.filter(|_| plan.lags.is_some());
                Fit::train(plan, source, warm.as_ref(), share.part(0.8 / windows.fits() as f64))?.0
            }
        };
        let query = Query { source, settings: &plan.settings, horizon: windows.horizon, shift: 0, share: Some(share) };
        let score = |index: usize, prediction: Option<Prediction>| {
            share.check()?;
            prediction.map(|prediction| score(plan, query, index, &prediction, &scores, share.part(0.0))).transpose()
        };
        for (record, scored) in records.iter_mut().zip(current.predict(query, &all, score)) {
            let Some((path, tallies)) = scored? else { continue };
            record.paths.push(Path { key: record.key.clone(), ..path });
            merge(&mut record.tallies, &tallies);
        }
        share.advance(0.2 / windows.count as f64);
        fit = Some(current);
    }
    records.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(records)
}

fn score(
    plan: &Plan,
    query: Query,
    index: usize,
    prediction: &Prediction,
    scores: &[f64],
    share: Share,
) -> Result<(Path, [Tally; 4])> {
    let (path, limiter) = answer::path(query, index, prediction, scores);
    let hints = &plan.settings.hints;
    let history = query
        .source
        .history(index, survey(hints), query.horizon)
        .ok_or_else(|| Error::internal("a forecast had no history"))?;
    let baselines = Baselines::new(&history, hints.periods.first().copied().unwrap_or(1), plan.lags.as_deref(), share)?;
    let mut tallies = [Tally::default(); 4];
    for (row, (&actual, bands)) in path.actuals.iter().zip(path.bands.chunks(scores.len())).enumerate() {
        tallies[0].add(path.values[row], actual, baselines.scale, bands);
        for (tally, values) in
            tallies[1..].iter_mut().zip([&baselines.naive, &baselines.seasonal_naive, &baselines.linear])
        {
            tally.add(limiter.hold(values[row]), actual, baselines.scale, &[]);
        }
    }
    Ok((path, tallies))
}

fn merge(tallies: &mut [Tally; 4], others: &[Tally; 4]) {
    tallies.iter_mut().zip(others).for_each(|(tally, other)| tally.merge(other));
}

impl Record {
    pub fn heap_bytes(&self) -> usize {
        let numbers =
            |path: &Path| size_of::<Path>() + 8 * (path.values.len() + path.actuals.len() + 2 * path.bands.len());
        size_of::<Self>() + self.paths.iter().map(numbers).sum::<usize>()
    }
}

impl Backtest {
    /// `rows` has no paths yet.
    pub(super) fn new<'a>(windows: Windows, mut rows: Rows, records: impl Iterator<Item = &'a Record>) -> Self {
        let (mut overall, mut keys) = ([Tally::default(); 4], Vec::new());
        for record in records {
            merge(&mut overall, &record.tallies);
            keys.push(KeyScores { key: record.key.to_string(), scores: Scores::new(&record.tallies) });
            rows.paths.extend_from_slice(&record.paths);
        }
        let report = BacktestReport { windows, overall: Scores::new(&overall), keys: rows.keyed.then_some(keys) };
        Self { rows, report }
    }
}
