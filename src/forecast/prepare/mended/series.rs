//! The mends, in their order.

use super::episodes;
use crate::forecast::prepare::ending::OddEnding;
use crate::forecast::prepare::habits::{never_falls, without_resets};
use crate::forecast::prepare::prepared::{Prepared, SeasonHints, Seasons};
use crate::forecast::prepare::stats;

pub(crate) fn seasons(values: &[f64], hints: &SeasonHints) -> Seasons {
    let joined = without_resets(values);
    let mut seasons = Seasons::choose(&joined, &hints.suited_to(values));
    // A running total adds up what arrives.
    seasons.multiplicative &= !never_falls(&joined);
    seasons
}

pub(crate) fn prepare(values: &[f64], seasons: &Seasons) -> (Prepared, Option<OddEnding>) {
    let mut values = without_resets(stats::last(values, seasons.context()));
    let series = Prepared::new(&values, seasons);
    let ending = OddEnding::of(&values, &series);
    let mut mended: Vec<(usize, f64)> = episodes::find(&values, &series).into_iter().map(|at| (at, f64::NAN)).collect();
    // The prior takes a gap at the very end for a break of unknown size.
    if ending == Some(OddEnding::Unfinished) || series.known.last() == Some(&0.0) {
        let level = stats::median(stats::last(&series.adjusted[..values.len() - 1], 5));
        mended.push((values.len() - 1, series.restore(level, 0)));
    }
    if mended.is_empty() {
        return (series, ending);
    }
    mended.into_iter().for_each(|(at, value)| values.to_mut()[at] = value);
    (Prepared::new(&values, seasons), ending)
}
