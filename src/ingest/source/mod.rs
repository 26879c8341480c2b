//! Containers: bytes to a table.

mod archive;
mod body;
mod columnar;
mod container;
mod delimited;
mod json;
mod json_items;
mod other_files;
mod prometheus;
mod sheets;

pub(crate) use self::body::{Body, inflate};
pub(crate) use self::body::{BodyContent, Purpose};
pub(crate) use self::container::read;
pub(crate) use self::json::{read_fields, read_rows};
pub(crate) use self::prometheus::{METRIC_NAME, PromLine, PromReply};
