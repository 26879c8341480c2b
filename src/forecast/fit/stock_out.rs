//! Recent zeros that a key's own history makes hard to believe.

use crate::error::Warning;

/// The steps that show how a key is used to having zeros.
const REMEMBERED: usize = 400;
const LEAST_BEFORE: usize = 12;
/// A run that chance would give more often than this is no sign.
const CHANCE: f64 = 0.002;

/// `latest_first` leaves out the steps that are missing or closed. The run must be the longest that the key has had, and
/// have ended no longer ago than it lasted.
pub(super) fn looks_sold_out(latest_first: impl Iterator<Item = f64>) -> bool {
    let is_zero: Vec<bool> = latest_first.take(REMEMBERED).map(|value| value == 0.0).collect();
    let since = is_zero.iter().take_while(|&&is_zero| !is_zero).count();
    let run = is_zero[since..].iter().take_while(|&&is_zero| is_zero).count();
    let before = &is_zero[since + run..];
    let longest = || before.split(|&is_zero| !is_zero).map(<[bool]>::len).max().unwrap_or(0);
    let share = (before.iter().filter(|&&is_zero| is_zero).count() + 1) as f64 / (before.len() + 2) as f64;
    before.len() >= LEAST_BEFORE && since <= run && share.powi(run as i32) < CHANCE && run > longest()
}

pub(super) fn warning() -> Warning {
    let message = "the latest zeros are too many for chance, as in a stock-out or an outage, and lower the forecast; if they were not demand, delete those points or `exclude` them";
    Warning::new("stock_out", message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_recent_run_that_is_out_of_character_is_a_sign() {
        let is_sign = |usual: &[f64], zeros: usize, since: usize| {
            looks_sold_out([usual.repeat(40), vec![0.0; zeros], vec![5.0; since]].concat().into_iter().rev())
        };
        let (steady, weekdays, sparse) = ([5.0, 6.0], [0.0, 0.0, 5.0, 5.0, 5.0, 5.0, 5.0], [0.0, 0.0, 0.0, 1.0]);
        assert!(
            is_sign(&steady, 3, 0) && is_sign(&steady, 5, 4) && is_sign(&weekdays, 6, 0) && is_sign(&sparse, 30, 0)
        );
        assert!(!is_sign(&steady, 0, 0) && !is_sign(&steady, 1, 0) && !is_sign(&steady, 3, 9));
        assert!(!is_sign(&weekdays, 2, 0) && !is_sign(&sparse, 8, 0));
    }
}
