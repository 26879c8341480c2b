//! Least squares for callers that have a fixed recipe: by Levenberg–Marquardt, or for a plain line in closed form.

use std::cell::RefCell;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use ndarray::Array2;

use super::lm::{Lm, LmSettings};
use super::stopping::TrainingOutcome;
use crate::error::{Error, Result};
use crate::network::model::samples::Samples;
use crate::network::model::weights::Network;
use crate::progress::Task;

/// Just enough to choose among the equal solutions that dependent columns allow.
const RIDGE: f64 = 1e-9;

const CHUNK_ROWS: usize = 128;

thread_local! {
    static LM: RefCell<Lm> = RefCell::default();
}

/// With any decay and robust loss that `settings` ask for. The buffers are the thread's, as most fits are small.
pub(crate) fn iterate(
    network: &mut Network,
    samples: Samples,
    settings: &LmSettings,
    epochs: usize,
    task: Task,
) -> Result<TrainingOutcome> {
    LM.with_borrow_mut(|lm| lm.fit(network, samples, settings, epochs, task))
}

/// The best line, as `[output, input]` with the intercepts last. In double precision, for coefficients that users read.
pub(crate) fn exact(samples: Samples, task: Task) -> Result<Array2<f64>> {
    let (inputs, outputs) = (samples.inputs.nrows(), samples.targets.nrows());
    let (mut gram, mut moments) = (Mat::<f64>::zeros(inputs + 1, inputs + 1), Mat::<f64>::zeros(inputs + 1, outputs));
    for chunk in samples.chunks(CHUNK_ROWS) {
        task.check()?;
        let input = |row, at| chunk.inputs.get((at, row)).map_or(1.0, |&input| f64::from(input));
        let design = Mat::from_fn(chunk.rows(), inputs + 1, input);
        gram += design.transpose() * &design;
        moments +=
            design.transpose() * Mat::from_fn(chunk.rows(), outputs, |row, at| f64::from(chunk.targets[[at, row]]));
    }
    (0..inputs).for_each(|at| gram[(at, at)] += RIDGE * samples.rows() as f64);
    let solution = gram.llt(Side::Lower).map_err(Error::internal)?.solve(&moments);
    Ok(Array2::from_shape_fn((outputs, inputs + 1), |(output, at)| solution[(at, output)]))
}
