//! The automatic model's small networks, trained on the series itself and run recursively.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use super::prepare::Prepared;
use super::recursion::{Examples, LagNetwork, LagWindow};
use super::stats;
use crate::error::Result;
use crate::network::{Decay, Ensemble, GradientCheck, Lm, LmSettings, Network, Outcome, Shape, check_gradient};
use crate::progress::Share;

const MOST_WINDOWS: usize = 1000;

thread_local! {
    static LM: RefCell<Lm> = RefCell::default();
}

/// How to train a few tanh networks with a linear path beside them.
#[derive(Debug, Clone, Copy)]
pub struct Schooling {
    /// 0 leaves a linear autoregression.
    pub hidden: usize,
    pub repeats: usize,
    pub seed: u64,
    pub epochs: usize,
    pub check_gradient: bool,
}

/// How the first network's training went.
pub struct Lesson {
    pub outcome: Outcome,
    pub gradient_check: Option<GradientCheck>,
}

impl Schooling {
    /// Goes on from the networks of `warm` where it has them.
    pub fn train(
        self,
        window: LagWindow,
        examples: Examples,
        warm: Option<&LagNetwork>,
        share: Share,
    ) -> Result<(LagNetwork, Lesson)> {
        let hidden: &[usize] = if self.hidden > 0 { &[self.hidden] } else { &[] };
        let shape = Shape { skip: self.hidden > 0, ..Shape::new(window.width(), hidden, 1) };
        let decay = Decay::Relative(if self.hidden > 0 { 60.0 } else { 1.0 });
        let settings =
            LmSettings { decay, skip_decay: 0.3, huber: Some(1.5), damping: 1.0, tolerance: 3e-3, stalls: 1 };
        let (mut networks, mut first) = (Vec::with_capacity(self.repeats), None);
        for index in 0..self.repeats {
            let earlier =
                warm.and_then(|warm| warm.ensemble.networks.get(index)).filter(|network| network.shape == shape);
            let seeded = || Network::seeded(shape.clone(), self.seed.wrapping_add(index as u64), 0.5);
            let mut network = earlier.map_or_else(seeded, Network::clone);
            let share = share.nth(index, self.repeats);
            let outcome =
                LM.with_borrow_mut(|lm| lm.fit(&mut network, examples.samples(), &settings, self.epochs, share))?;
            first.get_or_insert(outcome);
            networks.push(network);
        }
        // At a minimum the gradient is only rounding error, so it is checked where training starts.
        let check = || check_gradient(&Network::seeded(shape.clone(), self.seed, 1.0), examples.samples(), share);
        let lesson = Lesson {
            outcome: first.expect("at least one network is trained"),
            gradient_check: self.check_gradient.then(check).transpose()?,
        };
        let network = LagNetwork { window, guard: examples.guard, ensemble: Ensemble { networks } };
        Ok((network, lesson))
    }
}

/// The last few lags, and those around one and two cycles back where the history is long enough to learn them.
pub fn usual_lags(count: usize, periods: [Option<usize>; 2]) -> Vec<usize> {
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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OwnNetworks(pub Box<LagNetwork>);

impl OwnNetworks {
    pub fn window(series: &Prepared, count: usize) -> LagWindow {
        let periods = series.main_periods();
        let level_span = periods[0].unwrap_or(0).max(4).min(count / 4).max(1);
        let extras = if series.profiles.is_empty() { 0 } else { 2 };
        LagWindow { lags: usual_lags(count, periods), means: Vec::new(), level_span, anchor: [0.0, 0.0], extras }
    }

    /// None if gaps leave too few windows.
    pub fn train(
        series: &Prepared,
        window: &LagWindow,
        schooling: Schooling,
        warm: Option<&Self>,
        share: Share,
    ) -> Result<Option<(Self, Lesson)>> {
        let stretch = window.stretch(&series.adjusted, &series.known, MOST_WINDOWS);
        if stretch.targets.len() < 8 {
            return Ok(None);
        }
        let season = season_inputs(series);
        let examples = window.examples(&[stretch], |_, position, inputs| season(position, inputs));
        let (network, lesson) = schooling.train(window.clone(), examples, warm.map(|warm| &*warm.0), share)?;
        Ok(Some((Self(Box::new(network)), lesson)))
    }

    /// Whether the series has just moved further from its level than training prepared the networks for. They would
    /// expect the old level back, so the prior then forecasts alone.
    pub fn meets_a_break(&self, series: &Prepared) -> bool {
        let recent = stats::last(&series.adjusted, self.0.window.level_span);
        let by_trend = stats::slope(&series.adjusted) * recent.len().saturating_sub(3) as f32 / 2.0;
        (stats::median(stats::last(recent, 3)) - stats::mean(recent) - by_trend).abs() > 3.0 * self.0.guard.unit
    }

    pub fn forecast(&self, series: &Prepared, steps: usize) -> Vec<f32> {
        self.0.continue_from(&series.adjusted, steps, season_inputs(series))
    }
}

/// The profile at the step forecast and at the one before, which lets a network mend the profile's size.
fn season_inputs(series: &Prepared) -> impl Fn(usize, &mut [f32]) {
    let gain = 0.5 / (series.profiles.iter().map(|profile| profile.size()).sum::<f32>() + 1e-6);
    move |position, inputs| {
        inputs.iter_mut().zip([position, position - 1]).for_each(|(input, at)| *input = gain * series.season(at));
    }
}
