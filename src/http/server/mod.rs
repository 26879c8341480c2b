//! Sockets and connections.

mod accept;
mod connection;

pub(crate) use accept::serve;
