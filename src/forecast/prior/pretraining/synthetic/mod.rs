//! Made-up series.

mod cycles;
mod generate;
mod growth;
mod level;
mod machine;
mod observe;

pub(super) use generate::series;
