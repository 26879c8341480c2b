//! The rule on generated traffic: five-minute steps, with a day, a week, and noise that lingers.

use fastrand_contrib::RngExt;

use super::options::AlertOptions;
use super::rule::{Direction, Trouble};
use super::watch::Watch;
use crate::forecast::Plan;
use crate::limits::Limits;
use crate::options::{OptionGroup, Options};
use crate::progress::Progress;
use crate::series::{Calendar, Series, Zone};

const DAY: usize = 288;
/// Ten in the morning of the fourth Tuesday.
const BREAKS: usize = 22 * DAY + 120;

fn traffic(days: usize, seed: u64) -> Vec<f64> {
    let (mut random, mut noise) = (fastrand::Rng::with_seed(seed), 0.0);
    let point = |step: usize| {
        noise = 0.8 * noise + random.f64_normal(0.0, 0.025);
        let hour = 1.0 - 0.6 * (step as f64 / DAY as f64 * std::f64::consts::TAU).cos();
        400.0 * hour * if step / DAY % 7 > 4 { 0.65 } else { 1.0 } * f64::exp(noise)
    };
    (0..days * DAY).map(point).collect()
}

fn scaled(mut values: Vec<f64>, from: usize, length: usize, factor: f64) -> Vec<f64> {
    values.iter_mut().skip(from).take(length).for_each(|value| *value *= factor);
    values
}

fn series(values: &[f64]) -> Series {
    Series::from_values(Calendar::parse("2026-03-02T00:00:00Z", "PT5M").unwrap(), values.to_vec())
}

fn watch(earlier: Option<&Watch>, options: &str, series: &Series) -> Watch {
    let mut options = Options::from_query(options).unwrap();
    let alert = AlertOptions::take(&mut options).unwrap();
    let plan = Plan::new(&options.into_group().unwrap(), series, &Limits::DEFAULT).unwrap();
    Watch::new(earlier, (&plan.settings, &alert), series, Progress::default().whole()).unwrap()
}

/// Those that opened after three weeks.
fn incidents_of(series: &Series, options: &str) -> Vec<Trouble> {
    let mut troubles = watch(None, options, series).keys.remove(0).troubles;
    troubles.retain(|trouble| trouble.opened.is_some_and(|opened| opened >= 21 * DAY as i64));
    troubles
}

/// When each opened and ended, in steps from [`BREAKS`].
fn spans(values: &[f64], options: &str) -> Vec<(i64, Option<i64>)> {
    let after = |step: i64| step - BREAKS as i64;
    incidents_of(&series(values), options).iter().map(|one| (after(one.opened.unwrap()), one.end.map(after))).collect()
}

#[test]
fn healthy_weeks_hardly_ever_open_one() {
    assert!((0..8).map(|seed| spans(&traffic(28, seed), "").len()).sum::<usize>() <= 1);
}

#[test]
fn exact_lines_and_cycles_open_none_at_any_time() {
    let shapes: [fn(f64) -> f64; 5] =
        [|t| 1e5 + 7.0 * t, |t| 0.1 * t, |_| 0.1, |t| (t * 0.37).sin(), |t| f64::from(t % 288.0 > 100.0)];
    for (nth, shape) in shapes.into_iter().enumerate() {
        let values: Vec<f64> = (0..3000).map(|step| shape(step.into())).collect();
        let troubles = watch(None, "", &series(&values)).keys.remove(0).troubles;
        // Nothing can foresee the first edge of a square wave.
        assert!(troubles.iter().all(|trouble| nth == 4 && trouble.start < DAY as i64), "{nth}: {troubles:?}");
    }
}

