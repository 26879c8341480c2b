//! One call of the client, checked and then answered.

use serde_json::Number;

use super::fields::{CallFields, parse, refusal, series_name};
use super::frame::Frame;
use super::reply::NixtlaReply;
use crate::error::{Error, Result};
use crate::forecast::evaluate::replay::{LEAST_BEFORE_FITTED, Replay, joined};
use crate::forecast::evaluate::surprise::{forget_lone_dates, surprises};
use crate::forecast::request::LEVEL_RANGE;
use crate::forecast::{ForecastOptions, ModelOptions, Origin, Path, Plan, PointKind, Request};
use crate::limits::{Limits, Need};
use crate::options::{InRange, OptionGroup, Options, option_group};
use crate::progress::Progress;
use crate::series::{Future, Series};
use crate::service::cost;

/// The client's own, for anomalies.
const USUAL_LEVEL: u8 = 99;
/// The client asks for a level for each quantile, and percentiles are common.
const MOST_LEVELS: usize = 200;
/// A parsed cell, in a list that doubles as it grows, and again in its track.
const CELL_BYTES: usize = 48;
/// A number as a float and then as text.
const REPLY_NUMBER_BYTES: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Endpoint {
    Forecast,
    CrossValidation,
    /// Of the whole history, or of the latest points if the call has a `detection_size`.
    Anomalies,
}

option_group! {
    struct ParameterOptions {
        /// What the forecast is
        point: PointKind,
    } with {
        model: ModelOptions,
    }
}

/// Which rows a call asks for.
#[derive(Clone, Copy)]
enum Wanted {
    Future,
    Windows(Replay),
    /// Each step once.
    Steps(Replay),
    /// The same, judged at this level.
    Anomalies(Replay, f64),
}

pub(super) struct NixtlaCall {
    pub need: Need,
    frame: Frame,
    plan: Plan,
    request: Request,
    wanted: Wanted,
    levels: Vec<Number>,
    has_contributions: bool,
}

impl NixtlaCall {
    pub(super) fn read(body: &[u8], endpoint: Endpoint, limits: &Limits) -> Result<Self> {
        let mut spent = 0usize;
        let mut spend = |bytes| {
            spent = spent.saturating_add(bytes);
            limits.check_memory(spent)
        };
        spend(CELL_BYTES * memchr::memchr_iter(b',', body).count())?;
        let fields: CallFields = parse("the body", body)?;
        check_supported(&fields)?;
        let is_fitted = fields.full_history || endpoint == Endpoint::Anomalies && fields.detection_size.is_none();
        let horizon = (!is_fitted).then(|| count("h", fields.h, limits.max_horizon)).transpose()?;
        let is_known = |feature: usize| is_known_ahead(&fields, endpoint, feature);
        let mut frame = Frame::read(&fields.series, &fields.freq, is_known, horizon.unwrap_or(0), spend, limits)?;
        if is_fitted && endpoint == Endpoint::Anomalies {
            let cause = format!("the first {LEAST_BEFORE_FITTED} only serve to judge those after them; leave it out");
            check_longer(&frame.series, LEAST_BEFORE_FITTED, &cause)?;
            forget_lone_dates(&mut frame.series);
        }
        let series = &frame.series;

        let usual = [USUAL_LEVEL.into()];
        let levels = match &fields.level {
            Some(levels) => levels.numbers(),
            None => &usual[..usize::from(endpoint == Endpoint::Anomalies)],
        };
        let (plan, mut request) = plan(&fields, series, horizon, levels, limits)?;
        let has_features = !series.covariates.is_empty();
        // A forecast always says how much each feature weighs.
        request.explain = has_features && (fields.feature_contributions || endpoint == Endpoint::Forecast);
        let replay =
            |series| horizon.map_or(Ok(Replay::fitted(series, plan.horizon())), |h| windows(&fields, h, series));
        let wanted = match (endpoint, &request.levels[..]) {
            (Endpoint::Forecast, _) => Wanted::Future,
            (Endpoint::CrossValidation, _) if is_fitted => Wanted::Steps(replay(series)?),
            (Endpoint::CrossValidation, _) => Wanted::Windows(replay(series)?),
            (Endpoint::Anomalies, &[level]) => Wanted::Anomalies(replay(series)?, level),
            (Endpoint::Anomalies, _) => return Err(refusal("`level` must be one number from 1 to 99.999")),
        };
        let (need, rows) = match wanted {
            Wanted::Future => (plan.forecast_once_need(series, &request)?, series.tracks.len() * request.horizon),
            Wanted::Windows(replay) | Wanted::Steps(replay) | Wanted::Anomalies(replay, _) => {
                (plan.replay_need(series, &request, replay)?, replay.rows(series))
            }
        };
        let numbers = 4 + 2 * levels.len() + if fields.feature_contributions { series.covariates.len() } else { 0 };
        let need = need.then(cost::listing(rows.saturating_mul(numbers * REPLY_NUMBER_BYTES)));
        let has_contributions = has_features && fields.feature_contributions;
        Ok(Self { need, frame, plan, request, wanted, levels: levels.to_vec(), has_contributions })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.frame.series.heap_bytes()
    }

