//! CSV and its relatives.

use std::borrow::Cow;
use std::io::{Read, Take};

use csv::{ReaderBuilder, StringRecord};

use super::body::Purpose;
use super::other_files::not_a_table;
use crate::error::{Error, Kind, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::cells::{Class, date, number};
use crate::ingest::messages::{malformed, quoted};
use crate::ingest::options::{FileOptions, NO_SEPARATOR};
use crate::ingest::table::{HEAD_ROWS, TableBuilder, TextColumn, TextTable};
use crate::series::{Container, DecimalMark, Separator};

const SAMPLE_LINES: usize = 24;
/// Those that are looked for.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
const SAMPLE_FIELDS: usize = 16;
const SAMPLE_BYTES: usize = 1 << 20;
const BUFFER_BYTES: usize = 64 << 10;
/// A row is held whole while it is read, and each of its bytes can be a field.
const LONGEST_ROW: usize = 16 << 20;
const FIELD_BYTES: usize = 10;

pub(crate) fn read(text: &str, file: &FileOptions, purpose: Purpose, limits: Allowance) -> Result<TextTable> {
    let mut builder = TableBuilder::new(Container::Csv, text.len(), limits);
    let breaks = count_breaks(text);
    // Half of the lines may be empty.
    builder.check_rows(breaks / 2)?;
    let text = if breaks == 0 { Cow::Owned(text.replace('\r', "\n")) } else { Cow::Borrowed(text) };
    let (declared, text) = declared_separator(&text);
    let separator = match file.separator.map(Separator::byte).or(declared) {
        Some(separator) => separator,
        None => find_separator(text, file.decimal.map(DecimalMark::byte))?,
    };
    builder.table.reading.separator = Some(Separator::of(separator));

    let longest = LONGEST_ROW.min(limits.max_memory_bytes / FIELD_BYTES);
    let mut reader = reader(text, separator, longest);
    let mut record = StringRecord::new();
    let mut start = reader.position().clone();
    while reader.read_record(&mut record).map_err(|error| malformed(format!("the CSV cannot be read: {error}")))? {
        let end = reader.position().clone();
        let length = (end.byte() - start.byte()) as usize;
        if length > longest {
            return Err(long_row(length, start.line(), limits));
        }
        reader.get_mut().set_limit((longest + BUFFER_BYTES) as u64);
        let before = text.as_bytes()[start.byte() as usize..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n'));
        let line = start.line() as usize + before.filter(|&&byte| byte == b'\n').count();
        if end.line() as usize > line + 1 {
            check_quotes(&record, separator, line)?;
        }
        let mut width = 0;
        for field in fields(&record, separator) {
            builder.set(width, field)?;
            width += 1;
        }
        builder.check_width(width)?;
        if builder.end_row(line)? {
            if builder.table.widths.last().is_none_or(|last| last.1 != width) {
                builder.table.widths.push((line as u32, width));
            }
            if builder.table.rows() == HEAD_ROWS {
                builder.reserve((text.len() / end.byte() as usize * 9 / 8).min(breaks / HEAD_ROWS));
            }
        }
        start = end;
    }
    if purpose == Purpose::Series && is_prose(text, &builder.table) {
        return Err(not_a_table("running text, such as a letter"));
    }
    if !text.contains('\n') {
        check_single_line(&builder.table, purpose)?;
    }
    Ok(builder.table)
}

/// Sums in bytes, which the compiler does many at a time.
fn count_breaks(text: &str) -> usize {
    text.as_bytes()
        .chunks(192)
        .map(|chunk| usize::from(chunk.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>()))
        .sum()
}

fn long_row(length: usize, line: u64, limits: Allowance) -> Error {
    if length <= LONGEST_ROW
        && let Err(refusal) = limits.check_memory(length * FIELD_BYTES)
    {
        return refusal;
    }
    let advice = "check that the file has kept its line breaks, and that its quotes are closed";
    Error::new(Kind::TooLarge, "too_large", format!("row {line} is over {} MB long; {advice}", LONGEST_ROW >> 20))
}

/// It stops soon after `longest` bytes, unless its limit is set again.
fn reader(text: &str, separator: u8, longest: usize) -> csv::Reader<Take<&[u8]>> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).buffer_capacity(text.len().clamp(64, BUFFER_BYTES));
    builder.from_reader(text.as_bytes().take((longest + BUFFER_BYTES) as u64))
}

