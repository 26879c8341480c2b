//! The rows of one reply, and the one walk over them that every format shares.

use super::cells::{Cell, CellKind, ReplyColumn, RowSource, add_labels, shown_labels};
use super::view::View;
use crate::forecast::output::rows::Summed;
use crate::forecast::{Path, Rows};
use crate::series::{Calendar, Series};

/// Paths in key order. A path of past points has `actuals` and no `values`.
pub(crate) struct Sheet {
    pub(super) rows: Rows,
    has_actual: bool,
    /// In a backtest, the step that each path was forecast from.
    origins: Option<Vec<i64>>,
}

impl Sheet {
    /// Each key's forecast, after the past points that the view asks for.
    pub(crate) fn forecast(mut rows: Rows, series: &Series, view: &View) -> Self {
        // Sums are made for their view, and have their history already.
        if rows.summed.is_some() {
            return Self { rows, has_actual: view.history > 0, origins: None };
        }
        if view.history > 0 {
            for ahead in std::mem::take(&mut rows.paths) {
                rows.paths.extend(past_of(&ahead, series, view).into_iter().chain([ahead]));
            }
        }
        Self::within(rows, view, view.history > 0, false)
    }

    pub(crate) fn backtest(mut rows: Rows, series: &Series, view: &View) -> Self {
        rows.label(series);
        Self::within(rows, view, true, true)
    }

    pub(crate) fn anomalies(mut rows: Rows, series: &Series, view: &View) -> Self {
        rows.label(series);
        Self::within(rows, view, true, false)
    }

    fn within(mut rows: Rows, view: &View, has_actual: bool, has_origin: bool) -> Self {
        let widths = [rows.levels.len(), rows.quantiles.len(), rows.parts.len()];
        rows.paths.retain(|path| !view.visible(path.first_step, length(path)).is_empty());
        let origins = has_origin.then(|| rows.paths.iter().map(|path| path.first_step - 1).collect());
        rows.paths.iter_mut().for_each(|path| trim(path, widths, view));
        Self { rows, has_actual, origins }
    }
}

/// `lo_80`, `hi_80`, `lo_95`, … and then `q_0.05`, …
pub(super) fn spread_names(rows: &Rows) -> impl Iterator<Item = String> {
    let bands = rows.levels.iter().flat_map(|level| [format!("lo_{level}"), format!("hi_{level}")]);
    bands.chain(rows.quantiles.iter().map(|probability| format!("q_{probability}")))
}

pub(super) fn length(path: &Path) -> usize {
    path.values.len().max(path.actuals.len())
}

/// Every number of a path, missing ones included.
pub(super) fn numbers(path: &Path) -> impl Iterator<Item = f64> {
    path.values.iter().chain(&path.actuals).copied().chain(path.bands.iter().flat_map(|band| [band.lo, band.hi]))
}

fn past_of(ahead: &Path, series: &Series, view: &View) -> Option<Path> {
    let track = &series.tracks[series.find(&ahead.key)?];
    let shown = view.past(track);
    let first = shown.start;
    Some(Path {
        key: ahead.key.clone(),
        labels: ahead.labels.clone(),
        first_index: first + 1,
        first_step: track.start + first as i64,
        actuals: track.values.get(shown)?.to_vec(),
        ..Path::default()
    })
}

fn trim(path: &mut Path, [levels, quantiles, parts]: [usize; 3], view: &View) {
    fn keep<T>(cells: &mut Vec<T>, start: usize, end: usize) {
        cells.truncate(end);
        cells.drain(..start.min(cells.len()));
    }
    let shown = view.visible(path.first_step, length(path));
    keep(&mut path.values, shown.start, shown.end);
    keep(&mut path.actuals, shown.start, shown.end);
    keep(&mut path.bands, shown.start * levels, shown.end * levels);
    keep(&mut path.quantiles, shown.start * quantiles, shown.end * quantiles);
    keep(&mut path.parts, shown.start * parts, shown.end * parts);
    path.first_index += shown.start;
    path.first_step += shown.start as i64;
}

/// Gives a sheet's rows by time, then by key. It sweeps over the steps, so it sorts paths and never rows, and
/// formats each stamp once however many keys share it.
pub(super) struct Walk {
    sheet: Sheet,
    /// Paths not yet begun, the earliest last.
    waiting: Vec<usize>,
    /// Paths that have a row at `step`, each with its origin's stamp.
    active: Vec<(usize, String)>,
    given: usize,
    step: i64,
    stamp: String,
}

impl RowSource for Walk {
    fn columns(&self) -> Vec<ReplyColumn> {
        let Sheet { rows, has_actual, origins } = &self.sheet;
        let fixed = [
            ("key", CellKind::Text, rows.is_keyed()),
            ("index", CellKind::Count, true),
            ("timestamp", CellKind::Stamp, true),
            ("origin", if rows.calendar.is_stamped() { CellKind::Stamp } else { CellKind::Count }, origins.is_some()),
            ("actual", CellKind::Number, *has_actual),
            ("value", CellKind::Number, true),
        ];
        let fixed = fixed.into_iter().filter(|&(.., shown)| shown).map(|(name, kind, _)| ReplyColumn::new(name, kind));
        let numbers = spread_names(rows).chain(rows.parts.iter().cloned());
        let mut columns: Vec<_> = fixed.chain(numbers.map(|name| ReplyColumn::new(name, CellKind::Number))).collect();
        columns.extend((rows.summed == Some(Summed::Periods)).then(|| ReplyColumn::new("so_far", CellKind::Number)));
        columns.extend(rows.summed.map(|_| ReplyColumn::new("partial", CellKind::Flag)));
        add_labels(&mut columns, &rows.by);
        columns
    }

