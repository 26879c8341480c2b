//! Steps as dates: the days that each covers, their holidays, and the inputs that they set.

pub(crate) mod clock;
pub(crate) mod holidays;
pub(crate) mod period_terms;
pub(crate) mod terms;
