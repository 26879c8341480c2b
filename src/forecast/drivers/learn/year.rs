//! The slow wave of the year in a series of hours or minutes.
//!
//! The local level absorbs that wave, so no date is credited with it. A series of days has the year among its cycles,
//! but a finer one is forecast from its latest weeks alone, and would carry their season on.

use super::lesson::Lesson;
use super::recurrence::DateTable;
use crate::forecast::drivers::dates::terms::TermFamily;
use crate::forecast::drivers::effects::{DateWeight, DirectPath};
use crate::forecast::prepare::profile::Profile;
use crate::forecast::prepare::stats;

const YEAR: usize = 365;
/// The level must differ from that of a year before by less than this share of how it differs between seasons.
const MOST_CHANGE: f32 = 0.5;

/// Adds the wave of a lesson's level to a path's seasons, if two years or more agree on it. False if they do not.
pub(super) fn add_wave(path: &mut DirectPath, lesson: &Lesson, table: &DateTable) -> bool {
    let Some(clock) = lesson.steps.clock.filter(|clock| clock.is_within_day()) else { return false };
    let day_of = |at: usize| clock.period(lesson.steps.first_slot + at as i64);
    let days = day_of(0)..day_of(lesson.steps.count - 1) + 1;
    if days.clone().count() < 2 * YEAR || !table.by_period.covers(&days) {
        return false;
    }
    let firsts = (0..lesson.steps.count).filter(|&at| at == 0 || day_of(at) != day_of(at - 1));
    let levels: Vec<f32> = firsts.map(|at| lesson.level_as_effect(at)).collect();
    let change = |lag: usize| {
        stats::deviation(&levels[lag..].iter().zip(&levels).map(|(now, before)| now - before).collect::<Vec<_>>())
    };
    // False too for the NaN of a level that was once nothing.
    let recurs = change(YEAR) < MOST_CHANGE * change(YEAR / 2).max(change(YEAR / 4));
    if !recurs {
        return false;
    }
    let profile = Profile::estimate(&levels, &vec![1.0; levels.len()], YEAR);
    let seasons = TermFamily::Season.first()..TermFamily::PartOfSeason.first();
    let mut sums = vec![(0.0, 0.0); seasons.len()];
    for (nth, day) in days.enumerate() {
        for (term, value) in table.by_period.of(day).filter(|(term, _)| seasons.contains(term)) {
            let (sum, mass) = &mut sums[term - seasons.start];
            (*sum, *mass) = (*sum + value * profile.at(nth), *mass + value);
        }
    }
    for (term, (sum, mass)) in seasons.zip(sums) {
        match path.dates.iter_mut().find(|date| date.term == term) {
            Some(date) => date.weight += sum / mass,
            None => path.dates.push(DateWeight { term, weight: sum / mass, variance: 0.0 }),
        }
    }
    true
}
