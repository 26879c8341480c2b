//! A model's curves on the times that a query asks for.

use std::sync::Arc;

use foldhash::HashMap;

use super::metrics::{Curve, MetricLine};
use crate::error::{Kind, Result};
use crate::forecast::{ANOMALY_LEVEL, AnomalyRule, Forecast, Path, Request};
use crate::series::{Future, Series};
use crate::service::{Held, Served, Service, public_detail};

const BAND_LEVEL: f64 = 95.0;
/// How long Prometheus goes on showing a series' last sample.
const LOOKBACK_MS: i64 = 5 * 60 * 1000;
/// Each past point costs a forecast, so these many are checked at most: for one key, and for all that are asked for.
const MAX_CHECKED_A_KEY: usize = 512;
const MAX_CHECKED: usize = 1 << 14;

/// `count` times in epoch milliseconds, `step` apart.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SampleTimes {
    pub start: i64,
    pub step: i64,
    pub count: usize,
}

impl SampleTimes {
    pub(crate) fn times(self) -> impl Iterator<Item = i64> {
        (0..self.count as i64).map(move |place| self.start + place * self.step)
    }
}

/// What has been forecast for some lines: for their latest points, and for the horizon after them.
#[derive(Default)]
pub(crate) struct Forecasts {
    past: Option<(Arc<Forecast>, Held)>,
    ahead: Option<(Arc<Forecast>, Held)>,
}

impl Forecasts {
    /// Computes only what the times reach. A part that cannot be forecast is left out, with a warning.
    pub(crate) async fn load(
        service: &Service,
        served: &Served,
        lines: &[MetricLine],
        times: SampleTimes,
        mut warn: impl FnMut(&str),
    ) -> Result<Self> {
        let series = &served.series;
        let mut tracks: Vec<_> =
            lines.iter().filter(|line| line.curve != Curve::Actual).map(|line| line.track).collect();
        tracks.sort_unstable();
        tracks.dedup();
        let ends = tracks.iter().map(|&track| series.tracks[track].start + series.tracks[track].values.len() as i64);
        let (Some(first_end), Some(last_end)) = (ends.clone().min(), ends.max()) else { return Ok(Self::default()) };
        let step_at = |time| series.calendar.step_at_or_before(time).unwrap_or(i64::MIN);
        let is_all = tracks.len() == series.tracks.len();
        let keys: Vec<_> = tracks.iter().filter(|_| !is_all).map(|&track| series.tracks[track].key.clone()).collect();
        let request = |levels| Request::of(served.model.horizon(), levels, keys.clone());

        let mut loaded = Self::default();
        let reach = usize::try_from(last_end.saturating_sub(step_at(times.start - LOOKBACK_MS))).unwrap_or(0);
        // Rounded up, so that a dashboard whose range slides keeps asking the same question.
        let last = reach.min(MAX_CHECKED_A_KEY).next_power_of_two().min((MAX_CHECKED / tracks.len()).max(1));
        let last_step = times.times().last().map_or(i64::MIN, step_at);
        if reach > 0 && last_step >= first_end - last as i64 {
            let past = service.hindcast(served, request(vec![BAND_LEVEL, ANOMALY_LEVEL]), last).await;
            loaded.past = unless_unusable(past, &mut warn)?;
        }
        let is_predicted = |line: &MetricLine| !matches!(line.curve, Curve::Actual | Curve::Anomalous);
        if last_step >= first_end && lines.iter().any(is_predicted) {
            let ahead = service.forecast(served, request(vec![BAND_LEVEL]), Future::default()).await;
            loaded.ahead = unless_unusable(ahead, &mut warn)?;
        }
        if let Some([first, rest @ ..]) = loaded.ahead.as_ref().map(|(ahead, _)| &ahead.errors[..]) {
            warn(&format!("no forecast for {} of the keys, such as {}: {}", rest.len() + 1, first.key, first.message));
        }
        Ok(loaded)
    }

    /// Each line's numbers at the times.
    ///
    /// A point holds until the next is due, so hourly and daily curves have no holes between their points.
    pub(crate) fn sample(&self, series: &Series, lines: &[MetricLine], times: SampleTimes) -> Vec<Vec<Option<f64>>> {
        let calendar = &series.calendar;
        let steps: Vec<_> = times.times().map(|time| (time, calendar.step_at_or_before(time))).collect();
        let mut paths: HashMap<&str, Vec<(&Path, usize, AnomalyRule)>> = HashMap::default();
        for Forecast { rows, .. } in self.past.iter().chain(&self.ahead).map(|(forecast, _)| &**forecast) {
            for path in &rows.paths {
                paths.entry(&path.key).or_default().push((path, rows.levels.len(), AnomalyRule::new(path)));
            }
        }
        let sample_line = |&MetricLine { track, curve }: &MetricLine| {
            let track = &series.tracks[track];
            let paths = paths.get(track.key.as_str()).map_or(&[][..], Vec::as_slice);
            let at = |step: i64| {
                if curve == Curve::Actual {
                    return track.values.get(usize::try_from(step - track.start).ok()?).copied();
                }
                let &(path, levels, rule) =
                    paths[..paths.partition_point(|(path, ..)| path.first_step <= step)].last()?;
                point(path, levels, rule, (step - path.first_step) as usize, curve)
            };
            let end = match (curve, paths.last()) {
                (Curve::Actual | Curve::Anomalous, _) | (_, None) => track.start + track.values.len() as i64,
                (_, Some((path, ..))) => path.first_step + path.values.len() as i64,
            };
            let lingers_until = calendar.epoch_ms(end - 1).map_or(i64::MIN, |last| last + LOOKBACK_MS);
            let held = |time, step: i64| if time <= lingers_until { step.min(end - 1) } else { step };
            steps.iter().map(|&(time, step)| at(held(time, step?)).filter(|number| number.is_finite())).collect()
        };
        lines.iter().map(sample_line).collect()
    }
}

fn point(path: &Path, levels: usize, rule: AnomalyRule, row: usize, curve: Curve) -> Option<f64> {
    let bands = path.bands.get(row * levels..(row + 1) * levels)?;
    let actual = path.actuals.get(row).copied().filter(|actual| actual.is_finite());
    match curve {
        Curve::Actual => actual,
        Curve::Value => Some(path.values[row]),
        Curve::Lower => Some(bands[0].lo),
        Curve::Upper => Some(bands[0].hi),
        Curve::Anomalous => Some(f64::from(rule.flags(actual?, *bands.last()?))),
    }
}

/// Turns one model's trouble into a warning, so that the others still answer. The server's own is still an error.
pub(super) fn unless_unusable<T>(outcome: Result<T>, mut warn: impl FnMut(&str)) -> Result<Option<T>> {
    match outcome {
        Err(error) if !matches!(error.kind, Kind::Busy | Kind::Unavailable) => {
            warn(public_detail(&error));
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}
