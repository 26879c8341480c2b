//! Last points that may say more about the export than about the business.

use super::prepared::Prepared;
use super::stats;
use crate::error::Warning;

/// With fewer points there is no telling what a usual change is.
const LEAST_POINTS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OddEnding {
    /// The last value is far too low, as that of a week is on its Thursday.
    Unfinished,
    /// Zeros follow values that were hardly ever zero, as in a sheet with rows for the months to come.
    Zeros,
}

impl OddEnding {
    /// `series` is `values`, prepared.
    pub(crate) fn of(values: &[f64], series: &Prepared) -> Option<Self> {
        let zeros = values.iter().rev().take_while(|&&value| value == 0.0).count();
        let before = stats::last(&values[..values.len() - zeros.max(1)], 256);
        let is_never_empty = before.iter().filter(|&&value| value <= 0.0).count() * 50 <= before.len();
        if series.zero.is_none() || before.len() < LEAST_POINTS || !is_never_empty {
            return None;
        }
        let (last, earlier) = stats::last(&series.adjusted, 256).split_last()?;
        if zeros > 1 {
            // A decline that has reached zero is no surprise.
            let level = stats::mean_of_known(stats::last(before, LEAST_POINTS).iter().copied());
            return (before[before.len() - 1] > 0.3 * level).then_some(Self::Zeros);
        }
        let level = stats::median(stats::last(earlier, 3)).min(earlier[earlier.len() - 1]);
        let mut sizes: Vec<f32> = stats::differences(earlier).into_iter().map(f32::abs).collect();
        let is_sudden = level - last > 2.5 * stats::quantile_in_place(&mut sizes, 0.93);
        // An outlier has been bridged already, and so shows no fall.
        let was_left_out = series.known[series.known.len() - 1] == 0.0;
        let is_short = values[values.len() - 1] < 0.8 * series.restore(level, 0);
        ((is_sudden || was_left_out) && is_short).then_some(Self::Unfinished)
    }

    pub(crate) fn warning(self) -> Warning {
        let (code, message) = match self {
            Self::Unfinished => {
                ("unfinished_period", "the last value is far too low, and was left out as a period that is not over")
            }
            Self::Zeros => (
                "trailing_zeros",
                "the last values are zeros, and were taken as real; leave them blank if they stand for no data",
            ),
        };
        Warning::new(code, message)
    }
}
