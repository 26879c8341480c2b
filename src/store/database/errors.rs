//! Which of the database's errors pass with time. Only those are worth trying again.

use std::fmt::Display;

use sqlx::error::DatabaseError;
use sqlx::sqlite::SqliteError;

use crate::error::{Error, Kind};

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Tls, WorkerCrashed};
        match &error {
            Database(cause) if cause.is_foreign_key_violation() => {
                let detail = "the series was deleted, or given a model, by another request meanwhile; try again";
                Self::conflict("concurrent_change", detail)
            }
            Database(cause) if is_outage(&**cause) => unavailable(error),
            Io(_) | Tls(_) | PoolTimedOut | PoolClosed | WorkerCrashed => unavailable(error),
            _ => Self::internal(error),
        }
    }
}

/// Whether the connection is of no further use: it is broken or silent, or its server is stopping or was demoted.
pub(super) fn is_lost(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Database(cause) if cause.try_downcast_ref::<SqliteError>().is_none() => cause
            .code()
            .is_some_and(|code| ["08", "25006", "25P03", "25P04", "57P"].iter().any(|lost| code.starts_with(lost))),
        sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::Protocol(_) | sqlx::Error::WorkerCrashed => true,
        _ => false,
    }
}

fn is_outage(error: &dyn DatabaseError) -> bool {
    let is_sqlite = error.try_downcast_ref::<SqliteError>().is_some();
    error.code().is_some_and(|code| if is_sqlite { is_sqlite_outage(&code) } else { is_postgres_outage(&code) })
}

/// By <https://sqlite.org/rescode.html>, where the low byte of an extended code is its primary code.
fn is_sqlite_outage(code: &str) -> bool {
    const PERM: u32 = 3;
    const BUSY: u32 = 5;
    const LOCKED: u32 = 6;
    const NOMEM: u32 = 7;
    const READONLY: u32 = 8;
    const INTERRUPT: u32 = 9;
    const IOERR: u32 = 10;
    const FULL: u32 = 13;
    const CANTOPEN: u32 = 14;
    const PROTOCOL: u32 = 15;
    code.parse::<u32>().is_ok_and(|code| {
        matches!(code & 0xff, PERM | BUSY | LOCKED | NOMEM | READONLY | INTERRUPT | IOERR | FULL | CANTOPEN | PROTOCOL)
    })
}

/// By <https://www.postgresql.org/docs/current/errcodes-appendix.html>. Two characters stand for a whole class.
fn is_postgres_outage(code: &str) -> bool {
    const OUTAGES: [&str; 11] = [
        "08",    // connection_exception
        "25006", // read_only_sql_transaction, as on a demoted primary
        "25P03", // idle_in_transaction_session_timeout
        "25P04", // transaction_timeout
        "40001", // serialization_failure
        "40003", // statement_completion_unknown
        "40P01", // deadlock_detected
        "53",    // insufficient_resources: disk, memory, connections
        "55P03", // lock_not_available
        "57",    // operator_intervention: shutdowns and canceled statements
        "58",    // system_error: I/O
    ];
    OUTAGES.iter().any(|outage| code.starts_with(outage))
}

pub(super) fn unavailable(cause: impl Display) -> Error {
    tracing::error!(%cause, "the database failed");
    Error::new(Kind::Unavailable, "database_unavailable", "the database is full or out of reach; try again shortly")
}

pub(super) fn wrong_url() -> Error {
    Error::invalid("invalid_option", "--database must be sqlite://FILE or postgres://USER:PASSWORD@HOST/DATABASE")
}

pub(super) fn cannot_open(cause: impl Display) -> Error {
    Error::new(Kind::Unavailable, "database_unavailable", format!("cannot open the database: {cause}"))
}
