//! openapi.yaml, and the page at `/docs` that shows it. Each route declares its path, its options and its replies.

mod document;
mod inputs;
mod objects;
mod routes;

pub(super) use document::reference;
pub(super) use inputs::Payload;
pub(super) use routes::Routes;
