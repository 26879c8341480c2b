//! What is asked of a model that is already trained.

use crate::error::{Error, Kind, Result};
use crate::limits::Limits;
use crate::options::Options;

const MOST_LEVELS: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub horizon: usize,
    /// In per cent, ascending.
    pub levels: Vec<f64>,
    /// Empty for every key.
    pub keys: Vec<String>,
}

impl Request {
    pub fn new(options: &mut Options, default_horizon: usize, limits: &Limits) -> Result<Self> {
        let horizon = options.number("horizon", 1..=limits.max_horizon)?.unwrap_or(default_horizon);
        Ok(Self { horizon, levels: take_levels(options, &[80.0, 95.0])?, keys: take_keys(options)? })
    }
}

pub(crate) fn take_levels(options: &mut Options, default: &[f64]) -> Result<Vec<f64>> {
    // A level under 1 is nearly always a fraction meant as a percentage.
    let mut levels = options.numbers("level", 1.0..=99.999)?.unwrap_or_else(|| default.to_vec());
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    if levels.len() > MOST_LEVELS {
        return Err(Error::invalid(
            "invalid_option",
            format!("`level` has {} values; give at most {MOST_LEVELS}", levels.len()),
        ));
    }
    Ok(levels)
}

/// Keys as given. Text is kept whole, since a key may hold a comma; [`choose_keys`] splits it if need be.
pub(crate) fn take_keys(options: &mut Options) -> Result<Vec<String>> {
    let text = |value: serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(match options.raw("key") {
        None => Vec::new(),
        Some(serde_json::Value::Array(keys)) => keys.into_iter().map(text).collect(),
        Some(key) => vec![text(key)],
    })
}

/// The ascending positions of the keys asked for, or of all `count`.
pub(crate) fn choose_keys(asked: &[String], count: usize, find: impl Fn(&str) -> Option<usize>) -> Result<Vec<usize>> {
    if asked.is_empty() {
        return Ok((0..count).collect());
    }
    let mut chosen = Vec::new();
    for text in asked {
        let listed = || text.split(',').map(|key| find(key.trim())).collect::<Option<Vec<_>>>();
        let missing =
            || Error::new(Kind::NotFound, "unknown_key", format!("the series has no key `{text:.80}`; check `key`"));
        chosen.extend(find(text).map(|found| vec![found]).or_else(listed).ok_or_else(missing)?);
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}

pub(crate) fn check_rows(rows: usize, most: usize, advice: &str) -> Result<()> {
    if rows > most {
        return Err(Error::invalid(
            "too_many_rows",
            format!("that makes {rows} rows, and the limit is {most}; {advice}"),
        ));
    }
    Ok(())
}
