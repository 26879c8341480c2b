//! One series to learn from, with a few of its future steps, through the preparation that users' series get.

use std::borrow::Cow;

use super::corpus::Corpus;
use super::kinds::{HOURLY, SeriesKind, SeriesTraits};
use super::random::Random;
use super::{distort, synthetic};
use crate::forecast::prepare::habits::without_resets;
use crate::forecast::prepare::mended;
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::plain::plain_rule;
use crate::forecast::prepare::prepared::SeasonHints;
use crate::forecast::prior::head::StepFrame;
use crate::forecast::prior::inputs::{self, PriorWindow};
use crate::network::extent;
use crate::network::sequence::SequenceBatch;

const MOST_QUESTIONS: usize = 24;

pub(super) struct Example {
    pub batch: SequenceBatch,
    /// For each question, its frame and what happened.
    pub answers: Vec<(StepFrame, f32)>,
    /// Of each question.
    pub weight: f32,
}

impl Example {
    pub(super) fn draw(random: &mut Random, corpus: &Corpus) -> Self {
        loop {
            let kind = SeriesKind::draw(random);
            if let Some(example) = Self::of_kind(random, corpus, kind) {
                return example;
            }
        }
    }

    /// None if the series turns out to have nothing to learn from.
    fn of_kind(random: &mut Random, corpus: &Corpus, kind: &SeriesKind) -> Option<Self> {
        let (shortest, longest) = kind.lengths;
        let history = if random.chance(0.04) { random.scale(3.0, shortest) } else { random.scale(shortest, longest) };
        let traits = SeriesTraits::draw(random, kind, history as usize);
        let unstamped = random.chance(0.05);
        let pace = if unstamped { Pace::Unknown } else { traits.pace };
        let looks_far = random.chance(if traits.is_within_day() && history > 600.0 { 0.45 } else { 0.08 });
        let horizon = if looks_far { inputs::reach(traits.pace) } else { kind.horizon };

        let wanted = history as usize + horizon;
        let mut values = values(random, corpus, kind, &traits, wanted);
        // A real series may be shorter than was wanted.
        let horizon = if values.len() < wanted { horizon.min(values.len() / 3) } else { horizon };
        let history = values.len().checked_sub(horizon).filter(|&history| history >= 3 && horizon > 0)?;
        if extent(&values).0 >= 0.0 && traits.pace != Pace::Yearly && random.chance(0.035) {
            distort::collapse(random, &mut values, history, traits.period);
        }
        let (past, future) = values.split_at_mut(history);
        // The last period of a report is often not over yet.
        if !traits.is_within_day() && extent(past).0 > 0.0 && random.chance(0.012) {
            past[history - 1] *= random.uniform(0.05, 0.85);
        }
        distort::leave_gaps(random, past);
        let past = &past[past.iter().position(|value| !value.is_nan())?..];
        // A counter is forecast as if it will not be reset again. With its later resets, it would teach that ramps end.
        let was_reset = matches!(without_resets(past), Cow::Owned(_));
        if past[past.len() - 1].is_nan() || plain_rule(past).is_some() || was_reset {
            return None;
        }

        let hints = SeasonHints {
            pace,
            search: unstamped || traits.off_calendar || traits.pace == Pace::Minutely || random.chance(0.1),
            periods: if unstamped { Vec::new() } else { traits.calendar },
            signed: random.chance(0.03),
        };
        let (series, _) = mended::prepare(past, &mended::seasons(past, &hints));
        let mut window = PriorWindow::new(&series, pace, horizon);
        let count = (horizon * 2 / 3).clamp(1, MOST_QUESTIONS);
        let mut answers = Vec::with_capacity(count);
        for _ in 0..count {
            let near = random.chance(0.2);
            let ahead =
                if near { random.scale(1.0, horizon as f64) as usize } else { 1 + random.below(horizon) }.max(1);
            let actual = series.adjust(future[ahead - 1], ahead);
            if future[ahead - 1].is_finite() && actual.is_finite() {
                answers.push((window.ask(ahead), actual));
            }
        }
        // Many questions about one series say more than a few do, but not in proportion.
        (!answers.is_empty()).then(|| Self { batch: window.batch, answers, weight: 1.0 / (count as f32).powf(0.7) })
    }
}

fn values(random: &mut Random, corpus: &Corpus, kind: &SeriesKind, traits: &SeriesTraits, length: usize) -> Vec<f64> {
    let steps_an_hour = (HOURLY.step_seconds / kind.step_seconds) as usize;
    if (2..=12).contains(&steps_an_hour) && !traits.off_calendar && random.chance(0.4) {
        let (hours, hourly) = (length / steps_an_hour + 2, SeriesTraits::draw(random, HOURLY, 0));
        let hourly = values(random, corpus, HOURLY, &hourly, hours);
        let mut refined = distort::refined(random, &hourly, steps_an_hour);
        refined.truncate(length);
        return refined;
    }
    let is_real = !traits.off_calendar && !traits.has_working_week && random.chance(kind.real_share);
    let mut values = match is_real.then(|| corpus.draw(random, kind)).flatten() {
        None => synthetic::series(random, traits, length),
        Some(collection) => {
            let place = random.uniform(0.0, 1.0);
            let mut values = collection.stretch(random, kind, length, place);
            if random.chance(0.4) {
                // A sibling at the same time shares its weather and its holidays.
                let stranger = corpus.draw(random, kind).filter(|_| random.chance(0.4));
                let other = stranger.unwrap_or(collection).stretch(random, kind, values.len(), place);
                distort::mix(random, &mut values, &other);
            }
            distort::vary(random, &mut values, kind.step_seconds);
            values
        }
    };
    let has_weekends = traits.is_within_day() || traits.pace == Pace::Daily && !traits.has_working_week;
    if has_weekends && !traits.off_calendar && random.chance(if traits.is_within_day() { 0.12 } else { 0.03 }) {
        distort::keep_office_hours(random, &mut values, kind.step_seconds);
    }
    values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
    values
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forecast::prior::head::{OUTPUTS, StepOutputs};

    #[test]
    fn every_generated_example_is_finite() {
        let mut random = Random(fastrand::Rng::with_seed(7));
        for Example { batch, answers, .. } in (0..400).map(|_| Example::draw(&mut random, &Corpus::default())) {
            let slopes =
                answers.iter().flat_map(|(frame, actual)| StepOutputs::new(frame, [0.0; OUTPUTS]).gradient(*actual).0);
            assert!(
                [batch.summaries, batch.tokens, batch.questions, slopes.collect()]
                    .concat()
                    .iter()
                    .all(|x| x.is_finite())
            );
        }
    }
}
