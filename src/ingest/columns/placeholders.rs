//! Numbers such as -999.99 that stand for a missing value.

use crate::error::Warning;

pub(crate) const MOST_UNUSUAL: usize = 4;
const FEWEST_REPEATS: usize = 3;
/// Fewer different values than this are states, which may lie far apart.
const FEWEST_LEVELS: usize = 10;

#[derive(Debug, Default)]
pub(crate) struct Placeholders {
    /// Those of this series, beside the usual ones.
    own: Vec<f64>,
    count: usize,
    example: f64,
}

impl Placeholders {
    pub(crate) fn with(own: &[f64]) -> Self {
        Self { own: own.to_vec(), ..Self::default() }
    }

    /// Makes missing the placeholders among one key's `rows` that lie far outside its other values, and outside
    /// its `history`. Returns their rows.
    pub(crate) fn remove(&mut self, column: &mut [f64], rows: &[u32], history: &[f64]) -> Vec<u32> {
        let is_known = |value: f64| is_usual(value) || self.own.contains(&value);
        let mut found: Vec<u32> = rows.iter().copied().filter(|&row| is_known(column[row as usize])).collect();
        if found.is_empty() {
            return found;
        }
        let values = || rows.iter().map(|&row| &column[row as usize]).chain(history).copied();
        let ordinary = || values().filter(|&value| !value.is_nan() && !is_known(value));
        let (least, most) =
            ordinary().fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)));
        if ordinary().take(3).count() < 3 {
            return Vec::new();
        }
        let (range, size) = (most - least, least.abs().max(most.abs()));
        let is_far = |value: f64| match value {
            ..0.0 if self.own.contains(&value) => least >= 0.0 || least - value > range,
            _ if self.own.contains(&value) => value > 3.0 * size,
            // Sales may be -99 once, and a spike may be 999.
            ..-900.0 => least >= 0.0 && range < 1e3 * -value || least - value > range.max(-value / 4.0),
            ..0.0 => least - value > range.max(-value / 4.0),
            ..999.5 => size > 0.0 && value > 10.0 * size,
            _ => size > 0.0 && value > 5.0 * size,
        };
        found.retain(|&row| is_far(column[row as usize]));
        for &row in &found {
            (self.count, self.example) = (self.count + 1, std::mem::replace(&mut column[row as usize], f64::NAN));
        }
        found
    }

    /// The last that was found.
    pub(crate) fn example(&self) -> Option<f64> {
        (self.count > 0).then_some(self.example)
    }

    pub(crate) fn warning(&self) -> Option<Warning> {
        (self.count > 0).then(|| {
            let Self { count, example, .. } = self;
            let message = format!("{example} was taken as a placeholder for a missing value ({count} in all); set `missing` to none if it is real");
            Warning::new("placeholder", message)
        })
    }
}

/// A key's least or greatest value is a placeholder if it is a whole number that comes again, at no regular interval
/// as a rent does, where no measurement comes near it: below zero, or many times higher than all else.
pub(crate) fn unusual(column: &[f64], rows: &[u32]) -> impl Iterator<Item = f64> + use<> {
    let values = || rows.iter().map(|&row| column[row as usize]);
    // The two least and the two greatest.
    let (mut low, mut high) = ([f64::MAX; 2], [f64::MIN; 2]);
    for value in values() {
        if value < low[1] && value != low[0] && !is_usual(value) {
            low = [value.min(low[0]), value.max(low[0])];
        }
        if value > high[1] && value != high[0] && !is_usual(value) {
            high = [value.max(high[0]), value.min(high[0])];
        }
    }
    let is_placeholder = |value: f64, least: f64, most: f64| {
        // 100 is where a percentage stops.
        if value.fract() != 0.0 || (0.0..=100.0).contains(&value) || least >= most {
            return false;
        }
        let is_far = match value {
            // A few units below zero are returns.
            ..0.0 => least >= 0.0 && value <= -50.0 || least - value > 3.0 * (most - least),
            // Where a counter of 8 or 16 bits stops, or one digit many times.
            255.0 | 32_767.0 | 65_535.0 | 7_777.0 | 8_888.0 | 88_888.0 => value > 3.0 * most.abs().max(least.abs()),
            // A timeout or a bulk order can be a hundred times the rest.
            _ => value > 10_000.0 * most.abs().max(least.abs()),
        };
        is_far && values().filter(|&other| other == value).count() >= FEWEST_REPEATS && !recurs(values(), value) && {
            let mut levels: Vec<f64> =
                values().filter(|&other| other != value && !other.is_nan() && !is_usual(other)).collect();
            levels.sort_unstable_by(f64::total_cmp);
            levels.dedup();
            // -1 below 0, 1 and 2 is only the next number.
            levels.len() >= FEWEST_LEVELS && (value > 0.0 || least - value > levels[FEWEST_LEVELS - 1] - least)
        }
    };
    let ends = [(low[0], low[1], high[0]), (high[0], low[0], high[1])];
    ends.map(|(value, least, most)| is_placeholder(value, least, most).then_some(value)).into_iter().flatten()
}

fn recurs(values: impl Iterator<Item = f64>, value: f64) -> bool {
    let places: Vec<usize> = values.enumerate().filter(|&(_, other)| other == value).map(|(at, _)| at).collect();
    let gaps = || places.windows(2).map(|pair| pair[1] - pair[0]);
    gaps().min().zip(gaps().max()).is_some_and(|(least, most)| least > 1 && most - least <= most / 8)
}

#[inline]
fn is_usual(value: f64) -> bool {
    if (-99.0..999.0).contains(&value) && value != -99.0 {
        return false;
    }
    let size = value.abs();
    let is_nines = matches!(size as u64, 99 | 999 | 9_999 | 99_999 | 999_999 | 9_999_999 | 99_999_999 | 999_999_999)
        && [0.0, 0.9, 0.99, 0.999, 0.9999].iter().any(|fraction| (size.fract() - fraction).abs() < 1e-5);
    // The limits of integer types, and the fill values of netCDF and of single precision.
    is_nines
        || matches!(
            value,
            -8_888.0 | -7_777.0 | -32_768.0 | -32_767.0 | -2_147_483_648.0 | 2_147_483_647.0 | 4_294_967_295.0
        )
        || size == 1e20
        || (9.96e36..9.97e36).contains(&size)
        || (3.4e38..3.41e38).contains(&size)
}
