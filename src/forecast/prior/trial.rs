//! One expert's errors at one distance, over a stretch of origins.
//!
//! All is inlined into the caller, which is compiled for the widest vectors that the CPU has.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::network::vectors;

/// The long look is at this many runs of origins, spread over the whole stretch.
const FAR_RUNS: usize = 24;
/// A multiple of the widest vector.
pub(super) const FAR_RUN: usize = 16;

/// From each origin, the error is `|actual − level − factor·added + removed|`, and counts as much as `known`.
pub(super) struct RuleTrial<'a> {
    pub actual: &'a [f32],
    pub level: &'a [f32],
    pub added: &'a [f32],
    pub removed: &'a [f32],
    pub known: &'a [f32],
    pub factor: f32,
}

impl RuleTrial<'_> {
    /// The sum of the errors from these origins, and how many of their targets are real.
    #[inline(always)]
    pub(super) fn misses<S: Simd>(&self, simd: S, origins: Range<usize>) -> [f32; 2] {
        let (whole, mut sums) = (origins.end - origins.len() % S::f32s::LEN, [S::f32s::splat(simd, 0.0); 2]);
        self.add(simd, origins.start..whole, &mut sums);
        let (mut sum, mut count) = (sums[0].reduce_sum(), sums[1].reduce_sum());
        for at in whole..origins.end {
            let error = self.actual[at] - self.level[at] - self.factor * self.added[at] + self.removed[at];
            (sum, count) = (sum + self.known[at] * error.abs(), count + self.known[at]);
        }
        [sum, count]
    }

    /// The same over the long look.
    #[inline(always)]
    pub(super) fn far_misses<S: Simd>(&self, simd: S) -> [f32; 2] {
        // Steps of the golden ratio fall into no rhythm with any cycle.
        const GOLDEN: u32 = 0x9e37_79b9;
        let (room, mut sums) = ((self.known.len() - FAR_RUN) as u64, [S::f32s::splat(simd, 0.0); 2]);
        for run in 0..FAR_RUNS as u32 {
            let first = ((u64::from(run.wrapping_mul(GOLDEN)) * room) >> 32) as usize;
            self.add(simd, first..first + FAR_RUN, &mut sums);
        }
        [sums[0].reduce_sum(), sums[1].reduce_sum()]
    }

    /// For whole vectors of origins.
    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, origins: Range<usize>, [sums, counts]: &mut [S::f32s; 2]) {
        let (actual, level) =
            (vectors(simd, &self.actual[origins.clone()]), vectors(simd, &self.level[origins.clone()]));
        let (added, removed) =
            (vectors(simd, &self.added[origins.clone()]), vectors(simd, &self.removed[origins.clone()]));
        let rows = actual.zip(level).zip(added.zip(removed)).zip(vectors(simd, &self.known[origins]));
        for (((actual, level), (added, removed)), known) in rows {
            *sums += known * added.mul_add(-self.factor, actual - level + removed).abs();
            *counts += known;
        }
    }
}
