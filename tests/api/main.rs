//! The product as users reach it: the real binary, over HTTP and on the command line.

mod access;
mod durability;
mod harness;
mod limits;
mod models;
mod networks;
mod release;
mod replicas;
mod series;
mod spec;
