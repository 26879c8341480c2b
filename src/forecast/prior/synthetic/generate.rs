//! Puts one synthetic series together.

use super::kinds::SeriesTraits;
use super::random::Random;
use super::{cycles, level, machine, observe};
use crate::forecast::prepare::periods::Pace;

pub(crate) fn series(random: &mut Random, traits: &SeriesTraits, length: usize) -> Vec<f64> {
    let machine_share = match traits.pace {
        Pace::Minutely => 0.65,
        Pace::Hourly => 0.08,
        Pace::Daily => 0.03,
        _ => 0.005,
    };
    if random.chance(machine_share) {
        return machine::series(random, traits, length);
    }
    if matches!(traits.pace, Pace::Daily | Pace::Weekly) && random.chance(0.07) {
        return level::market(random, length);
    }
    let (mut values, noise) = level::path(random, traits, length);
    cycles::add(random, traits, noise, &mut values);
    observe::observe(random, traits, &mut values);
    values
}
