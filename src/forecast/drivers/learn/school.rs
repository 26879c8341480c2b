//! One training of the drivers' network: first what all keys share, on a sample of them, and then each key's own.

use std::ops::Range;

use rayon::prelude::*;

use super::direct::{DirectCourse, unsteadiness};
use super::layers;
use super::lesson::{Lesson, Spans};
use super::recurrence::DateTable;
use super::slopes::Proof;
use crate::error::Result;
use crate::forecast::drivers::complete::complete_covariates;
use crate::forecast::drivers::dates::clock::{DateClock, Grain};
use crate::forecast::drivers::dates::holidays::Holidays;
use crate::forecast::drivers::dates::period_terms::PeriodTerms;
use crate::forecast::drivers::dates::terms::TermFamily;
use crate::forecast::drivers::effects::{DirectPath, Drivers, KeyEffects, StepEffects};
use crate::forecast::drivers::hidden::KeySteps;
use crate::forecast::drivers::inputs::CovariateInputs;

use crate::forecast::prepare::history::{ForecastSource, History};
use crate::forecast::prepare::plain::plain_rule;
use crate::forecast::prepare::prepared::{SeasonHints, survey};
use crate::forecast::prepare::scaling::is_intermittent;
use crate::forecast::prepare::stats;
use crate::limits::Need;
use crate::network::extent;
use crate::progress::Task;
use crate::series::Series;

/// The shared weights learn from about this many points, spread over the keys, or from fewer with many covariates.
const MOST_POINTS: usize = 250_000;
const MOST_CELLS: usize = 1_500_000;
/// Enough for three years of hours.
const LONGEST_LESSON: usize = 27_000;
/// In a shorter history, only holidays are sought among the dates.
const LEAST_DAYS: i64 = 85;
/// With this many points, a key can have bends and echoes of its own.
const LEAST_FOR_DETAIL: usize = 400;
/// With this few keys, it is cheap to try effects that add beside effects that multiply.
const FEW_KEYS: usize = 8;
/// That a covariate matters at all takes more proof than that one key differs in it.
const SHARED_PROOF: Proof = Proof { on_folds: 1.2, overall: 6.0 };
const OWN_PROOF: Proof = Proof { on_folds: 1.5, overall: 0.0 };
/// For a covariate that does nothing for the keys together. Among thousands of keys, some pass a mild test by chance.
const LONE_PROOF: Proof = Proof { on_folds: 2.0, overall: 14.0 };

pub(crate) struct DriverSettings<'a> {
    pub hints: &'a SeasonHints,
    pub holidays: &'a Holidays,
    pub horizon: usize,
    pub seed: u64,
}

/// The shared weights, and what it takes to add a key's own.
pub(crate) struct School<'a> {
    pub drivers: Drivers,
    source: ForecastSource<'a>,
    hints: &'a SeasonHints,
    spans: Spans,
    dates: Option<DateTable<'a>>,
}

/// How many of a key's latest points the network learns from.
pub(crate) fn lesson_length(hints: &SeasonHints) -> usize {
    survey(hints).max(LONGEST_LESSON)
}

/// What the shared weights take, at most.
pub(crate) fn shared_need(series: &Series, has_holidays: bool) -> Need {
    let (covariates, keys) = (series.covariates.len(), series.tracks.len());
    let points = series.points().min(keys * LONGEST_LESSON).min(most_points(series) + LONGEST_LESSON) as f64;
    let inputs = (10 * covariates).min(100 + covariates) as f64;
    let layers = if covariates > 0 || has_holidays { (points * 1e-5).min(0.2) } else { 0.0 };
    Need::new(
        points * (2e-7 + inputs * 1e-7) + layers,
        points * (60.0 + 20.0 * inputs + 200.0 * f64::from(has_holidays)),
    )
}

fn most_points(series: &Series) -> usize {
    MOST_POINTS.min(MOST_CELLS / series.covariates.len().max(1))
}

