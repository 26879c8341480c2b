//! A model of version 1. Postcard cannot skip a field without knowing its type, so what is dropped is declared too.

#![expect(dead_code, reason = "fields that are read only to get past them")]

use serde::Deserialize;
use serde_json::json;

use super::backtest::{KeyBacktestV1, WindowsV1};
use super::explicit::{LagNetworkV1, LaggedV1, ScalingV1};
use super::settings::{DescriptionV1, FloorV1};
use crate::store::format::envelope::{Encoded, Unreadable};
use crate::store::format::networks::ActivationV1;

#[derive(Deserialize)]
pub(super) struct ModelV1 {
    pub(super) description: DescriptionV1,
    prior_hash: u64,
    pub(super) keys: Vec<KeyV1>,
    shared: Option<SharedV1>,
    notes: NotesV1,
    pub(super) windows: WindowsV1,
    pub(super) backtest: Vec<KeyBacktestV1>,
}

#[derive(Deserialize)]
pub(super) struct KeyV1 {
    pub(super) key: String,
    pub(super) has_negative: bool,
    pub(super) forecaster: ForecasterV1,
    pub(super) failure: Option<String>,
}

#[derive(Deserialize)]
pub(super) enum ForecasterV1 {
    Untrained,
    Automatic(Box<(BlendV1, Option<EffectsV1>)>),
    Lagged(Box<LaggedV1>),
}

/// Options, as JSON, that give an automatic model of version 1 again.
///
/// That release kept only the options of the latest training, even if that failed or was canceled.
pub(crate) fn recover_options(model: &Encoded) -> Result<String, Unreadable> {
    let ModelV1 { description: DescriptionV1 { settings, by, .. }, notes, windows, .. } = model.open(1)?.1.parse()?;
    let seasonality = match settings.hints.periods {
        _ if settings.hints.search => json!("auto"),
        periods => json!(periods),
    };
    let floor = match settings.bounds.floor {
        FloorV1::Natural => None,
        FloorV1::None => Some(json!("none")),
        FloorV1::At(floor) => Some(json!(floor)),
    };
    let mut options = json!({
        "horizon": settings.horizon,
        "seasonality": seasonality,
        "floor": floor,
        "cap": settings.bounds.cap,
        "grid": settings.grid.map(|axes| [by.get(axes.row), by.get(axes.column)]),
        "seed": notes.seed,
        "repeats": notes.repeats,
        "check_gradient": notes.gradient_check.is_some(),
        "backtest.horizon": windows.horizon,
        "backtest.windows": windows.count,
        "backtest.refit": windows.refit,
    });
    options.as_object_mut().into_iter().for_each(|options| options.retain(|_, value| !value.is_null()));
    Ok(options.to_string())
}

/// An enum whose variants hold nothing is written as the index of one.
type Variant = u32;

#[derive(Deserialize)]
pub(super) struct BlendV1 {
    periods: Vec<usize>,
    multiplicative: bool,
    signed: bool,
    network: Option<LagNetworkV1>,
    weight: f32,
    band_factor: f32,
}

#[derive(Deserialize)]
pub(super) struct EffectsV1 {
    scaling: ScalingV1,
    terms: Vec<TermV1>,
    season: Vec<f32>,
    first_slot: i64,
}

#[derive(Deserialize)]
struct TermV1 {
    column: usize,
    lag: usize,
    form: TermFormV1,
    interaction: InteractionV1,
    centre: f64,
    unit: f64,
    weight: f32,
}

#[derive(Deserialize)]
enum TermFormV1 {
    Slope,
    Above(f64),
    Is(f64),
}

#[derive(Deserialize)]
enum InteractionV1 {
    Nothing,
    Season,
    Wave(f32, f32),
}

#[derive(Deserialize)]
struct SharedV1 {
    network: LagNetworkV1,
    weight: f32,
    band_factor: f32,
    trained_until: i64,
}

#[derive(Deserialize)]
struct NotesV1 {
    lags: Option<Vec<usize>>,
    report: Option<ReportV1>,
    seed: u64,
    repeats: usize,
    loss_curve: Vec<f32>,
    stop_reason: Option<Variant>,
    gradient_check: Option<GradientCheckV1>,
    methods: Vec<(String, usize)>,
    warnings: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct ReportV1 {
    hidden: Vec<usize>,
    activation: ActivationV1,
    output_activation: ActivationV1,
    steepness: f32,
    trainer: TrainerV1,
    repeats: usize,
    seed: u64,
    loss: f32,
    validation_loss: Option<f32>,
    epochs_run: usize,
    stop_reason: Variant,
    loss_curve: Vec<f32>,
    loss_curve_step: usize,
    gradient_check: Option<GradientCheckV1>,
    search: Option<Vec<CandidateV1>>,
}

#[derive(Deserialize)]
struct TrainerV1 {
    algorithm: Variant,
    epochs: usize,
    goal: f32,
    patience: Option<usize>,
    validation: f32,
    decay: f32,
    learning_rate: Option<Vec<f32>>,
    momentum: Option<f32>,
    batch_size: Option<usize>,
    damping: Option<f32>,
    genetic: Option<GeneticV1>,
}

#[derive(Deserialize)]
struct GeneticV1 {
    schedule: Variant,
    population: usize,
    crossover_rate: f32,
    mutation_rate: f32,
    stall_window: usize,
    rounds: Option<usize>,
    backprop: Option<Variant>,
    backprop_epochs: Option<usize>,
}

#[derive(Deserialize)]
struct GradientCheckV1 {
    max_relative_error: f64,
    weights: usize,
    rows: usize,
}

#[derive(Deserialize)]
struct CandidateV1 {
    hidden: Vec<usize>,
    learning_rate: Option<Vec<f32>>,
    validation_loss: Option<f32>,
}
