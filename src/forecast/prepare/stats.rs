//! Small statistics on slices of scaled values. An empty slice gives zero.

/// Sums in eight lanes, which the compiler may not do by itself since it reorders the additions.
#[inline]
pub(crate) fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let count = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..count].as_chunks::<8>(), b[..count].as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f32>()
}

#[inline]
pub(crate) fn mean_of(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    sum_pairs(values, values, |value, _| term(value)) / values.len().max(1) as f32
}

pub(crate) fn mean(values: &[f32]) -> f32 {
    mean_of(values, |value| value)
}

/// NaN if every value is.
pub(crate) fn mean_of_known(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.filter(|value| !value.is_nan()).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub(crate) fn deviation(values: &[f32]) -> f32 {
    let centre = mean(values);
    mean_of(values, |value| (value - centre).powi(2)).sqrt()
}

pub(crate) fn range(values: &[f32]) -> (f32, f32) {
    values.iter().fold((f32::MAX, f32::MIN), |(low, high), &value| (lesser(low, value), greater(high, value)))
}

/// `f32::min` without its NaN rule, which keeps a loop from being vectorised.
#[inline]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline]
pub(crate) fn median_of_three(a: f32, b: f32, c: f32) -> f32 {
    greater(lesser(a, b), lesser(greater(a, b), c))
}

#[inline]
pub(crate) fn median_of_five([a, b, c, d, e]: [f32; 5]) -> f32 {
    median_of_three(greater(lesser(a, b), lesser(c, d)), lesser(greater(a, b), greater(c, d)), e)
}

/// Reorders `values`.
pub(crate) fn quantile_in_place(values: &mut [f32], probability: f32) -> f32 {
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() as f32 * probability) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

pub(crate) fn median(values: &[f32]) -> f32 {
    quantile_in_place(&mut values.to_vec(), 0.5)
}

/// The mean distance between values that lie `lag` apart.
pub(crate) fn lag_distance(values: &[f32], lag: usize) -> f32 {
    let later = values.get(lag..).unwrap_or_default();
    sum_pairs(later, values, |a, b| (a - b).abs()) / later.len().max(1) as f32
}

pub(crate) fn autocorrelation(values: &[f32], lag: usize) -> f32 {
    let centre = mean(values);
    let product = |a: f32, b: f32| (a - centre) * (b - centre);
    sum_pairs(values.get(lag..).unwrap_or_default(), values, product) / (sum_pairs(values, values, product) + 1e-20)
}

pub(crate) fn differences(values: &[f32]) -> Vec<f32> {
    values.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// The slope of the least-squares line.
pub(crate) fn slope(values: &[f32]) -> f32 {
    let count = values.len() as f32;
    let (middle, centre) = ((count - 1.0) / 2.0, mean(values));
    let moment: f32 = values.iter().enumerate().map(|(at, value)| (at as f32 - middle) * (value - centre)).sum();
    moment / (count * (count * count - 1.0) / 12.0).max(0.5)
}

/// The last `count` values, or all of them.
pub(crate) fn last<T>(values: &[T], count: usize) -> &[T] {
    &values[values.len().saturating_sub(count)..]
}

/// Running sums, for the mean of any stretch at once.
pub(crate) struct Sums(Vec<f64>);

impl Sums {
    pub(crate) fn new(values: &[f32]) -> Self {
        let (mut sums, mut total) = (vec![0.0; values.len() + 1], 0.0);
        let ((fours, rest), (slots, last_slots)) = (values.as_chunks::<4>(), sums[1..].as_chunks_mut::<4>());
        // Four at a time, since each addition to the total has to wait for the one before.
        for (slots, four) in slots.iter_mut().zip(fours) {
            let [a, b, c, d] = four.map(f64::from);
            *slots = [a, a + b, a + b + c, a + b + c + d].map(|sum| total + sum);
            total = slots[3];
        }
        for (slot, &value) in last_slots.iter_mut().zip(rest) {
            total += f64::from(value);
            *slot = total;
        }
        Self(sums)
    }

    /// Replaces each value with the sum of the `width` around it, or of as many as there are.
    pub(crate) fn write_around(&self, width: usize, values: &mut [f32]) {
        let (sums, count) = (&self.0, values.len());
        let half = (width / 2).min(count);
        let inner = half..count.saturating_sub(half).max(half);
        for at in (0..inner.start).chain(inner.end..count) {
            values[at] = (sums[(at + half + 1).min(count)] - sums[at.saturating_sub(half)]) as f32;
        }
        let ends = sums.iter().zip(sums.get(2 * half + 1..).unwrap_or_default());
        values[inner].iter_mut().zip(ends).for_each(|(value, (start, end))| *value = (end - start) as f32);
    }

    /// The mean of the `width` values before `end`, or of as many as there are.
    #[inline]
    pub(crate) fn mean_before(&self, end: usize, width: usize) -> f32 {
        let end = end.max(1);
        let start = end.saturating_sub(width);
        (self.0[end] - self.0[start]) as f32 / (end - start) as f32
    }

    /// The centred moving average; near each end it goes on as a line from the nearest whole windows.
    pub(crate) fn centred_means(&self, width: usize) -> Vec<f32> {
        let (sums, count) = (&self.0, self.0.len() - 1);
        let half = (width / 2).min((count - 1) / 2);
        // An even width gives half weight to the two outermost values.
        let trim = usize::from(width.is_multiple_of(2) && half > 0);
        let share = 0.5 / (2 * half + 1 - trim) as f64;
        let windows = sums[2 * half + 1..].iter().zip(&sums[2 * half + 1 - trim..]).zip(sums.iter().zip(&sums[trim..]));
        let mut means = vec![0.0; half];
        means.extend(
            windows.map(|((end, inner_end), (start, inner_start))| {
                ((end + inner_end - start - inner_start) * share) as f32
            }),
        );
        let (end, run) = (means.len() - 1, (2 * width).min(means.len() - 1 - half));
        let slope = |from: usize| (means[from + run] - means[from]) / run.max(1) as f32;
        let (first, opening, latest, closing) = (means[half], slope(half), means[end], slope(end - run));
        means[..half].iter_mut().rev().zip(1..).for_each(|(mean, back)| *mean = first - opening * back as f32);
        means.extend((1..=half).map(|ahead| latest + closing * ahead as f32));
        means
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_centred_mean_follows_a_line_and_cancels_its_period() {
        for width in [3, 4] {
            let values: Vec<f32> = (0..12).map(|t| t as f32 + f32::from(t % width == 0) * width as f32).collect();
            let means = Sums::new(&values).centred_means(width);
            assert_eq!(means.len(), 12);
            assert!((0..12).all(|t| (means[t] - (t + 1) as f32).abs() < 1e-5), "{means:?}");
        }
    }

    #[test]
    fn sums_around_agree_with_adding_up_at_any_width() {
        let values: Vec<f32> = (0..11).map(|at| (at * at) as f32).collect();
        for width in [1, 4, 9, 11, 13, 40] {
            let mut sums = values.clone();
            Sums::new(&values).write_around(width, &mut sums);
            let added =
                |at: usize| values[at.saturating_sub(width / 2)..11.min(at + width / 2 + 1)].iter().sum::<f32>();
            assert_eq!(sums, (0..11).map(added).collect::<Vec<_>>());
        }
    }

    #[test]
    fn the_median_of_five_agrees_with_sorting() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let values = std::array::from_fn(|_| rng.f32());
            assert_eq!(median_of_five(values), median(&values));
        }
    }
}