/// A key's steps, from the start of its history to the end of its forecast.
pub(crate) fn key_steps<'a>(source: ForecastSource<'a>, index: usize, history: &History) -> KeySteps<'a> {
    let track = &source.series.tracks[index];
    KeySteps {
        key: &track.key,
        labels: &track.labels,
        clock: DateClock::of(&source.series.calendar),
        terms: None,
        first_slot: history.first_slot,
        count: history.values.len() + history.steps(),
    }
}

/// The terms of the periods that most keys' forecasts read: the latest, and the next `horizon` steps.
pub(crate) fn latest_terms(
    drivers: &Drivers,
    source: ForecastSource,
    hints: &SeasonHints,
    horizon: usize,
) -> Option<PeriodTerms> {
    let (calendar, steps) = (&source.series.calendar, source.series.steps()?);
    let (clock, end) = (DateClock::of(calendar)?, steps.end - source.hidden as i64);
    let start = steps.start.max(end - survey(hints) as i64);
    let slots = calendar.local_step(start)..calendar.local_step(end + horizon as i64) + 1;
    Some(PeriodTerms::new(&clock, &drivers.holidays, clock.periods(slots)))
}

/// Sales that returns now and then take just below zero are still sales.
fn is_signed(values: &[f64]) -> bool {
    let (low, high) = extent(values);
    low < 0.0 && low < -0.05 * high
}

fn lesson<'a>(
    drivers: &Drivers,
    steps: KeySteps<'a>,
    history: &History,
    hints: &SeasonHints,
    spans: Spans,
) -> Lesson<'a> {
    let (values, count) = (&history.values, history.values.len());
    let adds = drivers.adds || is_signed(values) || hints.suited_to(values).signed;
    Lesson::new(KeySteps { count, ..steps }, values, drivers.covariates.closed(&history.covariates, count), spans, adds)
}

/// For a key that was not there at training, and so has only what the others taught.
pub(crate) fn newcomer(
    drivers: &Drivers,
    source: ForecastSource,
    index: usize,
    history: &History,
    hints: &SeasonHints,
) -> KeyEffects {
    let spans = Spans::new(&source.series.calendar, hints, history.steps());
    let link = lesson(drivers, key_steps(source, index, history), history, hints, spans).link;
    KeyEffects { link, ranges: drivers.covariates.ranges(history), own: DirectPath::default() }
}

/// The periods in which dates are sought, unless there are too few.
fn searched_periods(source: ForecastSource, clock: DateClock, settings: &DriverSettings) -> Option<Range<i64>> {
    let (series, has_holidays) = (source.series, !settings.holidays.is_empty());
    let steps = series.steps().filter(|_| settings.hints.search || has_holidays)?;
    let end = steps.end - source.hidden as i64;
    let start = steps.start.max(end - lesson_length(settings.hints) as i64);
    let periods = clock.periods(series.calendar.local_step(start)..series.calendar.local_step(end - 1) + 1);
    let least = if matches!(clock.grain, Grain::Months(_)) {
        1000
    } else if has_holidays {
        14
    } else {
        LEAST_DAYS
    };
    Some(periods).filter(|periods| clock.days(periods.end).start - clock.days(periods.start).start >= least)
}

/// Keys spread over the series, each with its history.
fn sample<'a>(source: ForecastSource<'a>, hints: &SeasonHints) -> (Vec<usize>, Vec<History<'a>>) {
    let (series, length) = (source.series, lesson_length(hints));
    let usable = (0..series.tracks.len()).filter(|&index| series.tracks[index].error.is_none());
    let mut keys: Vec<usize> = usable.collect();
    // At random, since a stride could meet the same product in every store.
    fastrand::Rng::with_seed(0).shuffle(&mut keys);
    let mut room = most_points(series) as isize;
    keys.retain(|&index| {
        let fits = room > 0;
        room -= source.visible(index).min(length) as isize;
        fits
    });
    let history = |index: usize| {
        let mut history = source.history(index, length, 0).filter(|history| plain_rule(&history.values).is_none())?;
        complete_covariates(&mut history, &series.covariates);
        Some((index, history))
    };
    keys.into_par_iter().filter_map(history).unzip()
}

