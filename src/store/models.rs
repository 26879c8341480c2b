//! Models and networks on a table share one table, and so one queue.

use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row, query};
use utoipa::ToSchema;

use super::{Encoded, Head, Store, Transaction, new_id};
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    /// Forecasts a series.
    Model,
    /// Predicts a column of a table.
    Network,
}

impl Family {
    pub fn word(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Network => "network",
        }
    }
}

/// Of the latest training.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Queued,
    Training,
    Ready,
    Failed,
    Canceled,
}

impl Status {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Training)
    }

    fn from_word(word: &str) -> Self {
        match word {
            "queued" => Self::Queued,
            "training" => Self::Training,
            "ready" => Self::Ready,
            "canceled" => Self::Canceled,
            _ => Self::Failed,
        }
    }
}

/// `options`, `live`, `error` and `summary` are JSON.
#[derive(Debug)]
pub struct ModelRow {
    pub id: i64,
    pub name: String,
    pub series: Option<String>,
    pub status: Status,
    pub version: Option<i64>,
    pub options: String,
    pub live: Option<String>,
    pub error: Option<String>,
    pub summary: Option<String>,
}

/// What must be in memory to serve a model.
#[derive(Debug)]
pub struct ModelHead {
    pub id: i64,
    pub version: Option<i64>,
    pub series: Option<(String, Head)>,
}

/// A training to queue.
#[derive(Debug)]
pub struct Order {
    pub options: String,
    pub lane: usize,
    pub retrain_ms: Option<i64>,
}

macro_rules! select_models {
    ($rest:literal) => {
        query(concat!(
            "SELECT m.id, m.name, s.name, m.status, m.version, m.options, m.live, m.error, m.summary
             FROM models m LEFT JOIN series s ON s.id = m.series_id WHERE m.kind = $1 AND ",
            $rest
        ))
    };
}

impl FromRow<'_, AnyRow> for ModelRow {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.try_get(0)?,
            name: row.try_get(1)?,
            series: row.try_get(2)?,
            status: Status::from_word(row.try_get(3)?),
            version: row.try_get(4)?,
            options: row.try_get(5)?,
            live: row.try_get(6)?,
            error: row.try_get(7)?,
            summary: row.try_get(8)?,
        })
    }
}

impl Store {
    pub async fn model(&self, family: Family, name: &str) -> Result<Option<ModelRow>> {
        self.row(select_models!("m.name = $2").bind(family.word()).bind(name)).await
    }

    pub async fn list_models(&self, family: Family, after: &str, limit: usize) -> Result<Vec<ModelRow>> {
        let select = select_models!("m.name > $2 ORDER BY m.name LIMIT $3");
        self.rows(select.bind(family.word()).bind(after).bind(limit as i64)).await
    }

    pub async fn model_head(&self, family: Family, name: &str) -> Result<Option<ModelHead>> {
        let select = "SELECT m.id, m.version, s.name, s.id, s.revision
                      FROM models m LEFT JOIN series s ON s.id = m.series_id WHERE m.kind = $1 AND m.name = $2";
        let row = self.row(query(select).bind(family.word()).bind(name)).await?;
        Ok(row.map(|(id, version, series, series_id, revision): (_, _, Option<String>, Option<i64>, _)| {
            let head = series_id.zip(revision).map(|(id, revision)| Head { id, revision });
            ModelHead { id, version, series: series.zip(head) }
        }))
    }

    /// Of each model that has a version: its name, its unique name, and 1 if its series has stamps.
    pub async fn served_models(&self, only: Option<&str>) -> Result<Vec<(String, String, i64)>> {
        // A range, so that one statement reads one name or all of them through the index. `~` sorts after any name.
        let select = "SELECT m.name, m.unique_name, s.stamped FROM models m JOIN series s ON s.id = m.series_id
                      WHERE m.kind = 'model' AND m.unique_name BETWEEN $1 AND $2 AND m.version IS NOT NULL
                      ORDER BY m.unique_name";
        self.rows(query(select).bind(only.unwrap_or("")).bind(only.unwrap_or("~"))).await
    }
}

impl Transaction {
    /// Queues the first training and gives the id, or None if the unique name is in use.
    pub async fn create_model(
        &mut self,
        family: Family,
        (name, unique_name): (&str, &str),
        series: Option<Head>,
        order: &Order,
    ) -> Result<Option<i64>> {
        let insert = "INSERT INTO models (id, kind, name, unique_name, series_id, seen_revision, options, lane,
                                          retrain_every, status, queued_at)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 'queued', (SELECT ms FROM clock))
                      ON CONFLICT DO NOTHING";
        let id = new_id();
        let insert = query(insert).bind(id).bind(family.word()).bind(name).bind(unique_name);
        let insert = insert.bind(series.map(|head| head.id)).bind(series.map(|head| head.revision));
        let insert = insert.bind(order.options.as_str()).bind(order.lane as i64).bind(order.retrain_ms);
        Ok((self.execute(insert).await? == 1).then_some(id))
    }

    /// The name of whichever model has this unique name.
    pub async fn holder_of(&mut self, family: Family, unique_name: &str) -> Result<Option<String>> {
        let select = query("SELECT name FROM models WHERE kind = $1 AND unique_name = $2");
        Ok(self.row(select.bind(family.word()).bind(unique_name)).await?.map(|(name,)| name))
    }

    /// Keeps the table that a network trains on, as its revision 0.
    pub async fn attach_table(&mut self, id: i64, table: &Encoded) -> Result<()> {
        self.write_blob(id, 0, table).await
    }

    /// Gives the id that it had.
    pub async fn delete_model(&mut self, family: Family, name: &str) -> Result<Option<i64>> {
        let delete = query("DELETE FROM models WHERE kind = $1 AND name = $2 RETURNING id");
        let Some((id,)) = self.row(delete.bind(family.word()).bind(name)).await? else { return Ok(None) };
        self.delete_blobs(id).await?;
        self.touched.push(name.to_owned());
        Ok(Some(id))
    }
}
