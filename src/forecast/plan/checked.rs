//! A model's options, checked against the series before anything is queued.

use super::excluded::Excluded;
use super::options::{Lags, MOST_LAGS, ModelOptions, Seasonality};
use super::settings::ModelSettings;
use super::workload::{Workload, rows_bytes};
use crate::error::{Error, Result};
use crate::forecast::automatic::shared_net::MapAxes;
use crate::forecast::drivers::dates::holidays::Holidays;
use crate::forecast::drivers::encoding::covariate_inputs;
use crate::forecast::drivers::learn::school::shared_need;
use crate::forecast::evaluate::windows::{BACKTEST_LEVELS, BacktestWindows};
use crate::forecast::lagged::explicit::{LEAST_WINDOWS, MOST_CELLS};
use crate::forecast::lagged::small_net::usual_lags;
use crate::forecast::output::bounds::Bounds;
use crate::forecast::output::threshold::Threshold;
use crate::forecast::prepare::periods::{self, Pace};
use crate::forecast::prepare::prepared::{SeasonHints, survey};
use crate::forecast::request::{ForecastOptions, Request, check_rows};
use crate::limits::{Limits, Need};
use crate::network::Recipe;
use crate::options::OptionGroup;
use crate::series::Series;

/// A model's options, checked against a series and with their defaults.
#[derive(Debug, Clone)]
pub struct Plan {
    pub(crate) settings: ModelSettings,
    /// None for the automatic model.
    pub(crate) lags: Option<Vec<usize>>,
    pub(crate) holidays: Holidays,
    pub(crate) recipe: Recipe,
    pub(crate) windows: BacktestWindows,
    pub(crate) limits: Limits,
    /// One training of every key.
    training: Need,
    workload: Workload,
    keys: usize,
}

impl Plan {
    /// Checks the options against the series and the limits, and chooses those that are not set.
    pub fn new(options: &ModelOptions, series: &Series, limits: &Limits) -> Result<Self> {
        options.check()?;
        let horizon =
            options.horizon.map(|horizon| horizon.steps("horizon", series, limits.max_horizon)).transpose()?;
        if series.tracks.is_empty() {
            return Err(Error::invalid("no_values", "the series has no points yet; train once it has some"));
        }
        let calendar = &series.calendar;
        let longest = series
            .tracks
            .iter()
            .filter(|track| track.error.is_none())
            .map(|track| usable(&track.values))
            .max()
            .unwrap_or(0);
        let pace = Pace::of(calendar.step_seconds());
        let natural = periods::from_calendar(calendar.step_seconds(), calendar.days_per_week());
        let given = given_periods(options.seasonality.as_ref(), longest)?;
        let season = given.as_ref().and_then(|periods| periods.first()).or(natural.first());
        let usual = season.map_or(10, |&period| if pace == Pace::Daily && period <= 7 { 2 * period } else { period });
        let horizon = horizon.unwrap_or(usual.min(limits.max_horizon));
        let hints = SeasonHints { pace, search: given.is_none(), periods: given.unwrap_or(natural), signed: false };

        let is_network = options.lags.is_some() || options.network.describe_a_network();
        let lags = options
            .lags
            .as_ref()
            .map(sorted_lags)
            .transpose()?
            .or_else(|| is_network.then(|| default_lags(longest, &hints)));
        let recipe = Recipe::for_numbers(&options.network)?;
        let least = lags.as_ref().map_or(1, |lags| lags[lags.len() - 1] + LEAST_WINDOWS);
        let inputs = lags.as_ref().map_or(0, |lags| lags.len() + covariate_inputs(series, lags).len());
        if lags.is_some() {
            recipe.check(inputs, 1, limits)?;
            check_length(longest, least)?;
        }
        let windows = BacktestWindows::new(&options.backtest, series, horizon, longest, least, limits)?;
        let keys = series.tracks.len();
        let backtest_rows = windows.count.saturating_mul(windows.horizon).saturating_mul(keys);
        check_rows(
            backtest_rows,
            limits.max_reply_rows,
            "shorten `horizon` or `backtest.horizon`, or lower `backtest.windows`",
        )?;
        let grid = options.grid.as_deref().map(|names| MapAxes::new(names, series)).transpose()?;
        let holidays = Holidays::of(options.holidays.as_deref().unwrap_or_default())?;
        let automatic_only = [("grid", grid.is_some()), ("holidays", !holidays.is_empty())];
        if let Some((option, _)) = automatic_only.into_iter().find(|&(_, is_given)| is_given && is_network) {
            let detail = format!(
                "`{option}` belongs to the automatic model; leave out `lags`, `hidden`, `activation` and `trainer`"
            );
            return Err(Error::invalid("conflicting_option", detail));
        }
        if !holidays.is_empty() && !calendar.is_stamped() {
            let detail =
                "`holidays` needs a series with timestamps, and this one has none; give `start` and `frequency`";
            return Err(Error::invalid("invalid_option", detail));
        }

        let excluded = Excluded::parse_all(options.exclude.as_deref().unwrap_or_default(), calendar)?;
        let bounds = Bounds::new(options.floor, options.cap)?;
        let threshold = Threshold::new(&options.threshold, None)?;
        let settings = ModelSettings { horizon, is_network, hints, bounds, grid, excluded, threshold };
        let network = lags.as_ref().map(|_| recipe.need(longest.min(MOST_CELLS / inputs), inputs, 1));
        let workload = Workload::new(series, &settings, network.map(|network| network.bytes));
        let training = match network {
            Some(network) => network_training(network, series, longest, inputs),
            None => automatic_training(&recipe, series, longest.min(survey(&settings.hints)), &workload)
                .then(shared_need(series, !holidays.is_empty())),
        };
        let mut plan = Self { settings, lags, holidays, recipe, windows, limits: *limits, training, workload, keys };
        plan.hint_name(series.value_name.as_deref().unwrap_or_default());
        plan.hint_name(series.unit.as_deref().unwrap_or_default());
        Ok(plan)
    }

