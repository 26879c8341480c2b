//! The model that a user specifies: one kind of network on the lags that they chose, and nothing else.

use serde::{Deserialize, Serialize};

use super::forecaster::plain_rule;
use super::freaks;
use super::history::History;
use super::plan::LEAST_WINDOWS;
use super::prepare::{Hints, Prepared, Seasons, filled};
use super::profile::Profile;
use super::quantiles::Estimate;
use super::recursion::{LagNetwork, LagWindow, Lane};
use super::scaling::{Scaling, zero_share};
use super::spread::Spread;
use super::stats;
use crate::error::{Error, Result, Warning};
use crate::network::{Recipe, Report};
use crate::progress::Share;
use crate::series::Series;

/// Training rows times inputs. Past it the oldest rows are left out, which bounds memory at 256 MB.
const MOST_CELLS: usize = 64 << 20;
/// Categories beyond these share one code: none of their inputs is set.
pub const MOST_CATEGORIES: usize = 32;
/// Networks in the fit that only measures errors. A larger ensemble errs no more, so its bands stay safe.
const CALIBRATION_REPEATS: usize = 3;
const CALIBRATION_ORIGINS: usize = 160;

/// An input taken from a covariate.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CovariateInput {
    pub column: usize,
    pub lag: usize,
    /// If set, the input is 1 for this category and 0 for any other.
    pub category: Option<usize>,
    pub centre: f64,
    pub unit: f64,
}

/// Each covariate at the step forecast and at the first few lags, where it explains the lagged values.
pub fn covariate_inputs(series: &Series, lags: &[usize]) -> Vec<CovariateInput> {
    let mut inputs = Vec::new();
    for (column, covariate) in series.covariates.iter().enumerate() {
        let input = |lag, category| CovariateInput { column, lag, category, centre: 0.0, unit: 1.0 };
        match &covariate.categories {
            Some(names) => inputs.extend(
                (0..names.len().min(MOST_CATEGORIES)).flat_map(|code| [0, lags[0]].map(|lag| input(lag, Some(code)))),
            ),
            None => inputs.extend([0].iter().chain(lags.iter().take(3)).map(|&lag| input(lag, None))),
        }
    }
    inputs
}

impl CovariateInput {
    fn read(&self, history: &History, position: usize) -> f32 {
        let value = history.covariates[self.column][position.saturating_sub(self.lag)];
        self.category
            .map_or(((value - self.centre) / self.unit).clamp(-1e4, 1e4) as f32, |code| f32::from(value == code as f64))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lagged {
    pub fitted: Fitted,
    spread: Spread,
}

/// Everything that training fixes but the bands.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fitted {
    pub scaling: Scaling,
    /// Phase 0 is at the local step `first_slot`.
    pub profiles: Vec<Profile>,
    pub first_slot: i64,
    pub covariates: Vec<CovariateInput>,
    pub network: LagNetwork,
}

pub struct Training {
    pub report: Report,
    pub warnings: Vec<Warning>,
}

pub struct LaggedSettings<'a> {
    pub lags: &'a [usize],
    pub covariates: &'a [CovariateInput],
    pub recipe: &'a Recipe,
    pub hints: &'a Hints,
    pub horizon: usize,
}

impl Lagged {
    /// With `warm`, an earlier fit on less history, training goes on from its weights and keeps its bands.
    pub fn train(
        history: &History,
        settings: &LaggedSettings,
        warm: Option<&Self>,
        share: Share,
    ) -> Result<(Self, Training)> {
        let latest = stats::last(&history.values, super::forecaster::survey(settings.hints));
        let seasons = Seasons::choose(latest, &settings.hints.suited_to(latest));
        let main = share.part(if warm.is_some() { 1.0 } else { 0.65 });
        let (fitted, training) = Fitted::train(history, &seasons, settings, warm.map(|warm| &warm.fitted), main)?;
        let spread = match warm {
            Some(warm) => warm.spread.clone(),
            None => calibrate(history, &seasons, settings, share.part(0.35).quiet())?,
        };
        Ok((Self { fitted, spread }, training))
    }

    /// How many of the latest points a forecast reads.
    pub fn context(&self) -> usize {
        2 * self.fitted.network.window.depth() + 1024
    }

    pub fn adjusted(&self, history: &History, shift: i64) -> Vec<f32> {
        self.fitted.adjust(&history.values, history.first_slot + shift)
    }

    /// `shift` turns the history's local steps into those of the series as it was trained on.
    pub fn forecast(&self, history: &History, shift: i64) -> Vec<Estimate> {
        let (fitted, first_slot) = (&self.fitted, history.first_slot + shift);
        let covariates = |position, inputs: &mut [f32]| read_all(&fitted.covariates, history, position, inputs);
        let forecasts = fitted.network.continue_from(&self.adjusted(history, shift), history.steps(), covariates);
        let estimate = |(index, adjusted): (usize, f32)| {
            let value = adjusted + fitted.season(first_slot + (history.values.len() + index) as i64);
            let offsets = self.spread.offsets(index + 1).map(|offset| (offset / fitted.scaling.unit) as f32);
            Estimate {
                value: fitted.scaling.undo(value),
                knots: offsets.map(|offset| fitted.scaling.undo(value + offset)),
            }
        };
        forecasts.into_iter().enumerate().map(estimate).collect()
    }
}

