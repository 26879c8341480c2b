//! The HTTP interface: one file a resource, and the rules that every request passes. No SQL and no arithmetic.

mod extract;
mod middleware;
mod nixtla;
mod openapi;
mod problem;
mod prometheus;
mod respond;
mod router;
mod routes;
mod server;

pub(crate) use middleware::Access;
pub(crate) use router::router;
pub(crate) use server::serve;
