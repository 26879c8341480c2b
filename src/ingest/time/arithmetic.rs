//! Statistics of whole numbers, for telling a spacing by.

/// The lower median. There must be an item.
pub(super) fn median(items: impl IntoIterator<Item = i64>) -> i64 {
    let mut items: Vec<i64> = items.into_iter().collect();
    let middle = (items.len() - 1) / 2;
    *items.select_nth_unstable(middle).1
}

/// The commonest item. There must be one.
pub(super) fn mode(items: impl IntoIterator<Item = i64>) -> i64 {
    let mut items: Vec<i64> = items.into_iter().collect();
    items.sort_unstable();
    items.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

pub(super) fn gcd(items: impl IntoIterator<Item = i64>) -> i64 {
    items.into_iter().fold(0, |mut a, mut b| {
        while a != 0 {
            (a, b) = (b % a, a);
        }
        b
    })
}

pub(super) fn share<T: Copy>(items: &[T], holds: impl Fn(T) -> bool) -> f64 {
    items.iter().filter(|&&item| holds(item)).count() as f64 / items.len().max(1) as f64
}

/// How far `value` is from the nearest multiple of `unit`.
pub(super) fn residual(value: i64, unit: i64) -> i64 {
    value - crate::series::civil::div_round(value, unit) * unit
}
