//! A real-coded genetic algorithm: selection, crossover and mutation of lists of numbers.

use fastrand::Rng;

#[derive(Debug, Clone)]
pub(crate) struct Individual {
    pub genes: Vec<f32>,
    /// The inverse of fitness: lower is better.
    pub cost: f32,
}

/// Genes start in (−1, 1).
pub(crate) fn random_genes(count: usize, rng: &mut Rng) -> Vec<f32> {
    (0..count).map(|_| 2.0 * rng.f32() - 1.0).collect()
}

/// Sorts the best to the front and drops those past `count`.
pub(crate) fn keep_best(population: &mut Vec<Individual>, count: usize) {
    population.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    population.truncate(count);
}

/// The exponent that sets how late the mutations become small.
const NON_UNIFORMITY: f32 = 0.5;
const STALLED_CROSSOVER_RATE: f32 = 1.0;
const STALLED_MUTATION_FACTOR: f32 = 3.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rates {
    pub crossover: f32,
    /// For each gene.
    pub mutation: f32,
    /// Generations with no better individual, after which both rates jump.
    pub stall_window: usize,
}

pub(crate) struct Evolution {
    rates: Rates,
    /// A mutation moves a gene towards this or its negative.
    bound: f32,
    generations: usize,
    generation: usize,
    best_cost: f32,
    last_improved: usize,
}

impl Evolution {
    pub(crate) fn new(rates: Rates, bound: f32, generations: usize) -> Self {
        Self { rates, bound, generations, generation: 0, best_cost: f32::INFINITY, last_improved: 0 }
    }

    /// The next generation's genes, as many as there are parents. The parents are sorted, best first.
    pub(crate) fn breed(&mut self, parents: &[Individual], rng: &mut Rng) -> Vec<Vec<f32>> {
        self.generation += 1;
        if parents[0].cost < self.best_cost {
            (self.best_cost, self.last_improved) = (parents[0].cost, self.generation);
        }
        let Rates { crossover, mutation, .. } = self.current_rates();
        let remaining = 1.0 - (self.generation as f32 - 0.5) / self.generations as f32;
        // A tournament of two, in which the earlier is the fitter.
        let select = |_| parents[rng.usize(..parents.len()).min(rng.usize(..parents.len()))].genes.clone();
        let mut children: Vec<_> = (0..parents.len()).map(select).collect();
        for [first, second] in children.as_chunks_mut().0 {
            if rng.f32() < crossover {
                cross(first, second, remaining);
            }
        }
        for gene in children.iter_mut().flatten() {
            if rng.f32() < mutation {
                *gene = mutate(*gene, self.bound, remaining, rng);
            }
        }
        children
    }

    fn current_rates(&self) -> Rates {
        if self.generation - self.last_improved < self.rates.stall_window {
            return self.rates;
        }
        Rates {
            crossover: STALLED_CROSSOVER_RATE,
            mutation: self.rates.mutation * STALLED_MUTATION_FACTOR,
            ..self.rates
        }
    }
}

/// Arithmetic crossover: each child keeps `mix` of itself and takes the rest from the other.
fn cross(first: &mut [f32], second: &mut [f32], mix: f32) {
    for (a, b) in first.iter_mut().zip(second) {
        (*a, *b) = (mix * *a + (1.0 - mix) * *b, mix * *b + (1.0 - mix) * *a);
    }
}

/// Non-uniform mutation: a step of `y · (1 − r^(remaining^b))`, where `y` is the distance to a bound.
fn mutate(gene: f32, bound: f32, remaining: f32, rng: &mut Rng) -> f32 {
    // Back-propagation may have carried a gene past the bound.
    let bound = bound.max(gene.abs());
    let distance = if rng.bool() { bound } else { -bound } - gene;
    gene + distance * (1.0 - rng.f32().powf(remaining.powf(NON_UNIFORMITY)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crossover_mixes_by_the_factor() {
        let (mut first, mut second) = ([1.0, 0.0], [0.0, 4.0]);
        cross(&mut first, &mut second, 0.75);
        assert_eq!((first, second), ([0.75, 1.0], [0.25, 3.0]));
    }

    #[test]
    fn mutations_stay_in_bounds_and_shrink_as_the_formula_says() {
        let mut rng = Rng::with_seed(1);
        for remaining in [1.0f32, 0.25, 0.01] {
            let steps: Vec<f32> = (0..4000).map(|_| mutate(0.0, 2.0, remaining, &mut rng).abs()).collect();
            // The mean of 1 − r^p over uniform r is p / (1 + p).
            let expected = 2.0 * remaining.sqrt() / (1.0 + remaining.sqrt());
            assert!((steps.iter().sum::<f32>() / 4000.0 / expected - 1.0).abs() < 0.05, "{remaining}");
            assert!(steps.iter().all(|step| *step <= 2.0));
        }
    }

    #[test]
    fn rates_jump_while_the_best_stalls() {
        let mut evolution = Evolution::new(Rates { crossover: 0.5, mutation: 0.1, stall_window: 3 }, 1.0, 10);
        let jumped = [5.0, 5.0, 5.0, 5.0, 4.0].map(|cost| {
            evolution.breed(&[Individual { genes: vec![0.0], cost }], &mut Rng::with_seed(1));
            let rates = evolution.current_rates();
            rates.crossover > 0.5 && rates.mutation > 0.1
        });
        assert_eq!(jumped, [false, false, false, true, false]);
    }
}
