//! A copy of how far a model's series has been judged, for when the points that led there are gone.

use std::collections::HashSet;

use sqlx::query;

use super::database::Store;
use super::format::Encoded;
use crate::error::Result;

/// Its place among the model's blobs, which no version replaces and which goes with the model.
pub(crate) const WATCH_REVISION: i64 = -1;

impl Store {
    /// The options of the version that serves, as JSON, and the revision of the series at the stored copy.
    pub(crate) async fn watch_head(&self, model: i64) -> Result<(Option<String>, Option<i64>)> {
        let select = query("SELECT version_options, watched_revision FROM models WHERE id = $1");
        Ok(self.row(select.bind(model)).await?.unwrap_or_default())
    }

    /// The unique names of the models whose serving version has a `threshold`.
    pub(crate) async fn models_with_threshold(&self) -> Result<HashSet<String>> {
        let select = r#"SELECT unique_name FROM models WHERE kind = 'model' AND version_options LIKE '%"threshold":%'"#;
        Ok(self.rows(query(select)).await?.into_iter().map(|(name,)| name).collect())
    }

    /// Does nothing if the model has gone, or has a copy from a later revision of its series.
    pub(crate) async fn put_watch(&self, model: i64, revision: i64, watch: &Encoded) -> Result<()> {
        let update = "UPDATE models SET watched_revision = $2 WHERE id = $1 AND coalesce(watched_revision, 0) <= $2";
        let mut transaction = self.begin().await?;
        if transaction.execute(query(update).bind(model).bind(revision)).await? == 0 {
            return Ok(());
        }
        let delete = query("DELETE FROM blobs WHERE owner = $1 AND revision = $2");
        transaction.execute(delete.bind(model).bind(WATCH_REVISION)).await?;
        transaction.write_blob(model, WATCH_REVISION, watch).await?;
        transaction.commit().await
    }
}
