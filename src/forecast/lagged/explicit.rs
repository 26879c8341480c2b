//! The model that a user specifies: one kind of network on the lags that they chose, and nothing else.

use super::calibration::Calibration;
use super::recursion::{LagNetwork, LagWindow};
use crate::error::{Error, Result, Warning};
use crate::forecast::drivers::encoding::{CovariateInput, read_all, standardised};
use crate::forecast::evaluate::origins::{Origins, Refit, roll};
use crate::forecast::output::quantiles::Estimate;
use crate::forecast::prepare::history::History;
use crate::forecast::prepare::plain::plain_rule;
use crate::forecast::prepare::prepared::{Prepared, SeasonHints, Seasons, filled, survey};
use crate::forecast::prepare::profile::Profile;
use crate::forecast::prepare::scaling::{Scaling, zero_share};
use crate::forecast::prepare::{outliers, stats};
use crate::network::{Recipe, TrainingReport};
use crate::progress::Task;

/// The fewest windows that a network is trained on.
pub(crate) const LEAST_WINDOWS: usize = 2;
/// Training rows times inputs. Past it the oldest rows are left out, which bounds memory at 256 MB.
pub(crate) const MOST_CELLS: usize = 64 << 20;
/// Networks in the fit that only measures errors. A larger ensemble errs no more, so its bands stay safe.
const CALIBRATION_REPEATS: usize = 3;
const CALIBRATION_ORIGINS: usize = 160;

#[derive(Debug, Clone)]
pub(crate) struct Lagged {
    pub fitted: LaggedFit,
    pub(crate) calibration: Calibration,
}

/// Everything that training fixes but the bands.
#[derive(Debug, Clone)]
pub(crate) struct LaggedFit {
    pub scaling: Scaling,
    /// Phase 0 is at the local step `first_slot`.
    pub profiles: Vec<Profile>,
    pub first_slot: i64,
    pub covariates: Vec<CovariateInput>,
    pub network: LagNetwork,
}

pub(crate) struct LaggedTraining {
    pub report: TrainingReport,
    pub warnings: Vec<Warning>,
    /// Whether the series will leave the range that it was trained in.
    trends: bool,
}

pub(crate) enum KeyFailure {
    /// Too few values have all the lags before them, which among many keys is no failure.
    TooShort(Error),
    Failed(Error),
}

impl From<Error> for KeyFailure {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) struct LaggedSettings<'a> {
    pub lags: &'a [usize],
    pub covariates: &'a [CovariateInput],
    pub recipe: &'a Recipe,
    pub hints: &'a SeasonHints,
    pub horizon: usize,
}

impl Lagged {
    /// With `warm`, an earlier fit on less history, training goes on from its weights and keeps its bands.
    pub(crate) fn train(
        history: &History,
        settings: &LaggedSettings,
        warm: Option<&Self>,
        task: Task,
    ) -> Result<(Self, LaggedTraining), KeyFailure> {
        let latest = stats::last(&history.values, survey(settings.hints));
        let mut seasons = Seasons::choose(latest, &settings.hints.suited_to(latest));
        if settings.hints.search && !settings.covariates.is_empty() {
            drop_chance_season(&mut seasons, latest);
        }
        let main = task.part(if warm.is_some() { 1.0 } else { 0.65 });
        let (fitted, training) = LaggedFit::train(history, &seasons, settings, warm.map(|warm| &warm.fitted), main)?;
        let calibration = match warm {
            Some(warm) => warm.calibration.clone(),
            None => calibrate(history, &seasons, settings, task.part(0.35).quiet())?,
        };
        Ok((Self { fitted, calibration }, training))
    }

    /// How many of the latest points a forecast reads.
    pub(crate) fn context(&self) -> usize {
        2 * self.fitted.network.window.depth() + 1024
    }

    pub(crate) fn adjusted(&self, history: &History, shift: i64) -> Vec<f32> {
        self.fitted.adjust(&history.values, history.first_slot + shift)
    }

    /// `shift` turns the history's local steps into those of the series as it was trained on. None if canceled.
    pub(crate) fn forecast(&self, history: &History, shift: i64, task: Option<Task>) -> Option<Vec<Estimate>> {
        let (fitted, first_slot) = (&self.fitted, history.first_slot + shift);
        let covariates = |position, inputs: &mut [f32]| read_all(&fitted.covariates, history, position, inputs);
        let forecasts =
            fitted.network.continue_within(task, &self.adjusted(history, shift), history.steps(), covariates)?;
        let estimate = |(index, adjusted): (usize, f32)| {
            let value = adjusted + fitted.season(first_slot + (history.values.len() + index) as i64);
            let offsets = self.calibration.offsets(index + 1).map(|offset| (offset / fitted.scaling.unit) as f32);
            Estimate {
                value: fitted.scaling.undo(value),
                is_median: true,
                knots: offsets.map(|offset| fitted.scaling.undo(value + offset)),
            }
        };
        Some(forecasts.into_iter().enumerate().map(estimate).collect())
    }
}

