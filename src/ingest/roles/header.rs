//! Cuts a table down to its data, and names its columns.

use foldhash::{HashMap, HashSet};

use super::outline::Outline;
use crate::error::{Error, Result, Warning};
use crate::ingest::cells::vocabulary::{self, TimeName};
use crate::ingest::cells::{Class, composed};
use crate::ingest::messages::{listed, quoted};
use crate::ingest::table::{HEAD_ROWS, TextColumn, TextTable};
use crate::series::Separator;

/// Names the columns, and drops the rows and columns that are not data. Lines with no header have the `known`
/// columns, those of the series that they add to, if there are as many.
pub(crate) fn trim(table: &mut TextTable, header_row: Option<usize>, known: &[String]) -> Result<()> {
    if !table.is_named && table.rows() > 0 {
        let sheet = Outline::new(table);
        let (header, first) = match header_row {
            None => sheet.find_header(),
            Some(0) => (None, 0),
            Some(line) => {
                let at = table.lines.binary_search(&(line as u32)).map_err(|_| {
                    Error::invalid("invalid_option", format!("`header_row` is {line}, but that row is empty"))
                })?;
                (Some(at), (at + 1..table.rows()).take(4).find(|&row| !sheet.is_units(row)).unwrap_or(at + 1))
            }
        };
        let end = sheet.find_end(first);
        let inner = sheet.inner_rows(header, first..end);
        let dropped: Vec<usize> = inner.iter().copied().chain(end..table.rows()).collect();
        if !dropped.is_empty() {
            let label = |&row: &usize| {
                format!("{}: {}", table.lines[row], table.row(row).find(|cell| !cell.is_empty()).unwrap_or(""))
            };
            let rows = listed(&dropped.iter().take(20).map(label).collect::<Vec<_>>());
            table.warnings.push(Warning::new(
                "rows_skipped",
                format!("these rows were taken for totals or notes, and left out: {rows}"),
            ));
        }
        let width = header.and_then(|header| table.width(header));
        if let Some(header) = header {
            name_columns(table, header, first);
        }
        table.reading.header_row = header.map(|header| table.lines[header].into());
        table.reading.skipped_rows += (first - usize::from(header.is_some()) + dropped.len()) as u64;
        table.keep(first..end, &inner);
        if let Some(width) = width {
            check_width(table, width)?;
        }
        fill_merged_dates(table);
    }
    // Two columns explain themselves.
    let takes_known = !table.is_named && table.reading.header_row.is_none() && known.len() > 2;
    let is_filled =
        |column: &TextColumn| !column.name.is_empty() || !column.is_empty() || column.last_uncalculated.is_some();
    // A few lines may be blank throughout a column that the upload filled.
    let width = table.widths.iter().map(|&(_, width)| width).max().unwrap_or(0);
    if takes_known && (table.columns.len()..=width.max(table.columns.len())).contains(&known.len()) {
        table.columns.resize_with(known.len(), TextColumn::default);
    } else {
        table.columns.retain(is_filled);
    }
    if takes_known && table.columns.len() == known.len() {
        table.columns.iter_mut().zip(known).for_each(|(column, name)| column.name.clone_from(name));
    }
    make_names_distinct(table);
    table.reading.rows = table.rows() as u64;
    if table.rows() == 0 || table.columns.is_empty() {
        return Err(Error::invalid("no_data", "there are no rows of data"));
    }
    Ok(())
}

/// Refuses a formula with no result below the header, in a column that `matters`.
pub(crate) fn check_calculated(table: &TextTable, matters: impl Fn(usize) -> bool) -> Result<()> {
    let is_data = |&line: &u32| table.lines.first().is_none_or(|&first| line >= first);
    let mut lines = table
        .columns
        .iter()
        .enumerate()
        .filter_map(|(at, column)| Some((at, column.last_uncalculated.filter(is_data)?)));
    let Some((at, line)) = lines.find(|&(at, _)| matters(at)) else { return Ok(()) };
    let detail = format!(
        "column {} has formulas that were never calculated, as in row {line}; open the file in Excel or LibreOffice, \
         recalculate it and save it, or write values in their place",
        quoted(&table.columns[at].name)
    );
    Err(Error::invalid("uncalculated_formulas", detail))
}

/// A date that was merged over several rows is written in the first alone.
fn fill_merged_dates(table: &mut TextTable) {
    let rows = table.rows().min(HEAD_ROWS);
    let blanks = |column: &TextColumn| (0..rows).filter(|&row| column.get(row).is_empty()).count();
    if table.columns.len() < 3 || table.columns.iter().take(8).all(|column| 4 * blanks(column) < rows) {
        return;
    }
    let dates =
        table.columns.iter().enumerate().take(8).filter(|(_, column)| Class::of_column(column).0 == Class::Date);
    let Some((at, column)) = dates.min_by_key(|(_, column)| blanks(column)) else { return };
    // Something must tell apart the rows that it covers: a time, an hour or a key.
    let is_told_apart = table.columns.iter().filter(|other| blanks(other) < blanks(column)).count() > 1;
    if !column.get(0).is_empty() && blanks(column) >= (rows / 4).max(2) && is_told_apart {
        let cells = (0..table.rows()).map(|row| column.get(row));
        let filled = cells.scan("", |above, cell| {
            *above = if cell.is_empty() { above } else { cell };
            Some(*above)
        });
        let mut filled = TextColumn::of(&column.name, filled.map(|cell| &cell[..cell.floor_char_boundary(80)]));
        (filled.aliases, filled.last_uncalculated) = (column.aliases.clone(), column.last_uncalculated);
        table.columns[at] = filled;
    }
}

