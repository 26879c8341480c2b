//! The pretrained network. It reads a lag window and the step asked for, and gives that step's quantiles
//! directly; it is the one part of a model that is not recursive.

mod demand;
mod experts;
mod head;
mod inputs;
mod pretrain;
mod synthetic;
mod tails;

use std::cell::RefCell;
use std::sync::LazyLock;

use ndarray::Array2;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use self::head::Reading;
pub use self::inputs::RECENT_LAGS;
use self::inputs::Window;
pub use self::pretrain::{Pretraining, pretrain};
use self::tails::Tails;
use super::periods::Pace;
use super::prepare::Prepared;
use super::quantiles::{KNOTS, MIDDLE};
use super::stats;
use crate::error::{Error, Result};
use crate::network::{Activation, Network, Shape, Workspace};

static FILE: &[u8] = include_bytes!("../../../assets/prior.safetensors");
static NETWORK: LazyLock<Network> = LazyLock::new(|| decode(FILE).expect("the embedded prior is valid"));
/// Stored with a model, so that a release with another prior knows to train it again.
pub static HASH: LazyLock<u64> = LazyLock::new(|| xxhash_rust::xxh3::xxh3_64(FILE));

/// Steps in one forward pass, which bounds the memory of a long horizon.
const BATCH: usize = 96;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

fn shape(hidden: &[usize]) -> Shape {
    Shape {
        activation: Activation::Relu,
        skip: true,
        residual: true,
        ..Shape::new(inputs::COUNT, hidden, head::OUTPUTS)
    }
}

fn encode(network: &Network, settings: &Pretraining) -> Result<Vec<u8>> {
    let bytes: Vec<u8> = network.weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
    let tensor = TensorView::new(Dtype::F32, vec![network.weights.len()], &bytes).map_err(Error::internal)?;
    // One key, since several would be written in a random order.
    let metadata = [("pretraining".to_owned(), serde_json::to_string(settings).map_err(Error::internal)?)];
    safetensors::serialize([("weights", tensor)], Some(metadata.into())).map_err(Error::internal)
}

fn decode(file: &[u8]) -> Result<Network> {
    let (_, header) = SafeTensors::read_metadata(file).map_err(Error::internal)?;
    let settings = header.metadata().as_ref().and_then(|metadata| metadata.get("pretraining"));
    let settings: Pretraining = serde_json::from_str(settings.map_or("", String::as_str)).map_err(Error::internal)?;
    let tensor =
        SafeTensors::deserialize(file).and_then(|tensors| tensors.tensor("weights")).map_err(Error::internal)?;
    let weights = tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    Network::with_weights(shape(&settings.hidden), weights)
}

pub fn hidden() -> Vec<usize> {
    NETWORK.shape.hidden.clone()
}

/// One step's distribution, on the adjusted series' scale.
pub struct Step {
    pub knots: [f32; KNOTS],
    /// Only for intermittent demand.
    pub mean: Option<f32>,
}

/// The steps that lie each of `aheads` after the end of `series`.
pub fn forecast(series: &Prepared, pace: Pace, aheads: &[usize]) -> Vec<Step> {
    let window = Window::new(series, pace);
    let reach = window.reach();
    let growth = aheads.last().filter(|&&furthest| furthest > reach).map_or(0.0, |_| growth(&series.adjusted, reach));
    // A short history shows a rate and little more, so the plain estimate of it is kept.
    let trust = 1.0 / (1.0 + 300.0 / series.adjusted.len() as f32);
    let tails = Tails::of(series);
    let mut steps = Vec::with_capacity(aheads.len());
    for aheads in aheads.chunks(BATCH) {
        let mut inputs = Array2::zeros((aheads.len(), inputs::COUNT));
        let rows = inputs.as_slice_mut().expect("a new array is contiguous").as_chunks_mut().0;
        let frames: Vec<_> = aheads.iter().zip(rows).map(|(&ahead, row)| window.step(ahead, row)).collect();
        WORKSPACE.with_borrow_mut(|workspace| {
            let outputs = NETWORK.forward(inputs.t(), workspace);
            for (row, (frame, &ahead)) in frames.iter().zip(aheads).enumerate() {
                let reading = Reading::new(frame, std::array::from_fn(|output| outputs[[output, row]]));
                let mut knots = tails.limit(reading.knots());
                if ahead > reach {
                    let (median, widening) = (knots[MIDDLE], (ahead as f32 / reach as f32).powf(growth));
                    knots = knots.map(|knot| median + (knot - median) * widening);
                }
                steps.push(Step { knots, mean: reading.mean(trust) });
            }
        });
    }
    steps
}

/// The power of the horizon by which errors grow past `reach`: about 0 for noise, and 0.5 for a random walk.
fn growth(values: &[f32], reach: usize) -> f32 {
    let far = reach.min(values.len() / 3);
    if far < 8 {
        return 0.5;
    }
    let ratio = (stats::lag_distance(values, far) + 1e-6) / (stats::lag_distance(values, far / 4) + 1e-6);
    (0.1 + ratio.ln() / 4f32.ln()).clamp(0.15, 0.7)
}
