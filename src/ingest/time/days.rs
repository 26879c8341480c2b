//! Which days a daily or coarser series falls on.

use super::arithmetic::{gcd, median, mode, share};
use crate::series::civil::{DAY, date_of, month_of, weekday_of};
use crate::series::{Days, MONDAY_TO_FRIDAY, MonthDay, TimeGrid};

/// A step that fewer neighbours than this are apart by is an accident, and not the series' own.
const LEAST_SHARE: f64 = 0.1;

/// `pairs` are neighbouring days, at least one pair. `may_be_sparse` says that most steps may have no row.
pub(crate) fn find(pairs: &[(i64, i64)], may_be_sparse: bool) -> Option<Days> {
    let gaps: Vec<i64> = pairs.iter().map(|(earlier, later)| later - earlier).collect();
    let mut days: Vec<i64> = pairs.iter().flat_map(|&(earlier, later)| [earlier, later]).collect();
    days.sort_unstable();
    days.dedup();
    let (usual, common) = (median(gaps.iter().copied()), gcd(gaps.iter().copied()));
    let every = |every: i64| Days::Every { anchor: mode(pairs.iter().map(|&(_, day)| day.rem_euclid(every))), every };
    let by_calendar = match usual {
        26.. => months(pairs, &days, common == usual, may_be_sparse),
        13..=17 if common != usual => half_months(&days),
        ..7 if common == 1 => working_week(pairs, &days, may_be_sparse),
        _ => None,
    };
    by_calendar.or_else(|| {
        if common == usual || share(&gaps, |gap| gap == common) >= LEAST_SHARE {
            Some(every(common))
        } else if gaps.len() > 3
            && share(&gaps, |gap| gap % usual == 0) >= 0.7
            && (usual % 7 == 0 || keeps_phase(&days, usual))
        {
            Some(every(usual))
        } else if usual == 7 && share(&gaps, |gap| (4..=10).contains(&gap)) >= 0.9 {
            Some(every(7))
        } else {
            may_be_sparse.then(|| every(common))
        }
    })
}

/// How many steps there are from the first to the last of some distinct days in order, if they are regular.
pub(crate) fn steps_spanned(days: &[i64]) -> Option<i64> {
    let pairs: Vec<(i64, i64)> = days.windows(2).map(|pair| (pair[0], pair[1])).collect();
    let grid = TimeGrid::Dated { days: find(&pairs, false)?, time: 0 };
    Some(position(grid, *days.last()?) - position(grid, days[0]) + 1)
}

fn keeps_phase(days: &[i64], every: i64) -> bool {
    let phase = mode(days.iter().map(|day| day.rem_euclid(every)));
    share(days, |day| day.rem_euclid(every) == phase) >= 0.7
}

fn position(grid: TimeGrid, day: i64) -> i64 {
    grid.nearest(day * DAY).0
}

fn months(pairs: &[(i64, i64)], days: &[i64], is_even_in_days: bool, may_be_sparse: bool) -> Option<Days> {
    let day_of_month = |day: i64| i64::from(date_of(day).day());
    let last = *days.last()?;
    let weekday = weekday_of(last) as u8;
    let rules = [
        MonthDay::Day(31),
        MonthDay::Day(mode(days.iter().map(|&day| day_of_month(day))) as u8),
        MonthDay::Day(days.iter().map(|&day| day_of_month(day)).max()? as u8),
        MonthDay::LastWorking,
        MonthDay::FirstWorking,
        MonthDay::Weekday { weekday, nth: 4 },
        MonthDay::Weekday { weekday, nth: (day_of_month(last) as u8 - 1) / 7 },
    ];
    let fits = rules.into_iter().rev().map(|rule| (rule, share(days, |day| rule.day(month_of(day)) == day)));
    let (rule, fit) = fits.max_by(|a, b| a.1.total_cmp(&b.1))?;
    // Every four weeks is not monthly, though it may keep to the first Monday for a while.
    if is_even_in_days && !(fit == 1.0 && matches!(rule, MonthDay::Day(_))) {
        return None;
    }
    let day = if fit >= 0.5 { rule } else { MonthDay::Day(median(days.iter().map(|&day| day_of_month(day))) as u8) };
    let monthly = TimeGrid::Dated { days: Days::Months { anchor: 0, every: 1, day }, time: 0 };
    let gaps: Vec<i64> =
        pairs.iter().map(|&(earlier, later)| position(monthly, later) - position(monthly, earlier)).collect();
    let (usual, common) = (median(gaps.iter().copied()), gcd(gaps.iter().copied()));
    let is_common =
        share(&gaps, |gap| gap == common) >= LEAST_SHARE || may_be_sparse && share(&gaps, |gap| gap == usual) < 0.7;
    let every = if is_common { common } else { usual };
    let is_near = share(days, |day| monthly.nearest(day * DAY).1.abs() <= 7 * DAY) >= 0.9;
    (every > 0 && is_near && share(&gaps, |gap| gap % every == 0) >= 0.7).then(|| Days::Months {
        anchor: mode(days.iter().map(|&day| position(monthly, day) % every)),
        every,
        day,
    })
}

fn half_months(days: &[i64]) -> Option<Days> {
    let of_month = || days.iter().map(|&day| date_of(day).day() as u8);
    let pair = [of_month().min()?, of_month().max()?];
    let grid = TimeGrid::Dated { days: Days::HalfMonths(pair), time: 0 };
    (pair[0] < 28 && pair[0] < pair[1] && days.iter().all(|&day| grid.nearest(day * DAY).1 == 0))
        .then_some(Days::HalfMonths(pair))
}

fn working_week(pairs: &[(i64, i64)], days: &[i64], keeps_all: bool) -> Option<Days> {
    let mut counts = [0; 7];
    days.iter().for_each(|&day| counts[weekday_of(day) as usize] += 1);
    let weeks = counts.into_iter().max()?;
    // One session on a Sunday does not make a week of seven days.
    let rare = if keeps_all || weeks < 6 { 0 } else { (weeks / 20).max(1) };
    // Two in a row are a shop that has begun to open then.
    let is_habit = |weekday: usize| {
        days.iter().any(|&day| weekday_of(day) as usize == weekday && days.binary_search(&(day + 7)).is_ok())
    };
    let mask = (0..7)
        .filter(|&weekday| counts[weekday] > rare || is_habit(weekday))
        .fold(0u8, |mask, weekday| mask | 1 << weekday);
    let grid = TimeGrid::Dated { days: Days::Weekdays(mask), time: 0 };
    let span = days.last()? - days[0];
    // Over a short stretch, the days that are absent may only be gaps.
    let is_long_enough = span >= if mask == MONDAY_TO_FRIDAY { 7 } else { 20 };
    let is_full = || share(pairs, |(earlier, later)| position(grid, later) - position(grid, earlier) == 1) >= 0.7;
    ((2..7).contains(&mask.count_ones()) && is_long_enough && (days.len() >= 60 || is_full()))
        .then_some(Days::Weekdays(mask))
}
