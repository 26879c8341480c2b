//! Models and networks on a table, which share one table.

use sqlx::any::AnyRow;
use sqlx::{FromRow, Row, query};

use super::database::{Store, Transaction, new_id};
use super::format::Encoded;
use super::jobs::JobState;
use super::series::Head;
use crate::error::Result;

/// A year of monthly trainings.
const KEPT_FORECASTS: i64 = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    /// Forecasts a series.
    Model,
    /// Predicts a column of a table.
    Network,
}

impl Family {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Network => "network",
        }
    }
}

/// `summary` is JSON.
#[derive(Debug)]
pub(crate) struct ModelRow {
    pub id: i64,
    pub name: String,
    pub series: Option<String>,
    pub version: Option<i64>,
    pub summary: Option<String>,
    /// The method version of the version that serves, if that is automatic.
    pub method: Option<u32>,
    /// JSON: those of the latest training that was ordered.
    pub options: String,
    pub training: JobState,
    pub renewal: Option<JobState>,
}

/// What must be in memory to serve a model.
#[derive(Debug)]
pub(crate) struct ModelHead {
    pub id: i64,
    pub version: Option<i64>,
    pub series: Option<(String, Head)>,
}

/// What a training served. Its rows are revision 1 of the blobs of `id`.
pub(crate) struct KeptForecast {
    pub version: i64,
    pub id: i64,
    pub reach: i64,
}

macro_rules! select_models {
    ($rest:literal) => {
        query(concat!(
            "SELECT m.id, m.name, s.name, m.version, m.summary, m.method, t.input,
                    t.status, t.claim, t.live, t.error, r.status, r.claim, r.live, r.error
             FROM models m LEFT JOIN series s ON s.id = m.series_id
             JOIN jobs t ON t.kind = 'training' AND t.subject = m.id
             LEFT JOIN jobs r ON r.kind = 'renewal' AND r.subject = m.id
             WHERE m.kind = $1 AND ",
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
            version: row.try_get(3)?,
            summary: row.try_get(4)?,
            method: row.try_get::<Option<i64>, _>(5)?.map(|method| method as u32),
            options: row.try_get(6)?,
            training: JobState::from_columns(row, 7)?.ok_or(sqlx::Error::RowNotFound)?,
            renewal: JobState::from_columns(row, 11)?,
        })
    }
}

impl Store {
    pub(crate) async fn model(&self, family: Family, name: &str) -> Result<Option<ModelRow>> {
        self.row(select_models!("m.name = $2").bind(family.word()).bind(name)).await
    }

    pub(crate) async fn list_models(&self, family: Family, after: &str, limit: usize) -> Result<Vec<ModelRow>> {
        let select = select_models!("m.name > $2 ORDER BY m.name LIMIT $3");
        self.rows(select.bind(family.word()).bind(after).bind(limit as i64)).await
    }

    /// The family, the name and the series of the model with this id.
    pub(crate) async fn model_names(&self, id: i64) -> Result<Option<(Family, String, Option<String>)>> {
        let select = "SELECT m.kind, m.name, s.name FROM models m LEFT JOIN series s ON s.id = m.series_id
                      WHERE m.id = $1";
        Ok(self.row(query(select).bind(id)).await?.map(|(kind, name, series): (String, _, _)| {
            (if kind == Family::Network.word() { Family::Network } else { Family::Model }, name, series)
        }))
    }

    pub(crate) async fn model_head(&self, family: Family, name: &str) -> Result<Option<ModelHead>> {
        let select = "SELECT m.id, m.version, s.name, s.id, s.revision
                      FROM models m LEFT JOIN series s ON s.id = m.series_id WHERE m.kind = $1 AND m.name = $2";
        let row = self.row(query(select).bind(family.word()).bind(name)).await?;
        Ok(row.map(|(id, version, series, series_id, revision): (_, _, Option<String>, Option<i64>, _)| {
            let head = series_id.zip(revision).map(|(id, revision)| Head { id, revision });
            ModelHead { id, version, series: series.zip(head) }
        }))
    }