    /// As JSON.
    pub(super) fn answer(self, progress: &Progress) -> Result<Vec<u8>> {
        let (series, request) = (&self.frame.series, &self.request);
        let paths = match self.wanted {
            Wanted::Future => self.forecast(progress)?.into_iter().map(|path| vec![path]).collect(),
            Wanted::Windows(replay) => self.plan.replay(series, request, replay, progress.whole())?,
            Wanted::Steps(replay) | Wanted::Anomalies(replay, _) => {
                let windows = self.plan.replay(series, request, replay, progress.whole())?;
                windows.into_iter().map(|windows| Vec::from_iter(joined(windows))).collect()
            }
        };
        let mut reply = NixtlaReply::new(&paths, &self.levels, &request.levels);
        if self.has_contributions {
            reply.add_contributions(&paths, &self.frame);
        }
        match self.wanted {
            Wanted::Future if request.explain => reply.add_weights(&paths, &self.frame),
            Wanted::Future => {}
            _ => reply.add_positions(&paths, series),
        }
        if let Wanted::Anomalies(_, level) = self.wanted {
            reply.add_anomalies(paths.iter().flatten().flat_map(|path| surprises(path, level)));
        }
        serde_json::to_vec(&reply).map_err(Error::internal)
    }

    /// The reply has no room for a series that failed, so one fails the call.
    fn forecast(&self, progress: &Progress) -> Result<Vec<Path>> {
        let series = &self.frame.series;
        let (forecast, _) = self.plan.forecast_once(series, &self.request, &Future::default(), progress)?;
        let paths = forecast.rows.paths;
        let is_answered =
            |position: usize| paths.get(position).is_some_and(|path| *path.key == series.tracks[position].key);
        let Some(position) = (0..series.tracks.len()).find(|&position| !is_answered(position)) else {
            return Ok(paths);
        };
        let error = forecast.errors.iter().find(|error| error.key == series.tracks[position].key);
        let cause = error.map_or("its values have long been missing; leave it out", |error| &error.message);
        Err(Error::invalid("broken_key", format!("{} has no forecast: {cause}", series_name(position))))
    }
}

/// The client shows no warnings, so what would change the meaning of the answer is refused.
fn check_supported(fields: &CallFields) -> Result<()> {
    let is = |field: &Option<String>, words: &[&str]| field.as_deref().is_none_or(|word| words.contains(&word));
    let detail = if fields.finetuned_model_id.is_some() {
        "lagcast keeps no fine-tuned models, as each call trains on the series that it is sent; leave out `finetuned_model_id`"
    } else if fields.multivariate {
        "lagcast does not forecast a series from the others' values; leave out `multivariate`, and pass those that matter as exogenous features"
    } else if !is(&fields.threshold_method, &["univariate"]) {
        "lagcast judges each series by its own band; `threshold_method` must be \"univariate\""
    } else if fields.feature_contributions && !is(&fields.feature_contributions_type, &["shapley", "intervention"]) {
        "lagcast gives what each feature adds to the forecast, and no test of causes; leave out `feature_contributions_type`"
    } else if fields.finetune_steps > 0 && matches!(fields.finetune_loss.as_deref(), Some("mape" | "smape")) {
        "lagcast forecasts the median or the mean; `finetune_loss` must be default, mae, mse, rmse or poisson"
    } else {
        return Ok(());
    };
    Err(Error::invalid("unsupported_option", detail))
}