impl Fitted {
    fn train(
        history: &History,
        seasons: &Seasons,
        settings: &LaggedSettings,
        warm: Option<&Self>,
        share: Share,
    ) -> Result<(Self, Training)> {
        // A covariate may explain what would otherwise be a freak.
        let prepare = if settings.covariates.is_empty() { Prepared::new } else { Prepared::as_given };
        let Prepared { mut scaling, profiles, mut adjusted, known, .. } = prepare(&history.values, seasons);
        let centre = stats::mean(&adjusted);
        adjusted.iter_mut().for_each(|value| *value -= centre);
        scaling.centre += f64::from(centre) * scaling.unit;

        let covariates: Vec<_> = settings.covariates.iter().map(|input| standardised(input, history)).collect();
        let level_span = settings.lags[settings.lags.len() - 1];
        let anchor = if trends(&adjusted) { [0.0, 0.0] } else { stats::range(&adjusted).into() };
        let window =
            LagWindow { lags: settings.lags.to_vec(), means: Vec::new(), level_span, anchor, extras: covariates.len() };
        let stretch = window.stretch(&adjusted, &known, MOST_CELLS / window.width());
        if stretch.targets.len() < LEAST_WINDOWS {
            let detail = format!(
                "only {} values have the {level_span} steps before them that `lags` needs; use fewer lags",
                stretch.targets.len()
            );
            return Err(Error::invalid("series_too_short", detail));
        }
        let mut warnings = Vec::new();
        if stretch.targets.len() == MOST_CELLS / window.width() {
            let message = format!(
                "the network was trained on the latest {} windows, which is all that its inputs leave room for",
                stretch.targets.len()
            );
            warnings.push(Warning::new("history_trimmed", message));
        }
        let mut examples =
            window.examples(&[stretch], |_, position, inputs| read_all(&covariates, history, position, inputs));
        if let Some(range) = settings.recipe.target_range() {
            examples.confine_targets(range);
        }
        let trained = settings.recipe.fit(examples.samples(), warm.map(|warm| &warm.network.ensemble), share)?;
        let network = LagNetwork { window, guard: examples.guard, ensemble: trained.ensemble };
        warnings.extend(trained.warnings);
        Ok((
            Self { scaling, profiles, first_slot: history.first_slot, covariates, network },
            Training { report: trained.report, warnings },
        ))
    }

    pub fn season(&self, slot: i64) -> f32 {
        self.profiles
            .iter()
            .map(|profile| profile.at((slot - self.first_slot).rem_euclid(profile.period() as i64) as usize))
            .sum()
    }

    fn adjust(&self, values: &[f64], first_slot: i64) -> Vec<f32> {
        let season = |at: usize| self.season(first_slot + at as i64);
        let (mut adjusted, _) =
            filled(values.iter().enumerate().map(|(at, &value)| self.scaling.apply(value) - season(at)).collect());
        if self.covariates.is_empty() && zero_share(values) <= 0.5 {
            freaks::find(&adjusted, &self.profiles, season).into_iter().for_each(|at| adjusted[at] = f32::NAN);
        }
        filled(adjusted).0
    }
}

fn read_all(covariates: &[CovariateInput], history: &History, position: usize, inputs: &mut [f32]) {
    inputs.iter_mut().zip(covariates).for_each(|(slot, input)| *slot = input.read(history, position));
}

fn standardised(input: &CovariateInput, history: &History) -> CovariateInput {
    let (centre, unit) = super::scaling::centre_and_unit(&history.covariates[input.column][..history.values.len()]);
    CovariateInput { centre, unit, ..input.clone() }
}

/// Whether a straight line explains most of the series, so that it will leave the range it was trained in.
fn trends(adjusted: &[f32]) -> bool {
    let explained = stats::slope(adjusted).abs() * adjusted.len() as f32 / 12f32.sqrt();
    explained > 0.7 * stats::deviation(adjusted)
}

/// Fits on all but the latest stretch, and measures the recursion's errors there.
fn calibrate(history: &History, seasons: &Seasons, settings: &LaggedSettings, share: Share) -> Result<Spread> {
    let count = history.values.len();
    let cut = count - (count / 4).clamp(1, 2000);
    let recipe = settings.recipe.with_at_most_repeats(CALIBRATION_REPEATS);
    let fitted = match Fitted::train(
        &history.until(cut),
        seasons,
        &LaggedSettings { recipe: &recipe, ..*settings },
        None,
        share,
    ) {
        Ok((fitted, _)) if count - cut >= 4 && plain_rule(&history.values[..cut]).is_none() => fitted,
        Err(error) if error.code != "series_too_short" => return Err(error),
        _ => return Ok(Spread::of_last_value(&Prepared::new(&history.values, seasons))),
    };
    let steps = settings.horizon.max(8).min((count - cut) / 2).min(200);
    let adjusted = fitted.adjust(&history.values, history.first_slot);
    let is_real = |position: usize| history.values.get(position).is_some_and(|value| !value.is_nan());
    let origins: Vec<usize> = (cut..count)
        .step_by((count - cut).div_ceil(CALIBRATION_ORIGINS))
        .filter(|&origin| is_real(origin - 1))
        .collect();
    let context = fitted.network.window.depth() + 256;
    let mut lanes: Vec<Lane> =
        origins.iter().map(|&origin| Lane::new(stats::last(&adjusted[..origin], context))).collect();
    fitted.network.recurse(&mut lanes, steps, |lanes, lane, inputs| {
        read_all(&fitted.covariates, history, (origins[lane] + lanes[lane].forecasts().len()).min(count - 1), inputs);
    });
    let errors_at = |index: usize| {
        let scored = lanes.iter().zip(&origins).filter(|&(_, origin)| is_real(origin + index));
        scored.map(|(lane, origin)| (adjusted[origin + index] - lane.forecasts()[index]).abs()).collect()
    };
    let spread = Spread::of_errors(
        (0..steps).map(errors_at).collect(),
        fitted.scaling.unit,
        fitted.network.window.anchor == [0.0, 0.0],
    );
    Ok(spread.unwrap_or_else(|| Spread::of_last_value(&Prepared::new(&history.values, seasons))))
}
