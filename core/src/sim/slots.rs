//! Storage for values that are not plain bytes, such as a game's state, and so cannot live in a `Memory`.

use core::ops::{Deref, DerefMut};

pub(super) enum Slots<'s, T> {
    Borrowed(&'s mut [T]),
    #[cfg(feature = "alloc")]
    Owned(alloc::vec::Vec<T>),
}

#[cfg(feature = "alloc")]
impl<T> Slots<'_, Option<T>> {
    pub(super) fn allocate(len: usize) -> Self {
        Self::Owned((0..len).map(|_| None).collect())
    }
}

impl<T> Slots<'_, T> {
    /// No slots yet, and room on the heap to grow to `len` without allocating.
    #[cfg(feature = "alloc")]
    pub(super) fn reserve(len: usize) -> Self {
        Self::Owned(alloc::vec::Vec::with_capacity(len))
    }

    /// The most slots that it can come to have.
    pub(super) fn max_len(&self) -> usize {
        match self {
            Self::Borrowed(slots) => slots.len(),
            #[cfg(feature = "alloc")]
            Self::Owned(_) => usize::MAX,
        }
    }

    /// Makes it at least `len` long, which must be within [`max_len`](Self::max_len).
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables, reason = "only the heap grows"))]
    pub(super) fn grow(&mut self, len: usize, blank: impl FnMut() -> T) {
        debug_assert!(len <= self.max_len());
        #[cfg(feature = "alloc")]
        if let Self::Owned(slots) = self
            && len > slots.len()
        {
            slots.resize_with(len, blank);
        }
    }
}

impl<T> Deref for Slots<'_, T> {
    type Target = [T];

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Borrowed(slots) => slots,
            #[cfg(feature = "alloc")]
            Self::Owned(slots) => slots,
        }
    }
}

impl<T> DerefMut for Slots<'_, T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Borrowed(slots) => slots,
            #[cfg(feature = "alloc")]
            Self::Owned(slots) => slots,
        }
    }
}
