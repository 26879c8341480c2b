//! The covariate values that come with one request for a forecast.

use foldhash::HashMap;

/// A scenario: values of covariates that take the place of the stored plan.
#[derive(Debug, Clone, Default)]
pub struct Future {
    /// By track (or none, for every track), covariate and step.
    values: HashMap<(Option<usize>, usize, i64), f64>,
}

impl Future {
    /// With no track, the value holds for every key that has none of its own.
    pub fn set(&mut self, track: Option<usize>, covariate: usize, step: i64, value: f64) {
        self.values.insert((track, covariate, step), value);
    }

    /// The track's own value, or else the one for every key.
    pub fn get(&self, track: usize, covariate: usize, step: i64) -> Option<f64> {
        [Some(track), None].iter().find_map(|&track| self.values.get(&(track, covariate, step)).copied())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.values.capacity() * size_of::<((Option<usize>, usize, i64), f64)>()
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }
}
