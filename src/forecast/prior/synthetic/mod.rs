//! The made-up series on which the prior is pretrained. No real series goes into it.

mod cycles;
mod dice;
mod level;
mod machine;
mod observe;

pub use dice::Dice;

use crate::forecast::periods::{self, Pace};

const DAY: f64 = 86_400.0;

/// A kind of series, by its step.
pub struct Kind {
    pub step_seconds: f64,
    /// Its share of the rows.
    pub share: f64,
    pub lengths: (f64, f64),
    /// Most rows ask for a step up to this.
    pub horizon: usize,
    /// Rows taken from each series. Long ones cost more to make.
    pub rows: usize,
}

const fn kind(step_seconds: f64, share: f64, lengths: (f64, f64), horizon: usize, rows: usize) -> Kind {
    Kind { step_seconds, share, lengths, horizon, rows }
}

const KINDS: [Kind; 10] = [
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

impl Kind {
    pub fn draw(dice: &mut Dice) -> &'static Self {
        let odds = |kind: &Kind| kind.share / kind.rows as f64;
        let mut left = dice.uniform(0.0, KINDS.iter().map(odds).sum());
        let reached = |kind: &&Kind| {
            left -= odds(kind);
            left < 0.0
        };
        KINDS.iter().find(reached).unwrap_or(&KINDS[0])
    }
}

/// What the parts of one series agree on.
pub struct Setting {
    pub pace: Pace,
    /// The main cycle, or 1.
    pub period: usize,
    /// What the calendar would suggest.
    pub calendar: Vec<usize>,
    /// Whether the main cycle is one that the calendar would not suggest.
    pub off_calendar: bool,
    step_seconds: f64,
}

impl Setting {
    pub fn draw(dice: &mut Dice, kind: &Kind, history: usize) -> Self {
        let working_week = kind.step_seconds == DAY && dice.chance(0.1);
        let calendar = periods::from_calendar(Some(kind.step_seconds), if working_week { 5 } else { 7 });
        let pace = Pace::of(Some(kind.step_seconds));
        let off_calendar = history >= 30 && dice.chance(0.03);
        let usual = calendar.first().copied().unwrap_or(1);
        let period = if off_calendar { dice.scale(3.0, history as f64 / 5.0) as usize } else { usual };
        Self { pace, period, calendar, off_calendar, step_seconds: kind.step_seconds }
    }

    /// Monthly or slower: mostly economic data, which trend.
    fn is_slow(&self) -> bool {
        matches!(self.pace, Pace::Yearly | Pace::Quarterly | Pace::Monthly)
    }

    fn is_within_day(&self) -> bool {
        matches!(self.pace, Pace::Hourly | Pace::Minutely)
    }
}

pub fn series(dice: &mut Dice, setting: &Setting, length: usize) -> Vec<f64> {
    let machine_share = match setting.pace {
        Pace::Minutely => 0.65,
        Pace::Hourly => 0.08,
        Pace::Daily => 0.03,
        _ => 0.005,
    };
    if dice.chance(machine_share) {
        return machine::series(dice, setting, length);
    }
    if matches!(setting.pace, Pace::Daily | Pace::Weekly) && dice.chance(0.07) {
        return level::market(dice, length);
    }
    let (mut values, noise) = level::path(dice, setting, length);
    cycles::add(dice, setting, noise, &mut values);
    observe::observe(dice, setting, &mut values);
    values
}
