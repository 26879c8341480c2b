//! Networks that predict one step from a window of lags, and the recursion that feeds each step back.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::forecast::prepare::stats::{self, Sums};
use crate::network::{Ensemble, Predictor, Samples};
use crate::progress::Task;

/// Which past values a network reads. Each is given less the level, divided by the unit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LagWindow {
    pub lags: Vec<usize>,
    /// Widths of recent means, read after the lags.
    pub means: Vec<usize>,
    /// The level is how far the mean of this many recent values lies outside `anchor`.
    pub level_span: usize,
    /// `[0, 0]` for a series that wanders, so that only its shape is read. For one that stays in a range it is
    /// that range, so that values are read as they are until the series leaves it.
    pub anchor: [f32; 2],
    /// How many further inputs follow: covariates, the season, or neighbouring cells.
    pub extras: usize,
}

/// A stretch of adjusted values, and the positions in it that serve as targets.
pub(crate) struct TrainingStretch<'a> {
    pub values: &'a [f32],
    pub targets: Vec<usize>,
}

impl LagWindow {
    pub(crate) fn depth(&self) -> usize {
        self.lags.iter().copied().fold(self.level_span, usize::max)
    }

    pub(crate) fn width(&self) -> usize {
        self.lags.len() + self.means.len() + self.extras
    }

    fn level(&self, recent_mean: f32) -> f32 {
        recent_mean - stats::median_of_three(self.anchor[0], recent_mean, self.anchor[1])
    }

    /// The latest `most` real values that have a whole window before them.
    pub(crate) fn stretch<'a>(&self, values: &'a [f32], known: &[f32], most: usize) -> TrainingStretch<'a> {
        let mut targets: Vec<usize> =
            (self.depth()..values.len()).rev().filter(|&at| known[at] > 0.0).take(most).collect();
        targets.reverse();
        TrainingStretch { values, targets }
    }

    /// Training rows in time order. `extras` writes the further inputs for a stretch and a position in it.
    pub(crate) fn examples(
        &self,
        stretches: &[TrainingStretch],
        mut extras: impl FnMut(usize, usize, &mut [f32]),
    ) -> Examples {
        let rows = stretches.iter().map(|stretch| stretch.targets.len()).sum();
        let from_series = self.lags.len() + self.means.len();
        let (mut inputs, mut targets) = (vec![0.0; self.width() * rows], Vec::with_capacity(rows));
        let mut further = vec![0.0; self.extras];
        for (index, TrainingStretch { values, targets: positions }) in stretches.iter().enumerate() {
            let (first, sums) = (targets.len(), Sums::new(values));
            let levels: Vec<f32> =
                positions.iter().map(|&at| self.level(sums.mean_before(at, self.level_span))).collect();
            targets.extend(positions.iter().zip(&levels).map(|(&at, level)| values[at] - level));
            let mut fill = |input: usize, read: &dyn Fn(usize) -> f32| {
                let column = inputs[input * rows + first..].iter_mut();
                column.zip(positions.iter().zip(&levels)).for_each(|(slot, (&at, level))| *slot = read(at) - level);
            };
            self.lags.iter().enumerate().for_each(|(input, lag)| fill(input, &|at| values[at - lag]));
            self.means
                .iter()
                .zip(self.lags.len()..)
                .for_each(|(&width, input)| fill(input, &|at| sums.mean_before(at, width)));
            for (&at, row) in positions.iter().zip(first..).filter(|_| self.extras > 0) {
                extras(index, at, &mut further);
                further.iter().zip(from_series..).for_each(|(&value, input)| inputs[input * rows + row] = value);
            }
        }
        let unit = stats::deviation(&targets).max(1e-6);
        inputs[..from_series * rows].iter_mut().chain(&mut targets).for_each(|value| *value /= unit);
        let limits = |values: &[f32]| {
            let (low, high) = stats::range(values);
            [low - 0.1 * (high - low), high + 0.1 * (high - low)]
        };
        let guard = Guard {
            unit,
            input_limits: inputs.chunks(rows.max(1)).map(limits).collect(),
            output_limits: limits(&targets),
            output_offset: 0.0,
            output_gain: 1.0,
        };
        let matrix = |count, values| Array2::from_shape_vec((count, rows), values).expect("every column is whole");
        Examples { inputs: matrix(self.width(), inputs), targets: matrix(1, targets), guard }
    }
}

/// The scale of the training rows, and their range. Outside it a network's answer is arbitrary, and fed back
/// it can explode, so inputs and outputs are held inside.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Guard {
    pub unit: f32,
    pub input_limits: Vec<[f32; 2]>,
    /// Applied to `output_offset + output_gain × output`.
    pub output_limits: [f32; 2],
    pub output_offset: f32,
    pub output_gain: f32,
}

pub(crate) struct Examples {
    inputs: Array2<f32>,
    targets: Array2<f32>,
    pub guard: Guard,
}