impl LaggedFit {
    fn train(
        history: &History,
        seasons: &Seasons,
        settings: &LaggedSettings,
        warm: Option<&Self>,
        task: Task,
    ) -> Result<(Self, LaggedTraining), KeyFailure> {
        // A covariate may explain what would otherwise be an outlier.
        let prepare = if settings.covariates.is_empty() { Prepared::new } else { Prepared::as_given };
        let Prepared { mut scaling, profiles, mut adjusted, known, .. } = prepare(&history.values, seasons);
        let centre = stats::mean(&adjusted);
        adjusted.iter_mut().for_each(|value| *value -= centre);
        scaling.centre += f64::from(centre) * scaling.unit;

        let covariates: Vec<_> = settings.covariates.iter().map(|input| standardised(input, history)).collect();
        let level_span = settings.lags[settings.lags.len() - 1];
        let trends = trends(&adjusted);
        let anchor = if trends { [0.0, 0.0] } else { stats::range(&adjusted).into() };
        let window =
            LagWindow { lags: settings.lags.to_vec(), means: Vec::new(), level_span, anchor, extras: covariates.len() };
        let stretch = window.stretch(&adjusted, &known, MOST_CELLS / window.width());
        if stretch.targets.len() < LEAST_WINDOWS {
            let detail = format!(
                "only {} values have the {level_span} steps before them that `lags` needs; use fewer lags",
                stretch.targets.len()
            );
            return Err(KeyFailure::TooShort(Error::invalid("series_too_short", detail)));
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
        let trained = settings.recipe.fit(examples.samples(), warm.map(|warm| &warm.network.ensemble), task)?;
        let network = LagNetwork { window, guard: examples.guard, ensemble: trained.ensemble };
        warnings.extend(trained.warnings);
        Ok((
            Self { scaling, profiles, first_slot: history.first_slot, covariates, network },
            LaggedTraining { report: trained.report, warnings, trends },
        ))
    }

    pub(crate) fn season(&self, slot: i64) -> f32 {
        self.profiles
            .iter()
            .map(|profile| profile.at((slot - self.first_slot).rem_euclid(profile.period() as i64) as usize))
            .sum()
    }

    fn adjust(&self, values: &[f64], first_slot: i64) -> Vec<f32> {
        let season = |at: usize| self.season(first_slot + at as i64);
        let (mut adjusted, _) =
            filled(values.iter().enumerate().map(|(at, &value)| self.scaling.apply(value) - season(at)).collect());
        if self.covariates.is_empty() {
            outliers::find(&adjusted, &self.profiles, season, zero_share(values))
                .into_iter()
                .for_each(|at| adjusted[at] = f32::NAN);
        }
        filled(adjusted).0
    }
}

/// The profile of a long period with few cycles would keep the covariates' chance effects for a season, so those
/// cycles must resemble each other.
fn drop_chance_season(seasons: &mut Seasons, values: &[f64]) {
    let is_doubtful = |period: &mut usize| *period > 100 && (2 * *period..5 * *period).contains(&values.len());
    let Some(period) = seasons.periods.pop_if(is_doubtful) else { return };
    let adjusted = Prepared::as_given(values, seasons).adjusted;
    if stats::autocorrelation(&adjusted, period) > 3.0 / ((values.len() - period) as f32).sqrt() {
        seasons.periods.push(period);
    }
}

/// Whether a straight line explains most of the series, so that it will leave the range it was trained in.
fn trends(adjusted: &[f32]) -> bool {
    let explained = stats::slope(adjusted).abs() * adjusted.len() as f32 / 12f32.sqrt();
    explained > 0.7 * stats::deviation(adjusted)
}

/// Fits on all but the latest stretch, and measures the recursion's errors there.
fn calibrate(history: &History, seasons: &Seasons, settings: &LaggedSettings, task: Task) -> Result<Calibration> {
    let count = history.values.len();
    let held_back = (count / 4).clamp(1, 2000);
    let recipe = settings.recipe.with_at_most_repeats(CALIBRATION_REPEATS);
    let settings = LaggedSettings { recipe: &recipe, ..*settings };
    let train = |&origin: &usize, _| match LaggedFit::train(&history.until(origin), seasons, &settings, None, task) {
        Ok((fitted, training)) if held_back >= 4 && plain_rule(&history.values[..origin]).is_none() => {
            let adjusted = fitted.adjust(&history.values, history.first_slot);
            Ok(Some((fitted, adjusted, training.trends)))
        }
        Ok(_) | Err(KeyFailure::TooShort(_)) => Ok(None),
        Err(KeyFailure::Failed(error)) => Err(error),
    };
    let is_real = |position: usize| history.values.get(position).is_some_and(|value| !value.is_nan());
    let mut errors = vec![Vec::new(); settings.horizon.max(8).min(held_back / 2).min(200)];
    let judge = |&origin: &usize, (fitted, adjusted, _): &(LaggedFit, Vec<f32>, bool)| {
        if is_real(origin - 1) {
            let past = stats::last(&adjusted[..origin], fitted.network.window.depth() + 256);
            let forecasts = fitted.network.continue_within(Some(task), past, errors.len(), |position, inputs| {
                read_all(&fitted.covariates, history, (origin + position - past.len()).min(count - 1), inputs);
            });
            let forecasts = forecasts.ok_or_else(Error::canceled)?;
            for ((errors, forecast), at) in errors.iter_mut().zip(forecasts).zip(origin..) {
                errors.extend(is_real(at).then(|| (adjusted[at] - forecast).abs()));
            }
        }
        Ok(())
    };
    let origins = Origins::within(held_back, CALIBRATION_ORIGINS).hidden().map(|hidden| count - hidden);
    let measured = roll(origins, Refit::AtFirst, train, judge)?
        .and_then(|(fitted, _, trends)| Calibration::of_errors(errors, fitted.scaling.unit, trends));
    Ok(measured.unwrap_or_else(|| Calibration::of_last_value(&Prepared::new(&history.values, seasons))))
}
