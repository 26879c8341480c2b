//! One key's automatic model: the covariates' effects, and a blend for what they leave.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::blend::{Blend, BlendSettings};
use crate::error::Result;
use crate::forecast::drivers::effects::Effects;
use crate::forecast::lagged::small_net::TrainingLog;
use crate::forecast::prepare::history::History;
use crate::forecast::prepare::prepared::SeasonHints;
use crate::progress::Task;
use crate::series::Covariate;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Automatic {
    pub blend: Blend,
    pub effects: Option<Effects>,
}

impl Automatic {
    pub(crate) fn train(
        history: &History,
        covariates: &[Covariate],
        hints: &SeasonHints,
        settings: BlendSettings,
        task: Task,
    ) -> Result<(Self, Option<TrainingLog>)> {
        // Cycles are sought only in what the covariates leave, lest an offer every tenth day pass for a season.
        let calendar = SeasonHints { search: hints.search && covariates.is_empty(), ..hints.clone() };
        let (mut blend, mut effects) = (Blend::untrained(&history.values, &calendar), None);
        let mut rest = Cow::Borrowed(&history.values[..]);
        for _ in 0..if covariates.is_empty() { 0 } else { 2 } {
            effects = Effects::fit(history, covariates, &blend.seasons, settings.horizon, task)?;
            rest = without_effects(effects.as_ref(), history, 0).0;
            let earlier = std::mem::replace(&mut blend, Blend::untrained(&rest, hints));
            if earlier.seasons.periods == blend.seasons.periods {
                break;
            }
        }
        let log = blend.train(&rest, hints.pace, settings, task)?;
        Ok((Self { blend, effects }, log))
    }
}

/// The history less the covariates' effects, and those effects on the steps to forecast.
pub(crate) fn without_effects<'a>(
    effects: Option<&Effects>,
    history: &'a History,
    shift: i64,
) -> (Cow<'a, [f64]>, Vec<f32>) {
    let Some(effects) = effects else { return (Cow::Borrowed(&history.values), Vec::new()) };
    let mut sizes = effects.on(history, shift);
    let ahead = sizes.split_off(history.values.len());
    (history.values.iter().zip(sizes).map(|(&value, size)| effects.moved(value, -size)).collect(), ahead)
}