impl Examples {
    pub(crate) fn samples(&self) -> Samples<'_> {
        Samples::new(self.inputs.view(), self.targets.view())
    }

    /// Maps the targets onto the range that a bounded output layer can reach.
    pub(crate) fn confine_targets(&mut self, (low, high): (f32, f32)) {
        let (least, most) = stats::range(self.targets.as_slice().expect("the targets are contiguous"));
        let gain = ((most - least) / (high - low)).max(1e-6);
        let offset = least - gain * low;
        self.targets.mapv_inplace(|target| (target - offset) / gain);
        (self.guard.output_offset, self.guard.output_gain) = (offset, gain);
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LagNetwork {
    pub window: LagWindow,
    pub guard: Guard,
    pub ensemble: Ensemble,
}

/// One recursion: a history, and the forecasts appended to it so far.
pub(crate) struct Rollout {
    pub values: Vec<f32>,
    /// How many of the values are history.
    pub origin: usize,
    corridor: (f32, f32),
    widening: f32,
}

impl Rollout {
    /// Forecasts stay near the history's range, in a corridor that widens fast enough for its trend to go on.
    pub(crate) fn new(history: &[f32]) -> Self {
        let (low, high) = stats::range(history);
        let margin = 0.3 * (high - low);
        let trend = [history, stats::last(history, history.len().div_ceil(4))].map(|part| stats::slope(part).abs());
        Self {
            values: history.to_vec(),
            origin: history.len(),
            corridor: (low - margin, high + margin),
            widening: 1.5 * trend[0].max(trend[1]),
        }
    }

    pub(crate) fn forecasts(&self) -> &[f32] {
        &self.values[self.origin..]
    }
}

impl LagNetwork {
    /// Takes every rollout `steps` further, all in step, since a cell may read its neighbours' forecasts.
    /// `extras` writes the further inputs for the next value of the rollout at an index. None once `task` is canceled.
    pub(crate) fn recurse(
        &self,
        task: Option<Task>,
        rollouts: &mut [Rollout],
        steps: usize,
        mut extras: impl FnMut(&[Rollout], usize, &mut [f32]),
    ) -> Option<()> {
        let (window, guard) = (&self.window, &self.guard);
        let mut predictor = Predictor::new(&self.ensemble.networks);
        let mut inputs = vec![0.0; window.width()];
        for ahead in 1..=steps {
            task.map_or(Ok(()), Task::check).ok()?;
            for index in 0..rollouts.len() {
                let values = &rollouts[index].values;
                let mean = |width| stats::mean(stats::last(values, width));
                let level = window.level(mean(window.level_span));
                let lagged = window.lags.iter().map(|&lag| values[values.len().saturating_sub(lag)]);
                let (from_series, further) = inputs.split_at_mut(window.width() - window.extras);
                for (slot, value) in
                    from_series.iter_mut().zip(lagged.chain(window.means.iter().map(|&width| mean(width))))
                {
                    *slot = (value - level) / guard.unit;
                }
                extras(rollouts, index, further);
                inputs.iter_mut().zip(&guard.input_limits).for_each(|(input, limits)| *input = held(*input, *limits));
                let output = guard.output_offset + guard.output_gain * predictor.predict(&inputs)[0];
                let rollout = &mut rollouts[index];
                let slack = rollout.widening * ahead as f32;
                let next = level + guard.unit * held(output, guard.output_limits);
                rollout.values.push(held(next, [rollout.corridor.0 - slack, rollout.corridor.1 + slack]));
            }
        }
        Some(())
    }

    /// The next `steps` values of one history. `extras` gets the position of the value being forecast.
    pub(crate) fn continue_from(&self, history: &[f32], steps: usize, extras: impl Fn(usize, &mut [f32])) -> Vec<f32> {
        self.continue_within(None, history, steps, extras).unwrap_or_default()
    }

    /// [`Self::continue_from`] for a network of any size: none once `task` is canceled.
    pub(crate) fn continue_within(
        &self,
        task: Option<Task>,
        history: &[f32],
        steps: usize,
        extras: impl Fn(usize, &mut [f32]),
    ) -> Option<Vec<f32>> {
        let mut rollouts = [Rollout::new(history)];
        self.recurse(task, &mut rollouts, steps, |all, _, inputs| extras(all[0].values.len(), inputs))?;
        Some(rollouts[0].forecasts().to_vec())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.ensemble.heap_bytes() + 16 * self.window.width()
    }
}

/// Unlike `clamp`, turns a NaN into a limit.
fn held(value: f32, [low, high]: [f32; 2]) -> f32 {
    value.max(low).min(high)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::{Network, NetworkShape};

    /// A linear network on two lags, with limits learnt from `history`.
    fn with_weights(weights: [f32; 3], history: &[f32]) -> LagNetwork {
        let window = LagWindow { lags: vec![1, 2], means: vec![], level_span: 2, anchor: [-1e6, 1e6], extras: 0 };
        let stretch = window.stretch(history, &vec![1.0; history.len()], usize::MAX);
        let guard = window.examples(&[stretch], |_, _, _| {}).guard;
        let network = Network::with_weights(NetworkShape::new(2, &[], 1), weights.to_vec()).unwrap();
        LagNetwork { window, guard, ensemble: Ensemble { networks: vec![network] } }
    }

    const HISTORY: [f32; 8] = [0.0, 9.0, 0.0, 9.0, 0.0, 9.0, 8.0, 4.0];

    #[test]
    fn each_forecast_is_the_next_ones_input() {
        let close = |weights, expected: [f32; 3]| {
            let got = with_weights(weights, &HISTORY).continue_from(&HISTORY, 3, |_, _| {});
            assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{got:?}");
        };
        close([1.0, 0.0, 0.0], [4.0, 4.0, 4.0]);
        close([0.0, 1.0, 0.0], [8.0, 4.0, 8.0]);
        close([0.5, 0.5, 0.0], [6.0, 5.0, 5.5]);
    }

    #[test]
    fn unstable_weights_do_not_explode() {
        let forecasts = with_weights([3.0, -7.0, 1.0], &HISTORY).continue_from(&HISTORY, 1000, |_, _| {});
        assert!(forecasts.iter().all(|value| (-1.0..=10.0).contains(value)));
    }
}
