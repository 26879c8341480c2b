//! A model's `alert` options, and the rule that they make of a series.

use std::ops::Range;

use serde_json::Value;

use super::detector::MOST_REFERENCES;
use super::reference::MOST_CYCLES;
use super::rule::{ComparedSeason, Direction, IncidentRule, MinChange};
use crate::error::{Error, Result};
use crate::forecast::plan::settings::ModelSettings;
use crate::forecast::prepare::periods;
use crate::options::{OptionShape, OptionValue, TimeSpan, option_group, option_words, single};
use crate::series::Series;

const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;

option_group! {
    /// What is worth an incident.
    pub(crate) struct AlertOptions in "alert." {
        /// 1 by default; 2 opens incidents on smaller departures, 0.5 only on larger ones, and 0 never
        sensitivity: f64 where 0.0..=10.0,
        /// The side on which a departure opens an incident; `both` by default
        direction: WatchedSides,
        /// The least departure that opens one: a number in the series' unit, or a share of what was expected, as `20%`
        min_change: MinChange,
        /// How long trouble must go on before it opens one, such as `10m`
        r#for: TimeSpan,
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum WatchedSides {
    Up,
    Down,
    Both,
}

option_words!(WatchedSides { "up" => Up, "down" => Down, "both" => Both });

impl OptionValue for MinChange {
    const SHAPE: OptionShape = OptionShape::NumberOrWord;

    fn parse(name: &str, value: Value) -> Result<Self> {
        let text = single(name, value)?;
        let number = |text: &str| text.trim().parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
        let change = match text.trim().strip_suffix('%') {
            Some(per_cent) => number(per_cent).map(|per_cent| Self::ShareOfExpected(per_cent / 100.0)),
            None => number(&text).map(Self::InUnits),
        };
        change.ok_or_else(|| {
            let detail = format!("`{name}` is \"{text:.60}\", and must be a number of at least 0, or one such as 20%");
            Error::invalid("invalid_option", detail)
        })
    }
}

/// How many steps `keep` spares, if the series has it.
pub(super) fn kept_steps(series: &Series) -> Option<usize> {
    Some((series.reading.keep?.micros() as f64 / 1e6 / series.calendar.step_seconds()?) as usize)
}

impl AlertOptions {
    /// Fails if they cannot apply to the series.
    pub(crate) fn check_against(&self, series: &Series) -> Result<()> {
        if self.r#for.is_some() && series.calendar.step_seconds().is_none() {
            let detail = "`alert.for` is a length of time, and the series has no `frequency`; leave it out";
            return Err(Error::invalid("invalid_option", detail));
        }
        Ok(())
    }

    /// It takes from the model only what its user gave, so it is the same after each training.
    pub(super) fn rule(&self, settings: &ModelSettings, series: &Series) -> IncidentRule {
        let (step, kept) = (series.calendar.step_seconds(), kept_steps(series).unwrap_or(usize::MAX));
        let seasons = seasons(settings, series, kept);
        let two_days = step.map_or(48, |step| (2.0 * DAY / step) as usize);
        IncidentRule {
            block: seasons.last().map_or(0, |longest| longest.period / 2).max(1024),
            seasons,
            calm: match step {
                Some(..HOUR) => 6,
                Some(DAY..) => 1,
                _ => 3,
            },
            lasting: two_days.min(kept / 2).max(14),
            gain: self.sensitivity.unwrap_or(1.0).sqrt(),
            direction: match self.direction {
                Some(WatchedSides::Up) => Some(Direction::Up),
                Some(WatchedSides::Down) => Some(Direction::Down),
                Some(WatchedSides::Both) | None => None,
            },
            min_change: self.min_change,
            wait: self.r#for.zip(step).map_or(0, |(wait, step)| (wait.micros() as f64 / 1e6 / step).ceil() as i64),
            excluded: excluded(settings, series),
        }
    }
}

/// The longest two of which `keep` spares a cycle. An eighth of it is left over, for a replica that is catching up.
fn seasons(settings: &ModelSettings, series: &Series, kept: usize) -> Vec<ComparedSeason> {
    let (calendar, mut periods) = (&series.calendar, settings.hints.periods.clone());
    if settings.hints.search {
        periods = periods::from_calendar(calendar.step_seconds(), calendar.days_per_week());
        // These are too long to forecast with at steps of seconds, but looking one up costs nothing.
        let step = calendar.step_seconds().filter(|&step| step < HOUR && DAY % step == 0.0);
        periods.extend(step.into_iter().flat_map(|step| [DAY, 7.0 * DAY].map(|span| (span / step) as usize)));
    }
    periods.sort_unstable();
    periods.dedup();
    let season = |period| ComparedSeason { period, cycles: ((kept - kept / 8) / period).min(MOST_CYCLES) };
    let seasons: Vec<_> = periods.into_iter().map(season).filter(|season| season.cycles > 0).collect();
    seasons[seasons.len().saturating_sub(MOST_REFERENCES - 1)..].to_vec()
}

/// Sorted by their starts, and each ends no earlier than the one before.
fn excluded(settings: &ModelSettings, series: &Series) -> Vec<Range<i64>> {
    let steps = series.steps().unwrap_or_default();
    let mut stretches: Vec<_> =
        settings.excluded.iter().map(|one| one.steps(&series.calendar, steps.clone())).collect();
    stretches.sort_unstable_by_key(|stretch| stretch.start);
    let mut end = i64::MIN;
    for stretch in &mut stretches {
        end = end.max(stretch.end);
        stretch.end = end;
    }
    stretches
}
