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
    // Growth that feeds on itself seldom lasts for as many years as a yearly or quarterly history has.
    let (total_share, adoption_share) = match traits.pace {
        Pace::Yearly | Pace::Quarterly => (0.0, 0.004),
        Pace::Monthly | Pace::Weekly => (0.008, 0.025),
        Pace::Daily => (0.05, 0.015),
        _ => (0.008, 0.0),
    };
    if random.chance(total_share) {
        return growth::running_total(random, length, traits.period);
    }
    if random.chance(adoption_share) {
        return growth::adoption(random, length);
    }
    let (mut values, noise) = level::path(random, traits, length);
    cycles::add(random, traits, noise, &mut values);
    observe::observe(random, traits, &mut values);
    values
}
