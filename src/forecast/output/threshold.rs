//! When a forecast reaches a threshold.

use std::sync::Arc;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::options::{option_group, option_words};

/// The level, in per cent, of the band that gives the earliest and the latest crossing.
pub(crate) const CROSSING_LEVEL: f64 = 95.0;

option_group! {
    /// A value whose crossing to forecast. A model's is the default for its forecasts.
    pub struct ThresholdOptions {
        /// Adds `crossings`: when each key is expected to reach this value
        threshold: f64 where f64::MIN..=f64::MAX,
        /// Whether `threshold` is reached from below or from above; by default from where the history began
        crossing: CrossingDirection,
    }
}

/// The way in which a series passes a threshold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum CrossingDirection {
    /// From below, as a disk fills.
    Up,
    /// From above, as a stock runs out.
    Down,
}

option_words!(CrossingDirection { "up" => Up, "down" => Down });

/// [`ThresholdOptions`], checked.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Threshold {
    pub value: f64,
    pub direction: Option<CrossingDirection>,
}

/// The first steps at which one key is at or past a threshold. Each is a step on the calendar, or None if it is not
/// within the horizon.
#[derive(Debug, Clone)]
pub struct Crossing {
    /// Empty unless the series has keys.
    pub key: Arc<str>,
    /// The step of the key's first point, whose `index` is 1.
    pub start: i64,
    /// The way in which it would pass.
    pub direction: CrossingDirection,
    /// Where the forecast is there.
    pub expected: Option<i64>,
    /// Where the nearer edge of the 95% band is.
    pub earliest: Option<i64>,
    /// Where the whole of that band is.
    pub latest: Option<i64>,
}

impl Threshold {
    /// `default` is the model's.
    pub(crate) fn new(options: &ThresholdOptions, default: Option<Self>) -> Result<Option<Self>> {
        match (options.threshold, default) {
            (Some(value), _) => Ok(Some(Self { value, direction: options.crossing })),
            (None, Some(default)) => Ok(Some(Self { direction: options.crossing.or(default.direction), ..default })),
            (None, None) if options.crossing.is_none() => Ok(None),
            (None, None) => Err(Error::invalid("missing_option", "`crossing` needs a `threshold`")),
        }
    }

    /// Away from the side on which the older half of `history` mostly lay. The latest value would not do: a disk that
    /// has just filled would be taken for one that waits to empty.
    pub(crate) fn direction(self, history: &[f64]) -> CrossingDirection {
        let known = || history.iter().filter(|value| !value.is_nan());
        let older = known().take(known().count().div_ceil(2));
        let above: i64 = older.map(|value| value.total_cmp(&self.value) as i64).sum();
        self.direction.unwrap_or(if above > 0 { CrossingDirection::Down } else { CrossingDirection::Up })
    }

    /// `rows` are the lower edge, the value and the upper edge of each step from `first_step`, which is at `first_index`.
    pub(crate) fn crossing(
        self,
        key: Arc<str>,
        direction: CrossingDirection,
        (first_index, first_step): (usize, i64),
        rows: &[[f64; 3]],
    ) -> Crossing {
        let is_up = direction == CrossingDirection::Up;
        let is_past = |number: f64| if is_up { number >= self.value } else { number <= self.value };
        let first = |column: usize| rows.iter().position(|row| is_past(row[column])).map(|row| first_step + row as i64);
        let (near, far) = if is_up { (2, 0) } else { (0, 2) };
        let start = first_step + 1 - first_index as i64;
        Crossing { key, start, direction, expected: first(1), earliest: first(near), latest: first(far) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_is_crossed_away_from_where_the_history_began() {
        let steps = |value, history: &[f64], ahead: &[f64]| {
            let threshold = Threshold { value, direction: None };
            let rows: Vec<_> = ahead.iter().map(|&value| [value - 1.0, value, value + 1.0]).collect();
            let crossing = threshold.crossing("".into(), threshold.direction(history), (1, 10), &rows);
            [crossing.earliest, crossing.expected, crossing.latest]
        };
        assert_eq!(steps(5.0, &[1.0, 2.0], &[3.0, 4.0, 5.0]), [Some(11), Some(12), None]);
        assert_eq!(steps(5.0, &[f64::NAN, 9.0, 8.0], &[7.0, 6.0, 5.0, 4.0]), [11, 12, 13].map(Some));
        assert_eq!(steps(5.0, &[3.0, 4.0, 6.0, 7.0], &[8.0]), [Some(10); 3], "it is past already");
    }
}
