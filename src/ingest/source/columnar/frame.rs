//! A schema and its arrays to a table, within the limits.

use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arrow_array::ArrayRef;
use arrow_schema::Schema;
use rayon::prelude::*;
use serde::Deserialize;

use super::arrays::{ColumnSink, is_flat};
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::messages::{malformed, too_large, too_large_inflated};
use crate::ingest::table::{TableBuilder, TextColumn, TextTable};
use crate::series::Container;

/// A typed cell, and the text that a key or a category makes of it.
const CELL_BYTES: usize = 24;

/// What a file says of itself, before any of it is decoded.
pub(super) struct FrameSize {
    pub rows: usize,
    pub inflated_bytes: usize,
    /// What decoding holds besides.
    pub working_bytes: usize,
}

pub(super) fn damaged(cause: impl Display) -> Error {
    let cause: String = cause.to_string().chars().take(200).collect();
    malformed(format!("the Parquet or Arrow file is damaged or cut short: {cause}"))
}

/// The positions of the fields that are decoded.
pub(super) fn flat_fields(schema: &Schema) -> Vec<usize> {
    (0..schema.fields().len()).filter(|&at| is_flat(schema.field(at).data_type())).collect()
}

impl FrameSize {
    pub(super) fn check(&self, columns: usize, allowance: Allowance) -> Result<usize> {
        if self.inflated_bytes > allowance.max_body_bytes {
            return Err(too_large_inflated("the file", &allowance));
        }
        let builder = TableBuilder::new(Container::Arrow, usize::MAX, allowance);
        builder.check_size(self.rows, columns)?;
        let bytes = self.inflated_bytes.saturating_add(self.working_bytes);
        let bytes = bytes.saturating_add((self.rows + 64) * (1 + columns) * CELL_BYTES);
        allowance.check_memory(bytes).map(|()| bytes)
    }
}

/// `arrays` gives the arrays of the field at a position, in order. The columns are read side by side.
pub(super) fn table<Arrays: Iterator<Item = Result<ArrayRef>>>(
    format: Container,
    schema: &Schema,
    size: &FrameSize,
    allowance: Allowance,
    arrays: impl Fn(usize) -> Result<Arrays> + Sync,
) -> Result<TextTable> {
    let memory = size.check(schema.fields().len(), allowance)?;
    let text_bytes = AtomicUsize::new(0);
    let spend = |bytes: usize| {
        let total = text_bytes.fetch_add(bytes, Relaxed) + bytes;
        if total > TableBuilder::most_text_bytes(&allowance) {
            return Err(too_large("the table has too much text", allowance.max_body_bytes, "max-body-bytes"));
        }
        allowance.check_memory(memory + 2 * total)
    };
    let read = |at: usize| {
        if !is_flat(schema.field(at).data_type()) {
            return Ok(TextColumn::default());
        }
        let (mut sink, mut rows) = (ColumnSink::new(schema.field(at), size.rows)?, 0);
        for array in arrays(at)? {
            let array = array?;
            rows += array.len();
            if rows > size.rows {
                break;
            }
            allowance.check_wanted()?;
            sink.extend(&array, spend)?;
        }
        if rows == size.rows { Ok(sink.finish()) } else { Err(damaged("its columns differ in length")) }
    };
    let named = |(at, name): (usize, &str)| {
        let mut column = read(at)?;
        name.clone_into(&mut column.name);
        Ok(column)
    };
    let mut table = TableBuilder::new(format, usize::MAX, allowance).table;
    table.columns = order(schema).into_par_iter().map(named).collect::<Result<_>>()?;
    (table.lines, table.is_named) = ((1..=size.rows as u32).collect(), true);
    Ok(table)
}

/// Each field with its name. pandas stores a frame's index last, and under a name of its own if it had none.
fn order(schema: &Schema) -> Vec<(usize, &str)> {
    #[derive(Default, Deserialize)]
    struct PandasNotes {
        index_columns: Vec<Box<serde_json::value::RawValue>>,
    }

    let notes = schema.metadata().get("pandas").and_then(|text| serde_json::from_str::<PandasNotes>(text).ok());
    let index = notes.unwrap_or_default().index_columns;
    let index: foldhash::HashSet<String> =
        index.iter().filter_map(|raw| serde_json::from_str(raw.get()).ok()).collect();
    let mut fields: Vec<_> = schema.fields().iter().map(|field| field.name().as_str()).enumerate().collect();
    fields.sort_by_key(|(_, name)| !index.contains(*name));
    fields.into_iter().map(|(at, name)| (at, if name.starts_with("__index_level_") { "" } else { name })).collect()
}
