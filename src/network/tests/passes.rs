//! The passes and single steps, against plain arithmetic.

use ndarray::array;

use super::*;
use crate::network::model::gradient_check::plain_forward;
use crate::network::train::adam::Adam;

/// Every activation, with and without the skip and residual paths, at widths that leave part of a tile over.
fn shapes() -> Vec<NetworkShape> {
    let mut shapes = vec![NetworkShape::new(3, &[], 1), NetworkShape::new(70, &[67, 67], 2)];
    for activation in [Activation::Tanh, Activation::Sigmoid, Activation::Relu] {
        for (output_activation, extras) in
            [(Activation::Linear, true), (Activation::Sigmoid, false), (Activation::Softmax, true)]
        {
            let plain = NetworkShape::new(5, &[7, 7, 7, 13], 3);
            shapes.push(NetworkShape {
                activation,
                output_activation,
                steepness: 1.7,
                skip: extras,
                residual: extras,
                ..plain
            });
        }
    }
    shapes
}

fn busy_network(shape: &NetworkShape, seed: u64) -> Network {
    let mut network = Network::seeded(shape.clone(), seed, 1.0);
    network.weights[shape.skip_weights()].fill_with({
        let mut rng = Rng::with_seed(seed);
        move || rng.f32() - 0.5
    });
    network
}

#[test]
fn hand_set_weights_give_the_sum_worked_by_hand() {
    let shape = NetworkShape { activation: Activation::Relu, skip: true, ..NetworkShape::new(2, &[2], 1) };
    let network =
        Network::with_weights(shape, vec![1.0, 2.0, 0.5, -1.0, 0.0, 0.0, 3.0, 7.0, 0.25, 10.0, 100.0]).unwrap();
    assert_eq!(network.forward(array![[1.0], [2.0]].view(), &mut Workspace::default()), array![[226.75]]);
    let exported = network.export();
    assert_eq!((&exported.layers[0].weights[0], &exported.layers[0].biases), (&vec![1.0, 2.0], &vec![0.5, 0.0]));
    assert_eq!(exported.skip, Some(vec![vec![10.0, 100.0]]));
}

#[test]
fn batches_and_single_rows_agree_with_plain_arithmetic() {
    let mut workspace = Workspace::default();
    for shape in shapes() {
        let networks: Vec<_> = (0..9).map(|seed| busy_network(&shape, seed)).collect();
        let weights: Vec<f64> = networks[0].weights.iter().map(|&weight| weight.into()).collect();
        let mut predictor = Predictor::new(&networks);
        for rows in [41, 1, 8, 17, 32] {
            let inputs = noise(rows, shape.inputs, 1);
            let batch = networks[0].forward(inputs.t(), &mut workspace);
            let means = Ensemble { networks: networks.clone() }.predict(inputs.t());
            for (row, inputs) in inputs.outer_iter().enumerate() {
                let expected = plain_forward(&shape, &weights, &inputs.mapv(f64::from).to_vec());
                let single = predictor.predict(&inputs.to_vec());
                for output in 0..shape.outputs {
                    assert!((f64::from(batch[[output, row]]) - expected[output]).abs() < 1e-5, "{shape:?}");
                    assert!((single[output] - means[[output, row]]).abs() < 1e-5, "{shape:?}");
                }
            }
        }
    }
}

#[test]
fn activations_saturate_on_huge_sums() {
    let shape = NetworkShape { output_activation: Activation::Tanh, ..NetworkShape::new(1, &[], 1) };
    let network = Network::with_weights(shape, vec![1.0, 0.0]).unwrap();
    let outputs = network.forward(array![[-1e30, 0.0, 1e30]].view(), &mut Workspace::default()).to_owned();
    assert!((outputs - array![[-1.0, 0.0, 1.0]]).iter().all(|error| error.abs() < 2e-7));
}

fn one_hot(classes: usize, rows: usize) -> Array2<f32> {
    Array2::from_shape_fn((classes, rows), |(class, row)| f32::from(row % classes == class))
}