/// A run of spaces is one separator, and the `#` before a header is no column.
fn fields(record: &StringRecord, separator: u8) -> impl Iterator<Item = &str> {
    record.iter().filter(move |field| separator != b' ' || !matches!(*field, "" | "#"))
}

/// Excel's `sep=;` line. Its line break stays, so that rows keep their numbers.
fn declared_separator(text: &str) -> (Option<u8>, &str) {
    match text.trim_start_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator @ (b'\t' | b' '..=b'~'), ..] => {
            (Some(*separator), &text[text.find('\n').unwrap_or(text.len())..])
        }
        _ => (None, text),
    }
}

/// The separator that cuts the most lines into the same number of fields, and the most fields into numbers and dates.
fn find_separator(text: &str, decimal: Option<u8>) -> Result<u8> {
    // From the middle, away from titles and footnotes.
    let head = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let lines: Vec<&str> = head.lines().filter(|line| !line.trim().is_empty()).take(2 * HEAD_ROWS).collect();
    let from = lines.len().saturating_sub(SAMPLE_LINES) * 2 / 3;
    let sample = &lines[from..lines.len().min(from + SAMPLE_LINES)];
    let present = |separator: u8| sample.iter().any(|line| line.as_bytes().contains(&separator));
    let mut candidates: Vec<u8> = SEPARATORS.into_iter().filter(|&byte| present(byte)).collect();
    candidates.insert(candidates.len() - usize::from(candidates.last() == Some(&b' ')), NO_SEPARATOR);
    let best = |best: (u8, f64), (separator, score)| if score > best.1 { (separator, score) } else { best };
    let scores = candidates.iter().map(|&separator| (separator, score(sample, separator)));
    let (separator, _) = scores.fold((NO_SEPARATOR, 0.0), best);
    match separator {
        b',' => commas_or_decimals(&lines, decimal),
        // Only a writer of commas puts quotes around `1,234`, and `1 106`, `2 107` are numbered rows.
        NO_SEPARATOR if sample.iter().any(|line| line.starts_with('"') && line.contains(',')) => Ok(b','),
        NO_SEPARATOR if sample.iter().all(|line| line.trim().contains(' ')) && counts(&leading(&lines, ' ')) => {
            Ok(b' ')
        }
        _ => Ok(separator),
    }
}

fn score(sample: &[&str], separator: u8) -> f64 {
    let (mut widths, mut cells, mut typed) = (Vec::new(), 0, 0);
    for line in sample {
        let cut = split(line, separator);
        let is_filled = |field: &&&str| !field.trim().is_empty();
        for field in cut.iter().filter(is_filled).take(SAMPLE_FIELDS) {
            cells += 1;
            let class = Class::of(field.trim().trim_matches('"'));
            // A line that is all one date, as `1850 1 2.5` could be, has no value.
            typed += usize::from(class == Class::Number || class.is_data() && separator != NO_SEPARATOR);
        }
        widths.push(cut.len());
    }
    let typed = typed as f64 / f64::from(cells.max(1));
    let alike = |width: usize| widths.iter().filter(|&&other| other == width).count();
    let even = widths.iter().filter(|&&width| width > 1).map(|&width| alike(width)).max().unwrap_or(0) as f64;
    let cut = widths.iter().filter(|&&width| width > 1).count() as f64;
    let share = (even + cut) / (2 * widths.len().max(1)) as f64;
    match separator {
        NO_SEPARATOR => 0.4 + typed,
        // Spaces are also inside dates, numbers and names.
        b' ' => share * (0.35 + typed),
        // Commas are also inside numbers, and the others hardly anywhere.
        b',' => share * (1.0 + typed),
        _ => share * (1.6 + typed),
    }
}

/// Enough of CSV to judge a separator by.
fn split(line: &str, separator: u8) -> Vec<&str> {
    let mut in_quotes = false;
    let cut = line.split(|c: char| {
        in_quotes ^= c == '"';
        !in_quotes && c.is_ascii() && c as u8 == separator
    });
    cut.filter(|field| separator != b' ' || !field.is_empty()).collect()
}

