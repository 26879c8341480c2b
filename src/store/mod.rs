//! All the SQL, written once for SQLite and PostgreSQL. A write is durable when its commit returns.

mod blobs;
mod database;
mod format;
mod jobs;
mod models;
mod pulls;
mod receipts;
mod series;
#[cfg(test)]
mod tests;
mod trainings;
mod watches;

pub(crate) use blobs::Blob;
pub(crate) use database::{Store, Tick, Transaction};
pub(crate) use format::{Encoded, Unreadable, recover_options};
pub(crate) use jobs::{Claim, Job, JobKind, JobState, JobStatus};
pub(crate) use models::{Family, ModelHead, ModelRow};
pub(crate) use receipts::Ticket;
pub(crate) use series::Head;
pub(crate) use trainings::{NewVersion, TrainingOrder};
pub(crate) use watches::WATCH_REVISION;
