//! What the prior is told about a series as a whole.

use super::squash::{bound, rough_log, squash};
use crate::forecast::prepare::periods::Pace;
use crate::forecast::prepare::prepared::Prepared;
use crate::forecast::prepare::stats::{self, Sums};

pub(crate) const RECENT_LAGS: usize = 14;
pub(super) const COUNT: usize = 112;

pub(super) fn of(series: &Prepared, periods: [Option<usize>; 2], pace: Pace) -> Vec<f32> {
    let values = &series.adjusted[..];
    let (count, cycle, sums) = (values.len(), periods[0].unwrap_or(1), Sums::new(values));
    let recent = stats::last(values, 700);
    let mut inputs = Vec::with_capacity(COUNT);

    inputs.extend((1..=RECENT_LAGS).map(|lag| squash(values[count.saturating_sub(lag)])));
    let edges = [14, 19, 26, 36, 50, 72, 104, 160, 256, 420, 720, 1200, 2048, 4096];
    inputs.extend(
        edges.windows(2).map(|edge| squash(sums.mean_before(count.saturating_sub(edge[0]), edge[1] - edge[0]))),
    );
    inputs.extend((0..15).map(|back| squash(sums.mean_before(count.saturating_sub(back * cycle), cycle))));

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
    let size_of =
        |period| series.profiles.iter().find(|profile| profile.period() == period).map_or(0.0, |found| found.size());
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

    inputs.extend((0..5).map(|back| squash(sums.mean_before(count.saturating_sub(back * long), long.max(1)))));
    inputs.extend([1, 4, 32, 700].map(|width| 2.0 - 2.0 * stats::mean(stats::last(&series.known, width))));
    inputs.extend([2.0 * stats::mean_of(&steps, |step| f32::from(step.abs() < 1e-3)), 1.0]);
    debug_assert_eq!(inputs.len(), COUNT);
    bound(&mut inputs);
    inputs
}