    /// The steps that its model will forecast by default.
    pub fn horizon(&self) -> usize {
        self.settings.horizon
    }

    /// Checks a forecast's options, and gives those that are not set the plan's.
    pub fn request(&self, options: &ForecastOptions, series: &Series) -> Result<Request> {
        Request::new(options, series, self.settings.horizon, self.settings.threshold, &self.limits)
    }

    /// What [`Self::forecast_once`] takes. Fails as that would, if the request is past a limit.
    pub fn forecast_once_need(&self, series: &Series, request: &Request) -> Result<Need> {
        Ok(self.training.then(self.forecast_need(series, request)?))
    }

    /// What a forecast by its model will take.
    pub(crate) fn forecast_need(&self, series: &Series, request: &Request) -> Result<Need> {
        self.workload.answer(series, request, &self.limits)
    }

    /// What forecasting every key for the plan's horizon will take. A training does that for its scorecard.
    pub(crate) fn whole_forecast_need(&self) -> Need {
        self.workload.forecast(self.keys, self.settings.horizon, BACKTEST_LEVELS.len())
    }

    pub(crate) fn backtest_rows(&self) -> usize {
        self.keys * self.windows.count * self.windows.horizon
    }

    /// What [`Self::fit`] takes, which also backtests.
    pub fn fit_need(&self) -> Need {
        let BacktestWindows { count, horizon, .. } = self.windows;
        let (fits, window) =
            (1 + self.windows.fits(), self.workload.forecast(self.keys, horizon, BACKTEST_LEVELS.len()));
        // A window's baselines cost about as much as its forecast.
        let seconds = self.training.seconds * fits as f64 + 2.0 * window.seconds * count as f64;
        // The fit that serves, a window's, and the one before that.
        let held = self.training.bytes as f64 * fits.min(3) as f64;
        let rows = self.keys as f64 * (600.0 + rows_bytes(count, count * horizon, BACKTEST_LEVELS.len()));
        Need { seconds, bytes: (held + rows) as usize, ..self.training }.then(Need { seconds: 0.0, ..window })
    }

