//! Finds the calendar that stamps are on, and turns them into its steps.

use super::arithmetic::{gcd, median, residual, share};
use super::column::StampKind;
use super::days;
use super::jitter::Sampler;
use super::timeline::Timeline;
use crate::error::{Error, Result, Warning};
use crate::ingest::options::SeriesOptions;
use crate::series::civil::{DAY, HOUR, MINUTE, SECOND, div_round, weekday_of};
use crate::series::{Calendar, Days, Duplicates, Frequency, Gaps, MonthDay, Snap, StampStyle, TimeGrid, Zone};

/// Offered where a frequency is needed.
pub(crate) const FREQUENCIES: [&str; 4] = ["hourly", "daily", "weekly", "monthly"];

#[derive(Debug)]
pub(crate) struct Placement {
    pub calendar: Calendar,
    pub snap: Snap,
    /// Samples that jitter put on one step are the same measurement, and may be averaged.
    pub is_jittered: bool,
    /// The few rows that are off a working week.
    pub left_out: Vec<u32>,
}

enum Spacing {
    /// Each stamp goes to the nearest moment of the grid.
    On(TimeGrid),
    /// A date that has a time on it, but not the same time each day. The grid is at noon.
    AnyTime(TimeGrid),
    Sampled(Sampler),
    /// Each stamp goes to the period that holds it.
    Periods(TimeGrid),
}

