//! From the client's lists to a series, with a key for each of its own.

use foldhash::HashMap;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::calendar::lay_out;
use super::fields::{SeriesFields, parse, refusal, series_name};
use crate::error::{Error, Kind, Result};
use crate::limits::Limits;
use crate::series::{BlankMeaning, Covariate, Series, Track};

/// A category's text in a list and in a map, beside the text itself.
const CATEGORY_BYTES: usize = 160;

/// A series, and where its covariates stood among the client's features.
pub(super) struct Frame {
    pub series: Series,
    /// For each position in `X`, that in the series' covariates.
    pub covariate_of: Vec<usize>,
}

/// Null is missing.
struct NumberCell(f64);

impl<'de> Deserialize<'de> for NumberCell {
    fn deserialize<D: Deserializer<'de>>(cell: D) -> Result<Self, D::Error> {
        Option::deserialize(cell).map(|number| Self(number.unwrap_or(f64::NAN)))
    }
}

impl Frame {
    /// `is_known` tells whether a position in `X` is known ahead. `X_future` has `ahead` steps of each series.
    /// `spend` is told of memory beyond that of the cells.
    pub(super) fn read(
        fields: &SeriesFields,
        alias: &str,
        is_known: impl Fn(usize) -> bool,
        ahead: usize,
        mut spend: impl FnMut(usize) -> Result<()>,
        limits: &Limits,
    ) -> Result<Self> {
        let (sizes, past) = (&fields.sizes, fields.past.as_deref().unwrap_or_default());
        let future = fields.future.as_deref().unwrap_or_default();
        let points = check_sizes(sizes, limits)?;
        if future.len() > past.len() {
            return Err(refusal("`X_future` has more features than `X`"));
        }
        spend(sizes.len().saturating_mul(2 * size_of::<Track>() + 64 * past.len()))?;
        let (calendar, starts) = lay_out(alias, fields.start_datetime.as_deref(), sizes)?;
        let values = numbers("`y`", fields.y, points)?;
        let mut tracks: Vec<Track> = Vec::with_capacity(sizes.len());
        for (position, (values, start)) in split(&values, sizes).zip(starts).enumerate() {
            if values.iter().all(|value| value.is_nan()) {
                return Err(refusal(format!("{} has no values; leave it out", series_name(position))));
            }
            let key = format!("{:010}", position + 1);
            tracks.push(Track {
                labels: vec![key.clone()],
                key,
                start,
                values: values.to_vec().into(),
                ..Track::default()
            });
        }

        let mut order: Vec<usize> = (0..past.len()).collect();
        order.sort_by_key(|&feature| !is_known(feature));
        let (mut covariates, mut covariate_of) = (Vec::new(), vec![0; past.len()]);
        for feature in order {
            let name = format!("exogenous feature {}", feature + 1);
            let is_categorical = fields.categorical_exog.iter().flatten().any(|&listed| listed == feature);
            let mut categories = is_categorical.then(Categories::default);
            let mut read = |cells, count| match &mut categories {
                Some(categories) => categories.codes(&name, cells, count, &mut spend),
                None => numbers(&name, cells, count),
            };
            let history = read(past[feature], points)?;
            let plan = future.get(feature).map(|cells| read(cells, ahead.saturating_mul(sizes.len()))).transpose()?;
            for (position, (track, history)) in tracks.iter_mut().zip(split(&history, sizes)).enumerate() {
                let plan = plan.as_ref().map_or(&[][..], |plan| &plan[position * ahead..][..ahead]);
                if plan.iter().any(|value| value.is_nan()) {
                    return Err(refusal(format!("`X_df` lacks a value of {name} for {}", series_name(position))));
                }
                track.covariates.push([history, plan].concat().into());
            }
            covariate_of[feature] = covariates.len();
            let categories = categories.map(|categories| categories.names);
            covariates.push(Covariate {
                name,
                known_ahead: is_known(feature),
                categories,
                blank: BlankMeaning::Missing,
            });
        }

        let mut series = Series::new(calendar, vec!["series".to_owned()], covariates, tracks);
        // A stored key ends at its last value. The client counts from its last row, so empty ones there stay as a gap.
        for (track, values) in series.tracks.iter_mut().zip(split(&values, sizes)) {
            if track.values.len() < values.len() {
                track.values = values.to_vec().into();
            }
        }
        Ok(Self { series, covariate_of })
    }
}

/// Gives their sum.
fn check_sizes(sizes: &[usize], limits: &Limits) -> Result<usize> {
    let points = sizes.iter().copied().fold(0, usize::saturating_add);
    let counts =
        [(sizes.len(), "series", limits.max_keys, "max-keys"), (points, "rows", limits.max_points, "max-points")];
    if let Some((count, what, limit, flag)) = counts.into_iter().find(|&(count, _, limit, _)| count > limit) {
        let detail = format!("this call has {count} {what}, and the limit is {limit} (--{flag}); set `num_partitions`");
        return Err(Error::new(Kind::TooLarge, "too_large", detail));
    }
    if sizes.is_empty() { Err(refusal("there are no series")) } else { Ok(points) }
}

fn split<'a>(mut cells: &'a [f64], sizes: &[usize]) -> impl Iterator<Item = &'a [f64]> {
    sizes.iter().map_while(move |&size| cells.split_off(..size))
}

fn cells<'a, T: Deserialize<'a>>(name: &str, list: &'a RawValue, count: usize) -> Result<Vec<T>> {
    let cells: Vec<T> = parse(name, list.get().as_bytes())?;
    if cells.len() != count {
        return Err(refusal(format!("{name} has {} values for {count} rows", cells.len())));
    }
    Ok(cells)
}

fn numbers(name: &str, list: &RawValue, count: usize) -> Result<Vec<f64>> {
    Ok(cells(name, list, count)?.into_iter().map(|NumberCell(number)| number).collect())
}

/// One feature's, in the order in which they first came.
#[derive(Default)]
struct Categories {
    names: Vec<String>,
    codes: HashMap<String, usize>,
}

impl Categories {
    /// Null is a category too, as in a column that names only the holidays.
    fn codes(
        &mut self,
        name: &str,
        list: &RawValue,
        count: usize,
        mut spend: impl FnMut(usize) -> Result<()>,
    ) -> Result<Vec<f64>> {
        let code = |cell: &RawValue| {
            if cell.get().starts_with(['[', '{']) {
                return Err(refusal(format!("{name} is categorical, so its values must be text, numbers or booleans")));
            }
            // The history and the future may have 1 and 1.0 for the same category.
            let label = match parse(name, cell.get().as_bytes())? {
                Value::String(text) => text,
                Value::Null => String::new(),
                Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
                other => other.to_string(),
            };
            if let Some(&code) = self.codes.get(&label) {
                return Ok(code as f64);
            }
            spend(CATEGORY_BYTES + 2 * label.len())?;
            self.codes.insert(label.clone(), self.names.len());
            self.names.push(label);
            Ok((self.names.len() - 1) as f64)
        };
        cells(name, list, count)?.into_iter().map(code).collect()
    }
}
