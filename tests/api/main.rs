//! The product as users reach it: the real binary, over HTTP and on the command line.

mod access;
mod browser;
mod command_line;
mod durability;
mod harness;
mod limits;
mod models;
mod networks;
mod page;
mod prometheus;
mod release;
mod replicas;
mod replies;
mod series;
mod spec;
