//! The shape of one season, shrunk towards flat by how noisy it is.

use super::stats::{self, Sums};

/// Older cycles are ignored, and among the rest each weighs this much of the next.
const CYCLES: usize = 20;
const DECAY: f32 = 0.88;
/// The weight of a point so near an end that its trend is a guess.
const EDGE_WEIGHT: f32 = 0.3;

#[derive(Debug, Clone)]
pub(crate) struct Profile {
    /// By position in the estimated stretch, modulo the period.
    pub shape: Vec<f32>,
}

impl Profile {
    /// Flat unless there are two whole cycles. `known` is 0 where a value only fills a gap, else 1.
    pub(crate) fn estimate(values: &[f32], known: &[f32], period: usize) -> Self {
        let mut shape = vec![0.0; period];
        if values.len() < 2 * period {
            return Self { shape };
        }
        let start = values.len().saturating_sub(CYCLES * period);
        let mut finer = without_outliers(&values[start..], period);
        let weights = weights(&known[start..], period);
        let sums = Sums::new(&finer);
        // Noise differs by time scale (weather is smooth, counts are rough), so each scale is judged apart.
        let scales = std::iter::successors(Some(5), |width| Some(width * 5)).take_while(|width| width * 4 <= period);
        for width in scales.chain([period]) {
            let coarser = sums.centred_means(width);
            finer.iter_mut().zip(&coarser).for_each(|(value, smooth)| *value -= smooth);
            add_phase_means(&finer, &weights, &mut shape);
            finer = coarser;
        }
        shape.rotate_right(start % period);
        Self { shape }
    }

    pub(crate) fn period(&self) -> usize {
        self.shape.len()
    }

    pub(crate) fn at(&self, position: usize) -> f32 {
        self.shape[position % self.period()]
    }

    pub(crate) fn size(&self) -> f32 {
        stats::deviation(&self.shape)
    }

    pub(crate) fn subtract_from(&self, values: &mut [f32]) {
        for cycle in values.chunks_mut(self.period()) {
            cycle.iter_mut().zip(&self.shape).for_each(|(value, season)| *value -= season);
        }
    }
}

fn weights(known: &[f32], period: usize) -> Vec<f32> {
    let mut weights = known.to_vec();
    let mut age = 1.0;
    for cycle in weights.rchunks_mut(period) {
        cycle.iter_mut().for_each(|weight| *weight *= age);
        age *= DECAY;
    }
    let (half, count) = (period / 2, weights.len());
    for edge in [0..half, count - half..count] {
        weights[edge].iter_mut().for_each(|weight| *weight *= EDGE_WEIGHT);
    }
    weights
}

/// Pulls in each value that is far from the same phase of the neighbouring cycles.
fn without_outliers(values: &[f32], period: usize) -> Vec<f32> {
    let count = values.len();
    if count < 3 * period {
        return values.to_vec();
    }
    let mut swing = Sums::new(values).centred_means(period);
    swing.iter_mut().zip(values).for_each(|(trend, value)| *trend = value - *trend);
    let triples = swing.iter().zip(&swing[period..]).zip(&swing[2 * period..]);
    let medians: Vec<f32> = triples.map(|((&a, &b), &c)| stats::median_of_three(a, b, c)).collect();
    let usual = [&medians[..period], &medians, stats::last(&medians, period)].concat();
    // Measured again within the first limit, so that a huge outlier does not excuse itself.
    let within =
        |limit: f32| 4.5 * stats::sum_pairs(&swing, &usual, |a, b| stats::lesser((a - b).abs(), limit)) / count as f32;
    let limit = within(within(f32::MAX));
    let excess = swing.iter().zip(&usual).map(|(a, b)| a - b - stats::median_of_three(-limit, a - b, limit));
    values.iter().zip(excess).map(|(value, excess)| value - excess).collect()
}

/// Adds each phase's weighted mean to `shape`, less the share of it that noise would explain.
fn add_phase_means(values: &[f32], weights: &[f32], shape: &mut [f32]) {
    let period = shape.len();
    let [mut means, mut squares, mut totals, mut total_squares] = [(); 4].map(|()| vec![0.0f32; period]);
    for (values, weights) in values.chunks(period).zip(weights.chunks(period)) {
        let sums = means.iter_mut().zip(&mut squares).zip(totals.iter_mut().zip(&mut total_squares));
        for (((sum, square), (total, total_square)), (value, weight)) in sums.zip(values.iter().zip(weights)) {
            *sum += weight * value;
            *square += weight * value * value;
            *total += weight;
            *total_square += weight * weight;
        }
    }
    let (mut scatter, mut cycles) = (0.0, 0.0);
    for phase in 0..period {
        let total = totals[phase] + 1e-12;
        means[phase] /= total;
        scatter += (squares[phase] / total - means[phase].powi(2)) / period as f32;
        cycles += totals[phase].powi(2) / (total_squares[phase] + 1e-12) / period as f32;
    }
    if cycles < 1.2 {
        return;
    }
    let centre = stats::mean(&means);
    let signal = stats::mean_of(&means, |mean| (mean - centre).powi(2));
    let kept = (1.0 - scatter / (cycles - 1.0) / (signal + 1e-30)).clamp(0.0, 1.0);
    shape.iter_mut().zip(&means).for_each(|(season, mean)| *season += kept * (mean - centre));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_season_is_recovered_in_phase_despite_a_trend_and_an_outlier() {
        let season = |t: usize| (t as f32 * std::f32::consts::TAU / 24.0).sin();
        let mut values: Vec<f32> = (0..611).map(|t| season(t) + t as f32 * 0.01).collect();
        values[590] += 6.0;
        let profile = Profile::estimate(&values, &vec![1.0; 611], 24);
        assert!((0..24).all(|t| (profile.at(t) - season(t)).abs() < 0.08), "{profile:?}");
    }

    #[test]
    fn noise_gives_a_nearly_flat_profile() {
        let mut rng = fastrand::Rng::with_seed(1);
        let values: Vec<f32> = (0..500).map(|_| rng.f32()).collect();
        assert!(Profile::estimate(&values, &vec![1.0; 500], 24).size() < 0.1 * stats::deviation(&values));
    }
}
