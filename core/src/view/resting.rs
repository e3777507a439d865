//! Lets an update skip blocks of bodies at rest, so that a large static level costs a picture next to nothing.
//!
//! A block is *resting* once its bodies are all drawn at the present playhead, unmoving and with no offset. It stays so
//! for as long as the frames shown have the same stamps for it, since within one world equal stamps mean equal bytes.

use bytemuck::{Pod, Zeroable};

use crate::storage::{Buf, STAMPED_RECORDS};
use crate::{Capacity, Error, Memory};

/// Bodies in a block.
pub(super) const BLOCK: usize = STAMPED_RECORDS;

/// The versions of all that a view reads of one block in one frame. No world has the serial zero.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BlockStamps {
    pub(super) world: u64,
    pub(super) bodies: [u64; 2],
    pub(super) motions: u64,
}

/// For each block: the stamps at which it came to rest, or zeros.
pub(super) struct RestingBlocks<'s>(Buf<'s, BlockStamps>);

impl<'s> RestingBlocks<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        memory.take_growing((capacity.bodies as usize).div_ceil(BLOCK)).map(Self)
    }

    pub(super) fn is(&self, block: usize, stamps: BlockStamps) -> bool {
        stamps.world != 0 && self.0.get(block) == Some(&stamps)
    }

    pub(super) fn set(&mut self, block: usize, stamps: Option<BlockStamps>) {
        if self.0.grow(block + 1) {
            self.0[block] = stamps.unwrap_or(BlockStamps::zeroed());
        }
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(BlockStamps::zeroed());
    }
}

#[cfg(feature = "alloc")]
impl Clone for RestingBlocks<'static> {
    fn clone(&self) -> Self {
        Self(Buf::Owned(self.0[..].into()))
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.grow(source.0.len());
        self.clear();
        self.0.iter_mut().zip(source.0.iter()).for_each(|(ours, theirs)| *ours = *theirs);
    }
}
