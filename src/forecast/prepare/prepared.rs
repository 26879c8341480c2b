//! Turns a stretch of history into what networks read: no gaps, no seasons, near zero, in typical steps.

use serde::{Deserialize, Serialize};

use super::habits::Habits;
use super::periods::{self, Pace};
use super::profile::Profile;
use super::scaling::{Scaling, is_intermittent, log_for, zero_share};
use super::{outliers, stats};
use crate::network::extent;

/// A leap year of hours.
const LEAST_SURVEY: usize = 8784;

/// What is settled about a series at training, and kept for its forecasts.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Seasons {
    /// Ascending.
    pub periods: Vec<usize>,
    /// Whether the seasons grow with the level, so that logarithms are modelled.
    pub multiplicative: bool,
    /// Whether values may fall below zero even if none has yet.
    pub signed: bool,
}

/// What the calendar and the options say about a series before its values are read.
#[derive(Debug, Clone)]
pub(crate) struct SeasonHints {
    pub pace: Pace,
    /// The likeliest first.
    pub periods: Vec<usize>,
    /// Whether to look for further periods in the data.
    pub search: bool,
    pub signed: bool,
}

impl SeasonHints {
    /// Far above zero it makes no difference whether a series may cross it, so it must make none to the forecast.
    pub(crate) fn suited_to(&self, values: &[f64]) -> Self {
        let (low, high) = extent(values);
        Self { signed: self.signed && low < high - low, ..self.clone() }
    }
}

impl Seasons {
    pub(crate) fn choose(values: &[f64], hints: &SeasonHints) -> Self {
        let mut periods: Vec<usize> =
            hints.periods.iter().copied().filter(|period| period + 2 < values.len()).collect();
        periods.sort_unstable();
        let linear = Scaling::fit(values, None);
        let (mut plain, known) = filled(linear.apply_all(values));
        let mut seasons = Self { multiplicative: false, signed: hints.signed, periods };
        if hints.search {
            let (mut rest, unit) = (plain.clone(), stats::lag_distance(&plain, 1) + 1e-9);
            let mut strongest =
                remove_seasons(&mut rest, &known, &seasons.periods).iter().map(Profile::size).fold(0.0, f32::max);
            for _ in 0..2 {
                let scaled: Vec<f32> = rest.iter().map(|value| value / unit).collect();
                let is_new = |found: &usize| {
                    seasons.periods.iter().all(|&known| known != *found && (known > 8 * found || known % found != 0))
                };
                let Some(found) = periods::from_data(&scaled).filter(is_new) else { break };
                // A strong season whose size varies leaves faint echoes at other periods.
                let size = remove_seasons(&mut rest, &known, &[found])[0].size();
                if size < 0.3 * strongest {
                    break;
                }
                strongest = strongest.max(size);
                seasons.periods.push(found);
            }
            seasons.periods.sort_unstable();
        }
        let main = seasons.periods.first().filter(|&&period| 2 * period <= values.len());
        if let (Some(&period), Some(log)) = (main, log_for(values).filter(|_| !hints.signed)) {
            let recent = stats::last(values, (40 * period).max(512));
            plain.drain(..values.len() - recent.len());
            let bent = Scaling::fit(recent, Some(log));
            let (logs, _) = filled(bent.apply_all(recent));
            let roughness = |values: &[f32]| f64::from(stats::lag_distance(&stats::differences(values), period));
            seasons.multiplicative = roughness(&logs) * bent.stretch(&logs) < roughness(&plain) * linear.unit;
        }
        seasons
    }

