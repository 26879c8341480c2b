//! What each request with an `Idempotency-Key` did, committed together with the deed.

use std::time::Duration;

use sqlx::query;

use super::database::{Store, Transaction};
use crate::error::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct Ticket {
    pub key: String,
    /// Of the method, URL and body.
    pub fingerprint: i64,
}

impl Store {
    /// The fingerprint of the request that used this key, and its outcome.
    pub(crate) async fn receipt(&self, key: &str) -> Result<Option<(i64, String)>> {
        self.row(query("SELECT fingerprint, outcome FROM receipts WHERE key = $1").bind(key)).await
    }

    pub(crate) async fn forget_receipts(&self, age: Duration) -> Result<u64> {
        let delete = query("DELETE FROM receipts WHERE created_at <= (SELECT now FROM clock) - $1");
        self.change(delete.bind(age.as_millis() as i64)).await
    }
}

impl Transaction {
    /// Fails if a twin request got there first.
    pub(crate) async fn write_receipt(&mut self, ticket: &Ticket, outcome: &str) -> Result<()> {
        let insert = "INSERT INTO receipts (key, fingerprint, outcome, created_at)
                      VALUES ($1, $2, $3, (SELECT now FROM clock)) ON CONFLICT DO NOTHING";
        match self.execute(query(insert).bind(ticket.key.as_str()).bind(ticket.fingerprint).bind(outcome)).await? {
            1 => Ok(()),
            _ => Err(Error::conflict("concurrent_change", "another request has this Idempotency-Key; try again")),
        }
    }
}
