//! What the prior reads: a window on the series, and the step that it is asked about.

use super::demand::Demand;
use super::experts::{self, Experts};
use super::head::{CORRECTIONS, StepFrame};
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats::{self, Sums};

pub(crate) const RECENT_LAGS: usize = 14;
const OF_SERIES: usize = 88;
const OF_STEP: usize = 3 * experts::COUNT + 25;
pub(crate) const COUNT: usize = OF_SERIES + OF_STEP;
/// No input goes beyond this, so an extreme series cannot take the network far from what it has seen.
const LIMIT: f32 = 6.0;

pub(crate) struct PriorWindow<'a> {
    series: &'a Prepared,
    periods: [Option<usize>; 2],
    experts: Experts,
    of_series: [f32; OF_SERIES],
    /// Per step: over the whole history, the last two cycles and the last few points.
    slopes: [f32; 3],
    mean: f32,
    demand: Option<Demand>,
}

/// The furthest step that pretraining asks about.
pub(crate) fn reach(periods: [Option<usize>; 2]) -> usize {
    periods[0].map_or(0, |period| 2 * period).clamp(72, 600)
}

/// A logarithm good to 1%, several times faster than the exact one.
#[inline]
fn rough_log(value: f32) -> f32 {
    let bits = value.to_bits();
    let fraction = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000) - 1.0;
    ((bits >> 23) as f32 - 127.0 + fraction * (1.3466 - 0.3466 * fraction)) * std::f32::consts::LN_2
}

/// Linear near zero and logarithmic far from it.
#[inline]
fn squash(value: f32) -> f32 {
    (rough_log(1.0 + 0.5 * value.abs()) * 1.4).copysign(value)
}

fn bounded<const N: usize>(inputs: &[f32]) -> [f32; N] {
    debug_assert_eq!(inputs.len(), N);
    std::array::from_fn(|index| stats::median_of_three(-LIMIT, inputs[index], LIMIT))
}

impl<'a> PriorWindow<'a> {
    pub(crate) fn new(series: &'a Prepared, pace: Pace) -> Self {
        let (values, periods) = (&series.adjusted[..], series.main_periods());
        let (count, cycle, sums) = (values.len(), periods[0].unwrap_or(1), Sums::new(values));
        let recent = stats::last(values, 700);
        let mut inputs = Vec::with_capacity(OF_SERIES);

        inputs.extend((1..=RECENT_LAGS).map(|lag| squash(values[count.saturating_sub(lag)])));
        let edges = [14, 19, 26, 36, 50, 72, 104, 160, 256, 420, 720];
        inputs.extend(
            edges.windows(2).map(|edge| squash(sums.mean_before(count.saturating_sub(edge[0]), edge[1] - edge[0]))),
        );
        inputs.extend((0..5).map(|back| squash(sums.mean_before(count.saturating_sub(back * cycle), cycle))));

        let [short, long] = periods.map(|period| period.unwrap_or(0));
        let distance = |lag: usize| {
            let fits = lag > 0 && lag + 3 <= count;
            if fits { rough_log(stats::lag_distance(stats::last(values, 700 + lag), lag) + 0.05) } else { 0.0 }
        };
        inputs.extend(
            [1, 2, 3, 4, 8, 16, 32, 64, short / 2, short, 2 * short, long, long.saturating_sub(short)].map(distance),
        );

        let steps = stats::differences(recent);
        let (drift, roughness) = (stats::mean(&steps), stats::deviation(&steps) + 1e-3);
        inputs.extend([1, 2, 3, cycle].map(|lag| 2.0 * stats::autocorrelation(&steps, lag)));
        inputs.extend([4, 12, 40].map(|width| rough_log(stats::mean_of(stats::last(&steps, width), f32::abs) + 0.05)));
        let (low, high) = stats::range(recent);
        let (centre, spread) = (stats::mean(recent), stats::deviation(recent) + 1e-3);
        let mut sample = stats::last(values, 256).to_vec();
        inputs.extend([0.1, 0.25, 0.75, 0.9].map(|share| squash(stats::quantile_in_place(&mut sample, share))));
        let mut sizes: Vec<f32> = stats::last(&steps, 128).iter().map(|step| step.abs()).collect();
        let size_of = |period| {
            series.profiles.iter().find(|profile| profile.period() == period).map_or(0.0, |found| found.size())
        };
        inputs.extend([
            rough_log(roughness),
            rough_log(stats::quantile_in_place(&mut sizes, 0.5) + 0.02),
            squash(1.5 * drift / roughness * (recent.len() as f32).sqrt()),
            squash(8.0 * drift),
            2.0 * stats::mean_of(&steps, |step| f32::from(step > 0.0) - f32::from(step < 0.0)),
            squash(stats::mean_of(&steps, |step| ((step - drift) / roughness).powi(3))),
            squash(stats::mean_of(recent, |value| ((value - centre) / spread).powi(3))),
            squash(low),
            squash(high),
            squash(centre),
            rough_log(spread + 0.05),
            rough_log(size_of(short) + 0.1),
            rough_log(size_of(long) + 0.1),
        ]);

        let is_log = series.scaling.log.is_some();
        // How large a typical step is beside the level: growth in per cent behaves unlike a swing around zero.
        let relative = match series.zero {
            Some(_) if is_log => series.scaling.unit as f32,
            Some(zero) => 1.0 / (0.3 - zero.min(0.0)),
            None => 1.0,
        };
        let cycles = |period: usize| if period > 0 { rough_log(count as f32 / period as f32).min(3.5) } else { 0.0 };
        inputs.extend([
            0.5 * rough_log(relative.max(2e-4)) + 1.5,
            f32::from(is_log),
            f32::from(series.zero.is_some()),
            3.0 * series.zero_share,
            (20.0 * series.zero_share).min(1.0),
            rough_log(count.min(2500) as f32) - 4.5,
            (12.0 / count as f32).min(3.0),
            f32::from(short > 0),
            f32::from(long > 0),
            0.5 * rough_log(cycle.min(600) as f32),
            cycles(short),
            cycles(long),
            squash(series.season(count - 1)),
            squash(series.season(count.saturating_sub(2))),
        ]);
        inputs.extend((0..Pace::COUNT).map(|index| f32::from(index == pace as usize)));

        let slopes = [count, (2 * cycle).max(12), 5].map(|width| stats::slope(stats::last(values, width)));
        let experts = Experts::new(values, periods);
        Self {
            series,
            periods,
            experts,
            of_series: bounded(&inputs),
            slopes,
            mean: stats::mean(values),
            demand: Demand::new(series),
        }
    }

