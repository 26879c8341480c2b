//! A window on the series, and the steps that it is asked about.

use super::patches::{self, PATCH};
use super::squash::{bound, rough_log, squash};
use super::statistics;
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats;
use crate::forecast::prior::demand::Demand;
use crate::forecast::prior::experts::{self, Experts, Opinion};
use crate::forecast::prior::head::{self, CORRECTIONS, StepFrame};
use crate::network::sequence::{SequenceBatch, SequenceShape};

const OF_EXPERT: usize = 4;
const OF_STEP: usize = OF_EXPERT * experts::COUNT + CORRECTIONS + 20;
/// A rule that is further than this many errors from the rest is held there.
const WILDEST_OPTION: f32 = 60.0;
const UNTRIED_REACH: f32 = WILDEST_OPTION / 3.0;

pub(crate) fn shape(width: usize, layers: usize, head_width: usize) -> SequenceShape {
    SequenceShape {
        summary_inputs: statistics::COUNT,
        token_inputs: patches::TOKEN_INPUTS,
        question_inputs: OF_STEP,
        width,
        layers,
        head_width,
        outputs: head::OUTPUTS,
    }
}

/// The furthest step that pretraining asks about.
pub(crate) fn reach(pace: Pace) -> usize {
    match pace {
        Pace::Yearly => 32,
        Pace::Quarterly | Pace::Monthly => 64,
        Pace::Weekly => 112,
        Pace::Daily => 400,
        Pace::Hourly | Pace::Minutely | Pace::Unknown => 768,
    }
}

/// The experts' mean, in which those with the least `errors` weigh most. `unit` is the least of all.
fn reference(opinions: &[Option<Opinion>], errors: &[Option<f32>], unit: f32) -> f32 {
    let values = || opinions.iter().zip(errors).filter_map(|(opinion, &error)| Some((opinion.as_ref()?.value, error)));
    let best = values().find(|&(_, error)| error.is_some_and(|error| error <= unit)).map(|(value, _)| value);
    // One that is untried must not drag the mean so far that the best is held back as wild.
    let held =
        |value: f32| best.map_or(value, |best| value.max(best - UNTRIED_REACH * unit).min(best + UNTRIED_REACH * unit));
    let weighed =
        values().map(|(value, error)| error.map_or((held(value), 0.15), |error| (value, (unit / error).powi(4))));
    let (sum, total) = weighed.fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + weight * value, total + weight));
    sum / total
}

pub(crate) struct PriorWindow<'a> {
    series: &'a Prepared,
    periods: [Option<usize>; 2],
    reach: usize,
    experts: Experts,
    /// Per step: over the whole history, the last two cycles and the last few points.
    slopes: [f32; 3],
    mean: f32,
    demand: Option<Demand>,
    past_tokens: usize,
    /// The series, and the steps asked about so far.
    pub batch: SequenceBatch,
}

impl<'a> PriorWindow<'a> {
    /// For steps up to `furthest`.
    pub(crate) fn new(series: &'a Prepared, pace: Pace, furthest: usize) -> Self {
        let (values, periods, reach) = (&series.adjusted[..], series.main_periods(), reach(pace));
        let experts = Experts::new(series, periods);
        let (tokens, past_tokens) = patches::tokens(series, &experts, furthest.min(reach));
        let batch = SequenceBatch {
            summaries: statistics::of(series, periods, pace),
            sequences: std::iter::once(0..tokens.len() / patches::TOKEN_INPUTS).collect(),
            tokens,
            ..SequenceBatch::default()
        };
        let widths = [values.len(), (2 * periods[0].unwrap_or(1)).max(12), 5];
        let slopes = widths.map(|width| stats::slope(stats::last(values, width)));
        let (mean, demand) = (stats::mean(values), Demand::new(series));
        Self { series, periods, reach, experts, slopes, mean, demand, past_tokens, batch }
    }

    /// The plain estimate of the step `ahead`, for a series of small counts.
    pub(crate) fn plain_rate(&self, ahead: usize) -> Option<f32> {
        Some(self.demand.as_ref()?.rate(self.series.season(self.series.adjusted.len() - 1 + ahead)))
    }

