//! Rolling origins: the one walk by which a model is tried on its series' own past.

use crate::error::Result;

/// Evenly spaced points in a history from which to forecast.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Origins {
    /// How many of the latest points the oldest origin hides.
    deepest: usize,
    /// None hides fewer.
    shallowest: usize,
    stride: usize,
}

impl Origins {
    /// The starts of `count` consecutive windows of `span` steps, of which the last ends with the history.
    pub(crate) fn windows(count: usize, span: usize) -> Self {
        Self::stepping(count, span, span)
    }

    /// The same, where each window starts `step` after the one before.
    pub(crate) fn stepping(count: usize, span: usize, step: usize) -> Self {
        Self {
            deepest: if count == 0 { 0 } else { span + (count - 1) * step },
            shallowest: span.max(1),
            stride: step.max(1),
        }
    }

    /// At most `most` origins, spread over the `latest` points.
    pub(crate) fn within(latest: usize, most: usize) -> Self {
        Self { deepest: latest, shallowest: 1, stride: latest.div_ceil(most).max(1) }
    }

    /// How many of the latest points each origin hides, the oldest origin first.
    pub(crate) fn hidden(self) -> impl Iterator<Item = usize> {
        (self.shallowest..=self.deepest).rev().step_by(self.stride)
    }
}

/// At which origins a model is trained.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refit {
    AtEach,
    /// If the first gives no model, there is none.
    AtFirst,
    /// At each, until one gives a model.
    UntilTrained,
}

/// Walks the origins, oldest first, so that no model has seen what it is judged on. `train` gets the model of the
/// origin before, and gives none if there is too little to learn from. Returns the last model.
pub(crate) fn roll<Origin, Trained>(
    origins: impl Iterator<Item = Origin>,
    refit: Refit,
    mut train: impl FnMut(&Origin, Option<Trained>) -> Result<Option<Trained>>,
    mut judge: impl FnMut(&Origin, &Trained) -> Result<()>,
) -> Result<Option<Trained>> {
    let mut model = None;
    for origin in origins {
        if model.is_none() || refit == Refit::AtEach {
            model = train(&origin, model)?;
        }
        match &model {
            Some(model) => judge(&origin, model)?,
            None if refit == Refit::AtFirst => break,
            None => {}
        }
    }
    Ok(model)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origins_run_from_the_oldest_and_each_hides_something() {
        let hidden = |origins: Origins| origins.hidden().collect::<Vec<_>>();
        assert_eq!(hidden(Origins::windows(3, 4)), [12, 8, 4]);
        assert_eq!(hidden(Origins::stepping(3, 4, 1)), [6, 5, 4]);
        assert_eq!(hidden(Origins::within(10, 4)), [10, 7, 4, 1]);
        assert!(hidden(Origins::windows(0, 4)).is_empty() && hidden(Origins::windows(3, 0)).is_empty());
    }

    #[test]
    fn each_origin_is_judged_by_a_model_from_no_later() {
        let judged = |refit, deepest_that_trains: usize| {
            let mut pairs = Vec::new();
            let train = |&hidden: &usize, _| Ok((hidden <= deepest_that_trains).then_some(hidden));
            let judge = |&hidden: &usize, &model: &usize| {
                pairs.push((hidden, model));
                Ok(())
            };
            roll(Origins::windows(3, 1).hidden(), refit, train, judge).unwrap();
            pairs
        };
        assert_eq!(judged(Refit::AtEach, 3), [(3, 3), (2, 2), (1, 1)]);
        assert_eq!(judged(Refit::AtFirst, 3), [(3, 3), (2, 3), (1, 3)]);
        assert_eq!(judged(Refit::AtFirst, 2), []);
        assert_eq!(judged(Refit::UntilTrained, 2), [(2, 2), (1, 2)]);
    }
}
