//! The options of a network on a table.

use super::target::TableTask;
use crate::network::{Loss, NetworkOptions};
use crate::options::{option_group, option_words};

option_group! {
    /// What to predict from a table, and with what network.
    pub(crate) struct TableOptions {
        /// The column to predict
        target: String,
        /// The columns to predict it from; all the others by default
        features: Vec<String>,
        /// By default only a text or 0/1 target is classified
        task: TableTask,
        /// `cross_entropy` or `squared_error`, for classification
        loss: Loss,
        /// The share of the rows held out for the report
        test_fraction: f64 where 0.0..=0.5,
    } with {
        network: NetworkOptions,
    }
}

option_words!(TableTask { "classify" => Classify, "regress" => Regress });
