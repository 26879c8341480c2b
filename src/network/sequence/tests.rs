use fastrand::Rng;

use super::{Muon, SequenceBatch, SequenceNet, SequenceShape, SequenceTrace};

const SHAPE: SequenceShape = SequenceShape {
    summary_inputs: 3,
    token_inputs: 4,
    question_inputs: 2,
    width: 16,
    layers: 2,
    head_width: 16,
    outputs: 2,
};

fn numbers(random: &mut Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| 2.0 * random.f32() - 1.0).collect()
}

/// One sequence, with a question about its last token.
fn sequence(random: &mut Rng, tokens: usize) -> SequenceBatch {
    SequenceBatch {
        summaries: numbers(random, SHAPE.summary_inputs),
        tokens: numbers(random, tokens * SHAPE.token_inputs),
        sequences: std::iter::once(0..tokens).collect(),
        questions: numbers(random, SHAPE.question_inputs),
        subjects: vec![tokens - 1],
    }
}

fn joined(sequences: impl IntoIterator<Item = SequenceBatch>) -> SequenceBatch {
    let mut batch = SequenceBatch::default();
    sequences.into_iter().for_each(|sequence| batch.append(&sequence));
    batch
}

fn outputs(net: &SequenceNet, batch: &SequenceBatch, trace: &mut SequenceTrace) -> Vec<f32> {
    net.read(batch, trace);
    net.answer(batch, trace).to_vec()
}

fn with_no_zeros(random: &mut Rng) -> SequenceNet {
    let mut net = SequenceNet::new(SHAPE);
    net.weights.fill_with(|| 0.5 * (random.f32() - 0.5));
    net
}

#[test]
fn back_propagation_agrees_with_central_differences_in_every_matrix() {
    let (mut random, mut trace) = (Rng::with_seed(1), SequenceTrace::default());
    let (net, batch) = (with_no_zeros(&mut random), joined([5, 1, 3].map(|tokens| sequence(&mut random, tokens))));
    let slopes = numbers(&mut random, outputs(&net, &batch, &mut trace).len());
    let mut gradient = vec![0.0; net.weights.len()];
    net.backward(&batch, &trace, &slopes, &mut gradient);

    for (index, matrix) in net.matrices.iter().enumerate() {
        let (direction, size) = (&gradient[matrix.span()], 2e-3);
        let length = direction.iter().map(|slope| slope * slope).sum::<f32>().sqrt();
        let mut loss = |step: f32| {
            let mut moved = net.clone();
            moved.weights[matrix.span()].iter_mut().zip(direction).for_each(|(w, slope)| *w += step * slope / length);
            outputs(&moved, &batch, &mut trace).iter().zip(&slopes).map(|(output, slope)| output * slope).sum::<f32>()
        };
        let measured = (loss(size) - loss(-size)) / (2.0 * size);
        assert!((measured / length - 1.0).abs() < 0.03, "matrix {index}: {measured} measured, {length} computed");
    }
}

#[test]
fn a_sequence_gets_the_same_answer_alone_as_in_a_batch() {
    let (mut random, mut trace) = (Rng::with_seed(2), SequenceTrace::default());
    let (net, sequences) = (with_no_zeros(&mut random), [4, 6].map(|tokens| sequence(&mut random, tokens)));
    let alone = outputs(&net, &sequences[1], &mut trace);
    let together = outputs(&net, &joined(sequences), &mut trace);
    assert!(alone.iter().zip(&together[SHAPE.outputs..]).all(|(a, b)| (a - b).abs() < 1e-5), "{alone:?} {together:?}");
}

#[test]
fn it_learns_to_recall_the_first_token() {
    let (mut random, mut trace) = (Rng::with_seed(3), SequenceTrace::default());
    let mut net = SequenceNet::seeded(SHAPE, 1);
    let (mut muon, mut error) = (Muon { momentum: vec![0.0; net.weights.len()] }, f32::MAX);
    for step in 0..400 {
        let mut batch = joined((0..32).map(|_| sequence(&mut random, 3)));
        // The second input marks the token to recall.
        batch
            .tokens
            .chunks_mut(SHAPE.token_inputs)
            .enumerate()
            .for_each(|(at, token)| token[1] = f32::from(at % 3 == 0));
        let wanted = batch.tokens.iter().step_by(3 * SHAPE.token_inputs).flat_map(|&first| [first; SHAPE.outputs]);
        let misses: Vec<f32> = outputs(&net, &batch, &mut trace).iter().zip(wanted).map(|(a, b)| a - b).collect();
        let mut gradient = vec![0.0; net.weights.len()];
        net.backward(&batch, &trace, &misses, &mut gradient);
        muon.step(&mut net, &gradient, 0.03 * (1.0 - step as f32 / 400.0), 0.0);
        error = misses.iter().map(|miss| miss.abs()).sum::<f32>() / misses.len() as f32;
    }
    // Answering zero would miss by a half.
    assert!(error < 0.1, "{error}");
}
