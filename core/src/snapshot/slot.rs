//! Saving into a reusable slot, restoring from it, and checksums.

use core::fmt;

use crate::physics::model::state::State;
use crate::storage::{Memory, Transfer};
use crate::{Capacity, Error, World};

/// A slot that holds one saved state of a world.
///
/// Reuse slots: a save into one that the same world used before copies only what has changed since. On the heap, the
/// slots of one world share what is the same in them, so a level is held once.
pub struct Snapshot<'s> {
    pub(crate) state: State<'s>,
    capacity: Capacity,
    /// The serial of the world that last saved here, or zero.
    pub(crate) owner: usize,
}

impl Capacity {
    /// The bytes that [`Snapshot::new_in`] needs. See [`world_bytes`](Self::world_bytes).
    pub fn snapshot_bytes(self) -> usize {
        if self.check().is_ok() { Memory::measure(|memory| State::new(memory, self)) } else { 0 }
    }
}

#[cfg(feature = "alloc")]
impl Snapshot<'static> {
    /// An empty slot for worlds of `capacity`.
    pub fn new(capacity: Capacity) -> Result<Self, Error> {
        Self::new_in(&mut Memory::heap(), capacity)
    }
}

impl<'s> Snapshot<'s> {
    /// An empty slot in `memory`, for worlds of `capacity`.
    pub fn new_in(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        capacity.check()?;
        memory.require("a snapshot of this capacity", capacity.snapshot_bytes())?;
        Ok(Self { state: State::new(memory, capacity)?, capacity, owner: 0 })
    }

    /// What [`World::checksum`] would have given at the save.
    pub fn checksum(&mut self) -> u64 {
        self.state.checksum()
    }
}

impl fmt::Debug for Snapshot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("steps", &self.state.header.steps).finish_non_exhaustive()
    }
}

impl World<'_> {
    /// Saves the whole state into `snapshot`. It allocates only when the world's slots need more than they ever did.
    pub fn save(&self, snapshot: &mut Snapshot<'_>) -> Result<(), Error> {
        self.save_counting(snapshot).map(drop)
    }

    /// Also returns how many bytes that copied, which differs between machines. Only for Tickback's own tests.
    #[doc(hidden)]
    pub fn save_counting(&self, snapshot: &mut Snapshot<'_>) -> Result<usize, Error> {
        if snapshot.capacity != self.capacity {
            return Err(Error::CapacityMismatch);
        }
        snapshot.state.check_room_for(&self.state)?;
        let transfer = if snapshot.owner == self.serial { Transfer::Save } else { Transfer::FirstSave };
        snapshot.owner = self.serial;
        Ok(snapshot.state.copy_from(&self.state, transfer, |_| {}))
    }

    /// Returns to the state in `snapshot`, which any world of the same capacity may have saved. It allocates only
    /// if that holds more than this world ever has.
    pub fn restore(&mut self, snapshot: &Snapshot<'_>) -> Result<(), Error> {
        if snapshot.capacity != self.capacity {
            return Err(Error::CapacityMismatch);
        }
        if snapshot.owner == 0 {
            return Err(Error::EmptySnapshot);
        }
        self.state.check_room_for(&snapshot.state)?;
        let transfer = if snapshot.owner == self.serial { Transfer::Restore } else { Transfer::Import };
        self.adopt(Some(&snapshot.state), transfer);
        Ok(())
    }

    /// A 64-bit hash of everything that the future depends on, the same on every CPU. It hashes only what has changed
    /// since the last call, which is why it takes `&mut self`.
    pub fn checksum(&mut self) -> u64 {
        self.state.checksum()
    }
}
