//! A model's curves on the times that a query asks for.

use std::sync::Arc;

use foldhash::HashMap;

use super::metrics::{Curve, MetricLine};
use crate::error::{Kind, Result};
use crate::forecast::incidents::watch::Watch;
use crate::forecast::{Crossing, CrossingDirection, Forecast, Path, Request};
use crate::series::{Calendar, Future, Track};
use crate::service::{Held, Served, Service, public_detail};

const BAND_LEVEL: f64 = 95.0;
/// How long Prometheus goes on showing a series' last sample.
const LOOKBACK_MS: i64 = 5 * 60 * 1000;
/// Each past point costs a forecast, so these many are made at most: for one key, and for all that are asked for.
const MAX_CHECKED_A_KEY: usize = 512;
const MAX_CHECKED: usize = 1 << 14;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asking {
    Range,
    Instant,
    /// An instant, which is asked again and again.
    Scrape,
}

/// `count` times in epoch milliseconds, `step` apart.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SampleTimes {
    pub start: i64,
    pub step: i64,
    pub count: usize,
    pub asking: Asking,
}

impl SampleTimes {
    pub(crate) fn times(self) -> impl Iterator<Item = i64> {
        (0..self.count as i64).map(move |place| self.start + place * self.step)
    }

    fn last(self) -> i64 {
        self.start + (self.count as i64 - 1) * self.step
    }
}

/// What some lines of a model are read from.
pub(crate) struct CurveSources {
    served: Served,
    times: SampleTimes,
    watch: Option<Arc<Watch>>,
    /// Of the latest points, and then of the steps after them.
    forecasts: Vec<(Arc<Forecast>, Held)>,
    /// Whether those were made at several recent steps, and not from the latest point.
    are_standing: bool,
}

impl CurveSources {
    /// Computes only what the times reach. A part that cannot be had is left out, with a warning.
    pub(crate) async fn load(
        service: &Service,
        served: Served,
        lines: &[MetricLine],
        times: SampleTimes,
        mut warn: impl FnMut(&str),
    ) -> Result<Self> {
        let mut sources = Self { served, times, watch: None, forecasts: Vec::new(), are_standing: false };
        if lines.iter().any(|line| line.curve.is_judged()) {
            sources.watch = unless_unusable(service.watch(&sources.served).await, &mut warn)?;
        }
        let loaded = sources.load_forecasts(service, lines, &mut warn).await;
        match loaded {
            // Alerts on incidents must not wait for the memory of forecasts.
            Err(error) if error.kind == Kind::Busy && times.asking == Asking::Scrape => warn(&error.detail),
            loaded => drop(unless_unusable(loaded, &mut warn)?),
        }
        let mut errors = sources.forecasts.iter().flat_map(|(forecast, _)| &forecast.errors);
        if let Some(first) = errors.next() {
            let count = errors.count() + 1;
            warn(&format!("no forecast for {count} of the keys, such as {}: {}", first.key, first.message));
        }
        Ok(sources)
    }

    async fn load_forecasts(
        &mut self,
        service: &Service,
        lines: &[MetricLine],
        mut warn: impl FnMut(&str),
    ) -> Result<()> {
        let (served, series, times) = (&self.served, &self.served.series, self.times);
        let is_forecast = |line: &&MetricLine| line.curve.is_predicted() || line.curve.is_crossing();
        let mut tracks: Vec<_> = lines.iter().filter(is_forecast).map(|line| line.track).collect();
        tracks.sort_unstable();
        tracks.dedup();
        let ends = tracks.iter().map(|&track| series.tracks[track].end());
        let (Some(first_end), Some(last_end)) = (ends.clone().min(), ends.max()) else { return Ok(()) };
        let step_at = |time| series.calendar.step_at_or_before(time).unwrap_or(i64::MIN);
        let last_step = step_at(times.last());
        let is_predicted = lines.iter().any(|line| line.curve.is_predicted());
        let is_current = last_step >= first_end - 1 && times.start <= overdue(&series.calendar, last_end);
        let threshold = served.model.settings.threshold;
        let threshold = threshold.filter(|_| is_current && lines.iter().any(|line| line.curve.is_crossing()));

        let (mut horizon, ahead) = (served.model.horizon(), last_step.saturating_sub(series.end()).saturating_add(1));
        if times.asking == Asking::Scrape {
            if threshold.is_none() && (!is_predicted || ahead > horizon as i64 && !is_current) {
                return Ok(());
            }
            horizon = horizon.min(threshold.map_or((ahead.max(1) as usize).next_power_of_two(), |_| horizon));
            let request = Request { threshold, ..Request::of(horizon, vec![BAND_LEVEL], Vec::new()) };
            if let Some(standing) = service.standing_forecasts(served, &request, &tracks).await? {
                if !standing.is_complete {
                    warn("some keys' forecasts are left to the next scrapes");
                }
                (self.forecasts, self.are_standing) = (standing.slices, true);
                return Ok(());
            }
        }

        let is_all = tracks.len() == series.tracks.len();
        let keys = tracks.iter().filter(|_| !is_all).map(|&track| series.tracks[track].key.clone()).collect();
        let request = Request::of(horizon, vec![BAND_LEVEL], keys);
        let reach = usize::try_from(last_end.saturating_sub(step_at(times.start))).unwrap_or(0);
        // Rounded up, so that a dashboard whose range slides keeps asking the same question.
        let last = reach.min(MAX_CHECKED_A_KEY).next_power_of_two().min((MAX_CHECKED / tracks.len()).max(1));
        if is_predicted && reach > 0 && last_step >= first_end - last as i64 {
            self.forecasts.extend(unless_unusable(service.hindcast(served, request.clone(), last).await, &mut warn)?);
        }
        if threshold.is_some() || (is_predicted && last_step >= first_end) {
            self.forecasts.push(service.forecast(served, Request { threshold, ..request }, Future::default()).await?);
        }
        Ok(())
    }

