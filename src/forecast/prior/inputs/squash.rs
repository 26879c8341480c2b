//! Brings numbers of any size into the range that the prior was trained on.

use crate::forecast::prepare::stats;

/// No input goes beyond this, so an extreme series cannot take the network far from what it has seen.
const LIMIT: f32 = 6.0;

/// A logarithm good to 1%, several times faster than the exact one.
#[inline]
pub(super) fn rough_log(value: f32) -> f32 {
    let bits = value.to_bits();
    let fraction = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000) - 1.0;
    ((bits >> 23) as f32 - 127.0 + fraction * (1.3466 - 0.3466 * fraction)) * std::f32::consts::LN_2
}

/// Linear near zero and logarithmic far from it.
#[inline]
pub(super) fn squash(value: f32) -> f32 {
    (rough_log(1.0 + 0.5 * value.abs()) * 1.4).copysign(value)
}

pub(super) fn bound(inputs: &mut [f32]) {
    inputs.iter_mut().for_each(|input| *input = stats::median_of_three(-LIMIT, *input, LIMIT));
}