    /// Tells the plan the series' name, which may say that it is a temperature or a per cent.
    pub fn hint_name(&mut self, name: &str) {
        self.settings.bounds.hint_name(name);
        self.settings.hints.signed = self.settings.bounds.is_signed();
    }
}

/// `network` is what one key's ensemble takes. A smaller one is trained beside it, for the bands.
fn network_training(network: Need, series: &Series, longest: usize, inputs: usize) -> Need {
    let (keys, points) = (series.tracks.len(), longest as f64);
    let examples = 8.0 * (points * inputs as f64).min(MOST_CELLS as f64);
    let history = points * 8.0 * (6 + 2 * series.covariates.len()) as f64;
    let seconds = 1.5 * network.seconds + points * 2e-7;
    let (each, working) = (network.bytes as f64 + 2000.0, network.thread_bytes as f64);
    let need = Need::new(keys as f64 * seconds, keys as f64 * each + each / network.threads.max(1) as f64);
    if keys > 1 {
        return need.on_threads(keys * network.threads, examples + history + working + each);
    }
    need.then(Need::new(0.0, examples + history)).on_threads(network.threads, working)
}

fn automatic_training(recipe: &Recipe, series: &Series, points: usize, workload: &Workload) -> Need {
    let (keys, covariates) = (series.tracks.len(), series.covariates.len() as f64);
    let (repeats, points) = (recipe.repeats_given().unwrap_or(0) as f64, points as f64);
    let seconds = keys as f64 * (5e-4 + 2e-6 * points) * (1.0 + covariates + repeats);
    let learned = keys as f64 * 1000.0 * (2.0 + covariates + repeats);
    let shared = workload.map_bytes();
    Need::new(seconds, learned + shared).on_threads(keys, points * 300.0 * (1.0 + covariates))
}

/// The points from the first real value on.
fn usable(values: &[f64]) -> usize {
    values.len() - values.iter().take_while(|value| value.is_nan()).count()
}

/// None for `auto`.
fn given_periods(seasonality: Option<&Seasonality>, length: usize) -> Result<Option<Vec<usize>>> {
    let Some(Seasonality::Periods(mut periods)) = seasonality.cloned() else { return Ok(None) };
    periods.retain(|&period| period > 1);
    periods.sort_unstable();
    periods.dedup();
    let fault = match periods.last() {
        _ if periods.len() > 4 => format!("`seasonality` has {} periods; give at most 4", periods.len()),
        Some(period) if period + 2 >= length => format!(
            "`seasonality` has a period of {period}, but the series has only {length} points; give a shorter one, or `auto`"
        ),
        _ => return Ok(Some(periods)),
    };
    Err(Error::invalid("invalid_option", fault))
}

fn sorted_lags(lags: &Lags) -> Result<Vec<usize>> {
    let mut lags = match lags {
        Lags::Latest(count) => (1..=*count).collect(),
        Lags::At(lags) => lags.clone(),
    };
    lags.sort_unstable();
    if lags.is_empty() || lags.len() > MOST_LAGS || lags.windows(2).any(|pair| pair[0] == pair[1]) {
        let detail = format!("`lags` must be a count, or a list of 1 to {MOST_LAGS} different lags");
        return Err(Error::invalid("invalid_option", detail));
    }
    Ok(lags)
}

fn default_lags(length: usize, hints: &SeasonHints) -> Vec<usize> {
    // Half the history, so that the backtest's shorter fits can read the same lags.
    usual_lags(length / 2, [hints.periods.first().copied(), None])
}

fn check_length(length: usize, least: usize) -> Result<()> {
    if length >= least {
        return Ok(());
    }
    let detail = format!(
        "`lags` reach back {} steps, which needs at least {least} points, and the series has {length}; use fewer lags, or leave the model's options out",
        least - LEAST_WINDOWS
    );
    Err(Error::invalid("series_too_short", detail))
}
