//! How an effect acts on a key's level.

use serde::{Deserialize, Serialize};

use crate::forecast::output::quantiles::{Estimate, MIDDLE, NORMAL_SCORES};
use crate::forecast::prepare::stats;

/// No effect multiplies or divides by more than e to this power.
pub(crate) const LARGEST_EFFECT: f32 = 6.0;
/// The effect of a covariate under which there is nothing at all.
pub(crate) const CLOSED: f32 = f32::NEG_INFINITY;
/// A step this far below the usual effect says little about the level, and dividing by it would magnify its noise.
const FAINT: f32 = -2.0;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum EffectLink {
    /// The level is multiplied by e to the power of the effect.
    Factor,
    /// The effect is added, in this unit.
    Sum(f64),
}

impl EffectLink {
    pub(crate) fn apply(self, level: f64, effect: f32) -> f64 {
        let value = match self {
            _ if effect == CLOSED => 0.0,
            Self::Factor => level * f64::from(effect.clamp(-LARGEST_EFFECT, LARGEST_EFFECT).exp()),
            Self::Sum(unit) => level + unit * f64::from(effect),
        };
        value.clamp(f64::MIN, f64::MAX)
    }

    /// What the values would have been with no effects; NaN where they do not tell.
    pub(crate) fn remove(self, values: &[f64], effects: &[f32]) -> Vec<f64> {
        let least =
            if matches!(self, Self::Factor) { usual_effect(&effects[..values.len()]) + FAINT } else { f32::MIN };
        let level =
            |(&value, &effect): (&f64, &f32)| if effect < least { f64::NAN } else { self.apply(value, -effect) };
        let levels: Vec<f64> = values.iter().zip(effects).map(level).collect();
        // A blend reads only the latest values, and needs one.
        if stats::last(&levels, 2048).iter().all(|level| level.is_nan()) { values.to_vec() } else { levels }
    }

    /// A level's estimate with an effect on it, whose own error has the standard deviation `doubt`.
    pub(crate) fn apply_to(self, level: Estimate, effect: f32, doubt: f32) -> Estimate {
        let mut estimate = level.map(|value| self.apply(value, effect));
        let median = estimate.knots[MIDDLE];
        for (knot, score) in estimate.knots.iter_mut().zip(NORMAL_SCORES).filter(|_| doubt > 0.0 && effect != CLOSED) {
            let further = self.apply(median, doubt * score as f32) - median;
            *knot = (median + (*knot - median).hypot(further).copysign(score)).clamp(f64::MIN, f64::MAX);
        }
        estimate
    }
}

/// The mean over the steps that are open.
pub(crate) fn usual_effect(effects: &[f32]) -> f32 {
    let open = effects.iter().filter(|&&effect| effect != CLOSED);
    let (sum, count) = open.fold((0.0, 0.0), |(sum, count), &effect| (sum + effect, count + 1.0));
    sum / f32::max(count, 1.0)
}
