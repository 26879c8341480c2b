//! Options, from the text that users send to the types that the code reads.
//!
//! [`Options`] holds what was given, merged from a query string, a JSON object or a command line. Each group of options
//! is one struct, which gives the parser, the range checks, the OpenAPI schema and the command line's flags:
//!
//! ```text
//! option_group! {
//!     /// How a model is backtested.
//!     pub struct BacktestOptions in "backtest." {    // the prefix is optional
//!         /// Steps in each window                   // the help; the field is an `Option<usize>`
//!         horizon: usize where 1..=10_000,           // the range is optional, and holds for each item of a list
//!         /// `false` fits once
//!         refit: bool,
//!     } with {                                       // optional: further groups, as fields
//!         network: NetworkOptions,
//!     }
//! }
//!
//! option_words!(Gaps { "missing" => Missing, "zero" => Zero });
//! ```
//!
//! A field's type is any [`OptionValue`]. [`OptionGroup::take`] moves a group out of [`Options`], and whatever is left
//! at the end is an error. Code that accepts a group from a library's user calls [`OptionGroup::check`] on it.

mod given;
mod group;
mod span;
mod value;

pub use given::Options;
pub(crate) use given::spellings;
pub use group::{OptionGroup, OptionSpec};
pub(crate) use group::{option_group, option_words};
pub use span::TimeSpan;
pub(crate) use value::{InRange, is_list, list_text, one_of, single};
pub use value::{OptionShape, OptionValue, OrNone};
