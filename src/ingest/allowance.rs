//! What one reading may spend.

use std::ops::Deref;

use crate::error::Result;
use crate::limits::Limits;
use crate::progress::Progress;

/// A loop over rows asks this often whether it is still wanted.
const ROWS_A_CHECK: usize = 1 << 12;

/// The limits, and for a request also its client's patience.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Allowance<'a> {
    limits: &'a Limits,
    progress: Option<&'a Progress>,
    /// Memory that an earlier stage still holds.
    held: usize,
}

impl Allowance<'_> {
    pub(crate) fn holding(self, bytes: usize) -> Self {
        Self { held: self.held.saturating_add(bytes), ..self }
    }

    /// [`Limits::check_memory`], beside what is held.
    #[inline]
    pub(crate) fn check_memory(&self, bytes: usize) -> Result<()> {
        self.limits.check_memory(self.held.saturating_add(bytes))
    }

    /// Fails once nobody waits for the result.
    pub(crate) fn check_wanted(&self) -> Result<()> {
        self.progress.map_or(Ok(()), |progress| progress.whole().check())
    }

    /// [`Self::check_wanted`], cheap enough for every row.
    #[inline]
    pub(crate) fn check_wanted_at(&self, row: usize) -> Result<()> {
        if row.is_multiple_of(ROWS_A_CHECK) { self.check_wanted() } else { Ok(()) }
    }
}

impl Deref for Allowance<'_> {
    type Target = Limits;

    fn deref(&self) -> &Limits {
        self.limits
    }
}

impl<'a> From<&'a Limits> for Allowance<'a> {
    fn from(limits: &'a Limits) -> Self {
        Self { limits, progress: None, held: 0 }
    }
}

impl<'a> From<(&'a Limits, &'a Progress)> for Allowance<'a> {
    fn from((limits, progress): (&'a Limits, &'a Progress)) -> Self {
        Self { limits, progress: Some(progress), held: 0 }
    }
}