    /// Those of a model's versions up to `version`, the oldest first.
    pub(crate) async fn kept_forecasts(&self, model: &str, version: i64) -> Result<Vec<KeptForecast>> {
        let select = "SELECT f.version, f.id, f.reach FROM forecasts f JOIN models m ON m.id = f.model_id
                      WHERE m.kind = 'model' AND m.name = $1 AND f.version <= $2 ORDER BY f.version";
        let rows = self.rows(query(select).bind(model).bind(version)).await?;
        Ok(rows.into_iter().map(|(version, id, reach)| KeptForecast { version, id, reach }).collect())
    }

    /// Of each model that has a version: its name, its unique name, and 1 if its series has stamps.
    pub(crate) async fn served_models(&self, only: Option<&str>) -> Result<Vec<(String, String, i64)>> {
        // A range, so that one statement reads one name or all of them through the index. `~` sorts after any name.
        let select = "SELECT m.name, m.unique_name, s.stamped FROM models m JOIN series s ON s.id = m.series_id
                      WHERE m.kind = 'model' AND m.unique_name BETWEEN $1 AND $2 AND m.version IS NOT NULL
                      ORDER BY m.unique_name";
        self.rows(query(select).bind(only.unwrap_or("")).bind(only.unwrap_or("~"))).await
    }
}

impl Transaction {
    /// Gives the id, or None if the unique name is in use. Its first training must be ordered in this transaction.
    pub(crate) async fn create_model(
        &mut self,
        family: Family,
        (name, unique_name): (&str, &str),
        series: Option<Head>,
    ) -> Result<Option<i64>> {
        let insert = "INSERT INTO models (id, kind, name, unique_name, series_id) VALUES ($1, $2, $3, $4, $5)
                      ON CONFLICT DO NOTHING";
        let id = new_id();
        let insert = query(insert).bind(id).bind(family.word()).bind(name).bind(unique_name);
        let insert = insert.bind(series.map(|head| head.id));
        Ok((self.execute(insert).await? == 1).then_some(id))
    }

    /// The name of whichever model has this unique name.
    pub(crate) async fn holder_of(&mut self, family: Family, unique_name: &str) -> Result<Option<String>> {
        let select = query("SELECT name FROM models WHERE kind = $1 AND unique_name = $2");
        Ok(self.row(select.bind(family.word()).bind(unique_name)).await?.map(|(name,)| name))
    }

    /// Keeps the table that a network trains on, as its revision 0.
    pub(crate) async fn attach_table(&mut self, id: i64, table: &Encoded) -> Result<()> {
        self.write_blob(id, 0, table).await
    }

    /// Keeps what a version served, in place of the oldest if there are enough.
    pub(super) async fn keep_forecast(
        &mut self,
        model: i64,
        version: i64,
        (rows, reach): &(Encoded, i64),
    ) -> Result<()> {
        let (id, insert) = (new_id(), "INSERT INTO forecasts (model_id, version, id, reach) VALUES ($1, $2, $3, $4)");
        self.execute(query(insert).bind(model).bind(version).bind(id).bind(*reach)).await?;
        self.write_blob(id, 1, rows).await?;
        let select = query("SELECT version FROM forecasts WHERE model_id = $1 ORDER BY version DESC LIMIT 1 OFFSET $2");
        match self.row::<(i64,)>(select.bind(model).bind(KEPT_FORECASTS)).await? {
            Some((surplus,)) => self.delete_forecasts(model, surplus).await,
            None => Ok(()),
        }
    }

    async fn delete_forecasts(&mut self, model: i64, last_version: i64) -> Result<()> {
        let delete = query("DELETE FROM forecasts WHERE model_id = $1 AND version <= $2 RETURNING id");
        for (id,) in self.rows::<(i64,)>(delete.bind(model).bind(last_version)).await? {
            self.delete_blobs(id).await?;
        }
        Ok(())
    }

    /// Gives the id that it had.
    pub(crate) async fn delete_model(&mut self, family: Family, name: &str) -> Result<Option<i64>> {
        let delete = query("DELETE FROM models WHERE kind = $1 AND name = $2 RETURNING id");
        let Some((id,)) = self.row(delete.bind(family.word()).bind(name)).await? else { return Ok(None) };
        self.delete_jobs(id).await?;
        self.delete_blobs(id).await?;
        self.delete_forecasts(id, i64::MAX).await?;
        self.touched.push(name.to_owned());
        Ok(Some(id))
    }
}