#[test]
fn trouble_opens_one_incident_soon_which_lasts_as_long_as_it_does() {
    // Each with the steps that it may take to be noticed.
    type Break = fn(&[f64], usize) -> f64;
    let troubles: [(Break, i64); 5] = [
        (|usual, step| usual[step] / 2.0, 2),
        (|_, _| 0.0, 1),
        (|usual, step| usual[step] * 3.0, 1),
        (|usual, step| usual[step] * (1.0 - step as f64 / 120.0), 48),
        (|usual, _| usual[0], 24),
    ];
    for (nth, (trouble, within)) in troubles.into_iter().enumerate() {
        let mut values = traffic(24, 1);
        let broken: Vec<f64> = (0..72).map(|step| trouble(&values[BREAKS..], step)).collect();
        values[BREAKS..BREAKS + 72].copy_from_slice(&broken);
        let [(opened, Some(end))] = spans(&values, "")[..] else { panic!("{nth}: {:?}", spans(&values, "")) };
        assert!((0..within).contains(&opened) && (72..96).contains(&end), "{nth}: {opened} to {end}");
    }
}

#[test]
fn an_outage_pages_again_when_it_comes_back_and_leaves_no_echo() {
    let values = scaled(scaled(traffic(38, 2), BREAKS, 72, 0.5), BREAKS + DAY, 72, 0.5);
    let opened: Vec<_> = spans(&values, "").iter().map(|span| span.0).collect();
    assert_eq!(opened, [0, DAY as i64]);
}

#[test]
fn a_lasting_change_is_accepted_and_the_next_outage_is_still_seen() {
    let values = scaled(scaled(traffic(42, 3), BREAKS, usize::MAX, 2.0), BREAKS + 10 * DAY, 12, 0.5);
    let [change, outage] = &incidents_of(&series(&values), "")[..] else { panic!("{:?}", spans(&values, "")) };
    assert!(change.is_accepted && change.end == Some((BREAKS + 2 * DAY) as i64), "{change:?}");
    assert_eq!((change.direction, outage.direction, outage.is_accepted), (Direction::Up, Direction::Down, false));
}

#[test]
fn the_options_choose_which_trouble_opens_one() {
    let values = scaled(scaled(traffic(25, 4), BREAKS, 3, 3.0), BREAKS + DAY, 24, 0.5);
    let opened = |options| spans(&values, options).iter().map(|span| span.0).collect::<Vec<_>>();
    assert_eq!(opened(""), [0, 288]);
    assert_eq!([opened("alert.direction=up"), opened("alert.direction=down")], [[0], [288]]);
    assert_eq!([opened("alert.min_change=500"), opened("alert.min_change=80%25")], [[0], [0]]);
    assert_eq!(opened("alert.for=20m"), [292]);
    assert_eq!(opened("alert.sensitivity=0.1"), [0]);
    assert_eq!(opened("exclude=2026-03-24"), [288]);
    assert!(opened("alert.sensitivity=0").is_empty() && opened("alert.sensitivity=6").len() > 2);
}

#[test]
fn batches_and_corrections_change_nothing() {
    let values = scaled(scaled(traffic(9, 5), 1000, 30, 0.3), 1800, 700, 2.0);
    let (mut random, mut known, mut live) = (fastrand::Rng::with_seed(1), 0, None);
    while known < values.len() {
        known = values.len().min(known + random.usize(1..200));
        let mut sent = values[..known].to_vec();
        // One that is soon put right, and now and then one from long ago.
        sent[known.saturating_sub(if random.u8(..8) > 0 { 1 } else { 100 })] *= 5.0;
        live = Some(watch(live.as_ref(), "", &series(&sent)));
    }
    let [live, whole] = [live.as_ref(), None].map(|earlier| watch(earlier, "", &series(&values)).keys.remove(0));
    assert!(whole.troubles.len() >= 2);
    assert_eq!((live.troubles, live.scores), (whole.troubles, whole.scores));
}

#[test]
fn a_job_that_keeps_its_hour_when_the_clocks_change_is_expected() {
    let (mut random, change) = (fastrand::Rng::with_seed(1), 27 * DAY + 12);
    let is_running = |step: usize| (step + if step >= change { 12 } else { 0 }) % DAY / 12 == 9;
    let values: Vec<_> = (0..30 * DAY).map(|step| 20.0 + random.f64() + 60.0 * f64::from(is_running(step))).collect();
    let mut series = series(&values);
    assert!(!incidents_of(&series, "").is_empty());
    series.calendar.zone = Zone::parse("Europe/London").unwrap();
    assert_eq!(incidents_of(&series, ""), []);
}
