//! The whole network: it embeds each token, runs the layers, and answers each question from its token's state.

use std::ops::Range;

use fastrand_contrib::RngExt;
use serde::{Deserialize, Serialize};

use super::layer::{LayerTrace, Normed, RecurrentLayer, add};
use crate::network::dense::{Dense, DenseList};

const HEAD_LAYERS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SequenceShape {
    /// What is said of a sequence as a whole. The network has no biases, so one of these should be constant.
    pub summary_inputs: usize,
    pub token_inputs: usize,
    /// One of these should be constant too.
    pub question_inputs: usize,
    pub width: usize,
    pub layers: usize,
    pub head_width: usize,
    pub outputs: usize,
}

/// Sequences, and questions about their tokens.
#[derive(Debug, Clone, Default)]
pub(crate) struct SequenceBatch {
    pub summaries: Vec<f32>,
    pub tokens: Vec<f32>,
    /// The tokens of each sequence.
    pub sequences: Vec<Range<usize>>,
    pub questions: Vec<f32>,
    /// The token that each question is about.
    pub subjects: Vec<usize>,
}

impl SequenceBatch {
    pub(crate) fn append(&mut self, other: &Self) {
        let before = self.sequences.last().map_or(0, |tokens| tokens.end);
        self.summaries.extend_from_slice(&other.summaries);
        self.tokens.extend_from_slice(&other.tokens);
        self.sequences.extend(other.sequences.iter().map(|tokens| tokens.start + before..tokens.end + before));
        self.questions.extend_from_slice(&other.questions);
        self.subjects.extend(other.subjects.iter().map(|token| token + before));
    }
}

/// The activations of the latest pass. Its buffers are reused.
#[derive(Default)]
pub(crate) struct SequenceTrace {
    summaries: Vec<f32>,
    by_sequence: Vec<f32>,
    stream: Vec<f32>,
    layers: Vec<LayerTrace>,
    read: Normed,
    /// What each token tells the head.
    states: Vec<f32>,
    /// The head's stream before each of its layers and after the last.
    head: [Vec<f32>; HEAD_LAYERS + 1],
    outputs: Vec<f32>,
}

#[derive(Debug, Clone)]
pub(crate) struct SequenceNet {
    pub shape: SequenceShape,
    pub weights: Vec<f32>,
    pub(super) matrices: Vec<Dense>,
    summary: Dense,
    summary_to_tokens: Dense,
    summary_to_head: Dense,
    token: Dense,
    layers: Vec<RecurrentLayer>,
    state: Dense,
    question: Dense,
    head: [Dense; HEAD_LAYERS],
    answer: Dense,
    shortcut: Dense,
}

impl SequenceNet {
    /// With every weight zero.
    pub(crate) fn new(shape: SequenceShape) -> Self {
        let SequenceShape { width, head_width, .. } = shape;
        let mut list = DenseList::default();
        Self {
            shape,
            summary: list.seeded(shape.summary_inputs, head_width),
            summary_to_tokens: list.seeded(head_width, width),
            summary_to_head: list.seeded(head_width, head_width),
            token: list.seeded(shape.token_inputs, width),
            layers: (0..shape.layers).map(|_| RecurrentLayer::new(width, &mut list)).collect(),
            state: list.seeded(width, head_width),
            question: list.seeded(shape.question_inputs, head_width),
            head: std::array::from_fn(|_| list.seeded(head_width, head_width)),
            answer: list.zeroed(head_width, shape.outputs),
            shortcut: list.zeroed(shape.question_inputs, shape.outputs),
            weights: vec![0.0; list.weight_count()],
            matrices: list.0,
        }
    }

    /// Its outputs start at zero.
    pub(crate) fn seeded(shape: SequenceShape, seed: u64) -> Self {
        let (mut net, mut random) = (Self::new(shape), fastrand::Rng::with_seed(seed));
        for matrix in net.matrices.iter().filter(|matrix| !matrix.starts_at_zero) {
            let deviation = 0.6 / (matrix.inputs as f32).sqrt();
            net.weights[matrix.span()].fill_with(|| random.f32_normal_approx(0.0, deviation));
        }
        net
    }

    /// Runs the batch's sequences, so that any number of questions can be put to [`Self::answer`].
    pub(crate) fn read(&self, batch: &SequenceBatch, trace: &mut SequenceTrace) {
        let weights = &self.weights;
        self.summary.apply(weights, &batch.summaries, &mut trace.summaries);
        rectify(&mut trace.summaries);
        let mut add_summaries = |matrix: Dense, tokens: &mut [f32]| {
            matrix.apply(weights, &trace.summaries, &mut trace.by_sequence);
            for (token, sequence) in sequence_of_each(batch) {
                add(row_mut(tokens, token, matrix.outputs), row(&trace.by_sequence, sequence, matrix.outputs));
            }
        };
        self.token.apply(weights, &batch.tokens, &mut trace.stream);
        add_summaries(self.summary_to_tokens, &mut trace.stream);
        trace.layers.resize_with(self.layers.len(), LayerTrace::default);
        for (layer, layer_trace) in self.layers.iter().zip(&mut trace.layers) {
            layer.forward(weights, &batch.sequences, &mut trace.stream, layer_trace);
        }
        trace.read.forward(&trace.stream, self.shape.width);
        self.state.apply(weights, &trace.read.rows, &mut trace.states);
        add_summaries(self.summary_to_head, &mut trace.states);
    }

