//! A list that can forget its oldest items cheaply.

use std::fmt;
use std::ops::{Deref, DerefMut};

/// A slice that grows at its end and shrinks at its start, each at an amortised cost of the items that come or go.
#[derive(Clone, Default)]
pub struct SlidingVec<T> {
    buffer: Vec<T>,
    /// How many items at the start of `buffer` are no longer part of it.
    dropped: usize,
}

impl<T: Copy> SlidingVec<T> {
    pub(super) fn heap_bytes(&self) -> usize {
        self.buffer.capacity() * size_of::<T>()
    }

    /// Pads it to at least `length`. It keeps an eighth to spare, since doubling would halve the series that fit in memory.
    pub(super) fn grow(&mut self, length: usize, pad: T) {
        let (held, wanted) = (self.buffer.len(), self.dropped + length);
        if wanted > self.buffer.capacity() {
            self.buffer.reserve_exact((wanted - held).max(held / 8 + 4));
        }
        self.buffer.resize(self.buffer.len().max(self.dropped + length), pad);
    }

    pub(super) fn grow_front(&mut self, count: usize, pad: T) {
        self.buffer.splice(..self.dropped, std::iter::repeat_n(pad, count));
        self.dropped = 0;
    }

    pub(super) fn truncate(&mut self, length: usize) {
        self.buffer.truncate(self.dropped.saturating_add(length));
    }

    /// What is left is moved only once a quarter as many items have gone.
    pub(super) fn drop_front(&mut self, count: usize) {
        self.dropped += count.min(self.len());
        if 4 * self.dropped > self.len() {
            self.buffer.drain(..std::mem::take(&mut self.dropped));
            self.buffer.shrink_to(self.buffer.len() * 3 / 2);
        }
    }
}

impl<T> From<Vec<T>> for SlidingVec<T> {
    fn from(buffer: Vec<T>) -> Self {
        Self { buffer, dropped: 0 }
    }
}

impl<T> Deref for SlidingVec<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.buffer[self.dropped..]
    }
}

impl<T> DerefMut for SlidingVec<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.dropped..]
    }
}

impl<'a, T> IntoIterator for &'a SlidingVec<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: PartialEq, Other: AsRef<[T]>> PartialEq<Other> for SlidingVec<T> {
    fn eq(&self, other: &Other) -> bool {
        **self == *other.as_ref()
    }
}

impl<T> AsRef<[T]> for SlidingVec<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: fmt::Debug> fmt::Debug for SlidingVec<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(out)
    }
}