    /// Gives `take` each line that has any, with its numbers at the times.
    ///
    /// A point holds until the next is due, so hourly and daily curves have no holes between their points.
    pub(crate) fn sample(&self, lines: &[MetricLine], mut take: impl FnMut(MetricLine, Vec<Option<f64>>)) {
        let (series, calendar) = (&self.served.series, &self.served.series.calendar);
        let steps: Vec<_> = self.times.times().map(|time| (time, calendar.step_at_or_before(time))).collect();
        let mut forecasts: HashMap<&str, (Vec<&Path>, Option<&Crossing>)> = HashMap::default();
        for (forecast, _) in &self.forecasts {
            forecast.rows.paths.iter().for_each(|path| forecasts.entry(&path.key).or_default().0.push(path));
            for crossing in forecast.crossings.iter().flatten() {
                forecasts.entry(&crossing.key).or_default().1 = Some(crossing);
            }
        }
        for &line in lines {
            let (track, curve) = (&series.tracks[line.track], line.curve);
            let (paths, crossing) = forecasts.get(&*track.key).map_or((&[][..], None), |found| (&*found.0, found.1));
            let watch = self.watch.as_ref().map(|watch| &watch.keys[line.track]).filter(|_| curve.is_judged());
            let end = match (watch, paths.last()) {
                (Some(watch), _) => watch.end,
                (_, Some(path)) if curve.is_predicted() => path.first_step + path.values.len() as i64,
                _ => track.end(),
            };
            // A chart must not show a point for longer than it is, but an alert must know of it until the next is late.
            let holds_until = if curve.is_predicted() || (curve == Curve::Actual && self.times.asking == Asking::Range)
            {
                calendar.epoch_ms(end - 1).map_or(i64::MIN, |last| last + LOOKBACK_MS)
            } else {
                overdue(calendar, end)
            };
            let at = |time: i64, step: i64| match curve {
                Curve::Actual => track.cell(0, step).filter(|_| step < end).map(|(value, _)| value),
                Curve::Anomalous => {
                    let is_open = watch.filter(|_| step < end)?.is_open_at(step);
                    (is_open || step >= track.end() || track.cell(0, step).is_some()).then_some(is_open.into())
                }
                Curve::Score => watch?.score_at(step),
                Curve::Value | Curve::Lower | Curve::Upper => self.predicted(paths, step, curve),
                Curve::Crossing | Curve::EarliestCrossing | Curve::LatestCrossing => {
                    self.seconds_until(track, crossing.filter(|_| step == end - 1)?, curve, time)
                }
            };
            let held = |time, step: i64| if time <= holds_until { step.min(end - 1) } else { step };
            let values: Vec<_> = steps.iter().map(|&(time, step)| at(time, held(time, step?))).collect();
            if values.iter().any(Option::is_some) {
                take(line, values);
            }
        }
    }

    fn predicted(&self, paths: &[&Path], step: i64, curve: Curve) -> Option<f64> {
        // One that was made just now begins after the latest point, and is the nearest that there is to it.
        let step = if self.are_standing { step.max(paths.first()?.first_step) } else { step };
        let path = paths[..paths.partition_point(|path| path.first_step <= step)].last()?;
        let row = (step - path.first_step) as usize;
        let band = path.bands.get(row)?;
        let number = match curve {
            Curve::Lower => band.lo,
            Curve::Upper => band.hi,
            _ => path.values[row],
        };
        number.is_finite().then_some(number)
    }

    /// 0 if the latest point is past the threshold, and infinite if it is not reached within the horizon.
    fn seconds_until(&self, track: &Track, crossing: &Crossing, curve: Curve, time: i64) -> Option<f64> {
        let (threshold, latest) = (self.served.model.settings.threshold?.value, *track.values.last()?);
        if if crossing.direction == CrossingDirection::Up { latest >= threshold } else { latest <= threshold } {
            return Some(0.0);
        }
        let step = match curve {
            Curve::EarliestCrossing => crossing.earliest,
            Curve::LatestCrossing => crossing.latest,
            _ => crossing.expected,
        };
        let Some(step) = step else { return Some(f64::INFINITY) };
        Some((self.served.series.calendar.epoch_ms(step)? - time).max(0) as f64 / 1000.0)
    }
}

/// When the point at `next` is late. A day's total comes once the day is over, and gets half a step more.
fn overdue(calendar: &Calendar, next: i64) -> i64 {
    let [last, next, over] = [next - 1, next, next + 1].map(|step| calendar.epoch_ms(step).unwrap_or_default());
    (last + LOOKBACK_MS).max(over + (over - next) / 2)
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