    /// A row of outputs for each of the batch's questions.
    pub(crate) fn answer<'a>(&self, batch: &SequenceBatch, trace: &'a mut SequenceTrace) -> &'a [f32] {
        let (weights, width) = (&self.weights, self.shape.head_width);
        self.question.apply(weights, &batch.questions, &mut trace.head[0]);
        for (sums, &token) in trace.head[0].chunks_exact_mut(width).zip(&batch.subjects) {
            add(sums, row(&trace.states, token, width));
        }
        rectify(&mut trace.head[0]);
        for (layer, matrix) in self.head.iter().enumerate() {
            let [before, after] = trace.head.get_disjoint_mut([layer, layer + 1]).expect("two layers");
            matrix.apply(weights, before, after);
            rectify(after);
            add(after, before);
        }
        self.answer.apply(weights, &trace.head[HEAD_LAYERS], &mut trace.outputs);
        self.shortcut.add(weights, &batch.questions, &mut trace.outputs);
        &trace.outputs
    }

    /// Adds to `gradient`, given the loss's slope by each output of the latest answer.
    pub(crate) fn backward(&self, batch: &SequenceBatch, trace: &SequenceTrace, slopes: &[f32], gradient: &mut [f32]) {
        let (weights, width) = (&self.weights, self.shape.head_width);
        let mut by_head = vec![0.0; trace.head[0].len()];
        self.shortcut.learn(&batch.questions, slopes, gradient);
        self.answer.back(weights, &trace.head[HEAD_LAYERS], slopes, gradient, &mut by_head);
        for (matrix, [before, after]) in self.head.iter().zip(trace.head.array_windows()).rev() {
            let fired = after.iter().zip(before).map(|(after, before)| f32::from(after > before));
            let by_sums: Vec<f32> = by_head.iter().zip(fired).map(|(slope, fired)| slope * fired).collect();
            matrix.back(weights, before, &by_sums, gradient, &mut by_head);
        }
        pass_where_fired(&mut by_head, &trace.head[0]);
        self.question.learn(&batch.questions, &by_head, gradient);
        let mut by_states = vec![0.0; trace.states.len()];
        for (slopes, &token) in by_head.chunks_exact(width).zip(&batch.subjects) {
            add(row_mut(&mut by_states, token, width), slopes);
        }

        let mut by_stream = vec![0.0; trace.stream.len()];
        trace.read.backward(&[(self.state, &by_states)], weights, &mut by_stream, gradient);
        for (layer, layer_trace) in self.layers.iter().zip(&trace.layers).rev() {
            layer.backward(weights, &batch.sequences, layer_trace, &mut by_stream, gradient);
        }
        self.token.learn(&batch.tokens, &by_stream, gradient);

        let mut by_summaries = vec![0.0; trace.summaries.len()];
        for (matrix, by_tokens) in [(self.summary_to_head, &by_states), (self.summary_to_tokens, &by_stream)] {
            let mut by_sequence = vec![0.0; batch.sequences.len() * matrix.outputs];
            for (token, sequence) in sequence_of_each(batch) {
                add(row_mut(&mut by_sequence, sequence, matrix.outputs), row(by_tokens, token, matrix.outputs));
            }
            matrix.back(weights, &trace.summaries, &by_sequence, gradient, &mut by_summaries);
        }
        pass_where_fired(&mut by_summaries, &trace.summaries);
        self.summary.learn(&batch.summaries, &by_summaries, gradient);
    }
}

fn sequence_of_each(batch: &SequenceBatch) -> impl Iterator<Item = (usize, usize)> {
    batch.sequences.iter().enumerate().flat_map(|(sequence, tokens)| tokens.clone().map(move |token| (token, sequence)))
}

fn row(rows: &[f32], index: usize, width: usize) -> &[f32] {
    &rows[index * width..][..width]
}

fn row_mut(rows: &mut [f32], index: usize, width: usize) -> &mut [f32] {
    &mut rows[index * width..][..width]
}

fn rectify(sums: &mut [f32]) {
    sums.iter_mut().for_each(|sum| *sum = if *sum > 0.0 { *sum } else { 0.0 });
}

fn pass_where_fired(slopes: &mut [f32], activations: &[f32]) {
    slopes.iter_mut().zip(activations).for_each(|(slope, &activation)| *slope *= f32::from(activation > 0.0));
}
