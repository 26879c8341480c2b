//! The kinds of series that are made up, and how often each is.

use super::random::Random;
use crate::forecast::prepare::periods::{self, Pace};

const DAY: f64 = 86_400.0;

/// A kind of series, by its step.
pub(crate) struct SeriesKind {
    pub step_seconds: f64,
    /// Its share of the rows.
    pub share: f64,
    pub lengths: (f64, f64),
    /// Most rows ask for a step up to this.
    pub horizon: usize,
    /// Rows taken from each series. Long ones cost more to make.
    pub rows: usize,
}

const fn kind(step_seconds: f64, share: f64, lengths: (f64, f64), horizon: usize, rows: usize) -> SeriesKind {
    SeriesKind { step_seconds, share, lengths, horizon, rows }
}

const KINDS: [SeriesKind; 10] = [
    kind(365.25 * DAY, 0.10, (9.0, 70.0), 8, 3),
    kind(365.25 / 4.0 * DAY, 0.11, (12.0, 140.0), 10, 3),
    kind(365.25 / 12.0 * DAY, 0.20, (22.0, 360.0), 22, 4),
    kind(7.0 * DAY, 0.10, (18.0, 700.0), 24, 5),
    kind(DAY, 0.17, (30.0, 1500.0), 34, 8),
    kind(3600.0, 0.19, (100.0, 2000.0), 56, 16),
    kind(1800.0, 0.025, (200.0, 2048.0), 96, 20),
    kind(900.0, 0.015, (300.0, 2700.0), 96, 24),
    kind(300.0, 0.08, (400.0, 3000.0), 72, 24),
    kind(60.0, 0.01, (200.0, 5000.0), 120, 32),
];

impl SeriesKind {
    pub(crate) fn draw(random: &mut Random) -> &'static Self {
        let odds = |kind: &SeriesKind| kind.share / kind.rows as f64;
        let mut left = random.uniform(0.0, KINDS.iter().map(odds).sum());
        let reached = |kind: &&SeriesKind| {
            left -= odds(kind);
            left < 0.0
        };
        KINDS.iter().find(reached).unwrap_or(&KINDS[0])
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
    pub step_seconds: f64,
}

impl SeriesTraits {
    pub(crate) fn draw(random: &mut Random, kind: &SeriesKind, history: usize) -> Self {
        let working_week = kind.step_seconds == DAY && random.chance(0.1);
        let calendar = periods::from_calendar(Some(kind.step_seconds), if working_week { 5 } else { 7 });
        let pace = Pace::of(Some(kind.step_seconds));
        let off_calendar = history >= 30 && random.chance(0.03);
        let usual = calendar.first().copied().unwrap_or(1);
        let period = if off_calendar { random.scale(3.0, history as f64 / 5.0) as usize } else { usual };
        Self { pace, period, calendar, off_calendar, step_seconds: kind.step_seconds }
    }

    /// Monthly or slower: mostly economic data, which trend.
    pub(crate) fn is_slow(&self) -> bool {
        matches!(self.pace, Pace::Yearly | Pace::Quarterly | Pace::Monthly)
    }

    pub(crate) fn is_within_day(&self) -> bool {
        matches!(self.pace, Pace::Hourly | Pace::Minutely)
    }
}
