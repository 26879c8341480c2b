//! The kinds of series that are made up, and how often each is.

use super::random::Random;
use crate::forecast::prepare::periods::{self, Pace};

const DAY: f64 = 86_400.0;

/// A kind of series, by its step.
pub(crate) struct SeriesKind {
    pub step_seconds: f64,
    /// How often it is drawn, beside the others. Short series are cheap to learn from.
    share: f64,
    pub lengths: (f64, f64),
    /// The usual one.
    pub horizon: usize,
    /// How often it is a real series, if there are any of its step.
    pub real_share: f64,
}

const fn kind(step_seconds: f64, share: f64, lengths: (f64, f64), horizon: usize, real_share: f64) -> SeriesKind {
    SeriesKind { step_seconds, share, lengths, horizon, real_share }
}

pub(super) const HOURLY: &SeriesKind = &KINDS[5];

const KINDS: [SeriesKind; 12] = [
    // Published yearly indicators are often interpolated, which teaches that any bend goes on.
    kind(365.25 * DAY, 0.17, (9.0, 70.0), 8, 0.01),
    kind(365.25 / 4.0 * DAY, 0.17, (12.0, 140.0), 10, 0.08),
    kind(365.25 / 12.0 * DAY, 0.29, (22.0, 300.0), 24, 0.15),
    kind(7.0 * DAY, 0.12, (18.0, 700.0), 20, 0.35),
    kind(DAY, 0.17, (40.0, 2400.0), 34, 0.45),
    kind(3600.0, 0.17, (150.0, 4000.0), 48, 0.55),
    kind(1800.0, 0.012, (300.0, 4000.0), 48, 0.55),
    kind(900.0, 0.02, (500.0, 5000.0), 64, 0.55),
    kind(600.0, 0.02, (800.0, 7000.0), 64, 0.55),
    kind(300.0, 0.048, (500.0, 12_000.0), 64, 0.5),
    kind(60.0, 0.006, (200.0, 8000.0), 96, 0.4),
    kind(10.0, 0.004, (600.0, 10_000.0), 96, 0.0),
];

impl SeriesKind {
    pub(crate) fn draw(random: &mut Random) -> &'static Self {
        random.weighted(&KINDS, |kind| kind.share).unwrap_or(HOURLY)
    }
}

/// What the parts of one series agree on.
pub(crate) struct SeriesTraits {
    pub pace: Pace,
    /// The main cycle, or 1.
    pub period: usize,
    /// What the calendar would suggest.
    pub calendar: Vec<usize>,
    /// Whether the main cycle is one that the calendar would not suggest.
    pub off_calendar: bool,
    pub has_working_week: bool,
    pub step_seconds: f64,
}

impl SeriesTraits {
    pub(crate) fn draw(random: &mut Random, kind: &SeriesKind, history: usize) -> Self {
        let has_working_week = kind.step_seconds == DAY && random.chance(0.1);
        let calendar = periods::from_calendar(Some(kind.step_seconds), if has_working_week { 5 } else { 7 });
        let pace = Pace::of(Some(kind.step_seconds));
        let off_calendar = history >= 30 && random.chance(0.03);
        let usual = calendar.first().copied().unwrap_or(1);
        let period = if off_calendar { random.scale(3.0, history as f64 / 5.0) as usize } else { usual };
        Self { pace, period, calendar, off_calendar, has_working_week, step_seconds: kind.step_seconds }
    }

    pub(crate) fn years_a_step(&self) -> f64 {
        self.step_seconds / (365.25 * DAY)
    }

    /// Monthly or slower: mostly economic data, which trend.
    pub(crate) fn is_slow(&self) -> bool {
        matches!(self.pace, Pace::Yearly | Pace::Quarterly | Pace::Monthly)
    }

    pub(crate) fn is_within_day(&self) -> bool {
        matches!(self.pace, Pace::Hourly | Pace::Minutely)
    }
}