impl<'a> School<'a> {
    /// None if the series has neither covariates nor dates to learn from.
    pub(crate) fn open(source: ForecastSource<'a>, settings: &DriverSettings<'a>, task: Task) -> Result<Option<Self>> {
        let (series, hints) = (source.series, settings.hints);
        let searched =
            DateClock::of(&series.calendar).and_then(|clock| Some((clock, searched_periods(source, clock, settings)?)));
        if searched.is_none() && series.covariates.is_empty() {
            return Ok(None);
        }
        let (keys, histories) = sample(source, hints);
        if keys.is_empty() {
            return Ok(None);
        }
        let spans = Spans::new(&series.calendar, hints, settings.horizon);
        let dates = searched
            .map(|(clock, periods)| DateTable::new(clock, PeriodTerms::new(&clock, settings.holidays, periods)));
        let terms = dates.as_ref().map(|table| &table.by_period);
        let mut drivers = Drivers {
            covariates: CovariateInputs::new(source, &histories, spans.day),
            holidays: settings.holidays.clone(),
            direct: DirectPath::default(),
            hidden: None,
            adds: false,
        };
        let lessons = |drivers: &Drivers| -> Vec<Lesson> {
            let of_key = |(&index, history): (&usize, &History)| {
                lesson(drivers, KeySteps { terms, ..key_steps(source, index, history) }, history, hints, spans)
            };
            keys.par_iter().zip(&histories).map(of_key).collect()
        };
        let mut learned = lessons(&drivers);
        for (column, _) in series.covariates.iter().enumerate().filter(|(_, covariate)| !covariate.known_ahead) {
            if let Some(lead) = best_lead(&mut learned, &histories, &drivers.covariates, column, settings.horizon) {
                drivers.covariates.add_lead(column, lead);
            }
        }
        let inputs = &drivers.covariates;
        let read = |history: &History| {
            inputs.read(&history.covariates, &inputs.ranges(history), history.values.len(), |_| true)
        };
        let columns: Vec<Vec<Vec<f32>>> = histories.par_iter().map(read).collect();
        let none: Vec<Vec<f32>> = histories.iter().map(|history| vec![0.0; history.values.len()]).collect();
        let groups: Vec<Range<usize>> = inputs.groups.iter().map(|group| group.inputs.clone()).collect();
        let course = DirectCourse { groups: &groups, dates: dates.as_ref(), rounds: 4, proof: &|_| SHARED_PROOF };
        drivers.direct = course.fit(&mut learned, &columns, &none, task)?;

        let may_add = |history: &History| !is_signed(&history.values) && !is_intermittent(&history.values);
        if !drivers.direct.slopes.is_empty() && keys.len() <= FEW_KEYS && histories.iter().all(may_add) {
            drivers.adds = true;
            let mut added = lessons(&drivers);
            let direct = course.fit(&mut added, &columns, &none, task)?;
            let ratio = added.iter().zip(&learned).map(|(added, factor)| added.error / factor.error).sum::<f64>()
                / keys.len() as f64;
            drivers.adds = ratio < 0.99;
            if drivers.adds {
                (drivers.direct, learned) = (direct, added);
            }
        }
        if !drivers.direct.slopes.is_empty() {
            drivers.direct.slope_doubt =
                drivers.direct.slope_doubt.hypot(unsteadiness(&drivers.direct, &learned, &columns));
        }
        let has_holiday = drivers.direct.dates.iter().any(|date| date.term >= TermFamily::AnyHoliday.first());
        if has_holiday || !drivers.direct.slopes.is_empty() {
            drivers.hidden = layers::train(&mut learned, &columns, &drivers, settings.seed, task)?;
        }
        Ok(Some(Self { drivers, source, hints, spans, dates }))
    }

