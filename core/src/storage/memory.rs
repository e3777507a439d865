//! Where containers get their bytes: a bump allocator over the caller's buffer, or the heap.

#[cfg(feature = "alloc")]
use alloc::boxed::Box;
use core::ops::{Deref, DerefMut};

use bytemuck::Pod;

use crate::Error;

/// Every block starts on a multiple of this, which suits every record.
const ALIGN: usize = 64;

/// A source of storage for worlds and snapshots. On the heap they start empty and grow. From the caller's bytes, each
/// takes room for its whole [`Capacity`](crate::Capacity) when it is built, and never allocates.
///
/// ```
/// use tickback::{Capacity, Memory, Settings, Snapshot, World};
///
/// let capacity = Capacity::bodies(16);
/// let mut bytes = vec![0; capacity.world_bytes() + capacity.snapshot_bytes()]; // or a static array
/// let mut memory = Memory::new(&mut bytes);
/// let world = World::new_in(&mut memory, capacity, Settings::new())?;
/// let mut snapshot = Snapshot::new_in(&mut memory, capacity)?;
/// world.save(&mut snapshot)?;
/// # Ok::<(), tickback::Error>(())
/// ```
pub struct Memory<'s>(Source<'s>);

enum Source<'s> {
    Borrowed(&'s mut [u8]),
    #[cfg(feature = "alloc")]
    Heap,
    /// Hands out nothing, and adds up what was asked for.
    Measuring(usize),
}

impl<'s> Memory<'s> {
    /// Storage in the caller's bytes, which may hold anything and have any alignment.
    pub fn new(bytes: &'s mut [u8]) -> Self {
        let skip = bytes.as_ptr().align_offset(ALIGN).min(bytes.len());
        Self(Source::Borrowed(&mut bytes[skip..]))
    }

    /// Storage from the global allocator.
    #[cfg(feature = "alloc")]
    pub fn heap() -> Self {
        Self(Source::Heap)
    }

    /// The bytes that `build` would take, with room to align them. It is a dry run, in which every buffer is empty.
    pub(crate) fn measure<T>(build: impl FnOnce(&mut Self) -> T) -> usize {
        let mut memory = Self(Source::Measuring(ALIGN));
        build(&mut memory);
        if let Source::Measuring(bytes) = memory.0 { bytes } else { 0 }
    }

    /// Refuses, before anything is taken, unless there is room for something that measured `needed`.
    pub(crate) fn require(&self, what: &'static str, needed: usize) -> Result<(), Error> {
        match &self.0 {
            Source::Borrowed(bytes) if bytes.len() + ALIGN < needed => {
                Err(Error::TooSmall { what, needed, available: bytes.len() })
            }
            _ => Ok(()),
        }
    }

    /// How many items to start with for something that may come to hold `most`: none on the heap, where it can
    /// [grow](Buf::grow), and otherwise all.
    pub(crate) fn room(&self, most: usize) -> usize {
        if self.grows() { 0 } else { most }
    }

    /// Whether it is the heap.
    pub(crate) fn grows(&self) -> bool {
        !matches!(self.0, Source::Borrowed(_) | Source::Measuring(_))
    }

    /// The heap, if there is one.
    pub(crate) fn growing() -> Option<Self> {
        #[cfg(feature = "alloc")]
        return Some(Self::heap());
        #[cfg(not(feature = "alloc"))]
        None
    }

    /// Zeroed items, as many as [`room`](Self::room) gives.
    pub(crate) fn take_growing<T: Pod>(&mut self, most: usize) -> Result<Buf<'s, T>, Error> {
        self.take(self.room(most))
    }

    /// `len` zeroed items.
    pub(crate) fn take<T: Pod>(&mut self, len: usize) -> Result<Buf<'s, T>, Error> {
        const { assert!(align_of::<T>() <= ALIGN) };
        let size = len.saturating_mul(size_of::<T>());
        let needed = size.checked_next_multiple_of(ALIGN).unwrap_or(usize::MAX);
        let refusal = |available| Error::TooSmall { what: "a pool", needed, available };
        match &mut self.0 {
            Source::Borrowed(bytes) if bytes.len() < needed => Err(refusal(bytes.len())),
            Source::Borrowed(_) if size == 0 => Ok(Buf::Borrowed(&mut [])),
            Source::Borrowed(bytes) => {
                let (block, rest) = core::mem::take(bytes).split_at_mut(needed);
                *bytes = rest;
                block.fill(0);
                Ok(Buf::Borrowed(bytemuck::cast_slice_mut(&mut block[..size])))
            }
            #[cfg(feature = "alloc")]
            Source::Heap => bytemuck::try_zeroed_slice_box(len).map(Buf::Owned).map_err(|()| refusal(0)),
            Source::Measuring(total) => {
                *total = total.saturating_add(needed);
                Ok(Buf::Borrowed(&mut []))
            }
        }
    }
}

/// A slice that is either borrowed or owned.
pub(crate) enum Buf<'s, T> {
    Borrowed(&'s mut [T]),
    #[cfg(feature = "alloc")]
    Owned(Box<[T]>),
}

impl<T: Pod> Buf<'_, T> {
    /// Whether it is on the heap.
    pub(crate) fn can_grow(&self) -> bool {
        !matches!(self, Self::Borrowed(_))
    }

    /// Makes room for at least `len` items if it is on the heap, and says whether there is that much. The items stay,
    /// and new ones are zeroed. Lengths are powers of two, so growth is amortised O(1).
    #[inline]
    pub(crate) fn grow(&mut self, len: usize) -> bool {
        if len > self.len() {
            self.resize(len.next_power_of_two());
        }
        len <= self.len()
    }

    /// Lengthens it to exactly `len`, if it is on the heap and shorter.
    #[cold]
    pub(crate) fn resize(&mut self, len: usize) {
        #[cfg(feature = "alloc")]
        if let Self::Owned(items) = self
            && len > items.len()
        {
            // Unlike filling a longer vector, this leaves the system to supply the new pages when they are first used.
            let old = core::mem::replace(items, bytemuck::zeroed_slice_box(len));
            items[..old.len()].copy_from_slice(&old);
        }
        let _ = len;
    }
}

impl<T> Deref for Buf<'_, T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Borrowed(items) => items,
            #[cfg(feature = "alloc")]
            Self::Owned(items) => items,
        }
    }
}

impl<T> DerefMut for Buf<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Borrowed(items) => items,
            #[cfg(feature = "alloc")]
            Self::Owned(items) => items,
        }
    }
}
