//! The forecast of a key that has a plan and no history, from the keys that share its labels.
//!
//! A key's size is taken as a product of one factor for each label. Its shape is that of a few peers, each forecast
//! under the new key's plan.

use foldhash::HashMap;

use super::prediction::KeyPrediction;
use super::query::ForecastQuery;
use crate::forecast::drivers::link::EffectLink;
use crate::forecast::output::method;
use crate::forecast::output::quantiles::{Estimate, KNOTS, MIDDLE};
use crate::forecast::output::sums::residuals::Residuals;
use crate::forecast::prepare::stats;
use crate::network::extent;
use crate::series::Future;

const MOST_PEERS: usize = 5;
/// The latest steps that give a key's size.
const SIZE_STEPS: usize = 91;
/// Bounds the doubt about a new key's size, in logarithms. A few keys may agree by luck, or differ without limit.
const DOUBT: (f64, f64) = (0.25, 1.2);
const SWEEPS: usize = 5;

/// The logarithms of the keys' sizes, split into a term for each label.
pub(super) struct Peers<'a> {
    /// Each key that can lend its forecast, with its size.
    keys: Vec<(usize, f64)>,
    mean: f64,
    columns: Vec<LabelTerms<'a>>,
    /// The variance that the labels leave.
    unexplained: f64,
}

#[derive(Default)]
struct LabelTerms<'a> {
    /// Each label's term, and the positions in `keys` of those that have it.
    of: HashMap<&'a str, (f64, Vec<usize>)>,
    variance: f64,
}

impl<'a> Peers<'a> {
    /// `lenders` are the tracks that can be forecast.
    pub(super) fn new(query: ForecastQuery<'a>, lenders: impl Iterator<Item = usize>) -> Self {
        let series = query.source.series;
        let size = |track: usize| {
            let latest = stats::last(&series.tracks[track].values, SIZE_STEPS);
            (track, stats::mean_of_known(latest.iter().map(|value| value.abs())).max(f64::MIN_POSITIVE).ln())
        };
        let mut keys: Vec<(usize, f64)> = lenders.map(size).collect();
        // Returns would cancel sales.
        let is_negative = |&(track, _): &(usize, f64)| {
            stats::mean_of_known(stats::last(&series.tracks[track].values, SIZE_STEPS).iter().copied()) < 0.0
        };
        let are_most_negative = 2 * keys.iter().filter(|key| is_negative(key)).count() > keys.len();
        keys.retain(|key| is_negative(key) == are_most_negative);
        // One that sells nothing says nothing of how much another will.
        let least = keys.iter().map(|&(_, size)| size).fold(f64::MIN, f64::max) - 30.0;
        keys.retain(|&(_, size)| size >= least);
        let count = keys.len().max(1) as f64;
        let mean = keys.iter().map(|(_, size)| size).sum::<f64>() / count;
        let mut left: Vec<f64> = keys.iter().map(|(_, size)| size - mean).collect();
        let mut columns: Vec<LabelTerms> = series.by.iter().map(|_| LabelTerms::default()).collect();
        for (place, &(track, _)) in keys.iter().enumerate() {
            for (column, label) in columns.iter_mut().zip(&series.tracks[track].labels) {
                column.of.entry(label).or_default().1.push(place);
            }
        }
        for _ in 0..SWEEPS {
            for (term, members) in columns.iter_mut().flat_map(|column| column.of.values_mut()) {
                let more = members.iter().map(|&place| left[place]).sum::<f64>() / members.len() as f64;
                members.iter().for_each(|&place| left[place] -= more);
                *term += more;
            }
        }
        for (nth, column) in columns.iter_mut().enumerate() {
            let term = |&(track, _): &(usize, f64)| column.of[&*series.tracks[track].labels[nth]].0;
            column.variance = keys.iter().map(|key| term(key).powi(2)).sum::<f64>() / count;
        }
        Self { keys, mean, columns, unexplained: left.iter().map(|left| left * left).sum::<f64>() / count }
    }

