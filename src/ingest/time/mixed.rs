//! Stamps of more than one frequency.

use std::collections::BTreeMap;

use super::timeline::Timeline;
use crate::error::{Error, Result, Warning};
use crate::ingest::cells::date::LAST_SHORT_YEAR;
use crate::ingest::messages::quoted;
use crate::ingest::table::TextColumn;
use crate::series::{DateFormat, DateOrder, Frequency, Gaps};

/// A stretch of this many equal gaps is no accident. At the end, where the forecast starts, half as many will do.
const TELLING_GAPS: usize = 12;

/// Statistics offices list years, then quarters, then months. Returns the cells with all but the `wanted` periods
/// blanked, or None if they are no such list.
pub(crate) fn of_one_length(
    cells: &TextColumn,
    rows: usize,
    wanted: Option<Frequency>,
) -> Result<Option<(TextColumn, Warning)>> {
    let period = |cell: &str| DateFormat::Order(DateOrder::Ymd).read(cell, LAST_SHORT_YEAR)?.period;
    let filled = || (0..rows).map(|row| cells.get(row)).filter(|cell| !cell.is_empty());
    let mut kinds: BTreeMap<i64, (Frequency, &str, usize)> = BTreeMap::new();
    for cell in filled() {
        let Some(period) = period(cell) else { return Ok(None) };
        kinds.entry(period.micros()).or_insert((period, cell, 0)).2 += 1;
    }
    // A single odd cell is more likely a slip.
    if kinds.len() < 2 || kinds.values().skip(1).map(|&(.., count)| count).sum::<usize>() < 2 {
        return Ok(None);
    }
    let Some(wanted) = wanted.filter(|wanted| kinds.contains_key(&wanted.micros())) else {
        let examples: Vec<String> =
            kinds.values().map(|&(period, cell, _)| format!("{} ({period})", quoted(cell))).collect();
        let detail = format!(
            "column {} has periods of several frequencies, such as {}; set `frequency` to the one to read",
            quoted(&cells.name),
            examples.join(", ")
        );
        return Err(Error::invalid("mixed_frequency", detail)
            .with_choice("frequency", kinds.values().map(|kind| kind.0.as_option())));
    };
    let kept = (0..rows).map(|row| cells.get(row)).map(|cell| if period(cell) == Some(wanted) { cell } else { "" });
    let message = format!("the rows for periods other than {} were left out", wanted.in_words());
    Ok(Some((TextColumn::of(&cells.name, kept), Warning::new("rows_skipped", message))))
}

#[derive(Debug, Clone, Copy)]
struct EvenStretch {
    gap: i64,
    /// The record at which it starts.
    record: u32,
}

/// Those of one key's evenly spaced stretches that would be misread at another step.
#[derive(Debug, Default)]
pub(crate) struct EvenStretches {
    finest: Option<EvenStretch>,
    /// Of those that cover a tenth of the time.
    coarsest: Option<EvenStretch>,
    /// With the mean gap before it.
    last: Option<(EvenStretch, i64)>,
}

impl EvenStretches {
    /// While the timeline still holds instants.
    pub(crate) fn of_keys(timeline: &Timeline) -> Vec<Self> {
        timeline.ranges().map(|range| Self::of(&timeline.times[range.clone()], &timeline.rows[range])).collect()
    }

    fn of(times: &[i64], records: &[u32]) -> Self {
        let (mut found, mut start) = (Self::default(), 0);
        while start + 1 < times.len() {
            let first = times[start + 1] - times[start];
            let gaps =
                times[start..].windows(2).take_while(|pair| (pair[1] - pair[0] - first).abs() <= first / 8).count();
            let (end, is_last) = (start + gaps, start + gaps + 1 == times.len());
            let stretch = || EvenStretch { gap: (times[end] - times[start]) / gaps as i64, record: records[start + 1] };
            if first > 0 && gaps >= if is_last { TELLING_GAPS / 2 } else { TELLING_GAPS } {
                let (stretch, is_long) =
                    (stretch(), times[end] - times[start] > (times[times.len() - 1] - times[0]) / 10);
                found.finest = found.finest.filter(|finest| finest.gap <= stretch.gap).or(Some(stretch));
                if gaps >= TELLING_GAPS && is_long {
                    found.coarsest = found.coarsest.filter(|coarsest| coarsest.gap >= stretch.gap).or(Some(stretch));
                }
                found.last =
                    (is_last && start >= TELLING_GAPS).then(|| (stretch, (times[start] - times[0]) / start as i64));
            }
            start = end;
        }
        found
    }

    /// A record in a stretch that is not of this `step`, and its frequency. Rare sales may well come every week.
    pub(crate) fn other_than(&self, step: Frequency, gaps: Gaps) -> Option<(usize, Frequency)> {
        let is_coarser = |stretch: &EvenStretch| gaps != Gaps::Zero && stretch.gap > step.micros() / 5 * 8;
        let last = self.last.filter(|&(_, before)| before <= step.micros() / 5 * 8).map(|(last, _)| last);
        let finer = self.finest.filter(|finest| finest.gap < step.micros() / 8 * 5);
        let other = self.coarsest.filter(is_coarser).or(last.filter(is_coarser)).or(finer)?;
        Some((other.record as usize, Frequency::near(other.gap)))
    }
}
