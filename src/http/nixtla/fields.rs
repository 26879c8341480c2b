//! A call's body, as the client sends it.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Number, Value};

use crate::error::{Error, Kind, Result};

/// The fields of every call. `model`, `clean_ex_first` and `finetune_depth` tune what lagcast does not have.
#[derive(Deserialize)]
pub(super) struct CallFields<'a> {
    #[serde(borrow)]
    pub series: SeriesFields<'a>,
    pub freq: String,
    pub h: Option<usize>,
    pub level: Option<LevelField>,
    pub n_windows: Option<usize>,
    pub step_size: Option<usize>,
    pub refit: Option<bool>,
    /// With it, a cross-validation is the client's `add_history`, and its windows are placeholders.
    #[serde(default)]
    pub full_history: bool,
    pub detection_size: Option<usize>,
    pub threshold_method: Option<String>,
    /// Positions in `X`.
    pub hist_exog: Option<Vec<usize>>,
    #[serde(default)]
    pub feature_contributions: bool,
    pub feature_contributions_type: Option<String>,
    #[serde(default)]
    pub finetune_steps: usize,
    pub finetune_loss: Option<String>,
    pub finetuned_model_id: Option<String>,
    #[serde(default)]
    pub multivariate: bool,
    pub model_parameters: Option<Map<String, Value>>,
}

/// All series end to end, in the order of their ids. Each list of cells is parsed only once its length can be checked.
#[derive(Deserialize)]
pub(super) struct SeriesFields<'a> {
    #[serde(borrow)]
    pub y: &'a RawValue,
    pub sizes: Vec<usize>,
    /// A list for each exogenous feature, like `y`.
    #[serde(borrow, rename = "X")]
    pub past: Option<Vec<&'a RawValue>>,
    /// `h` cells for each series, of the first features.
    #[serde(borrow, rename = "X_future")]
    pub future: Option<Vec<&'a RawValue>>,
    /// Positions in `X`.
    pub categorical_exog: Option<Vec<usize>>,
    /// Absent for integer times, and in a zone whose clocks change.
    pub start_datetime: Option<Vec<String>>,
}

/// Kept as written, since the client looks for `lo-80.0` if that is what its user typed.
#[derive(Deserialize)]
#[serde(untagged, expecting = "`level` must be a number or a list of numbers")]
pub(super) enum LevelField {
    One(Number),
    Several(Vec<Number>),
}

impl LevelField {
    pub(super) fn numbers(&self) -> &[Number] {
        match self {
            Self::One(level) => std::slice::from_ref(level),
            Self::Several(levels) => levels,
        }
    }
}

pub(super) fn parse<'a, T: Deserialize<'a>>(name: &str, json: &'a [u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|cause| {
        let cause = cause.to_string();
        Error::new(
            Kind::Malformed,
            "malformed_body",
            format!("{name} is not as Nixtla's client sends it: {cause:.200}"),
        )
    })
}

pub(super) fn refusal(detail: impl Into<String>) -> Error {
    Error::invalid("invalid_option", detail)
}

/// The client sends no ids, so a message can only count.
pub(super) fn series_name(position: usize) -> String {
    format!("series {} (counted from 1 in the order of the ids, within this call's partition)", position + 1)
}
