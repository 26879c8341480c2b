//! A row for each key, to sort thousands of them by what deserves a look.

use std::sync::{Arc, OnceLock};

use super::backtest::KeyBacktest;
use crate::error::{Result, Warning};
use crate::forecast::fit::learned::method_warning;
use crate::forecast::fit::prediction::KeyPrediction;
use crate::forecast::model::Model;
use crate::forecast::output::bounds::without_float_error;
use crate::forecast::output::notices::{KeyState, Notices};
use crate::forecast::output::paths;
use crate::forecast::output::quantiles::NormalScores;
use crate::forecast::prepare::history::ForecastSource;
use crate::forecast::prepare::stats::{self, Sums};
use crate::forecast::request::Request;
use crate::limits::Need;
use crate::options::{OptionShape, OptionValue, one_of, option_group};
use crate::progress::Task;
use crate::series::{Calendar, Future, Series, Track};

option_group! {
    /// Which keys to list, and in what order.
    pub(crate) struct KeyChoice {
        /// `key`, `total`, `wape`, `bias`, `baseline_wape`, `mae` or `flags`; a `-` in front puts the greatest first
        sort: KeyOrder,
        /// Only the keys that hold this text, in any case
        search: String,
        /// Only the keys that have this flag
        flag: KeyFlag,
    }
}

impl KeyChoice {
    pub(crate) fn is_filter(&self) -> bool {
        self.search.is_some() || self.flag.is_some()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum KeyFlag {
    New,
    Ended,
    Failed,
    WorseThanBaseline,
    RecentShift,
    StockOut,
}

const FLAG_WORDS: [&str; 6] = ["new", "ended", "failed", "worse_than_baseline", "recent_shift", "stock_out"];

impl OptionValue for KeyFlag {
    const SHAPE: OptionShape = OptionShape::OneOf(&FLAG_WORDS);

    fn parse(name: &str, value: serde_json::Value) -> Result<Self> {
        let all = [Self::New, Self::Ended, Self::Failed, Self::WorseThanBaseline, Self::RecentShift, Self::StockOut];
        one_of(name, value, &all.map(|flag| (flag.word(), flag)))
    }
}

impl KeyFlag {
    fn word(self) -> &'static str {
        FLAG_WORDS[self as usize]
    }
}

/// The names of a row's numbers, in their order.
pub(crate) const KEY_NUMBERS: [&str; 5] = ["total", "wape", "bias", "baseline_wape", "mae"];

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct KeyOrder {
    by: SortColumn,
    is_descending: bool,
}

#[derive(Debug, Clone, Copy, Default)]
enum SortColumn {
    /// As the series lists them.
    #[default]
    Key,
    /// How many there are.
    Flags,
    Number(usize),
}

impl OptionValue for KeyOrder {
    const SHAPE: OptionShape = OptionShape::Text;

    fn parse(name: &str, value: serde_json::Value) -> Result<Self> {
        let text = String::parse(name, value)?;
        let numbers = KEY_NUMBERS.into_iter().zip((0..).map(SortColumn::Number));
        let columns: Vec<_> =
            [("key", SortColumn::Key), ("flags", SortColumn::Flags)].into_iter().chain(numbers).collect();
        let by = one_of(name, text.strip_prefix('-').unwrap_or(&text).into(), &columns)?;
        Ok(Self { by, is_descending: text.starts_with('-') })
    }
}

pub(crate) struct KeyRow {
    pub key: String,
    pub labels: Vec<String>,
    /// See [`KEY_NUMBERS`]. NaN where there is none.
    pub numbers: [f64; KEY_NUMBERS.len()],
    pub flags: Vec<&'static str>,
    /// The key in lower case.
    searched: String,
}

pub(crate) struct KeyTable {
    pub calendar: Calendar,
    pub by: Vec<String>,
    pub rows: Vec<KeyRow>,
    pub warnings: Vec<Warning>,
    /// For each column and direction, once it has been asked for.
    orders: [[OnceLock<Arc<[u32]>>; 2]; 2 + KEY_NUMBERS.len()],
}

impl KeyTable {
    /// The positions of the chosen rows. With no filter, that takes no time that grows with the keys.
    pub(crate) fn choose(&self, choice: &KeyChoice) -> Arc<[u32]> {
        let KeyOrder { by, is_descending } = choice.sort.unwrap_or_default();
        let (slot, rank): (usize, &dyn Fn(usize) -> f64) = match by {
            SortColumn::Key => (0, &|row| row as f64),
            SortColumn::Flags => (1, &|row| self.rows[row].flags.len() as f64),
            SortColumn::Number(nth) => (2 + nth, &move |row| self.rows[row].numbers[nth]),
        };
        let order = self.orders[slot][usize::from(is_descending)].get_or_init(|| {
            // A key with no number comes last either way.
            let rank = |row: u32| (rank(row as usize) * if is_descending { -1.0 } else { 1.0 }).min(f64::INFINITY);
            let mut ranked: Vec<_> = (0..self.rows.len() as u32).map(|row| (rank(row), row)).collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            ranked.into_iter().map(|(_, row)| row).collect()
        });
        if !choice.is_filter() {
            return order.clone();
        }
        let (text, flag) =
            (choice.search.as_deref().unwrap_or_default().to_lowercase(), choice.flag.map(KeyFlag::word));
        let is_chosen =
            |row: &KeyRow| flag.is_none_or(|flag| row.flags.contains(&flag)) && row.searched.contains(&text);
        let chosen: Vec<bool> = self.rows.iter().map(is_chosen).collect();
        order.iter().copied().filter(|&row| chosen[row as usize]).collect()
    }

