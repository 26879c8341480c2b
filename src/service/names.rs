//! What a series, model or network may be called.

use crate::error::{Error, Result};
use crate::options::Options;

const MAX_NAME_LENGTH: usize = 128;
pub const NAME_RULE: &str = "1 to 128 ASCII letters, digits, `_`, `-` and `.`";

/// Dots alone are not a name, since clients would resolve `/v1/series/..` to another URL.
pub fn is_name(text: &str) -> bool {
    text.len() <= MAX_NAME_LENGTH
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && text.bytes().any(|byte| byte != b'.')
}

/// A model's name as Prometheus can spell it.
pub fn metric_name(name: &str) -> String {
    let fits = |position, c: char| c.is_ascii_alphabetic() || (position > 0 && c.is_ascii_digit());
    name.char_indices().map(|(position, c)| if fits(position, c) { c } else { '_' }).collect()
}

pub fn take_name(options: &mut Options, option: &'static str) -> Result<Option<String>> {
    match options.text(option)? {
        Some(text) if !is_name(&text) => {
            let shown: String = text.chars().take(MAX_NAME_LENGTH).collect();
            Err(Error::invalid("invalid_name", format!("`{option}` is {shown:?}, and must be {NAME_RULE}")))
        }
        name => Ok(name),
    }
}

/// The `name` option, or a new name such as `series_5f0c9a31be27`.
pub fn take_or_make_name(options: &mut Options, prefix: &str) -> Result<String> {
    Ok(take_name(options, "name")?.unwrap_or_else(|| format!("{prefix}_{:012x}", fastrand::u64(..1 << 48))))
}
