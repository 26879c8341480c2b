//! The plain estimate of demand in small counts, which the prior corrects or bounds: its recent rate times its season.

use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats;

/// The rate forgets over this many steps, or over a cycle if that is longer.
const MEMORY: usize = 60;

pub(crate) struct Demand {
    /// Heights above zero: the mean of the whole history, and the recent rate with the seasons divided out.
    pub usual: f32,
    pub recent: f32,
}

impl Demand {
    /// None unless the series [has small counts](Prepared::has_small_counts).
    pub(crate) fn new(series: &Prepared) -> Option<Self> {
        let zero = series.zero.filter(|_| series.has_small_counts())?;
        let count = series.adjusted.len();
        let memory =
            series.main_periods().into_iter().flatten().filter(|&period| 4 * period <= count).fold(MEMORY, usize::max);
        let kept = 1.0 - 1.0 / memory as f32;
        let unit = Self { usual: (stats::mean(&series.adjusted) - zero).max(1e-6), recent: 1.0 };
        let (mut sold, mut expected) = (0.0, 1e-9);
        for (position, (value, known)) in series.adjusted.iter().zip(&series.known).enumerate() {
            let season = series.season(position);
            sold = kept * sold + known * (value + season - zero).max(0.0);
            expected = kept * expected + known * unit.rate(season);
        }
        Some(Self { recent: (sold / expected).max(1e-3 * unit.usual), ..unit })
    }

    /// The expected height where the profile is `season`.
    pub(crate) fn rate(&self, season: f32) -> f32 {
        self.recent * (1.0 + season / self.usual).max(1e-3)
    }
}
