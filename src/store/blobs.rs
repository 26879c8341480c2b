//! Series, patches, tables and fitted models, cut into rows.

use futures_util::TryStreamExt;
use sqlx::{Row, query};

use super::database::{Store, Transaction, discard_if_lost, patiently};
use super::format::Encoded;
use crate::error::Result;

/// Drivers copy a value several times, and both databases cap one at a gigabyte.
const PART_BYTES: usize = 256 << 10;

pub(crate) struct Blob {
    pub revision: i64,
    pub encoded: Encoded,
}

impl Store {
    /// In order. One statement reads them all, so they belong together even if a writer replaces them meanwhile.
    pub(crate) async fn blobs(&self, owner: i64, revisions: std::ops::RangeInclusive<i64>) -> Result<Vec<Blob>> {
        let select = "SELECT revision, data FROM blobs WHERE owner = $1 AND revision BETWEEN $2 AND $3
                      ORDER BY revision, part";
        let select = query(select).bind(owner).bind(*revisions.start()).bind(*revisions.end());
        let mut connection = self.reader().await?;
        let read = async {
            let mut blobs: Vec<Blob> = Vec::new();
            let mut rows = select.fetch(&mut *connection);
            while let Some(row) = patiently(rows.try_next()).await? {
                // A damaged value of another type reads as empty, and then fails its checksum.
                let (revision, data) = (row.try_get(0)?, row.try_get::<&[u8], _>(1).unwrap_or_default());
                match blobs.last_mut() {
                    Some(last) if last.revision == revision => last.encoded.0.extend_from_slice(data),
                    _ => blobs.push(Blob { revision, encoded: Encoded(data.to_vec()) }),
                }
            }
            Ok(blobs)
        };
        Ok(read.await.inspect_err(|error| discard_if_lost(&mut connection, error))?)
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
