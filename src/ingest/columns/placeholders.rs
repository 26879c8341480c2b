//! Numbers such as -999.99 that stand for a missing value.

use crate::error::Warning;

#[derive(Debug, Default)]
pub(crate) struct Placeholders {
    count: usize,
    example: f64,
}

impl Placeholders {
    /// Makes missing the usual placeholders among one key's `rows` that lie far outside its other values, and outside
    /// its `history`. Returns their rows.
    pub(crate) fn remove(&mut self, column: &mut [f64], rows: &[u32], history: &[f64]) -> Vec<u32> {
        let mut found: Vec<u32> = rows.iter().copied().filter(|&row| is_usual(column[row as usize])).collect();
        if found.is_empty() {
            return found;
        }
        let values = || rows.iter().map(|&row| &column[row as usize]).chain(history).copied();
        let ordinary = || values().filter(|&value| !value.is_nan() && !is_usual(value));
        let (least, most) =
            ordinary().fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)));
        if ordinary().take(3).count() < 3 {
            return Vec::new();
        }
        let (range, size) = (most - least, least.abs().max(most.abs()));
        let is_far = |value: f64| match value {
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
            let Self { count, example } = self;
            let message = format!("{example} was taken as a placeholder for a missing value ({count} in all); set `missing` to none if it is real");
            Warning::new("placeholder", message)
        })
    }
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
        || matches!(value, -8_888.0 | -7_777.0 | -32_768.0 | -32_767.0 | -2_147_483_648.0)
        || size == 1e20
        || (9.96e36..9.97e36).contains(&size)
        || (3.4e38..3.41e38).contains(&size)
}
