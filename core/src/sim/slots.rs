//! Fixed storage for values that are not plain bytes, such as a game's state, and so cannot live in a `Memory`.

use core::ops::{Deref, DerefMut};

pub(super) enum Slots<'s, T> {
    Borrowed(&'s mut [Option<T>]),
    #[cfg(feature = "alloc")]
    Owned(alloc::boxed::Box<[Option<T>]>),
}

#[cfg(feature = "alloc")]
impl<T> Slots<'_, T> {
    pub(super) fn allocate(len: usize) -> Self {
        Self::Owned((0..len).map(|_| None).collect())
    }
}

impl<T> Deref for Slots<'_, T> {
    type Target = [Option<T>];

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
