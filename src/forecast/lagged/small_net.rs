//! The small lag networks that the automatic model and the baselines train with fixed settings.

use super::recursion::{Examples, LagNetwork, LagWindow};
use crate::error::Result;
use crate::network::train::least_squares;
use crate::network::{
    Decay, Ensemble, GradientCheck, LmSettings, Network, NetworkShape, TrainingOutcome, check_gradient,
};
use crate::progress::Task;

/// How to train a few tanh networks with a linear path beside them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NetSettings {
    /// 0 leaves a linear autoregression.
    pub hidden: usize,
    pub repeats: usize,
    pub seed: u64,
    pub epochs: usize,
    pub check_gradient: bool,
}

/// How the first network's training went.
pub(crate) struct TrainingLog {
    pub outcome: TrainingOutcome,
    pub gradient_check: Option<GradientCheck>,
}

impl NetSettings {
    /// Goes on from the networks of `warm` where it has them.
    pub(crate) fn train(
        self,
        window: LagWindow,
        examples: Examples,
        warm: Option<&LagNetwork>,
        task: Task,
    ) -> Result<(LagNetwork, TrainingLog)> {
        let hidden: &[usize] = if self.hidden > 0 { &[self.hidden] } else { &[] };
        let shape = NetworkShape { skip: self.hidden > 0, ..NetworkShape::new(window.width(), hidden, 1) };
        let decay = Decay::Relative(if self.hidden > 0 { 60.0 } else { 1.0 });
        let settings =
            LmSettings { decay, skip_decay: 0.3, huber: Some(1.5), damping: 1.0, tolerance: 3e-3, stalls: 1 };
        let (mut networks, mut first) = (Vec::with_capacity(self.repeats), None);
        for index in 0..self.repeats {
            let earlier =
                warm.and_then(|warm| warm.ensemble.networks.get(index)).filter(|network| network.shape == shape);
            let seeded = || Network::seeded(shape.clone(), self.seed.wrapping_add(index as u64), 0.5);
            let mut network = earlier.map_or_else(seeded, Network::clone);
            let task = task.nth(index, self.repeats);
            let outcome = least_squares::iterate(&mut network, examples.samples(), &settings, self.epochs, task)?;
            first.get_or_insert(outcome);
            networks.push(network);
        }
        // At a minimum the gradient is only rounding error, so it is checked where training starts.
        let check = || check_gradient(&Network::seeded(shape.clone(), self.seed, 1.0), examples.samples(), task);
        let log = TrainingLog {
            outcome: first.expect("at least one network is trained"),
            gradient_check: self.check_gradient.then(check).transpose()?,
        };
        let network = LagNetwork { window, guard: examples.guard, ensemble: Ensemble { networks } };
        Ok((network, log))
    }
}

/// The last few lags, and those around one and two cycles back where the history is long enough to learn them.
pub(crate) fn usual_lags(count: usize, periods: [Option<usize>; 2]) -> Vec<usize> {
    let mut lags: Vec<usize> = (1..=(count / 10).clamp(1, 6)).collect();
    for (period, cycles) in periods.into_iter().zip([4, 3]).filter_map(|(period, cycles)| Some((period?, cycles))) {
        if count >= cycles * period {
            lags.extend([period - 1, period, period + 1]);
        }
        if count >= (cycles + 2) * period {
            lags.extend([2 * period, 2 * period + 1]);
        }
    }
    lags.sort_unstable();
    lags.dedup();
    lags
}
