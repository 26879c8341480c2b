//! The product as users reach it: the real binary, over HTTP and on the command line.

mod access;
mod command_line;
mod covariates;
mod database;
mod dates;
mod defaults;
mod durability;
mod hard_series;
mod harness;
mod keyed;
mod lagged;
mod limits;
mod memory;
mod models;
mod monitoring;
mod networks;
mod nixtla;
mod page;
mod planning;
mod points;
#[cfg(unix)]
mod postgres;
mod prometheus;
mod readme;
mod release;
mod replicas;
mod replies;
mod series;
mod signals;
mod spec;
mod upgrades;
mod writes;