    /// With all its orders.
    pub(crate) fn heap_bytes(&self) -> usize {
        self.rows.iter().map(|row| row_bytes(&row.key, row.labels.len())).sum()
    }
}

fn row_bytes(key: &str, labels: usize) -> usize {
    size_of::<KeyRow>() + 3 * key.len() + labels * size_of::<String>() + 100
}

impl Model {
    /// What [`Self::key_table`] takes.
    pub(crate) fn key_table_need(&self, series: &Series) -> Need {
        key_table_need(series, self.workload(series).forecast(series.tracks.len(), self.horizon(), 0))
    }

    /// Totals are those of the default forecast from the series' latest points, and errors those of the backtest.
    pub(crate) fn key_table(&self, series: &Series, task: Task) -> Result<KeyTable> {
        let (future, request) = (Future::default(), Request::of(self.horizon(), Vec::new(), Vec::new()));
        let query = self.query(ForecastSource::new(series, &future, None), request.horizon, task)?.asked(&request);
        let notices = Notices::new(&self.fit, query, &request.tracks(series)?)?;
        let (live, scores): (Vec<usize>, _) = (notices.those(KeyState::Live).collect(), NormalScores::new(&[], &[]));
        let outlook = |index, prediction: Option<KeyPrediction>| {
            let prediction = prediction?;
            let total = without_float_error(paths::path(query, index, &prediction, &scores).0.values.iter().sum());
            Some((total, has_shifted(prediction.residuals.values(), request.horizon), prediction.looks_sold_out))
        };
        let mut outlooks = live.iter().zip(self.fit.predict(query, &live, outlook)).peekable();
        query.check()?;

        let first_step = series.steps().map_or(0, |steps| steps.start);
        let new_from = (series.end() - 2 * request.horizon as i64).max(first_step + 1);
        let row = |(index, track): (usize, &Track)| {
            let outlook = outlooks.next_if(|&(&live, _)| live == index).and_then(|(_, outlook)| outlook);
            let (total, has_shifted, looks_sold_out) = outlook.unwrap_or((f64::NAN, false, false));
            let [wape, bias, baseline_wape, mae] = self.backtest_of(&track.key).map_or([f64::NAN; 4], errors);
            let first_value = track.values.iter().position(|value| !value.is_nan());
            let flags = [
                (KeyFlag::New, first_value.is_none_or(|first| track.start + first as i64 >= new_from)),
                (KeyFlag::Ended, notices.states[index] == KeyState::Ended),
                (KeyFlag::Failed, notices.states[index] == KeyState::Failed),
                (KeyFlag::WorseThanBaseline, wape > baseline_wape),
                (KeyFlag::RecentShift, has_shifted),
                (KeyFlag::StockOut, looks_sold_out),
            ];
            KeyRow {
                key: track.key.clone(),
                labels: track.labels.clone(),
                numbers: [total, wape, bias, baseline_wape, mae],
                flags: flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag.word()).collect(),
                searched: track.key.to_lowercase(),
            }
        };
        Ok(KeyTable {
            calendar: series.calendar.clone(),
            by: series.by.clone(),
            rows: series.tracks.iter().enumerate().map(row).collect(),
            warnings: notices.failures(series).into_iter().chain(self.method.and_then(method_warning)).collect(),
            orders: Default::default(),
        })
    }
}

/// `forecast` is what forecasting every key takes. Its rows are not kept.
pub(crate) fn key_table_need(series: &Series, forecast: Need) -> Need {
    Need { bytes: series.tracks.iter().map(|track| row_bytes(&track.key, track.labels.len())).sum(), ..forecast }
}

/// The model's WAPE and bias, the seasonal naive forecast's WAPE, and the model's MAE.
fn errors(backtest: &KeyBacktest) -> [f64; 4] {
    let [model, _, seasonal_naive, _] = backtest.tallies.each_ref().map(|tally| tally.metrics());
    [model.wape, model.bias, seasonal_naive.wape, model.mae].map(|number| number.unwrap_or(f64::NAN))
}

/// Whether the latest steps lie far further from those a little earlier than steps used to.
fn has_shifted(residuals: &[f32], horizon: usize) -> bool {
    let width = horizon.clamp(4, 14).min(residuals.len() / 10);
    if width < 3 {
        return false;
    }
    let sums = Sums::new(residuals);
    let change = |end: usize| (sums.mean_before(end, width) - sums.mean_before(end - 2 * width, 3 * width)).abs();
    let earlier: Vec<f32> = (3 * width..=residuals.len() - 3 * width).map(change).collect();
    // Overlapping means of a short history can agree by luck, so their noise sets a least size.
    let noise = stats::lag_distance(residuals, 1) / (width as f32).sqrt();
    change(residuals.len()) > 3.5 * stats::mean_of(&earlier, |change| change * change).sqrt().max(noise)
}

#[cfg(test)]
mod tests {
    use fastrand_contrib::RngExt;

    use super::*;

    #[test]
    fn a_recent_shift_is_seen_and_noise_seldom_passes_for_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut flagged = |shift: f32, ago: usize| {
            let mut history = || {
                (0..200).map(|at| random.f32_normal(if at >= 200 - ago { shift } else { 0.0 }, 1.0)).collect::<Vec<_>>()
            };
            (0..200).filter(|_| has_shifted(&history(), 14)).count()
        };
        assert!(flagged(0.0, 0) <= 2 && flagged(3.0, 150) <= 2);
        assert!(flagged(-2.5, 14) >= 195 && flagged(2.5, 30) >= 195);
    }
}