/// The rows next to the header, which name groups above it and units below it, give each column more names.
fn name_columns(table: &mut TextTable, header: usize, first: usize) {
    let is_adjacent = header > 0 && table.lines[header - 1] + 1 == table.lines[header];
    let groups = (is_adjacent && table.row(header - 1).skip(1).any(|cell| !cell.is_empty())).then(|| header - 1);
    // Between spaces, a row that leaves cells out does not show which.
    let is_aligned =
        |&row: &usize| table.reading.separator != Some(Separator::Space) || table.width(row) == table.width(header);
    let lower: Vec<usize> = (header + 1..first).take(4).filter(is_aligned).collect();
    let groups = groups.filter(is_aligned);
    let mut group = String::new();
    for column in &mut table.columns {
        let cell = |row: usize| {
            let text = column.get(row);
            composed(text.strip_prefix("# ").unwrap_or(text)).split_whitespace().collect::<Vec<_>>().join(" ")
        };
        // A merged cell has its text in its first column only.
        let own_group = groups.map(cell).filter(|text| !text.is_empty());
        group = own_group.clone().unwrap_or(group);
        let below: Vec<String> = lower.iter().copied().map(cell).filter(|text| !text.is_empty()).collect();
        let names_time = |name: &&String| vocabulary::time_name(name) == TimeName::Stamp;
        let name = below.iter().find(names_time).cloned().unwrap_or_else(|| cell(header));
        column.name = if name.is_empty() { own_group.or(below.first().cloned()).unwrap_or_default() } else { name };
        column.unit = below
            .last()
            .map(|unit| unit.trim_matches(['(', ')', '[', ']']).to_owned())
            .filter(|unit| Class::of(unit) != Class::Missing);
        let grouped = (!group.is_empty() && group != column.name).then(|| format!("{group} {}", column.name));
        column.aliases = grouped
            .into_iter()
            .chain(below.iter().map(|text| format!("{} {text}", column.name)))
            .chain(below.clone())
            .collect();
    }
}

/// A row with more fields than the header has a separator inside a value, and its cells are in the wrong columns.
fn check_width(table: &mut TextTable, width: usize) -> Result<()> {
    let is_longer = |&row: &usize| table.row(row).skip(width).any(|cell| !cell.is_empty());
    let (named, extra) = table.columns.split_at(width.min(table.columns.len()));
    // Words after a row's last number, such as "Provisional", have moved nothing.
    let is_remark = |column: &TextColumn| !column.text().contains(char::is_numeric);
    let ends_in_numbers = || named.last().is_some_and(|last| Class::of_column(last).0 == Class::Number);
    if extra.iter().all(TextColumn::is_empty) || extra.iter().all(is_remark) && ends_in_numbers() {
        return Ok(());
    }
    let row = (0..table.rows()).find(is_longer).unwrap_or(0);
    // R and others write no name above the column of row names.
    let has_row_names = table.columns.iter().skip(width + 1).all(|column| column.is_empty())
        && row == 0
        && (table.columns[0].get(0) == "1" && table.columns[0].get(1) == "2"
            || Class::of(table.columns[0].get(0)) == Class::Date && width == 1);
    if has_row_names {
        for at in (0..width).rev() {
            table.columns[at + 1].name = std::mem::take(&mut table.columns[at].name);
        }
        return Ok(());
    }
    let cells: Vec<&str> = table.row(row).take(width + 2).collect();
    let detail = format!(
        "row {} has more fields than the header's {width}: {}. Put quotes around a value that has the separator in it, \
         such as \"1,234\"; if the header is another row, set `header_row`",
        table.lines[row],
        quoted(cells.join(",").trim_end_matches(','))
    );
    Err(Error::invalid("ragged_row", detail))
}

fn make_names_distinct(table: &mut TextTable) {
    let mut counts: HashMap<String, usize> = HashMap::default();
    table.columns.iter().for_each(|column| *counts.entry(column.name.clone()).or_default() += 1);
    let mut taken = HashSet::default();
    for (at, column) in table.columns.iter_mut().enumerate() {
        if column.name.is_empty() {
            column.name = format!("column {}", at + 1);
        } else if counts[&column.name] > 1
            && let Some(alias) = column.aliases.first()
        {
            column.name.clone_from(alias);
        }
        while !taken.insert(column.name.clone()) {
            column.name = format!("{} ({})", column.name, at + 1);
        }
    }
}