fn is_known_ahead(fields: &CallFields, endpoint: Endpoint, feature: usize) -> bool {
    let lists = |list: &Option<Vec<usize>>| list.iter().flatten().any(|&listed| listed == feature);
    match endpoint {
        Endpoint::Forecast => feature < fields.series.future.as_ref().map_or(0, Vec::len),
        // The client does not say which categories are known ahead, and tells its user that they count as historic.
        Endpoint::CrossValidation if !fields.full_history && lists(&fields.series.categorical_exog) => false,
        _ => !lists(&fields.hist_exog),
    }
}

fn count(name: &str, given: Option<usize>, most: usize) -> Result<usize> {
    let count = given.ok_or_else(|| Error::invalid("missing_option", format!("`{name}` is missing")))?;
    count.check_range(name, &(1..=most)).map(|()| count)
}

/// `model_parameters` are the options of a model, and `point`.
fn plan(
    fields: &CallFields,
    series: &Series,
    horizon: Option<usize>,
    levels: &[Number],
    limits: &Limits,
) -> Result<(Plan, Request)> {
    let mut options = Options::default();
    for (name, value) in fields.model_parameters.iter().flatten() {
        options.set(name, value.clone())?;
    }
    let in_parameters = |error: Error| Error { detail: format!("in `model_parameters`, {error}"), ..error };
    let given: ParameterOptions = options.clone().into_group().map_err(in_parameters)?;
    if given.model.horizon.is_some() || !given.model.backtest.is_empty() {
        return Err(refusal("`model_parameters` cannot set the horizon or the windows; the call's own arguments do"));
    }
    options.set("horizon", horizon.into())?;
    options.set("backtest.windows", 0.into())?;
    let plan = Plan::new(&options.into_group::<ParameterOptions>()?.model, series, limits)?;

    if levels.len() > MOST_LEVELS {
        return Err(refusal(format!("there are {} levels or quantiles; give at most {MOST_LEVELS}", levels.len())));
    }
    // The quantile 0.5 comes as the level 0, and the client then shows the point forecast as the median.
    let (medians, mut bands): (Vec<f64>, Vec<f64>) =
        levels.iter().filter_map(Number::as_f64).partition(|&level| level == 0.0);
    bands.check_range("level", &LEVEL_RANGE)?;
    bands.sort_by(f64::total_cmp);
    bands.dedup();
    let by_loss = match fields.finetune_loss.as_deref().filter(|_| fields.finetune_steps > 0) {
        Some("mae") => Some(PointKind::Median),
        Some("mse" | "rmse" | "poisson") => Some(PointKind::Mean),
        _ => None,
    };
    let point = if medians.is_empty() { given.point.or(by_loss) } else { Some(PointKind::Median) };
    let asked = ForecastOptions { point, origin: Some(Origin::Key), ..ForecastOptions::default() };
    let request = Request { levels: bands, stops_with_plan: false, ..plan.request(&asked, series)? };
    Ok((plan, request))
}

/// Those of a cross-validation, or of a search for anomalies among the latest points.
fn windows(fields: &CallFields, horizon: usize, series: &Series) -> Result<Replay> {
    let step = count("step_size", fields.step_size.or(Some(horizon)), usize::MAX)?;
    let (replay, advice) = if fields.detection_size.is_none() {
        let windows = count("n_windows", fields.n_windows.or(Some(1)), usize::MAX)?;
        (Replay::windows(windows, horizon, step, fields.refit.unwrap_or(true)), "`n_windows`, `step_size` or `h`")
    } else if step > horizon {
        return Err(refusal("a `step_size` over `h` would leave points unjudged; lower it"));
    } else {
        let points = count("detection_size", fields.detection_size, usize::MAX)?;
        (Replay::latest(points, horizon, step, fields.refit.unwrap_or(false)), "`detection_size`")
    };
    let cause = format!(
        "the last {} are to be forecast from those before them; lower {advice}, or leave it out",
        replay.deepest
    );
    check_longer(series, replay.deepest, &cause).map(|()| replay)
}

fn check_longer(series: &Series, rows: usize, cause: &str) -> Result<()> {
    let mut lengths = series.tracks.iter().map(|track| track.values.len()).enumerate();
    let Some((position, length)) = lengths.find(|&(_, length)| length <= rows) else { return Ok(()) };
    Err(Error::invalid("series_too_short", format!("{} has {length} rows, and {cause}", series_name(position))))
}
