//! The made-up series on which the prior is pretrained. No real series goes into it.

mod cycles;
pub(super) mod generate;
pub(super) mod kinds;
mod level;
mod machine;
mod observe;
pub(super) mod random;
