//! Switching on the reuse of steps that are taken again.

use crate::physics::island::reuse::{MAX_STEPS, Reuse};
use crate::{Capacity, Error, Memory, World};

impl Capacity {
    /// The bytes that [`World::reuse_steps_in`] needs. See [`world_bytes`](Self::world_bytes).
    pub fn reuse_bytes(self, steps: u32) -> usize {
        if self.check().is_ok() && steps <= MAX_STEPS { Reuse::bytes(self, steps) } else { 0 }
    }
}

impl<'s> World<'s> {
    /// The most steps that a world can remember for reuse. A later release may raise it.
    pub const MAX_REUSE_STEPS: u32 = MAX_STEPS;

    /// Remembers the last `steps`, up to 31, or none for zero. When a restore leads to one of them being taken again,
    /// the islands that nothing has changed take their result from last time. No result changes.
    ///
    /// It takes about twice the memory of as many snapshots. Sessions switch it on themselves.
    #[cfg(feature = "alloc")]
    pub fn reuse_steps(&mut self, steps: u32) -> Result<(), Error> {
        self.reuse_steps_in(&mut Memory::heap(), steps)
    }

    /// As `reuse_steps`, in `memory`. A world on the heap gives borrowed memos up once its room for contacts outgrows them.
    pub fn reuse_steps_in(&mut self, memory: &mut Memory<'s>, steps: u32) -> Result<(), Error> {
        Error::check_count("steps to reuse", steps, 0..=Self::MAX_REUSE_STEPS)?;
        if steps > 0 {
            memory.require("reuse of this many steps", self.capacity.reuse_bytes(steps))?;
        }
        self.reuse.set_steps(memory, self.capacity, steps)?;
        self.reuse.fit(&self.state, self.extent, &self.active);
        Ok(())
    }

    /// How many bodies took an earlier result in the last step, which differs between machines. Only for Tickback's own
    /// tests.
    #[doc(hidden)]
    pub fn reused_bodies(&self) -> u32 {
        self.reuse.reused_bodies()
    }
}
