//! From a column of stamps to steps on a calendar.

mod clock;
mod column;
mod days;
mod format;
mod jitter;
mod spacing;
mod timeline;

pub use self::clock::{extended_zone, guess_zone, to_instants};
pub use self::column::{Kind, Stamps, UNREAD};
pub use self::format::{Format, ordinal};
pub use self::spacing::{FREQUENCIES, Placement, place};
pub use self::timeline::Timeline;

/// The lower median. There must be an item.
fn median(items: impl IntoIterator<Item = i64>) -> i64 {
    let mut items: Vec<i64> = items.into_iter().collect();
    let middle = (items.len() - 1) / 2;
    *items.select_nth_unstable(middle).1
}

/// The commonest item. There must be one.
fn mode(items: impl IntoIterator<Item = i64>) -> i64 {
    let mut items: Vec<i64> = items.into_iter().collect();
    items.sort_unstable();
    items.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

fn gcd(items: impl IntoIterator<Item = i64>) -> i64 {
    items.into_iter().fold(0, |mut a, mut b| {
        while a != 0 {
            (a, b) = (b % a, a);
        }
        b
    })
}

fn share<T: Copy>(items: &[T], holds: impl Fn(T) -> bool) -> f64 {
    items.iter().filter(|&&item| holds(item)).count() as f64 / items.len().max(1) as f64
}

/// How far `value` is from the nearest multiple of `unit`.
fn residual(value: i64, unit: i64) -> i64 {
    value - crate::series::civil::div_round(value, unit) * unit
}
