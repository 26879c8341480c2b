//! `Idempotency-Key`: a request that is sent again gets its first outcome, and does nothing twice.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::failures::to_json;
use super::instance::Service;
use crate::error::{Error, Result};
use crate::store::{Ticket, Transaction};

impl Service {
    /// Runs `write`, which must end in `commit` with the same ticket, unless this request has been done before.
    pub(super) async fn once<T: DeserializeOwned>(
        &self,
        ticket: Option<&Ticket>,
        write: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let Some(ticket) = ticket else { return write.await };
        if let Some(outcome) = self.earlier_outcome(ticket).await? {
            return Ok(outcome);
        }
        let error = match write.await {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error,
        };
        // A twin that was in flight at the same time may be why this one failed.
        self.earlier_outcome(ticket).await?.ok_or(error)
    }

    async fn earlier_outcome<T: DeserializeOwned>(&self, ticket: &Ticket) -> Result<Option<T>> {
        let Some((fingerprint, outcome)) = self.store.receipt(&ticket.key).await? else { return Ok(None) };
        if fingerprint != ticket.fingerprint {
            let detail = "this `Idempotency-Key` was used for a request with another URL or body; send a new key";
            return Err(Error::invalid("idempotency_key_reused", detail));
        }
        serde_json::from_str(&outcome).map_err(Error::internal)
    }
}

pub(super) async fn commit<T: Serialize>(
    mut transaction: Transaction,
    ticket: Option<&Ticket>,
    outcome: T,
) -> Result<T> {
    if let Some(ticket) = ticket {
        transaction.write_receipt(ticket, &to_json(&outcome)?).await?;
    }
    transaction.commit().await?;
    Ok(outcome)
}
