//! Parquet files.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::file::metadata::{FileMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::schema::types::{SchemaDescriptor, Type};

use super::arrays::{is_flat, is_text, value_type};
use super::frame::{self, FrameSize, damaged};
use super::pages::PageSizes;
use crate::error::Result;
use crate::ingest::allowance::Allowance;
use crate::ingest::messages::contained;
use crate::ingest::table::TextTable;
use crate::series::Container;

pub(crate) const MAGIC: &[u8] = b"PAR1";

const BATCH_ROWS: usize = 1 << 14;
/// The footer is decoded into many times its size.
const FOOTER_TIMES: usize = 32;
/// What the strings of one batch may come to, where each is stored as a change to the one before.
const DELTA_BATCH_BYTES: usize = 16 << 20;

pub(crate) fn read(bytes: &Bytes, allowance: Allowance) -> Result<TextTable> {
    contained(damaged, || {
        let footer =
            bytes.strip_suffix(MAGIC).and_then(<[u8]>::last_chunk).ok_or_else(|| damaged("it has no footer"))?;
        let footer_bytes = FOOTER_TIMES * bytes.len().min(u32::from_le_bytes(*footer) as usize);
        allowance.check_memory(footer_bytes)?;
        let stored = ArrowReaderMetadata::load(bytes, ArrowReaderOptions::new()).map_err(damaged)?;
        let (file, schema, leaves) = (stored.metadata(), stored.schema(), stored.parquet_schema());

        let rows = file.row_groups().iter().map(|group| usize::try_from(group.num_rows()).unwrap_or(usize::MAX));
        let mut size =
            FrameSize { rows: rows.fold(0, usize::saturating_add), inflated_bytes: 0, working_bytes: footer_bytes };
        size.check(schema.fields().len(), allowance)?;
        let mut columns = vec![None; schema.fields().len()];
        for leaf in 0..leaves.num_columns() {
            let at = leaves.get_column_root_idx(leaf);
            if !is_flat(schema.field(at).data_type()) {
                continue;
            }
            let mut pages = PageSizes::default();
            for group in file.row_groups() {
                pages.add(bytes, group, leaf, &mut size, allowance)?;
            }
            let batch_rows = (DELTA_BATCH_BYTES / pages.largest_delta.max(1)).clamp(1, BATCH_ROWS);
            size.working_bytes += pages.largest_tables + batch_rows * pages.largest_delta;
            columns[at] = Some((leaf, batch_rows));
        }

        frame::table(Container::Parquet, schema, &size, allowance, |at| {
            let (leaf, batch_rows) = columns[at].ok_or_else(|| damaged("a column is missing"))?;
            let field = decoded_field(schema.field(at));
            let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(vec![field])));
            let column = ArrowReaderMetadata::try_new(Arc::new(only(file, leaf, size.rows).map_err(damaged)?), options)
                .map_err(damaged)?;
            let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), column);
            let batches = reader.with_batch_size(batch_rows).build();
            Ok(batches.map_err(damaged)?.map(|batch| Ok(batch.map_err(damaged)?.column(0).clone())))
        })
    })
}

/// Text is decoded as views, which do not copy a dictionary's entry for each row.
fn decoded_field(field: &Field) -> Field {
    let kind = match value_type(field.data_type()) {
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => DataType::Utf8View,
        kind if is_text(kind) => DataType::BinaryView,
        kind => kind.clone(),
    };
    field.clone().with_data_type(kind)
}

/// The file as if it had one column, so that a reader for each does not cost the square of their number.
fn only(file: &ParquetMetaData, leaf: usize, rows: usize) -> parquet::errors::Result<ParquetMetaData> {
    let column = file.file_metadata().schema_descr().column(leaf).self_type_ptr();
    let schema = Type::group_type_builder("schema").with_fields(vec![column]).build()?;
    let schema = Arc::new(SchemaDescriptor::new(Arc::new(schema)));
    let groups = file.row_groups().iter().map(|group| {
        let builder = RowGroupMetaData::builder(schema.clone()).set_num_rows(group.num_rows());
        builder.add_column_metadata(group.column(leaf).clone()).build()
    });
    let groups = groups.collect::<Result<_, _>>()?;
    Ok(ParquetMetaData::new(FileMetaData::new(1, rows as i64, None, None, schema, None), groups))
}