    fn row_count(&self) -> usize {
        self.sheet.rows.paths.iter().map(length).sum()
    }

    fn calendar(&self) -> &Calendar {
        &self.sheet.rows.calendar
    }

    #[inline]
    fn next_row(&mut self, mut cell: impl FnMut(Cell)) -> bool {
        if self.given == self.active.len() && !self.next_step() {
            return false;
        }
        let Sheet { rows, has_actual, origins } = &self.sheet;
        let (place, origin) = &self.active[self.given];
        let path = &rows.paths[*place];
        let row = (self.step - path.first_step) as usize;
        let number = |cells: &[f64], at: usize| Cell::Number(cells.get(at).copied().unwrap_or(f64::NAN));
        self.given += 1;

        if rows.is_keyed() {
            cell(Cell::Text(&path.key));
        }
        cell(Cell::Count(path.first_index + row));
        cell(Cell::Stamp(self.step, &self.stamp));
        if let Some(origins) = origins {
            let index = path.first_index - (path.first_step - origins[*place]) as usize;
            cell(if origin.is_empty() { Cell::Count(index) } else { Cell::Stamp(origins[*place], origin) });
        }
        if *has_actual {
            cell(number(&path.actuals, row));
        }
        cell(number(&path.values, row));
        for level in 0..rows.levels.len() {
            let band = path.bands.get(row * rows.levels.len() + level);
            cell(Cell::Number(band.map_or(f64::NAN, |band| band.lo)));
            cell(Cell::Number(band.map_or(f64::NAN, |band| band.hi)));
        }
        for (cells, width) in [(&path.quantiles, rows.quantiles.len()), (&path.parts, rows.parts.len())] {
            (row * width..(row + 1) * width).for_each(|at| cell(number(cells, at)));
        }
        if rows.summed == Some(Summed::Periods) {
            cell(Cell::Number(path.periods[row].so_far));
        }
        if rows.summed.is_some() {
            cell(Cell::Flag(path.periods[row].is_partial));
        }
        for label in 0..shown_labels(&rows.by).len() {
            cell(Cell::Text(path.labels.get(label).map_or("", String::as_str)));
        }
        true
    }

    fn rewind(&mut self) {
        self.waiting = (0..self.sheet.rows.paths.len()).collect();
        self.waiting.sort_by_key(|&path| self.sheet.rows.paths[path].first_step);
        self.waiting.reverse();
        self.active.clear();
        self.given = 0;
    }
}

impl Walk {
    pub(crate) fn new(sheet: Sheet) -> Self {
        let mut walk = Self { sheet, waiting: Vec::new(), active: Vec::new(), given: 0, step: 0, stamp: String::new() };
        walk.rewind();
        walk
    }

    fn next_step(&mut self) -> bool {
        let Rows { paths, calendar, .. } = &self.sheet.rows;
        self.given = 0;
        self.step += 1;
        self.active.retain(|&(path, _)| self.step < paths[path].first_step + length(&paths[path]) as i64);
        if self.active.is_empty() {
            let Some(&next) = self.waiting.last() else { return false };
            self.step = paths[next].first_step;
        }
        let continuing = self.active.len();
        while let Some(path) = self.waiting.pop_if(|path| paths[*path].first_step == self.step) {
            let origin = self.sheet.origins.as_ref().and_then(|origins| calendar.stamp(origins[path]));
            self.active.push((path, origin.unwrap_or_default()));
        }
        if continuing > 0 && self.active.len() > continuing {
            self.active.sort_by_key(|&(path, _)| path);
        }
        self.stamp.clear();
        calendar.write_stamp(self.step, &mut self.stamp);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::view::ReplyFormat;

    #[test]
    fn a_walk_gives_what_sorting_every_row_would() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let mut expected = Vec::new();
            let steps = random.i64(-12..0)..=random.i64(0..12);
            let mut path = |key: usize| {
                let first_step = random.i64(-15..15);
                let values: Vec<_> = (first_step..).take(random.usize(0..6)).map(|step| step as f64).collect();
                let shown = (first_step..).take(values.len()).filter(|step| steps.contains(step));
                expected.extend(shown.map(|step| (step, key)));
                let key = key.to_string().into();
                Path { key, first_index: 1, first_step, values, ..Path::default() }
            };
            let paths = (0..8).map(&mut path).collect();
            let rows = Rows { paths, ..Rows::new(&Calendar::unstamped(), &["key".into()], &[]) };
            let view = View { format: ReplyFormat::Rows, byte_order_mark: false, history: 0, steps, keys_asked: 0 };

            let (mut walk, mut key, mut walked) = (Walk::new(Sheet::within(rows, &view, false, false)), 0, Vec::new());
            while walk.next_row(|cell| match cell {
                Cell::Text(text) => key = text.parse().unwrap(),
                Cell::Number(step) => walked.push((step as i64, key)),
                _ => {}
            }) {}
            expected.sort_unstable();
            assert_eq!(walked, expected);
        }
    }
}
