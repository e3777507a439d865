//! Blocks of bodies that an update can pass over, so that a level at rest costs a picture next to nothing.
//!
//! A block is *settled* once its bodies are all drawn on the present lane, still and with no offset. It stays so for as
//! long as the frames shown have the same stamps for it, since within one world a stamp names one content for ever.

use bytemuck::{Pod, Zeroable};

use crate::storage::{Buf, STAMPED_RECORDS};
use crate::{Capacity, Error, Memory};

/// Bodies in a block.
pub(super) const BLOCK: usize = STAMPED_RECORDS;

/// Names all that a view reads of one block in one frame. No world has the serial zero.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Content {
    pub(super) world: u64,
    pub(super) bodies: [u64; 2],
    pub(super) motions: u64,
}

/// By block: the content that it has settled on, or zeros.
pub(super) struct Settled<'s>(Buf<'s, Content>);

impl<'s> Settled<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        memory.take_growing((capacity.bodies as usize).div_ceil(BLOCK)).map(Self)
    }

    pub(super) fn is(&self, block: usize, content: Content) -> bool {
        content.world != 0 && self.0.get(block) == Some(&content)
    }

    pub(super) fn set(&mut self, block: usize, content: Option<Content>) {
        if self.0.grow(block + 1) {
            self.0[block] = content.unwrap_or(Content::zeroed());
        }
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(Content::zeroed());
    }
}

#[cfg(feature = "alloc")]
impl Clone for Settled<'static> {
    fn clone(&self) -> Self {
        Self(Buf::Owned(self.0[..].into()))
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.grow(source.0.len());
        self.clear();
        self.0.iter_mut().zip(source.0.iter()).for_each(|(ours, theirs)| *ours = *theirs);
    }
}
