//! PostgreSQL as it is really run: with other defaults, behind a pooler, over TLS, and failing over.

mod fixtures;
mod operation;
