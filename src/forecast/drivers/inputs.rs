//! How the automatic model reads covariates: held to the range that it knows, and measured from their ordinary state.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::encoding::{MOST_CATEGORIES, commonest_codes};
use crate::error::Warning;
use crate::forecast::prepare::history::{ForecastSource, History};
use crate::forecast::prepare::stats::{self, Sums};
use crate::network::extent;
use crate::series::Covariate;

/// Past this many inputs, covariates get no bends and no echoes.
const MOST_INPUTS: usize = 96;
/// Keeps a wild value from swamping the rest.
const LARGEST_INPUT: f32 = 8.0;

/// What is known of one covariate over all keys.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CovariateReading {
    scale: CovariateScale,
    /// The value under which the series is always zero, as on a day that a shop is shut.
    pub closes_at: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum CovariateScale {
    /// The codes that were seen, the commonest first.
    Categories(Vec<f64>),
    /// It has two values at most.
    Flag { off: f64, on: f64 },
    /// Read as the distance from a key's usual value, in `unit`s, of which `reach` has been seen.
    Number { log: bool, unit: f64, reach: (f32, f32), known: (f64, f64) },
}

/// One covariate in one key's history.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct KeyRange {
    pub ordinary: f64,
    /// The least and the greatest value whose effect is known, from this key or from the others.
    known: (f64, f64),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct DriverInput {
    pub column: usize,
    form: InputForm,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
enum InputForm {
    Is(f64),
    /// The measure this many steps before, or after if negative.
    Shifted(isize),
    /// How far the measure is above this.
    Above(f32),
    /// The measure's mean over this many steps.
    Recent(usize),
}

/// Inputs of one covariate that are kept or dropped together.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct InputGroup {
    pub inputs: Range<usize>,
    /// False for a covariate's bends and its echoes in nearby steps.
    pub is_main: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CovariateInputs {
    pub readings: Vec<CovariateReading>,
    pub inputs: Vec<DriverInput>,
    pub groups: Vec<InputGroup>,
}

fn past<'a>(history: &'a History, column: usize) -> &'a [f64] {
    &history.covariates[column][..history.values.len()]
}

