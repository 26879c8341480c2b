//! The random draws that synthetic series are made of.

use fastrand::Rng;
use fastrand_contrib::RngExt;

pub(crate) struct Random(pub Rng);

impl Random {
    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        self.0.f64() < probability
    }

    pub(crate) fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// Uniform in the logarithm.
    pub(crate) fn scale(&mut self, low: f64, high: f64) -> f64 {
        self.uniform(low.ln(), high.ln()).exp()
    }

    /// A scale with this probability, and otherwise zero.
    pub(crate) fn maybe(&mut self, probability: f64, low: f64, high: f64) -> f64 {
        if self.chance(probability) { self.scale(low, high) } else { 0.0 }
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    /// One of `items`, each as likely as its weight. None if none has any.
    pub(crate) fn weighted<'a, T>(&mut self, items: &'a [T], weight: impl Fn(&T) -> f64) -> Option<&'a T> {
        let mut left = self.uniform(0.0, items.iter().map(&weight).sum());
        items.iter().find(|item| {
            left -= weight(item);
            left < 0.0
        })
    }

    pub(crate) fn normal(&mut self) -> f64 {
        self.0.f64_normal_approx(0.0, 1.0)
    }

    pub(crate) fn poisson(&mut self, rate: f64) -> f64 {
        if rate > 20.0 {
            return (rate + rate.sqrt() * self.normal()).round().max(0.0);
        }
        let (mut left, mut term, mut count) = (self.0.f64(), (-rate).exp(), 0.0);
        while left > term && count < 100.0 {
            left -= term;
            count += 1.0;
            term *= rate / count;
        }
        count
    }
}
