//! One key's automatic model: the drivers' effects, and a blend for what they leave.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::blend::{Blend, BlendSettings};
use crate::error::Result;
use crate::forecast::drivers::effects::KeyEffects;
use crate::forecast::drivers::learn::school::School;
use crate::forecast::lagged::small_net::TrainingLog;
use crate::forecast::prepare::history::History;
use crate::forecast::prepare::prepared::{SeasonHints, survey};
use crate::forecast::prepare::stats;
use crate::progress::Task;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Automatic {
    pub blend: Blend,
    pub effects: Option<KeyEffects>,
}

impl Automatic {
    pub(crate) fn train(
        index: usize,
        history: &History,
        school: Option<&School>,
        hints: &SeasonHints,
        settings: BlendSettings,
        task: Task,
    ) -> Result<(Self, Option<TrainingLog>)> {
        let taught = school.map(|school| school.teach(index, history, task)).transpose()?.flatten();
        let (effects, levels) = match taught {
            Some((effects, levels)) => (Some(effects), Cow::Owned(levels)),
            None => (None, Cow::Borrowed(&history.values[..])),
        };
        // Cycles are sought only in what the drivers leave, lest an offer every tenth day pass for a season.
        let levels = stats::last(&levels, survey(hints));
        let mut blend = Blend::untrained(levels, hints);
        let log = blend.train(levels, hints.pace, settings, task)?;
        Ok((Self { blend, effects }, log))
    }
}