    /// `predict` forecasts a track that has a history.
    pub(super) fn lend(
        &self,
        query: ForecastQuery,
        index: usize,
        predict: impl Fn(ForecastQuery, usize) -> Option<KeyPrediction>,
    ) -> Option<KeyPrediction> {
        let (mut size, mut variance, mut closest) = (self.mean, self.unexplained, None::<(f64, &[usize])>);
        for (column, label) in self.columns.iter().zip(&query.source.series.tracks[index].labels) {
            match column.of.get(label.as_str()) {
                Some((term, members)) => {
                    size += term;
                    // The column in which keys differ most is the one to have in common.
                    closest = closest.filter(|&(most, _)| most >= column.variance).or(Some((column.variance, members)));
                }
                None => variance += column.variance,
            }
        }
        let count = closest.map_or(self.keys.len(), |(_, members)| members.len());
        let peers = (0..count).step_by(count.div_ceil(MOST_PEERS).max(1));
        let peers = peers.map(|nth| self.keys[closest.map_or(nth, |(_, members)| members[nth])]);

        let (steps, waiting) = (query.for_key(index).horizon, query.horizon - query.steps_on_sale(index));
        let lent = |(peer, peer_size): (usize, f64)| {
            let (plan, mut source) = (plan_for(query, index, peer, steps), query.source);
            source.future = &plan;
            let query =
                ForecastQuery { source, horizon: waiting + steps, stops_with_plan: false, explain: false, ..query };
            Some((predict(query, peer)?, (size - peer_size).exp()))
        };
        blend(&peers.filter_map(lent).collect::<Vec<_>>(), waiting, variance.sqrt().clamp(DOUBT.0, DOUBT.1))
    }
}

/// The new key's plan, as a scenario for `peer`. A price that the peer has never been near is moved to its own level,
/// since only the changes carry over.
fn plan_for(query: ForecastQuery, index: usize, peer: usize, steps: usize) -> Future {
    let (source, mut future) = (query.source, Future::default());
    let (series, origin) = (source.series, source.origin(index));
    for (column, covariate) in series.covariates.iter().enumerate().filter(|(_, covariate)| covariate.known_ahead) {
        let plan: Vec<f64> =
            (origin..origin + steps).map(|position| source.covariate(index, column, position)).collect();
        let known = stats::last(&series.tracks[peer].covariates[column], SIZE_STEPS + steps);
        let ((least, most), planned) = (extent(known), stats::mean_of_known(plan.iter().copied()));
        let is_foreign =
            covariate.categories.is_none() && least > 0.0 && planned > 0.0 && !(least..=most).contains(&planned);
        let factor = if is_foreign { stats::mean_of_known(known.iter().copied()) / planned } else { 1.0 };
        for (step, value) in (series.tracks[index].start + origin as i64..).zip(plan) {
            future.set(Some(peer), column, step, factor * value);
        }
    }
    future
}

/// The mean of the peers' forecasts from the step `waiting` on, each times its factor. `doubt` is about the size.
fn blend(peers: &[(KeyPrediction, f64)], waiting: usize, doubt: f64) -> Option<KeyPrediction> {
    let (first, _) = peers.first()?;
    let mean = |number: &dyn Fn(&KeyPrediction) -> f64| {
        peers.iter().map(|(peer, factor)| factor * number(peer)).sum::<f64>() / peers.len() as f64
    };
    let estimate = |step: usize| {
        let knots: [f64; KNOTS] = std::array::from_fn(|knot| mean(&|peer| peer.estimates[step].knots[knot]));
        // The size that the labels give is a median.
        let value = mean(&|peer| peer.estimates[step].mean()) * (doubt * doubt / 2.0).exp();
        EffectLink::Factor.apply_to(Estimate { value, is_median: false, knots }, 0.0, doubt as f32)
    };
    let estimates: Vec<Estimate> = (waiting..first.estimates.len()).map(estimate).collect();
    Some(KeyPrediction {
        method: method::PEERS,
        doubts: estimates.iter().map(|estimate| doubt * estimate.knots[MIDDLE].abs()).collect(),
        estimates,
        residuals: Residuals::default(),
        range: first.range,
        is_whole: peers.iter().all(|(peer, _)| peer.is_whole),
        adds_up: peers.iter().all(|(peer, _)| peer.adds_up),
        looks_sold_out: false,
        explanation: None,
        warnings: Vec::new(),
        span: mean(&|peer| peer.span),
    })
}
