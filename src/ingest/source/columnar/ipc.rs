//! Arrow's file and stream formats. The messages are measured before any is inflated, which the library's readers
//! cannot do.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_ipc::{Endianness, Message, root_as_footer, root_as_message};
use bytes::Bytes;

use super::frame::{self, FrameSize, damaged};
use crate::error::{Error, Result};
use crate::ingest::allowance::Allowance;
use crate::ingest::messages::contained;
use crate::ingest::table::TextTable;
use crate::series::Container;

pub(crate) const FILE_MAGIC: &[u8] = b"ARROW1";
/// It stands before the length of each message.
pub(crate) const STREAM_MAGIC: &[u8] = &[0xFF; 4];

/// What a decoded array takes beside its buffers.
const ARRAY_BYTES: usize = 256;
/// A batch can be a whole frame, and is taken in slices so that reading can stop between them.
const SLICE_ROWS: usize = 1 << 16;

/// A message and its body.
type Part<'a> = (Message<'a>, Bytes);

pub(crate) fn read(bytes: &Bytes, allowance: Allowance) -> Result<TextTable> {
    contained(damaged, || {
        let (schema, parts) = if bytes.starts_with(FILE_MAGIC) { file_parts(bytes) } else { stream_parts(bytes) }?;
        if schema.endianness() != Endianness::Little {
            return Err(Error::invalid("unsupported_format", "this Arrow file is big-endian; send it as Parquet"));
        }
        let schema = Arc::new(try_fb_to_schema(schema).map_err(damaged)?);
        let size = measure(&parts).ok_or_else(|| damaged("a buffer lies outside it"))?;
        size.check(schema.fields().len(), allowance)?;

        let flat = frame::flat_fields(&schema);
        let (mut dictionaries, mut batches) = (HashMap::new(), Vec::<RecordBatch>::new());
        for (message, body) in parts {
            allowance.check_wanted()?;
            let (body, version) = (body.into(), message.version());
            if let Some(dictionary) = message.header_as_dictionary_batch() {
                read_dictionary(&body, dictionary, &schema, &mut dictionaries, &version).map_err(damaged)?;
            } else if let Some(batch) = message.header_as_record_batch() {
                let batch = read_record_batch(&body, batch, schema.clone(), &dictionaries, Some(&flat), &version);
                batches.push(batch.map_err(damaged)?);
            }
        }
        frame::table(Container::Arrow, &schema, &size, allowance, |at| {
            let nth = flat.partition_point(|&other| other < at);
            Ok(batches.iter().map(move |batch| batch.column(nth)).flat_map(|array| {
                let slice = |from: usize| Ok(array.slice(from, SLICE_ROWS.min(array.len() - from)));
                (0..array.len()).step_by(SLICE_ROWS).map(slice)
            }))
        })
    })
}

fn stream_parts(bytes: &Bytes) -> Result<(arrow_ipc::Schema<'_>, Vec<Part<'_>>)> {
    let (mut parts, mut at) = (Vec::new(), 0);
    while let Some((part, end)) = part_at(bytes, at)? {
        parts.push(part);
        at = end;
    }
    let schema = parts.first().and_then(|(message, _)| message.header_as_schema());
    Ok((schema.ok_or_else(|| damaged("it has no schema"))?, parts))
}

fn file_parts(bytes: &Bytes) -> Result<(arrow_ipc::Schema<'_>, Vec<Part<'_>>)> {
    let footer = bytes.strip_suffix(FILE_MAGIC).and_then(|rest| {
        let (rest, length) = rest.split_last_chunk()?;
        rest.get(rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?..)
    });
    let footer = root_as_footer(footer.ok_or_else(|| damaged("it has no footer"))?).map_err(damaged)?;
    let (mut parts, mut spanned) = (Vec::new(), 0);
    for block in footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten() {
        let at = usize::try_from(block.offset()).map_err(damaged)?;
        let (part, end) = part_at(bytes, at)?.ok_or_else(|| damaged("a batch is missing"))?;
        spanned += end - at;
        if spanned > bytes.len() {
            return Err(damaged("its batches overlap"));
        }
        parts.push(part);
    }
    Ok((footer.schema().ok_or_else(|| damaged("it has no schema"))?, parts))
}

/// The message at `at` and where it ends, or None at the end of a stream.
fn part_at(bytes: &Bytes, at: usize) -> Result<Option<(Part<'_>, usize)>> {
    let short = || damaged("it ends inside a batch");
    let rest = bytes.get(at..).ok_or_else(short)?;
    if rest.is_empty() {
        return Ok(None);
    }
    let (length, rest) = rest.strip_prefix(STREAM_MAGIC).unwrap_or(rest).split_first_chunk().ok_or_else(short)?;
    let (header, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(short)?;
    if header.is_empty() {
        return Ok(None);
    }
    let message = root_as_message(header).map_err(damaged)?;
    let (body, rest) = rest.split_at_checked(message.bodyLength() as usize).ok_or_else(short)?;
    Ok(Some(((message, bytes.slice_ref(body)), bytes.len() - rest.len())))
}

/// A compressed buffer starts with its inflated length, or with -1, and the library holds it to that.
fn measure(parts: &[Part]) -> Option<FrameSize> {
    let mut size = FrameSize { rows: 0, inflated_bytes: 0, working_bytes: 0 };
    let mut dictionary_bytes = 0usize;
    for (message, body) in parts {
        let (rows, dictionary) = (message.header_as_record_batch(), message.header_as_dictionary_batch());
        let Some(batch) = rows.or_else(|| dictionary?.data()) else { continue };
        let mut bytes = 0usize;
        for buffer in batch.buffers()? {
            let stored = body.get(usize::try_from(buffer.offset()).ok()?..)?.get(..buffer.length() as usize)?;
            let stated = batch.compression().and(stored.first_chunk()).map(|length| i64::from_le_bytes(*length));
            bytes = bytes.saturating_add(stated.and_then(|length| length.try_into().ok()).unwrap_or(stored.len()));
        }
        size.rows = size.rows.saturating_add(usize::try_from(rows.map_or(0, |rows| rows.length())).ok()?);
        size.inflated_bytes = size.inflated_bytes.saturating_add(bytes);
        // Each addition to a dictionary copies it, and the batches keep the copies.
        dictionary_bytes = dictionary_bytes.saturating_add(dictionary.map_or(0, |_| bytes));
        let copied = dictionary.filter(|dictionary| dictionary.isDelta()).map_or(0, |_| dictionary_bytes);
        size.working_bytes =
            size.working_bytes.saturating_add(copied).saturating_add(ARRAY_BYTES * batch.nodes()?.len());
    }
    Some(size)
}
