//! Keeps the prior's outer quantiles in proportion to the tails that a series has shown.
//!
//! Events that happen once in hundreds of steps teach the network little, so it gives every series the heavy tails of
//! the wildest. On a well-behaved one that would hide real anomalies.

use crate::forecast::output::quantiles::{KNOTS, MIDDLE};
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats;

/// The most that each of the two outer knots may be, as a multiple of the distance of the knot inside it.
pub(crate) struct Tails([f32; 2]);

impl Tails {
    pub(crate) fn of(series: &Prepared) -> Self {
        if series.zero_share > 0.2 {
            return Self([f32::INFINITY; 2]);
        }
        let mut sizes: Vec<f32> =
            stats::last(&series.adjusted, 1024).windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
        let [inner, middle, outer] = [0.8, 0.95, 0.997].map(|share| stats::quantile_in_place(&mut sizes, share) + 1e-9);
        // No thinner than a normal distribution's, and looser the fewer steps there are to judge by.
        let doubt = |steps: f32| 1.15 + steps / sizes.len().max(1) as f32;
        Self([(middle / inner).max(1.53) * doubt(15.0), (outer / middle).max(1.43) * doubt(40.0)])
    }

    pub(crate) fn limit(&self, mut knots: [f32; KNOTS]) -> [f32; KNOTS] {
        let median = knots[MIDDLE];
        for (out, ratio) in (MIDDLE - 1..).zip(self.0) {
            // `min` and `max` pass over the NaN that no distance times no limit makes.
            knots[MIDDLE + out] = knots[MIDDLE + out].min(median + ratio * (knots[MIDDLE + out - 1] - median));
            knots[MIDDLE - out] = knots[MIDDLE - out].max(median + ratio * (knots[MIDDLE - out + 1] - median));
        }
        knots
    }
}