    /// The key's effects and its values without them, unless it has none. `history` has no gap in its covariates.
    pub(crate) fn teach(&self, index: usize, history: &History, task: Task) -> Result<Option<(KeyEffects, Vec<f64>)>> {
        let (drivers, inputs) = (&self.drivers, &self.drivers.covariates);
        let is_alone = self.source.series.tracks.len() == 1;
        if is_alone && !drivers.has_shared_effects() {
            return Ok(None);
        }
        let terms = self.dates.as_ref().map(|table| &table.by_period);
        let steps = KeySteps { terms, ..key_steps(self.source, index, history) };
        let mut sizes = None;
        let lesson = lesson(drivers, steps, history, self.hints, self.spans);
        let mut key = KeyEffects { link: lesson.link, ranges: inputs.ranges(history), own: DirectPath::default() };
        if !is_alone {
            let mut columns = inputs.read(&history.covariates, &key.ranges, steps.count, |_| true);
            let StepEffects { sizes: shared, doubts } = drivers.shared_effects(steps, &mut columns, true);
            let open = inputs.groups.iter().filter(|group| group.is_main || steps.count >= LEAST_FOR_DETAIL);
            let gains = (inputs.inputs.len()..columns.len()).map(|input| input..input + 1);
            let varies =
                |group: &Range<usize>| columns[group.clone()].iter().any(|column| stats::deviation(column) > 0.0);
            let groups: Vec<Range<usize>> =
                open.map(|group| group.inputs.clone()).chain(gains).filter(varies).collect();
            let is_shared =
                |column: usize| drivers.direct.slopes.iter().any(|&(input, _)| inputs.inputs[input].column == column);
            let proof = |input: usize| match inputs.inputs.get(input) {
                Some(input) if !is_shared(input.column) => LONE_PROOF,
                _ => OWN_PROOF,
            };
            let dates = self.dates.as_ref();
            let course = DirectCourse { groups: &groups, dates, rounds: 2, proof: &proof };
            let (columns, shared) = ([columns], [shared]);
            key.own = course.fit(&mut [lesson], &columns, &shared, task)?;
            let ([columns], [shared]) = (columns, shared);
            sizes = Some(drivers.with_own(
                &key,
                steps,
                &history.covariates,
                &columns,
                StepEffects { sizes: shared, doubts },
                true,
            ));
        }
        if !drivers.has_shared_effects() && key.own.is_empty() {
            return Ok(None);
        }
        let effects = sizes.unwrap_or_else(|| drivers.effects(&key, steps, &history.covariates, true));
        let levels = key.link.remove(&history.values, &effects.sizes);
        Ok(Some((key, levels)))
    }
}

/// How many steps a covariate runs ahead of the series, if it clearly does.
fn best_lead(
    lessons: &mut [Lesson],
    histories: &[History],
    inputs: &CovariateInputs,
    column: usize,
    horizon: usize,
) -> Option<usize> {
    let mut strengths = vec![0.0; (2 * horizon).clamp(24, 400)];
    let mut count = 0;
    for (lesson, history) in lessons.iter_mut().zip(histories).take(50) {
        lesson.look_closely();
        let measure =
            inputs.measure(column, &history.covariates[column][..history.values.len()], inputs.ranges(history)[column]);
        let (cause, mut target) = (lesson.surprises(&measure), lesson.surprises(&lesson.residuals));
        target.iter_mut().zip(&lesson.weights).for_each(|(target, weight)| *target *= weight);
        let norm = stats::deviation(&cause) * stats::deviation(&target) + 1e-20;
        for (lag, strength) in strengths.iter_mut().enumerate().take(target.len() / 4) {
            *strength += stats::sum_pairs(&target[lag..], &cause, |a, b| a * b) / norm;
        }
        count += target.len();
    }
    let lead = (1..strengths.len()).max_by(|&a, &b| strengths[a].abs().total_cmp(&strengths[b].abs()))?;
    (strengths[lead].abs() > 4.0 * (count as f32).sqrt()).then_some(lead)
}