fn median(values: &[f64]) -> f64 {
    *values.to_vec().select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

fn bend(value: f64, log: bool) -> f64 {
    if log { value.max(f64::MIN_POSITIVE).ln() } else { value }
}

impl CovariateReading {
    fn new(source: ForecastSource, histories: &[History], column: usize) -> Self {
        let pasts = || histories.iter().map(|history| past(history, column));
        let (low, high) = pasts().map(extent).fold((f64::MAX, f64::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        let is_category = source.series.covariates[column].categories.is_some();
        let codes = if is_category {
            commonest_codes(source.series, column, |index| source.visible(index))
        } else {
            Vec::new()
        };
        let states = if is_category { &codes[..codes.len().min(MOST_CATEGORIES)] } else { &[low, high] };
        let closes_at = states.iter().copied().find(|&state| closes(histories, column, state));
        let scale = if is_category {
            let (shut, open): (Vec<f64>, Vec<f64>) = codes.iter().partition(|&&code| Some(code) == closes_at);
            CovariateScale::Categories([open, shut].concat())
        } else if low == high || pasts().flatten().all(|&value| value == low || value == high) {
            let (off, on) = if closes_at == Some(low) { (high, low) } else { (low, high) };
            CovariateScale::Flag { off, on }
        } else {
            let log = low > 0.0 && pasts().map(extent).all(|(low, high)| high < 20.0 * low);
            let (span, mut squares, mut count) = (bend(high, log) / 2.0 - bend(low, log) / 2.0, 0.0, 0.0);
            let mut reach = (0.0f64, 0.0f64);
            for past in pasts() {
                let usual = bend(median(past), log) / span;
                for distance in past.iter().map(|&value| bend(value, log) / span - usual) {
                    (squares, count) = (squares + distance * distance, count + 1.0);
                    reach = (reach.0.min(distance), reach.1.max(distance));
                }
            }
            let deviation = f64::max(squares / count, 1e-18).sqrt();
            // A little wider, so that rounding leaves no value that was seen outside.
            let reach = ((1.001 * reach.0 / deviation) as f32, (1.001 * reach.1 / deviation) as f32);
            CovariateScale::Number { log, unit: deviation * span, reach, known: (low, high) }
        };
        Self { scale, closes_at }
    }

    fn range(&self, past: &[f64]) -> KeyRange {
        match self.scale {
            CovariateScale::Categories(ref codes) => {
                KeyRange { ordinary: codes.first().copied().unwrap_or(0.0), known: (f64::MIN, f64::MAX) }
            }
            CovariateScale::Flag { off, on } => KeyRange { ordinary: off, known: (off.min(on), off.max(on)) },
            CovariateScale::Number { log, unit, reach, known } => {
                let (ordinary, own) = (median(past), extent(past));
                let [low, high] = [reach.0, reach.1].map(|distance| {
                    let bent = bend(ordinary, log) + unit * f64::from(distance);
                    if log { bent.exp() } else { bent }.clamp(known.0, known.1)
                });
                KeyRange { ordinary, known: (low.min(own.0), high.max(own.1)) }
            }
        }
    }

    /// How far each value is from the ordinary one. Any other category that was seen is 1 away.
    fn measure(&self, values: &[f64], range: KeyRange) -> Vec<f32> {
        let held = values.iter().map(|value| value.clamp(range.known.0, range.known.1));
        match self.scale {
            CovariateScale::Categories(ref codes) => {
                let others = &codes[codes.len().min(1)..codes.len().min(MOST_CATEGORIES)];
                held.map(|code| f32::from(others.contains(&code))).collect()
            }
            CovariateScale::Flag { off, on } if off == on => vec![0.0; values.len()],
            CovariateScale::Flag { off, on } => held.map(|value| ((value - off) / (on - off)) as f32).collect(),
            CovariateScale::Number { log, unit, .. } => {
                let usual = bend(range.ordinary, log);
                held.map(|value| (((bend(value, log) - usual) / unit) as f32).clamp(-LARGEST_INPUT, LARGEST_INPUT))
                    .collect()
            }
        }
    }

    /// For the first of `values` whose effect is not known. There is no `range` if the covariate has no effect at all.
    pub(crate) fn warning(&self, covariate: &Covariate, range: Option<KeyRange>, values: &[f64]) -> Option<Warning> {
        let name = &covariate.name;
        if let (CovariateScale::Categories(codes), Some(names)) = (&self.scale, &covariate.categories) {
            let unseen = values.iter().filter(|code| !codes.contains(code)).find(|&&code| code >= 0.0)?;
            let label =
                names.get(*unseen as usize).map_or("a new category".to_owned(), |label| format!("`{label:.80}`"));
            let message =
                format!("the covariate `{name}` has {label}, which its history does not, so that has no effect");
            return Some(Warning::new("unseen_category", message));
        }
        let (low, high) = range?.known;
        let outside = values.iter().find(|value| !(low..=high).contains(value))?;
        let nearest = outside.clamp(low, high) as f32;
        let message = format!(
            "the covariate `{name}` is {outside}, outside the range that it has had, so it has the effect of {nearest}"
        );
        Some(Warning::new("covariate_out_of_range", message))
    }
}

/// Whether the series is zero whenever a covariate is in this state, far more often than its other zeros explain.
fn closes(histories: &[History], column: usize, state: f64) -> bool {
    let (mut expected, mut found, mut count) = (0.0, 0.0, 0.0);
    for history in histories {
        // Steps and steps that are not zero, out of the state and in it.
        let mut tallies = [(0.0, 0.0); 2];
        for (&value, &covariate) in
            history.values.iter().zip(past(history, column)).filter(|(value, _)| !value.is_nan())
        {
            let tally = &mut tallies[usize::from(covariate == state)];
            *tally = (tally.0 + 1.0, tally.1 + f64::from(value != 0.0));
        }
        let [(others, busy), (steps, exceptions)] = tallies;
        expected -= steps * (1.0 - busy / (others + 1.0)).ln();
        (found, count) = (found + exceptions, count + steps * busy / (others + 1.0));
    }
    expected > 8.0 && found <= 0.005 * count
}

impl CovariateInputs {
    /// `steps_a_day` is 1 for longer steps.
    pub(crate) fn new(source: ForecastSource, histories: &[History], steps_a_day: usize) -> Self {
        let covariates = &source.series.covariates;
        let readings = (0..covariates.len()).map(|column| CovariateReading::new(source, histories, column)).collect();
        let mut all = Self { readings, ..Self::default() };
        for column in 0..covariates.len() {
            let forms = match &all.readings[column].scale {
                CovariateScale::Categories(codes) => {
                    codes.iter().take(MOST_CATEGORIES).skip(1).map(|&code| InputForm::Is(code)).collect()
                }
                _ => vec![InputForm::Shifted(0)],
            };
            all.add(column, &forms, true);
        }
        let spans: &[usize] = if steps_a_day > 1 { &[steps_a_day / 4, steps_a_day, 3 * steps_a_day] } else { &[6] };
        for (column, covariate) in covariates.iter().enumerate() {
            let reading = &all.readings[column];
            let mut bends = Vec::new();
            if matches!(reading.scale, CovariateScale::Number { .. }) {
                let measure = |history| reading.measure(past(history, column), reading.range(past(history, column)));
                let mut seen: Vec<f32> =
                    histories.iter().step_by(histories.len().div_ceil(50)).flat_map(measure).collect();
                let (low, high) = stats::range(&seen);
                bends.extend([0.15, 0.5, 0.85].map(|share| stats::quantile_in_place(&mut seen, share)));
                bends.retain(|&bend| low < bend && bend < high);
                bends.dedup();
            }
            all.add(column, &bends.into_iter().map(InputForm::Above).collect::<Vec<_>>(), false);
            let recent = spans.iter().filter(|&&span| span > 1).map(|&span| InputForm::Recent(span));
            let next = covariate.known_ahead.then_some(InputForm::Shifted(-1));
            all.add(column, &recent.chain(next).chain([InputForm::Shifted(1)]).collect::<Vec<_>>(), false);
        }
        all
    }

    /// Lets a covariate act this many steps later.
    pub(crate) fn add_lead(&mut self, column: usize, steps: usize) {
        self.add(column, &[InputForm::Shifted(steps as isize)], true);
    }

    fn add(&mut self, column: usize, forms: &[InputForm], is_main: bool) {
        let inputs = self.inputs.len()..self.inputs.len() + forms.len();
        if !forms.is_empty() && inputs.end <= MOST_INPUTS * if is_main { 3 } else { 1 } {
            self.inputs.extend(forms.iter().map(|&form| DriverInput { column, form }));
            self.groups.push(InputGroup { inputs, is_main });
        }
    }

    pub(crate) fn ranges(&self, history: &History) -> Vec<KeyRange> {
        self.readings.iter().enumerate().map(|(column, reading)| reading.range(past(history, column))).collect()
    }

    pub(crate) fn measure(&self, column: usize, values: &[f64], range: KeyRange) -> Vec<f32> {
        self.readings[column].measure(values, range)
    }

    /// Each input's first `steps` values, or none for one that is not `wanted`.
    pub(crate) fn read(
        &self,
        covariates: &[Vec<f64>],
        ranges: &[KeyRange],
        steps: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<Vec<f32>> {
        let mut measures = vec![None; self.readings.len()];
        let read = |(nth, &DriverInput { column, form }): (usize, &DriverInput)| {
            if !wanted(nth) {
                return Vec::new();
            }
            let values = &covariates[column];
            let measure = measures[column].get_or_insert_with(|| self.measure(column, values, ranges[column]));
            match form {
                InputForm::Is(code) => values[..steps].iter().map(|&value| f32::from(value == code)).collect(),
                InputForm::Shifted(lag) => {
                    (0..steps).map(|at| measure[at.saturating_add_signed(-lag).min(measure.len() - 1)]).collect()
                }
                InputForm::Above(bend) => {
                    measure[..steps].iter().map(|value| (value - bend).max(0.0) - (-bend).max(0.0)).collect()
                }
                InputForm::Recent(span) => {
                    let sums = Sums::new(measure);
                    (1..=steps).map(|end| sums.mean_before(end, span)).collect()
                }
            }
        };
        self.inputs.iter().enumerate().map(read).collect()
    }

    /// The steps, of the first `steps`, on which some covariate says that there is nothing.
    pub(crate) fn closed<'a>(&'a self, covariates: &'a [Vec<f64>], steps: usize) -> impl Iterator<Item = usize> + 'a {
        let closers =
            self.readings.iter().zip(covariates).filter_map(|(reading, values)| Some((reading.closes_at?, values)));
        closers.flat_map(move |(state, values)| (0..steps).filter(move |&at| values[at] == state))
    }
}