#[test]
fn gradients_agree_with_central_differences() {
    for shape in shapes() {
        let data = Dataset(noise(shape.inputs, 11, 2), one_hot(shape.outputs, 11));
        let check = check_gradient(&busy_network(&shape, 3), data.samples(), Progress::default().whole()).unwrap();
        assert!(check.max_relative_error > 0.0 && check.max_relative_error < 2e-4, "{check:?} for {shape:?}");
    }
}

#[test]
fn a_heavily_damped_lm_step_follows_the_gradient() {
    for shape in shapes().into_iter().filter(|shape| shape.weight_count() < 1000) {
        // More rows than one chunk.
        let data = Dataset(noise(shape.inputs, 530, 2), one_hot(shape.outputs, 530));
        let (start, mut workspace) = (busy_network(&shape, 3), Workspace::default());
        let mut gradient = vec![0.0; start.weights.len()];
        start.try_on(data.samples(), &mut workspace);
        start.add_gradient(&mut workspace, &mut gradient);
        let settings = LmSettings { decay: Decay::Relative(0.0), damping: 2e6, ..LmSettings::default() };
        let mut network = start.clone();
        Lm::default().fit(&mut network, data.samples(), &settings, 1, Progress::default().whole()).unwrap();
        let largest = gradient.iter().fold(0.0, |largest: f32, slope| largest.max(slope.abs()));
        for ((before, after), slope) in start.weights.iter().zip(&network.weights).zip(gradient) {
            assert!(((before - after) * 2e6 - slope).abs() < 0.03 * largest + 0.2, "{shape:?}");
        }
    }
}

#[test]
fn lm_solves_a_large_linear_problem_in_one_step() {
    // Enough weights for the factorisation to go by panels.
    let (shape, inputs) = (NetworkShape::new(530, &[], 1), noise(530, 1200, 1));
    let truth = Network::seeded(shape.clone(), 1, 3.0);
    let data = Dataset(inputs.clone(), truth.forward(inputs.view(), &mut Workspace::default()).to_owned());
    let settings = LmSettings { decay: Decay::Relative(0.0), damping: 1e-4, ..LmSettings::default() };
    let mut network = Network::seeded(shape, 2, 1.0);
    let outcome = Lm::default().fit(&mut network, data.samples(), &settings, 1, Progress::default().whole()).unwrap();
    assert!(outcome.loss < 1e-8, "{outcome:?}");
}

#[test]
fn the_huber_loss_ignores_outliers() {
    let clean = parabola(200, 1);
    let mut spoiled = parabola(200, 1);
    spoiled.1.iter_mut().step_by(20).for_each(|target| *target += 20.0);
    let [plain, robust] = [None, Some(1.5)].map(|huber| {
        let mut network = Network::seeded(NetworkShape { skip: true, ..NetworkShape::new(1, &[3], 1) }, 1, 1.0);
        let settings = LmSettings { huber, ..LmSettings::default() };
        Lm::default().fit(&mut network, spoiled.samples(), &settings, 50, Progress::default().whole()).unwrap();
        clean.error_of(&Ensemble { networks: vec![network] })
    });
    assert!(plain > 0.5 && robust < 0.05, "{plain} and {robust}");
}

#[test]
fn adam_learns_quantiles_from_a_gradient_that_the_caller_gives() {
    let (inputs, targets) = (noise(1, 256, 1), noise(1, 256, 2));
    let mut network = Network::seeded(NetworkShape::new(1, &[], 2), 1, 1.0);
    let (mut adam, mut workspace) = (Adam::new(&network.shape), Workspace::default());
    for _ in 0..400 {
        let outputs = network.forward(inputs.view(), &mut workspace);
        let pinball =
            Array2::from_shape_fn((2, 256), |at| f32::from(outputs[at] > targets[[0, at.1]]) - [0.1, 0.9][at.0]);
        let mut gradient = [0.0; 4];
        network.backward(pinball.view(), &mut workspace, &mut gradient);
        adam.step_layers(&mut network, &gradient, &[0.02], 0.0);
    }
    assert!((network.weights[1] + 1.36).abs() < 0.15 && (network.weights[3] - 1.36).abs() < 0.15, "{network:?}");
}
