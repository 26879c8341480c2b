//! What a series, model or network may be called.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::options::{OptionShape, OptionValue, option_group};

const MAX_NAME_LENGTH: usize = 128;
pub(crate) const NAME_RULE: &str = "1 to 128 ASCII letters, digits, `_`, `-` and `.`";

/// Dots alone are not a name, since clients would resolve `/v1/series/..` to another URL.
pub(crate) fn is_name(text: &str) -> bool {
    text.len() <= MAX_NAME_LENGTH
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && text.bytes().any(|byte| byte != b'.')
}

/// A model's name as Prometheus can spell it.
pub(crate) fn metric_name(name: &str) -> String {
    let fits = |position, c: char| c.is_ascii_alphabetic() || (position > 0 && c.is_ascii_digit());
    name.char_indices().map(|(position, c)| if fits(position, c) { c } else { '_' }).collect()
}

/// Text that keeps to [`NAME_RULE`].
#[derive(Debug, Clone)]
pub(crate) struct ResourceName(String);

impl OptionValue for ResourceName {
    const SHAPE: OptionShape = OptionShape::Name;

    fn parse(option: &str, value: Value) -> Result<Self> {
        let text = String::parse(option, value)?;
        if is_name(&text) {
            return Ok(Self(text));
        }
        let shown: String = text.chars().take(MAX_NAME_LENGTH).collect();
        Err(Error::invalid("invalid_name", format!("`{option}` is {shown:?}, and must be {NAME_RULE}")))
    }
}

impl From<ResourceName> for String {
    fn from(name: ResourceName) -> Self {
        name.0
    }
}

option_group! {
    pub(crate) struct NameOptions {
        /// Letters, digits, `_`, `-` and `.`; generated when absent
        name: ResourceName,
    }
}

impl NameOptions {
    /// A new name is such as `series_5f0c9a31be27`.
    pub(super) fn name_or_new(self, prefix: &str) -> String {
        self.name.map_or_else(|| format!("{prefix}_{:012x}", fastrand::u64(..1 << 48)), String::from)
    }
}