    /// How many of the latest points a forecast reads.
    pub(crate) fn context(&self) -> usize {
        self.periods.last().map_or(0, |period| 4 * period).max(2048)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Prepared {
    pub scaling: Scaling,
    /// One for each period, ascending.
    pub profiles: Vec<Profile>,
    /// Scaled, less the profiles, with gaps filled.
    pub adjusted: Vec<f32>,
    /// 1 where the value is real, and 0 where it fills a gap and so must not be a target.
    pub known: Vec<f32>,
    /// The scaled place of zero, if no value is negative.
    pub zero: Option<f32>,
    /// The share of the latest values that are zero, if none can be lower.
    pub zero_share: f32,
    pub habits: Habits,
    intermittent: bool,
}

impl Prepared {
    /// `values` has NaN where a point is missing, and at least one that is not.
    pub(crate) fn new(values: &[f64], seasons: &Seasons) -> Self {
        let prepared = Self::as_given(values, seasons);
        let outliers =
            outliers::find(&prepared.adjusted, &prepared.profiles, |at| prepared.season(at), prepared.zero_share);
        if outliers.is_empty() {
            return prepared;
        }
        let mut values = values.to_vec();
        outliers.into_iter().for_each(|at| values[at] = f64::NAN);
        if values.iter().all(|value| value.is_nan()) { prepared } else { Self::as_given(&values, seasons) }
    }

    /// With any outliers left in.
    pub(crate) fn as_given(values: &[f64], seasons: &Seasons) -> Self {
        let mut scaling = Scaling::fit(values, log_for(values).filter(|_| seasons.multiplicative));
        let (mut adjusted, known) = filled(scaling.apply_all(values));
        let mut profiles = remove_seasons(&mut adjusted, &known, &seasons.periods);

        let recent = stats::last(&adjusted, seasons.periods.first().map_or(0, |period| 4 * period).max(64));
        let spread = |values: &[f32]| {
            let centre = stats::mean(values);
            stats::mean_of(values, |value| (value - centre).abs())
        };
        let step = 0.8 * stats::lag_distance(recent, 1) + 0.2 * spread(recent) + 0.02 * spread(&adjusted) + 1e-5;
        let level = stats::median(stats::last(&adjusted, 3));
        adjusted.iter_mut().for_each(|value| *value = (*value - level) / step);
        profiles.iter_mut().flat_map(|profile| &mut profile.shape).for_each(|value| *value /= step);
        scaling.centre += f64::from(level) * scaling.unit;
        scaling.unit *= f64::from(step);

        let zero = (!seasons.signed && extent(values).0 >= 0.0).then(|| scaling.apply(0.0));
        let intermittent = zero.is_some() && is_intermittent(values);
        Self {
            scaling,
            profiles,
            adjusted,
            known,
            zero,
            intermittent,
            habits: Habits::of(values, &seasons.periods),
            zero_share: zero.map_or(0.0, |_| zero_share(values)),
        }
    }

    /// The sum of the profiles at a position, which may lie past the end.
    pub(crate) fn season(&self, position: usize) -> f32 {
        self.profiles.iter().map(|profile| profile.at(position)).sum()
    }

    /// The last `count` scaled values, with their seasons in.
    pub(crate) fn unadjusted(&self, count: usize) -> Vec<f32> {
        let mut values = stats::last(&self.adjusted, count).to_vec();
        let first = self.adjusted.len() - values.len();
        for profile in &self.profiles {
            let (before, after) = profile.shape.split_at(first % profile.period());
            values.iter_mut().zip(after.iter().chain(before).cycle()).for_each(|(value, season)| *value += season);
        }
        values
    }

    /// The value that an adjusted forecast for `ahead` steps after the end stands for.
    pub(crate) fn restore(&self, adjusted: f32, ahead: usize) -> f64 {
        self.scaling.undo(adjusted + self.season(self.adjusted.len() - 1 + ahead))
    }

    /// The inverse of [`Self::restore`].
    pub(crate) fn adjust(&self, value: f64, ahead: usize) -> f32 {
        self.scaling.apply(value) - self.season(self.adjusted.len() - 1 + ahead)
    }

    /// The two strongest periods, the shorter first.
    pub(crate) fn main_periods(&self) -> [Option<usize>; 2] {
        let mut ranked: Vec<(f32, usize)> =
            self.profiles.iter().map(|profile| (profile.size(), profile.period())).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(2);
        ranked.sort_by_key(|&(_, period)| period);
        [0, 1].map(|rank| ranked.get(rank).map(|&(_, period)| period))
    }

    /// Whether zeros are common. Quantiles then fall on a few whole numbers, and say little about the mean.
    pub(crate) fn has_small_counts(&self) -> bool {
        self.intermittent || self.zero_share > 0.1 && self.scaling.log.is_none()
    }

    pub(crate) fn is_intermittent(&self) -> bool {
        self.intermittent
    }
}

/// Bridges the NaNs, and says which values were there.
pub(crate) fn filled(mut values: Vec<f32>) -> (Vec<f32>, Vec<f32>) {
    let known: Vec<f32> = values.iter().map(|value| f32::from(!value.is_nan())).collect();
    bridge_gaps(&mut values, &known);
    (values, known)
}

/// Draws a line across each gap, and holds the nearest value across one at either end.
fn bridge_gaps(values: &mut [f32], known: &[f32]) {
    if !known.contains(&0.0) {
        return;
    }
    let mut before: Option<usize> = None;
    for at in (0..values.len()).filter(|&at| known[at] > 0.0) {
        let (start, from) = before.map_or((0, values[at]), |before| (before + 1, values[before]));
        let rise = (values[at] - from) / (at - start + 1) as f32;
        values[start..at].iter_mut().zip(1..).for_each(|(value, step)| *value = from + rise * step as f32);
        before = Some(at);
    }
    let (start, held) = before.map_or((0, 0.0), |before| (before + 1, values[before]));
    values[start..].fill(held);
}

/// Subtracts each period's profile in turn, and fills the gaps of what is left.
pub(crate) fn remove_seasons(values: &mut [f32], known: &[f32], periods: &[usize]) -> Vec<Profile> {
    let remove = |&period: &usize| {
        let mut profile = Profile::estimate(values, known, period);
        if known.contains(&0.0) {
            // A straight bridge bends the trend that the profile is measured from; a seasonal one does not.
            let mut bridged = values.to_vec();
            profile.subtract_from(&mut bridged);
            bridge_gaps(&mut bridged, known);
            bridged.iter_mut().enumerate().for_each(|(at, value)| *value += profile.at(at));
            profile = Profile::estimate(&bridged, known, period);
        }
        profile.subtract_from(values);
        bridge_gaps(values, known);
        profile
    };
    periods.iter().map(remove).collect()
}

/// How many of the latest points the automatic model chooses its seasons from.
pub(crate) fn survey(hints: &SeasonHints) -> usize {
    hints.periods.iter().fold(LEAST_SURVEY, |most, period| most.max(4 * period))
}
