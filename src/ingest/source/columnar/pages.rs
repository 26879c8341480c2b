//! Measures a Parquet column's pages. The library reserves whatever a page's header claims, inflates some codecs
//! without a bound, and does not show the headers, so they are read here first.

use std::io::{self, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::Page;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::frame::{FrameSize, damaged};
use crate::error::Result;
use crate::ingest::allowance::Allowance;

/// What the decoder holds for each entry of a dictionary, or of a page of delta strings.
const ENTRY_BYTES: usize = 32;
const LZ4_FRAME: &[u8] = &[0x04, 0x22, 0x4D, 0x18];

#[derive(Default)]
pub(super) struct PageSizes {
    /// The most that one page's entries take.
    pub largest_tables: usize,
    /// The largest page whose strings are stored as changes to the one before.
    pub largest_delta: usize,
}

#[derive(Default)]
struct PageHead {
    inflated: usize,
    stored: usize,
    entries: usize,
    /// The bytes before those that are compressed.
    levels: usize,
    is_dictionary: bool,
    is_plain: bool,
    has_delta_strings: bool,
}

impl PageSizes {
    pub(super) fn add(
        &mut self,
        file: &Bytes,
        group: &RowGroupMetaData,
        leaf: usize,
        size: &mut FrameSize,
        allowance: Allowance,
    ) -> Result<()> {
        let (chunk, rows) = (group.column(leaf), group.num_rows() as usize);
        let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()) as usize;
        let stored = file.get(start..).and_then(|rest| rest.get(..chunk.compressed_size() as usize));
        let mut rest = Varints(stored.ok_or_else(|| damaged("a column lies outside it"))?);
        let mut has_delta_strings = false;
        while !rest.0.is_empty() {
            let (mut head, before) = (PageHead::default(), rest.0.len());
            let page = head.read(&mut rest, &[]).and_then(|()| rest.take(head.stored)?.get(head.levels..));
            let page = page.ok_or_else(|| damaged("a page has no header"))?;
            size.inflated_bytes += head.inflated.max(before - rest.0.len());
            allowance.check_wanted().and_then(|()| size.check(0, allowance))?;
            let most_entries = if head.is_dictionary { head.inflated } else { rows };
            if head.entries > most_entries || !head.is_plain && inflates_past(chunk.compression(), page, head.inflated)
            {
                return Err(damaged("a page is larger than its header says"));
            }
            if head.is_dictionary || head.has_delta_strings {
                self.largest_tables = self.largest_tables.max(ENTRY_BYTES * head.entries);
            }
            if head.has_delta_strings {
                (self.largest_delta, has_delta_strings) = (self.largest_delta.max(head.inflated), true);
            }
        }
        if has_delta_strings {
            let is_nullable = chunk.column_descr().max_def_level() > 0;
            for page in SerializedPageReader::new(Arc::new(file.clone()), chunk, rows, None).map_err(damaged)? {
                check_delta_counts(&page.map_err(damaged)?, is_nullable)
                    .ok_or_else(|| damaged("a page has more strings than its header says"))?;
            }
        }
        Ok(())
    }
}

/// The library holds the other codecs to the stated size.
fn inflates_past(codec: Compression, page: &[u8], stated: usize) -> bool {
    let past = |stream: &mut dyn Read| {
        io::copy(&mut stream.take(stated as u64 + 1), &mut io::sink()).is_ok_and(|bytes| bytes > stated as u64)
    };
    match codec {
        Compression::GZIP(_) => past(&mut flate2::bufread::MultiGzDecoder::new(page)),
        Compression::BROTLI(_) => past(&mut brotli::Decompressor::new(page, 4096)),
        // No writer in use puts frames under this codec.
        Compression::LZ4 => page.starts_with(LZ4_FRAME),
        _ => false,
    }
}

/// Delta strings start with one or two runs of lengths, each of which says how many it has.
fn check_delta_counts(page: &Page, is_nullable: bool) -> Option<()> {
    let runs = match page.encoding() {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => return Some(()),
    };
    let levels = match *page {
        Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
            def_levels_byte_len as usize + rep_levels_byte_len as usize
        }
        Page::DataPage { def_level_encoding, .. } if is_nullable => {
            (def_level_encoding == Encoding::RLE).then_some(())?;
            4 + u32::from_le_bytes(*page.buffer().first_chunk()?) as usize
        }
        _ => 0,
    };
    let mut rest = Varints(page.buffer().get(levels..)?);
    for _ in 0..runs {
        let (block, parts, count, _first) = (rest.next()?, rest.next()?, rest.next()?, rest.next()?);
        let part = block.checked_div(parts).filter(|_| count <= page.num_values() as usize)?;
        let mut left = count.saturating_sub(1);
        while left > 0 {
            let _least = rest.next()?;
            for &bits in rest.take(parts)? {
                rest.take(if left > 0 { part.checked_mul(bits.into())? / 8 } else { 0 })?;
                left = left.saturating_sub(part);
            }
        }
    }
    Some(())
}

struct Varints<'a>(&'a [u8]);

impl<'a> Varints<'a> {
    fn take(&mut self, bytes: usize) -> Option<&'a [u8]> {
        self.0.split_off(..bytes)
    }

    fn next(&mut self) -> Option<usize> {
        let length = 1 + self.0.iter().take(10).position(|byte| byte & 0x80 == 0)?;
        Some(self.take(length)?.iter().rev().fold(0, |value, byte| value << 7 | usize::from(byte & 0x7F)))
    }
}

impl PageHead {
    /// Reads a struct in Thrift's compact protocol. `path` holds the numbers of the fields that it lies in, which are
    /// those of `PageHeader` in the format's parquet.thrift.
    fn read(&mut self, rest: &mut Varints, path: &[usize]) -> Option<()> {
        let mut field = 0;
        loop {
            let mark = *rest.take(1)?.first()?;
            field = match mark {
                0 => return Some(()),
                0x10.. => field + usize::from(mark >> 4),
                _ => rest.next().filter(|&id| id < 64 && id % 2 == 0)? / 2,
            };
            // The library goes by a field's number, so one of another type would mean something else to it.
            let kind = match (path, field) {
                ([], 1..=4) | ([5], 1..=4) | ([7], 1..=2) | ([8], 1..=6) => 5,
                ([], 5..=8) | ([5], 5) | ([8], 8) => 12,
                _ => mark & 0xF,
            };
            match (mark & 0xF == kind).then_some(kind)? {
                1 | 2 => self.is_plain |= path == [8] && field == 7 && kind == 2,
                4..=6 => {
                    let zigzag = rest.next()?;
                    let count = (zigzag % 2 == 0 && zigzag >> 32 == 0).then_some(zigzag / 2);
                    match (path, field) {
                        ([], 2) => self.inflated = count?,
                        ([], 3) => self.stored = count?,
                        ([5 | 7 | 8], 1) => self.entries = self.entries.max(count?),
                        ([5], 2) | ([8], 4) => self.has_delta_strings |= matches!(count?, 6 | 7),
                        ([8], 5 | 6) => self.levels += count?,
                        _ => {}
                    }
                }
                8 => _ = rest.next().and_then(|length| rest.take(length))?,
                12 if path.len() < 3 => {
                    self.is_dictionary |= path.is_empty() && field == 7;
                    self.read(rest, &[path, &[field]].concat())?;
                }
                _ => return None,
            }
        }
    }
}
