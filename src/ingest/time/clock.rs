//! Wall-clock times to instants, across clock changes.

use foldhash::{HashMap, HashSet};

use super::arithmetic::median;
use super::column::{StampKind, Stamps, UNREAD};
use crate::series::civil::{DAY, HOUR, SECOND, timestamp_of};
use crate::series::{Instants, Zone};

/// Between them, these have the clock changes of most places that have any.
const CLOCK_RULES: [&str; 5] =
    ["Europe/Berlin", "America/New_York", "Europe/London", "Europe/Helsinki", "Australia/Sydney"];

/// Turns the moments into instants. Times with no offset are in `zone`. Returns the zone that their own offsets
/// describe, if they have any.
pub(crate) fn to_instants(stamps: &mut Stamps, zone: &Zone, keys: &[u32]) -> Option<Zone> {
    match stamps.kind {
        StampKind::Rows | StampKind::Counts => {}
        StampKind::Instants => return Some(apply_offsets(stamps)),
        StampKind::Dates | StampKind::Local if *zone == Zone::fixed(0) => {}
        StampKind::Dates | StampKind::Local => resolve(stamps, zone, keys),
    }
    None
}

fn apply_offsets(stamps: &mut Stamps) -> Zone {
    if let [(_, offset)] = stamps.offsets[..] {
        stamps
            .moments
            .iter_mut()
            .filter(|moment| **moment != UNREAD)
            .for_each(|moment| *moment -= i64::from(offset) * SECOND);
        return Zone::fixed(offset);
    }
    // The earliest instant of each offset in each hour is enough to find the changes.
    let mut earliest: HashMap<(i64, i32), i64> = HashMap::default();
    let ends = stamps.offsets.iter().skip(1).map(|&(row, _)| row).chain([stamps.moments.len()]);
    for (&(start, offset), end) in stamps.offsets.iter().zip(ends) {
        for moment in stamps.moments[start..end].iter_mut().filter(|moment| **moment != UNREAD) {
            *moment -= i64::from(offset) * SECOND;
            let first = earliest.entry((moment.div_euclid(HOUR), offset)).or_insert(*moment);
            *first = (*first).min(*moment);
        }
    }
    let mut changes: Vec<(i64, i32)> = earliest.into_iter().map(|((_, offset), instant)| (instant, offset)).collect();
    changes.sort_unstable();
    changes.dedup_by_key(|&mut (_, offset)| offset);
    // Anything else is stamps from several places.
    let is_one_clock = changes.windows(2).all(|pair| (pair[1].1 - pair[0].1).abs() <= 3_600)
        && changes.windows(3).skip(1).all(|three| three[2].0 - three[0].0 > 60 * DAY);
    match changes.last() {
        Some(_) if is_one_clock => Zone::Offsets(changes.into()),
        last => Zone::fixed(last.map_or(0, |&(_, offset)| offset)),
    }
}

fn resolve(stamps: &mut Stamps, zone: &Zone, keys: &[u32]) {
    let read = || stamps.moments.iter().filter(|&&moment| moment != UNREAD);
    let is_falling = read().next() > read().next_back();
    let mut repeated: HashMap<(u32, i64), Vec<(usize, i64)>> = HashMap::default();
    for (row, moment) in stamps.moments.iter_mut().enumerate().filter(|(_, moment)| **moment != UNREAD) {
        *moment = match zone.instants_at(*moment) {
            Instants::One(instant) | Instants::Skipped(instant) => instant,
            Instants::Two(earlier, later) => {
                let night = (keys.get(row).copied().unwrap_or(0), moment.div_euclid(DAY));
                repeated.entry(night).or_default().push((row, later));
                earlier
            }
        };
    }
    // In the hour that happens twice, a time is the later one if it was seen before, or once the clock has gone back.
    for mut rows in repeated.into_values() {
        if is_falling {
            rows.reverse();
        }
        let has_repeats = rows.iter().map(|&(_, later)| later).collect::<HashSet<_>>().len() < rows.len();
        let back = rows.windows(2).position(|pair| pair[1].1 <= pair[0].1).map_or(rows.len(), |at| at + 1);
        let mut seen = HashSet::default();
        for (at, &(row, later)) in rows.iter().enumerate() {
            if if has_repeats { !seen.insert(later) } else { at >= back } {
                stamps.moments[row] = later;
            }
        }
    }
}