/// `timeline` holds instants, and is left holding steps from 0. `period` is what the stamps are labels for.
pub(crate) fn place(
    timeline: &mut Timeline,
    kind: StampKind,
    period: Option<Frequency>,
    zone: Zone,
    style: StampStyle,
    options: &SeriesOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Placement> {
    let mut calendar = Calendar { zone, style, ..Calendar::unstamped() };
    let spacing = match kind {
        StampKind::Rows => {
            timeline.times.iter_mut().for_each(|number| *number -= 1);
            let calendar = Calendar::counted(options.rows.frequency);
            return Ok(Placement { calendar, snap: Snap::Exact, is_jittered: false, left_out: Vec::new() });
        }
        StampKind::Counts => Spacing::On(counted(timeline, options)?),
        _ => choose(timeline, period, &mut calendar.zone, options, warnings)?,
    };
    let zone = calendar.zone.clone();
    let moment = |grid: TimeGrid, instant: i64| {
        if matches!(grid, TimeGrid::Dated { .. }) { zone.wall_at(instant) } else { instant }
    };
    let left_out = match spacing {
        Spacing::On(TimeGrid::Dated { days: Days::Weekdays(mask), time })
        | Spacing::AnyTime(TimeGrid::Dated { days: Days::Weekdays(mask), time })
            if !options.rows.duplicates.is_some_and(Duplicates::gathers) =>
        {
            timeline.remove(|instant| mask >> weekday_of(div_round(zone.wall_at(instant) - time, DAY)) & 1 == 0)
        }
        _ => Vec::new(),
    };
    let mut moved = 0;
    let (grid, snap) = match spacing {
        Spacing::On(grid) | Spacing::AnyTime(grid) => {
            timeline.replace(|_, instant| {
                let (position, error) = grid.nearest(moment(grid, instant));
                moved += usize::from(error != 0);
                position
            });
            (grid, if moved > 0 { Snap::Nearest } else { Snap::Exact })
        }
        Spacing::Sampled(sampler) => (sampler.place(timeline), Snap::Nearest),
        Spacing::Periods(grid) => {
            timeline.replace(|_, instant| grid.floor(moment(grid, instant)));
            (grid, Snap::Period)
        }
    };
    if moved > 0 && matches!(spacing, Spacing::On(_)) {
        warnings.push(Warning::new(
            "stamps_moved",
            format!("{moved} stamps were off the calendar, and went to the nearest step"),
        ));
    }
    calendar.grid = grid;
    calendar.origin = timeline.runs().filter_map(|run| run.first().copied()).min().unwrap_or(0);
    timeline.times.iter_mut().for_each(|position| *position -= calendar.origin);
    calendar.style = match (grid, style, &spacing) {
        (TimeGrid::Elapsed { .. }, StampStyle::Date, _) => StampStyle::Local,
        (TimeGrid::Dated { .. }, StampStyle::Local, Spacing::AnyTime(_) | Spacing::Periods(_)) => StampStyle::Date,
        _ => style,
    };
    let is_jittered = matches!(spacing, Spacing::Sampled(sampler) if !sampler.is_steady);
    Ok(Placement { calendar, snap, is_jittered, left_out })
}

fn gaps_of(pairs: &[(i64, i64)]) -> Vec<i64> {
    pairs.iter().map(|(earlier, later)| later - earlier).collect()
}

fn counted(timeline: &Timeline, options: &SeriesOptions) -> Result<TimeGrid> {
    let gaps = gaps_of(&timeline.pooled_pairs());
    let every = if gaps.is_empty() { SECOND } else { gcd(gaps.iter().copied()) };
    if !gaps.is_empty() && share(&gaps, |gap| gap == every) < 0.1 && options.gaps() != Gaps::Zero {
        let detail = "the time column holds numbers that are neither dates nor evenly spaced; set `date_format` if they are \
                      dates, or `time` to none to take the rows in order";
        return Err(Error::invalid("irregular_stamps", detail).with_choice("time", ["none"]));
    }
    Ok(TimeGrid::Counted {
        first: timeline.times.first().copied().unwrap_or(0),
        every,
        frequency: options.rows.frequency,
    })
}

fn choose(
    timeline: &mut Timeline,
    period: Option<Frequency>,
    zone: &mut Zone,
    options: &SeriesOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Spacing> {
    let latest = timeline.runs().filter_map(|run| run.last().copied()).max().unwrap_or(0);
    let mut pairs = timeline.pairs();
    if follows_the_clock(&pairs, zone) {
        let offset = zone.offset_at(latest);
        timeline.replace(|_, instant| zone.wall_at(instant) - i64::from(offset) * SECOND);
        (*zone, pairs) = (Zone::fixed(offset), timeline.pairs());
    }
    // Whole days by UTC are whole days, in whatever offsets they were written.
    if matches!(zone, Zone::Offsets(_))
        && !pairs.is_empty()
        && pairs.iter().all(|(earlier, later)| (later - earlier) % DAY == 0)
    {
        *zone = Zone::fixed(zone.offset_at(latest));
    }
    let may_be_sparse = period.is_some() || options.gaps() == Gaps::Zero;
    let find = |pairs: &[(i64, i64)]| {
        if pairs.is_empty() { None } else { natural(timeline, pairs, latest, zone, may_be_sparse) }
    };
    let mut is_single = false;
    let found = find(&pairs).or_else(|| {
        let pooled = timeline.pooled_pairs();
        is_single = pooled.is_empty();
        find(&pooled)
    });
    let wall = zone.wall_at(latest);
    match (options.rows.frequency.or(period.filter(|_| is_single)), found) {
        (Some(frequency), found) => Ok(at_frequency(timeline, frequency, found, zone, options)),
        (None, Some(found)) => Ok(found),
        (None, None) if is_single && wall % DAY == 0 => {
            warnings.push(Warning::new(
                "frequency_assumed",
                "one date shows no frequency, so it was taken as daily; set `frequency` for another",
            ));
            Ok(Spacing::On(TimeGrid::through(wall, Frequency::Days(1))))
        }
        (None, None) if is_single => {
            let detail = "one stamp shows no frequency; set `frequency`, such as PT1M or hourly";
            Err(Error::invalid("no_frequency", detail).with_choice("frequency", FREQUENCIES))
        }
        (None, None) => {
            let detail = "the stamps are not evenly spaced; to gather events into periods, set `frequency` (such as daily) \
                          and `duplicates` (sum, mean, max or min)";
            Err(Error::invalid("irregular_stamps", detail).with_choice("frequency", FREQUENCIES))
        }
    }
}

/// Readings at 0, 6, 12 and 18 o'clock all year are even on the wall clock, and not by elapsed time.
fn follows_the_clock(pairs: &[(i64, i64)], zone: &Zone) -> bool {
    let usual = median(gaps_of(pairs).into_iter().chain([DAY]));
    (2 * HOUR..=12 * HOUR).contains(&usual)
        && pairs.iter().any(|(earlier, later)| (later - earlier) % usual != 0)
        && pairs.iter().all(|&(earlier, later)| (zone.wall_at(later) - zone.wall_at(earlier)) % usual == 0)
}

fn natural(
    timeline: &Timeline,
    pairs: &[(i64, i64)],
    latest: i64,
    zone: &Zone,
    may_be_sparse: bool,
) -> Option<Spacing> {
    let gaps = gaps_of(pairs);
    let (usual, common) = (median(gaps.iter().copied()), gcd(gaps.iter().copied()));
    let is_odd_length = residual(usual, DAY).abs() > HOUR && common == usual && gaps.len() > 1;
    if usual >= 18 * HOUR && !is_odd_length {
        return dated(timeline, pairs, zone.wall_at(latest), zone, may_be_sparse);
    }
    let exact = || Spacing::On(TimeGrid::through(latest, Frequency::Elapsed(common)));
    let common_share = share(&gaps, |gap| gap == common);
    if common == usual || common_share >= 0.25 && common > SECOND {
        return Some(exact());
    }
    let is_sparse =
        common >= MINUTE && (common_share >= 0.1 && usual <= 8 * common || may_be_sparse && common >= 15 * MINUTE);
    Sampler::of(&gaps).map(Spacing::Sampled).or_else(|| is_sparse.then(exact))
}

fn dated(
    timeline: &Timeline,
    pairs: &[(i64, i64)],
    last_wall: i64,
    zone: &Zone,
    may_be_sparse: bool,
) -> Option<Spacing> {
    let walls: Vec<(i64, i64)> =
        pairs.iter().map(|&(earlier, later)| (zone.wall_at(earlier), zone.wall_at(later))).collect();
    let shifts: Vec<i64> = walls.iter().map(|&(earlier, _)| residual(earlier - last_wall, DAY)).collect();
    let is_same_time = share(&shifts, |shift| shift.abs() <= 3 * HOUR) >= 0.9;
    // Local midnight written as UTC moves by an hour twice a year, and the latest time is the one to go on with.
    let time = match shifts.contains(&0) {
        _ if !is_same_time => DAY / 2,
        true => last_wall.rem_euclid(DAY),
        false => (div_round(last_wall + median(shifts), MINUTE) * MINUTE).rem_euclid(DAY),
    };
    let day = |wall: i64| div_round(wall - time, DAY);
    let pairs: Vec<(i64, i64)> =
        walls.iter().map(|&(earlier, later)| (day(earlier), day(later))).filter(|(a, b)| a < b).collect();
    let days = match if pairs.is_empty() { None } else { days::find(&pairs, may_be_sparse) }? {
        // The sample may have missed the one key that is open on Saturdays.
        Days::Weekdays(mask)
            if timeline.runs().any(|run| {
                let off =
                    run.iter().filter(|&&instant| mask >> weekday_of(day(zone.wall_at(instant))) & 1 == 0).count();
                off > if may_be_sparse { 0 } else { (run.len() / 25).max(1).min(run.len() / 2) }
            }) =>
        {
            Days::Every { anchor: 0, every: 1 }
        }
        days => days,
    };
    let grid = TimeGrid::Dated { days, time };
    Some(if is_same_time { Spacing::On(grid) } else { Spacing::AnyTime(grid) })
}

/// The stamps' own grid if it has this frequency, and otherwise the calendar's periods.
fn at_frequency(
    timeline: &Timeline,
    frequency: Frequency,
    found: Option<Spacing>,
    zone: &Zone,
    options: &SeriesOptions,
) -> Spacing {
    let moment =
        |instant: i64| if matches!(frequency, Frequency::Elapsed(_)) { instant } else { zone.wall_at(instant) };
    let holds_all = |grid: TimeGrid| timeline.times.iter().all(|&instant| grid.nearest(moment(instant)).1 == 0);
    let gathers = options.rows.duplicates.is_some_and(Duplicates::gathers);
    let first = timeline.runs().filter_map(|run| run.first().copied()).min().unwrap_or(0);
    let through_first = TimeGrid::through(moment(first), frequency);
    let has_finer_rows = |every: i64| {
        timeline
            .runs()
            .flat_map(|run| run.windows(3))
            .any(|three| three[0] < three[1] && three[1] < three[2] && three[2] - three[0] <= every)
    };
    match found {
        Some(Spacing::On(grid)) if grid.frequency() == Some(frequency) && (!gathers || holds_all(grid)) => {
            Spacing::On(grid)
        }
        Some(Spacing::Sampled(sampler))
            if frequency == Frequency::Elapsed(sampler.every)
                && options.rows.duplicates != Some(Duplicates::Sum)
                && !(sampler.is_steady && has_finer_rows(sampler.every)) =>
        {
            Spacing::Sampled(sampler)
        }
        // One order at 10:17 says nothing of where the days start.
        _ if holds_all(through_first) && !(gathers && timeline.times.len() < 3) => Spacing::On(through_first),
        _ => {
            let day = zone.wall_at(first).div_euclid(DAY);
            let days = match frequency {
                Frequency::Elapsed(_) => {
                    return Spacing::Periods(TimeGrid::through(zone.instant_at(day * DAY), frequency));
                }
                Frequency::Days(every) if every % 7 == 0 => Days::Every { anchor: day - weekday_of(day), every },
                Frequency::Days(_) | Frequency::WorkingDays => {
                    return Spacing::Periods(TimeGrid::through(day * DAY, frequency));
                }
                Frequency::HalfMonths => Days::HalfMonths([1, 16]),
                Frequency::Months(every) => Days::Months { anchor: 0, every, day: MonthDay::Day(1) },
            };
            Spacing::Periods(TimeGrid::Dated { days, time: 0 })
        }
    }
}
