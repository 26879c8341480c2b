//! Models of a series.

mod backtest;
mod explicit;
mod first;
mod served;
mod settings;
mod stored;

pub(crate) use first::recover_options;