/// A zone with the clock changes that local times show, as an hour that is skipped or that comes twice.
pub(crate) fn guess_zone(stamps: &Stamps, keys: &[u32]) -> Option<Zone> {
    let of_first_key = |&(row, &moment): &(usize, &i64)| moment != UNREAD && keys.get(row) == keys.first();
    let mut walls: Vec<i64> = stamps.moments.iter().enumerate().filter(of_first_key).map(|(_, &wall)| wall).collect();
    walls.sort_unstable();
    let step = median(walls.windows(2).take(1_000).map(|pair| pair[1] - pair[0]).chain([HOUR]));
    let is_odd = |pair: &[i64]| (pair[1] - pair[0] - step).abs() > step / 2;
    let odd = walls.windows(2).filter(|pair| is_odd(pair)).count();
    if !(1..=HOUR).contains(&step) || odd == 0 {
        return None;
    }
    let within = |from: i64, hours: i64| {
        (walls.partition_point(|&wall| wall < from + hours * HOUR) - walls.partition_point(|&wall| wall < from)) as i64
    };
    let usual = HOUR / step;
    let evidence = |zone: &Zone| {
        let Zone::Named(rules) = zone else { return None };
        let (first, last) = (*walls.first()?, *walls.last()?);
        let (mut skipped, mut doubled, mut single) = (0, 0, 0);
        for change in rules
            .following(timestamp_of(first - DAY))
            .take_while(|change| change.timestamp() < timestamp_of(last + DAY))
        {
            let instant = change.timestamp().as_microsecond();
            let (before, after) = (zone.wall_at(instant - 1) + 1, zone.wall_at(instant));
            let hour = before.min(after);
            let is_amid_data = 2 * within(hour - HOUR, 1) > usual && 2 * within(hour + HOUR, 1) > usual;
            match within(hour, 1) {
                1.. if after > before => return None,
                _ if !is_amid_data => {}
                0 if after > before => skipped += 1,
                count if 2 * count > 3 * within(hour - HOUR, 1) => doubled += 1,
                _ => single += 1,
            }
        }
        // Where gaps are common, one may fall on that hour by chance.
        let is_telling = skipped > 0 && single == 0 && odd <= skipped + walls.len() / 500;
        (doubled > 0 || is_telling).then_some(doubled + skipped)
    };
    let zones = CLOCK_RULES.iter().rev().filter_map(|name| Zone::parse(name).ok());
    zones.filter_map(|zone| Some((evidence(&zone)?, zone))).max_by_key(|&(signs, _)| signs).map(|(_, zone)| zone)
}

/// The series' zone with the clock changes that appended stamps show after `end`. Stamps in quite another offset are
/// only another way to write the same instants.
pub(crate) fn extended_zone(zone: &Zone, shown: &Zone, first: i64, end: i64) -> Option<Zone> {
    let (Zone::Offsets(known), Zone::Offsets(shown)) = (zone, shown) else { return None };
    let mut changes = known.to_vec();
    for (at, &(from, offset)) in shown.iter().enumerate() {
        let (from, &(since, current)) = (if at == 0 { first } else { from }, changes.last()?);
        let is_recent = changes.len() > 1 && from < since + 30 * DAY;
        if from > end && !is_recent && matches!((offset - current).abs(), 1..=3_600) {
            changes[0].0 = changes[0].0.min(end);
            changes.push((from, offset));
        }
    }
    (changes.len() > known.len()).then(|| Zone::Offsets(changes.into()))
}
