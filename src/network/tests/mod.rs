//! Data for the tests of the passes and of the trainers.

mod passes;
mod trainers;

use fastrand::Rng;
use ndarray::Array2;

use super::*;
use crate::progress::Progress;

struct Dataset(Array2<f32>, Array2<f32>);

impl Dataset {
    fn samples(&self) -> Samples<'_> {
        Samples::new(self.0.view(), self.1.view())
    }

    fn error_of(&self, ensemble: &Ensemble) -> f32 {
        (ensemble.predict(self.0.view()) - &self.1).pow2().mean().unwrap().sqrt()
    }
}

fn noise(lines: usize, rows: usize, seed: u64) -> Array2<f32> {
    let mut rng = Rng::with_seed(seed);
    Array2::from_shape_fn((lines, rows), |_| 3.4 * (rng.f32() - 0.5))
}

/// A parabola, on which the best line has an error of about 0.86.
fn parabola(rows: usize, seed: u64) -> Dataset {
    let inputs = noise(1, rows, seed);
    let targets = 1.0 - inputs.pow2();
    Dataset(inputs, targets)
}
