//! Puts one synthetic series together.

use super::{cycles, growth, level, machine, observe};
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prior::pretraining::kinds::SeriesTraits;
use crate::forecast::prior::pretraining::random::Random;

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
    if matches!(traits.pace, Pace::Daily | Pace::Weekly | Pace::Monthly) && random.chance(0.06) {
        return observe::sparse_demand(random, length);
    }
    if random.chance(if traits.pace == Pace::Daily { 0.05 } else { 0.008 }) {
        return growth::running_total(random, length, traits.period);
    }
    if !traits.is_within_day() && random.chance(0.015) {
        return growth::adoption(random, length);
    }
    let (mut values, noise) = level::path(random, traits, length);
    cycles::add(random, traits, noise, &mut values);
    observe::observe(random, traits, &mut values);
    values
}
