//! Keeps a game's large values off the stack.
//!
//! Simulations, sessions and views are built and returned by value, and each move of one copies all that it holds inline.

use core::ops::{Deref, DerefMut};

use crate::codec::stack;

/// A value that is held inline up to 2 KiB, so that a small game on borrowed storage never allocates, and on the heap
/// above that. With no allocator it is always inline.
pub(crate) struct Boxed<T>(Storage<T>);

#[cfg(feature = "alloc")]
type Storage<T> = smallbox::SmallBox<T, [u128; 128]>;

#[cfg(not(feature = "alloc"))]
struct Storage<T>(T);

#[cfg(not(feature = "alloc"))]
impl<T> Storage<T> {
    fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T> Boxed<T> {
    /// Call this where the stack has [room](stack::for_building) for the value.
    pub(crate) fn new(value: T) -> Self {
        Self(Storage::new(value))
    }
}

impl<T: Clone> Boxed<T> {
    pub(crate) fn copy_of(value: &T) -> Self {
        stack::for_building::<T, _>(|| Self::new(value.clone()))
    }

    /// `clone_from` lets a value with heap fields reuse their room.
    pub(crate) fn copy_from(&mut self, value: &T) {
        stack::for_building::<T, _>(|| T::clone_from(self, value));
    }
}

impl<T: Clone> Clone for Boxed<T> {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        #[cfg(feature = "alloc")]
        return &self.0;
        #[cfg(not(feature = "alloc"))]
        return &self.0.0;
    }
}

impl<T> DerefMut for Boxed<T> {
    fn deref_mut(&mut self) -> &mut T {
        #[cfg(feature = "alloc")]
        return &mut self.0;
        #[cfg(not(feature = "alloc"))]
        return &mut self.0.0;
    }
}
