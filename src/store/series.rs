//! A series is a row, a snapshot and the patches since.

use serde::{Deserialize, Serialize};
use sqlx::query;

use super::database::{Store, Transaction, new_id};
use super::format::Encoded;
use crate::error::Result;

/// Identifies one state of one series.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Head {
    pub id: i64,
    pub revision: i64,
}

impl Head {
    /// The state that this one replaced, if any.
    pub(crate) fn previous(self) -> Option<Self> {
        (self.revision > 1).then_some(Self { revision: self.revision - 1, ..self })
    }
}

impl Store {
    pub(crate) async fn series_head(&self, name: &str) -> Result<Option<Head>> {
        let row = self.row(query("SELECT id, revision FROM series WHERE name = $1").bind(name)).await?;
        Ok(row.map(|(id, revision)| Head { id, revision }))
    }

    /// With its `pull`, if it is a query.
    pub(crate) async fn series_summary(&self, name: &str) -> Result<Option<(Head, String, Option<String>)>> {
        let row = self.row(query("SELECT id, revision, summary, pull FROM series WHERE name = $1").bind(name)).await?;
        Ok(row.map(|(id, revision, summary, pull)| (Head { id, revision }, summary, pull)))
    }

    /// Names, summaries and pulls, by name.
    pub(crate) async fn list_series(&self, after: &str, limit: usize) -> Result<Vec<(String, String, Option<String>)>> {
        let select = query("SELECT name, summary, pull FROM series WHERE name > $1 ORDER BY name LIMIT $2");
        self.rows(select.bind(after).bind(limit as i64)).await
    }
}

impl Transaction {
    /// None if the name is in use and may not be replaced. A new series has revision 1.
    pub(crate) async fn put_series(
        &mut self,
        name: &str,
        (summary, stamped): (&str, bool),
        snapshot: &Encoded,
        replace: bool,
    ) -> Result<Option<Head>> {
        let upsert = "INSERT INTO series (id, name, revision, summary, stamped) VALUES ($1, $2, 1, $3, $4)
                      ON CONFLICT (name) DO UPDATE SET revision = series.revision + 1, summary = $3, stamped = $4
                      WHERE $5 = 1 RETURNING id, revision";
        let upsert = query(upsert).bind(new_id()).bind(name).bind(summary).bind(i64::from(stamped));
        let Some((id, revision)) = self.row(upsert.bind(i64::from(replace))).await? else { return Ok(None) };
        self.write_blob(id, revision, snapshot).await?;
        self.touched.push(name.to_owned());
        Ok(Some(Head { id, revision }))
    }

    /// The series' head, which no other transaction can then change.
    pub(crate) async fn lock_series(&mut self, name: &str) -> Result<Option<Head>> {
        let lock = query("UPDATE series SET revision = revision WHERE name = $1 RETURNING id, revision");
        Ok(self.row(lock.bind(name)).await?.map(|(id, revision)| Head { id, revision }))
    }

    /// Locks the series and gives its next head, or None if it is no longer at `head`.
    pub(crate) async fn advance_series(&mut self, name: &str, head: Head) -> Result<Option<Head>> {
        let update = query("UPDATE series SET revision = revision + 1 WHERE id = $1 AND revision = $2");
        let advanced = self.execute(update.bind(head.id).bind(head.revision)).await? == 1;
        self.touched.push(name.to_owned());
        Ok(advanced.then_some(Head { revision: head.revision + 1, ..head }))
    }

    /// Stores what `advance_series` made room for: a patch, or a snapshot in place of all before it.
    pub(crate) async fn write_revision(&mut self, head: Head, summary: &str, content: &Encoded) -> Result<()> {
        self.execute(query("UPDATE series SET summary = $2 WHERE id = $1").bind(head.id).bind(summary)).await?;
        self.write_blob(head.id, head.revision, content).await
    }

    /// The names of the series' models.
    pub(crate) async fn models_of(&mut self, series: &str) -> Result<Vec<String>> {
        let select =
            "SELECT m.name FROM models m JOIN series s ON s.id = m.series_id WHERE s.name = $1 ORDER BY m.name";
        Ok(self.rows(query(select).bind(series)).await?.into_iter().map(|(name,)| name).collect())
    }

    /// False if there is none. Its models must be deleted first.
    pub(crate) async fn delete_series(&mut self, name: &str) -> Result<bool> {
        let delete = query("DELETE FROM series WHERE name = $1 RETURNING id").bind(name);
        let Some((id,)) = self.row(delete).await? else { return Ok(false) };
        self.delete_jobs(id).await?;
        self.delete_blobs(id).await?;
        self.touched.push(name.to_owned());
        Ok(true)
    }
}