/// `10,5` is two columns or one number.
fn commas_or_decimals(lines: &[&str], decimal: Option<u8>) -> Result<u8> {
    let is_number = |line: &&str| {
        !line.starts_with(',')
            && !line.contains(", ")
            && !line.contains('"')
            && number::is_written_with_commas(line.trim())
    };
    let Some(first) = lines.iter().position(is_number) else { return Ok(b',') };
    let data = &lines[first..];
    if data.iter().any(|line| line.contains(',') && !is_number(line) && line.starts_with(|c: char| c.is_ascii_digit()))
    {
        return Ok(b',');
    }
    let header = first.checked_sub(1).map(|above| lines[above]);
    let leading = leading(data, ',');
    let rises = (leading.len() > 1 || data.len() == 1) && leading.is_sorted_by(|a, b| a < b);
    let is_time = counts(&leading)
        || rises && matches!(leading.first(), Some(&first) if date::YEARS.contains(&first) || first > 190_000);
    match header {
        Some(header) if header.contains(',') => Ok(b','),
        _ if decimal == Some(b',') => Ok(NO_SEPARATOR),
        _ if is_time => Ok(b','),
        Some(_) => Ok(NO_SEPARATOR),
        None if data.iter().any(|line| Class::of(line.trim()) == Class::Number && !line.contains(',')) => {
            Ok(NO_SEPARATOR)
        }
        None => {
            let detail = format!(
                "a row such as {} is two columns, or one number with a comma in it; set `separator` to comma or none",
                quoted(data[0])
            );
            Err(Error::invalid("ambiguous_separator", detail).with_choice("separator", ["comma", "none"]))
        }
    }
}

/// The whole numbers that lines start with.
fn leading(lines: &[&str], separator: char) -> Vec<i64> {
    lines.iter().map_while(|line| line.trim().split(separator).next()?.parse().ok()).collect()
}

fn counts(numbers: &[i64]) -> bool {
    matches!(numbers, [0 | 1, _, ..]) && numbers.iter().copied().eq(numbers[0]..numbers[0] + numbers.len() as i64)
}

/// A stray quote makes the rows after it part of one cell.
fn check_quotes(record: &StringRecord, separator: u8, line: usize) -> Result<()> {
    let is_row = |text: &str| {
        let cut = split(text, separator);
        cut.len() >= record.len() && cut.iter().any(|field| Class::of(field.trim()).is_data())
    };
    if record.iter().any(|field| field.lines().skip(1).take(2).any(is_row)) {
        return Err(malformed(format!(
            "row {line} opens a quote that it does not close; remove the quote or double it"
        )));
    }
    Ok(())
}

/// Lines of several words, few digits, and no column that is mostly numbers or dates.
fn is_prose(text: &str, table: &TextTable) -> bool {
    let count = |wanted: fn(&u8) -> bool| text.bytes().filter(wanted).count();
    let is_data = |column: &TextColumn| {
        let cells = (0..table.rows()).filter(|&row| Class::of(column.get(row)).is_data());
        cells.count() > (table.rows() / 4).max(1)
    };
    text.len() < SAMPLE_BYTES / 8
        && 10 * count(u8::is_ascii_digit) < text.len()
        && count(|&byte| byte == b' ') >= 2 * table.rows()
        && !table.columns.iter().any(is_data)
}

/// A file that lost its line breaks can still look like one row, with the wrong numbers in it.
fn check_single_line(table: &TextTable, purpose: Purpose) -> Result<()> {
    let is_one_point = purpose == Purpose::Patch
        && table.row(0).all(|cell| Class::of(cell) != Class::Garbled)
        && table.row(0).any(|cell| Class::of(cell).is_data());
    if is_one_point {
        return Ok(());
    }
    let detail = match table.row(0).next() {
        Some(cell) if cell.starts_with('@') => "the body is the name of a file; have curl read it: --data-binary @FILE",
        _ => {
            "the body is a single line. `curl -d @FILE` strips a file's newlines: use `curl --data-binary @FILE`. \
             A list of numbers goes in brackets: [1, 2, 3]"
        }
    };
    Err(Error::invalid("single_line", detail))
}