    /// Adds the question about the step `ahead` to the batch, and gives what its outputs refer to.
    pub(crate) fn ask(&mut self, ahead: usize) -> StepFrame {
        let (series, judged) = (self.series, ahead.min(self.reach));
        let (count, cycle) = (series.adjusted.len(), self.periods[0].unwrap_or(1));
        let (target, run) = (count - 1 + ahead, judged as f32);
        let season = series.season(target);
        let opinions = self.experts.opinions(ahead, judged, season);
        // Few trials can all be lucky, so the unit stays nearer a typical step on a short history.
        let slack = 0.002 + 1.0 / count as f32;
        let errors = opinions.map(|opinion| {
            opinion?.errors.map(|errors| [errors.overall, errors.lately, errors.far].map(|error| error + slack))
        });
        let typical = errors.map(|errors| errors.map(|[overall, _, far]| f32::midpoint(overall, far)));
        let unit = typical.into_iter().flatten().reduce(stats::lesser).unwrap_or(1.0);
        let reference = reference(&opinions, &typical, unit);

        let mut inputs = [0.0; OF_STEP];
        let (mut options, mut excesses) = ([0.0; experts::COUNT], [None; experts::COUNT]);
        for (index, opinion) in opinions.iter().enumerate() {
            let Some(opinion) = opinion else { continue };
            let [overall, lately, far] =
                errors[index].map_or([0.5; 3], |errors| errors.map(|error| rough_log(error / unit)));
            options[index] =
                stats::median_of_three(-WILDEST_OPTION, (opinion.value - reference) / unit, WILDEST_OPTION);
            excesses[index] = Some([overall, lately - overall, far]);
            let told = [
                1.5 * squash(options[index]),
                squash(4.0 * (overall + far)) - 0.7,
                lately - overall,
                squash(5.0 * (far - overall)),
            ];
            inputs[OF_EXPERT * index..][..OF_EXPERT].copy_from_slice(&told);
        }

        let long_season = series.profiles.iter().skip(1).map(|profile| profile.at(target)).sum::<f32>();
        let bend = season - f32::midpoint(series.season(target + 1), series.season(target - 1));
        let [overall, cyclic, fresh] = self.slopes;
        let terms: [f32; CORRECTIONS] = [
            overall * run,
            cyclic * run.min(2.0 * cycle as f32 + 12.0),
            fresh * run.min(5.0),
            season,
            season - series.season(count - 1),
            long_season,
            bend,
            self.mean - reference,
        ];
        let corrections = terms.map(|term| squash(term / unit));
        let floor = series.zero.map(|zero| zero - season);
        let rate = series.is_intermittent().then(|| self.plain_rate(ahead)).flatten();
        let sparse = self.demand.as_ref().zip(rate).map_or([0.0; 3], |(demand, rate)| {
            [rate / unit, demand.recent / demand.usual, rate / demand.recent]
                .map(|ratio| rough_log(ratio.clamp(0.03, 30.0)))
        });
        let phase = std::f32::consts::TAU * (ahead % cycle) as f32 / cycle as f32;
        let rest = [
            rough_log(unit),
            squash(reference),
            squash(reference / unit),
            squash(season),
            rough_log(run) - 2.0,
            1.0 / run,
            squash(4.0 * run / cycle as f32) * 0.5,
            squash(4.0 * run / count as f32),
            (run / 24.0).min(4.0),
            run / 200.0,
            ((judged - 1) % PATCH) as f32 / 8.0 - 1.0,
            1.0,
            phase.cos(),
            f32::from(ahead.is_multiple_of(cycle)),
            floor.map_or(-3.0, |floor| squash(((floor - reference) / unit).max(-15.0))) + 3.0,
            sparse[0],
            sparse[1],
            sparse[2],
            f32::from(errors[experts::COUNT - 1].is_some()),
            f32::from(errors[experts::COUNT - 1 - experts::PER_PERIOD].is_some()),
        ];
        inputs[OF_EXPERT * experts::COUNT..][..CORRECTIONS].copy_from_slice(&corrections);
        inputs[OF_EXPERT * experts::COUNT + CORRECTIONS..].copy_from_slice(&rest);
        bound(&mut inputs);
        self.batch.questions.extend(inputs);
        self.batch.subjects.push(self.past_tokens + (judged - 1) / PATCH);
        let curvature = series.scaling.log.map_or(0.0, |_| series.scaling.unit as f32 * unit);
        StepFrame { reference, unit, options, excesses, corrections, floor, rate, curvature }
    }
}
