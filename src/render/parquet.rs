//! Rows as a Parquet file with typed columns, a row group at a time.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, BooleanBuilder, Date32Builder, Float64Builder, Int64Builder, ListBuilder};
use arrow_array::builder::{StringBuilder, TimestampMicrosecondBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;

use super::cells::{Cell, CellKind, ReplyColumn, RowSource};
use crate::error::{Error, Result};
use crate::series::civil::{DAY, MILLISECOND};
use crate::series::{Calendar, StampStyle, Zone};

/// The rows that are held at once.
pub(super) const GROUP_ROWS: usize = 1 << 16;

/// The file's metadata holds, under `lagcast`, what a JSON reply says beside its rows.
pub(super) fn chunks(mut rows: impl RowSource, envelope: String) -> Result<impl Iterator<Item = Vec<u8>> + Send> {
    let (columns, calendar) = (rows.columns(), rows.calendar().clone());
    let mut arrays: Vec<_> = columns.iter().map(|column| GrowingArray::new(column.kind, &calendar)).collect();
    let schema = batch(&columns, &mut arrays).map_err(Error::internal)?.schema();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), schema, Some(properties)).map_err(Error::internal)?;
    writer.append_key_value_metadata(KeyValue::new("lagcast".to_owned(), envelope));
    let mut has_more = true;
    let mut next_group = move || {
        if !has_more {
            return Ok(None);
        }
        has_more = (0..GROUP_ROWS).all(|_| {
            let mut arrays = arrays.iter_mut();
            rows.next_row(|cell| arrays.next().expect("a row has a cell for each column").push(cell, &calendar))
        });
        writer.write(&batch(&columns, &mut arrays)?)?;
        if has_more { writer.flush() } else { writer.finish().map(drop) }?;
        Ok::<_, ParquetError>(Some(std::mem::take(writer.inner_mut())))
    };
    Ok(std::iter::from_fn(move || next_group().expect("a vector takes any batch of its schema")))
}

/// Empties the arrays.
fn batch(columns: &[ReplyColumn], arrays: &mut [GrowingArray]) -> Result<RecordBatch, ParquetError> {
    let named = columns.iter().zip(arrays).map(|(column, array)| (&column.name, array.finish(), true));
    Ok(RecordBatch::try_from_iter_with_nullable(named)?)
}

enum GrowingArray {
    Text(StringBuilder),
    Count(Int64Builder),
    Number(Float64Builder),
    Flag(BooleanBuilder),
    Words(ListBuilder<StringBuilder>),
    Date(Date32Builder),
    Time(TimestampMicrosecondBuilder),
}

impl GrowingArray {
    fn new(kind: CellKind, calendar: &Calendar) -> Self {
        match (kind, calendar.style) {
            (CellKind::Text, _) => Self::Text(StringBuilder::new()),
            (CellKind::Count, _) => Self::Count(Int64Builder::new()),
            (CellKind::Number, _) => Self::Number(Float64Builder::new()),
            (CellKind::Flag, _) => Self::Flag(BooleanBuilder::new()),
            (CellKind::Words, _) => Self::Words(ListBuilder::new(StringBuilder::new())),
            (CellKind::Stamp, StampStyle::Date) => Self::Date(Date32Builder::new()),
            (CellKind::Stamp, StampStyle::Local) => Self::Time(TimestampMicrosecondBuilder::new()),
            (CellKind::Stamp, StampStyle::Rfc3339) => {
                Self::Time(TimestampMicrosecondBuilder::new().with_timezone(zone_name(&calendar.zone)))
            }
        }
    }

    fn push(&mut self, cell: Cell, calendar: &Calendar) {
        match (self, cell) {
            (Self::Text(array), Cell::Text(text)) => array.append_value(text),
            (Self::Count(array), Cell::Count(count)) => array.append_value(count as i64),
            (Self::Number(array), Cell::Number(number)) => array.append_option(number.is_finite().then_some(number)),
            (Self::Flag(array), Cell::Flag(flag)) => array.append_value(flag),
            (Self::Words(array), Cell::Words(words)) => array.append_value(words.iter().map(Some)),
            (Self::Date(array), Cell::Stamp(step, _)) => {
                array.append_option(calendar.wall(step).map(|wall| wall.div_euclid(DAY) as i32));
            }
            (Self::Time(array), Cell::Stamp(step, _)) => {
                let time = calendar.epoch_ms(step).zip(calendar.wall(step));
                array.append_option(time.map(|(millis, wall)| millis * MILLISECOND + wall.rem_euclid(MILLISECOND)));
            }
            _ => unreachable!("a cell is of its column's kind"),
        }
    }

    fn finish(&mut self) -> ArrayRef {
        let array: &mut dyn ArrayBuilder = match self {
            Self::Text(array) => array,
            Self::Count(array) => array,
            Self::Number(array) => array,
            Self::Flag(array) => array,
            Self::Words(array) => array,
            Self::Date(array) => array,
            Self::Time(array) => array,
        };
        array.finish()
    }
}

/// A column has one zone, so stamps whose offsets vary under no name are in UTC.
fn zone_name(zone: &Zone) -> Arc<str> {
    match zone {
        Zone::Offsets(changes) if let [(_, seconds @ (..=-60 | 60..))] = changes[..] => {
            let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
            format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60).into()
        }
        zone => zone.name().unwrap_or("UTC").into(),
    }
}
