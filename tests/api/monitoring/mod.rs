//! An SRE's job: series that pull themselves, their incidents, and alerts on those.

mod alerting;
mod incidents;
mod pulls;
mod scrapes;
mod stand_in;
