//! A series as the prior's tokens: patches of its latest steps, and then empty ones for the steps to forecast.

use super::squash::{bound, rough_log, squash};
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prior::experts::Experts;
use crate::forecast::prior::head::is_at_floor;

pub(super) const PATCH: usize = 16;
/// The experts and the statistics look much further back.
const MOST_PAST_PATCHES: usize = 16;
const CHANNELS: usize = 9;
pub(super) const TOKEN_INPUTS: usize = PATCH * CHANNELS + 4;

/// The tokens up to the step `furthest`, and how many of them are of the past.
pub(super) fn tokens(series: &Prepared, experts: &Experts, furthest: usize) -> (Vec<f32>, usize) {
    let last = series.adjusted.len() - 1;
    let (past, future) = ((last / PATCH + 1).min(MOST_PAST_PATCHES), furthest.div_ceil(PATCH));
    let mut tokens = Vec::with_capacity((past + future) * TOKEN_INPUTS);
    for patch in -(past as isize)..future as isize {
        let first = tokens.len();
        for step in (1..=PATCH as isize).map(|within| patch * PATCH as isize + within) {
            let Some(at) = last.checked_add_signed(step) else {
                tokens.extend([0.0; CHANNELS]);
                continue;
            };
            let (season, [short, long]) = (series.season(at), experts.echoes(step));
            let seen = series.adjusted.get(at).map_or([0.0; 4], |&value| {
                let is_zero = series.zero.is_some_and(|zero| is_at_floor(value + season, zero));
                [value, 2.0 * (value - series.adjusted[at.saturating_sub(1)]), series.known[at], f32::from(is_zero)]
            });
            tokens.extend(seen);
            tokens.extend([season, short[0], 2.0 * short[1], long[0], 2.0 * long[1]]);
        }
        tokens[first..].iter_mut().for_each(|input| *input = 0.6 * squash(*input));
        let distance = patch as f32 + 0.5;
        let place = rough_log(1.0 + distance.abs()).copysign(distance);
        tokens.extend([place, distance.signum(), 0.5 / distance, distance / 16.0]);
    }
    bound(&mut tokens);
    (tokens, past)
}
