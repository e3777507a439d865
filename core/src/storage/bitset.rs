//! A two-level bit set. A summary bit for each word lets iteration skip 4,096 absent indices at a time.

use super::{Buf, Memory};
use crate::Error;

const WORD: usize = u64::BITS as usize;

pub(crate) struct BitSet<'s> {
    words: Buf<'s, u64>,
    /// One bit for each word that is not zero.
    summary: Buf<'s, u64>,
}

impl<'s> BitSet<'s> {
    pub(crate) fn new(memory: &mut Memory<'s>, capacity: u32) -> Result<Self, Error> {
        let words = (capacity as usize).div_ceil(WORD);
        Ok(Self { words: memory.take_growing(words)?, summary: memory.take_growing(words.div_ceil(WORD))? })
    }

    /// Makes room for the indices below `len`.
    pub(crate) fn grow(&mut self, len: u32) {
        self.words.grow((len as usize).div_ceil(WORD));
        self.summary.grow(self.words.len().div_ceil(WORD));
    }

    #[inline]
    pub(crate) fn set(&mut self, index: u32, member: bool) {
        let assign = |word: &mut u64, bit: usize, on: bool| *word = *word & !(1 << bit) | u64::from(on) << bit;
        let word = index as usize / WORD;
        assign(&mut self.words[word], index as usize % WORD, member);
        assign(&mut self.summary[word / WORD], word % WORD, self.words[word] != 0);
    }

    #[inline(always)]
    pub(crate) fn contains(&self, index: u32) -> bool {
        self.words[index as usize / WORD] >> (index as usize % WORD) & 1 == 1
    }

    pub(crate) fn clear(&mut self) {
        for (words, summary) in self.words.chunks_mut(WORD).zip(self.summary.iter_mut()) {
            if core::mem::take(summary) != 0 {
                words.fill(0);
            }
        }
    }

    /// The members among the 64 indices from `first`, which is a multiple of 64, as bits.
    #[inline]
    pub(crate) fn word(&self, first: u32) -> u64 {
        debug_assert!((first as usize).is_multiple_of(WORD));
        self.words[first as usize / WORD]
    }

    /// Returns the first member at or after `*cursor`, and moves the cursor past it. The set may change between calls.
    #[inline]
    pub(crate) fn next(&self, cursor: &mut u32) -> Option<u32> {
        let from = *cursor as usize;
        let rest = self.words.get(from / WORD)? >> (from % WORD);
        let found =
            if rest != 0 { from + rest.trailing_zeros() as usize } else { self.first_from_word(from / WORD + 1)? };
        *cursor = found as u32 + 1;
        Some(found as u32)
    }

    fn first_from_word(&self, from: usize) -> Option<usize> {
        (from / WORD..self.summary.len()).find_map(|group| {
            let skip = from.saturating_sub(group * WORD);
            let rest = self.summary[group] >> skip;
            let word = group * WORD + skip + rest.trailing_zeros() as usize;
            (rest != 0).then(|| word * WORD + self.words[word].trailing_zeros() as usize)
        })
    }

    /// Removes and returns the first member at or after `*cursor`.
    #[inline]
    pub(crate) fn take_next(&mut self, cursor: &mut u32) -> Option<u32> {
        let index = self.next(cursor)?;
        self.set(index, false);
        Some(index)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        self.iter_from(0)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.summary.iter().all(|&word| word == 0)
    }

    pub(crate) fn iter_from(&self, first: u32) -> impl Iterator<Item = u32> {
        let mut walk = BitWalk { from: first, bits: 0 };
        core::iter::from_fn(
            #[inline(always)]
            move || walk.next(self),
        )
    }
}

/// A walk over a set that does not borrow it. It reads a word at a time, so it may miss changes to the set.
#[derive(Default)]
pub(crate) struct BitWalk {
    /// The index of the lowest of `bits`, and where to search from once there are none.
    from: u32,
    bits: u64,
}

impl BitWalk {
    #[inline(always)]
    pub(crate) fn next(&mut self, set: &BitSet<'_>) -> Option<u32> {
        if self.bits == 0 {
            self.from = set.next(&mut { self.from })?;
            self.bits = set.words[self.from as usize / WORD] >> (self.from as usize % WORD);
        }
        let found = self.from + self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        if self.bits == 0 {
            self.from = found + 1;
        }
        Some(found)
    }
}
