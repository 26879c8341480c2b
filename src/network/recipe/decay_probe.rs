//! Short trial fits that tell a wiggly function from noise.
//!
//! Both look like noise to an untrained network. The usual decay rightly flattens noise, but on few rows
//! it would flatten the function too, and no one setting suits both.

use ndarray::{Array2, ArrayView2, Axis};

use super::trainer_defaults::MOST_WEIGHTS_FOR_LM;
use crate::error::Result;
use crate::network::model::pass::Workspace;
use crate::network::model::samples::Samples;
use crate::network::model::shape::NetworkShape;
use crate::network::model::weights::Network;
use crate::network::train::lm::{Decay, Lm, LmSettings};
use crate::progress::Task;

/// The light decay, as a multiple of the usual.
const LIGHT: f32 = 0.01;
/// With more rows than this, the data outweighs the usual decay anyway.
const ROWS: std::ops::Range<usize> = 4..5000;
/// With fewer rows than this, one held-out third is too small to judge by.
const ROWS_FOR_ONE_FOLD: usize = 150;
const FOLDS: usize = 3;
const EPOCHS: usize = 40;
/// The light decay has to cut the held-out loss to this fraction, or to its cube on a handful of rows.
const CLEAR_WIN: f32 = 0.6;
const HANDFUL: usize = 12;
/// With less than this fraction of the variance left over, the targets are plainly not noise.
const WELL_FITTED: f32 = 0.1;

/// A lighter decay than the `usual`, if held-out rows call for one.
pub(crate) fn lighter_decay(
    shape: &NetworkShape,
    usual: f32,
    samples: Samples,
    seed: u64,
    task: Task,
) -> Result<Option<f32>> {
    let rows = samples.rows();
    if !ROWS.contains(&rows) || shape.hidden.is_empty() || shape.weight_count() > MOST_WEIGHTS_FOR_LM {
        return Ok(None);
    }
    let (mut lm, mut workspace, task) = (Lm::default(), Workspace::default(), task.part(0.0).quiet());
    let folds = if rows < ROWS_FOR_ONE_FOLD { FOLDS } else { 1 };
    let mut held_out_loss = |decay: f32| -> Result<f32> {
        let settings = LmSettings { decay: Decay::Relative(decay), damping: rows as f32 / 100.0, ..Default::default() };
        let mut sum = 0.0;
        for fold in 0..folds {
            let start = fold * rows / FOLDS;
            let rotate = |view: ArrayView2<f32>| {
                Array2::from_shape_fn(view.dim(), |(line, row)| view[[line, (start + row) % rows]])
            };
            let (inputs, targets) = (rotate(samples.inputs), rotate(samples.targets));
            let (rotated, cut) = (Samples::new(inputs.view(), targets.view()), rows - rows / FOLDS);
            let mut network = Network::seeded(shape.clone(), seed ^ fold as u64, 1.0);
            lm.fit(&mut network, rotated.slice(0..cut), &settings, EPOCHS, task)?;
            sum += network.loss(rotated.slice(cut..rows), &mut workspace, task)?;
        }
        Ok(sum / folds as f32)
    };
    let loss = held_out_loss(usual)?;
    let well_fitted = WELL_FITTED * samples.targets.var_axis(Axis(1), 0.0).mean().unwrap_or(0.0);
    if loss < well_fitted {
        // The usual decay served this start, but could still flatten a less lucky one.
        return Ok(Some(usual * (loss / well_fitted).max(LIGHT)));
    }
    let clear_win = CLEAR_WIN.powi(if rows < HANDFUL { 3 } else { 1 });
    Ok((held_out_loss(LIGHT * usual)? < clear_win * loss).then_some(LIGHT * usual))
}
