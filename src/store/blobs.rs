//! Series, patches, tables and fitted models, cut into rows.

use std::ops::RangeInclusive;

use sqlx::any::AnyRow;
use sqlx::{Row, query};

use super::database::{Store, Transaction};
use super::format::Encoded;
use crate::error::Result;

/// Drivers copy a value several times, and both databases cap one at a gigabyte.
const PART_BYTES: usize = 256 << 10;

pub(crate) struct Blob {
    pub revision: i64,
    pub encoded: Encoded,
}

impl Store {
    /// The size of what [`Self::blobs`] would give.
    pub(crate) async fn blob_bytes(&self, owner: i64, revisions: &RangeInclusive<i64>) -> Result<usize> {
        let select = "SELECT coalesce(sum(length(data)), 0) FROM blobs WHERE owner = $1 AND revision BETWEEN $2 AND $3";
        let select = query(select).bind(owner).bind(*revisions.start()).bind(*revisions.end());
        Ok(self.row::<(i64,)>(select).await?.map_or(0, |(bytes,)| bytes as usize))
    }

    /// In order. One statement reads them all, so they belong together even if a writer replaces them meanwhile.
    pub(crate) async fn blobs(&self, owner: i64, revisions: RangeInclusive<i64>) -> Result<Vec<Blob>> {
        let select = "SELECT revision, data FROM blobs WHERE owner = $1 AND revision BETWEEN $2 AND $3
                      ORDER BY revision, part";
        let select = query(select).bind(owner).bind(*revisions.start()).bind(*revisions.end());
        let mut blobs: Vec<Blob> = Vec::new();
        let add = |row: AnyRow| {
            // A damaged value of another type reads as empty, and then fails its checksum.
            let (revision, data) = (row.try_get(0)?, row.try_get::<&[u8], _>(1).unwrap_or_default());
            match blobs.last_mut() {
                Some(last) if last.revision == revision => last.encoded.0.extend_from_slice(data),
                _ => blobs.push(Blob { revision, encoded: Encoded(data.to_vec()) }),
            }
            Ok(())
        };
        self.each(select, add).await?;
        Ok(blobs)
    }
}

impl Transaction {
    /// A whole value replaces the owner's earlier revisions, but for revision 0, which is a network's table.
    pub(super) async fn write_blob(&mut self, owner: i64, revision: i64, encoded: &Encoded) -> Result<()> {
        if !encoded.is_patch() && revision > 1 {
            self.execute(query("DELETE FROM blobs WHERE owner = $1 AND revision > 0").bind(owner)).await?;
        }
        for (part, data) in (0i64..).zip(encoded.0.chunks(PART_BYTES)) {
            let insert = query("INSERT INTO blobs (owner, revision, part, data) VALUES ($1, $2, $3, $4)");
            self.execute(insert.bind(owner).bind(revision).bind(part).bind(data)).await?;
        }
        Ok(())
    }

    pub(super) async fn delete_blobs(&mut self, owner: i64) -> Result<()> {
        self.execute(query("DELETE FROM blobs WHERE owner = $1").bind(owner)).await.map(drop)
    }
}
