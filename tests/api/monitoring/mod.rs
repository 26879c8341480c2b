//! An SRE's job: series that pull themselves, their incidents, and alerts on those.

mod pulls;
mod stand_in;
