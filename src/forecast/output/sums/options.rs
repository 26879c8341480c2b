//! What to add up.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::options::{option_group, option_words};
use crate::series::Series;
use crate::series::civil::DAY;

option_group! {
    /// How to add a forecast up.
    pub struct SumOptions {
        /// Some of the `by` columns, or `none` for the grand total. Rows are sums over the other columns
        group: Vec<String>,
        /// Rows are sums over this period, stamped with its start. One that has begun includes its actuals
        per: Period,
        /// What a row of `per` is, if not the sum of its steps
        aggregate: Aggregate,
    }
}

/// The stretch of time that one row stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Period {
    /// On the series' own clock.
    Day,
    /// From Monday, unless the steps are weeks themselves.
    Week,
    /// Of the calendar.
    Month,
    /// From January, April, July and October.
    Quarter,
    /// From January.
    Year,
    /// All that is forecast.
    Horizon,
}

option_words!(Period {
    "day" => Day, "week" => Week, "month" => Month, "quarter" => Quarter, "year" => Year, "horizon" => Horizon
});

/// What a period's row says of its steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Aggregate {
    /// Their sum.
    Sum,
    /// Their mean.
    Mean,
    /// The greatest, which is expected to exceed the greatest of their forecasts.
    Max,
}

option_words!(Aggregate { "sum" => Sum, "mean" => Mean, "max" => Max });

/// [`SumOptions`], checked, and the stretch that they apply to.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Summing {
    /// Positions among the `by` columns. None keeps every key apart.
    pub group: Option<Vec<usize>>,
    pub per: Option<Period>,
    pub aggregate: Aggregate,
    /// The steps from `from` to `to`, where those are given.
    pub from: Option<i64>,
    pub to: Option<i64>,
    /// Past rows to put before the forecast.
    pub history: usize,
}

impl Summing {
    /// None if nothing is to be added up.
    pub(crate) fn new(options: &SumOptions, series: &Series) -> Result<Option<Self>> {
        let SumOptions { group, per, aggregate } = options;
        if aggregate.is_some() && per.is_none() {
            return Err(Error::invalid("missing_option", "`aggregate` needs a period, such as `per=day`"));
        }
        per.map(|per| check_period(per, series)).transpose()?;
        let group = group.as_deref().map(|names| columns(names, series)).transpose()?;
        let aggregate = aggregate.unwrap_or(Aggregate::Sum);
        let summing = Self { group, per: *per, aggregate, from: None, to: None, history: 0 };
        Ok((summing.group.is_some() || per.is_some()).then_some(summing))
    }

    pub(crate) fn steps(&self) -> RangeInclusive<i64> {
        self.from.unwrap_or(i64::MIN)..=self.to.unwrap_or(i64::MAX - 1)
    }

    /// Those of a key's `labels` that its group has; or of the `by` columns, likewise.
    pub(crate) fn kept<'a>(&self, labels: &'a [String]) -> Vec<&'a String> {
        match &self.group {
            Some(columns) => columns.iter().map(|&column| &labels[column]).collect(),
            None => labels.iter().collect(),
        }
    }

    /// The tracks of each group, in the order of their first.
    pub(crate) fn groups(&self, series: &Series, tracks: &[usize]) -> Vec<Vec<usize>> {
        if self.group.is_none() {
            return tracks.iter().map(|&track| vec![track]).collect();
        }
        let (mut groups, mut places) = (Vec::new(), HashMap::default());
        for &track in tracks {
            let place = *places.entry(self.kept(&series.tracks[track].labels)).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(track);
        }
        groups
    }
}

fn columns(names: &[String], series: &Series) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    for name in names {
        let column = series.by.iter().position(|by| by == name).ok_or_else(|| {
            let known: String = series.by.iter().map(|by| format!("`{by}`, ")).collect();
            let detail = format!("`group` has `{name:.80}`, which is not a `by` column; give {known}`none`");
            Error::invalid("invalid_option", detail)
                .with_choice("group", series.by.iter().map(String::as_str).chain(["none"]))
        })?;
        if !columns.contains(&column) {
            columns.push(column);
        }
    }
    Ok(columns)
}

fn check_period(per: Period, series: &Series) -> Result<()> {
    let longest_days = match per {
        Period::Horizon => return Ok(()),
        Period::Day => 1,
        Period::Week => 7,
        Period::Month => 31,
        Period::Quarter => 92,
        Period::Year => 366,
    };
    let fault = match series.calendar.grid.frequency().filter(|_| series.calendar.is_stamped()) {
        None => "needs a series with timestamps, and this one has none; give `start` and `frequency`, or `per=horizon`"
            .into(),
        Some(step) if step.micros() > longest_days * DAY => {
            format!("is shorter than one step of {step}; give a longer period")
        }
        Some(_) => return Ok(()),
    };
    Err(Error::invalid("invalid_option", format!("`per` {fault}")))
}
