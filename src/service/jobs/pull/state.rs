//! How far a series' query has been pulled, and which steps to ask for next.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Error, Result, Warning};
use crate::forecast::incidents::watch::UNSETTLED_STEPS;
use crate::series::{Calendar, Series};

/// Prometheus refuses over 11,000 steps, and a page may begin [`SILENT_STEPS`] early.
const LONGEST_PAGE: i64 = 10_000;
pub(super) const SHORTEST_PAGE: i64 = 8;
/// About 25 MB of JSON.
const SAMPLES_A_PAGE: i64 = 1_000_000;
/// A step is asked for this long after its time, or a step after if that is sooner, so that its scrapes are in.
const DELAY_MS: i64 = 30_000;
/// Steps this recent are asked for again, since samples come late.
const LATE_MS: i64 = 5 * 60_000;
/// While replies are empty, the steps since the last value are asked for again, up to this many.
const SILENT_STEPS: i64 = 120;
const MOST_WARNINGS: usize = 10;

/// As the series' row keeps it, in JSON.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(in crate::service) struct PullState {
    pub query: String,
    /// The first step that has not been asked for.
    pub next: i64,
    /// The most steps to ask for at once.
    pub page: i64,
    /// In a row.
    pub failures: u32,
    pub until: Option<String>,
    pub is_current: bool,
    pub error: Option<String>,
    pub warnings: Vec<Warning>,
}

/// How a series that is a query is doing.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct PullStatus {
    /// The latest step that Prometheus has answered for, even if with nothing.
    pub until: Option<String>,
    /// False while history is being filled in, and after a failure.
    pub current: bool,
    /// Why the last pull failed. It is tried again until it works.
    pub error: Option<String>,
}

/// A pulled series' steps, as times.
#[derive(Clone)]
pub(super) struct PullClock {
    calendar: Calendar,
    pub step_ms: i64,
}

impl PullClock {
    pub(super) fn of(calendar: &Calendar) -> Self {
        Self { calendar: calendar.clone(), step_ms: (calendar.step_seconds().unwrap_or(1.0) * 1000.0).round() as i64 }
    }

    pub(super) fn time(&self, step: i64) -> i64 {
        self.calendar.epoch_ms(step).unwrap_or_default()
    }

    /// The step nearest to a time.
    pub(super) fn step(&self, time_ms: i64) -> i64 {
        time_ms.saturating_sub(self.time(0) - self.step_ms / 2).div_euclid(self.step_ms)
    }

    /// The latest step that is due.
    pub(super) fn latest(&self) -> i64 {
        -(self.wait_ms(0) + self.step_ms - 1).div_euclid(self.step_ms)
    }

    /// Until a step is due; negative if it is past.
    pub(super) fn wait_ms(&self, step: i64) -> i64 {
        self.time(step) + DELAY_MS.min(self.step_ms) - jiff::Timestamp::now().as_millisecond()
    }
}

impl PullState {
    pub(in crate::service) fn parse(stored: &str) -> Result<Self> {
        let detail = "the series' stored query is damaged; PUT it again";
        serde_json::from_str(stored).map_err(|_| Error::conflict("unreadable", detail))
    }

    pub(in crate::service) fn status(&self) -> PullStatus {
        PullStatus { until: self.until.clone(), current: self.is_current, error: self.error.clone() }
    }

    /// The page that suits this many keys.
    pub(super) fn page_for(keys: usize) -> i64 {
        (SAMPLES_A_PAGE / keys.max(1) as i64).clamp(SHORTEST_PAGE, LONGEST_PAGE)
    }

    /// What `keep` would drop at once is not asked for.
    pub(super) fn next_page(&self, series: &Series, step_ms: i64, latest: i64) -> RangeInclusive<i64> {
        let oldest = series.first_kept(latest).unwrap_or(latest);
        let first = self.next.max(oldest);
        let last = latest.min(first + self.page - 1);
        // After a failure, the steps before may be its cause.
        if last < latest || self.failures > 0 {
            return first.min(last)..=last;
        }
        let late = first - (LATE_MS / step_ms).clamp(1, UNSETTLED_STEPS - 1);
        late.min(series.end().max(first - SILENT_STEPS)).max(oldest).min(last)..=last
    }

    /// After the steps up to `last` have been dealt with. Warnings add up until the series is current.
    pub(super) fn advance(&mut self, clock: &PullClock, last: i64, is_current: bool, warnings: Vec<Warning>) {
        if self.is_current {
            self.warnings.clear();
        }
        for warning in warnings {
            if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        (self.next, self.until) = (self.next.max(last + 1), clock.calendar.stamp(last));
        (self.failures, self.error, self.is_current) = (0, None, is_current);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::TimeSpan;

    #[test]
    fn pages_cover_what_is_kept_and_then_ask_again_for_what_may_be_late() {
        let page = |values: usize, next, failures, latest| {
            let mut series =
                Series::from_values(Calendar::parse("2026-01-01T00:00Z", "PT1M").unwrap(), vec![1.0; values]);
            series.reading.keep = TimeSpan::new(jiff::Span::new().minutes(3000));
            PullState { next, page: 1000, failures, ..PullState::default() }.next_page(&series, 60_000, latest)
        };
        assert_eq!([page(0, 0, 0, 2999), page(1000, 1000, 0, 2999)], [0..=999, 1000..=1999]);
        assert_eq!([page(3000, 3000, 0, 3000), page(3000, 3000, 1, 3000)], [2995..=3000, 3000..=3000]);
        assert_eq!([page(3000, 3050, 0, 3050), page(3000, 3500, 0, 3500)], [3000..=3050, 3380..=3500], "empty replies");
        assert_eq!(page(3000, 3000, 0, 99_999), 97_000..=97_999, "an outage longer than `keep`");
    }
}
