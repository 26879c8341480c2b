//! The routes that Nixtla's Python client calls, translated onto a plan. They are its protocol, so the spec leaves them out.

mod calendar;
mod call;
mod fields;
mod frame;
mod reply;
mod routes;

pub(super) use routes::routes;
