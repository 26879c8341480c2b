//! A year, a month, a day and so on in columns that no header calls so.

use super::candidates::Candidates;
use crate::ingest::cells::vocabulary::DatePart;
use crate::ingest::cells::{Class, date, month_number};
use crate::ingest::table::TextColumn;

const TELLING_ROWS: usize = 2_000;

type FinerParts = Vec<(Option<DatePart>, usize)>;

/// A column of years among the first ones, and the finer parts that follow it.
pub(super) fn find(columns: &Candidates, among: usize) -> Option<(usize, FinerParts)> {
    let free: Vec<usize> = columns.free().take(among + 4).collect();
    (0..free.len().min(among)).find_map(|nth| Some((free[nth], after(free[nth], &free[nth + 1..], columns)?)))
}

/// A title or a footnote may still stand among them.
pub(super) fn are_years(column: &TextColumn) -> bool {
    let is_year = |cell: &&str| cell.len() == 4 && cell.parse().is_ok_and(|year| date::YEARS.contains(&year));
    4 * column.sample().filter(is_year).count() > 3 * column.sample().count()
}

/// A column is the next part if it counts up, or down, while the coarser ones stand still.
pub(super) fn after(year: usize, following: &[usize], columns: &Candidates) -> Option<FinerParts> {
    let (table, rows) = (columns.table, columns.table.rows().min(TELLING_ROWS));
    let years = Some(&table.columns[year]).filter(|years| are_years(years))?;
    // Those that are in the same year, and then month and day, as the row above. A year may be written only once.
    let mut alike: Vec<usize> = (1..rows).filter(|&row| ["", years.get(row - 1)].contains(&years.get(row))).collect();
    let (mut parts, mut coarser, mut is_sure) = (Vec::new(), DatePart::Year, false);
    for &at in following {
        let column = &table.columns[at];
        let is_named = columns.classes[at] == Class::Text;
        let count = |row: usize| match column.get(row) {
            cell if is_named => month_number(cell).map(u16::from),
            cell => cell.parse().ok(),
        };
        let counts: Vec<Option<u16>> = (0..rows).map(count).collect();
        let changes = |order| alike.iter().filter(|&&row| counts[row].cmp(&counts[row - 1]) == order).count();
        let (up, down) = (changes(std::cmp::Ordering::Greater), changes(std::cmp::Ordering::Less));
        let is_counting = up.max(down) > (4 * up.min(down)).max(2) && 10 * counts.iter().flatten().count() > 9 * rows;
        // A few weeks of days hardly change their month, which only the day after it can then confirm.
        let is_still =
            coarser == DatePart::Year && up.min(down) == 0 && counts.iter().all(|count| matches!(count, Some(1..=12)));
        let spans_years = alike.len() + 1 < rows;
        coarser = match (coarser, counts.iter().flatten().max().filter(|_| is_counting || is_still)) {
            (DatePart::Year, Some(4)) if spans_years && is_counting && !is_named => DatePart::Quarter,
            (DatePart::Year, Some(..=12)) => DatePart::Month,
            _ if is_named => break,
            (DatePart::Year, Some(52 | 53)) => DatePart::Week,
            (DatePart::Year, Some(365 | 366)) | (DatePart::Month, Some(..=31)) => DatePart::Day,
            (DatePart::Day, Some(..=24)) => DatePart::Hour,
            (DatePart::Hour, Some(..=59)) => DatePart::Minute,
            _ => break,
        };
        parts.push((Some(coarser), at));
        is_sure = is_counting;
        alike.retain(|&row| counts[row] == counts[row - 1]);
    }
    is_sure.then_some(parts)
}