    pub(crate) fn reach(&self) -> usize {
        reach(self.periods)
    }

    /// Writes the inputs for the step `ahead` to `row`, and gives what the outputs then refer to.
    pub(crate) fn step(&self, ahead: usize, row: &mut [f32; COUNT]) -> StepFrame {
        let (series, judged) = (self.series, ahead.min(self.reach()));
        let (count, cycle) = (series.adjusted.len(), self.periods[0].unwrap_or(1));
        let opinions = self.experts.opinions(ahead, judged);
        let errors = opinions.map(|opinion| opinion.and_then(|opinion| opinion.errors));
        // Few trials can all be lucky, so the unit stays nearer a typical step on a short history.
        let slack = 0.002 + 1.0 / count as f32;
        let unit = errors.iter().flatten().fold(f32::MAX, |best, errors| best.min(errors.overall)) + slack;
        let ratios = errors.map(|errors| errors.map_or(1.6, |errors| (errors.overall + slack) / unit));
        let (mut reference, mut total) = (0.0, 0.0);
        for (opinion, ratio) in opinions.iter().zip(ratios) {
            let weight = opinion.map_or(0.0, |_| ratio.powi(-4));
            reference += weight * opinion.map_or(0.0, |opinion| opinion.value);
            total += weight;
        }
        reference /= total;

        let mut inputs = [0.0; OF_STEP];
        let (mut options, mut odds) = ([0.0; experts::COUNT], [-60.0; experts::COUNT]);
        for (index, opinion) in opinions.iter().enumerate() {
            let Some(opinion) = opinion else { continue };
            let excess = rough_log(ratios[index]);
            (options[index], odds[index]) = ((opinion.value - reference) / unit, -3.0 * excess);
            let lately = opinion.errors.map_or(0.0, |errors| rough_log((errors.lately + slack) / unit));
            inputs[3 * index..][..3].copy_from_slice(&[
                1.5 * squash(options[index]),
                squash(8.0 * excess) - 0.7,
                lately,
            ]);
        }

        let (target, run) = (count - 1 + ahead, judged as f32);
        let season = series.season(target);
        let long_season = series.profiles.iter().skip(1).map(|profile| profile.at(target)).sum::<f32>();
        let bend = season - f32::midpoint(series.season(target + 1), series.season(target - 1));
        let [overall, cyclic, fresh] = self.slopes;
        let terms: [f32; CORRECTIONS] = [
            overall * run,
            cyclic * run.min(2.0 * cycle as f32 + 12.0),
            fresh * run.min(5.0),
            season,
            season - series.season(count - 1),
            long_season,
            bend,
            self.mean - reference,
        ];
        let corrections = terms.map(|term| squash(term / unit));
        let floor = series.zero.map(|zero| zero - season);
        let rate = self.demand.as_ref().map(|demand| demand.rate(season));
        let sparse = self.demand.as_ref().map_or([0.0; 3], |demand| {
            let rate = demand.rate(season);
            [rate / unit, demand.recent / demand.usual, rate / demand.recent]
                .map(|ratio| rough_log(ratio.clamp(0.03, 30.0)))
        });
        let phase = std::f32::consts::TAU * (ahead % cycle) as f32 / cycle as f32;
        let rest = [
            rough_log(unit),
            squash(reference),
            squash(reference / unit),
            squash(season),
            rough_log(run) - 2.0,
            1.0 / run,
            squash(4.0 * run / cycle as f32) * 0.5,
            squash(4.0 * run / count as f32),
            (run / 24.0).min(4.0),
            phase.cos(),
            f32::from(ahead.is_multiple_of(cycle)),
            floor.map_or(-3.0, |floor| squash(((floor - reference) / unit).max(-15.0))) + 3.0,
            sparse[0],
            sparse[1],
            sparse[2],
            f32::from(errors[experts::COUNT - 1].is_some()),
            f32::from(errors[experts::COUNT - 1 - experts::PER_PERIOD].is_some()),
        ];
        inputs[3 * experts::COUNT..][..CORRECTIONS].copy_from_slice(&corrections);
        inputs[3 * experts::COUNT + CORRECTIONS..].copy_from_slice(&rest);
        row[..OF_SERIES].copy_from_slice(&self.of_series);
        row[OF_SERIES..].copy_from_slice(&bounded::<OF_STEP>(&inputs));
        StepFrame { reference, unit, options, odds, corrections, floor, rate }
    }
}
