//! What an automatic model learned, and the version of the method that can use it.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::forecaster::Forecaster;
use super::predict::{Fit, KeyFit};
use crate::error::Warning;
use crate::forecast::automatic::key_model::Automatic;
use crate::forecast::automatic::shared_net::SharedNet;
use crate::forecast::drivers::effects::Drivers;

/// A line for each version of the automatic method, with the hash of its prior's weights.
///
/// Add one whenever [`Learned`] or a type in it changes, or what was learned would no longer fit: another prior, other
/// inputs or another preparation. Stored models are then trained again. A released line is never changed or removed.
const METHODS: &[u64] = &[
    0x3f5a_ca65_a1fa_164d, // 1
    0xea68_2c2f_759e_3e36, // 2
];

/// The version of the automatic method in this release. It only rises.
pub(crate) const METHOD_VERSION: u32 = METHODS.len() as u32;

/// Stored as it is, and read back only by the method version that wrote it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Learned<'a> {
    /// One for each key of the fit.
    keys: Vec<Option<Cow<'a, Automatic>>>,
    shared: Option<Cow<'a, SharedNet>>,
    drivers: Option<Cow<'a, Drivers>>,
}

impl Fit {
    pub(crate) fn learned(&self) -> Learned<'_> {
        let keys = self.keys.iter().map(|key| match &key.forecaster {
            Forecaster::Automatic(model) => Some(Cow::Borrowed(&**model)),
            _ => None,
        });
        Learned {
            keys: keys.collect(),
            shared: self.shared.as_ref().map(Cow::Borrowed),
            drivers: self.drivers.as_ref().map(Cow::Borrowed),
        }
    }

    /// Without `learned`, the prior alone forecasts the keys that have no explicit network.
    pub(crate) fn restore(mut keys: Vec<KeyFit>, learned: Option<Learned<'_>>) -> Self {
        let Some(learned) = learned else { return Self { keys, shared: None, drivers: None } };
        for (key, model) in keys.iter_mut().zip(learned.keys) {
            if let Some(model) = model {
                key.forecaster = Forecaster::Automatic(Box::new(model.into_owned()));
            }
        }
        Self { keys, shared: learned.shared.map(Cow::into_owned), drivers: learned.drivers.map(Cow::into_owned) }
    }
}

/// For an automatic model that another version of the method made.
pub(crate) fn method_warning(method: u32) -> Option<Warning> {
    let (code, release, until) = match method.cmp(&METHOD_VERSION) {
        Ordering::Equal => return None,
        Ordering::Less => {
            ("outdated_model", "an earlier", "it has been trained again, which the server queues by itself")
        }
        Ordering::Greater => ("newer_model", "a newer", "this server is upgraded"),
    };
    let effect = "the pretrained prior alone forecasts, without any covariates";
    Some(Warning::new(code, format!("{release} release trained this model, so {effect}, until {until}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forecast::prior;

    #[test]
    fn the_prior_changes_only_with_the_method_version() {
        let hash = xxhash_rust::xxh3::xxh3_64(prior::FILE);
        assert_eq!(METHODS.last(), Some(&hash), "stored models were weighed against another; add {hash:#x} to METHODS");
    }
}
